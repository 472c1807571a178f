"""A session's graph as GraphML, for Gephi, yEd, Cytoscape or networkx."""

import io
from collections.abc import Iterator

import networkx as nx

from suzu_engine.custody.export import Share
from suzu_engine.knowledge.graph import KnowledgeGraph
from suzu_engine.knowledge.memory import ASSISTANT, USER, Memory
from suzu_engine.store.library import Library
from suzu_engine.store.settings import Settings
from suzu_engine.text.display import printable

_NOT_XML = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}


def as_graphml(library: Library, session: str, graph: KnowledgeGraph, settings: Settings) -> Iterator[str]:
    share = Share(library, session)
    own = {key for key, memory in graph.memories.items() if share.has_memory(memory)}
    named = {
        target
        for key in own
        for target in graph.network.succ[key]
        if graph.memories[target].kind in ("entity", "topic") and target not in own
    }
    network: nx.DiGraph[str] = nx.DiGraph()
    for key, memory in graph.memories.items():
        if key in own or key in named:
            # A name is shared, but what is said of it may come from another session.
            fields = {"label": memory.label, "kind": memory.kind, "type": memory.entity_type}
            fields |= _details(memory, share, settings) if key in own else {}
            texts = {name: printable(str(value)).translate(_NOT_XML) for name, value in fields.items() if value}
            network.add_node(key, **texts)
    network.add_edges_from(
        (source, target, edge)
        for source, target, edge in graph.network.edges(data=True)
        if source in own and target in network
    )
    document = io.BytesIO()
    nx.write_graphml_xml(network, document, named_key_ids=True)
    yield document.getvalue().decode()


def _details(memory: Memory, share: Share, settings: Settings) -> dict[str, str | None]:
    names = {USER: settings.user_name, ASSISTANT: settings.memory_owner}
    details: dict[str, object] = {"text": memory.text, "aliases": "\n".join(memory.aliases), "basis": memory.basis}
    details |= {"start": memory.start, "end": memory.end, "learned": memory.learned and memory.learned.isoformat()}
    if memory.is_claim:
        quotes = (f"m{span.position} ({span.stance}): {span.quote}" for span in share.evidence(memory))
        details |= {"subject": names.get(memory.subject, memory.subject), "category": memory.category}
        details |= {"phase": memory.phase, "world": memory.world, "quotes": "\n".join(quotes)}
    return {name: str(value) if value else None for name, value in details.items()}
