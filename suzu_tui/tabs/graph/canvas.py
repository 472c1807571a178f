"""The widget that shows a drawing and moves a cursor among its nodes."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from suzu_engine.knowledge.memory import Memory
from suzu_tui.keys import bind
from suzu_tui.tabs.graph.drawing import Drawing, Spot
from suzu_tui.tabs.graph.layouts import draw
from suzu_tui.tabs.graph.scenes import Scene
from suzu_tui.widgets.scroller import paint

_ANOTHER_COLUMN = 1000  # Rows that leaving the column is worth.


class Canvas(Widget, can_focus=True):
    ALLOW_MAXIMIZE = True
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("graph.focus", "enter", "choose", show=True),
        bind("graph.up", "up,k", "move(0, -1)"),
        bind("graph.down", "down,j", "move(0, 1)"),
        bind("graph.left", "left,h", "move(-1, 0)"),
        bind("graph.right", "right,l", "move(1, 0)"),
        bind("graph.page_down", "pagedown,ctrl+f", "page(1)"),
        bind("graph.page_up", "pageup,ctrl+u", "page(-1)"),
    ]

    class Moved(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Canvas.Moved)

    @dataclass
    class Chosen(Message):
        memory: Memory

    def __init__(self, classes: str) -> None:
        super().__init__(classes=classes)
        self._scene: Scene | None = None
        self._empty = Content()
        self._drawing, self._drawn_for = Drawing(0), Size()
        self._strips: dict[tuple[int, str], Strip] = {}
        self._cursor = self._page = self._top = 0

    @property
    def current(self) -> Memory | None:
        return self._drawing.spots[self._cursor].memory if self._drawing.spots else None

    def show(self, scene: Scene | None, empty: Content, cursor: str = "") -> None:
        """The cursor goes to the node with that id or, while the place is the same, stays on its node."""
        if scene and self._scene and scene.place == self._scene.place:
            cursor = cursor or (self.current.id if self.current else "")
        else:
            self._page = self._top = 0
        self._scene, self._empty = scene, empty
        self._draw(cursor)

    def on_resize(self) -> None:
        if self.size != self._drawn_for:  # Textual also says so each time the tab comes back into view.
            self._draw(self.current.id if self.current else "")

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        if not self._drawing.spots:
            line = self._empty if y == self.size.height // 3 else Content()
            return paint(line.center(self.size.width, ellipsis=True), self.visual_style)
        y += self._top
        spot = self._drawing.spots[self._cursor]
        style = ("bold reverse $primary" if self.has_focus else "underline") if spot.covers(spot.x, y) else ""
        key = y, style and f"{style} {self._cursor}"
        if key not in self._strips:
            self._strips[key] = paint(self._drawing.line(y, self._cursor, style), self.visual_style)
        return self._strips[key]

    def action_choose(self) -> None:
        if self.current:
            self.post_message(self.Chosen(self.current))

    def action_move(self, across: int, down: int) -> None:
        """To the nearest node that way. Past the last one, the page turns."""
        if (index := nearest(self._drawing.spots, self._cursor, across, down)) is not None:
            self._select(index)
        elif down and self._drawing.pages > 1:
            self.action_page(down)

    def action_page(self, pages: int) -> None:
        spots = self._drawing.spots
        if self._drawing.pages > 1 and 0 <= self._page + pages < self._drawing.pages:
            self._page += pages
            self._draw("")
            self._select(1 if pages > 0 else len(self._drawing.spots) - 1)
        elif self._drawing.pages == 1 and spots:
            x, y = spots[self._cursor].x, spots[self._cursor].y + pages * self.size.height
            self._select(min(range(len(spots)), key=lambda index: (abs(spots[index].y - y), abs(spots[index].x - x))))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(0, 1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(0, -1)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        for index, spot in enumerate(self._drawing.spots):
            if at is not None and spot.covers(at.x, at.y + self._top):
                self._select(index)
                if event.chain == 2:
                    self.action_choose()

    def _draw(self, cursor: str) -> None:
        width, height = self._drawn_for = self.size
        self._drawing = draw(self._scene, width, height, self._page) if self._scene and height else Drawing(width)
        self._page = min(self._page, self._drawing.pages - 1)
        self._strips.clear()
        # On the map a node can stand in several clusters.
        places = [index for index, spot in enumerate(self._drawing.spots) if spot.memory.id == cursor]
        self._select(min(places, key=lambda index: abs(index - self._cursor), default=0))

    def _select(self, index: int) -> None:
        self._cursor = index
        if self._drawing.spots:
            spot, height = self._drawing.spots[index], self.size.height
            top = min(max(self._top, spot.y + spot.height + 3 - height), spot.y - 1)
            self._top = max(0, min(top, self._drawing.height - height))
        self.refresh()
        self.post_message(self.Moved())


def nearest(spots: list[Spot], origin: int, across: int, down: int) -> int | None:
    costs = {index: _cost(spots[origin], spot, across, down) for index, spot in enumerate(spots)}
    return min(((cost, index) for index, cost in costs.items() if cost is not None), default=(0, None))[1]


def _cost(origin: Spot, spot: Spot, across: int, down: int) -> float | None:
    """How far a move is, or None if the spot does not lie that way. Up and down keep to a column if they can."""
    gap = max(spot.x - origin.x - origin.width, origin.x - spot.x - spot.width)
    if down:
        detour = 0 if gap < 0 else _ANOTHER_COLUMN + gap / _ANOTHER_COLUMN
        return abs(spot.y - origin.y) + detour if (spot.y - origin.y) * down > 0 else None
    return gap + abs(spot.y - origin.y) / 2 if gap >= 0 and (spot.x - origin.x) * across > 0 else None
