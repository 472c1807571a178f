"""The claims in a draft, indexed for the questions that each new claim raises."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

from suzu_engine.knowledge.edits import Draft
from suzu_engine.knowledge.memory import Memory, name_key
from suzu_engine.knowledge.succession import Slot, order_of, slot_of, with_succession

_ALIKE = 0.85


class Stored:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._by_slot: defaultdict[Slot | None, dict[str, None]] = defaultdict(dict)
        self._by_text: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._overruled: list[tuple[Memory, Memory]] = []
        """Each wording that was rejected or edited away, with its memory as it stands."""
        for memory in draft.ledger.all():
            if not memory.is_claim:
                continue
            self._index(memory)
            if memory.status == "rejected":
                self._overruled.append((memory, memory))
            elif memory.by_user:
                versions = (old.memory for old in draft.ledger.versions[memory.id])
                self._overruled += [(old, memory) for old in versions if old and old.text != memory.text]

    def put(self, *memories: Memory) -> None:
        """Draft these, and what they change for the other states of their slots."""
        before = (*filter(None, (self.draft.find(memory.id) for memory in memories)),)
        slots = {rival.id: rival for memory in (*memories, *before) for rival in self.rivals(memory)}
        for version in with_succession(slots, memories):
            self.draft.put(version)
            self._index(version)

    def rivals(self, memory: Memory) -> list[Memory]:
        """The live states of its slot, oldest first."""
        slot = slot_of(memory)
        members = self._live(self._by_slot[slot]) if slot else []
        return sorted((state for state in members if slot_of(state) == slot), key=order_of)

    def twin(self, memory: Memory) -> Memory | None:
        """The live claim that this one repeats word for word."""
        twins = (
            other
            for other in self._live(self._by_text[memory.text.casefold()])
            if other.text.casefold() == memory.text.casefold() and other.phase not in ("completed", "cancelled")
            if other.kind == memory.kind and _may_be_one(memory, other)
        )
        return max(twins, key=order_of, default=None)

    def is_waiting(self, memory: Memory) -> bool:
        """The same words are in review already."""
        alike = map(self.draft.find, self._by_text[memory.text.casefold()])
        return any(other and other.status == "review" and _may_be_one(memory, other) for other in alike)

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

    def _index(self, memory: Memory) -> None:
        self._by_slot[slot_of(memory)][memory.id] = None
        self._by_text[memory.text.casefold()][memory.id] = None

    def _live(self, ids: Iterable[str]) -> list[Memory]:
        return [one for one in map(self.draft.find, ids) if one and one.status == "live" and one.phase != "corrected"]


def _may_be_one(new: Memory, old: Memory) -> bool:
    """An event on another day is another event."""
    is_same_time = new.kind == "state" or new.start in (None, old.start)
    return is_same_time and (new.subject, new.world) == (old.subject, old.world)
