"""Choosing the existing memories that a batch may bear on."""

from collections.abc import Callable, Iterable
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.memory import Memory, episode_id, name_key
from suzu_engine.maintenance.batches import Batch

Related = Callable[[str, int], list[Memory]]
"""The live claims that share words with a text, best first, up to a limit."""

_MOST_CLAIMS = 80
_FEWEST_CLAIMS = 30
_MOST_ENTITIES = 60
_MOST_TOPICS = 40
_MESSAGES_A_QUERY = 4
_RELATED_A_QUERY = 6
# "I moved to Leeds" shares no word with "lives in York", so such states are shown whatever is said.
_STANDING = ("identity", "condition", "goal", "relationship", "habit")


class Known(NamedTuple):
    """Each list has the most useful first."""

    claims: list[Memory]
    entities: list[Memory]
    topics: list[Memory]
    episodes: list[Memory]

    def halved(self) -> "Known":
        return Known(*(memories[: len(memories) // 2] for memories in self))


NOTHING_KNOWN = Known([], [], [], [])


def known_for(batch: Batch, ledger: Ledger, related: Related) -> Known:
    with ledger.mutex:
        hidden = set(ledger.hidden)
        memories = dict(ledger.memories)

    def sendable(found: Iterable[Memory | None], most: int) -> list[Memory]:
        kept = (
            memory
            for memory in dict.fromkeys(found)
            if memory and memory.status == "live" and memory.phase != "corrected"
            if not (hidden and _rests_on(memory, hidden))
        )
        return list(islice(kept, most))

    said = [message.text for message in batch.messages if message.role == "user"]
    queries = ("\n".join(said[at : at + _MESSAGES_A_QUERY]) for at in range(0, len(said), _MESSAGES_A_QUERY))
    by_words = _in_turn(related(query, _RELATED_A_QUERY) for query in queries)
    newest = list(reversed(memories.values()))
    states = [memory for memory in newest if memory.kind == "state" and memory.is_current]
    standing = _in_turn(
        [state for state in states if state.category == category][:_MOST_CLAIMS] for category in _STANDING
    )
    most = min(_FEWEST_CLAIMS + len(said), _MOST_CLAIMS)
    claims = sendable(chain(_in_turn((by_words, standing)), states[:most]), most)

    text = name_key(" ".join(message.text for message in batch.messages))
    entities = (memory for memory in newest if memory.kind == "entity")
    named = (entity for entity in entities if any(name_key(name) in text for name in (entity.title, *entity.aliases)))
    linked = [memories.get(target) for claim in claims for target in claim.targets("in_topic")]
    return Known(
        claims,
        sendable(named, _MOST_ENTITIES),
        sendable(chain(linked, (memory for memory in newest if memory.kind == "topic")), _MOST_TOPICS),
        sendable((memories.get(episode_id(sitting.span[0])) for sitting in batch.sittings), len(batch.sittings)),
    )


def _rests_on(memory: Memory, positions: set[int]) -> bool:
    if memory.span and any(min(memory.span) <= position <= max(memory.span) for position in positions):
        return True
    return any(evidence.position in positions for evidence in memory.evidence)


def _in_turn(lists: Iterable[list[Memory]]) -> list[Memory]:
    """The first of each list, then the second of each, and so on."""
    return [memory for rank in zip_longest(*lists) for memory in rank if memory]
