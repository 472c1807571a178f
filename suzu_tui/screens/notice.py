"""What a job came to."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from suzu_tui.keys import bind
from suzu_tui.screens.dialogs import Dialog
from suzu_tui.widgets.text_pane import Block, TextPane


class Notice(Dialog[None]):
    """No larger than its text."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("dialog.close", "escape,q,enter", "cancel", show=True)]

    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        super().__init__(title)
        self._blocks = blocks

    def body(self) -> ComposeResult:
        pane = TextPane(classes="fitted")
        pane.show(*self._blocks)
        yield pane
