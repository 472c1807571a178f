"""The one list: any number of rows, a cursor that survives reloads, headings and marks."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message

from suzu_tui.keys import bind
from suzu_tui.text import rule
from suzu_tui.widgets.scroller import Place, Scroller

T = TypeVar("T")


@dataclass
class RowMessage(Message):
    rows: "RowList[Any]"
    item: Any

    @property
    def control(self) -> "RowList[Any]":
        return self.rows


class RowList(Scroller[T]):
    """`draw(item, width)` gives a row's line or lines, and is called only for rows in view.

    `key` identifies an item across reloads. A `heading` is drawn wherever it differs from that of the item before.
    With `marks`, Space selects several.
    """

    BINDINGS: ClassVar[list[BindingType]] = [bind("list.choose", "enter"), bind("list.mark", "space")]

    class Highlighted(RowMessage):
        """The item under the cursor is another, or has changed. It is None in an empty list."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, RowList.Highlighted) and message.rows is self.rows

    class Selected(RowMessage):
        """Enter, or a double click."""

    def __init__(
        self,
        draw: Callable[[T, int], Content | list[Content]],
        *,
        key: Callable[[T], Hashable] = lambda item: item,
        heading: Callable[[T], str] | None = None,
        marks: bool = False,
        empty: Content | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(empty=empty, id=id, classes=classes)
        self.index = 0
        self.marked: set[Hashable] = set()
        self._draw, self._key, self._heading, self._marks = draw, key, heading, marks
        self._follow = False
        self._centre = False

    @property
    def current(self) -> T | None:
        return self.items[self.index] if len(self.items) else None

    @property
    def chosen(self) -> list[T]:
        """The marked items, or else the one under the cursor."""
        if self.marked:
            return [item for item in self.items if self._key(item) in self.marked]
        return [] if self.current is None else [self.current]

    def set_items(self, items: Sequence[T], *, index: int | None = None) -> None:
        """Without an `index` the cursor stays on its item or, if that has gone, moves to the one in its place."""
        before, was = self.current, self.index
        self._keep_cursor_in_view()
        self.items = items
        if index is None:
            index = None if before is None else self._find(self._key(before))
            self._top = (max(0, self._top[0] + (index or was) - was), self._top[1]) if self._top[0] else self._top
        self.index = max(0, min(was if index is None else index, len(items) - 1))
        self._follow = self._follow or self.index != was or before is None
        if self.marked:
            self.marked &= set(map(self._key, items))
        self.redraw()
        if self.current != before:
            self.post_message(self.Highlighted(self, self.current))

    def select(self, key: Hashable) -> bool:
        """Move to the item with this key, if there is one."""
        index = self._find(key)
        if index is not None:
            self.move_to(index, centre=True)
        return index is not None

    def move_to(self, index: int, *, centre: bool = False) -> None:
        index, was = max(0, min(index, len(self.items) - 1)), self.index
        self.index, self._follow, self._centre = index, True, centre
        self._moved()
        if index != was:
            self.post_message(self.Highlighted(self, self.current))

    def redraw(self) -> None:
        self._keep_cursor_in_view()
        super().redraw()

    def clear_marks(self) -> None:
        self.marked.clear()
        self.refresh()

    def cursor_line(self) -> int:
        """The line of the widget on which the cursor's row starts."""
        place = self.index, len(self._heading_lines(self.index, 0))
        return self.view().index(place) if place in self.view() else 0

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self._marks if action == "mark" else True

    def action_step(self, lines: int) -> None:
        self.move_to(self.index + lines)

    def action_page(self, pages: int) -> None:
        if self.view():
            target = self._shifted((self.index, 0), pages * self.size.height)[0]
            super().action_page(pages)
            self.move_to(target if target != self.index else target + pages)

    def action_last(self) -> None:
        self.move_to(len(self.items) - 1)

    def jump(self, index: int) -> None:
        self.move_to(index)

    def action_choose(self) -> None:
        if self.current is not None:
            self.post_message(self.Selected(self, self.current))

    def action_mark(self) -> None:
        if self.current is not None:
            self.marked ^= {self._key(self.current)}
            self.action_step(1)

    def clicked(self, index: int, times: int) -> None:
        self.move_to(index)
        if times == 2:
            self.action_choose()

    def draw_item(self, index: int, width: int) -> list[Content]:
        drawn = self._draw(self.items[index], width)
        return [*self._heading_lines(index, width), *([drawn] if isinstance(drawn, Content) else drawn)]

    def _heading_lines(self, index: int, width: int) -> list[Content]:
        title = self._heading(self.items[index]) if self._heading else ""
        if not title or (self._heading and index and title == self._heading(self.items[index - 1])):
            return []
        return [rule(Content.styled(title, "bold $secondary"), width)]

    def _find(self, key: Hashable) -> int | None:
        if self.index < len(self.items) and self._key(self.items[self.index]) == key:
            return self.index
        return next((index for index, item in enumerate(self.items) if self._key(item) == key), None)

    def _arrange(self) -> list[Place]:
        if self._follow:
            start, height = (self.index, 0), self._area.height
            if self._centre:
                self._top = self._shifted(start, -(height // 3))
            self._top = min(start, max(self._top, self._shifted(self._end_of(self.index), 1 - height)))
            self._follow = self._centre = False
        return super()._arrange()

    def _resized(self, size: Size) -> None:
        self._keep_cursor_in_view()
        super()._resized(size)

    def _keep_cursor_in_view(self) -> None:
        """Unless the wheel has scrolled away from it."""
        self._follow = self._follow or any(index == self.index for index, _ in self._view or ())

    def _room(self) -> int:
        return max(4, self._area.width - (4 if self._marks else 2))

    def _state(self, place: Place) -> tuple[bool, bool, bool]:
        index, line = place
        marked = bool(self.marked) and self._key(self.items[index]) in self.marked
        if index != self.index and not marked:
            return False, False, False
        line -= len(self._heading_lines(index, 0))
        return index == self.index and line >= 0, self.has_focus or not self.can_focus, marked and line == 0

    def _decorate(self, place: Place, line: Content) -> Content:
        current, focused, marked = self._state(place)
        cursor = ("▌", "$primary" if focused else "$muted") if current else " "
        line = Content.assemble(cursor, ("✓ ", "bold $accent") if marked else "  " * self._marks, line)
        return line.stylize_before("on $cursor" if focused else "on $cursor-blurred") if current else line
