"""Joining a library's live memories and its outline into one graph."""

import threading
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from suzu_engine.knowledge.graph import KnowledgeGraph
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.lookup import by_name
from suzu_engine.knowledge.memory import ASSISTANT, USER, Link, Memory, episode_id, name_key
from suzu_engine.knowledge.outline import Outline
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.settings import Settings
from suzu_engine.store.timeline import Timeline


class GraphBuilder:
    """Get one with `library.view(GraphBuilder)`. It builds again only when a log has grown."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._mutex = threading.Lock()
        self._built: tuple[object, KnowledgeGraph] | None = None
        self._linker = _Linker()

    def graph(self, settings: Settings) -> KnowledgeGraph:
        with self._mutex:
            ledger = ledger_of(self._library)
            with ledger.mutex:
                end, stored = ledger.end, ledger.all()
            timeline = self._library.view(Archive).timeline()  # Taken second, so that it holds all that they quote.
            stamp = end, len(timeline.places), settings
            if self._built is None or self._built[0] != stamp:
                derived = self._library.view(Outline).memories(settings.zone)
                nodes = self._linker.linked(*_joined(stored, derived, settings), timeline)
                self._built = stamp, KnowledgeGraph(nodes, settings.zone)
            return self._built[1]


def _joined(
    stored: list[Memory], derived: list[Memory], settings: Settings
) -> tuple[dict[str, Memory], dict[str, str]]:
    """The live nodes, and the ids by name. Stored memories replace derived ones of the same id or name."""
    nodes = {memory.id: memory for memory in stored}
    named = sorted((memory for memory in stored if memory.is_named), key=lambda memory: memory.kind == "entity")
    names = {name: memory.id for memory in named for name in by_name(memory)}
    same = {memory.id: names.get(name_key(memory.title), memory.id) for memory in derived if memory.kind != "episode"}
    for memory in derived:
        links = tuple(
            link if same[link.target] == link.target else Link(link.relation, same[link.target])
            for link in memory.links
        )
        known = nodes.get(same.get(memory.id, memory.id))
        if known is None:
            nodes[memory.id] = replace(memory, links=links)
            if memory.kind == "entity":
                names[name_key(memory.title)] = memory.id
        elif links:
            nodes[known.id] = replace(known, links=(*known.links, *links))
    subjects = {memory.subject for memory in stored if memory.is_claim and memory.status == "live"}
    for key, title in ((USER, settings.user_name), (ASSISTANT, settings.memory_owner)):
        if key in subjects:
            nodes[key] = Memory(id=key, kind="entity", title=title, text="", entity_type="person", basis="derived")
            names[key] = key
    return {key: memory for key, memory in nodes.items() if memory.status == "live"}, names


class _Linker:
    """Joins claims to their subject and episodes, and drops the links that lead nowhere.

    A new message or an edit changes few nodes, so the others are kept from the last time.
    """

    def __init__(self) -> None:
        self._episodes = np.zeros(0, np.int32)
        self._names: dict[str, str] = {}
        self._known: dict[str, tuple[Memory, Memory, list[str]]] = {}
        """By id: the node as given, as linked, and every target that it wanted."""

    def linked(self, nodes: dict[str, Memory], names: dict[str, str], timeline: Timeline) -> list[Memory]:
        starts = np.append(timeline.positions[timeline.sittings], np.int32(-1))
        episodes = starts[timeline.places]  # By position; -1 for an erased message.
        is_appended = np.array_equal(episodes[: len(self._episodes)], self._episodes)
        known = self._known if is_appended else {}
        came_or_went = nodes.keys() ^ known.keys()
        renamed = {name for name, _ in names.items() ^ self._names.items()}
        self._episodes, self._names, self._known = episodes, names, {}
        for key, memory in nodes.items():
            old = known.get(key)
            is_stale = old is None or old[0] != memory or not came_or_went.isdisjoint(old[2])
            is_stale = is_stale or bool(renamed and name_key(memory.subject) in renamed)
            self._known[key] = old if old and not is_stale else self._link(memory, nodes)
        return [linked for _, linked, _ in self._known.values()]

    def _link(self, memory: Memory, nodes: dict[str, Memory]) -> tuple[Memory, Memory, list[str]]:
        links = {link.target: link for link in (*self._implied(memory), *memory.links)}
        kept = tuple(link for target, link in links.items() if target in nodes and target != memory.id)
        return memory, replace(memory, links=kept), list(links)

    def _implied(self, memory: Memory) -> Iterable[Link]:
        if not memory.is_claim:
            return
        if subject := self._names.get(name_key(memory.subject)):
            yield Link("about", subject)
        for evidence in memory.evidence[:3]:
            if evidence.position < len(self._episodes) and (first := self._episodes.item(evidence.position)) >= 0:
                yield Link("part_of", episode_id(first))
