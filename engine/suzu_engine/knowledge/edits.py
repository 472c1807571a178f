"""Changes that a person or a tool makes to memories: any number of steps, then one commit."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.change import Actor, Change
from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.memory import Link, Memory, name_key, named_id, new_id
from suzu_engine.knowledge.succession import order_of, with_succession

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


class Draft:
    """New versions of some memories, and the versions that they were made from."""

    def __init__(self, ledger: Ledger, derived: Mapping[str, Memory]) -> None:
        self.ledger = ledger
        self._derived = derived
        self.seen: dict[str, Memory | None] = {}
        self.after: dict[str, Memory | None] = {}

    def find(self, memory_id: str) -> Memory | None:
        stored = self.seen.setdefault(memory_id, self.ledger.memories.get(memory_id))
        return self.after.get(memory_id, stored or self._derived.get(memory_id))

    def get(self, memory_id: str) -> Memory:
        return self.find(memory_id) or self.ledger.require(memory_id)

    def all(self) -> list[Memory]:
        versions = {memory.id: memory for memory in self.ledger.all()} | self.after
        return [memory for memory in versions.values() if memory]

    def put(self, memory: Memory) -> None:
        self.find(memory.id)
        self.after[memory.id] = memory

    def drop(self, memory_id: str) -> None:
        self.find(memory_id)
        self.after[memory_id] = None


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
            put = with_succession(ledger.memories, filter(None, after.values()), drop)
            for memory in put:
                before = self.draft.find(memory.id)
                if before and before.is_current and not memory.is_current:
                    self._check_may_reword(before)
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
        if any(getattr(before, name) != getattr(after, name) for name in WORDING):
            self._check_may_reword(before)
            after = replace(after, by_user=before.by_user or self._actor == "user")
        if after.text != before.text and after.is_claim:
            # The short form and the cues spelled the old claim, and would keep it findable.
            after = replace(
                after, **{name: blank for name, blank in (("title", ""), ("cues", ())) if name not in fields}
            )
        if after.title != before.title and after.kind in ("entity", "topic"):
            after = replace(after, aliases=_names(after.title, (*after.aliases, before.title)))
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
            links = _unique((*successor.links, Link("supersedes", old_id)))
            self.draft.put(replace(successor, links=links, slot=successor.slot or old.slot))
        self.draft.put(replace(old, phase="superseded", end=max(ended, old.start or ended)))

    def accept(self, memory_id: str) -> None:
        """The user vouches for it: it goes live, and takes the place of what it was in conflict with."""
        memory = self.draft.get(memory_id)
        if memory.status == "live":
            raise SuzuError(f"Memory {memory_id} is live already. `suzu review list` shows what waits.")
        target = self.draft.find(memory.proposal_for) if memory.proposal_for else None
        accepted = replace(memory, status="live", concern=None, note="", proposal_for="", by_user=True)
        if not any(evidence.stance == "for" for evidence in accepted.evidence):
            accepted = replace(accepted, basis="manual")
        if target and not any(link.target == target.id for link in accepted.links):
            self.draft.drop(memory_id)
            accepted = replace(
                accepted,
                id=target.id,
                evidence=_unique((*target.evidence, *accepted.evidence)),
                links=_unique((*target.links, *accepted.links)),
                pinned=target.pinned,
            )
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

    def merge(self, keep_id: str, other_ids: Sequence[str]) -> None:
        """Two names for one thing, or two statements of one claim, become one memory."""
        keep = self.draft.get(keep_id)
        others = [self.draft.get(other) for other in dict.fromkeys(other_ids) if other != keep_id]
        if not others or any(other.kind != keep.kind and not (other.is_claim and keep.is_claim) for other in others):
            raise SuzuError("Merging takes two or more different memories of one kind.")
        names = [] if keep.is_claim else [name for other in others for name in (other.title, *other.aliases)]
        merged = replace(
            keep,
            text=keep.text or next((other.text for other in others if other.text), ""),
            aliases=_names(keep.title, (*keep.aliases, *names)),
            evidence=_unique(evidence for memory in (keep, *others) for evidence in memory.evidence),
            links=_unique(link for memory in (keep, *others) for link in memory.links),
            cues=_unique(cue for memory in (keep, *others) for cue in memory.cues),
            pinned=any(memory.pinned for memory in (keep, *others)),
            by_user=True,
        )
        self.draft.put(merged)
        for other in others:
            self.draft.drop(other.id)
        subjects = set(map(name_key, names)) if keep.kind == "entity" else set()
        self._repoint(self.draft.all(), {other.id for other in others}, subjects, merged)

    def split(self, entity_id: str, name: str, memory_ids: Sequence[str] = ()) -> Memory:
        """One of an entity's names becomes its own entity, with the given memories or else those that use the name."""
        old = self.draft.get(entity_id)
        key = name_key(name)
        if old.kind != "entity" or not key or key == name_key(old.title):
            raise SuzuError("Splitting takes an entity and a name other than its own, such as one of its aliases.")
        new_key = named_id("entity", name)
        taken = self.draft.ledger.memories.get(new_key)
        moved = tuple(evidence for evidence in old.evidence if key in name_key(evidence.quote))
        new = Memory(
            id=new_id() if taken else new_key,
            kind="entity",
            title=name.strip(),
            text="",
            session=self._session,
            entity_type=old.entity_type,
            learned=old.learned,
            evidence=moved,
            by_user=True,
        )
        self.draft.put(new)
        aliases = tuple(alias for alias in old.aliases if name_key(alias) != key)
        evidence = tuple(evidence for evidence in old.evidence if evidence not in moved)
        self.draft.put(replace(old, aliases=aliases, evidence=evidence, by_user=True))
        chosen = [self.draft.get(memory_id) for memory_id in memory_ids] or [
            memory for memory in self.draft.all() if memory.id not in (old.id, new.id) and key in name_key(memory.text)
        ]
        self._repoint(chosen, {old.id}, {name_key(old.title), key}, new)
        return new

    def _repoint(self, memories: Iterable[Memory], old_ids: set[str], old_subjects: set[str], to: Memory) -> None:
        for memory in memories:
            moves = bool(old_subjects) and memory.is_claim and name_key(memory.subject) in old_subjects
            if moves or any(link.target in old_ids for link in memory.links):
                links = (Link(link.relation, to.id) if link.target in old_ids else link for link in memory.links)
                kept = _unique(link for link in links if link.target != memory.id)
                self.draft.put(replace(memory, links=kept, subject=to.title if moves else memory.subject))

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
    after = replace(after, text=after.text.strip(), title=after.title.strip())
    if not (after.text if after.is_claim else after.label):
        raise SuzuError("A memory cannot be empty. Give its text.")
    if len(after.text) + len(after.title) > MAX_MEMORY_CHARACTERS:
        raise SuzuError(
            f"A memory holds at most {MAX_MEMORY_CHARACTERS:,} characters. Split it, or import it as a chat."
        )
    if after.start and after.end and after.end < after.start:
        raise SuzuError(f"A memory cannot end ({after.end}) before it starts ({after.start}).")
    return after


def _unique(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(items))


def _names(title: str, aliases: Iterable[str]) -> tuple[str, ...]:
    return tuple({name_key(alias): alias for alias in aliases if name_key(alias) not in ("", name_key(title))}.values())
