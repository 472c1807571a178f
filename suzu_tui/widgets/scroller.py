"""A view of any number of items, each of any height. Only what is on screen is ever drawn."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from rich.segment import Segment
from textual import events
from textual.binding import BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from suzu_tui.keys import bind
from suzu_tui.text import fit, wrap

T = TypeVar("T")
Place = tuple[int, int]
"""An item, and one of its lines."""

_WHEEL_LINES = 3


def _style(style: str | Style) -> Style:
    return Style.parse(style) if isinstance(style, str) else style


def paint(content: Content, base: Style) -> Strip:
    """One line for `render_line`. Its styles may name theme variables, such as `bold $accent`."""
    parts = content.render(base, end="", parse_style=_style)
    return Strip([Segment(text, style.rich_style) for text, style in parts], content.cell_length)


class Scroller(Widget, Generic[T], can_focus=True):
    """It is anchored at its top line, so no height but those in view is needed."""

    ALLOW_MAXIMIZE = True
    ALLOW_SELECT = False
    DEFAULT_CSS = "Scroller { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("list.down", "down,j", "step(1)"),
        bind("list.up", "up,k", "step(-1)"),
        bind("list.page_down", "pagedown,ctrl+f", "page(1)"),
        bind("list.page_up", "pageup,ctrl+u", "page(-1)"),
        bind("list.first", "home,g"),
        bind("list.last", "end,G"),
    ]

    def __init__(self, *, empty: Content | None = None, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.items: Sequence[T] = ()
        self.empty = empty or Content()
        """Shown while there are no items."""
        self._top: Place = (0, 0)
        self._drawn: LRUCache[int, list[Content]] = LRUCache(500)
        self._area = Size(0, 0)
        self._frame = [Strip([])]
        self._strips: LRUCache[object, Strip] = LRUCache(500)
        self._view: list[Place] | None = None

    def draw_item(self, index: int, width: int) -> list[Content]:
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw again, since the items would now look different."""
        self._drawn.clear()
        self._strips.clear()
        self._moved()
        if self.styles.is_auto_height and self.display:
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """For `height: auto`."""
        shown = range(min(len(self.items), viewport.height))
        return sum(len(self.draw_item(index, width - 2)) for index in shown)

    def action_step(self, lines: int) -> None:
        self._scroll(lines)

    def action_page(self, pages: int) -> None:
        self._scroll(pages * max(1, self.size.height - 1))

    def action_first(self) -> None:
        self.jump(0)

    def action_last(self) -> None:
        self._top = (len(self.items), 0)
        self._moved()

    def jump(self, index: int) -> None:
        self._top = (index, 0)
        self._moved()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self._scroll(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self._scroll(-_WHEEL_LINES)

    def on_click(self, event: events.Click) -> None:
        offset, view = event.get_content_offset(self), self.view()
        if offset is None or offset.y >= len(view):
            return
        if offset.x == self.size.width - 1 and self._thumb():
            self.jump(round((len(self.items) - 1) * offset.y / max(1, self.size.height - 1)))
        else:
            self.clicked(view[offset.y][0], event.chain)

    def clicked(self, index: int, times: int) -> None:
        """The mouse chose an item."""

    def view(self) -> list[Place]:
        """What each line of the widget shows."""
        if (size := self.size) != self._area and size:
            self._resized(size)
        if self._view is None:
            self._view = self._arrange() if len(self.items) and self._area else []
        return self._view

    def render_lines(self, crop: Region) -> list[Strip]:
        view, style = self.view(), self.visual_style
        thumb = self._thumb() if view else ()
        self._frame = [self._strip(place, y in thumb, style) for y, place in enumerate(view)] or self._empty_lines(
            style
        )
        self._frame += [Strip.blank(self._area.width, style.rich_style)]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._frame[min(y, len(self._frame) - 1)]

    def _strip(self, place: Place, thumb: bool, style: Style) -> Strip:
        key = place, self._state(place), thumb, style
        if (strip := self._strips.get(key)) is None:
            line = self._decorate(place, fit(self._lines(place[0])[place[1]], self._room()))
            strip = self._strips[key] = paint(line + Content.styled("▐" if thumb else " ", "$faint"), style)
        return strip

    def _empty_lines(self, style: Style) -> list[Strip]:
        width, height = self._area
        lines = wrap(self.empty, min(width - 2, 64))
        above = [Content()] * ((height - len(lines)) // 3)
        return [paint(line.rstrip().center(width), style) for line in (*above, *lines)]

    def _resized(self, size: Size) -> None:
        if size.width != self._area.width:
            self._drawn.clear()
            self._strips.clear()
        self._area, self._view = size, None

    def _state(self, place: Place) -> object:
        """Whatever `_decorate` depends on."""
        return None

    def _decorate(self, place: Place, line: Content) -> Content:
        return " " + line

    def _room(self) -> int:
        return max(4, self._area.width - 2)

    def _lines(self, index: int) -> list[Content]:
        if (lines := self._drawn.get(index)) is None:
            lines = self._drawn[index] = self.draw_item(index, self._room()) or [Content()]
        return lines

    def _moved(self) -> None:
        self._view = None
        self.refresh()

    def _scroll(self, lines: int) -> None:
        if self.view():
            self._top = self._shifted(self._top, lines)
            self._moved()

    def _end_of(self, index: int) -> Place:
        return index, len(self._lines(index)) - 1

    def _shifted(self, place: Place, lines: int) -> Place:
        index, line = place[0], place[1] + lines
        while line < 0 and index > 0:
            index -= 1
            line += len(self._lines(index))
        while line >= len(self._lines(index)) and index < len(self.items) - 1:
            line -= len(self._lines(index))
            index += 1
        return min((index, max(0, line)), self._end_of(index))

    def _arrange(self) -> list[Place]:
        height, last = self._area.height, len(self.items) - 1
        top = min(self._top, self._end_of(min(self._top[0], last)))
        # Going down a page and back leaves no gap below the last item.
        self._top = index, skip = self._shifted(self._shifted(top, height - 1), 1 - height)
        view: list[Place] = []
        while len(view) < height and index <= last:
            view += [(index, line) for line in range(skip, len(self._lines(index)))]
            index, skip = index + 1, 0
        return view[:height]

    def _thumb(self) -> range:
        """The lines that the scroll bar's thumb covers; none when everything is in view."""
        view, count, height = self.view(), len(self.items), self._area.height
        start = (view[0][0] + view[0][1] / len(self._lines(view[0][0]))) / count
        end = (view[-1][0] + (view[-1][1] + 1) / len(self._lines(view[-1][0]))) / count
        if (start, end) == (0, 1):
            return range(0)
        size = max(1, round((end - start) * height))
        first = round(start / (1 - end + start) * (height - size))
        return range(first, first + size)
