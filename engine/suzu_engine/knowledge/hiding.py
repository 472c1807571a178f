"""What a tool may not touch, and what its delete takes out of recall. That stays in both logs, so it can be undone."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.lookup import by_target
from suzu_engine.knowledge.memory import Evidence, Memory, name_key
from suzu_engine.knowledge.mentions import speaks_of
from suzu_engine.store.archive import Archive


def set_by_user(ledger: Ledger, memory: Memory, field: str) -> bool:
    """Whether the user gave a field the value that it has now."""
    value = getattr(memory, field)
    setter = None
    for change, version in reversed(ledger.versions.get(memory.id, ())):
        if version is None or getattr(version, field) != value:
            break
        setter = change
    return setter is not None and setter.actor == "user"


def is_users(ledger: Ledger, memory: Memory) -> bool:
    return memory.by_user or (memory.pinned and set_by_user(ledger, memory, "pinned"))


def check_removable(ledger: Ledger, memory: Memory) -> None:
    if is_users(ledger, memory):
        raise SuzuError(
            f"The user wrote or pinned memory {memory.id}, so only the user can remove it, in the workbench."
        )


def overruled(ledger: Ledger, text: str, evidence: Evidence) -> Memory | None:
    """The memory through which the user has already corrected or rejected such a claim from the same words."""
    with ledger.mutex:
        for memory in map(ledger.memories.__getitem__, ledger.citations.get(evidence.position, ())):
            same_words = any(
                span.position == evidence.position and span.start < evidence.end and evidence.start < span.end
                for span in memory.evidence
            )
            stands = memory.status == "live" and name_key(memory.text) == name_key(text)
            if memory.is_claim and memory.by_user and same_words and not stands:
                versions = (version.memory for version in ledger.versions[memory.id])
                if any(old and speaks_of(text, old) for old in versions):
                    return memory
    return None


def sources_of(ledger: Ledger, memory: Memory) -> set[int]:
    """The messages that any version of a memory has quoted."""
    versions = (version.memory for version in ledger.versions.get(memory.id, ()))
    return {position for old in versions if old for position in old.support}


def with_replies(archive: Archive, positions: Iterable[int]) -> set[int]:
    """The messages, and what the assistant answered to each, since an answer tends to repeat what it was told."""
    timeline, rows = archive.timeline(), archive.rows()
    found = {position for position in positions if position < len(timeline.places) and timeline.places[position] >= 0}
    for position in list(found):
        for later in timeline.positions[timeline.places[position] + 1 :] if rows["user"][position] else ():
            if rows["user"][later] or rows["thread"][later] != rows["thread"][position]:
                break
            found.add(int(later))
    return found


def resting_on(ledger: Ledger, positions: set[int]) -> list[Memory]:
    """The claims that have no support outside these messages and those hidden already."""
    with ledger.mutex:
        keys = dict.fromkeys(key for position in sorted(positions) for key in ledger.citations.get(position, ()))
        return [
            memory
            for memory in map(ledger.memories.__getitem__, keys)
            if memory.is_claim and memory.status != "rejected"
            if memory.support & positions and memory.support - positions <= ledger.hidden
        ]


def withdrawn(ledger: Ledger, memories: list[Memory], positions: set[int]) -> tuple[Memory, ...]:
    """The memories rejected, with the names that only they used and the summaries that may retell them.

    What they had superseded stays closed: forgetting the new address does not move anyone back.
    """
    put = [replace(memory, status="rejected", pinned=False) for memory in memories]
    gone = {memory.id for memory in memories}
    named = {link.target for memory in memories for link in memory.links if link.relation in ("about", "in_topic")}
    users = ((key, memory) for key in named for memory in ledger.having(by_target, key))
    in_use = {key for key, memory in users if memory.is_claim and memory.status == "live" and memory.id not in gone}
    hidden = sorted(positions)
    for node in ledger.all():
        if node.is_claim or node.by_user or node.status != "live":
            continue
        retells = node.span and bisect_left(hidden, min(node.span)) < bisect_right(hidden, max(node.span))
        if retells or (node.id in named and node.id not in in_use):
            put.append(replace(node, status="rejected"))
        elif node.id in named and node.text:
            put.append(replace(node, text=""))
    return tuple(put)
