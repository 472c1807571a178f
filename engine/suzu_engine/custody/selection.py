"""Turning what the user asked to forget into marks, which are digests and can be kept."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from suzu_engine.custody.cascade import HINTS, change_mark, owner, support, version_mark
from suzu_engine.custody.holdings import Holdings, Logs
from suzu_engine.custody.phrase import Phrase
from suzu_engine.custody.scrub import WORDED_SETTINGS, reworded
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.memory import ASSISTANT, USER, Evidence, Memory
from suzu_engine.store.forgotten import Forgotten, memory_mark, message_mark, setting_mark, speaker_mark, wording_mark
from suzu_engine.store.messages import Message, has_time_of_day
from suzu_engine.store.sessions import Session

_GOES, _STAYS = b"\1", b"\2"
_DISTINCT_BYTES = 24  # Shorter messages, such as "thank you", recur in unrelated chats.
_REVISIONS = 10_000  # A restored record may claim any revision.


@dataclass
class Wanted:
    """A Target, with its references looked up."""

    session: str
    messages: list[Message] = field(default_factory=list)
    memories: list[tuple[str, str]] = field(default_factory=list)
    """By session and id."""
    phrases: list[Phrase] = field(default_factory=list)
    period: tuple[datetime, datetime] | None = None
    everything: bool = False
    titles: dict[str, str] = field(default_factory=dict)
    """By session, as they are shown: DSH's own are not stored."""

    def is_in(self, text: str) -> bool:
        return any(phrase.is_in(text) for phrase in self.phrases)

    def is_in_bytes(self, data: bytes) -> bool:
        return any(phrase.is_in_bytes(data) for phrase in self.phrases)

    def covers(self, time: datetime | None) -> bool:
        if self.everything or not (self.period and time):
            return self.everything
        return self.period[0].timestamp() <= time.timestamp() <= self.period[1].timestamp()


class Selection:
    """Words are looked for in the libraries of the session and its forks, and wherever else their records are.

    Words and references name something that should be nowhere, so the copy in a fork's parent goes too. A period or
    a whole session names a part of one chat, so only the copies that its forks inherited go.
    """

    def __init__(self, wanted: Wanted, live: Holdings) -> None:
        self.wanted = wanted
        self._live = live
        self._marks = Forgotten()
        self._new = bytearray()
        self.family = live.with_forks({wanted.session})
        self.libraries = {live.sessions[name].library_key for name in self.family}
        self.sessions = set(self.family)
        """Those whose records may be marked."""
        self.damaged: set[str] = set()
        """Where a damaged line holds the words."""
        for message in wanted.messages:
            self._mark(message, self._upward(message.session))
        for session, memory_id in wanted.memories:
            self._new += b"".join(memory_mark(kin, memory_id) for kin in self._upward(session))

    @property
    def marks(self) -> Forgotten:
        if self._new:
            self._marks, self._new = self._marks.plus(self._new), bytearray()
        return self._marks

    def search(self, logs: Logs, *, stored: bool) -> int:
        """Mark what is wanted in a library. Unless it is `stored` here, count the messages that only it has."""
        wanted = self.wanted
        if not (wanted.phrases or wanted.period or wanted.everything):
            return 0
        whole = logs.key in self.libraries
        known = None if stored else self.marks
        found = 0
        fates = bytearray()
        for entry, message in logs.messages():
            if message is None:
                if whole and (wanted.everything or wanted.is_in_bytes(entry.raw)):
                    self.damaged.add(logs.place)
            elif not message.erased:
                goes = (whole or message.session in self.family) and self._take(message)
                fates += bytes(message.position - len(fates)) + (_GOES if goes else _STAYS)
                found += goes and known is not None and message_mark(message.session, message.id) not in known
        self._search_ledger(logs, whole, fates)
        return found

    def search_uncaptured(self, messages: Iterable[Message]) -> int:
        """Mark what is wanted among messages that could still be captured, and count those not marked before."""
        known = self.marks, self._live.forgotten
        return sum(
            self._take(message) and all(message_mark(message.session, message.id) not in marks for marks in known)
            for message in messages
        )

    def reaches(self, record: Session) -> bool:
        return record.id in self.family or record.library_key in self.libraries

    def search_session(self, record: Session, *, untitle: bool = False) -> Session:
        """Mark a record's title and prompts, and give it back without the words."""
        words = {name: getattr(record, name) for name in WORDED_SETTINGS}
        for phrase in self.wanted.phrases if self.reaches(record) else ():
            words = {name: phrase.removed_from(text) for name, text in words.items()}
        if self.wanted.everything and record.id == self.wanted.session:
            words = dict.fromkeys(words, "")
        names = {name for name, text in words.items() if text != getattr(record, name)}
        if untitle:
            words["title"] = ""
            names.add("title")
        for name in names:
            oldest = max(record.revision - _REVISIONS, 0)
            revisions = {0, *range(oldest, record.revision + 1)}
            self._new += b"".join(setting_mark(record.id, name, revision) for revision in revisions)
        return reworded(record, words)

    def _take(self, message: Message) -> bool:
        if message.session == self.wanted.session and self.wanted.covers(message.time):
            self._mark(message, [message.session])
            return True
        if message.speaker and self.wanted.is_in(message.speaker):
            self.sessions.add(message.session)
            self._new += speaker_mark(message.session, message.role)
        if found := self.wanted.is_in(message.text):
            self._mark(message, self._upward(message.session))
        return found

    def _mark(self, message: Message, sessions: list[str]) -> None:
        self._new += b"".join(message_mark(session, message.id) for session in sessions)
        if message.thread and not has_time_of_day(message.time):
            text = message.text
            if len(text.encode(errors="replace")) >= _DISTINCT_BYTES or self.wanted.is_in(text):
                self._new += wording_mark(message.session, text) + wording_mark("", text)

    def _search_ledger(self, logs: Logs, whole: bool, fates: bytearray) -> None:
        last: dict[str, tuple[Change, Memory, bool]] = {}
        for _, raw, change in logs.changes():
            if change is None:
                if whole and (self.wanted.everything or self.wanted.is_in_bytes(raw)):
                    self.damaged.add(logs.place)
                continue
            if whole or change.session in self.family:
                self._search_change(logs.key, change)
            for memory in change.put:
                if whole or owner(change, memory) in self.family:
                    last[memory.id] = change, memory, self._search_version(logs.key, change, memory, fates)
        for change, memory, matches in last.values():
            if matches:
                self._new += b"".join(memory_mark(kin, memory.id) for kin in self._upward(owner(change, memory)))
            elif self._is_own(change, memory, fates):
                self._new += memory_mark(self.wanted.session, memory.id)

    def _search_change(self, library: str, change: Change) -> None:
        texts = (change.reason, *(remark.reason for remark in (*change.skipped, *change.set_aside)))
        own = change.session == self.wanted.session and self.wanted.covers(change.time)
        if (own and (self.wanted.everything or not change.mark)) or any(map(self.wanted.is_in, texts)):
            self._new += change_mark(library, change)

    def _search_version(self, library: str, change: Change, memory: Memory, fates: bytearray) -> bool:
        if not self.wanted.phrases:
            return False
        # A quote goes with its message, unless damage has taken the message first.
        quotes = (old.quote for old in memory.evidence if _fate(fates, old) != _GOES)
        subject = "" if memory.subject in (USER, ASSISTANT) else memory.subject
        if matches := any(map(self.wanted.is_in, (memory.text, memory.title, subject, *quotes))):
            self._new += version_mark(library, change, memory)
        for name in HINTS:
            hint = getattr(memory, name)
            if hint and any(map(self.wanted.is_in, [hint] if isinstance(hint, str) else hint)):
                self._new += version_mark(library, change, memory, name)
        return matches

    def _is_own(self, change: Change, memory: Memory, fates: bytearray) -> bool:
        """Whether it was entered in the wanted part of the session. What has sources goes or stays with them."""
        entered = memory.basis == "manual" or not support(memory) if memory.is_claim else memory.by_user
        if self.wanted.everything:  # Damage may have taken its sources first, and left the quotes.
            sources = {_fate(fates, evidence) for evidence in memory.evidence}
            entered |= _STAYS not in sources and (bool(sources - {_GOES}) or memory.kind == "episode")
        in_time = self.wanted.covers(memory.learned or change.time)
        return entered and in_time and owner(change, memory) == self.wanted.session

    def _upward(self, session: str) -> list[str]:
        lineage = self._live.lineage(session)
        self.sessions.update(lineage)
        return lineage


def _fate(fates: bytearray, evidence: Evidence) -> bytes:
    return bytes(fates[evidence.position : evidence.position + 1])
