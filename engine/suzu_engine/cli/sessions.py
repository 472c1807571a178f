"""`suzu status`, `enable` and `disable`."""

import click

from suzu_engine.cli.common import json_option, open_engine, show, show_json


@click.command("status")
@click.option("--session", metavar="ID", help="Only this session.")
@json_option
def status_command(session: str | None, as_json: bool) -> None:
    """List the sessions with their switches and counts."""
    engine = open_engine()
    statuses = [engine.sessions.status(session)] if session else engine.sessions.all()
    if as_json:
        show_json({"sessions": statuses})
        return
    for status in statuses:
        show(f"{status.id} {status.messages} messages")


@click.command("enable")
@click.argument("session", metavar="ID")
def enable_command(session: str) -> None:
    """Switch a session's memory on."""
    open_engine().sessions.enable(session)


@click.command("disable")
@click.argument("session", metavar="ID")
def disable_command(session: str) -> None:
    """Switch a session's memory off. What is stored stays."""
    open_engine().sessions.disable(session)
