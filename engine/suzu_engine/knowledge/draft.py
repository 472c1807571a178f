"""New versions of some memories, and the versions that they were made from."""

from collections.abc import Mapping

from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.lookup import KeysOf, Lookups, by_name, matching
from suzu_engine.knowledge.memory import Memory, Named, name_key, named_id


class Draft:
    def __init__(self, ledger: Ledger, derived: Mapping[str, Memory]) -> None:
        self.ledger = ledger
        self._derived = derived
        self.seen: dict[str, Memory | None] = {}
        """The commit is refused if any of these has changed meanwhile."""
        self.after: dict[str, Memory | None] = {}
        self._lookups = Lookups(self.after.values)

    def find(self, memory_id: str) -> Memory | None:
        stored = self.seen.setdefault(memory_id, self.ledger.memories.get(memory_id))
        return self.after.get(memory_id, stored or self._derived.get(memory_id))

    def get(self, memory_id: str) -> Memory:
        return self.find(memory_id) or self.ledger.require(memory_id)

    def having(self, keys_of: KeysOf, key: str) -> list[Memory]:
        ids = (*(memory.id for memory in self.ledger.having(keys_of, key)), *self._lookups.ids(keys_of, key))
        return matching(map(self.find, dict.fromkeys(ids)), keys_of, key)

    def id_named(self, kind: Named, name: str) -> str:
        """The entity or topic with this title, or else with this alias, or else the id that a new one gets."""
        key = name_key(name)
        nodes = [node for node in self.having(by_name, key) if node.kind == kind]
        nodes.sort(key=lambda node: name_key(node.title) == key)
        return nodes[-1].id if nodes else named_id(kind, name)

    def put(self, memory: Memory) -> None:
        self.find(memory.id)
        self.after[memory.id] = memory
        self._lookups.add(memory)

    def drop(self, memory_id: str) -> None:
        self.find(memory_id)
        self.after[memory_id] = None
