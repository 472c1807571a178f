"""What is known about the user, and what makes this session's companion itself."""

from typing import ClassVar

from textual.binding import BindingType

from suzu_tui.keys import bind
from suzu_tui.tabs.pages import PagedTab
from suzu_tui.tabs.profile.continuity import ContinuityPage
from suzu_tui.tabs.profile.lists import AboutPage, CardsPage, TiersPage
from suzu_tui.tabs.profile.prompts import CompactionPage, PersonaPage
from suzu_tui.tabs.profile.sharing import SharingPage
from suzu_tui.tabs.profile.snapshot import SnapshotPage


class ProfileTab(PagedTab):
    PAGES: ClassVar = {
        "about": AboutPage,
        "cards": CardsPage,
        "continuity": ContinuityPage,
        "tiers": TiersPage,
        "snapshot": SnapshotPage,
        "persona": PersonaPage,
        "compaction": CompactionPage,
        "sharing": SharingPage,
    }
    BINDINGS: ClassVar[list[BindingType]] = [bind(f"profile.{name}", "", f"page('{name}')") for name in PAGES]
    ANYWHERE = tuple(f"profile.{name}" for name in PAGES)
