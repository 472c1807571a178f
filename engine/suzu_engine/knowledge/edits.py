"""Changes that a person or a tool makes to memories: any number of steps, then one commit."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.change import Actor, Change
from suzu_engine.knowledge.draft import Draft
from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.lookup import by_slot
from suzu_engine.knowledge.memory import ASSISTANT, USER, Link, Memory, name_key, new_id, unique
from suzu_engine.knowledge.merging import rename
from suzu_engine.knowledge.succession import order_of, slot_mates, slot_of, with_succession

MAX_MEMORY_CHARACTERS = 20_000

WORDING = frozenset(
    {
        "text",
        "title",
        "category",
        "subject",
        "slot",
        "phase",
        "world",
        "start",
        "end",
        "entity_type",
        "aliases",
        "section",
    }
)
"""What a memory says. Once the user has set any of it, only the user may change it."""
HANDLING = frozenset({"pinned", "recall_only", "ongoing_until", "cues", "evidence", "links", "basis"})
_PROPOSED = ("text", "phase", "end")
"""What a proposal may change in its target."""


class Editor:
    def __init__(
        self, ledger: Ledger, session: str, actor: Actor, now: datetime, derived: Mapping[str, Memory] | None = None
    ) -> None:
        """`derived` holds nodes of the outline, which enter the ledger when they are first edited."""
        self._session = session
        self._actor = actor
        self._now = now
        self.draft = Draft(ledger, derived or {})

    def commit(self, action: str, reason: str = "", **effects: Any) -> Change:
        """Commit the draft. `effects` are further fields of the Change, such as `hide`."""
        after, ledger = self.draft.after, self.draft.ledger
        drop = tuple(key for key, memory in after.items() if memory is None)
        with ledger.mutex:
            put = with_succession(slot_mates(ledger, after), filter(None, after.values()), drop)
            for memory in put:
                before = self.draft.find(memory.id)
                if before and before.is_current and not memory.is_current:
                    self._check_may_reword(before)
            put = put if effects.get("undoes") else tuple(map(self._as_discreet, put))
        change = Change(
            time=self._now,
            actor=self._actor,
            action=action,
            session=self._session,
            reason=reason,
            put=put,
            drop=drop,
            **effects,
        )
        return ledger.commit(change, self.draft.seen)

    def remember(self, text: str, *, supersedes: str = "", **fields: Any) -> Memory:
        by_user = self._actor == "user"
        blank = Memory(
            id=new_id(),
            kind=fields.pop("kind", "state"),
            text="",
            session=self._session,
            basis="manual" if by_user else "said",
            learned=self._now,
            by_user=by_user,
        )
        memory = _with(blank, {"text": text, **fields})
        self.draft.put(memory)
        if supersedes:
            self.supersede(supersedes, memory.id)
        return self.draft.get(memory.id)

    def edit(self, memory_id: str, **fields: Any) -> Memory:
        before = self.draft.get(memory_id)
        after = _with(before, fields)
        has_ended = after.end and after.end != before.end and after.end <= self._now.date()
        if has_ended and after.kind == "state" and after.is_current and "phase" not in fields:
            after = replace(after, phase="superseded")
        if any(getattr(before, name) != getattr(after, name) for name in WORDING):
            self._check_may_reword(before)
            after = replace(after, by_user=before.by_user or self._actor == "user")
        if after.text != before.text and after.is_claim:
            # The short form and the cues spelled the old claim, and would keep it findable.
            after = replace(
                after, **{name: blank for name, blank in (("title", ""), ("cues", ())) if name not in fields}
            )
        if after.title != before.title and after.is_named:
            after = rename(self.draft, before, after)
        self.draft.put(after)
        return after

    def supersede(self, old_id: str, successor_id: str = "") -> None:
        """Close a state, which stays as history."""
        old = self.draft.get(old_id)
        self._check_may_reword(old)
        ended = self._now.date()
        if successor_id:
            if successor_id == old_id:
                raise SuzuError("A memory cannot supersede itself. Name another.")
            successor = self.draft.get(successor_id)
            ended = successor.start or (successor.learned or self._now).date()
            # What gives way to something no newer than itself was not true in its time.
            if old_id in successor.targets("corrects") or order_of(successor) < order_of(old):
                others = (link for link in successor.links if link.target != old_id)
                self.draft.put(replace(successor, links=(*others, Link("corrects", old_id))))
                self.draft.put(replace(old, phase="corrected"))
                return
            links = unique((*successor.links, Link("supersedes", old_id)))
            self.draft.put(replace(successor, links=links, slot=successor.slot or old.slot))
        self.draft.put(replace(old, phase="superseded", end=max(ended, old.start or ended)))

    def accept(self, memory_id: str) -> None:
        """The user vouches for it: it goes live, and takes the place of what it was in conflict with."""
        memory = self.draft.get(memory_id)
        if memory.status == "live":
            raise SuzuError(f"Memory {memory_id} is live already. `suzu review list` shows what waits.")
        target = self.draft.find(memory.proposal_for) if memory.proposal_for else None
        if target and not any(link.target == target.id for link in memory.links):
            self.draft.drop(memory_id)
            memory = self._as_proposed(target, memory)
        elif memory.kind == "state":
            memory = self._kept_in_order(memory)
        accepted = replace(memory, status="live", concern=None, note="", proposal_for="", by_user=True)
        if not accepted.support:
            accepted = replace(accepted, basis="manual")
        self.draft.put(accepted)
        for relation in ("supersedes", "corrects", "contradicts"):
            for old in map(self.draft.find, accepted.targets(relation)):
                if old and old.is_current:
                    self.supersede(old.id, accepted.id)

    def reject(self, memory_id: str) -> None:
        """It leaves recall, and what it had replaced holds again."""
        memory = self.draft.get(memory_id)
        self.draft.put(
            replace(memory, status="rejected", pinned=False, by_user=memory.by_user or self._actor == "user")
        )
        if memory.is_current:
            for old in map(self.draft.find, (*memory.targets("supersedes"), *memory.targets("corrects"))):
                if old and old.phase in ("superseded", "corrected"):
                    self.draft.put(replace(old, phase="current", end=None))

    def _as_discreet(self, memory: Memory) -> Memory:
        """A new address is as private as the old: a state that goes live takes over its forerunner's recall-only."""
        stored = self.draft.seen[memory.id]
        if memory.status != "live" or (stored and stored.status != "review") or memory.pinned:
            return memory
        forerunners = map(self.draft.find, memory.targets("supersedes"))
        return replace(memory, recall_only=True) if any(old and old.recall_only for old in forerunners) else memory

    def _as_proposed(self, target: Memory, proposal: Memory) -> Memory:
        """Only what the proposal changes is taken, so that the target's handling and later edits stand."""
        versions = self.draft.ledger.versions
        made, first = versions[proposal.id][0]
        earlier = (old for change, old in reversed(versions[target.id]) if old and change.number <= made.number)
        base, first = next(earlier, target), first or proposal
        names = [name for name in _PROPOSED if getattr(first, name) != getattr(base, name)]
        names += [name for name in WORDING if getattr(proposal, name) != getattr(first, name)]  # Edited in review.
        return replace(
            target,
            **{name: getattr(proposal, name) for name in names},
            evidence=unique((*target.evidence, *proposal.evidence)),
            links=unique((*target.links, *proposal.links)),
            ongoing_until=None if proposal.phase in ("completed", "cancelled") else target.ongoing_until,
        )

    def _kept_in_order(self, state: Memory) -> Memory:
        """Once it is the user's, it is ordered by its start. A rough one must not put it before what it follows."""
        mates = (mate for mate in self.draft.having(by_slot, name_key(state.slot)) if slot_of(mate) == slot_of(state))
        earlier = [order_of(mate)[0] for mate in mates if mate.status == "live" and order_of(mate) < order_of(state)]
        if not (earlier and state.start and state.end is None):
            return state
        return replace(state, start=max(state.start, *earlier))

    def _check_may_reword(self, memory: Memory) -> None:
        if memory.by_user and self._actor != "user":
            raise SuzuError(f"The user wrote memory {memory.id}, so only the user can change it, in the workbench.")


def _with(memory: Memory, fields: Mapping[str, Any]) -> Memory:
    """The memory with some fields changed, checked as a stored one is. Dates may be ISO text."""
    if unknown := fields.keys() - WORDING - HANDLING:
        raise SuzuError(f"A memory has no field {min(unknown)!r} to set. There are: {', '.join(sorted(WORDING))}.")
    try:
        after = msgspec.convert(msgspec.to_builtins(replace(memory, **fields)), Memory)
    except (msgspec.ValidationError, TypeError) as error:
        raise SuzuError(f"Bad value for a memory: {error}. Correct it and try again.") from None
    role = name_key(after.subject) or USER
    subject = role if role in (USER, ASSISTANT) else after.subject.strip()
    after = replace(after, text=after.text.strip(), title=after.title.strip(), subject=subject)
    if not (after.text if after.is_claim else after.label):
        raise SuzuError("A memory cannot be empty. Give its text.")
    if len(after.text) + len(after.title) > MAX_MEMORY_CHARACTERS:
        raise SuzuError(
            f"A memory holds at most {MAX_MEMORY_CHARACTERS:,} characters. Split it, or import it as a chat."
        )
    if after.start and after.end and after.end < after.start:
        raise SuzuError(f"A memory cannot end ({after.end}) before it starts ({after.start}).")
    return after
