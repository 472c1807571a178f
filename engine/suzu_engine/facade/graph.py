"""The memory graph."""

from suzu_engine.facade.part import Part
from suzu_engine.knowledge.graph import KnowledgeGraph
from suzu_engine.knowledge.graph_builder import GraphBuilder


class Graph(Part):
    def get(self, session: str) -> KnowledgeGraph:
        """The graph as it is now: live memories, and the episodes, topics and entities found without a model."""
        return self._library(session).view(GraphBuilder).graph(self._store.settings())
