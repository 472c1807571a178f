"""The main screen: the sessions beside one of the seven tabs, between two bars."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

from suzu_engine.store.settings import Settings
from suzu_tui.calls import Calls
from suzu_tui.keys import bind
from suzu_tui.locales import language, t
from suzu_tui.screens.commands import help_screen, palette
from suzu_tui.tabs import TABS
from suzu_tui.tabs.base import Tab
from suzu_tui.widgets.bars import KeyBar
from suzu_tui.widgets.header import TabBar, TitleBar
from suzu_tui.widgets.sessions import SessionsPane
from suzu_tui.widgets.stage import Stage

if TYPE_CHECKING:
    from suzu_engine.facade.capture import Health
    from suzu_engine.facade.sessions import SessionStatus

_SETTLED_SECONDS = 20  # For so long after a change, a session may yet be found to have missed a message.
_SIDEBAR_FROM = 116  # Columns. Below this the sessions are a drawer, so that a tab always has 80.


class Profile(NamedTuple):
    settings: Settings
    sessions: list[SessionStatus]
    health: Health


class MainScreen(Calls, Screen[None]):
    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = "KeyBar"
    # Textual's own redraws the whole screen at each move of the focus. The two panes concerned redraw themselves.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("app.sessions", "0"),
        *(bind(f"app.{name}", str(number), f"tab('{name}')") for number, name in enumerate(TABS, 1)),
        bind("app.next_tab", "]", "turn_tab(1)"),
        bind("app.previous_tab", "[", "turn_tab(-1)"),
        bind("app.next_session", "}", "turn_session(1)"),
        bind("app.previous_session", "{", "turn_session(-1)"),
        bind("app.sidebar", "ctrl+b"),
        bind("app.enlarge", "+,f10"),
        bind("app.import", "I"),
        bind("app.forget", "X"),
        bind("app.orphans", ""),
        bind("app.switch", ""),
        bind("app.master", ""),
        bind("app.language", ""),
        bind("app.theme", ""),
        bind("app.ascii", ""),
        bind("app.palette", ":,ctrl+p", show=True),
        bind("app.help", "?,f1", show=True),
        bind("app.quit", "q", "app.quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.profile: Profile | None = None
        self.session = ""
        self.tab_name = TABS[0]
        self._sidebar_wanted = True
        self._files_changed = False
        self._changed_at = 0.0
        self._came_from = ""
        self.sessions, self.stage = SessionsPane(), Stage()

    @property
    def status(self) -> SessionStatus | None:
        """The current session's."""
        return next((each for each in self.profile.sessions if each.id == self.session), None) if self.profile else None

    @property
    def tab(self) -> Tab[Any] | None:
        """The one in view."""
        return self.stage.tab

    def compose(self) -> ComposeResult:
        self._title, self._tab_bar, self._keys = TitleBar(), TabBar(), KeyBar()
        yield self._title
        yield self._tab_bar
        yield Horizontal(self.sessions, self.stage, id="body")
        yield self._keys

    def on_mount(self) -> None:
        self._place_sidebar()
        self._draw_bars()
        self.call_after_refresh(self.reload)

    def on_resize(self) -> None:
        self._place_sidebar()
        self._draw_bars()

    def reload(self, files_changed: bool = True) -> None:
        if files_changed:
            self._files_changed, self._changed_at = True, time.monotonic()
            self.stage.drop_erased()
        self.fetch("profile", self._read, self._loaded, self.stage.failed)

    def rebuild(self) -> None:
        """Make every widget again, in another language or with other glyphs."""
        self.stage.opening = True
        self.call_next(self._rebuild)

    def tell(self, text: str) -> None:
        self._keys.flash(text)

    def open_session(self, session: str) -> None:
        if session != self.session:
            self.session = session
            self.sessions.select(session)
            self._draw_bars()
            self.stage.show()

    def open_tab(self, name: str, ref: str = "", action: str = "") -> None:
        """Once it has loaded, the tab reveals `ref` and runs `action`."""
        self._came_from = self.tab_name if ref and name != self.tab_name else ""
        self.tab_name, self.stage.errand = name, (ref, action)
        if self.maximized:
            self.minimize()
        self.sessions.close_drawer()
        self._draw_bars()
        self.stage.show(focus=True)

    def forget(self, session: str, refs: tuple[str, ...] = ()) -> None:
        """Ask what to erase, or preview erasing these messages and memories."""
        from suzu_engine.custody.reports import Target
        from suzu_tui.screens.forget import ask_what_to_forget, offer_erasure

        if refs:
            offer_erasure(self.workbench, session, Target(refs=refs))
        else:
            ask_what_to_forget(self.workbench, session)

    def go_back(self) -> bool:
        """To the tab from which a jump led here, if one did."""
        if name := self._came_from:
            self.open_tab(name)
        return bool(name)

    def action_tab(self, name: str) -> None:
        self.open_tab(name)

    def action_turn_tab(self, step: int) -> None:
        self.open_tab(TABS[(TABS.index(self.tab_name) + step) % len(TABS)])

    def action_turn_session(self, step: int) -> None:
        self.sessions.rows.action_step(step)

    def action_sessions(self) -> None:
        if self.maximized:
            self.minimize()
        if self.sessions.has_focus_within:
            self.sessions.action_leave()
        else:
            self.sessions.enter()

    def action_sidebar(self) -> None:
        if self.size.width < _SIDEBAR_FROM:
            self.action_sessions()
            return
        self._sidebar_wanted = not self._sidebar_wanted
        self._place_sidebar()
        self.sessions.action_leave()

    def action_enlarge(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            panes = (node for node in self.focused.ancestors_with_self if node.has_class("pane"))
            self.maximize(next(panes, self.focused), container=False)  # type: ignore[arg-type]

    def action_switch(self) -> None:
        self.workbench.require_writable()
        session, sessions = self.session, self.engine.sessions

        def flip() -> str:
            if sessions.get(session).enabled:
                sessions.disable(session)
                return t("sessions.now_off")
            caught_up = sessions.enable(session)
            return t("sessions.backfilled", n=caught_up) if caught_up else t("sessions.now_on")

        if session:
            self.act(flip, self.tell)

    def action_master(self) -> None:
        self.workbench.require_writable()
        config = self.engine.config
        self.act(
            lambda: config.set({"enabled": not config.current().enabled}),
            lambda settings: self.tell(t("sessions.resumed" if settings.enabled else "sessions.paused")),
        )

    def action_import(self) -> None:
        from suzu_tui.screens.importing import Import

        Import(self.workbench).ask_for_source()

    def action_forget(self) -> None:
        if self.session:
            self.forget(self.session)

    def action_orphans(self) -> None:
        from suzu_tui.screens.orphans import OrphansDialog

        self.app.push_screen(OrphansDialog())

    def action_language(self) -> None:
        self.workbench.change_look({"language": "en" if language() == "zh" else "zh"})

    def action_theme(self) -> None:
        self.workbench.change_look({"theme": "light" if self.workbench.settings.theme == "dark" else "dark"})

    def action_ascii(self) -> None:
        self.workbench.change_look({"ascii": not self.workbench.settings.ascii})

    def action_palette(self) -> None:
        self.app.push_screen(palette(self), lambda run: run() if run else None)

    def action_help(self) -> None:
        self.app.push_screen(help_screen(self))

    @on(SessionsPane.Chosen)
    def _session_chosen(self, event: SessionsPane.Chosen) -> None:
        self.open_session(event.session)

    def _read(self) -> Profile:
        known, quiet = self.profile, time.monotonic() - self._changed_at > _SETTLED_SECONDS
        sessions = known.sessions if known and quiet else self.engine.sessions.all()
        return Profile(self.engine.config.current(), sessions, self.engine.capture.health())

    def _loaded(self, profile: Profile) -> None:
        before, self.profile = self.profile, profile
        self.workbench.adopt(profile.settings)
        if profile.health.waiting and not profile.health.engine_running:
            self.fetch("drain", self.engine.capture.drain, lambda gained: self.reload() if gained else None)
        if profile != before:
            if self.status is None:
                stored_first = sorted(profile.sessions, key=lambda each: not each.stored)
                self.session = stored_first[0].id if stored_first else ""
            self.sessions.show(profile.sessions, self.session)
            self._draw_bars()
        if profile != before or self._files_changed or (self.tab and self.tab.POLLS):
            self._files_changed = False
            self.stage.show()

    async def _rebuild(self) -> None:
        profile, self.profile = self.profile, None
        self.sessions, self.stage = SessionsPane(), Stage()
        await self.recompose()
        self._place_sidebar()
        if profile:
            self._loaded(profile)

    def _place_sidebar(self) -> None:
        self.sessions.set_drawer(not self._sidebar_wanted or self.app.size.width < _SIDEBAR_FROM)

    def _draw_bars(self) -> None:
        self._title.describe(self.status, self.profile.health if self.profile else None)
        self._tab_bar.mark(self.tab_name, self.status)
