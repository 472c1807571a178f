"""A library's live memories and its outline, as one graph."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, tzinfo
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.lookup import by_name
from suzu_engine.knowledge.memory import ASSISTANT, USER, Link, Memory, Relation, episode_id, name_key, unique
from suzu_engine.knowledge.outline import Outline
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.settings import Settings
from suzu_engine.store.timeline import Timeline

if TYPE_CHECKING:
    import networkx as nx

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
    """It never changes once built, so any thread may read it. `keep` arguments narrow what a walk may visit.

    Each link of the given memories leads to another of them, and no two to the same.
    """

    def __init__(self, memories: Iterable[Memory], zone: tzinfo) -> None:
        nodes = list(memories)
        self._sources: defaultdict[str, list[str]] = defaultdict(list)
        """By id: the nodes that link to it."""
        for memory in nodes:
            for link in memory.links:
                self._sources[link.target].append(memory.id)
        self._learned = {memory.id: memory.learned.astimezone(zone).date() for memory in nodes if memory.learned}
        self.days = sorted(set(self._learned.values()))
        """The days on which something was learned."""

        def importance(memory: Memory) -> tuple[bool, bool, int, date]:
            degree = len(memory.links) + len(self._sources.get(memory.id, ()))
            return memory.is_current, memory.kind != "episode", degree, self._learned.get(memory.id, date.min)

        self.memories = {memory.id: memory for memory in sorted(nodes, key=importance, reverse=True)}
        """The most important first."""
        self._ranks = {key: rank for rank, key in enumerate(self.memories)}

    @cached_property
    def network(self) -> nx.DiGraph[str]:
        """Built when first asked for: it costs more than the rest, and looking around needs none of it."""
        import networkx as nx

        network: nx.DiGraph[str] = nx.DiGraph()
        network.add_nodes_from(self.memories)
        network.add_edges_from(
            (memory.id, link.target, {"relation": link.relation})
            for memory in self.memories.values()
            for link in memory.links
        )
        return network

    def edge(self, origin: str, neighbour: str) -> Neighbour:
        outgoing = self._relation(origin, neighbour)
        relation = outgoing or self._relation(neighbour, origin) or "related"
        return Neighbour(self.memories[neighbour], relation, bool(outgoing))

    def neighbours(self, memory_id: str) -> list[Neighbour]:
        """What it points to first, then the most important."""
        ways = [link.target for link in self.memories[memory_id].links], self._sources.get(memory_id, [])
        keys = unique(key for way in ways for key in sorted(way, key=self._ranks.__getitem__))
        return [self.edge(memory_id, key) for key in keys]

    def find(self, text: str, keep: Filter = bool, limit: int = 50) -> list[Memory]:
        """Nodes whose words contain the text: an exact name first, then other names, then the rest."""
        wanted = name_key(text)
        found = [memory for memory, words in self._words if (wanted in words or text == memory.id) and keep(memory)]
        named = [memory for memory in found if memory.is_named]
        named.sort(key=lambda memory: name_key(memory.title) != wanted)
        return [*named, *(memory for memory in found if not memory.is_named)][:limit]

    def path(self, start: str, end: str, keep: Filter = bool) -> list[Memory]:
        """A shortest path, or none. Everything is about the user, so a way round that node says more."""
        import networkx as nx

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
        named = [memory for memory in self.memories.values() if memory.is_named]
        named.sort(key=lambda memory: memory.basis == "derived" and memory.id != USER)
        around = ((memory.id, kept.keys() & self._sources.get(memory.id, ())) for memory in named)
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
            for key in self._sources.get(memory.id, ())
            if self._relation(key, memory.id) in ("supersedes", "corrects") and key in self._learned
        )
        return day < min(ended, default=memory.end or date.min)

    def _relation(self, origin: str, target: str) -> Relation | None:
        return next((link.relation for link in self.memories[origin].links if link.target == target), None)

    @cached_property
    def _words(self) -> list[tuple[Memory, str]]:
        return [(memory, memory.search_key) for memory in self.memories.values()]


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
