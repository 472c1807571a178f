"""A dialog that asks for a few values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Label, Static, TextArea

from suzu_engine.errors import describe
from suzu_engine.text.display import printable
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.screens.dialogs import Dialog, buttons
from suzu_tui.text import prose, safe
from suzu_tui.widgets.choice import Choice
from suzu_tui.widgets.inputs import LineInput


class Entry(NamedTuple):
    key: str
    label: str
    value: Any = ""
    kind: Literal["line", "text", "choice", "switch"] = "line"
    """`text` has several lines."""
    choices: Mapping[Any, str] = {}
    """Labels by value."""
    hint: str = ""


class Form(Dialog[Any]):
    """`submit` gets the values by key, in a thread, and the dialog closes with what it returns (or True).

    If it raises, the cause is shown and what was typed stays. Without it the dialog closes with the values.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("dialog.submit", "ctrl+s,enter", "accept", show=True),
        bind("dialog.next_field", "down", "app.focus_next"),
        bind("dialog.previous_field", "up", "app.focus_previous"),
    ]

    def __init__(
        self,
        title: str,
        entries: Sequence[Entry],
        submit: Callable[[dict[str, Any]], object] = lambda values: values,
        *,
        action: str = "",
        note: str = "",
    ) -> None:
        only_text = [entry.kind for entry in entries] == ["text"]
        super().__init__(title, classes="-large" if only_text else None)
        self._entries, self._submit, self._action, self._note = entries, submit, action, note
        self._editors = [_editor(entry) for entry in entries]
        self._error = Static(classes="error")
        self._submitting = False

    def body(self) -> ComposeResult:
        width = max(Content(entry.label).cell_length for entry in self._entries) + 2
        with VerticalScroll(classes="entries", can_focus=False):
            if self._note:
                yield Static(prose(self._note, "$muted"), classes="note")
            for entry, editor in zip(self._entries, self._editors, strict=True):
                label = Label(safe(entry.label))
                label.styles.width = width if entry.label else 0
                yield Horizontal(label, editor, classes="entry")
        yield self._error
        yield buttons(self._action or t("dialog.save"))

    def on_mount(self) -> None:
        self._error.display = False

    @on(Input.Submitted)
    def action_accept(self) -> None:
        if self._submitting:
            return
        values = {entry.key: _value(entry, editor) for entry, editor in zip(self._entries, self._editors, strict=True)}
        self._submitting = True
        self.act(
            lambda: self._submit(values), lambda result: self.close(True if result is None else result), self._refused
        )

    def action_cancel(self) -> None:
        """Paragraphs are too much to lose to one stray key."""
        pairs = zip(self._entries, self._editors, strict=True)
        if any(entry.kind == "text" and _value(entry, editor) != entry.value for entry, editor in pairs):
            discard = t("dialog.discard")
            self.workbench.confirm(discard, [t("dialog.discard_note")], discard, super().action_cancel, danger=True)
        else:
            super().action_cancel()

    def _refused(self, error: Exception) -> None:
        self._submitting = False
        self._error.update(safe(f"✗ {describe(error)}"))
        self._error.display = True


def _editor(entry: Entry) -> LineInput | TextArea | Choice:
    if entry.kind == "line":
        return LineInput(entry.value, entry.hint)
    if entry.kind == "text":
        area = TextArea(printable(entry.value), compact=True, highlight_cursor_line=False, placeholder=safe(entry.hint))
        area.cursor_blink = False
        area.move_cursor(area.document.end)
        return area
    return Choice(entry.choices or {False: t("app.off"), True: t("app.on")}, entry.value)


def _value(entry: Entry, editor: LineInput | TextArea | Choice) -> Any:
    value = editor.text if isinstance(editor, TextArea) else editor.value
    # What was only made safe for showing has not been edited.
    return entry.value if isinstance(entry.value, str) and value == printable(entry.value) else value
