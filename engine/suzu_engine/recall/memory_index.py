"""The terms of a library's live memories. It follows the ledger, and a large one is cached."""

import contextlib
import io
import threading
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.errors import Conflict
from suzu_engine.knowledge.ledger import Ledger, ledger_of
from suzu_engine.knowledge.memory import ASSISTANT, USER, Memory
from suzu_engine.recall.index import VERSION
from suzu_engine.recall.traits import code
from suzu_engine.store.files import write_atomic
from suzu_engine.store.library import Library
from suzu_engine.text.tokens import chinese_words, terms

_SAVE_AFTER = 300
_SLOT = np.uint64(0xFFFFFFFF)
_LINK = "→"
"""A link is indexed as a term, which leads back from its target. No text gives a term that starts like this."""
CUT = "|"
"""Marks a Chinese word as jieba cuts it, which tells 住 (live) from 住院 (be in hospital)."""
NAMED = "="
"""Marks the terms of an entity's names, if it has more than one."""


class Postings(NamedTuple):
    """Immutable. Each version of a memory has a slot."""

    keys: NDArray[np.uint64]
    """Sorted: a term's code in the high half, a slot in the low."""
    ids: list[str]
    lengths: NDArray[np.float32]
    """By slot: how many terms it has, or infinity once that version is gone."""
    changes: int

    def slots(self, wanted: Sequence[str]) -> list[NDArray[np.uint32]]:
        """For each term, the slots that have it."""
        low = np.array([code(term) for term in wanted], np.uint64) << np.uint64(32)
        bounds = zip(self.keys.searchsorted(low).tolist(), self.keys.searchsorted(low | _SLOT).tolist(), strict=True)
        halves = self.keys.view("<u4")[::2]
        return [halves[start:end] for start, end in bounds]

    def linking_to(self, memory_id: str, limit: int) -> list[str]:
        """The newest memories with a link to this one."""
        (slots,) = self.slots([_LINK + memory_id])
        return [self.ids[slot] for slot in slots[np.isfinite(self.lengths[slots])][-limit:].tolist()]


class MemoryIndex:
    """Get one with `library.view(MemoryIndex)`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._path = library.cached(f"memory-terms-{VERSION}.npz")
        self._mutex = threading.Lock()
        self._postings = self._load(ledger_of(library))
        self._slots = {key: slot for slot, key in enumerate(self._postings.ids)}
        self._unsaved = 0

    def current(self, ledger: Ledger) -> Postings:
        with self._mutex:
            touched, changes = ledger.touched_since(self._postings.changes)
            if touched:
                self._postings = self._updated([(key, ledger.memories.get(key)) for key in sorted(touched)], changes)
                self._unsaved += len(touched)
            if self._unsaved > _SAVE_AFTER:
                self._unsaved = 0
                self._save()
            return self._postings

    def _updated(self, touched: list[tuple[str, Memory | None]], changes: int) -> Postings:
        keys, ids, lengths, _ = self._postings
        gone = [self._slots[key] for key, _ in touched if key in self._slots]
        live = [memory for _, memory in touched if memory and memory.status == "live"]
        found = [_terms(memory) for memory in live]
        sizes = np.array([len(some) for some in found], np.intp)
        codes = np.fromiter((code(term) for some in found for term in some), np.uint64)
        slots = np.arange(len(ids), len(ids) + len(live), dtype=np.uint64)
        new = np.sort(codes << np.uint64(32) | np.repeat(slots, sizes))
        lengths = np.concatenate([lengths, sizes.astype(np.float32)])
        lengths[gone] = np.inf
        self._slots.update((memory.id, slot) for slot, memory in enumerate(live, len(ids)))
        return Postings(np.insert(keys, keys.searchsorted(new), new), ids + [one.id for one in live], lengths, changes)

    def _save(self) -> None:
        """It only spares the next process some work, so a search neither waits nor fails for it."""
        keys, ids, lengths, changes = self._postings
        file = io.BytesIO()
        np.savez(file, keys=keys[np.isfinite(lengths)[keys & _SLOT]], ids=ids, lengths=lengths, changes=changes)
        with contextlib.suppress(Conflict, OSError), self._library.locked("cache", timeout=0):
            write_atomic(self._path, file.getvalue(), durable=False)

    def _load(self, ledger: Ledger) -> Postings:
        with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            with self._path.open("rb") as file:
                saved: dict[str, Any] = dict(np.load(file))
            if saved["changes"] <= len(ledger.changes):
                return Postings(saved["keys"], saved["ids"].tolist(), saved["lengths"], int(saved["changes"]))
        return Postings(np.zeros(0, np.uint64), [], np.zeros(0, np.float32), 0)


def _terms(memory: Memory) -> set[str]:
    subject = "" if memory.subject in (USER, ASSISTANT) else memory.subject
    said = "\n".join((memory.title, memory.text, subject, memory.slot.replace("_", " "), *memory.cues, *memory.aliases))
    names = terms("\n".join((memory.title, *memory.aliases))) if memory.aliases else []
    return {
        *terms(said),
        *(CUT + word for word in chinese_words(said)),
        *(_LINK + link.target for link in memory.links),
        *(NAMED + term for term in names),
    }
