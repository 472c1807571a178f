"""A session's graph as GraphML, for Gephi, yEd, Cytoscape or networkx.

It is written as a stream, since networkx's writer first builds the whole document, at several times the memory.
"""

from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape, quoteattr

from suzu_engine.custody.export import Share
from suzu_engine.knowledge.graph import KnowledgeGraph
from suzu_engine.knowledge.memory import ASSISTANT, USER, Memory
from suzu_engine.store.library import Library
from suzu_engine.store.settings import Settings
from suzu_engine.text.display import printable

_NAMES = ("label", "kind", "type")
_DETAILS = ("text", "aliases", "basis", "start", "end", "learned", "subject", "category", "phase", "world", "quotes")
_NOT_XML = {"\ufffe": "\ufffd", "\uffff": "\ufffd"}


def as_graphml(library: Library, session: str, graph: KnowledgeGraph, settings: Settings) -> Iterator[str]:
    share = Share(library, session)
    own = {key: memory for key, memory in graph.memories.items() if share.has_memory(memory)}
    linked = (graph.memories[target] for key in own for target in graph.network.succ[key])
    nodes = own | {memory.id: memory for memory in linked if memory.kind in ("entity", "topic")}

    yield '<?xml version="1.0" encoding="utf-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, name in (*(("node", name) for name in (*_NAMES, *_DETAILS)), ("edge", "relation")):
        yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="string"/>\n'
    yield '<graph edgedefault="directed">\n'
    ids = {key: quoteattr(key) for key in nodes}
    for key, memory in nodes.items():
        fields = dict(zip(_NAMES, (memory.label, memory.kind, memory.entity_type), strict=True))
        # A name is shared, but what is said of it may come from another session.
        details = _data(_details(memory, share, settings)) if key in own else ""
        yield f"<node id={ids[key]}>{_data(fields)}{details}</node>\n"
    for key in own:
        for target, edge in graph.network.succ[key].items():
            if target in nodes:
                yield f"<edge source={ids[key]} target={ids[target]}>{_data({'relation': edge['relation']})}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _data(fields: Mapping[str, object]) -> str:
    texts = ((name, escape(printable(str(value)), _NOT_XML)) for name, value in fields.items() if value)
    return "".join(f'<data key="{name}">{text}</data>' for name, text in texts)


def _details(memory: Memory, share: Share, settings: Settings) -> dict[str, object]:
    details: dict[str, object] = {"text": memory.text, "aliases": "\n".join(memory.aliases), "basis": memory.basis}
    details |= {"start": memory.start, "end": memory.end, "learned": memory.learned and memory.learned.isoformat()}
    if memory.is_claim:
        subject = {USER: settings.user_name, ASSISTANT: settings.memory_owner}.get(memory.subject, memory.subject)
        quotes = (f"m{span.position} ({span.stance}): {span.quote}" for span in share.evidence(memory))
        details |= {"subject": subject, "category": memory.category, "phase": memory.phase, "world": memory.world}
        details["quotes"] = "\n".join(quotes)
    return details
