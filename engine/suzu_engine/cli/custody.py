"""`suzu forget`, `backup`, `restore` and `verify`."""

from __future__ import annotations

from datetime import datetime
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
from suzu_engine.text.display import counted, one_line

if TYPE_CHECKING:
    from suzu_engine.custody.reports import Erasure

_DAY = click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"])
_SAMPLE_CHARACTERS = 100


@click.command("forget")
@session_option
@click.option("--matching", metavar="TEXT", help="Every message and memory that contains TEXT, in any case or width.")
@click.option("--id", "refs", metavar="REF", multiple=True, help="A message (m41), or a memory with its sources.")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="Everything said from this day on.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="Everything said up to and on this day.")
@click.option("--all", "everything", is_flag=True, help="The whole session.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@yes_option
@json_option
def forget_command(
    session: str,
    matching: str | None,
    refs: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    everything: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Erase messages and memories for good, with whatever rested on them."""
    from suzu_engine.custody.reports import Target

    if sum((matching is not None, bool(refs), bool(since or until), everything)) != 1:
        raise click.UsageError("Give one of --matching, --id, --since and --until, or --all.")
    target = Target(
        refs=refs,
        matching=matching or "",
        since=since.date() if since else None,
        until=until.date() if until else None,
        everything=everything,
    )
    custody = open_engine().custody
    if dry_run or not yes:
        with progress_bar("Looking") as progress:
            report = custody.preview(session, target, progress)
        if dry_run or report.is_empty:
            _print(report, [*_samples(report), *report.describe()], as_json)
            return
        tell("\n".join([*_samples(report), *report.describe()]))
        confirm("Erase this? It cannot be undone.", yes)
    with progress_bar("Erasing") as progress:
        report = custody.forget(session, target, progress)
    _print(report, report.describe(done=True)[: None if yes else 1], as_json)


@click.command("backup")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@json_option
def backup_command(file: Path | None, as_json: bool) -> None:
    """Write everything but the API keys to one checksummed FILE, by default in the data folder's backups/."""
    with progress_bar("Backing up") as progress:
        info = open_engine().custody.backup(file, progress)
    line = f"Backed up {counted(info.sessions, 'session')} to {info.path} ({info.size:,} bytes)."
    _print({"path": str(info.path), "sessions": info.sessions, "size": info.size}, [line], as_json)


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@yes_option
def restore_command(file: Path, yes: bool) -> None:
    """Replace what is stored with a backup. What it replaces is kept, and what was erased stays erased."""
    engine = open_engine()
    info = engine.custody.inspect(file)
    what = f"{counted(info.sessions, 'session')} as of {info.created.astimezone():%Y-%m-%d %H:%M}"
    confirm(f"Replace everything in {engine.store.folder.root} with {what}?", yes)
    with progress_bar("Restoring") as progress:
        restored = engine.custody.restore(file, progress)
    kept = [f"What it replaced is in {restored.kept}."] if restored.kept else []
    show("\n".join([f"Restored {what}.", *kept, *restored.notes]))


@click.command("verify")
@click.option("--repair", is_flag=True, help="Mend what is wrong. Damaged bytes are kept in damaged/.")
@json_option
def verify_command(repair: bool, as_json: bool) -> None:
    """Check the logs, quotes, settings and indexes. It exits 0 only if all are whole and consistent."""
    with progress_bar("Verifying") as progress:
        verdict = open_engine().custody.verify(repair, progress)
    lines = [f"{'Repaired: ' * found.repaired}{found.place}: {found.text}." for found in verdict.findings]
    lines += verdict.notes
    if verdict.ok:
        messages, changes = (
            counted(verdict.messages, "message"),
            counted(verdict.changes, "change"),
        )
        lines.append(f"Whole and consistent: {messages} and {changes}.")
    _print({"ok": verdict.ok, "findings": verdict.findings, "notes": verdict.notes}, lines, as_json)
    if not verdict.ok:
        faults = counted(sum(not found.repaired for found in verdict.findings), "fault")
        first = next(found for found in verdict.findings if not found.repaired)
        fix = "Restore a backup" if repair else "Run `suzu verify --repair`"
        raise SuzuError(f"{faults} found, the first in {first.place}. {fix}.")


def _samples(report: Erasure) -> list[str]:
    lines = [f"  {message.ref} {message.role}: {message.text}" for message in report.message_samples]
    lines += [f"  {memory.id} {memory.kind}: {memory.label}" for memory in report.memory_samples]
    more = report.messages + report.memories - len(lines)
    return [f"  {one_line(line, _SAMPLE_CHARACTERS)}" for line in lines] + [f"  and {more:,} more"] * (more > 0)


def _print(value: object, lines: list[str], as_json: bool) -> None:
    if as_json:
        show_json(value)
    else:
        show("\n".join(lines))
