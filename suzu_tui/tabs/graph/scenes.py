"""What the graph tab shows, worked out in a thread from where the user is and what they filter by."""

from datetime import date
from itertools import pairwise
from typing import NamedTuple

from suzu_engine.knowledge.graph import Cluster, KnowledgeGraph, Neighbour
from suzu_engine.knowledge.memory import Category, Kind, Memory


class Place(NamedTuple):
    """The map if it has no centre; a path if it has a goal too."""

    centre: str = ""
    goal: str = ""


class Lens(NamedTuple):
    kind: Kind | None = None
    category: Category | None = None
    day: date | None = None


class Scene(NamedTuple):
    graph: KnowledgeGraph
    place: Place
    lens: Lens
    size: int
    """The nodes that pass the lens."""
    clusters: list[Cluster]
    centre: Memory | None
    neighbours: list[Neighbour]
    """Of the centre or, on a path, each step after it."""

    def is_current(self, memory: Memory) -> bool:
        return self.graph.current_on(memory, self.lens.day) if self.lens.day else memory.is_current


def build_scene(graph: KnowledgeGraph, place: Place, lens: Lens) -> Scene:
    def known(memory: Memory) -> bool:
        return lens.day is None or graph.known_on(memory, lens.day)

    def keep(memory: Memory) -> bool:
        return lens.kind in (None, memory.kind) and lens.category in (None, memory.category) and known(memory)

    size = len(graph.memories) if lens == Lens() else sum(map(keep, graph.memories.values()))
    centre = graph.memories.get(place.centre)
    if centre is None:
        return Scene(graph, Place(), lens, size, graph.clusters(keep), None, [])
    if place.goal in graph.memories:
        # A path runs through every kind of node, so only time narrows it.
        way = graph.path(centre.id, place.goal, known)
        return Scene(graph, place, lens, size, [], centre, [graph.edge(a.id, b.id) for a, b in pairwise(way)])
    neighbours = [near for near in graph.neighbours(centre.id) if keep(near.memory)]
    return Scene(graph, Place(centre.id), lens, size, [], centre, neighbours)
