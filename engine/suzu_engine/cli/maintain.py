"""`suzu maintain`."""

from __future__ import annotations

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

if TYPE_CHECKING:
    from suzu_engine.engine import Engine

_ACTIONS = {
    "estimate": "Only say what it would cost.",
    "status": "Show the backlog, the job under way, failures and today's spend.",
    "later": "Agree to the cost, and leave the work to the background.",
    "cancel": "Stop the job under way, wherever it runs.",
    "retry": "Send the stuck batch again, or the set-aside messages named by --id.",
    "skip": "Give up on the batch that fails, or on the set-aside messages named by --id.",
}


@click.command(
    "maintain", params=[click.Option([f"--{name}"], is_flag=True, help=text) for name, text in _ACTIONS.items()]
)
@session_option
@click.option("--id", "refs", multiple=True, metavar="REF", help="A set-aside message, such as m41.")
@yes_option
@json_option
def maintain_command(session: str, refs: tuple[str, ...], yes: bool, as_json: bool, **flags: bool) -> None:
    """Turn pending messages into memories now, with the chat model."""
    action, *others = [name for name in _ACTIONS if flags[name]] or ["run"]
    if others:
        raise click.UsageError(f"Give --{action} or --{others[0]}, not both.")
    if refs and action not in ("retry", "skip"):
        raise click.UsageError("--id goes with --retry or --skip.")
    result, line = _perform(open_engine(), session, action, _positions(refs), yes)
    show_json(result) if as_json else show(line)


def _positions(refs: tuple[str, ...]) -> list[int] | None:
    from suzu_engine.store.messages import position_of

    positions = [position for ref in refs if (position := position_of(ref)) is not None]
    if len(positions) < len(refs):
        raise click.UsageError("--id takes a message such as m41, as `suzu review list` shows it.")
    return positions or None


def _perform(engine: Engine, session: str, action: str, positions: list[int] | None, yes: bool) -> tuple[object, str]:
    maintenance = engine.maintenance
    if action == "cancel":
        stopped = maintenance.cancel(session)
        return {"cancelled": stopped}, "The job is stopping." if stopped else "No job is running."
    if action != "skip":
        engine.capture.drain()
    estimate = maintenance.estimate(session)
    if action == "estimate":
        return estimate, str(estimate)
    if action == "status":
        return (status := maintenance.status(session)), str(status)
    if action == "skip":
        confirm("No memories will be taken from these messages. Skip them?", yes)
        count = maintenance.skip(session, positions)
        return {"skipped": count}, f"Messages skipped: {count:,}. They stay searchable."
    if estimate.messages:
        tell(str(estimate))
        confirm("Send them to the model?", yes)
    if action == "later":
        maintenance.allow(session)
        return estimate, "The background may take this backlog, while DSH runs and the session is on."
    with progress_bar("Maintaining") as progress:
        if action == "retry":
            outcome = maintenance.retry(session, positions, progress)
        else:
            outcome = maintenance.run(session, progress)
    return outcome, str(outcome)
