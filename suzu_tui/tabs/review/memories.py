"""Every memory, to find and correct."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from suzu_engine.knowledge.memory import CATEGORIES, KINDS, Memory
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.memory_text import row
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.tabs.memory_page import Listing, MemoryPage, memory_keys
from suzu_tui.tabs.pages import PagedTab
from suzu_tui.text import highlighted
from suzu_tui.widgets.inputs import SearchInput

# What each filter asks of `memories.find`.
_FILTERS: dict[str, dict[str, str]] = {
    "live": {},
    **{kind: {"kind": kind} for kind in KINDS},
    "rejected": {"status": "rejected"},
    **{category: {"category": category} for category in CATEGORIES},
}


class MemoriesPage(MemoryPage[Memory]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("review.restore", "a", show=True),
        bind("review.filter", "f", show=True),
        *memory_keys("correct", "new", "pin", "merge", "undo", "forget"),
    ]

    def __init__(self, name: str, tab: PagedTab) -> None:
        super().__init__(name, tab)
        self.search = SearchInput(self.rows, t("review.search_hint"))
        self._typed, self._filter = "", "live"
        self._listed = self._typed, self._filter

    def compose(self) -> ComposeResult:
        yield self.search
        yield from super().compose()

    def read(self, session: str) -> Listing[Memory]:
        typed, chosen = self._typed, self._filter
        found = self.engine.memories.find(session, typed, **_FILTERS[chosen])  # type: ignore[arg-type]
        if typed and chosen == "live":
            stored = {memory.id for memory in found}
            for kind in ("entity", "topic", "episode"):
                found += [
                    node for node in self.engine.memories.find(session, typed, kind=kind) if node.id not in stored
                ]
        caption = t("review.all") if chosen == "live" else t(f"memory.{chosen}")
        return Listing(found, f"{caption} · {typed}" if typed else caption)

    def show(self, data: Listing[Memory]) -> None:
        if self._listed != (self._typed, self._filter):
            self._listed = self._typed, self._filter
            self.rows.set_items([])
        super().show(data)

    def clear(self) -> None:
        super().clear()
        self._typed, self._filter, self.search.value = "", "live", ""

    def admit(self, memory: Memory) -> None:
        """Set the filters so that it is listed."""
        self._typed = self.search.value = ""
        self._filter = "rejected" if memory.status == "rejected" else "live" if memory.is_claim else memory.kind

    def added(self, memory: Memory | None) -> None:
        if memory:
            self.admit(memory)
            self.tab.reload()
        super().added(memory)

    def when_empty(self) -> str:
        return t("review.no_match" if self._typed or self._filter != "live" else "review.memories_empty")

    def draw(self, item: Memory, width: int) -> Content:
        sort = t(f"memory.{item.category or item.entity_type or item.kind}")
        day = item.start or (item.learned and item.learned.astimezone(self.workbench.zone).date()) or ""
        note = Content.styled(f"{sort}  {day!s:10}" if width > 64 else sort, "$muted")
        return highlighted(row(item, note, width), [self._typed])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "restore":
            return bool(self.current and self.current.status == "rejected")
        return super().check_action(action, parameters)

    def action_restore(self) -> None:
        session, chosen = self.session, self.chosen
        ids = [memory.id for memory in chosen]
        self.write(lambda: self.engine.memories.accept(session, ids), t("review.accepted", n=len(ids)), chosen)

    def action_filter(self) -> None:
        def chosen(name: str | None) -> None:
            self._filter = name or self._filter
            self.tab.reload()

        options = [
            Option(name, t("review.all" if name == "live" else f"memory.{name}"), also=name) for name in _FILTERS
        ]
        self.app.push_screen(Picker(t("review.filter"), options), chosen)

    def action_back(self) -> None:
        if self.rows.marked:
            super().action_back()
        elif not self.workbench.main.go_back():
            self._filter, self.search.value = "live", ""
            self.tab.reload()

    @on(Input.Changed)
    def _search(self) -> None:
        self._typed = self.search.value.strip()
        self.tab.reload()
