"""`suzu status`, `enable` and `disable`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from suzu_engine.cli.common import json_option, open_engine, progress_bar, show, show_json, tell
from suzu_engine.errors import SuzuError
from suzu_engine.text.display import one_line

if TYPE_CHECKING:
    from suzu_engine.facade.sessions import SessionStatus


@click.command("status")
@click.option("--session", metavar="ID", help="Only this session.")
@json_option
def status_command(session: str | None, as_json: bool) -> None:
    """List the sessions with their switches and counts, and say what is not working."""
    from suzu_engine.host.status import overview, overview_lines

    engine = open_engine()
    statuses = [engine.sessions.status(session)] if session else engine.sessions.all()
    state = overview(engine)
    if as_json:
        show_json({"sessions": statuses, **state._asdict()})
        return
    lines = [f"Data: {state.data}", *overview_lines(state), "", *_table(statuses)]
    lines += [f"! {one_line(status.id)}: {status.problem}" for status in statuses if status.problem]
    show("\n".join(lines))


def _table(statuses: list[SessionStatus]) -> list[str]:
    if not statuses:
        return ["No sessions yet. Chat in DSH and run `suzu enable ID`, or bring in a history with `suzu import`."]
    width = max(len("SESSION"), *(len(status.id) for status in statuses))
    rows = [("SESSION", "MEMORY", "MESSAGES", "PENDING", "MEMORIES", "REVIEW", "TITLE")] + [
        (
            status.id,
            "on" if status.enabled else "off",
            *(f"{count:,}" for count in (status.messages, status.pending, status.memories, status.review)),
            one_line(status.title, 40),
        )
        for status in statuses
    ]
    return [f"{{:<{width}}}  {{:<6}}  {{:>8}}  {{:>7}}  {{:>8}}  {{:>6}}  {{}}".format(*row).rstrip() for row in rows]


@click.command("enable")
@click.argument("session", metavar="ID")
def enable_command(session: str) -> None:
    """Switch a session's memory on, and take in what DSH's log holds. The chat need not exist yet."""
    engine = open_engine()
    with progress_bar("Reading DSH's log") as progress:
        added = engine.sessions.enable(session, progress)
    if added:
        with progress_bar("Indexing") as progress:
            engine.recall.catch_up(session, progress)
    status = engine.sessions.status(session)
    show(f"Memory is on for {session}: {status.messages:,} messages, {added:,} of them new.")
    if not engine.config.current().enabled:
        tell("The master switch is off, so nothing is captured until `suzu config set enabled true`.")
    elif not (status.in_dsh or status.messages):
        tell("DSH has no chat with this id yet. Capture starts with its first message.")
    if added:
        tell(f"Maintenance will send them to your model. {engine.maintenance.estimate(session)}")


@click.command("disable")
@click.argument("session", metavar="ID")
def disable_command(session: str) -> None:
    """Switch a session's memory off. What is stored stays."""
    engine = open_engine()
    status = engine.sessions.status(session)
    if not (status.stored or status.in_dsh):
        raise SuzuError(f"There is no session {session!r}, so nothing was switched off. `suzu status` lists the ids.")
    engine.sessions.disable(session)
    show(f"Memory is off for {session}. What is stored stays.")
