"""A library's live memories and its outline, as one networkx graph."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from datetime import date, tzinfo
from itertools import chain
from typing import NamedTuple

import networkx as nx
from msgspec.structs import replace

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import ASSISTANT, USER, Link, Memory, Relation, episode_id, name_key
from suzu_engine.knowledge.outline import Outline
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.settings import Settings
from suzu_engine.store.timeline import Timeline

Filter = Callable[[Memory], bool]


class Neighbour(NamedTuple):
    memory: Memory
    relation: Relation
    outgoing: bool


class Cluster(NamedTuple):
    centre: Memory
    members: list[Memory]
    """The best connected first."""


class KnowledgeGraph:
    """It never changes once built, so any thread may read it. `keep` arguments narrow what a walk may visit."""

    def __init__(self, memories: Iterable[Memory], zone: tzinfo) -> None:
        self.memories = {memory.id: memory for memory in memories}
        self.network: nx.DiGraph[str] = nx.DiGraph()
        self.network.add_nodes_from(self.memories)
        self.network.add_edges_from(
            (memory.id, link.target, {"relation": link.relation})
            for memory in self.memories.values()
            for link in memory.links
            if link.target in self.memories and link.target != memory.id
        )
        self.degrees: dict[str, int] = dict(self.network.degree)
        self._learned = {
            key: memory.learned.astimezone(zone).date() for key, memory in self.memories.items() if memory.learned
        }
        self.days = sorted(set(self._learned.values()))
        """The days on which something was learned."""

    def neighbours(self, memory_id: str) -> list[Neighbour]:
        """What it points to first, then the best connected and the newest."""
        ways = ((self.network.succ[memory_id], True), (self.network.pred[memory_id], False))
        found = {
            key: Neighbour(self.memories[key], edge["relation"], outgoing)
            for edges, outgoing in ways
            for key, edge in edges.items()
        }
        return sorted(found.values(), key=lambda near: (near.outgoing, *self._importance(near.memory)), reverse=True)

    def find(self, text: str, limit: int = 50) -> list[Memory]:
        """Nodes whose words contain the text: exact names first, then other names, then claims."""
        wanted = name_key(text)
        found = [memory for memory in self.memories.values() if wanted in memory.search_key or text == memory.id]
        found.sort(
            key=lambda m: (name_key(m.label) == wanted, m.kind in ("entity", "topic"), *self._importance(m)),
            reverse=True,
        )
        return found[:limit]

    def path(self, start: str, end: str, keep: Filter = bool) -> list[Memory]:
        """A shortest path, or none. Everything is about the user, so a way round that node says more."""
        both_ways = self.network.to_undirected(as_view=True)
        for avoided in (USER, None):

            def passable(key: str, avoided: str | None = avoided) -> bool:
                return key in (start, end) or (key != avoided and keep(self.memories[key]))

            try:
                keys = nx.bidirectional_shortest_path(nx.subgraph_view(both_ways, filter_node=passable), start, end)
            except nx.NetworkXNoPath:
                continue
            return [self.memories[key] for key in keys]
        return []

    def clusters(self, keep: Filter = bool, most: int = 24) -> list[Cluster]:
        """The best connected topics and entities, each with the nodes for which it is the most particular."""
        kept = sorted(filter(keep, self.memories.values()), key=self._importance, reverse=True)
        named = [memory for memory in self.memories.values() if memory.kind in ("topic", "entity")]
        named.sort(key=lambda memory: (memory.basis != "derived", self.degrees[memory.id]), reverse=True)
        ids = {memory.id for memory in kept}
        centres: dict[str, list[Memory]] = {}
        for memory in named:
            if len(centres) < most and (memory.id in ids or not ids.isdisjoint(self.network.pred[memory.id])):
                centres[memory.id] = []
        for memory in kept:
            if memory.id not in centres and (near := [key for key in self.network.succ[memory.id] if key in centres]):
                centres[min(near, key=lambda key: (key in (USER, ASSISTANT), self.degrees[key]))].append(memory)
        clusters = [Cluster(self.memories[key], members) for key, members in centres.items() if members or key in ids]
        return sorted(clusters, key=lambda cluster: -len(cluster.members)) or [Cluster(m, []) for m in kept[:most]]

    def known_on(self, memory: Memory, day: date) -> bool:
        return self._learned.get(memory.id, date.min) <= day

    def current_on(self, memory: Memory, day: date) -> bool:
        """Whether it was believed to hold on a day: a former state was, until what ended it was said."""
        if memory.is_current:
            return True
        ended = (
            self._learned[key]
            for key, edge in self.network.pred[memory.id].items()
            if edge["relation"] in ("supersedes", "corrects") and key in self._learned
        )
        return day < min(ended, default=memory.end or date.min)

    def _importance(self, memory: Memory) -> tuple[bool, int, date]:
        return memory.is_current, self.degrees[memory.id], self._learned.get(memory.id, date.min)


class GraphBuilder:
    """Get one with `library.view(GraphBuilder)`. It builds again only when a log has grown."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._mutex = threading.Lock()
        self._built: tuple[object, KnowledgeGraph] | None = None

    def graph(self, settings: Settings) -> KnowledgeGraph:
        with self._mutex:
            ledger, timeline = ledger_of(self._library), self._library.view(Archive).timeline()
            stamp = ledger.end, len(timeline.places), settings
            if self._built is None or self._built[0] != stamp:
                derived = self._library.view(Outline).memories(settings.zone)
                self._built = stamp, KnowledgeGraph(_joined(ledger.all(), derived, timeline, settings), settings.zone)
            return self._built[1]


def _joined(stored: list[Memory], derived: list[Memory], timeline: Timeline, settings: Settings) -> list[Memory]:
    """Stored memories replace derived ones of the same id or name, and claims join their subject and episode."""
    nodes = {memory.id: memory for memory in stored}
    names = {
        name_key(name): memory.id
        for kind in ("topic", "entity")
        for memory in stored
        if memory.kind == kind
        for name in (*memory.aliases, memory.title)
    }
    same = {memory.id: names.get(name_key(memory.title), memory.id) for memory in derived if memory.kind != "episode"}
    for memory in derived:
        links = tuple(Link(link.relation, same[link.target]) for link in memory.links)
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

    def implied(claim: Memory) -> Iterable[Link]:
        if subject := names.get(name_key(claim.subject)):
            yield Link("about", subject)
        for evidence in claim.evidence[:3]:
            if evidence.position < len(timeline.places) and (place := timeline.places[evidence.position]) >= 0:
                yield Link("part_of", episode_id(int(timeline.positions[timeline.sittings[place]])))

    return [
        replace(memory, links=tuple(chain(implied(memory), memory.links))) if memory.is_claim else memory
        for memory in nodes.values()
        if memory.status == "live"
    ]
