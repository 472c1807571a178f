"""`suzu remember`, `memory`, `review`, `audit` and `undo`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from suzu_engine.cli.common import json_option, open_engine, session_option, show, show_json
from suzu_engine.knowledge.memory import CATEGORIES, KINDS
from suzu_engine.text.display import one_line

if TYPE_CHECKING:
    from suzu_engine.knowledge.change import Change
    from suzu_engine.knowledge.memory import Memory

CONCERNS = {
    "false_quote": "its quote is in no message",
    "sensitive_guess": "a sensitive fact that was guessed, not said",
    "conflict": "it conflicts with another memory, in no clear order",
    "user_edit": "it clashes with your own edit",
    "unsupported": "the user's words do not support it",
}

_ids = click.argument("ids", nargs=-1, required=True)
_category = click.option("--category", type=click.Choice(CATEGORIES, case_sensitive=False))
_subject = click.option("--subject", metavar="NAME", help="Whom it is about: user, assistant or a name.")
_start = click.option("--start", metavar="YYYY-MM-DD", help="When it began or happened.")
_reason = click.option("--reason", default="", help="Why, for the audit trail.")


@click.command("remember")
@click.argument("text")
@session_option
@_category
@_subject
@_start
@click.option("--event", "kind", flag_value="event", default=None, help="It happened, rather than holds.")
@click.option("--pin", "pinned", is_flag=True, help="Keep it in every snapshot.")
@click.option("--supersedes", metavar="ID", help="A state that this replaces, which stays as history.")
@json_option
def remember_command(text: str, session: str, as_json: bool, **fields: Any) -> None:
    """Add a memory by hand."""
    memory = open_engine().memories.remember(session, text, **_given(fields))
    show_json(memory) if as_json else show(f"Remembered as {memory.id}.")


@click.group("memory")
def memory_command() -> None:
    """List, inspect and correct memories."""


@memory_command.command("list")
@click.argument("text", default="")
@session_option
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False))
@_category
@click.option("--status", type=click.Choice(["live", "review", "rejected"]), default="live", show_default=True)
@json_option
def list_memories(text: str, session: str, as_json: bool, **filters: Any) -> None:
    """List memories, newest first; with TEXT, those that contain it. With --kind, also those found by rule."""
    memories = open_engine().memories.find(session, text, **filters)
    if as_json:
        show_json({"memories": memories})
    else:
        show("\n".join(map(_line, memories)) or "No memories match.")


@memory_command.command("show")
@click.argument("memory_id", metavar="ID")
@session_option
@json_option
def show_memory(memory_id: str, session: str, as_json: bool) -> None:
    """Show a memory with its evidence, for and against, and its versions."""
    engine = open_engine()
    detail, settings = engine.memories.detail(session, memory_id), engine.config.current()
    memory = detail.memory
    if as_json:
        quotes = [{"evidence": quote.evidence, "message": quote.message} for quote in detail.quotes]
        versions = [{"change": old.change.number, "memory": old.memory} for old in detail.versions]
        show_json({"memory": memory, "quotes": quotes, "versions": versions, "replaces": detail.replaces})
        return
    show(_line(memory, None))
    period = f"; {memory.start or '?'} to {memory.end or 'now'}" if memory.start or memory.end else ""
    if memory.is_claim:
        show(f"  about {memory.subject}; {memory.basis}; {memory.world}{period}")
    if memory.concern:
        show(f"  in review: {CONCERNS[memory.concern]}. {one_line(memory.note)}")
    for old in detail.replaces:
        show(f"  replaces {_line(old)}")
    for quote in detail.quotes:
        said, evidence = quote.message, quote.evidence
        day = said.time.astimezone(settings.zone).date() if said.time else "undated"
        show(f'  {evidence.stance:<7} {said.ref} {day} {settings.speaker(said)}: "{one_line(evidence.quote)}"')
    for change, version in detail.versions:
        show(
            f"  change {change.number}: {change.action} by {change.actor}: {one_line(version.label) if version else ''}"
        )


@memory_command.command("edit")
@click.argument("memory_id", metavar="ID")
@click.argument("text", required=False)
@session_option
@click.option("--title", help="The name of an entity or topic, or the title of an episode.")
@_category
@_subject
@_start
@click.option("--end", metavar="YYYY-MM-DD", help="When it ended.")
@click.option("--phase", type=click.Choice(["current", "paused", "superseded", "completed", "cancelled"]))
@click.option("--pin/--unpin", "pinned", default=None, help="Keep it in every snapshot.")
@click.option("--recall-only/--no-recall-only", default=None, help="Give it to the model only by search.")
@click.option("--ongoing-until", metavar="YYYY-MM-DD", help="Keep it hot until then.")
@_reason
def edit(memory_id: str, session: str, reason: str, **fields: Any) -> None:
    """Correct a memory. Maintenance never reverts it. Editing a memory in review accepts it."""
    if not _given(fields):
        raise click.UsageError("Give the new text, or an option to change.")
    _done(open_engine().memories.edit(session, memory_id, reason=reason, **_given(fields)))


@memory_command.command("merge")
@click.argument("keep")
@_ids
@session_option
def merge(keep: str, ids: tuple[str, ...], session: str) -> None:
    """Merge entities, topics or claims into KEEP."""
    _done(open_engine().memories.merge(session, keep, ids))


@memory_command.command("split")
@click.argument("entity")
@click.argument("name")
@click.argument("ids", nargs=-1)
@session_option
def split(entity: str, name: str, ids: tuple[str, ...], session: str) -> None:
    """Make NAME an entity apart from ENTITY. It takes the memories IDS, or else those that use the name."""
    _done(open_engine().memories.split(session, entity, name, ids))


@click.group("review")
def review_command() -> None:
    """Decide on claims that wait out of recall. `suzu memory show` gives the evidence."""


@review_command.command("list")
@session_option
@json_option
def list_waiting(session: str, as_json: bool) -> None:
    """List the claims and the set-aside messages that wait."""
    memories = open_engine().memories
    waiting, set_aside = memories.waiting(session), memories.set_aside(session)
    if as_json:
        show_json({"memories": waiting, "setAside": set_aside})
        return
    lines = [f"{_line(memory)}\n  {CONCERNS.get(memory.concern or '', '')}" for memory in waiting]
    lines += [
        f"{item.message.ref}  {one_line(item.message.text, 60)}\n  set aside: {item.reason}" for item in set_aside
    ]
    show("\n".join(lines) or "Nothing waits for review.")


@review_command.command("accept")
@_ids
@session_option
@_reason
def accept(ids: tuple[str, ...], session: str, reason: str) -> None:
    """Make claims live."""
    _done(open_engine().memories.accept(session, ids, reason=reason))


@review_command.command("reject")
@_ids
@session_option
@_reason
def reject(ids: tuple[str, ...], session: str, reason: str) -> None:
    """Keep memories out of recall, live ones too. Their source messages stay; `suzu forget` erases."""
    _done(open_engine().memories.reject(session, ids, reason=reason))


@click.command("audit")
@session_option
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@click.option("--before", type=int, metavar="NUMBER", help="Only changes older than this one.")
@json_option
def audit_command(session: str, limit: int, before: int | None, as_json: bool) -> None:
    """List changes, newest first: who, why, before and after, and the source."""
    engine = open_engine()
    entries, zone = engine.memories.audit(session, limit=limit, before=before), engine.config.current().zone
    if as_json:
        show_json({"changes": entries})
        return
    for entry in entries:
        change = entry.change
        what = f"{change.action} {change.undoes or ''}".strip() + (" (undone)" if entry.undone else "")
        show(
            f"{change.number}  {change.time.astimezone(zone):%Y-%m-%d %H:%M}  {what} by {change.actor}  {change.reason}"
        )
        for edit in entry.edits:
            if edit.before:
                show(f"  - {_line(edit.before)}")
            if edit.after:
                show(f"  + {_line(edit.after)}  {' '.join(f'm{e.position}' for e in edit.after.evidence[-5:])}")
        for word, remarks in (("skipped", change.skipped), ("set aside", change.set_aside)):
            for remark in remarks:
                show(f"  {word} m{remark.position}: {one_line(remark.reason)}")


@click.command("undo")
@click.argument("number", type=int, required=False)
@session_option
def undo_command(number: int | None, session: str) -> None:
    """Take back a change; by default your last one."""
    change = open_engine().memories.undo(session, number)
    show(f"Undid change {change.number} ({change.action}).")


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _done(change: Change) -> None:
    show(f"Done, as change {change.number}. `suzu undo` takes it back.")


def _line(memory: Memory, longest: int | None = 100) -> str:
    states = (memory.status, memory.phase, "pinned" * memory.pinned, "yours" * memory.by_user)
    tags = [memory.category or memory.kind, *(state for state in states if state not in ("live", "current", ""))]
    names = "" if memory.is_claim else " / ".join((memory.title, *memory.aliases))
    return f"{memory.id}  [{', '.join(tags)}]  {one_line(': '.join(filter(None, (names, memory.text))), longest)}"
