"""A library's live memories and its outline, as one networkx graph."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from datetime import date, tzinfo
from functools import cached_property
from itertools import chain, islice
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
    """Those that belong here more than anywhere else come first."""
    ties: dict[str, int]
    """By another cluster's centre: how many nodes point to both."""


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
        self._learned = {
            key: memory.learned.astimezone(zone).date() for key, memory in self.memories.items() if memory.learned
        }
        self.days = sorted(set(self._learned.values()))
        """The days on which something was learned."""
        degrees = dict(self.network.degree)

        def importance(memory: Memory) -> tuple[bool, bool, int, date]:
            learned = self._learned.get(memory.id, date.min)
            return memory.is_current, memory.kind != "episode", degrees[memory.id], learned

        self.memories = {memory.id: memory for memory in sorted(self.memories.values(), key=importance, reverse=True)}
        """The most important first."""
        self._ranks = {key: rank for rank, key in enumerate(self.memories)}

    def edge(self, origin: str, neighbour: str) -> Neighbour:
        outgoing = self.network.has_edge(origin, neighbour)
        edge = self.network.edges[(origin, neighbour) if outgoing else (neighbour, origin)]
        return Neighbour(self.memories[neighbour], edge["relation"], outgoing)

    def neighbours(self, memory_id: str) -> list[Neighbour]:
        """What it points to first, then the most important."""
        ways = (self.network.succ[memory_id], True), (self.network.pred[memory_id], False)
        found: dict[str, Neighbour] = {}
        for edges, outgoing in ways:
            for key in sorted(edges, key=self._ranks.__getitem__):
                found.setdefault(key, Neighbour(self.memories[key], edges[key]["relation"], outgoing))
        return list(found.values())

    def find(self, text: str, keep: Filter = bool, limit: int = 50) -> list[Memory]:
        """Nodes whose words contain the text: an exact name first, then other names, then the rest."""
        wanted = name_key(text)
        found = [memory for memory, words in self._words if (wanted in words or text == memory.id) and keep(memory)]
        named = [memory for memory in found if memory.kind in ("entity", "topic")]
        named.sort(key=lambda memory: name_key(memory.title) != wanted)
        return [*named, *(memory for memory in found if memory.kind not in ("entity", "topic"))][:limit]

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
        """The best connected topics and entities, each with the nodes that point to it."""
        kept = {key: memory for key, memory in self.memories.items() if keep(memory)}
        named = [memory for memory in self.memories.values() if memory.kind in ("topic", "entity")]
        named.sort(key=lambda memory: memory.basis == "derived" and memory.id != USER)
        around = ((memory.id, kept.keys() & self.network.pred[memory.id]) for memory in named)
        centres = dict(islice(((key, near) for key, near in around if near or key in kept), most))
        taken, clusters = set(centres), []
        # A topic says more about a claim than a name in it does, and a small group more than a large one.
        for key in sorted(centres, key=lambda key: (self.memories[key].kind != "topic", len(centres[key]))):
            own = centres[key] - taken
            taken |= own
            if own or len(centres[key]) > 2:
                members = sorted(centres[key], key=lambda member: (member not in own, self._ranks[member]))
                ties = {other: len(centres[key] & near) for other, near in centres.items() if other != key}
                clusters.append(Cluster(self.memories[key], [kept[member] for member in members], ties))
        clusters.sort(key=lambda cluster: -len(centres[cluster.centre.id]))
        return clusters or [Cluster(memory, [], {}) for memory in islice(kept.values(), most)]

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

    @cached_property
    def _words(self) -> list[tuple[Memory, str]]:
        return [(memory, memory.search_key) for memory in self.memories.values()]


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
