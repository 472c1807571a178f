"""Choosing one of many by typing part of its name. The command palette is one of these."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.screens.dialogs import Dialog
from suzu_tui.text import safe, spread
from suzu_tui.widgets.inputs import LineInput
from suzu_tui.widgets.rows import RowList

_FEW = 6


class Option(NamedTuple):
    value: Any
    label: str
    note: str = ""
    """Shown at the right."""
    also: str = ""
    """Other words that find it."""


class Picker(Dialog[Any]):
    """It closes with the chosen value. `options` may be a search, which is run in a thread for what is typed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("dialog.pick", "enter", show=True),
        bind("dialog.next_option", "down,ctrl+n", "step(1)"),
        bind("dialog.previous_option", "up,ctrl+p", "step(-1)"),
    ]

    def __init__(self, title: str, options: Sequence[Option] | Callable[[str], Sequence[Option]]) -> None:
        super().__init__(title)
        self._options = options
        self._input = LineInput(placeholder=t("dialog.type_to_find"))
        self._rows = RowList(_draw, empty=Content.styled(t("dialog.no_match"), "$muted"))
        self._rows.can_focus = False
        self._listed: str | None = None
        self._picking = False
        self.set_class(not callable(options) and len(options) <= _FEW, "-few")

    def body(self) -> ComposeResult:
        yield self._input
        yield self._rows

    def on_mount(self) -> None:
        self._find()

    @on(Input.Changed)
    def _find(self) -> None:
        options, typed = self._options, self._input.value
        if callable(options):
            self.fetch("find", lambda: options(typed), lambda found: self._list(typed, found))
        else:
            self._list(typed, _matching(options, typed))

    def action_step(self, lines: int) -> None:
        self._rows.action_step(lines)

    @on(Input.Submitted)
    @on(RowList.Selected)
    def action_pick(self) -> None:
        self._picking = self._listed != self._input.value  # Enter came before the list for what was typed.
        if not self._picking and self._rows.current:
            self.close(self._rows.current.value)

    def _list(self, typed: str, options: Sequence[Option]) -> None:
        self._listed = typed
        self._rows.set_items(options, index=0)
        if self._picking:
            self.action_pick()


def _draw(option: Option, width: int) -> Content:
    return spread(safe(option.label, line=True), safe(option.note, "$accent", line=True), width)


def _matching(options: Sequence[Option], typed: str) -> list[Option]:
    words = typed.casefold().split()
    found = [option for option in options if all(word in f"{option.label} {option.also}".casefold() for word in words)]
    return sorted(found, key=lambda option: not option.label.casefold().startswith(typed.casefold()))
