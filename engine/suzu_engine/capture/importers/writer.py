"""Adding imported chats to one session's archive: each message once, each conversation in its own order."""

from dataclasses import dataclass, field
from datetime import tzinfo

import numpy as np

from suzu_engine.capture.importers.chats import Chat, Turn
from suzu_engine.capture.importers.destinations import is_generated
from suzu_engine.capture.importers.identity import OPENING, Namer, fingerprint, labelled
from suzu_engine.capture.importers.survey import in_zone
from suzu_engine.store.archive import Archive
from suzu_engine.store.catalog import digest
from suzu_engine.store.forgotten import forgotten_in, message_mark, wording_mark
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.store.threads import own_thread
from suzu_engine.text.cleaning import clean

_BATCH_MESSAGES = 5000
_BATCH_CHARACTERS = 1_000_000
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
    review: int = 0
    """Those of the memories whose source was not found, or that clash with the user's own."""
    settings: list[str] = field(default_factory=list)
    """The per-session settings that were taken over."""
    was_on: bool = False
    """A plugin had this session's memory switched on. Import leaves the switch alone."""


@dataclass
class _Cursor:
    namer: Namer
    trusted: bool
    """Its ids are DSH's own, whatever a plugin did to the text."""
    previous: Message | None = None
    alike: list[Turn] | None = field(default_factory=list)
    """Its undated first turns, for as long as a stored chat opens with the same ones."""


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
        self._forgotten = forgotten_in(library.folder)
        self.hidden: list[str] = []
        """The ids of added messages that were out of recall where they came from."""
        self._ends = _thread_ends(self._archive, session)
        """The last order in each thread, by its digest."""

    def add(self, chat: Chat, *, last: bool) -> list[str | None]:
        """Take a piece of a chat, and give the archive id of each of its turns; None for an erased one."""
        cursor = self._cursors.pop(chat.key, None) or _Cursor(Namer(chat), bool(chat.origin))
        keys = list(map(cursor.namer.name, chat.turns))
        archived = self._archived(keys)
        ids = [self._add(key, turn, archived.get(key), cursor) for key, turn in zip(keys, chat.turns, strict=True)]
        if len(self._batch) >= _BATCH_MESSAGES or self._characters >= _BATCH_CHARACTERS:
            self.flush()
        if not last:
            self._cursors[chat.key] = cursor
        return ids

    def flush(self) -> None:
        added = len(self._archive.append(self._batch.values()))
        self.outcome.added += added
        self.outcome.known += len(self._batch) - added
        self._batch, self._characters = {}, 0

    def _add(self, key: str, turn: Turn, archived: Message | None, cursor: _Cursor) -> str | None:
        stored = archived or self._batch.get(key)
        if stored and not (stored.erased or cursor.trusted) and _differ(stored.text, turn.text):
            # An id taken on trust belongs to other words, so these get their own.
            key = labelled(key.partition("~")[0], fingerprint(key, turn.text))
            stored = self._archived([key]).get(key) or self._batch.get(key)
        if stored.erased if stored else self._was_erased(turn, cursor):
            self.outcome.erased += 1
            return None
        if stored:
            self.outcome.known += 1
            cursor.previous = stored
            if cursor.alike is not None and len(cursor.alike) < OPENING - 1 and not cursor.namer.is_sure(turn):
                cursor.alike.append(turn)
            else:
                cursor.alike = None
        else:
            if cursor.alike and not self._is_last(cursor.previous):
                # Another chat merely opens alike, so this one gets its own copy of those words.
                self.outcome.known -= len(cursor.alike)
                cursor.previous = None
                for index, opening in enumerate(cursor.alike):
                    self._put(labelled(opening.id, fingerprint(key, index)), opening, cursor)
            cursor.alike = None
            self._put(key, turn, cursor)
            if turn.place and turn.place.hidden:
                self.hidden.append(key)
        return key

    def _was_erased(self, turn: Turn, cursor: _Cursor) -> bool:
        """An edit near the start of an undated file changes every later id, and even the session that it finds."""
        if not self._forgotten or cursor.namer.is_sure(turn):
            return False
        return wording_mark("" if is_generated(self._session) else self._session, clean(turn.text)) in self._forgotten

    def _put(self, key: str, turn: Turn, cursor: _Cursor) -> None:
        cursor.previous = self._batch[key] = self._message(key, turn, cursor.previous)
        self._characters += len(turn.text)

    def _is_last(self, message: Message | None) -> bool:
        return bool(
            message and message.thread and self._ends.get(digest(self._session, message.thread)) == message.order
        )

    def _archived(self, keys: list[str]) -> dict[str, Message]:
        """What the archive has under these ids, with a tombstone for each that was erased."""
        found = self._archive.find_all(self._session, keys)
        forgotten = (key for key in keys if self._forgotten and message_mark(self._session, key) in self._forgotten)
        erased = Message(session=self._session, id="", erased=True)
        present = {message.id: message for message in self._archive.read(found.values())} if found else {}
        return dict.fromkeys((*found, *forgotten), erased) | present

    def _message(self, key: str, turn: Turn, previous: Message | None) -> Message:
        """A message continues its predecessor's thread. If that has gone on another way, it starts a branch."""
        if turn.place:
            thread, order = "" if turn.place.thread == self._own_thread else turn.place.thread, turn.place.order
        elif previous and self._is_last(previous):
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


def _differ(stored: str, read: str) -> bool:
    return stored != read and clean(stored) != clean(read)


def _thread_ends(archive: Archive, session: str) -> dict[int, int]:
    positions, rows = archive.positions(session), archive.rows()
    newest_first = positions[rows["order"][positions].argsort()[::-1]]
    threads, firsts = np.unique(rows["thread"][newest_first], return_index=True)
    return dict(zip(threads.tolist(), rows["order"][newest_first[firsts]].tolist(), strict=True))
