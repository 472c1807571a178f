"""A library's word index. tantivy finds candidates; two flat files say which terms each message has, and its traits.

Nothing here holds a message's text. Every position has one document and one row, an erased one included, so
tantivy's count of documents says how far the index has come. Its commit is the last step of a batch.
"""

import ctypes
import shutil
import sys
import threading
import zlib
from array import array
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import tzinfo
from pathlib import Path
from typing import Any

import numpy as np
import tantivy
from numpy.typing import NDArray

from suzu_engine.recall.traits import NOTHING, TRAIT, Description, describe
from suzu_engine.store.archive import Archive
from suzu_engine.store.files import make_folder, open_private, sync_file
from suzu_engine.store.library import Library
from suzu_engine.store.store import Progress, no_progress

VERSION = 3
"""Raise it when terms, traits or the reading of dates change."""

_BATCH_MESSAGES = 10_000
_BATCH_CHARACTERS = 2_000_000
_NOVELTY_MESSAGES = 200
_CHECKED_ON_OPENING = 200
_M_ARENA_MAX = -8
_DAMAGE = (ValueError, IndexError, FileNotFoundError)
_CODE = np.dtype("<u4")
_SHOULD, _MUST = tantivy.Occur.Should, tantivy.Occur.Must
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("dates", tokenizer_name="whitespace", index_option="basic")
    .add_unsigned_field("position", fast=True)
    .build()
)


class Reader:
    """The index as it was when opened. Opening checks it, and raises if it is missing or does not fit the archive."""

    def __init__(self, folder: Path, archive: Archive) -> None:
        self.folder = folder
        index = tantivy.Index.open(str(folder / "postings"))
        index.config_reader("manual")
        self._searcher = index.searcher()
        self.count = self._searcher.num_docs
        self.traits = _mapped(folder / "traits.bin", TRAIT, self.count)
        self.codes = _mapped(folder / "codes.bin", _CODE, int(self.traits["end"][-1]) if self.count else 0)
        if not self.is_sound(archive, max(self.count - _CHECKED_ON_OPENING, 0)):
            raise ValueError("The word index does not fit the archive.")

    def is_sound(self, archive: Archive, start: int) -> bool:
        """Whether the two files agree with each other and with the archive, from a position on."""
        if not self.count:
            return True
        first, before = (int(self.traits[name][start - 1]) if start else 0 for name in ("end", "total"))
        total = (before + int(self.codes[first:].sum(dtype=np.uint64))) % 2**32
        identities = archive.rows()["identity"][start : self.count]
        return total == self.traits["total"][-1] and np.array_equal(self.traits["identity"][start:], identities)

    def holders(self, term: str) -> int:
        """How many messages have the term."""
        return self._searcher.doc_freq("terms", term)

    def best(self, boosts: Mapping[str, float], limit: int, dates: Sequence[str] = ()) -> list[Any]:
        """Positions of the best messages by BM25; with `dates`, of those that have one of these date terms."""
        query = tantivy.Query
        clauses = [
            (_SHOULD, query.boost_query(query.term_query(_SCHEMA, "terms", term, "freq"), boost))
            for term, boost in boosts.items()
        ]
        if dates:
            clauses.append((_MUST, query.term_set_query(_SCHEMA, "dates", dates)))
        hits = self._searcher.search(query.boolean_query(clauses), limit, count=False).hits
        return self._searcher.fast_field_values("position", [address for _, address in hits])

    def codes_of(self, positions: Sequence[int]) -> Counter[int]:
        """How many of these few messages have each code."""
        found: Counter[int] = Counter()
        for position in (position for position in positions if position < self.count):
            start = self.traits["end"][position - 1] if position else 0
            found.update(set(self.codes[start : self.traits["end"][position]].tolist()))
        return found

    def spans(self, positions: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where each message's codes start, and how many it has."""
        ends = self.traits["end"]
        starts = np.where(positions > 0, ends[positions - 1], 0)
        return starts, ends[positions] - starts


class WordIndex:
    """Get one with `library.view(WordIndex)`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._archive = library.view(Archive)
        self._mutex = threading.Lock()
        self._reader: Reader | None = None

    def current(self, zone: tzinfo, progress: Progress = no_progress, spared: Collection[int] = ()) -> Reader:
        """A reader that knows every message archived so far. It does not wait for those at the `spared` positions."""
        # Days are counted in the user's zone, so each zone has an index of its own.
        folder = self._library.cached(f"words-{VERSION}-{zlib.crc32(str(zone).encode()):08x}")
        rows = self._archive.rows()
        reader = self._reader
        if (
            spared
            and reader
            and reader.folder == folder
            and all(new in spared for new in range(reader.count, len(rows)))
        ):
            return reader
        with self._mutex:
            reader = self._reader
            if reader is None or reader.folder != folder or reader.count < len(rows):
                reader = self._open(folder)
            while reader is None or reader.count < len(rows):
                progress(reader.count if reader else 0, len(rows))
                with self._library.locked("cache"):
                    reader = self._extend(folder, zone, rows)
            self._reader = reader
        progress(len(rows), len(rows))
        return reader

    def discard(self) -> None:
        """Throw away an index that turned out to be damaged. The next search builds it again."""
        with self._mutex, self._library.locked("cache"):
            self._reader = None
            for folder in self._library.cache.glob("words-*"):
                shutil.rmtree(folder, ignore_errors=True)

    def _open(self, folder: Path) -> Reader | None:
        try:
            return Reader(folder, self._archive)
        except BaseException as error:
            if not is_damage(error):
                raise
            return None

    def _extend(self, folder: Path, zone: tzinfo, rows: NDArray[Any]) -> Reader:
        """Add one batch to whatever is on disk, which another process may have advanced or deleted."""
        reader = self._open(folder)
        if reader is None:
            shutil.rmtree(folder, ignore_errors=True)
            tantivy.Index(_SCHEMA, str(make_folder(folder / "postings")), reuse=False)
            reader = Reader(folder, self._archive)
        batch = rows[reader.count : reader.count + _BATCH_MESSAGES]
        batch = batch[: 1 + np.searchsorted(np.cumsum(batch["characters"]), _BATCH_CHARACTERS)]
        positions = range(reader.count, reader.count + len(batch))
        if positions.stop < len(rows):
            _limit_heaps()
        described = {message.position: describe(message, zone) for message in self._archive.read(positions)}
        _write(reader, batch["identity"], [described.get(position, NOTHING) for position in positions])
        return Reader(folder, self._archive)


def is_damage(error: BaseException) -> bool:
    """Whether reading a damaged index can raise this. A panic in tantivy is no Exception, and cannot be imported."""
    return isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException"


def _mapped(path: Path, kind: np.dtype[Any], count: int) -> NDArray[Any]:
    if not 0 <= count * kind.itemsize <= (path.stat().st_size if count else 0):
        raise ValueError("A file of the word index is too short.")
    return np.asarray(np.memmap(path, kind, "r", shape=count)) if count else np.zeros(0, kind)


def _write(reader: Reader, identities: NDArray[np.uint64], batch: list[Description]) -> None:
    found = array("I")
    ends = [0]
    for one in batch:
        found.extend(map(zlib.crc32, one.terms.encode().split()))  # As `traits.code`, without a call for each term.
        ends.append(len(found))
    codes, lengths = np.array(found, _CODE), np.diff(ends)
    traits = np.array([(0, 0, 0, *one.row) for one in batch], TRAIT)
    traits["end"], traits["identity"] = len(reader.codes) + np.cumsum(lengths), identities
    totals = np.concatenate([reader.traits["total"][-1:] if reader.count else np.zeros(1, _CODE), codes])
    traits["total"] = np.cumsum(totals, dtype=_CODE)[ends[1:]]
    traits["novelty"] = _novelty(reader, codes, lengths)
    for name, known, new in (("codes.bin", reader.codes, codes), ("traits.bin", reader.traits, traits)):
        # What a crashed writer left is overwritten, never cut off: other processes have these files mapped.
        with open_private(reader.folder / name) as file:
            file.seek(known.nbytes)
            file.write(new.tobytes())
            sync_file(file)

    writer = tantivy.Index.open(str(reader.folder / "postings")).writer(64_000_000, 1)
    try:
        for position, one in enumerate(batch, reader.count):
            document = tantivy.Document()
            document.add_text("terms", one.terms)
            document.add_text("dates", one.dates)
            document.add_unsigned("position", position)
            writer.add_document(document)
        writer.commit()
    finally:
        writer.wait_merging_threads()
    for path in (reader.folder / "postings").iterdir():
        path.chmod(0o600)


def _limit_heaps() -> None:
    """tantivy starts threads for each commit. glibc gives each a heap of its own, and keeps what they have freed."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.malloc_trim(0)  # A process with many threads has its heaps already.


def _novelty(reader: Reader, codes: NDArray[np.uint32], lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each new message, the share of its terms that are not in the messages shortly before it."""
    _, before = reader.spans(np.arange(max(reader.count - _NOVELTY_MESSAGES, 0), reader.count))
    owners = np.repeat(np.arange(len(before) + len(lengths)), np.concatenate([before, lengths]))
    every = np.concatenate([reader.codes[len(reader.codes) - before.sum() :], codes])
    # Sorted by term and then by message, a key is near the one before it only if the term was used lately.
    keys = np.sort(every.astype(np.int64) << 31 | owners)
    fresh = keys[np.diff(keys, prepend=-_NOVELTY_MESSAGES - 1) > _NOVELTY_MESSAGES] & (2**31 - 1)
    return np.bincount(fresh, minlength=len(before) + len(lengths))[len(before) :] / (lengths + 2)


def check_index(library: Library) -> str | None:
    """What is wrong with the library's word index; None if it is sound, absent or merely behind."""
    archive = library.view(Archive)
    for meta in library.cache.glob(f"words-{VERSION}-*/postings/meta.json"):
        try:
            with library.locked("cache"):
                reader = Reader(meta.parents[1], archive)
            reader.best({"a": 1.0}, 1)
            sound = reader.is_sound(archive, 0)
        except BaseException as error:
            if not is_damage(error):
                raise
            sound = False
        if not sound:
            return "The word index is unreadable or does not fit the archive."
    return None
