"""`suzu import` and `export`."""

from pathlib import Path

import click

from suzu_engine.cli.common import open_engine, show, yes_option


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--session", metavar="ID", help="The session to add it to; otherwise the source gets its own.")
@yes_option
def import_command(path: Path, session: str | None, yes: bool) -> None:
    """Read a chat file, folder or ZIP."""
    for outcome in open_engine().history.import_chats(path, session).sessions:
        show(f"{outcome.session}: {outcome.added:,} messages added")


@click.command("export")
def export_command() -> None:
    """Write a session to stdout."""
