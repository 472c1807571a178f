"""Text entry. The cursor does not blink, since that would repaint an idle screen."""

from typing import Any, ClassVar

from textual.binding import BindingType
from textual.widgets import Input

from suzu_engine.text.display import printable
from suzu_tui.keys import bind
from suzu_tui.widgets.scroller import Scroller


class LineInput(Input):
    def __init__(self, value: str = "", placeholder: str = "", *, secret: bool = False, id: str | None = None) -> None:
        super().__init__(printable(value), placeholder, password=secret, id=id, select_on_focus=False)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(printable(text), start, end)  # What is pasted is text too.


class SearchInput(LineInput):
    """A line above a list. Up and Down move in the list, Enter goes to it, and Esc clears and leaves."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("list.search_done", "enter", "submit", show=True),
        bind("list.search_clear", "escape", show=True),
        bind("list.search_down", "down", "step(1)"),
        bind("list.search_up", "up", "step(-1)"),
    ]

    def __init__(self, rows: Scroller[Any], placeholder: str, *, id: str | None = None) -> None:
        super().__init__(placeholder=placeholder, id=id)
        self._rows = rows

    async def action_submit(self) -> None:
        await super().action_submit()
        self._rows.focus()

    def action_search_clear(self) -> None:
        self.value = ""
        self._rows.focus()

    def action_step(self, lines: int) -> None:
        self._rows.action_step(lines)
