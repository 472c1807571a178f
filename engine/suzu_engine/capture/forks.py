"""A fork's library: the parent's, as it stood at the fork point.

Positions and ids stay as they are in the parent, so evidence needs no translation and erasure can follow.
"""

from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec.structs import replace

from suzu_engine.capture.backfill import batches
from suzu_engine.capture.listing import DshSession
from suzu_engine.knowledge.change import Change, Mark, ledger_log
from suzu_engine.knowledge.ledger import Ledger, ledger_of
from suzu_engine.knowledge.memory import Memory
from suzu_engine.knowledge.succession import with_succession
from suzu_engine.store.archive import Archive
from suzu_engine.store.files import write_atomic
from suzu_engine.store.library import Library
from suzu_engine.store.log import HEADER, encode
from suzu_engine.store.messages import Message, lost


def inherit(source: Library, parent: str, target: Library, fork: DshSession) -> None:
    """Fill the fork's library, if it is still empty. The caller keeps erasure out meanwhile."""
    said = [message for batch, _ in batches(fork) for message in batch if message.order < fork.inherited]
    with target.writing():
        if len(target.view(Archive).rows()) or ledger_of(target).changes:
            return
        point = _ForkPoint(source, parent, fork, said)
        changes = list(_Replay(ledger_of(source), point).changes())
        # Messages first: after a crash between the two, the fork pays again but no quote lacks its message.
        write_atomic(target.messages.path, HEADER + b"".join(map(encode, point.messages)))
        write_atomic(ledger_log(target).path, HEADER + b"".join(map(encode, changes)))


class _ForkPoint:
    """Which of the parent library's messages came before the fork."""

    def __init__(self, source: Library, parent: str, fork: DshSession, said: list[Message]) -> None:
        self._parent, self._fork = parent, fork.id
        every = {
            line.record.position: line.record for line in source.messages.lines() if line.record and line.record.id
        }
        inherited = {message.id for message in said}
        last = max((message.time for message in said if message.time), default=None)
        later = {
            position: message.time
            for position, message in every.items()
            if message.session == parent and not message.thread and message.id not in inherited
            if message.time and (last is None or message.time >= last)
        }
        self.moment = min([datetime.fromtimestamp(fork.created, UTC), *later.values()])
        """Imported history and other attached sessions are known up to here."""
        self.before = {
            position
            for position, message in every.items()
            if position not in later and (message.id in inherited or not message.time or message.time < self.moment)
        }
        self.messages = [
            replace(every[position], session=self.session(every[position].session))
            if position in self.before
            else lost(position)
            for position in range(max(self.before, default=-1) + 1)
        ]

    def session(self, session: str) -> str:
        return self._fork if session == self._parent else session

    def holds(self, memory: Memory) -> bool:
        return self.before.issuperset((*(quote.position for quote in memory.evidence), *(memory.span or ())))


class _Replay:
    """The parent's changes, less whatever rests on what was said after the fork point."""

    def __init__(self, ledger: Ledger, point: _ForkPoint) -> None:
        self._ledger, self._point = ledger, point
        self._memories: dict[str, Memory] = {}
        """The fork's so far, still under the parent's name."""

    def changes(self) -> Iterator[Change]:
        numbers: dict[int, int] = {}
        point = self._point
        for change in list(self._ledger.changes):
            kept = self._part_of(change)
            if kept.put or kept.drop or kept.mark or kept.hide or kept.show or kept.set_aside or kept.settled:
                self._memories.update((memory.id, memory) for memory in kept.put)
                for memory_id in kept.drop:
                    self._memories.pop(memory_id, None)
                numbers[change.number] = len(numbers) + 1
                yield replace(
                    kept,
                    number=numbers[change.number],
                    undoes=numbers.get(change.undoes, 0),
                    session=point.session(change.session),
                    put=tuple(replace(memory, session=point.session(memory.session)) for memory in kept.put),
                )

    def _part_of(self, change: Change) -> Change:
        before, count, mark = self._point.before, len(self._point.messages), change.mark
        whole = before.issuperset(range(mark.start, mark.end)) if mark else change.time < self._point.moment
        if whole or self._corrects(change):
            put = tuple(filter(self._point.holds, change.put))
            drop = change.drop
        else:
            gathers = mark or change.actor == "import" or change.action in ("attach", "detach")
            put = self._early_claims(change) if gathers else ()
            drop = () if change.put else change.drop
        return replace(
            change,
            reason=change.reason if whole else "",
            put=put,
            drop=drop,
            mark=Mark(mark.start, min(mark.end, count)) if mark and mark.start < count else None,
            hide=tuple(before.intersection(change.hide)),
            show=tuple(before.intersection(change.show)),
            settled=tuple(before.intersection(change.settled)),
            skipped=tuple(remark for remark in change.skipped if whole and remark.position in before),
            set_aside=tuple(remark for remark in change.set_aside if remark.position in before),
        )

    def _corrects(self, change: Change) -> bool:
        """A later correction or deletion of what the fork knows applies to it too. Later news does not."""
        return bool(change.actor == "user" or change.hide) and all(
            self._point.holds(memory)
            and (
                self._memories[memory.id] == self._ledger.before(change, memory.id)
                if memory.id in self._memories
                else memory.phase == "corrected"
            )
            for memory in change.put
        )

    def _early_claims(self, change: Change) -> tuple[Memory, ...]:
        """Of a batch that runs past the fork point, the claims whose every quote is before it.

        Summaries and descriptions have no such proof, so they stay behind.
        """
        succeeded = {target for memory in change.put for target in memory.targets("supersedes")}
        claims = [
            replace(memory, phase="current", end=None) if memory.id in succeeded else memory
            for memory in change.put
            if memory.is_claim and memory.evidence and self._point.holds(memory)
            if memory.id not in self._memories or memory.evidence != self._memories[memory.id].evidence
        ]
        named = {target for claim in claims for target in claim.targets("about")} - self._memories.keys()
        entities = [replace(node, text="", evidence=(), links=()) for node in change.put if node.id in named]
        behind = {memory.id for memory in change.put} - {memory.id for memory in (*claims, *entities)}
        behind -= self._memories.keys()
        claims = [replace(old, links=tuple(link for link in old.links if link.target not in behind)) for old in claims]
        return with_succession(self._memories, [*claims, *entities])
