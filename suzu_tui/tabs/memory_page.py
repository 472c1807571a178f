"""A page that lists memories, several of which can be selected and changed at once."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content

from suzu_engine.errors import SuzuError
from suzu_engine.facade.memories import Detail
from suzu_engine.knowledge.memory import Memory
from suzu_tui.dates import days_named
from suzu_tui.locales import t
from suzu_tui.memory_text import period, row
from suzu_tui.screens.form import Entry, Form
from suzu_tui.screens.memory_form import new_memory_form
from suzu_tui.tabs.memory_actions import KEYS, PREVIEWED, MemoryActions, can_go, edit_bindings, some
from suzu_tui.tabs.pages import Page, PagedTab, loading
from suzu_tui.text import prose
from suzu_tui.widgets.memory_pane import MemoryPane
from suzu_tui.widgets.rows import RowList

T = TypeVar("T")

_KEYS = {
    **KEYS,
    "new": "n",
    "pin": "p",
    "ongoing": "O",
    "recall_only": "R",
    "reject": "r",
    "graph": "v",
    "mark_all": "A,ctrl+a",
    "back": "escape",
}


def memory_keys(*shown: str) -> list[BindingType]:
    """For a page's BINDINGS."""
    return edit_bindings(_KEYS, *shown)


class Listing(NamedTuple, Generic[T]):
    items: list[T]
    caption: str = ""
    writes: int = 0
    """How many of the page's writes had ended before it was read."""


class MemoryPage(MemoryActions, Page[Listing[T]]):
    """Subclasses give `read`, and say how an item is drawn. By default an item is a memory."""

    SCOPED_CSS = False
    DEFAULT_CSS = """
    MemoryPage .split > .listed { width: 3fr; }
    MemoryPage MemoryPane { width: 2fr; }
    .-narrow MemoryPage .split > .listed { width: 100%; height: 3fr; }
    .-narrow MemoryPage MemoryPane { width: 100%; height: 2fr; }
    """

    def __init__(self, name: str, tab: PagedTab) -> None:
        super().__init__(name, tab)
        self.rows: RowList[T] = RowList(
            self.draw, key=self.key_of, heading=self.heading, marks=True, classes="pane main listed"
        )
        self.side = MemoryPane(classes="pane")
        self.side.border_title = Content(t("edit.detail"))
        self.wanted = ""
        """The memory to move to, once it is listed."""
        self._begun = self._ended = 0
        self._leaving: dict[Hashable, int] = {}
        """Rows that went at once, each with the number of the write that takes it out of the data."""

    def read(self, session: str) -> Listing[T]:
        raise NotImplementedError

    def memory_of(self, item: T) -> Memory | None:
        return item if isinstance(item, Memory) else None

    def key_of(self, item: T) -> Hashable:
        memory = self.memory_of(item)
        return memory.id if memory else item

    def heading(self, item: T) -> str:
        return ""

    def draw(self, item: T, width: int) -> Content | list[Content]:
        memory = self.memory_of(item)
        return row(memory, Content.styled(period(memory), "$muted"), width) if memory else Content()

    def when_empty(self) -> str:
        return t(f"{self.tab.name}.{self.name}_empty")

    @property
    def current(self) -> Memory | None:
        return None if self.rows.current is None else self.memory_of(self.rows.current)

    @property
    def chosen(self) -> list[Memory]:
        return list(filter(None, map(self.memory_of, self.rows.chosen)))

    def compose(self) -> ComposeResult:
        yield Container(self.rows, self.side, classes="split")

    def load(self, session: str) -> Listing[T]:
        ended = self._ended
        return self.read(session)._replace(writes=ended)

    def show(self, data: Listing[T]) -> None:
        self._leaving = {key: write for key, write in self._leaving.items() if write > data.writes}
        self.rows.empty = prose(self.when_empty(), "$muted")
        self.rows.border_title = Content(data.caption)
        self._list(data.items)
        if self.wanted and self.rows.select(self.wanted):
            self.wanted = ""
        self.describe()

    def clear(self) -> None:
        self._leaving, self.wanted, self.rows.empty = {}, "", loading()
        self.rows.set_items([])
        self.side.show(None)

    def describe(self) -> None:
        """Fill the pane beside the list."""
        session, memory = self.session, self.current
        self.fetch("detail", lambda: self.detail_of(session, memory), self.side.show)

    def detail_of(self, session: str, memory: Memory | None) -> Detail | None:
        try:
            return self.engine.memories.detail(session, memory.id) if memory else None
        except SuzuError:  # It has just been merged or erased, and the list is about to follow.
            return None

    def write(self, work: Callable[[], object], said: str, leaving: Sequence[T] = ()) -> None:
        """The `leaving` rows go at once, so that the next key acts on the next row however slow the disk is."""
        self.workbench.require_writable()
        self._begun += 1
        number = self._begun

        def run() -> None:
            try:
                work()
            finally:
                self._ended = number

        super().write(run, said)
        self._leaving |= dict.fromkeys(map(self.key_of, leaving), number)
        self.rows.clear_marks()
        self._list(self.rows.items)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        memory = self.current
        if action in ("pin", "ongoing", "recall_only"):
            return bool(memory and memory.is_claim and memory.is_current)
        if action == "reject":
            return can_go(memory)
        if action == "graph":
            return bool(memory and memory.status == "live")
        return super().check_action(action, parameters)

    @on(RowList.Highlighted)
    def _moved(self, event: RowList.Highlighted) -> None:
        if event.rows is self.rows:
            self._count()
            self.describe()
            self.refresh_bindings()

    @on(RowList.Selected)
    def _entered(self) -> None:
        self.action_correct()

    def action_new(self) -> None:
        self.workbench.require_writable()
        category = self.current.category if self.current else None
        self.app.push_screen(new_memory_form(self.engine, self.session, self.workbench.now(), category), self.added)

    def added(self, memory: Memory | None) -> None:
        if memory:
            self.workbench.tell(t("edit.added"))
            self.wanted = "" if self.rows.select(memory.id) else memory.id

    def action_pin(self) -> None:
        if all(memory.pinned for memory in self.chosen):
            self._set("unpinned", pinned=False)
        else:
            self._set("pinned", pinned=True, recall_only=False)

    def action_recall_only(self) -> None:
        if all(memory.recall_only for memory in self.chosen):
            self._set("in_snapshot", recall_only=False)
        else:
            self._set("only_recalled", recall_only=True, pinned=False)

    def action_ongoing(self) -> None:
        self.workbench.require_writable()
        now, until = self.workbench.now(), self.current.ongoing_until if self.current else None
        entry = Entry("day", t("edit.field_ongoing_until"), str(until or ""), hint=t("edit.ongoing_hint"))
        form = Form(
            t("edit.ongoing"),
            [entry],
            lambda values: days_named(values["day"], now, ahead=True),
            note=t("edit.ongoing_note"),
        )
        self.app.push_screen(form, lambda days: self._set("saved", ongoing_until=days[1]) if days else None)

    def action_reject(self) -> None:
        items = [item for item in self.rows.chosen if self.memory_of(item)]
        chosen = self.chosen
        work = partial(self.engine.memories.reject, self.session, [memory.id for memory in chosen])
        reject = partial(self.write, work, t("edit.rejected", n=len(chosen)), items)
        if len(chosen) > PREVIEWED:
            self.workbench.require_writable()
            self.workbench.confirm(t("edit.reject.help"), some(chosen), t("edit.reject"), reject, danger=True)
        else:
            reject()

    def restored(self, memory_id: str) -> None:
        self.wanted = memory_id

    def action_source(self) -> None:
        memory = self.current
        if memory and (memory.evidence or memory.span):
            self.workbench.go_to(f"m{memory.span[0] if memory.span else memory.evidence[0].position}")
        else:
            self.notify(t("edit.no_source"))

    def action_graph(self) -> None:
        if memory := self.current:
            self.workbench.go_to(memory.id, "graph")

    def action_mark_all(self) -> None:
        everything = set(map(self.key_of, self.rows.items))
        self.rows.marked = set() if self.rows.marked == everything else everything
        self.rows.refresh()
        self._count()

    def action_back(self) -> None:
        if self.rows.marked:
            self.rows.clear_marks()
            self._count()
        else:
            self.workbench.main.go_back()

    def _set(self, said: str, **fields: Any) -> None:
        session, ids = self.session, [memory.id for memory in self.chosen if memory.is_claim and memory.is_current]
        if ids:
            self.write(partial(self.engine.memories.edit_all, session, ids, **fields), t(f"edit.{said}"))

    def _list(self, items: Sequence[T]) -> None:
        self.rows.set_items(
            [item for item in items if self.key_of(item) not in self._leaving] if self._leaving else items
        )
        self._count()

    def _count(self) -> None:
        rows = self.rows
        marked = Content.styled(t("edit.marked", n=len(rows.marked)) + " · " if rows.marked else "", "bold $accent")
        rows.border_subtitle = marked + f"{rows.index + 1:,} / {len(rows.items):,}" if rows.items else None
