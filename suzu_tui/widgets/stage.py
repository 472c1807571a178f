"""Where the tabs are shown, one at a time. Each is made when it is first wanted, and then kept."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.widget import Widget

from suzu_tui.calls import Calls
from suzu_tui.tabs import TABS, tab_class
from suzu_tui.tabs.base import Tab
from suzu_tui.widgets.cover import Cover
from suzu_tui.widgets.welcome import Welcome


class Stage(Calls, Widget):
    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, type[Tab[Any]]] = {}
        """The tabs' classes, as they are imported in the background."""
        self.opening = True
        """A tab is being made, and keys wait for it."""
        self.errand = "", ""
        """A reference to reveal and an action to run, for the next tab shown."""
        self.cover, self._welcome = Cover(), Welcome()
        self._tabs: dict[str, Tab[Any]] = {}

    @property
    def tab(self) -> Tab[Any] | None:
        """The one in view."""
        return next((tab for tab in self._tabs.values() if tab.display), None)

    def compose(self) -> ComposeResult:
        yield self._welcome
        yield self.cover

    def show(self, *, focus: bool = False) -> None:
        """Bring the main screen's tab into view and up to date."""
        main = self.workbench.main
        name, status = main.tab_name, main.status
        if main.profile is None:
            return
        if (tab := self._tabs.get(name)) is None:
            self.opening = True
            self.fetch("import", partial(tab_class, name), partial(self.call_next, self._add, name, focus), self.failed)
            return
        wanted = tab if not tab.NEEDS_SESSION or (status and status.stored) else self._welcome
        if swapped := not wanted.display:
            for child in (self._welcome, *self._tabs.values()):
                child.display = child is wanted
            self.drop_erased()  # The tab just left may not have loaded since.
        errand, self.errand, self.opening = self.errand, ("", ""), False
        if wanted is tab:
            tab.open(main.session, *errand)
        else:
            self._welcome.explain(status)
            self.loaded(self._welcome)
        self.cover.wait_for(tab if wanted is tab and tab.data is None else None)
        if focus or (swapped and not main.sessions.has_focus_within):
            self.take_focus()

    def drop_erased(self) -> None:
        """A hidden tab is not loaded, so one that may hold erased text goes, and is made anew when it is wanted."""
        hidden = [(tab, tab.session, tab.edition) for tab in self._tabs.values() if tab.session and not tab.display]

        def find() -> list[Tab[Any]]:
            return [tab for tab, session, held in hidden if tab.edition_of(session) != held]

        def drop(tabs: list[Tab[Any]]) -> None:
            for tab in tabs:
                if not tab.display and self._tabs.get(tab.name or "") is tab:
                    del self._tabs[tab.name or ""]
                    tab.remove()

        if hidden:
            self.fetch("erased", find, drop)

    def take_focus(self) -> None:
        if self.tab:
            self.tab.take_focus()
        else:
            self.screen.set_focus(self._welcome if self._welcome.display else None)

    def loaded(self, shown: Widget) -> None:
        """Only once the first screen is there are the other tabs' modules imported."""
        self.cover.lift(shown)
        if not self.kinds:
            self.fetch("kinds", self._import_all)

    def failed(self, error: Exception) -> None:
        self.opening = False
        self.workbench.report(error)

    def _import_all(self) -> None:
        for name in TABS:
            with suppress(ImportError):  # Opening the tab reports it.
                self.kinds[name] = tab_class(name)

    async def _add(self, name: str, focus: bool, kind: type[Tab[Any]]) -> None:
        if name not in self._tabs:
            tab = kind(name)
            tab.display = False
            await self.mount(tab, before=self.cover)
            self._tabs[name] = tab
        self.show(focus=focus)
