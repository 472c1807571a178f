"""Moving a session's messages and memories from one library to another. Each step can be repeated safely."""

from datetime import datetime
from itertools import islice
from typing import Literal, NamedTuple

from msgspec.structs import replace

from suzu_engine.knowledge.change import Change, Mark, Remark
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Link, Memory, episode_id, unique
from suzu_engine.knowledge.succession import with_succession
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.store import Progress

_MESSAGES_AT_ONCE = 5000


class Share(NamedTuple):
    """What in a library is one session's."""

    positions: list[int]
    memories: dict[str, Memory]
    common: set[str]
    """Those of the memories that the library's other sessions have a part in too."""


def share_of(library: Library, session: str) -> Share:
    """A claim is the session's if it was made there or quotes nothing else; a name or topic goes with its claims."""
    positions = library.view(Archive).positions(session).tolist()
    own, everything = set(positions), ledger_of(library).all()
    ours: set[str] = set()
    theirs: set[str] = set()
    for memory in everything:
        rests_on = memory.span or memory.support
        inside = [position in own for position in rests_on]
        mine = memory.session == session or (bool(inside) and all(inside))
        nodes = [memory.id, *memory.targets("about"), *memory.targets("in_topic")]
        if mine:
            ours.update(nodes)
        if not mine or not all(inside):
            theirs.update(nodes)
    return Share(positions, {memory.id: memory for memory in everything if memory.id in ours}, ours & theirs)


class Move:
    def __init__(
        self, session: str, source: Library, target: Library, action: Literal["attach", "detach"], now: datetime
    ) -> None:
        self._session = session
        self._source, self._target = source, target
        self._change = Change(time=now, actor="user", action=action, session=session)
        self._moved: dict[int, int] = {}

    def carry(self, progress: Progress) -> Share:
        """Give the target what it lacks, maintenance's progress included, so that nothing is paid for twice."""
        share = share_of(self._source, self._session)
        self._copy_messages([position for position in share.positions if position not in self._moved], progress)
        source, target = ledger_of(self._source), ledger_of(self._target)
        succeeded = {old for memory in source.all() for old in memory.targets("supersedes")}
        succeeded -= {old for memory in share.memories.values() for old in memory.targets("supersedes")}
        put = []
        for memory in share.memories.values():
            if memory.phase == "superseded" and memory.id in succeeded:  # Its successor stays behind.
                memory = replace(memory, phase="current", end=None)
            carried = self._carried(memory, share)
            there = carried and target.memories.get(carried.id)
            if carried and there:
                newer = source.versions[memory.id][-1].change.time >= target.versions[there.id][-1].change.time
                carried = _joined(carried, there) if newer and there.is_claim else _joined(there, carried)
            if carried and carried != there:
                put.append(carried)

        hidden = {there for here, there in self._moved.items() if here in source.hidden}
        waiting = (there for here, there in self._moved.items() if here >= source.marks.get(self._session, 0))
        done = min(waiting, default=max(self._moved.values(), default=-1) + 1)
        start = target.marks.get(self._session, 0)
        change = replace(
            self._change,
            put=with_succession(target.memories, put),
            hide=tuple(sorted(hidden - target.hidden)),
            show=tuple(sorted(target.hidden.intersection(self._moved.values()) - hidden)),
            mark=Mark(start, done) if done > start else None,
            set_aside=tuple(
                Remark(self._moved[here], reason) for here, reason in source.set_aside.items() if here in self._moved
            ),
        )
        if change != self._change:
            target.commit(change)
        return share

    def withdraw(self, share: Share) -> None:
        """Take the session's share out of the source's recall. Its logs keep the bytes, as after any change."""
        source = ledger_of(self._source)
        drop = tuple(key for key in share.memories if key not in share.common)
        change = replace(
            self._change,
            put=with_succession(source.memories, (), drop),
            drop=drop,
            hide=tuple(position for position in share.positions if position not in source.hidden),
            settled=tuple(position for position in source.set_aside if position in self._moved),
        )
        if change != self._change:
            source.commit(change)

    def _copy_messages(self, positions: list[int], progress: Progress) -> None:
        source, target = self._source.view(Archive), self._target.view(Archive)
        remaining = iter(positions)
        while batch := list(islice(remaining, _MESSAGES_AT_ONCE)):
            progress(len(self._moved), len(positions))
            messages = source.read(batch)
            added = {message.id: message.position for message in target.append(messages)}
            present = target.rows()["present"]
            for message in messages:
                there = added[message.id] if message.id in added else target.find(message.session, message.id)
                if there is not None and present[there]:
                    self._moved[message.position] = there

    def _carried(self, memory: Memory, share: Share) -> Memory | None:
        """The memory as the target should hold it, with nothing in it that stays behind."""
        moved = self._moved
        if memory.span and not all(position in moved for position in memory.span):
            return None
        if memory.id in share.common and not memory.is_claim:
            memory = replace(memory, text="", aliases=(), cues=())
        targets = ((link.relation, self._id_there(link.target, share)) for link in memory.links)
        return replace(
            memory,
            id=self._id_there(memory.id, share),
            evidence=tuple(
                replace(span, position=moved[span.position]) for span in memory.evidence if span.position in moved
            ),
            links=tuple(Link(relation, target) for relation, target in targets if target),
            span=(moved[memory.span[0]], moved[memory.span[1]]) if memory.span else None,
            proposal_for=self._id_there(memory.proposal_for, share),
        )

    def _id_there(self, memory_id: str, share: Share) -> str:
        """Empty for what stays behind. An episode is named by its first message, whose position changes."""
        if memory_id[:1] == "e" and memory_id[1:].isdecimal():
            first = self._moved.get(int(memory_id[1:]))
            return "" if first is None else episode_id(first)
        return memory_id if memory_id in share.memories else ""


def _joined(kept: Memory, other: Memory) -> Memory:
    return replace(
        kept,
        evidence=unique((*kept.evidence, *other.evidence)),
        links=unique((*kept.links, *other.links)),
        aliases=unique((*kept.aliases, *other.aliases)),
    )
