"""Merging, splitting and renaming: edits after which other memories must point somewhere else."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.draft import Draft
from suzu_engine.knowledge.lookup import by_subject, by_target
from suzu_engine.knowledge.memory import ASSISTANT, USER, Link, Memory, name_key, named_id, new_id, unique


def merge(draft: Draft, keep_id: str, other_ids: Sequence[str]) -> None:
    """Two names for one thing, or two statements of one claim, become one memory."""
    keep = draft.get(keep_id)
    others = [draft.get(other) for other in unique(other_ids) if other != keep_id]
    every = (keep, *others)
    if not others or any(other.kind != keep.kind and not (other.is_claim and keep.is_claim) for other in others):
        raise SuzuError("Merging takes two or more different memories of one kind.")
    if role := next((other.id for other in others if other.id in (USER, ASSISTANT)), None):
        raise SuzuError(f"The {role} cannot be merged into someone else. Keep `{role}`, and merge the other into it.")
    if keep.status != "live" and any(other.status == "live" for other in others):
        raise SuzuError(f"Memory {keep.id} is not live, so the others would leave recall. Keep a live one.")
    ids = {memory.id for memory in every}
    names = [] if keep.is_claim else [name for other in others for name in (other.title, *other.aliases)]
    merged = replace(
        keep,
        text=next((memory.text for memory in every if memory.text), ""),
        aliases=_aliases(keep.title, (*keep.aliases, *names)),
        evidence=unique(evidence for memory in every for evidence in memory.evidence),
        links=unique(link for memory in every for link in memory.links if link.target not in ids),
        cues=unique(cue for memory in every for cue in memory.cues),
        pinned=any(memory.pinned for memory in every),
        recall_only=any(memory.recall_only for memory in every),
        by_user=True,
    )
    draft.put(merged)
    for other in others:
        draft.drop(other.id)
    _move_all(draft, ids - {keep.id}, names if keep.kind == "entity" else (), merged)


def rename(draft: Draft, before: Memory, after: Memory) -> Memory:
    """The old name stays as an alias, and what was said of it goes on under the new one."""
    after = replace(after, aliases=_aliases(after.title, (*after.aliases, before.title)))
    if after.kind == "entity":
        _move_all(draft, set(), [before.title], after)
    return after


def split(draft: Draft, entity_id: str, name: str, memory_ids: Sequence[str] = ()) -> None:
    """One of an entity's names becomes its own entity, with the given memories or else those that use the name."""
    old, key = draft.get(entity_id), name_key(name)
    if old.kind != "entity" or not key or key == name_key(old.title):
        raise SuzuError("Splitting takes an entity and a name other than its own, such as one of its aliases.")
    aliases = tuple(alias for alias in old.aliases if name_key(alias) != key)
    staying = [name_key(other) for other in (old.title, *aliases)]
    moved = tuple(evidence for evidence in old.evidence if _uses(evidence.quote, key, staying))
    new_key = named_id("entity", name)
    new = Memory(
        id=new_id() if new_key in draft.ledger.memories else new_key,
        kind="entity",
        title=name.strip(),
        text="",
        session=old.session,
        entity_type=old.entity_type,
        learned=old.learned,
        evidence=moved,
        by_user=True,
    )
    draft.put(new)
    evidence = tuple(evidence for evidence in old.evidence if evidence not in moved)
    draft.put(replace(old, aliases=aliases, evidence=evidence, by_user=True))
    subjects = {name_key(old.subject_name), key}
    chosen = [draft.get(memory_id) for memory_id in memory_ids] or [
        memory for memory in _pointing_at(draft, {old.id}, subjects) if _uses(memory.text, key, staying)
    ]
    for memory in chosen:
        _move(draft, memory, {old.id}, subjects, new)


def _uses(text: str, name: str, others: list[str]) -> bool:
    """Whether the name stands by itself: Ann is not in "planning", nor in "Ann Lee" while that is another's name."""
    text = name_key(text)
    for longer in (other for other in others if name in other):
        text = text.replace(longer, " ")
    return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])" if name.isascii() else re.escape(name), text))


def _pointing_at(draft: Draft, ids: set[str], subjects: set[str]) -> list[Memory]:
    found = [memory for key in sorted(ids) for memory in draft.having(by_target, key)]
    found += [memory for key in sorted(subjects) for memory in draft.having(by_subject, key)]
    return list({memory.id: memory for memory in found}.values())


def _move_all(draft: Draft, ids: set[str], names: Iterable[str], to: Memory) -> None:
    subjects = set(map(name_key, names)) - {USER, ASSISTANT}
    for memory in _pointing_at(draft, ids, subjects):
        _move(draft, memory, ids, subjects, to)


def _move(draft: Draft, memory: Memory, ids: set[str], subjects: set[str], to: Memory) -> None:
    links = (Link(link.relation, to.id) if link.target in ids else link for link in memory.links)
    moved = replace(
        memory,
        links=unique(link for link in links if link.target != memory.id),
        subject=to.subject_name if memory.is_claim and name_key(memory.subject) in subjects else memory.subject,
        proposal_for=to.id if memory.proposal_for in ids else memory.proposal_for,
    )
    if moved != memory:
        draft.put(moved)


def _aliases(title: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple({name_key(name): name for name in names if name_key(name) not in ("", name_key(title))}.values())
