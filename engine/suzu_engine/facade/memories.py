"""Reading, reviewing and correcting memories."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import msgspec

from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.knowledge.change import Actor, Change
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.ledger import CHANGED_MEANWHILE, Ledger, Version, ledger_of
from suzu_engine.knowledge.memory import Category, Evidence, Kind, Memory, Status, name_key, unique
from suzu_engine.knowledge.merging import merge, split
from suzu_engine.knowledge.undo import last_undoable, undo
from suzu_engine.store.messages import Message

MOST_QUOTES = 50


class Quote(msgspec.Struct, frozen=True):
    evidence: Evidence
    message: Message


class Detail(msgspec.Struct, frozen=True):
    memory: Memory
    quotes: list[Quote]
    """The newest MOST_QUOTES, for and against, in the order said."""
    versions: list[Version]
    """Oldest first."""
    replaces: list[Memory]
    """What it supersedes, corrects or contradicts; in review, what accepting it would replace."""


class Edit(msgspec.Struct, frozen=True):
    before: Memory | None
    after: Memory | None


class AuditEntry(msgspec.Struct, frozen=True):
    change: Change
    edits: list[Edit]
    undone: bool


class SetAside(msgspec.Struct, frozen=True):
    message: Message
    reason: str


class Memories(Part):
    """Every method that writes commits one change, which `undo` takes back."""

    def find(
        self,
        session: str,
        text: str = "",
        *,
        kind: Kind | None = None,
        category: Category | None = None,
        status: Status | None = "live",
    ) -> list[Memory]:
        """The memories that match, newest first. `text` is a plain substring, in any case.

        Asking for episodes, topics or entities also gives those found without a model, the best connected first.
        """
        wanted = name_key(text)
        outlined = kind in ("episode", "topic", "entity") and status == "live"
        memories = self._engine.graph.get(session).memories.values() if outlined else self._ledger(session).all()[::-1]
        return [
            memory
            for memory in memories
            if kind in (None, memory.kind)
            and category in (None, memory.category)
            and status in (None, memory.status)
            and (not wanted or wanted in memory.search_key)
        ]

    def get(self, session: str, memory_id: str) -> Memory:
        """A stored memory, or a node of the outline."""
        return self._editor(session, "user", memory_id).draft.get(memory_id)

    def detail(self, session: str, memory_id: str) -> Detail:
        """A memory with its quotes, its versions and what it replaces."""
        memory, ledger = self.get(session, memory_id), self._ledger(session)
        evidence = sorted(memory.evidence, key=lambda evidence: evidence.position)[-MOST_QUOTES:]
        messages = {
            said.position: said for said in self._engine.transcript.read(session, {e.position for e in evidence})
        }
        replaced = [link.target for link in memory.links if link.relation in ("supersedes", "corrects", "contradicts")]
        return Detail(
            memory,
            [Quote(span, messages[span.position]) for span in evidence if span.position in messages],
            list(ledger.versions.get(memory_id, ())),
            [old for key in dict.fromkeys((memory.proposal_for, *replaced)) if (old := ledger.memories.get(key))],
        )

    def citing(self, session: str, position: int) -> list[Memory]:
        """The memories, live or in review, that quote a message."""
        ledger = self._ledger(session)
        with ledger.mutex:
            cited = [ledger.memories[key] for key in ledger.citations.get(position, ())]
        return [memory for memory in cited if memory.status != "rejected"]

    def waiting(self, session: str) -> list[Memory]:
        """The memories in review, oldest first."""
        return self.find(session, status="review")[::-1]

    def set_aside(self, session: str) -> list[SetAside]:
        """The messages in review. `maintenance.retry` and `maintenance.skip` settle them."""
        reasons = dict(self._ledger(session).set_aside)
        return [SetAside(said, reasons[said.position]) for said in self._engine.transcript.read(session, reasons)]

    def audit(self, session: str, *, limit: int = 100, before: int | None = None) -> list[AuditEntry]:
        """Changes, newest first; `before` is a change's number, to page on from."""
        ledger = self._ledger(session)
        changes = (change for change in reversed(ledger.changes) if before is None or change.number < before)
        return [
            AuditEntry(
                change,
                [Edit(ledger.before(change, after.id), after) for after in change.put]
                + [Edit(ledger.before(change, key), None) for key in change.drop],
                change.number in ledger.undone,
            )
            for change in islice(changes, limit)
        ]

    def remember(self, session: str, text: str, *, actor: Actor = "user", reason: str = "", **fields: Any) -> Memory:
        """Add a memory. `fields` are Memory's, and `supersedes` names a state that it replaces."""
        self._store.update_session(session, lambda record: record)
        editor = self._editor(session, actor)
        memory = editor.remember(text, **fields)
        editor.commit("remember", reason)
        return self.get(session, memory.id)

    def edit(
        self,
        session: str,
        memory_id: str,
        *,
        actor: Actor = "user",
        reason: str = "",
        base: Memory | None = None,
        **fields: Any,
    ) -> Change:
        """Change some fields. The user's edit of a memory in review also accepts it.

        With the `base` that an editor began from, a field changed elsewhere meanwhile raises Conflict.
        """
        editor = self._editor(session, actor, memory_id)
        current = editor.draft.get(memory_id)
        if base and any(getattr(base, name, None) != getattr(current, name, None) for name in fields):
            raise Conflict(CHANGED_MEANWHILE)
        if editor.edit(memory_id, **fields).status == "review" and actor == "user":
            editor.accept(memory_id)
        return editor.commit("edit", reason)

    def edit_all(self, session: str, memory_ids: Sequence[str], **fields: Any) -> Change:
        """Give several memories the same handling, such as `pinned`, in one change."""
        editor = self._editor(session, "user", *memory_ids)
        for memory_id in memory_ids:
            editor.edit(memory_id, **fields)
        return editor.commit("edit")

    def accept(self, session: str, memory_ids: Sequence[str], *, reason: str = "") -> Change:
        """Make claims live, in the place of what they were in conflict with."""
        editor = self._editor(session, "user")
        for memory_id in unique(memory_ids):
            editor.accept(memory_id)
        return editor.commit("accept", reason)

    def reject(self, session: str, memory_ids: Sequence[str], *, actor: Actor = "user", reason: str = "") -> Change:
        """Keep memories out of recall. A state that one had replaced holds again."""
        editor = self._editor(session, actor, *memory_ids)
        for memory_id in memory_ids:
            editor.reject(memory_id)
        return editor.commit("reject", reason)

    def merge(self, session: str, keep_id: str, other_ids: Sequence[str], *, reason: str = "") -> Change:
        """Entities, topics or claims. The kept one gains the others' names, quotes and links."""
        editor = self._editor(session, "user", keep_id, *other_ids)
        merge(editor.draft, keep_id, other_ids)
        return editor.commit("merge", reason)

    def split(self, session: str, entity_id: str, name: str, memory_ids: Sequence[str] = ()) -> Change:
        """Make `name` an entity of its own, taking the given memories, or else those that use the name."""
        editor = self._editor(session, "user", entity_id)
        split(editor.draft, entity_id, name, memory_ids)
        return editor.commit("split")

    def undo(self, session: str, number: int | None = None) -> Change:
        """Take back a change; by default the last one that a person or a tool made. Returns the change taken back."""
        ledger = self._ledger(session)
        change = last_undoable(ledger, session) if number is None else ledger.change(number)
        if change is None:
            raise SuzuError(f"There is no change {number}. `suzu audit` lists them.")
        undo(self._editor(session, "user"), change)
        return change

    def _ledger(self, session: str) -> Ledger:
        return ledger_of(self._library(session))

    def _editor(self, session: str, actor: Actor, *memory_ids: str) -> Editor:
        ledger = self._ledger(session)
        # The outline costs a pass over the archive, so it is only built for ids that could be in it.
        unstored = any(key not in ledger.memories and key[:1] != "k" for key in memory_ids)
        derived = self._engine.graph.get(session).memories if unstored else None
        return Editor(ledger, session, actor, self._now(), derived)
