"""Looking up what a Target names."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, time, tzinfo
from typing import TYPE_CHECKING

from suzu_engine.custody.cascade import owner, support
from suzu_engine.custody.phrase import Phrase
from suzu_engine.custody.reports import Target
from suzu_engine.custody.selection import Wanted
from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import ASSISTANT, USER, Evidence, Memory
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.messages import position_of
from suzu_engine.text.tokens import terms, words

if TYPE_CHECKING:
    from suzu_engine.knowledge.graph import KnowledgeGraph


def wanted_by(
    target: Target, session: str, library: Library, zone: tzinfo, graph: "Callable[[], KnowledgeGraph]"
) -> Wanted:
    dated = bool(target.since or target.until)
    if sum(map(bool, (target.refs, target.matching, dated, target.everything))) != 1:
        raise SuzuError("Say what to forget in one way: some text, references, a range of days, or everything.")
    wanted = Wanted(session, everything=target.everything)
    if target.matching:
        wanted.phrases.append(Phrase(target.matching))
    if dated:
        since, until = target.since or date.min, target.until or date.max
        if until < since:
            raise SuzuError(f"The range ends ({until}) before it starts ({since}). Swap the days.")
        wanted.period = (
            datetime.combine(since, time.min, zone if target.since else UTC),
            datetime.combine(until, time.max.replace(fold=1), zone if target.until else UTC),
        )
    for ref in target.refs:
        _Lookup(wanted, library, graph).add(ref.strip())
    return wanted


class _Lookup:
    def __init__(self, wanted: Wanted, library: Library, graph: "Callable[[], KnowledgeGraph]") -> None:
        self._wanted = wanted
        self._archive = library.view(Archive)
        self._ledger = ledger_of(library)
        self._graph = graph

    def add(self, ref: str) -> None:
        position = position_of(ref.lower())
        if position is not None and position < len(self._archive.rows()):
            self._add_messages([position])
            return
        stored = [version.memory for version in self._ledger.versions.get(ref, ()) if version.memory]
        memory = stored[-1] if stored else None if position is not None else self._graph().memories.get(ref)
        if memory is None:
            raise SuzuError(f"This session has no message or memory {ref[:40]!r}. `suzu search` shows references.")
        if ref in (USER, ASSISTANT):
            raise SuzuError("Everything in a session is about its two speakers. Forget the whole session instead.")
        self._add_memory(memory.id)
        if memory.kind == "episode" and memory.span:
            timeline = self._archive.timeline()
            first, last = sorted(timeline.places[list(memory.span)])
            self._add_messages(timeline.positions[first : last + 1].tolist() if first >= 0 else ())
        elif not memory.is_claim:
            self._add_node(memory)

    def _add_node(self, node: Memory) -> None:
        """A name would come straight back from the messages that spell it, so they go, with the claims about it."""
        if node.title.strip():
            self._wanted.phrases.append(Phrase(node.title, whole_word=True))
        for memory in self._ledger.all():
            if memory.is_claim and any(link.target == node.id for link in memory.links):
                self._add_memory(memory.id)

    def _add_memory(self, memory_id: str) -> None:
        """Its sources go too, or they would stay in recall and be extracted again. Contrary evidence stays."""
        versions = [(change, memory) for change, memory in self._ledger.versions.get(memory_id, ()) if memory]
        self._wanted.memories += {(owner(change, memory), memory_id) for change, memory in versions}
        sources = {evidence for _, memory in versions for evidence in support(memory)}
        self._add_messages({evidence.position for evidence in sources})
        self._add_messages({position for evidence in sources for position in self._echoes(evidence)})

    def _echoes(self, evidence: Evidence) -> Iterator[int]:
        """The replies to a quoted message that repeat a word of the quote, as most replies do."""
        timeline, threads = self._archive.timeline(), self._archive.rows()["thread"]
        place = int(timeline.places[evidence.position]) if 0 <= evidence.position < len(timeline.places) else -1
        said = [set(word.terms) for word in words(evidence.quote) if word.text]
        for position in timeline.positions[place + 1 :] if place >= 0 else ():
            reply = self._archive.get(int(position))
            if reply is None or reply.role == "user" or threads[position] != threads[evidence.position]:
                return
            repeated = set(terms(reply.text))
            if any(word <= repeated for word in said):
                yield reply.position

    def _add_messages(self, positions: Iterable[int]) -> None:
        self._wanted.messages += self._archive.read(positions)
