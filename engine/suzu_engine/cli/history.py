"""`suzu import` and `export`."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from suzu_engine.cli.common import (
    confirm,
    json_option,
    open_engine,
    progress_bar,
    session_option,
    show,
    show_json,
    tell,
    yes_option,
)
from suzu_engine.errors import SuzuError
from suzu_engine.text.display import counted

if TYPE_CHECKING:
    from suzu_engine.capture.importers.chats import DateOrder
    from suzu_engine.capture.importers.survey import Survey
    from suzu_engine.capture.importers.writer import Outcome
    from suzu_engine.engine import Engine
    from suzu_engine.facade.history import ExportFormat, ImportReport

_FAILURES_SHOWN = 20


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--session", metavar="ID", help="The session to add to, such as a DSH chat. By default, a new one.")
@click.option("--list", "list_only", is_flag=True, help="Only list the chats in the source, with their numbers.")
@click.option("--chats", metavar="NUMBERS", help="Only these chats of the list, such as 2,5-9.")
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False), help="How to read 01/02/2024."
)
@click.option("--private", is_flag=True, help="Also take chats that ChatGPT was told not to remember.")
@click.option("--skip-hidden", is_flag=True, help="Leave out lines that were hidden from SillyTavern's prompt.")
@yes_option
@json_option
def import_command(
    path: Path,
    session: str | None,
    list_only: bool,
    chats: str | None,
    date_order: DateOrder | None,
    private: bool,
    skip_hidden: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Read a chat file, folder or ZIP.

    It may be plain JSON Lines, an export of DeepSeek, ChatGPT, Claude or SillyTavern, OpenAI messages, or the data
    of the Suzu Memory, Session Memory or Companion Memory plugin. Nothing is switched on or sent anywhere.
    """
    from suzu_engine.capture.importers.chats import Options

    engine = open_engine()
    with progress_bar("Reading") as progress:
        found = engine.history.survey(path, Options(date_order, private, not skip_hidden), progress)
    if list_only:
        _list(found, as_json)
        _fail_for(found.failures, "The others are listed.")
        return
    numbers = None if chats is None else _numbers(chats, len(found.chats))
    if not yes:
        confirm(_question(engine, found, session, numbers), yes)
    with progress_bar("Importing") as progress:
        report = engine.history.import_chats(found, session, numbers, progress)
    _report(engine, report, as_json)
    # What was chosen from the list is whole, and the list has named the rest.
    _fail_for(report.failures if numbers is None else [], "The others were imported.")


def _numbers(written: str, count: int) -> list[int]:
    numbers: list[int] = []
    for part in re.findall(r"[^\s,，]+", written):
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= count:
            raise SuzuError(f"--chats takes numbers from 1 to {count}, such as 2,5-9, not {part!r}. See --list.")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return numbers


def _list(found: Survey, as_json: bool) -> None:
    if as_json:
        fields = ("number", "title", "format", "session", "messages", "memories", "first", "last")
        chats = [{name: getattr(chat, name) for name in fields} for chat in found.chats]
        show_json({"chats": chats, "skipped": dict(found.skipped), "failures": found.failures})
        return
    show(f"{'chat':>5}  {'messages':>8}  {'first':<10}  {'last':<10}  title")
    for chat in found.chats:
        first, last = (f"{time:%Y-%m-%d}" if time else "" for time in (chat.first, chat.last))
        memories = f" ({counted(chat.memories, 'memory', 'memories')})" if chat.memories else ""
        show(f"{chat.number:>5}  {chat.messages:>8,}  {first:<10}  {last:<10}  {chat.title}{memories}")
    tell("Choose some with --chats 2,5-9, and add them to a DSH chat with --session ID.")


def _question(engine: Engine, found: Survey, session: str | None, numbers: list[int] | None) -> str:
    chosen, sessions = found.chosen(numbers), engine.history.destinations(found, session, numbers)
    what = counted(sum(chat.messages for chat in chosen), "message")
    if memories := sum(chat.memories for chat in chosen):
        what += f" and {counted(memories, 'memory', 'memories')}"
    where = f"session {sessions[0]}" if len(sessions) == 1 else f"{len(sessions):,} sessions"
    failed = (
        f" {counted(len(found.failures), 'chat or file', 'chats or files')} cannot be read." if found.failures else ""
    )
    return f"Found {what} in {counted(len(chosen), 'chat')}.{failed} Import into {where}?"


def _report(engine: Engine, report: ImportReport, as_json: bool) -> None:
    import msgspec

    estimates = [engine.maintenance.estimate(outcome.session) for outcome in report.sessions]
    if as_json:
        fields = msgspec.to_builtins(report)
        for outcome, estimate in zip(fields["sessions"], estimates, strict=True):
            outcome["maintenance"] = estimate
        show_json(fields)
        return
    if report.skipped:
        show("Skipped:")
        for reason, count in report.skipped.items():
            show(f"{count:>9,}  {reason}")
    for note in report.notes:
        tell(note)
    for outcome, estimate in zip(report.sessions, estimates, strict=True):
        quoted = shlex.quote(outcome.session)
        show(f"Session {outcome.session}: {_outcome(outcome)}.")
        if outcome.settings:
            show(f"  Settings taken over: {', '.join(outcome.settings)}.")
        if outcome.was_on and not engine.sessions.get(outcome.session).enabled:
            show(f"  Its memory was on in the plugin. To go on capturing: suzu enable {quoted}")
        show(f"  Search it now: suzu search --session {quoted} WORDS")
        if estimate.messages:
            show(f"  To turn it into memories: suzu maintain --session {quoted}\n  {estimate}")


def _outcome(outcome: Outcome) -> str:
    parts = [f"{counted(outcome.added, 'message')} added"]
    if outcome.known:
        parts.append(f"{outcome.known:,} already there")
    if outcome.erased:
        parts.append(f"{outcome.erased:,} erased earlier and left out")
    if outcome.memories:
        review = f" ({outcome.review:,} to review)" if outcome.review else ""
        parts.append(f"{counted(outcome.memories, 'memory', 'memories')} added{review}")
    return ", ".join(parts)


def _fail_for(failures: list[str], rest: str) -> None:
    if len(failures) == 1:
        raise SuzuError(f"One chat or file was left out: {failures[0]} {rest}")
    for failure in failures[:_FAILURES_SHOWN]:
        tell(failure)
    if failures:
        more = " --json names them all." if len(failures) > _FAILURES_SHOWN else ""
        raise SuzuError(f"{len(failures):,} chats or files were left out, for the reasons above. {rest}{more}")


@click.command("export")
@session_option
@click.option(
    "--format",
    "kind",
    type=click.Choice(["jsonl", "markdown", "graphml"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="The messages, to import again; memories and messages, to read; or the graph.",
)
@click.option("--output", "-o", type=click.Path(path_type=Path), help="A file to write instead of stdout.")
def export_command(session: str, kind: ExportFormat, output: Path | None) -> None:
    """Write a session to stdout."""
    engine = open_engine()
    engine.capture.drain()
    if output:
        engine.history.export_to(session, kind, output)
    else:
        sys.stdout.buffer.writelines(piece.encode() for piece in engine.history.export(session, kind))
        sys.stdout.buffer.flush()
