"""Walking the graph: where the user is, how they got there, and what they filter by."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content

from suzu_engine.facade.memories import Detail
from suzu_engine.knowledge.memory import CATEGORIES, KINDS, Memory
from suzu_engine.text.display import one_line
from suzu_tui.formats import day, speaker
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.memory_text import labelled
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.tabs.base import Tab
from suzu_tui.tabs.graph.canvas import Canvas
from suzu_tui.tabs.graph.scenes import Lens, Place, Scene, build_scene
from suzu_tui.tabs.memory_actions import KEYS, MemoryActions, edit_bindings
from suzu_tui.text import prose, safe
from suzu_tui.widgets.memory_pane import MemoryPane

_CRUMBS = 3
_LINKED = 40
_TIMELINE = 16


class GraphTab(MemoryActions, Tab[Scene]):
    DEFAULT_CSS = """
    GraphTab Canvas { width: 1fr; height: 1fr; padding: 0 1; }
    GraphTab MemoryPane { width: 30%; min-width: 34; max-width: 60; }
    GraphTab.-narrow Canvas { padding: 0; }
    GraphTab.-narrow MemoryPane { width: 1fr; max-width: 100%; height: 34%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("graph.back", "escape,backspace", show=True),
        bind("graph.find", "/", show=True),
        bind("graph.kind", "f", show=True),
        bind("graph.category", "c"),
        bind("graph.path", "p", show=True),
        bind("graph.earlier", "<,comma", "travel(-1)", show=True),
        bind("graph.later", ">,full_stop", "travel(1)"),
        bind("graph.day", "t"),
        bind("graph.map", "M"),
        *edit_bindings(KEYS, "source", "correct", "merge"),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._canvas = Canvas("pane main")
        self._side = MemoryPane(tab="graph", classes="pane")
        self._side.border_title = Content(t("graph.detail"))
        self._trail: list[tuple[Place, str]] = []
        """The places that were left, each with the node that the cursor was on."""
        self._place, self._lens, self._cursor = Place(), Lens(), ""

    @property
    def current(self) -> Memory | None:
        return self._canvas.current

    def compose(self) -> ComposeResult:
        yield Container(self._canvas, self._side, classes="split")

    def session_changed(self) -> None:
        self._trail, self._place, self._lens = [], Place(), Lens()
        self._canvas.show(None, Content())

    def load(self, session: str) -> Scene:
        graph, last = self.engine.graph.get(session), self.data
        if last and last.graph is graph and (last.place, last.lens) == (self._place, self._lens):
            return last
        return build_scene(graph, self._place, self._lens)

    def show(self, data: Scene) -> None:
        empty = "no_path" if data.place.goal else "empty" if data.lens == Lens() else "no_match"
        self._canvas.show(data, prose(t(f"graph.{empty}"), "$muted"), self._cursor)
        self._cursor = ""
        self._canvas.border_title = self._crumbs(data)
        self._canvas.border_subtitle = _caption(data)

    def reveal(self, ref: str) -> None:
        self._go(Place(ref))
        self._canvas.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "back":
            return bool(self._trail) or self._lens != Lens()
        return super().check_action(action, parameters)

    @on(Canvas.Moved)
    def _describe(self) -> None:
        session, memory, scene = self.session, self._canvas.current, self.data

        def read() -> tuple[Detail | None, list[Memory]]:
            if not (memory and scene and memory.id in scene.graph.memories):
                return None, []
            # The map shows a node's links in part; the other views draw them.
            linked = [] if scene.centre else scene.graph.neighbours(memory.id)[:_LINKED]
            return self.engine.memories.detail(session, memory.id), [near.memory for near in linked]

        self.fetch("detail", read, lambda found: self._side.show(*found))
        self.refresh_bindings()

    @on(Canvas.Chosen)
    def _focus_on(self, event: Canvas.Chosen) -> None:
        self._go(Place(event.memory.id))

    def action_back(self) -> None:
        if self._trail:
            self._place, self._cursor = self._trail.pop()
            self.refresh_bindings()
            self.reload()
        else:
            self._filter(Lens())

    def action_map(self) -> None:
        self._go(Place())

    def action_find(self) -> None:
        self._pick_node(t("graph.find"), lambda memory: self.reveal(memory.id))

    def action_path(self) -> None:
        if start := self._canvas.current:
            title = t("graph.path_to", name=one_line(start.label, 30))
            self._pick_node(title, lambda goal: self._go(Place(start.id, goal.id)), lambda other: other.id != start.id)

    def action_kind(self) -> None:
        self._pick_filter("kind", [Option(kind, t(f"memory.{kind}"), also=kind) for kind in KINDS])

    def action_category(self) -> None:
        self._pick_filter("category", [Option(name, t(f"memory.{name}"), also=name) for name in CATEGORIES])

    def action_day(self) -> None:
        if self.data:
            self._pick_filter("day", [Option(value, day(value)) for value in reversed(self.data.graph.days)])

    def action_travel(self, way: int) -> None:
        """To the next day on which something was learned. The last such day is now."""
        days = self.data.graph.days[:-1] if self.data else []
        shown = self._lens.day
        if days and way < 0:
            self._filter(self._lens._replace(day=days[max(0, bisect_left(days, shown) - 1) if shown else -1]))
        elif shown:
            self._filter(self._lens._replace(day=next(iter(days[bisect_right(days, shown) :]), None)))

    def action_source(self) -> None:
        if self._side.source:
            self.workbench.go_to(self._side.source)
        else:
            self.notify(t("edit.no_source"))

    def merge(self, work: Callable[[], object], keep: Memory) -> None:
        """If the node in the middle goes, the one that it went into takes its place."""
        if self.current and self.current.id in self._place:
            self._place = Place(keep.id)
        super().merge(work, keep)

    def _go(self, place: Place) -> None:
        if place != self._place:
            self._trail.append((self._place, self._canvas.current.id if self._canvas.current else ""))
            self._place = place
            self.reload()

    def _filter(self, lens: Lens) -> None:
        self._lens = lens
        self.reload()

    def _pick_filter(self, name: str, options: list[Option]) -> None:
        def chosen(value: Any) -> None:
            if value is not None:
                self._filter(self._lens._replace(**{name: value or None}))

        everything = Option("", t("graph.now" if name == "day" else "graph.any"))
        self.app.push_screen(Picker(t(f"graph.{name}"), [everything, *options]), chosen)

    def _pick_node(self, title: str, then: Callable[[Memory], None], keep: Callable[[Memory], bool] = bool) -> None:
        """It opens even while the graph loads, or the name typed next would run as commands."""
        session = self.session

        def search(typed: str) -> list[Option]:
            graph = self.engine.graph.get(session)
            return [
                Option(found, labelled(found).plain, t(f"memory.{found.kind}")) for found in graph.find(typed, keep)
            ]

        self.app.push_screen(Picker(title, search), lambda memory: then(memory) if memory else None)

    def _crumbs(self, scene: Scene) -> Content:
        def name(place: Place) -> str:
            nodes = [scene.graph.memories.get(key) for key in place]
            return " → ".join(one_line(speaker(node.label), 14) for node in nodes if node) or t("graph.map")

        places = [*(place for place, _ in self._trail), scene.place]
        return safe("… › " * (len(places) > _CRUMBS) + " › ".join(map(name, places[-_CRUMBS:])))


def _caption(scene: Scene) -> Content:
    """The filters in force and, in the past, where the day lies among all days."""
    kind, category, shown = scene.lens
    parts = [Content.styled(t(f"memory.{name}"), "bold $accent") for name in (kind, category) if name]
    if shown:
        passed = _TIMELINE * bisect_left(scene.graph.days, shown) // max(1, len(scene.graph.days))
        line = "━" * passed + "●" + "─" * (_TIMELINE - passed - 1)
        parts.append(Content.styled(f"{t('graph.as_of', day=shown)} {line}", "bold $accent"))
    return Content(" · ").join([*parts, Content(t("graph.size", nodes=scene.size))])
