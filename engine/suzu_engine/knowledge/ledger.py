"""The replay of a library's changes, and the one way to add a change."""

import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.knowledge.change import Change, ledger_log
from suzu_engine.knowledge.lookup import KeysOf, Lookups, matching
from suzu_engine.knowledge.memory import Memory
from suzu_engine.store.library import Library
from suzu_engine.text.cleaning import clean

CHANGED_MEANWHILE = "That memory was changed elsewhere meanwhile. Look at it again, then retry."


class Version(NamedTuple):
    change: Change
    memory: Memory | None
    """None once dropped."""


class Ledger:
    """Get one with `ledger_of(library)`. Read the attributes under `mutex`, or through the methods."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._log = ledger_log(library)
        self.mutex = threading.RLock()
        self.end = 0
        """How much of the log has been replayed, in bytes."""
        self.changes: list[Change] = []
        """Only grows, so a view can follow it by index."""
        self.memories: dict[str, Memory] = {}
        self.versions: dict[str, list[Version]] = {}
        self.citations: dict[int, dict[str, None]] = {}
        """By a message's position: the ids of the memories that quote it."""
        self.hidden: set[int] = set()
        self.marks: dict[str, int] = {}
        self.set_aside: dict[int, str] = {}
        self.undone: set[int] = set()
        self.tally: Counter[str] = Counter()
        """Live claims under `live`, and memories that wait under `review`."""
        self._lookups = Lookups(self.memories.values)

    def follow(self) -> "Ledger":
        with self.mutex:
            if self._log.size() != self.end:
                for line in self._log.lines(self.end):
                    if line.record:
                        self._apply(line.record)
                    self.end = line.end
        return self

    def all(self) -> list[Memory]:
        with self.mutex:
            return list(self.memories.values())

    def live(self) -> list[Memory]:
        return [memory for memory in self.all() if memory.status == "live"]

    def having(self, keys_of: KeysOf, key: str) -> list[Memory]:
        """The memories with a key, whatever their status. See `lookup` for the keys."""
        with self.mutex:
            return matching(map(self.memories.get, self._lookups.ids(keys_of, key)), keys_of, key)

    def require(self, memory_id: str) -> Memory:
        if memory := self.memories.get(memory_id):
            return memory
        raise SuzuError(f"This session has no memory {memory_id[:40]!r}. `suzu memory list` shows the ids.")

    def change(self, number: int) -> Change | None:
        index = bisect_left(self.changes, number, key=lambda change: change.number)
        return self.changes[index] if index < len(self.changes) and self.changes[index].number == number else None

    def touched_since(self, index: int) -> tuple[set[str], int]:
        """The ids that changed after the first `index` changes, and the index to ask with next time."""
        with self.mutex:
            ids = {key for change in self.changes[index:] for key in (*change.drop, *(new.id for new in change.put))}
            return ids, len(self.changes)

    def before(self, change: Change, memory_id: str) -> Memory | None:
        """A memory as it was just before a change."""
        earlier = (old for old in reversed(self.versions.get(memory_id, ())) if old.change.number < change.number)
        return next((old.memory for old in earlier), None)

    def commit(self, change: Change, seen: Mapping[str, Memory | None] | None = None) -> Change:
        """Append a change durably, unless its progress mark or a memory in `seen` has changed meanwhile."""
        change = replace(change, reason=clean(change.reason), put=tuple(map(_cleaned, change.put)))
        with self._library.writing():
            self.follow()
            if change.mark and change.mark.start != self.marks.get(change.session, 0):
                raise Conflict("These messages were maintained elsewhere meanwhile. Nothing was written twice.")
            if any(self.memories.get(key) != memory for key, memory in (seen or {}).items()):
                raise Conflict(CHANGED_MEANWHILE)
            change = replace(change, number=self.changes[-1].number + 1 if self.changes else 1)
            self._log.append([change])
            self.follow()
        return change

    def _apply(self, change: Change) -> None:
        self.changes.append(change)
        for memory in change.put:
            self._set(change, memory.id, memory)
        for memory_id in change.drop:
            self._set(change, memory_id, None)
        self.hidden.update(change.hide)
        self.hidden.difference_update(change.show)
        if change.mark:
            self.marks[change.session] = change.mark.end
        for position in change.settled:
            self.set_aside.pop(position, None)
        self.set_aside.update((remark.position, remark.reason) for remark in change.set_aside)
        undone, stands = change.undoes, False
        while undone:  # Undoing an undo brings back what it undid.
            (self.undone.discard if stands else self.undone.add)(undone)
            earlier = self.change(undone)
            undone, stands = earlier.undoes if earlier and earlier.undoes < undone else 0, not stands

    def _set(self, change: Change, memory_id: str, memory: Memory | None) -> None:
        old = self.memories.get(memory_id)
        for evidence in old.evidence if old else ():
            self.citations[evidence.position].pop(memory_id, None)
        for evidence in memory.evidence if memory else ():
            self.citations.setdefault(evidence.position, {})[memory_id] = None
        for version, step in ((old, -1), (memory, 1)):
            if version and (version.is_claim or version.status == "review"):
                self.tally[version.status] += step
        if memory:
            self.memories[memory_id] = memory
            self._lookups.add(memory)
        else:
            self.memories.pop(memory_id, None)
        self.versions.setdefault(memory_id, []).append(Version(change, memory))


def ledger_of(library: Library) -> Ledger:
    """The library's ledger, up to date."""
    return library.view(Ledger).follow()


def _cleaned(memory: Memory) -> Memory:
    """Hand and tool writes do not pass through the archive, so they are cleaned here."""

    def each(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(clean, texts))

    text, title, note, subject, slot = each((memory.text, memory.title, memory.note, memory.subject, memory.slot))
    cues, aliases = each(memory.cues), each(memory.aliases)
    return replace(memory, text=text, title=title, note=note, subject=subject, slot=slot, cues=cues, aliases=aliases)
