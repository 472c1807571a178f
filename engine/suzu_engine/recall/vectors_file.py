"""Vectors on disk: one byte a dimension for exact scores, and one bit a dimension in memory to shortlist by."""

import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suzu_engine.store.catalog import grown
from suzu_engine.store.files import open_private, sync_file

_ROWS_AT_ONCE = 32_768  # Keeps a scan's temporary arrays in the processor's cache.


def shortlist(distances: NDArray[np.uint16], size: int) -> NDArray[np.intp]:
    """Where the smallest are. Ties at the edge go to the later rows."""
    if len(distances) <= size:
        return np.arange(len(distances))
    edge = np.partition(distances, size)[size]
    return np.concatenate([np.flatnonzero(distances < edge), np.flatnonzero(distances == edge)[-size:]])


class VectorFile:
    """Append-only rows, each with a key other than 0. A row exists once its key is written, which comes last."""

    def __init__(self, stem: Path, dimensions: int) -> None:
        self._values = stem.with_suffix(".values")
        self._index = stem.with_suffix(".signs")
        self._dimensions = dimensions
        self._words = -(-dimensions // 64)
        self._record = np.dtype([("key", "<i8"), ("signs", "<u8", (self._words,))])
        self._keys: NDArray[np.int64] = np.zeros(0, np.int64)
        self._signs: list[NDArray[np.uint64]] = [np.zeros(0, np.uint64) for _ in range(self._words)]
        self.keys = self._keys

    def follow(self) -> int:
        """Read the rows that any process has added, and return the number of the first."""
        known, count = len(self.keys), self._stored()
        if count > known:
            self._keys = grown(self._keys, count)
            self._signs = [grown(column, count) for column in self._signs]
            for start in range(known, count, _ROWS_AT_ONCE):
                size = min(_ROWS_AT_ONCE, count - start)
                records = np.fromfile(self._index, self._record, size, offset=start * self._record.itemsize)
                self._keys[start : start + size] = records["key"]
                for word, column in enumerate(self._signs):
                    column[start : start + size] = records["signs"][:, word]
            self.keys = self._keys[:count]
        return known

    def is_intact(self) -> bool:
        """False once the cache has been deleted or cut short."""
        return self._stored() >= len(self.keys)

    def append(self, keys: Sequence[int], vectors: NDArray[Any]) -> None:
        """The caller holds the library's `vectors` lock. Whatever a crash left half written is overwritten."""
        count = self._stored()
        records = np.zeros(len(keys), self._record)
        records["key"], records["signs"] = keys, self._packed(vectors > 0)
        largest = np.abs(vectors).max(axis=1, keepdims=True)
        values = np.rint(vectors * (127 / np.where(largest > 0, largest, 1))).astype(np.int8)
        with open_private(self._values) as stored, open_private(self._index) as index:
            index.truncate(count * self._record.itemsize)
            stored.seek(count * self._dimensions)
            stored.write(values.tobytes())
            sync_file(stored)
            index.seek(0, 2)
            index.write(records.tobytes())

    def cosines(self, rows: NDArray[Any], query: NDArray[np.float32]) -> NDArray[np.float32]:
        """With a query of length 1. NaN for a row of zeros, which stands for a text that has no vector."""
        if not len(rows):
            return np.zeros(0, np.float32)
        try:
            # Mapped for this call only: Windows could not erase a file that an idle process keeps mapped.
            with self._values.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                shape = len(mapped) // self._dimensions, self._dimensions
                vectors = np.ndarray(shape, np.int8, mapped).take(rows, axis=0).astype(np.float32)
        except FileNotFoundError:  # Discarded during this search.
            return np.full(len(rows), np.nan, np.float32)
        with np.errstate(invalid="ignore"):
            # einsum, since BLAS would wake threads that then compete with the encoder's.
            found: NDArray[np.float32] = np.einsum("ij,j->i", vectors, query) / np.sqrt(
                np.einsum("ij,ij->i", vectors, vectors)
            )
        return found

    def distances(self, query: NDArray[np.float32]) -> NDArray[np.uint16]:
        """By row: how many signs differ from the query's."""
        count = len(self.keys)
        # The signs of the query's smallest dimensions are mostly noise.
        signs, weighty = self._packed(np.stack([query > 0, np.abs(query) >= np.quantile(np.abs(query), 0.4)]))
        distances = np.zeros(count, np.uint16)
        for start in range(0, count, _ROWS_AT_ONCE):
            block = distances[start : start + _ROWS_AT_ONCE]
            for column, sign, mask in zip(self._signs, signs, weighty, strict=True):
                block += np.bitwise_count((column[start : start + len(block)] ^ sign) & mask)
        return distances

    def _packed(self, bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
        padded = np.zeros((len(bits), 64 * self._words), bool)
        padded[:, : self._dimensions] = bits
        return np.packbits(padded, axis=1).view("<u8")

    def _stored(self) -> int:
        try:
            return min(
                self._index.stat().st_size // self._record.itemsize, self._values.stat().st_size // self._dimensions
            )
        except FileNotFoundError:
            return 0
