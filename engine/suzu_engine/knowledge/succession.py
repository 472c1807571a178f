"""Which state of a slot holds now, and when the others held, whatever order they were learned in."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import zip_longest

from msgspec.structs import replace

from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.lookup import by_slot
from suzu_engine.knowledge.memory import Link, Memory, name_key

Slot = tuple[str, str, str]


def slot_of(memory: Memory) -> Slot | None:
    """States with the same slot succeed one another. A state without one stands alone."""
    if memory.kind != "state" or not memory.slot:
        return None
    return name_key(memory.subject), memory.world, name_key(memory.slot)


def order_of(state: Memory) -> tuple[date, float, int]:
    """By when it was said to hold, or by the start that a person gave it. Undated states come first.

    A start taken from the words is too rough: "I moved this year" must follow what was said in March.
    """
    said = state.learned.date() if state.learned else None
    is_quoted = state.evidence and not state.by_user
    day = (said or state.start if is_quoted else state.start or said) or date.min
    position = min(state.support, default=-1)
    return day, state.learned.timestamp() if state.learned else -math.inf, position


def slot_mates(ledger: Ledger, changed: Mapping[str, Memory | None]) -> dict[str, Memory]:
    """The part of a ledger that `with_succession` needs for a change to these memories."""
    before = [ledger.memories[key] for key in changed if key in ledger.memories]
    slots = {slot for memory in (*before, *changed.values()) if memory for slot in by_slot(memory)}
    mates = (mate for slot in sorted(slots) for mate in ledger.having(by_slot, slot))
    return {memory.id: memory for memory in (*mates, *before)}


def with_succession(
    memories: Mapping[str, Memory], put: Iterable[Memory], drop: Iterable[str] = ()
) -> tuple[Memory, ...]:
    """What a change must store for `put` and `drop`: `put`, and the states that gain or lose a successor by it.

    `memories` is the ledger before the change. Rejecting or dropping a state brings back the one it superseded.
    """
    changed = {memory.id: memory for memory in put}
    dropped = set(drop)
    before = [memories[key] for key in (*changed, *dropped) if key in memories]
    slots = {slot for memory in (*changed.values(), *before) if (slot := slot_of(memory))}
    if not slots:
        return tuple(changed.values())
    names = {name for _, _, name in slots}
    spellings = {name for name in {memory.slot for memory in memories.values()} if name_key(name) in names}
    after = {key: memory for key, memory in memories.items() if memory.slot in spellings} | changed
    # A state that was already over when it was told is linked to none of the others, and takes no part.
    succeeded = {target for memory in (*after.values(), *before) for target in memory.targets("supersedes")}
    chains: dict[Slot, list[Memory]] = {slot: [] for slot in slots}
    for state in after.values():
        is_linked = state.id in succeeded or state.targets("supersedes")
        takes_part = is_linked if state.phase == "superseded" else state.phase != "corrected"
        if takes_part and state.status == "live" and state.id not in dropped and (slot := slot_of(state)) in chains:
            chains[slot].append(state)
    for chain in chains.values():
        for state in _linked(sorted(chain, key=order_of), succeeded):
            if state != after[state.id]:
                changed[state.id] = state
    return tuple(changed.values())


def _linked(chain: list[Memory], succeeded: set[str]) -> Iterable[Memory]:
    members = {state.id for state in chain}
    previous: Memory | None = None
    for state, successor in zip_longest(chain, chain[1:]):
        links = tuple(link for link in state.links if link.relation != "supersedes" or link.target not in members)
        if previous:
            links += (Link("supersedes", previous.id),)
            if previous.phase == "superseded" and state.start and previous.end and not state.by_user:
                state = replace(state, start=max(state.start, min(previous.end, state.end or date.max)))
        if set(links) != set(state.links):
            state = replace(state, links=links)
        if successor and state.phase not in ("completed", "cancelled"):
            ended = max(successor.start or order_of(successor)[0], order_of(state)[0], state.start or date.min)
            state = replace(state, phase="superseded", end=ended if ended != date.min else None)
        elif state.phase == "superseded" and state.id in succeeded:
            state = replace(state, phase="current", end=None)
        yield (previous := state)
