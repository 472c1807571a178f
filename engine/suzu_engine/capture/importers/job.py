"""The second pass over a source: writing the chosen chats into their sessions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import tzinfo
from typing import Any

from msgspec.structs import replace

from suzu_engine.capture import dsh_log
from suzu_engine.capture.backfill import batches
from suzu_engine.capture.importers import companion_memory, session_memory, suzu_memory
from suzu_engine.capture.importers.cards import Cards, Heard, fits
from suzu_engine.capture.importers.chats import Chat, dsh_turn, turn_id
from suzu_engine.capture.importers.formats import TITLES
from suzu_engine.capture.importers.survey import ChatSummary
from suzu_engine.capture.importers.writer import Outcome, Writer
from suzu_engine.capture.listing import Listing
from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Memory
from suzu_engine.knowledge.succession import with_succession
from suzu_engine.store.archive import Archive
from suzu_engine.store.fields import changed, field_named
from suzu_engine.store.forgotten import forgotten_in, message_mark, setting_is_forgotten, title_is_forgotten
from suzu_engine.store.messages import Message
from suzu_engine.store.sessions import Session
from suzu_engine.store.store import Store
from suzu_engine.text.cleaning import clean

_PLUGINS = (suzu_memory.NAME, session_memory.NAME, companion_memory.NAME)
_PROMPT_OF_MODE = {"personaMode": "persona", "compactionMode": "compaction_prompt"}


def write_chats(
    store: Store,
    dsh: Listing,
    chats: Iterable[Chat],
    chosen: Sequence[ChatSummary],
    sessions: Mapping[str, str],
    zone: tzinfo,
) -> list[Outcome]:
    """Each session is finished as soon as its last chat has been read, so few are open at once."""
    groups: dict[str, list[ChatSummary]] = {}
    for summary in chosen:
        groups.setdefault(sessions[summary.key], []).append(summary)
    pieces = {summary.key: summary.pieces for summary in chosen}
    unfinished = Counter(sessions.values())
    jobs: dict[str, _Job] = {}
    outcomes = []
    for chat in chats:
        if not pieces.get(chat.key):
            continue
        if chat.problem:
            raise SuzuError(f"The source changed during the import. {chat.problem}")
        if chat.is_empty:
            continue
        session = sessions[chat.key]
        if session not in jobs:
            jobs[session] = _Job(store, dsh, session, groups[session], zone)
        pieces[chat.key] -= 1
        jobs[session].add(chat, last=not pieces[chat.key])
        unfinished[session] -= not pieces[chat.key]
        if not unfinished[session]:
            outcomes.append(jobs.pop(session).finish())
    if +unfinished:
        raise SuzuError("The source changed during the import, and only a part of it is in. Import it again.")
    return outcomes


class _Job:
    """The import into one session."""

    def __init__(self, store: Store, dsh: Listing, session: str, chats: Sequence[ChatSummary], zone: tzinfo) -> None:
        self._store = store
        self._dsh = dsh
        self._session = session
        if store.find_session(session) is None:
            imported = dsh.find(session) is None
            title = chats[0].title if len(chats) == 1 and chats[0].titled else TITLES[chats[0].format]
            title = title if imported and not title_is_forgotten(store.folder, session) else ""
            store.update_session(session, lambda record: replace(record, imported=imported, title=title))
        self._library = store.library(session)
        self._writer = Writer(self._library, session, zone)
        self._cards = Cards(self._library, session, zone)
        self._settings: dict[str, Any] = {}
        self._logs: dict[str, dict[int, Message]] = {}

    def add(self, chat: Chat, *, last: bool) -> None:
        if chat.format == companion_memory.NAME:
            self._take_dsh_ids(chat)
        elif chat.format == session_memory.NAME and not chat.turns:
            self._add_cited_messages(chat)
        if chat.origin and chat.origin != self._session:
            self._drop_erased_at_origin(chat)
        stored = self._writer.add(chat, last=last)
        if chat.format in _PLUGINS:
            self._cards.heard += map(Heard, chat.turns, stored)
            self._cards.cards += chat.cards
            self._settings = chat.settings | self._settings
            self._writer.outcome.was_on |= chat.was_on

    def finish(self) -> Outcome:
        outcome = self._writer.outcome
        self._writer.flush()
        if self._cards.cards or self._cards.heard or self._writer.hidden:
            self._commit(outcome)
        if self._settings:
            self._store.update_session(self._session, lambda record: self._configured(record, outcome))
        return outcome

    def _commit(self, outcome: Outcome) -> None:
        ledger, archive = ledger_of(self._library), self._library.view(Archive)
        memories, mark = self._cards.memories(), self._cards.mark()
        hide = tuple(
            position for key in self._writer.hidden if (position := archive.find(self._session, key)) is not None
        )
        if not (memories or mark or hide):
            return
        with ledger.mutex:
            put = with_succession(ledger.memories, memories)
            seen = {memory.id: ledger.memories.get(memory.id) for memory in put}
        now = self._store.clock()
        change = Change(time=now, actor="import", action="import", session=self._session, put=put, mark=mark, hide=hide)
        ledger.commit(change, seen)
        outcome.memories = sum(memory.is_claim for memory in memories)
        outcome.review = sum(memory.status == "review" for memory in memories)

    def _configured(self, record: Session, outcome: Outcome) -> Session:
        """A setting that the user has changed here, or erased, stays as it is."""
        for name, value in self._settings.items():
            field = field_named(Session, name)
            erased = setting_is_forgotten(self._store.folder, record.id, _PROMPT_OF_MODE.get(name, field.attributes[0]))
            if field.value(record) == field.default != value and not erased:
                record = changed(record, {name: clean(value) if isinstance(value, str) else value})
                outcome.settings.append(name)
        return record

    def _logged(self, origin: str) -> dict[int, Message]:
        """What DSH's log of a session holds, by `seq`; nothing if there is no log to read."""
        if origin not in self._logs:
            logged: dict[int, Message] = {}
            with suppress(dsh_log.Unreadable):
                for batch, _ in batches(log) if (log := self._dsh.find(origin)) else ():
                    logged.update((message.order, message) for message in reversed(batch))
            self._logs = {origin: logged}
        return self._logs[origin]

    def _take_dsh_ids(self, chat: Chat) -> None:
        """Under DSH's own ids, turns are not backfilled a second time, and those erased in their chat are known."""
        forgotten = forgotten_in(self._store.folder)
        if not (chat.origin == self._session or forgotten):
            return
        for turn in chat.turns:
            message = turn.place and self._logged(chat.origin).get(turn.place.order)
            if not (turn.place and message and message.text.split() == turn.text.split()):
                continue
            if chat.origin == self._session or message_mark(chat.origin, message.id) in forgotten:
                turn.place = turn.place._replace(id=message.id)

    def _add_cited_messages(self, chat: Chat) -> None:
        """A profile cites messages by `seq` alone, so they come from DSH's log."""
        cited: dict[str, list[Memory]] = {}
        for card in chat.cards:
            for citation in card.citations:
                cited.setdefault(citation.turn, []).append(card.memory)
        for seq, message in sorted(self._logged(chat.origin).items()) if cited else ():
            citing = cited.get(turn_id(chat.origin, seq), ())
            if message.role == "user" and any(fits(memory, message.text) for memory in citing):
                chat.turns.append(dsh_turn(chat.origin, seq, "user", message.text, message.time, message.id))

    def _drop_erased_at_origin(self, chat: Chat) -> None:
        forgotten = forgotten_in(self._store.folder)
        kept = []
        for turn in chat.turns:
            if turn.place and message_mark(chat.origin, turn.place.id) in forgotten:
                self._cards.heard.append(Heard(turn, None))
                self._writer.outcome.erased += 1
            else:
                kept.append(turn)
        chat.turns = kept
