"""Finding memories by something other than their id, at a cost that does not grow with the library.

Each `by_` function gives a memory's keys. Pass one to `having`, on a ledger or a draft.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from suzu_engine.knowledge.memory import Memory, name_key

KeysOf = Callable[[Memory], Collection[str]]


def by_slot(memory: Memory) -> Collection[str]:
    return (name_key(memory.slot),) if memory.slot else ()


def by_text(memory: Memory) -> Collection[str]:
    return (memory.text.casefold(),) if memory.is_claim else ()


def by_subject(memory: Memory) -> Collection[str]:
    return (name_key(memory.subject),) if memory.is_claim else ()


def by_name(memory: Memory) -> Collection[str]:
    return [name_key(name) for name in (memory.title, *memory.aliases)] if memory.is_named else ()


def by_target(memory: Memory) -> Collection[str]:
    targets = [link.target for link in memory.links]
    return [*targets, memory.proposal_for] if memory.proposal_for else targets


def by_verdict(memory: Memory) -> Collection[str]:
    """The claims that somebody has ruled on: `rejected`, or else `by_user`."""
    if not memory.is_claim:
        return ()
    return ("rejected",) if memory.status == "rejected" else ("by_user",) if memory.by_user else ()


class Lookups:
    """An index is built when it is first asked for. It only grows, so `matching` must check what it gives."""

    def __init__(self, memories: Callable[[], Iterable[Memory | None]]) -> None:
        self._memories = memories
        self._indexes: dict[KeysOf, defaultdict[str, dict[str, None]]] = {}

    def ids(self, keys_of: KeysOf, key: str) -> list[str]:
        if keys_of not in self._indexes:
            self._indexes[keys_of] = defaultdict(dict)
            for memory in filter(None, self._memories()):
                self._enter(keys_of, memory)
        return list(self._indexes[keys_of].get(key, ()))

    def add(self, memory: Memory) -> None:
        for keys_of in self._indexes:
            self._enter(keys_of, memory)

    def _enter(self, keys_of: KeysOf, memory: Memory) -> None:
        for key in keys_of(memory):
            self._indexes[keys_of][key][memory.id] = None


def matching(memories: Iterable[Memory | None], keys_of: KeysOf, key: str) -> list[Memory]:
    return [memory for memory in memories if memory and key in keys_of(memory)]
