"""Libraries whose DSH chat no longer exists, to erase or to keep."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from suzu_engine.custody.reports import Target
from suzu_engine.facade.sessions import SessionStatus
from suzu_tui.formats import moment
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.screens.dialogs import Dialog
from suzu_tui.screens.forget import offer_erasure
from suzu_tui.text import safe, spread
from suzu_tui.widgets.rows import RowList
from suzu_tui.widgets.sessions import title_of


class OrphansDialog(Dialog[None]):
    DEFAULT_CSS = """
    OrphansDialog RowList { height: 10; margin-top: 1; }
    OrphansDialog Static { padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("forget.erase_orphan", "d", show=True),
        bind("forget.keep", "a", show=True),
        bind("forget.visit", "o", show=True),
    ]

    def __init__(self) -> None:
        super().__init__(t("forget.orphans"))
        self._rows: RowList[SessionStatus] = RowList(self._draw, key=lambda status: status.id)

    def body(self) -> ComposeResult:
        yield Static(Content.styled(t("forget.orphans_note"), "$muted"))
        yield self._rows

    @on(events.ScreenResume)
    def _reload(self) -> None:
        self.fetch("orphans", self.engine.custody.orphans, self._list)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "cancel" or self._rows.current is not None

    def action_erase_orphan(self) -> None:
        if status := self._rows.current:
            offer_erasure(self.workbench, status.id, Target(everything=True))

    def action_keep(self) -> None:
        self.workbench.require_writable()
        if status := self._rows.current:
            self._list([other for other in self._rows.items if other is not status])
            self.act(lambda: self.engine.custody.keep(status.id))

    @on(RowList.Selected)
    def action_visit(self) -> None:
        if status := self._rows.current:
            self.close(None)
            self.workbench.main.open_session(status.id)
            self.workbench.main.open_tab("archive")

    def _list(self, orphans: list[SessionStatus]) -> None:
        self._rows.empty = Content.styled(t("forget.no_orphans"), "$muted")
        self._rows.set_items(orphans)
        self.refresh_bindings()

    def _draw(self, status: SessionStatus, width: int) -> Content:
        counts = t("forget.messages", n=status.messages), t("forget.memories", n=status.memories)
        facts = " · ".join((*counts, moment(status.last_activity, self.workbench.zone)[:10]))
        return spread(safe(title_of(status), line=True), Content.styled(facts, "$muted"), width)
