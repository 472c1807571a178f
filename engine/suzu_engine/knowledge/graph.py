"""The memory graph, and the ways to walk it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, tzinfo
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from suzu_engine.knowledge.memory import USER, Memory, Relation, name_key, unique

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
