"""One library with a set of marks applied: what that would take, and its two logs afterwards."""

from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from suzu_engine.custody.cascade import Cascade
from suzu_engine.custody.holdings import Holdings, Logs
from suzu_engine.custody.reports import SAMPLES
from suzu_engine.knowledge.change import Change
from suzu_engine.store.forgotten import Forgotten, setting_mark
from suzu_engine.store.library import ARCHIVE, LEDGER
from suzu_engine.store.log import HEADER, encode
from suzu_engine.store.messages import MOST_LOST, Message, lost
from suzu_engine.store.sessions import Session

WORDED_SETTINGS = ("title", "persona", "compaction_prompt")

MOST_LOST_CHANGES = 100_000
_ERASE, _UNNAME = 1, 2


class Scrub:
    """It holds the ledger, and one byte for each message. Damaged lines are left out: nobody can say what they hold."""

    def __init__(self, logs: Logs, marks: Forgotten, holdings: Holdings) -> None:
        self.logs = logs
        self.samples: list[Message] = []
        self.sessions: set[str] = set()
        self.openings: set[str] = set()
        """The sessions that lose their first message."""
        self.damaged = lines = 0
        begun: set[str] = set()
        self._fates = bytearray()
        lineage = cache(holdings.lineage)
        for _, message in logs.messages():
            if message is None:
                self.damaged += 1
                continue
            lines += 1
            self._fates += bytes(message.position + 1 - len(self._fates))
            if (
                marks
                and not message.erased
                and (after := marks.censor(message, lineage(message.session))) is not message
            ):
                self._fates[-1] = _ERASE if after.erased else _UNNAME
                self.sessions.add(message.session)
                if after.erased and len(self.samples) < SAMPLES:
                    self.samples.append(message)
                if after.erased and message.session not in begun:
                    self.openings.add(message.session)
            begun.add(message.session)
        entries = [entry.record for entry in logs.changes()]
        changes = [change for change in entries if change]
        self.damaged += len(entries) - len(changes)
        needed = max([len(self._fates), *map(reach_of, changes)]) + max((old.number for old in changes), default=0)
        self.holes = needed - lines - len(changes)
        """At most how many placeholders the new logs have."""
        self.ledger = Cascade(logs.key, self._fates, marks, lineage).run(changes)
        self.messages, self.unnamed = self._fates.count(_ERASE), self._fates.count(_UNNAME)
        self.changes_anything = bool(self.sessions) or self.ledger.changes != changes

    def files(self) -> dict[str, Iterator[bytes]]:
        return {ARCHIVE: self._archive(), LEDGER: ledger_lines(self.ledger.changes)}

    def _archive(self) -> Iterator[bytes]:
        messages = (self._after(message) for _, message in self.logs.messages() if message)
        return archive_lines(messages, self.ledger.changes)

    def _after(self, message: Message) -> Message:
        fate = self._fates[message.position]
        return message.tombstone() if fate == _ERASE else replace(message, speaker="") if fate else message


def archive_lines(messages: Iterable[Message], changes: Iterable[Change]) -> Iterator[bytes]:
    """A whole archive. Each position that is missing, and that a message or a change counts on, is held."""
    yield HEADER
    count = 0
    for message in messages:
        yield from (encode(lost(position)) for position in range(count, message.position))
        yield encode(message)
        count = message.position + 1
    needed = max((end for end in map(reach_of, changes) if end <= count + MOST_LOST), default=0)
    yield from (encode(lost(position)) for position in range(count, needed))


def ledger_lines(changes: Iterable[Change]) -> Iterator[bytes]:
    """A whole ledger. An empty change stands for each one that damage took."""
    yield HEADER
    last = filled = 0
    for change in changes:
        missing = range(last + 1, change.number)
        for number in missing if (filled := filled + len(missing)) <= MOST_LOST_CHANGES else ():
            yield encode(Change(number=number, time=change.time, actor="host", action="lost", session=change.session))
        yield encode(change)
        last = max(last, change.number)


def reach_of(change: Change) -> int:
    """How many messages the archive must have had for this change to be made."""
    quoted = (evidence.position for memory in change.put for evidence in memory.evidence)
    positions = (*quoted, *change.hide, *(remark.position for remark in change.set_aside))
    return max(max(positions, default=-1) + 1, change.mark.end if change.mark else 0)


def scrubbed_session(record: Session, marks: Forgotten, now: Session | None) -> Session:
    """An old record, with each title or prompt that has had words erased since as it is `now`."""
    names = [name for name in WORDED_SETTINGS if setting_mark(record.id, name, record.revision) in marks]
    return reworded(record, {name: getattr(now, name, "") for name in names})


def reworded(record: Session, words: dict[str, str]) -> Session:
    """A custom prompt with nothing left in it gives way to DSH's own."""
    after = replace(record, **words)
    if record.persona.strip() and not after.persona.strip():
        after = replace(after, persona_mode="dsh")
    if record.compaction_mode == "custom" and record.compaction_prompt.strip() and not after.compaction_prompt.strip():
        after = replace(after, compaction_mode="dsh")
    return after
