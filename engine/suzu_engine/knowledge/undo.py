"""Taking a change back, without losing what came after it."""

from typing import Any

from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.change import Change, Remark
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.memory import Memory

_MOVES = ("attach", "detach")


def last_undoable(ledger: Ledger, session: str) -> Change:
    """The newest change that a person or a tool made in the session, and that still stands."""
    for change in reversed(ledger.changes):
        stands = not change.undoes and change.number not in ledger.undone and change.action not in _MOVES
        if stands and change.actor in ("user", "tool") and change.session == session:
            return change
    raise SuzuError("There is nothing to undo. `suzu audit` lists every change, to undo one by its number.")


def undo(editor: Editor, change: Change) -> Change:
    """Maintenance's progress mark stays, so that an undone batch is not paid for and stored again."""
    draft, ledger = editor.draft, editor.draft.ledger
    if change.number in ledger.undone:
        raise SuzuError(f"Change {change.number} is undone already.")
    if change.action in _MOVES:
        raise SuzuError(f"Change {change.number} moved a session. `suzu attach` or `suzu detach` moves it back.")
    written: dict[str, Memory | None] = {memory.id: memory for memory in change.put} | dict.fromkeys(change.drop)
    for memory_id, after in written.items():
        before, current = ledger.before(change, memory_id), draft.find(memory_id)
        if before is None:
            draft.drop(memory_id)
        elif after is None or current == after:
            draft.put(before)
        elif current is not None:
            draft.put(_reverted(before, after, current, ledger))
    waited = {old.position: old for earlier in ledger.changes if change.settled for old in earlier.set_aside}
    return editor.commit(
        "undo",
        undoes=change.number,
        hide=change.show,
        show=change.hide,
        settled=tuple(remark.position for remark in change.set_aside if change.undoes),
        set_aside=tuple(waited.get(position, Remark(position, "")) for position in change.settled),
    )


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
            later = ledger.versions[current.id][-1].change.number
            raise SuzuError(f"Memory {current.id} has changed again since. Undo change {later} first.")
    # A later edit by the user keeps its protection.
    if current.by_user and (current.text, current.title) != (after.text, after.title):
        fields.pop("by_user", None)
    return replace(current, **fields)
