"""The folder-wide record of what was erased, as digests. Capture, import and restore all consult it.

A tombstone in an archive is not enough: the session may move to another library, be forked, or be restored.
"""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from suzu_engine.store.files import read_document, stamp_of
from suzu_engine.store.folder import DataFolder, key_of
from suzu_engine.store.messages import Message
from suzu_engine.store.sessions import Session

MARK_BYTES = 8


def mark(*ids: object) -> bytes:
    return hashlib.blake2b("\0".join(map(str, ids)).encode(errors="replace"), digest_size=MARK_BYTES).digest()


def message_mark(session: str, message_id: str) -> bytes:
    return mark("message", session, message_id)


def wording_mark(session: str, text: str) -> bytes:
    """For an imported message without a time of day, whose id changes if its file is edited. "" is any session."""
    return mark("wording", session, text)


def speaker_mark(session: str, role: str) -> bytes:
    return mark("speaker", session, role)


def memory_mark(session: str, memory_id: str) -> bytes:
    return mark("memory", session, memory_id)


def setting_mark(session: str, name: str, revision: int) -> bytes:
    """Erasing a title or a prompt marks every revision of the session's record up to then."""
    return mark("setting", session, name, revision)


class Forgotten(msgspec.Struct, frozen=True):
    marks: bytes = b""
    """Sorted and end to end, so that a million take 8 MB and need no parsing."""

    def __post_init__(self) -> None:
        if len(self.marks) % MARK_BYTES:
            raise ValueError("its marks are cut short")

    def __bool__(self) -> bool:
        return bool(self.marks)

    def __contains__(self, wanted: bytes) -> bool:
        starts = range(0, len(self.marks), MARK_BYTES)
        place = bisect_left(starts, wanted, key=lambda start: self.marks[start : start + MARK_BYTES])
        return self.marks.startswith(wanted, place * MARK_BYTES)

    def plus(self, marks: bytes | bytearray) -> "Forgotten":
        import numpy as np

        return Forgotten(np.sort(np.frombuffer(self.marks + self.lacking(marks).marks, ">u8")).tobytes())

    def lacking(self, marks: bytes | bytearray) -> "Forgotten":
        """Those of the marks that are not here."""
        import numpy as np

        ours, theirs = np.frombuffer(self.marks, ">u8"), np.sort(np.frombuffer(marks, ">u8"))
        new = np.ones(len(theirs), bool)
        new[1:] = theirs[1:] != theirs[:-1]
        if len(ours):
            new &= ours[np.minimum(ours.searchsorted(theirs), len(ours) - 1)] != theirs
        return Forgotten(theirs[new].tobytes())

    def censor(self, message: Message, lineage: Sequence[str]) -> Message:
        """The message as it may be stored. `lineage` is its session and those that it was forked from."""
        for session in lineage:
            if message_mark(session, message.id) in self:
                return message.tombstone()
            if message.speaker and speaker_mark(session, message.role) in self:
                message = replace(message, speaker="")
        return message


def forgotten_in(folder: DataFolder) -> Forgotten:
    stamp = stamp_of(folder.forgotten)
    return _read(folder.forgotten, stamp) if stamp else Forgotten()


def memory_is_forgotten(folder: DataFolder, session: str, memory_id: str) -> bool:
    return memory_mark(session, memory_id) in forgotten_in(folder)


def setting_is_forgotten(folder: DataFolder, session: str, name: str) -> bool:
    """Whether words were ever erased from its `title`, `persona` or `compaction_prompt`."""
    return setting_mark(session, name, 0) in forgotten_in(folder)


def title_is_forgotten(folder: DataFolder, session: str) -> bool:
    return setting_is_forgotten(folder, session, "title")


def without_forgotten(folder: DataFolder, messages: Iterable[Message]) -> Iterator[Message]:
    forgotten = forgotten_in(folder)
    lineages: dict[str, list[str]] = {}
    for message in messages:
        if forgotten and not message.erased:
            if message.session not in lineages:
                lineages[message.session] = _lineage(folder, message.session)
            if (message := forgotten.censor(message, lineages[message.session])).erased:
                continue
        yield message


def lineage_of(session: str, find: Callable[[str], Session | None]) -> list[str]:
    """A session and its ancestors. A fork repeats their messages under the same ids."""
    lineage = [session]
    while (record := find(lineage[-1])) and record.parent and record.parent not in lineage:
        lineage.append(record.parent)
    return lineage


def _lineage(folder: DataFolder, session: str) -> list[str]:
    return lineage_of(session, lambda name: read_document(folder.sessions / f"{key_of(name)}.json", Session))


@lru_cache(maxsize=1)
def _read(path: Path, _stamp: object) -> Forgotten:
    return read_document(path, Forgotten) or Forgotten()
