"""Adding imported chats to one session's archive: each message once, each conversation in its own order."""

from dataclasses import dataclass
from datetime import tzinfo

from suzu_engine.capture.importers.chats import Chat, Turn
from suzu_engine.capture.importers.identity import Namer, fingerprint
from suzu_engine.capture.importers.survey import in_zone
from suzu_engine.store.archive import Archive
from suzu_engine.store.catalog import digest
from suzu_engine.store.threads import own_thread
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.text.cleaning import clean

_BATCH_MESSAGES = 5000
_BATCH_CHARACTERS = 4_000_000
_LONGEST_SPEAKER = 200


@dataclass
class Outcome:
    """What an import did to one session."""

    session: str
    added: int = 0
    known: int = 0
    """Messages that were there already."""
    erased: int = 0
    """Messages that had been erased, and stay so."""
    memories: int = 0


@dataclass
class _Cursor:
    namer: Namer
    previous: Message | None = None


class Writer:
    def __init__(self, library: Library, session: str, zone: tzinfo) -> None:
        self.outcome = Outcome(session)
        self._archive = library.view(Archive)
        self._session = session
        self._zone = zone
        self._own_thread = own_thread(session)
        self._cursors: dict[str, _Cursor] = {}
        self._batch: dict[str, Message] = {}
        self._characters = 0
        rows = self._archive.rows()[self._archive.positions(session)]
        rows = rows[rows["order"].argsort()]
        self._ends: dict[int, int] = dict(zip(rows["thread"].tolist(), rows["order"].tolist(), strict=True))
        """The last order in each thread, by its digest."""

    def add(self, chat: Chat, *, last: bool) -> list[str]:
        """Take a piece of a chat, and give the archive id of each of its turns."""
        cursor = self._cursors.pop(chat.key, None) or _Cursor(Namer(chat))
        ids = [self._add(turn, cursor) for turn in chat.turns]
        if not last:
            self._cursors[chat.key] = cursor
        return ids

    def flush(self) -> None:
        added = len(self._archive.append(self._batch.values()))
        self.outcome.added += added
        self.outcome.known += len(self._batch) - added
        self._batch, self._characters = {}, 0

    def _add(self, turn: Turn, cursor: _Cursor) -> str:
        key = cursor.namer.name(turn)
        stored = self._stored(key)
        if stored and not stored.erased and stored.text != turn.text and clean(stored.text) != clean(turn.text):
            # An id taken on trust belongs to other words, so these get their own.
            key = f"{key.partition('~')[0]}~{fingerprint(key, turn.text)}"
            stored = self._stored(key)
        if stored and stored.erased:
            self.outcome.erased += 1
        elif stored:
            self.outcome.known += 1
            cursor.previous = stored
        else:
            cursor.previous = self._batch[key] = self._message(key, turn, cursor.previous)
            self._characters += len(turn.text)
            if len(self._batch) >= _BATCH_MESSAGES or self._characters >= _BATCH_CHARACTERS:
                self.flush()
        return key

    def _stored(self, key: str) -> Message | None:
        if key in self._batch:
            return self._batch[key]
        position = self._archive.find(self._session, key)
        if position is None:
            return None
        return self._archive.get(position) or Message(session=self._session, id=key, erased=True)

    def _message(self, key: str, turn: Turn, previous: Message | None) -> Message:
        """A message continues its predecessor's thread. If that has gone on another way, it starts a branch."""
        if turn.place:
            thread, order = "" if turn.place.thread == self._own_thread else turn.place.thread, turn.place.order
        elif previous and previous.thread and self._ends.get(digest(self._session, previous.thread)) == previous.order:
            thread, order = previous.thread, previous.order + 1
        else:
            thread, order = fingerprint(key)[:12], 0
        end = digest(self._session, thread)
        self._ends[end] = max(order, self._ends.get(end, order))
        return Message(
            session=self._session,
            id=key,
            role=turn.role,
            speaker=turn.speaker[:_LONGEST_SPEAKER],
            time=turn.time and in_zone(turn.time, self._zone),
            text=turn.text,
            thread=thread,
            order=order,
        )
