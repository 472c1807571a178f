"""A session's own part of its library, and its export in the plain chat format."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Memory
from suzu_engine.store.archive import Archive
from suzu_engine.store.catalog import digest
from suzu_engine.store.files import FORMAT
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.store.threads import own_thread

_CHARACTERS_AT_ONCE = 1_000_000
# JSON allows these raw, but terminals obey some and line-based tools cut at others.
_RAW = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Share:
    """What belongs to one session, in a library that others may be attached to."""

    def __init__(self, library: Library, session: str) -> None:
        self._archive = library.view(Archive)
        self._session = session
        self._timeline = self._archive.timeline()
        self._rows = self._archive.rows()
        self._own = self._rows["present"] & (self._rows["session"] == np.uint64(digest(session)))
        self.count = int(self._own.sum())

    def batches(self) -> Iterator[list[Message]]:
        """Its messages in the chat's order."""
        positions = self._timeline.positions[self._own[self._timeline.positions]]
        sizes = np.cumsum(self._rows["characters"][positions].astype(np.int64) + 200) // _CHARACTERS_AT_ONCE
        for batch in np.split(positions, np.flatnonzero(np.diff(sizes)) + 1):
            yield self._archive.read(batch.tolist())

    def has_message(self, position: int) -> bool:
        return position < len(self._own) and bool(self._own[position])

    def has_memory(self, memory: Memory) -> bool:
        return memory.session == self._session

    def evidence(self, memory: Memory) -> list[Evidence]:
        return [evidence for evidence in memory.evidence if self.has_message(evidence.position)]


def as_jsonl(library: Library, session: str) -> Iterator[str]:
    hidden, thread = ledger_of(library).hidden, own_thread(session)
    for batch in Share(library, session).batches():
        lines = b"".join(
            orjson.dumps(_line(message, thread, message.position in hidden), option=orjson.OPT_APPEND_NEWLINE)
            for message in batch
        )
        yield _RAW.sub(lambda found: f"\\u{ord(found[0]):04x}", lines.decode())


def _line(message: Message, own: str, hidden: bool) -> dict[str, Any]:
    """`id` is the source's own. `suzu` lets an import put the message back where it was, or know that it is erased."""
    line: dict[str, Any] = {"id": message.id.partition("~")[0] or message.id, "role": message.role}
    if message.speaker:
        line["speaker"] = message.speaker
    if message.time:
        line["time"] = message.time
    line["text"] = message.text
    line["suzu"] = {"version": FORMAT, "id": message.id, "thread": message.thread or own, "order": message.order}
    if hidden:
        line["suzu"]["hidden"] = True
    return line
