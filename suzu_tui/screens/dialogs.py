"""The frame of every dialog, and the plain ones: confirm, read, and watch a long job."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button

from suzu_engine.errors import Cancelled
from suzu_engine.store.store import Progress
from suzu_tui.calls import Calls
from suzu_tui.charts import meter
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.text import safe
from suzu_tui.widgets.bars import Bar, KeyBar
from suzu_tui.widgets.text_pane import Block, TextPane

R = TypeVar("R")


class Dialog(Calls, ModalScreen[R | None]):
    """Subclasses yield their widgets from `body`. Esc gives None. The class `-large` fills most of the screen."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("dialog.cancel", "escape,ctrl+c", show=True)]

    def __init__(self, title: str, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._dialog_title = title
        self._results: list[R | None] = []

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = safe(self._dialog_title, line=True)
            yield from self.body()
            yield KeyBar()

    def action_cancel(self) -> None:
        self.close(None)

    def close(self, result: R | None) -> None:
        """Like `dismiss`, but it may come twice, and under another dialog it waits its turn."""
        self._results.append(result)
        self.on_screen_resume()

    def on_screen_resume(self) -> None:
        if self._results and self.is_active:
            self.dismiss(self._results[0])


def buttons(action: str, *, danger: bool = False) -> Horizontal:
    """A dialog's two buttons, which run its `accept` and `cancel` actions."""
    accept = Button(
        Content(action), "error" if danger else "primary", id="accept", compact=True, action="screen.accept"
    )
    cancel = Button(Content(t("dialog.cancel")), id="cancel", compact=True, action="screen.cancel")
    return Horizontal(accept, cancel, classes="buttons")


class Confirm(Dialog[bool]):
    """A preview and a question. With `danger`, Enter alone does not go ahead."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("dialog.yes", "y", "accept", show=True),
        bind("dialog.no", "n", "cancel"),
        bind("dialog.other_button", "left,right", "app.focus_next"),
        bind("dialog.scroll_down", "down,j,pagedown", "scroll(1)"),
        bind("dialog.scroll_up", "up,k,pageup", "scroll(-1)"),
    ]

    def __init__(self, title: str, preview: Sequence[Block], action: str, *, danger: bool = False) -> None:
        super().__init__(title, classes="-danger" if danger else None)
        self._action, self._danger = action, danger
        self._preview = TextPane(classes="fitted")
        self._preview.can_focus = False
        self._preview.show(*preview)

    def body(self) -> ComposeResult:
        yield self._preview
        yield buttons(self._action, danger=self._danger)

    def on_mount(self) -> None:
        self.query_one("#cancel" if self._danger else "#accept").focus()

    def action_accept(self) -> None:
        self.close(True)

    def action_scroll(self, pages: int) -> None:
        self._preview.action_page(pages)


class Reader(Dialog[None]):
    """Text to read. `copy` is what `y` puts on the clipboard."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("dialog.close", "escape,q,enter", "cancel", show=True),
        bind("dialog.copy", "y", show=True),
    ]

    def __init__(self, title: str, blocks: Sequence[Block], copy: str = "") -> None:
        super().__init__(title, classes="-large")
        self._blocks, self._copy = blocks, copy

    def body(self) -> ComposeResult:
        pane = TextPane()
        pane.show(*self._blocks)
        yield pane

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "copy" or bool(self._copy)

    def action_copy(self) -> None:
        self.workbench.copy(self._copy)


class Notice(Dialog[None]):
    """What a job came to, in a dialog no larger than the text."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("dialog.close", "escape,q,enter", "cancel", show=True)]

    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        super().__init__(title)
        self._blocks = blocks

    def body(self) -> ComposeResult:
        pane = TextPane(classes="fitted")
        pane.show(*self._blocks)
        yield pane


class Job(Dialog[None]):
    """Runs `work(progress)` in a thread with a progress bar; Esc cancels it. `done` gets the result."""

    def __init__(self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        super().__init__(title)
        self._work, self._done = work, done
        self._bar = Bar(classes="progress")
        self._reached = 0, 0
        self._stop = threading.Event()

    def body(self) -> ComposeResult:
        yield self._bar

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(0.1, self._draw)
        self.fetch("job", lambda: self._work(self._progress), self._finished, self._failed)

    def on_unmount(self) -> None:
        self._stop.set()

    def action_cancel(self) -> None:
        self._stop.set()

    def _progress(self, done: int, total: int) -> None:
        self._reached = done, total
        if self._stop.is_set():
            raise Cancelled(t("dialog.stopped"))

    def _draw(self) -> None:
        done, total = self._reached
        if self._stop.is_set() or not total:
            self._bar.say(Content.styled(t("dialog.stopping" if self._stop.is_set() else "dialog.working"), "$muted"))
        else:
            count = Content(f"{done:,} / {total:,}")
            self._bar.say(meter(done / total, self._bar.size.width - count.cell_length - 1), count)

    def _finished(self, result: Any) -> None:
        self._end()
        # A dialog answers to whatever opened it, so one that `done` opens must not belong to this closing screen.
        self.app.call_later(self._done, result)

    def _failed(self, error: Exception) -> None:
        self._end()
        self.workbench.report(error)

    def _end(self) -> None:
        self.workbench.data_changed()
        self.close(None)
