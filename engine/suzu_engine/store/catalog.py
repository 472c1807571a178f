"""One fixed-width row for each message, so that a large archive opens without being read."""

import hashlib
import math
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suzu_engine.store.files import make_folder, open_private
from suzu_engine.store.log import Log
from suzu_engine.store.messages import Message, in_sequence

CATALOG = "catalog-1.bin"
ROW = np.dtype(
    [
        ("offset", "<i8"),  # in the archive; -1 where a damaged line lost the message
        ("identity", "<u8"),  # digest of session and id
        ("session", "<u8"),  # digest
        ("thread", "<u8"),  # digest of session and thread
        ("speaker", "<u8"),  # digest
        ("order", "<i8"),
        ("time", "<f8"),  # Unix seconds, NaN if unknown
        ("characters", "<i4"),
        ("user", "?"),
        ("present", "?"),  # neither erased nor lost
    ],
    align=True,
)
_LOST = (-1, 0, 0, 0, 0, 0, math.nan, 0, False, False)
_ROWS_AT_ONCE = 20_000


def digest(*parts: str) -> int:
    return int.from_bytes(hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).digest())


_usual_digest = lru_cache(maxsize=1024)(digest)


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The array with room for `size` items, growing by a share so that adding one stays cheap."""
    if size <= len(array):
        return array
    larger = np.zeros(size + size // 8 + 256, array.dtype)
    larger[: len(array)] = array
    return larger


class Catalog:
    """`rows[position]` describes a message. The archive calls `follow` under its mutex."""

    def __init__(self, log: Log[Message], path: Path) -> None:
        self._log = log
        self._path = path
        self._clear()
        self._load()

    def _clear(self) -> None:
        self._buffer: NDArray[Any] = np.zeros(0, ROW)
        self.rows = self._buffer
        self.damaged_at_end = 0
        """Lines after the last row, each of which may have held a message."""
        self.end = 0
        """How much of the archive the rows cover, in bytes."""
        self._sorted: NDArray[np.intp] = np.zeros(0, np.intp)
        self._sorted_identities: NDArray[np.uint64] = np.zeros(0, np.uint64)
        self._recent: dict[int, int] = {}
        self._identified = 0

    def follow(self) -> None:
        size = self._log.size()
        if size == self.end:
            return
        if size < self.end:  # Something other than Suzu cut the log.
            self._clear()
        rows: list[tuple[Any, ...]] = []
        end = self.end
        for line, message in in_sequence(self._log.lines(self.end), attrgetter("record"), len(self.rows)):
            end = line.end
            if message is None:
                self.damaged_at_end += 1
                continue
            self.damaged_at_end = 0
            rows += [_LOST] * (message.position - len(self.rows) - len(rows))
            rows.append(_row(line.offset, message))
            if len(rows) >= _ROWS_AT_ONCE:
                self._extend(rows, end)
                rows = []
        self._extend(rows, end)

    def find(self, session: str, message_id: str) -> int | None:
        """The position of a message or of its tombstone."""
        self._identify()
        identity = digest(session, message_id)
        if (position := self._recent.get(identity)) is not None:
            return position
        place = int(self._sorted_identities.searchsorted(np.uint64(identity)))
        found = place < len(self._sorted) and self._sorted_identities[place] == identity
        return int(self._sorted[place]) if found else None

    def _identify(self) -> None:
        """Keep a sorted array for most ids and a dictionary for the newest, which is far smaller than one for all."""
        count = len(self.rows)
        if count == self._identified:
            return
        identities = self.rows["identity"]
        if count - len(self._sorted) > max(_ROWS_AT_ONCE, count // 4):
            self._sorted = np.argsort(np.ascontiguousarray(identities))
            self._sorted_identities = identities[self._sorted]
            self._recent = {}
        else:
            self._recent.update(
                zip(identities[self._identified :].tolist(), range(self._identified, count), strict=True)
            )
        self._identified = count

    def _extend(self, rows: list[tuple[Any, ...]], end: int) -> None:
        start, count = len(self.rows), len(self.rows) + len(rows)
        self._buffer = grown(self._buffer, count)
        self._buffer[start:count] = rows
        self.rows, self.end = self._buffer[:count], end
        try:
            # Every process derives the same bytes for a row, so this needs no lock.
            make_folder(self._path.parent)
            with open_private(self._path) as file:
                saved = min(start, file.seek(0, 2) // ROW.itemsize)
                file.seek(saved * ROW.itemsize)
                file.write(self.rows[saved:].tobytes())
                if not start:  # The saved rows were refused, and may outnumber these.
                    file.truncate()
        except OSError:  # A full disk must not stop reading; the next write saves these rows.
            return

    def _load(self) -> None:
        """Use the saved rows only if they are whole and their last one is still where they say."""
        try:
            with self._path.open("rb") as file:
                buffer = grown(self._buffer, self._path.stat().st_size // ROW.itemsize)
                rows = buffer[: file.readinto(buffer.view(np.uint8).data) // ROW.itemsize]
        except FileNotFoundError:
            return
        if len(rows) and rows["offset"].all() and rows["offset"][-1] > 0:
            line = next(self._log.lines(int(rows["offset"][-1])), None)
            last = line.record if line and line.offset == rows["offset"][-1] else None
            if line and last and last.position == len(rows) - 1 and _row(0, last)[1] == rows["identity"][-1]:
                self._buffer, self.rows, self.end = buffer, rows, line.end


def _row(offset: int, message: Message) -> tuple[Any, ...]:
    return (
        offset,
        digest(message.session, message.id),
        _usual_digest(message.session),
        _usual_digest(message.session, message.thread),
        _usual_digest(message.speaker),
        message.order,
        message.time.timestamp() if message.time else math.nan,
        len(message.text),
        message.role == "user",
        not message.erased,
    )
