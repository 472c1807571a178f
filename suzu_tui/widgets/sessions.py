"""The sessions: a sidebar where there is room, and otherwise a drawer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from suzu_tui.calls import Calls
from suzu_tui.formats import brief_count, brief_time
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.text import safe, spread
from suzu_tui.widgets.bars import Bar
from suzu_tui.widgets.inputs import SearchInput
from suzu_tui.widgets.rows import RowList

if TYPE_CHECKING:
    from suzu_engine.facade.sessions import SessionStatus


def title_of(status: SessionStatus) -> str:
    return status.title or status.id


def lamp(lit: bool, label: str = "") -> Content:
    return Content.styled(f"{'●' if lit else '○'} {label}".rstrip(), "$success" if lit else "$muted")


class SessionsPane(Calls, Widget):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("sessions.switch", "space", "screen.switch", show=True),
        bind("sessions.filter", "/", show=True),
        bind("sessions.master", "m", "screen.master", show=True),
        bind("sessions.forget", "d", "screen.forget", show=True),
        bind("sessions.orphans", "o", "screen.orphans", show=True),
        bind("sessions.copy_id", "y"),
        bind("sessions.leave", "escape"),
    ]

    @dataclass
    class Chosen(Message):
        session: str

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.rows: RowList[SessionStatus] = RowList(self._draw, key=lambda status: status.id)
        self._filter = SearchInput(self.rows, t("sessions.filter_hint"))
        self._master = Bar()
        self._all: Sequence[SessionStatus] = ()

    def compose(self) -> ComposeResult:
        self.border_title = Content(f"0 {t('app.sessions')}")
        self._filter.display = False
        yield self._filter
        yield self.rows
        yield self._master

    def show(self, sessions: Sequence[SessionStatus], current: str) -> None:
        self._all = sessions
        self._list(current)
        on = self.workbench.settings.enabled
        master = lamp(on, t("sessions.master_on" if on else "sessions.master_off"))
        self._master.show([(" " + master, self.workbench.main.action_master)])

    def select(self, session: str) -> None:
        current = self.rows.current
        if (current is None or current.id != session) and not self.rows.select(session):
            self._filter.value = ""
            self._list(session)

    def set_drawer(self, drawer: bool) -> None:
        self.set_class(drawer, "-drawer")
        self.display = not drawer or self.has_focus_within

    def enter(self) -> None:
        self.display = True
        self.screen.set_focus(self.rows)

    def close_drawer(self) -> None:
        self.display = not self.has_class("-drawer")

    def action_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def action_copy_id(self) -> None:
        if self.rows.current:
            self.workbench.copy(self.rows.current.id)

    @on(RowList.Selected)
    def action_leave(self) -> None:
        self._filter.value = ""
        self.workbench.main.stage.take_focus()
        self.close_drawer()

    def on_descendant_blur(self) -> None:
        self._filter.display = bool(self._filter.value) or self.screen.focused is self._filter
        if self.screen.focused and self not in self.screen.focused.ancestors:
            self.close_drawer()

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._filter.display = bool(self._filter.value) or self.screen.focused is self._filter
        self._list(self.workbench.main.session)

    @on(RowList.Highlighted)
    def _moved(self) -> None:
        if self.rows.current:
            self.post_message(self.Chosen(self.rows.current.id))

    def _list(self, current: str) -> None:
        wanted = self._filter.value.strip().casefold()
        shown = [status for status in self._all if wanted in f"{status.title} {status.id}".casefold()]
        self.rows.empty = Content.styled(t("dialog.no_match" if wanted else "sessions.none"), "$muted")
        self.rows.set_items(shown, index=next((n for n, status in enumerate(shown) if status.id == current), 0))
        self.border_subtitle = Content(f"{len(shown)}/{len(self._all)}" if wanted else str(len(shown)))

    def _draw(self, status: SessionStatus, width: int) -> list[Content]:
        title = Content.assemble(lamp(status.enabled), " ", safe(title_of(status), "bold" * status.enabled, line=True))
        when = Content.styled(brief_time(status.last_activity, self.workbench.now()), "$muted")
        counts = [
            Content.styled(t(f"sessions.{name}", n=brief_count(count)), style)
            for name, count, style in (("pending", status.pending, "$muted"), ("review", status.review, "$warning"))
            if count
        ]
        if status.problem:
            counts = [safe(f"✗ {status.problem}", "$error", line=True)]
        rest = t("sessions.messages", n=status.messages) if status.messages else t("sessions.nothing_kept")
        detail = Content.styled(" · ", "$muted").join(counts or [Content.styled(rest, "$muted")])
        return [spread(title, when, width), "  " + detail]
