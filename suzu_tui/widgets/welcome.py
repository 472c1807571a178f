"""What stands in for a tab while there is nothing to show: it says what to do next."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType

from suzu_tui.calls import Calls
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.text import prose, safe
from suzu_tui.widgets.sessions import title_of
from suzu_tui.widgets.text_pane import TextPane

if TYPE_CHECKING:
    from suzu_engine.facade.sessions import SessionStatus


class Welcome(Calls, TextPane):
    BINDINGS: ClassVar[list[BindingType]] = [bind("sessions.switch_on", "space", show=True)]

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.display = False
        self._explained: object = ()

    def explain(self, status: SessionStatus | None) -> None:
        if status == self._explained:
            return
        self._explained = status
        if status:
            self.show(safe(title_of(status), "bold", line=True), "", prose(t("sessions.not_stored")))
        else:
            folder = t("sessions.folder", path=self.engine.store.folder.root)
            self.show(
                safe(t("sessions.welcome"), "bold $accent"),
                "",
                prose(t("sessions.first_run")),
                "",
                safe(folder, "$muted"),
            )
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "switch_on" or bool(self._explained)

    def action_switch_on(self) -> None:
        self.workbench.main.action_switch()
