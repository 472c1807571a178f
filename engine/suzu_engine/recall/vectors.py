"""A library's vectors, kept apart by encoder, and a query's similarity to them."""

import math
import secrets
import shutil
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Memory
from suzu_engine.models.encoder import HARMLESS, Encoder
from suzu_engine.recall.vectors_file import VectorFile, shortlist
from suzu_engine.store.archive import Archive
from suzu_engine.store.catalog import digest, grown
from suzu_engine.store.files import read_document, write_document
from suzu_engine.store.folder import key_of
from suzu_engine.store.library import Library

_FOLDER = "vectors-1"
_SHORTLIST = 2048
_MEMORY_SHORTLIST = 512
_SAMPLE = 512


class Header(msgspec.Struct, frozen=True):
    model: str
    dimensions: int
    stamp: str
    """Names the files, so that a process that knew earlier ones notices a rebuild."""


class Missing(NamedTuple):
    """The messages and memories that have no vector yet."""

    positions: NDArray[np.intp]
    ids: list[str]

    @property
    def size(self) -> int:
        return len(self.positions) + len(self.ids)


def text_of(memory: Memory) -> str:
    return memory.text if memory.title in memory.text else f"{memory.title}: {memory.text}"


def memory_key(memory: Memory) -> int:
    """Negative, and from the text, so that an edit needs a new vector and an undo finds the old one."""
    return -1 - (digest(text_of(memory)) >> 2)


def message_key(position: int) -> int:
    return position + 1


class Rows:
    """What has vectors, and where a message's are: its pieces lie one after another."""

    def __init__(self, folder: Path, header: Header) -> None:
        self.header = header
        self.file = VectorFile(folder / header.stamp, header.dimensions)
        self.first: NDArray[np.int32] = np.zeros(0, np.int32)
        self.pieces: NDArray[np.uint8] = np.zeros(0, np.uint8)
        """Both by position."""
        self.memory_keys: set[int] = set()

    def follow(self, archive: Archive) -> None:
        start = self.file.follow()
        keys = self.file.keys[start:]
        if len(keys):
            firsts = np.flatnonzero(np.diff(keys, prepend=0))
            counts, keys, firsts = np.diff(firsts, append=len(keys)), keys[firsts], firsts + start
            messages = len(archive.rows())
            own = (keys > 0) & (keys <= messages)
            self.first, self.pieces = grown(self.first, messages), grown(self.pieces, messages)
            # A reader can catch a write between two pieces of one message.
            continued = own & (firsts == start) & (start > 0) & (keys == self.file.keys[start - 1])
            self.pieces[keys[continued] - 1] += counts[continued].astype(np.uint8)
            own &= ~continued
            self.first[keys[own] - 1], self.pieces[keys[own] - 1] = firsts[own], counts[own]
            self.memory_keys.update(keys[keys < 0].tolist())


class Space:
    """One encoder's vectors for one library. Get one with `space_of`."""

    def __init__(self, library: Library, identity: str) -> None:
        self.library = library
        self.folder = library.cached(_FOLDER) / key_of(identity)
        self._mutex = threading.RLock()
        self._rows: Rows | None = None
        self._live: dict[str, int] = {}
        self._ids: dict[int, set[str]] = {}
        self._changes = 0
        self._missing: tuple[object, Missing] | None = None

    def rows(self) -> Rows | None:
        """Up to date; None before the first vector."""
        with self._mutex:
            header = _header(self.folder)
            if not (self._rows and self._rows.header == header and self._rows.file.is_intact()):
                self._rows = Rows(self.folder, header) if header else None
                self._missing = None
            if self._rows:
                self._rows.follow(self.library.view(Archive))
            return self._rows

    def live(self) -> dict[str, int]:
        """The keys of the live memories, by id."""
        ledger = ledger_of(self.library)
        with self._mutex:
            touched, self._changes = ledger.touched_since(self._changes)
            for memory_id in touched:
                if memory_id in self._live:
                    self._ids[self._live.pop(memory_id)].remove(memory_id)
                memory = ledger.memories.get(memory_id)
                if memory and memory.status == "live" and text_of(memory).strip():
                    key = self._live[memory_id] = memory_key(memory)
                    self._ids.setdefault(key, set()).add(memory_id)
            return self._live

    def ids_of(self, keys: Sequence[int]) -> list[list[str]]:
        """For each key, the live memories that have it."""
        with self._mutex:
            self.live()
            return [sorted(self._ids.get(key, ())) for key in keys]

    def missing(self) -> Missing:
        with self._mutex:
            rows, live, catalog = self.rows(), self.live(), self.library.view(Archive).rows()
            state = len(catalog), self._changes, len(rows.file.keys) if rows else 0
            if not self._missing or self._missing[0] != state:
                wanted = catalog["present"].copy()
                if rows:
                    wanted[: len(rows.pieces)] &= rows.pieces[: len(wanted)] == 0
                ids = [memory_id for memory_id, key in live.items() if not rows or key not in rows.memory_keys]
                self._missing = state, Missing(np.flatnonzero(wanted), ids)
            return self._missing[1]

    def add(self, encoder: Encoder, keys: Sequence[int], vectors: Sequence[NDArray[Any] | None]) -> None:
        """None marks a text as done that will never have a vector."""
        lengths = {len(vector) for vector in vectors if vector is not None}
        if not lengths:
            stored = self.rows()
            lengths = {stored.header.dimensions if stored else len(encoder.encode_query(HARMLESS))}
        with self.library.locked("vectors"):
            if not _header(self.folder):
                write_document(self.folder / "header.json", Header(encoder.name, max(lengths), secrets.token_hex(8)))
            rows = self.rows()
            assert rows
            for length in lengths:
                check_length(rows.header, length)
            blank = np.zeros(rows.header.dimensions)
            rows.file.append(keys, np.nan_to_num(np.stack([blank if found is None else found for found in vectors])))


def check_length(header: Header, length: int) -> None:
    if length != header.dimensions:
        raise SuzuError(
            f"{header.model} now gives vectors of {length} dimensions, and the stored ones have {header.dimensions}. "
            "Run `suzu encoder build --again`."
        )


def _header(folder: Path) -> Header | None:
    try:
        return read_document(folder / "header.json", Header)
    except Damaged:  # Only a cache: it is built again.
        return None


def _spaces(library: Library) -> dict[str, Space]:
    return {}


def space_of(library: Library, encoder: Encoder) -> Space:
    spaces = library.view(_spaces)
    return spaces.get(encoder.identity) or spaces.setdefault(encoder.identity, Space(library, encoder.identity))


def other_models(space: Space) -> list[str]:
    """The models whose vectors are stored for the library but not in use."""
    others = (_header(folder) for folder in space.folder.parent.glob("*") if folder != space.folder)
    return sorted({header.model for header in others if header})


def discard_vectors(library: Library) -> None:
    with library.locked("vectors"):
        if library.cached(_FOLDER).exists():
            shutil.rmtree(library.cached(_FOLDER))


class Similarity:
    """The cosines between one query and a library. A long message scores as its best piece."""

    def __init__(self, space: Space, rows: Rows, query: NDArray[Any]) -> None:
        check_length(rows.header, len(query))
        self._space = space
        self._rows = rows
        self._query = (query / (np.linalg.norm(query) or 1)).astype(np.float32)

    def of(self, positions: NDArray[Any]) -> NDArray[np.float32]:
        """Exact cosines, in the shape of `positions`. NaN where there is no vector, or no such position."""
        rows, flat = self._rows, np.ravel(positions)
        found = np.full(len(flat), np.nan, np.float32)
        known = np.flatnonzero((flat >= 0) & (flat < len(rows.pieces)))
        known = known[rows.pieces[flat[known]] > 0]
        if len(known):
            counts = rows.pieces[flat[known]].astype(np.intp)
            starts = np.cumsum(counts) - counts
            wanted = np.repeat(rows.first[flat[known]] - starts, counts) + np.arange(counts.sum())
            found[known] = np.fmax.reduceat(rows.file.cosines(wanted, self._query), starts)
        return found.reshape(np.shape(positions))

    def nearest(self, count: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The positions and cosines of the closest messages, best first."""
        file = self._rows.file
        rows = shortlist(self._distances, max(_SHORTLIST, 4 * count))
        rows = rows[file.keys[rows] > 0]
        cosines = file.cosines(rows, self._query)
        order = np.argsort(-cosines)[: np.count_nonzero(~np.isnan(cosines))]
        positions = file.keys[rows[order]] - 1
        best = np.sort(np.unique(positions, return_index=True)[1])[:count]
        return positions[best], cosines[order[best]]

    def memories(self) -> dict[str, float]:
        """The cosines of the closest live memories, some hundreds of them, by id."""
        file = self._rows.file
        rows = np.flatnonzero(file.keys[: len(self._distances)] < 0)
        rows = rows[shortlist(self._distances[rows], _MEMORY_SHORTLIST)]
        found = zip(self._space.ids_of(file.keys[rows].tolist()), file.cosines(rows, self._query).tolist(), strict=True)
        return {memory_id: cosine for ids, cosine in found for memory_id in ids if not math.isnan(cosine)}

    @property
    def mean(self) -> float:
        """Of the cosine across the library. With `spread`, it puts every model's scores on one scale."""
        return float(self._sample.mean())

    @property
    def spread(self) -> float:
        return max(float(self._sample.std()), 0.01)

    @cached_property
    def _distances(self) -> NDArray[np.uint16]:
        return self._rows.file.distances(self._query)

    @cached_property
    def _sample(self) -> NDArray[np.float32]:
        keys = self._rows.file.keys
        cosines = self.of(keys[:: len(keys) // _SAMPLE | 1] - 1)
        cosines = cosines[~np.isnan(cosines)]
        return cosines if len(cosines) else np.zeros(1, np.float32)
