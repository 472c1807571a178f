"""What waits for a decision, every memory, and the audit trail."""

from typing import Any, ClassVar, cast

from textual.binding import BindingType

from suzu_engine.knowledge.memory import Memory
from suzu_tui.keys import bind
from suzu_tui.tabs.memory_page import MemoryPage
from suzu_tui.tabs.pages import PagedTab
from suzu_tui.tabs.review.audit import AuditPage
from suzu_tui.tabs.review.memories import MemoriesPage
from suzu_tui.tabs.review.waiting import WaitingPage


class ReviewTab(PagedTab):
    PAGES: ClassVar = {"waiting": WaitingPage, "memories": MemoriesPage, "audit": AuditPage}
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("review.find", "/", show=True),
        *(bind(f"review.{name}", "", f"page('{name}')") for name in PAGES),
    ]
    ANYWHERE = ("review.find", *(f"review.{name}" for name in PAGES))

    @property
    def _memories(self) -> MemoriesPage:
        return cast(MemoriesPage, self.pages["memories"])

    def reveal(self, ref: str) -> None:
        session = self.session
        self.fetch("reveal", lambda: self.engine.memories.get(session, ref), self._go)

    def action_find(self) -> None:
        self.action_page("memories")
        self.screen.set_focus(self._memories.search)

    def _go(self, memory: Memory) -> None:
        page = cast(MemoryPage[Any], self.pages["waiting" if memory.status == "review" else "memories"])
        if page is self._memories:
            self._memories.admit(memory)
        page.wanted = memory.id
        self.action_page(page.name or "")
        if page.data:
            page.show(page.data)
