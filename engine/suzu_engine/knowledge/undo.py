"""Taking a change back, without losing what came after it."""

from typing import Any

from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.change import Change, Remark
from suzu_engine.knowledge.draft import Draft
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.lookup import by_target
from suzu_engine.knowledge.memory import Memory

_MOVES = ("attach", "detach")


def last_undoable(ledger: Ledger, session: str) -> Change:
    """The newest change that a person or a tool made in the session, and that still stands."""
    for change in reversed(ledger.changes):
        stands = not change.undoes and change.number not in ledger.undone and change.action not in _MOVES
        if stands and change.actor in ("user", "tool") and change.session == session and not _has_left(ledger, change):
            return change
    raise SuzuError("There is nothing to undo. `suzu audit` lists every change, to undo one by its number.")


def undo(editor: Editor, change: Change) -> Change:
    """Maintenance's progress mark stays, so that an undone batch is not paid for and stored again."""
    draft, ledger = editor.draft, editor.draft.ledger
    if change.number in ledger.undone:
        raise SuzuError(f"Change {change.number} is undone already.")
    if change.action in _MOVES:
        raise SuzuError(f"Change {change.number} moved a session. `suzu attach` or `suzu detach` moves it back.")
    if change.actor != "model" and _has_left(ledger, change):
        raise SuzuError(f"What change {change.number} changed has moved with its session. Edit it there.")
    written: dict[str, Memory | None] = {memory.id: memory for memory in change.put} | dict.fromkeys(change.drop)
    created = []
    for memory_id, after in written.items():
        before, current = ledger.before(change, memory_id), draft.find(memory_id)
        if before is None:
            draft.drop(memory_id)
            created += [(after, current)] if after and current else []
        elif current == after:
            draft.put(before)
        elif after and current:
            draft.put(_reverted(before, after, current, ledger))
        elif current is None and change.actor != "model":
            raise _overtaken(ledger, memory_id)
    # Claims go first, since those that stay decide which names are still needed.
    for after, current in sorted(created, key=lambda pair: not pair[0].is_claim):
        if remainder := _remainder(change, after, current, draft):
            draft.put(remainder)
    waited = {old.position: old for earlier in ledger.changes if change.settled for old in earlier.set_aside}
    return editor.commit(
        "undo",
        undoes=change.number,
        hide=change.show,
        show=change.hide,
        settled=tuple(remark.position for remark in change.set_aside if change.undoes),
        set_aside=tuple(waited.get(position, Remark(position, "")) for position in change.settled),
    )


def _has_left(ledger: Ledger, change: Change) -> bool:
    """One of its memories has since gone to another library."""
    lasts = (ledger.versions[memory.id][-1] for memory in change.put)
    return any(last.memory is None and last.change.action in _MOVES for last in lasts)


def _remainder(change: Change, created: Memory, current: Memory, draft: Draft) -> Memory | None:
    """What stays of a memory that the change created, because later changes have built on it."""
    is_reworded = current.by_user and (current.text, current.title) != (created.text, created.title)
    if change.actor in ("user", "tool"):
        if is_reworded:
            raise _overtaken(draft.ledger, current.id)
        return None
    if is_reworded or (current.by_user, current.status, current.pinned, current.recall_only) != (
        (created.by_user, created.status, created.pinned, created.recall_only)
    ):
        return current
    if not current.is_claim:
        return current if draft.having(by_target, current.id) else None
    later = tuple(evidence for evidence in current.evidence if evidence not in created.evidence)
    return replace(current, evidence=later) if any(evidence.stance == "for" for evidence in later) else None


def _overtaken(ledger: Ledger, memory_id: str) -> SuzuError:
    later = ledger.versions[memory_id][-1].change.number
    return SuzuError(f"Memory {memory_id} has changed again since. Undo change {later} first.")


def _reverted(before: Memory, after: Memory, current: Memory, ledger: Ledger) -> Memory:
    """Put back only the fields that the change set. From a list, take only what it added."""
    fields: dict[str, Any] = {}
    for name in Memory.__struct_fields__:
        old, new, now = getattr(before, name), getattr(after, name), getattr(current, name)
        if old in (new, now):
            continue
        if now == new:
            fields[name] = old
        elif name in ("evidence", "links", "cues", "aliases"):
            fields[name] = (*old, *(item for item in now if item not in new and item not in old))
        else:
            raise _overtaken(ledger, current.id)
    # A later edit by the user keeps its protection.
    if current.by_user and (current.text, current.title) != (after.text, after.title):
        fields.pop("by_user", None)
    return replace(current, **fields)
