"""What the data folder or a backup holds, read as a stream, so that the same code works on both."""

import io
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import IO, Generic, NamedTuple, TypeVar

from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.knowledge.change import Change
from suzu_engine.store.folder import DataFolder
from suzu_engine.store.forgotten import Forgotten, lineage_of
from suzu_engine.store.generations import current_generation, generations_in
from suzu_engine.store.library import ARCHIVE, LEDGER
from suzu_engine.store.log import MAX_LINE_BYTES, decode, is_header
from suzu_engine.store.messages import Message, in_sequence
from suzu_engine.store.sessions import MAX_SESSION_ID, Session
from suzu_engine.store.store import Progress

T = TypeVar("T")

BLOCK = 1 << 20
_SESSION = re.compile(rb'"session": ?("(?:[^"\\\n]++|\\.)*+")')


class Meter:
    """Reports the bytes that a job has read, against an estimate of all that it will."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._done = self.total = 0

    def add(self, size: int) -> None:
        self._done += size
        self._progress(self._done, max(self.total, self._done))


class Entry(NamedTuple, Generic[T]):
    number: int
    """Of its line, from 1."""
    raw: bytes
    record: T | None


@dataclass(frozen=True)
class Logs:
    """A library's two logs, up to the sizes that they had at one moment."""

    key: str
    place: str
    sizes: Mapping[str, int]
    open: Callable[[str], IO[bytes]]
    meter: Meter
    most_unusable: float = math.inf
    """How many blank or damaged lines to put up with."""

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    def blocks(self, name: str) -> Iterator[bytes]:
        left = self.sizes[name]
        with self.open(name) if left else io.BytesIO() as file:
            while block := file.read(min(left, BLOCK)):
                left -= len(block)
                self.meter.add(len(block))
                yield block

    def messages(self) -> Iterator[tuple[Entry[Message], Message | None]]:
        """Each line with its message, or with None if the line is damaged."""
        return in_sequence(self._entries(ARCHIVE, Message), attrgetter("record"))

    def changes(self) -> Iterator[Entry[Change]]:
        return self._entries(LEDGER, Change)

    def sessions(self) -> set[str]:
        """Every session that has a record here, found without parsing, to pass quickly over unrelated libraries."""
        spellings: set[bytes] = set()
        for name in self.sizes:
            before = b""
            for block in self.blocks(name):
                spellings.update(_SESSION.findall(before + block))
                before = block[-8 * MAX_SESSION_ID :]
        return {session for spelling in spellings if (session := decode(spelling, str))}

    def _entries(self, name: str, shape: type[T]) -> Iterator[Entry[T]]:
        unusable = 0
        for number, raw in enumerate(self._lines(name), 1):
            if number == 1 and is_header(raw, f"{self.place}/{name}"):
                continue
            record = decode(raw, shape)
            if record is None and (unusable := unusable + 1) > self.most_unusable:
                raise Damaged(f"{self.place}/{name} has more than {self.most_unusable:,} bad lines. Use another copy.")
            if record is not None or raw.strip():
                yield Entry(number, raw, record)

    def _lines(self, name: str) -> Iterator[bytes]:
        rest = b""
        for block in self.blocks(name):
            *lines, rest = (rest + block).split(b"\n")
            yield from lines
            if len(rest) > MAX_LINE_BYTES:
                raise SuzuError(f"{self.place}/{name} has a line of over {MAX_LINE_BYTES >> 20} MB. Use a backup.")
        yield rest


@dataclass
class Holdings:
    sessions: dict[str, Session]
    libraries: list[Logs]
    forgotten: Forgotten

    def lineage(self, session: str) -> list[str]:
        return lineage_of(session, self.sessions.get)

    def with_forks(self, sessions: set[str]) -> set[str]:
        return sessions | {name for name in self.sessions if not sessions.isdisjoint(self.lineage(name))}


def stored_logs(folder: DataFolder, key: str, meter: Meter, *, locked: bool = False) -> Logs:
    """It works on a damaged library too. Unless the caller holds the append lock, this takes it for a moment."""
    with nullcontext() if locked else folder.locked(f"{key}.append"):
        path = likely_generation(folder.libraries / key)
        sizes = {name: (path / name).stat().st_size if (path / name).exists() else 0 for name in (ARCHIVE, LEDGER)}
    for name in (name for name, size in sizes.items() if size):
        with (path / name).open("rb") as file:
            is_header(file.readline(BLOCK), path / name)
    return Logs(key, path.relative_to(folder.root).as_posix(), sizes, lambda name: (path / name).open("rb"), meter)


def likely_generation(home: Path) -> Path:
    """The live generation, or the newest if `CURRENT` does not name one."""
    try:
        current = current_generation(home)
    except Damaged:
        current = None
    return home / (current if current and (home / current).is_dir() else str(max(generations_in(home), default=1)))
