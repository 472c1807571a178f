"""What hides a tab while it is slow to load, or says why it could not."""

from functools import partial

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from suzu_engine.errors import SuzuError, describe
from suzu_tui.calls import Calls
from suzu_tui.locales import t
from suzu_tui.text import prose

_PATIENCE_SECONDS = 0.15


class Cover(Calls, Static):
    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._awaited: Widget | None = None
        self._failure = ""

    def wait_for(self, tab: Widget | None) -> None:
        """None when there is nothing to wait for."""
        if tab is not self._awaited:
            self._awaited, self._failure = tab, ""
            self.display = False
            if tab:
                self.set_timer(_PATIENCE_SECONDS, partial(self._still_waiting, tab))

    def lift(self, tab: Widget) -> None:
        if tab is self._awaited:
            self.wait_for(None)

    def explain(self, tab: Widget, error: Exception) -> None:
        if tab is self._awaited and self._failure != describe(error):
            self._failure = describe(error)
            self.update(prose(f"✗ {self._failure}", "$error"))
            self.display = True
            if not isinstance(error, SuzuError):
                self.workbench.report(error)

    def _still_waiting(self, tab: Widget) -> None:
        if tab is self._awaited and not self._failure:
            self.update(Content(t("app.loading")))
            self.display = True
