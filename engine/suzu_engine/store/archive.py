"""A library's messages: adding them once, and finding them by position or id."""

import threading
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from suzu_engine.errors import SuzuError
from suzu_engine.store.catalog import CATALOG, Catalog, digest
from suzu_engine.store.forgotten import without_forgotten
from suzu_engine.store.library import Library
from suzu_engine.store.messages import MAX_MESSAGE_CHARACTERS, Message, lost
from suzu_engine.store.timeline import Timeline, TimelineBuilder
from suzu_engine.text.cleaning import clean


class Archive:
    """Get one with `library.view(Archive)`. Every method sees what other processes have added."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._log = library.messages
        self._mutex = threading.RLock()
        self._catalog = Catalog(self._log, library.cached(CATALOG))
        self._timeline = TimelineBuilder()

    def rows(self) -> NDArray[Any]:
        """The catalog's rows, by position."""
        with self._mutex:
            self._catalog.follow()
            return self._catalog.rows

    def extent(self) -> tuple[NDArray[Any], int]:
        """The rows, and how many bytes of the log they cover."""
        with self._mutex:
            return self.rows(), self._catalog.end

    def timeline(self) -> Timeline:
        with self._mutex:
            return self._timeline.follow(self.rows())

    def positions(self, session: str, start: int = 0) -> NDArray[np.intp]:
        """Where a session's messages are, from a position on, in order of arrival."""
        rows = self.rows()[start:]
        return start + np.flatnonzero(rows["present"] & (rows["session"] == np.uint64(digest(session))))

    def find(self, session: str, message_id: str) -> int | None:
        """The position of a message or of its tombstone."""
        with self._mutex:
            self._catalog.follow()
            return self._catalog.find(session, message_id)

    def find_all(self, session: str, message_ids: Iterable[str]) -> dict[str, int]:
        """`find` for many ids at once, leaving out those that are not here."""
        with self._mutex:
            self._catalog.follow()
            found = ((key, self._catalog.find(session, key)) for key in message_ids)
            return {key: position for key, position in found if position is not None}

    def read(self, positions: Iterable[int]) -> list[Message]:
        """The messages at these positions, less any that are erased, lost or unknown."""
        rows = self.rows()
        offsets, present = rows["offset"], rows["present"]
        wanted = [position for position in positions if 0 <= position < len(rows) and present[position]]
        messages = self._log.read(offsets[wanted].tolist())
        pairs = zip(wanted, messages, strict=True)
        return [message for position, message in pairs if message and message.position == position]

    def get(self, position: int) -> Message | None:
        return next(iter(self.read([position])), None)

    def scan(self, start: int = 0) -> Iterator[Message]:
        """Stream the messages from a position on, in order of arrival."""
        offsets = self.rows()["offset"]
        first = next((int(offset) for offset in offsets[start:] if offset >= 0), None)
        for offset, _, message in self._log.lines(first) if first is not None else ():
            if offset > offsets[-1]:
                return
            if (
                message
                and not message.erased
                and 0 <= message.position < len(offsets)
                and offsets[message.position] == offset
            ):
                yield message

    def append(self, messages: Iterable[Message]) -> list[Message]:
        """Clean and durably store the messages that are new and not forgotten. Returns them with positions."""
        cleaned = [_cleaned(message) for message in messages]
        with self._library.writing():
            torn = self._log.end_last_line()
            with self._mutex:
                first = len(self.rows())
                count = first + self._catalog.damaged_at_end + torn
                new: dict[tuple[str, str], Message] = {}
                for message in without_forgotten(self._library.folder, cleaned):
                    identity = message.session, message.id
                    if identity not in new and self._catalog.find(*identity) is None:
                        new[identity] = replace(message, position=count + len(new))
            # Even with nothing new this syncs, since a process may have died between its write and its fsync.
            self._log.append([*map(lost, range(first, count)), *new.values()])
        return list(new.values())


def _cleaned(message: Message) -> Message:
    if len(message.text) > MAX_MESSAGE_CHARACTERS:
        raise SuzuError(
            f"Message {message.id[:40]} has {len(message.text):,} characters; "
            f"the limit is {MAX_MESSAGE_CHARACTERS:,}. Split it."
        )
    return replace(message, text=clean(message.text), speaker=clean(message.speaker))
