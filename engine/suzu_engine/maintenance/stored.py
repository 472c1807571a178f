"""The claims in a draft, and the questions that each new claim raises about them."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from suzu_engine.knowledge.draft import Draft
from suzu_engine.knowledge.lookup import by_slot, by_text, by_verdict
from suzu_engine.knowledge.memory import Memory, name_key
from suzu_engine.knowledge.succession import order_of, slot_of, with_succession

_ALIKE = 0.85


class Stored:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        ledger = draft.ledger
        self._overruled = [(memory, memory) for memory in ledger.having(by_verdict, "rejected")]
        """Each wording that was rejected or edited away, with its memory as it stands."""
        for memory in ledger.having(by_verdict, "by_user"):
            versions = (old.memory for old in ledger.versions[memory.id])
            self._overruled += [(old, memory) for old in versions if old and old.text != memory.text]

    def put(self, *memories: Memory) -> None:
        """Draft these, and what they change for the other states of their slots."""
        before = (*filter(None, (self.draft.find(memory.id) for memory in memories)),)
        slots = {rival.id: rival for memory in (*memories, *before) for rival in self.rivals(memory)}
        for version in with_succession(slots, memories):
            self.draft.put(version)

    def rivals(self, memory: Memory) -> list[Memory]:
        """The live states of its slot, oldest first."""
        slot = slot_of(memory)
        members = _standing(self.draft.having(by_slot, name_key(memory.slot))) if slot else []
        return sorted((state for state in members if slot_of(state) == slot), key=order_of)

    def twin(self, memory: Memory) -> Memory | None:
        """The live claim that this one repeats word for word."""
        twins = (
            other
            for other in _standing(self.draft.having(by_text, memory.text.casefold()))
            if other.phase not in ("completed", "cancelled")
            if other.kind == memory.kind and _may_be_one(memory, other)
        )
        return max(twins, key=order_of, default=None)

    def is_waiting(self, memory: Memory) -> bool:
        """The same words are in review already."""
        alike = self.draft.having(by_text, memory.text.casefold())
        return any(other.status == "review" and _may_be_one(memory, other) for other in alike)

    def is_overruled(self, memory: Memory) -> bool:
        """It has the words, or the very quote, of something that was rejected or edited away."""
        return any(
            name_key(memory.text) == name_key(old.text) or not set(memory.evidence).isdisjoint(old.evidence)
            for old, _ in self._overruled
            if _may_be_one(memory, old)
        )

    def like_overruled(self, memory: Memory) -> Memory | None:
        """The memory whose rejected or edited wording this one is close to."""
        matcher = SequenceMatcher(None, b=name_key(memory.text), autojunk=False)
        for old, standing in self._overruled:
            if _may_be_one(memory, old):
                matcher.set_seq1(name_key(old.text))
                if matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE:
                    return standing
        return None


def _standing(memories: Iterable[Memory]) -> list[Memory]:
    return [memory for memory in memories if memory.status == "live" and memory.phase != "corrected"]


def _may_be_one(new: Memory, old: Memory) -> bool:
    """An event on another day is another event."""
    is_same_time = new.kind == "state" or new.start in (None, old.start)
    return is_same_time and (new.subject, new.world) == (old.subject, old.world)
