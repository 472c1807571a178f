"""What the commands share. Command modules import the engine only when they run, to keep `--help` quick."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from suzu_engine.errors import SuzuError
from suzu_engine.text.display import printable

if TYPE_CHECKING:
    from suzu_engine.engine import Engine
    from suzu_engine.store.store import Progress


class Options(NamedTuple):
    data: Path | None
    profile: str | None


session_option = click.option("--session", required=True, metavar="ID", help="The session, as `suzu status` lists it.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")


def open_engine() -> Engine:
    """The engine that the global options name, closed when the command ends."""
    from suzu_engine.engine import Engine

    context = click.get_current_context()
    options: Options = context.find_root().obj
    return context.with_resource(Engine.open(options.data, options.profile))


def show(text: str) -> None:
    """A result, on stdout."""
    click.echo(printable(text))


def tell(text: str) -> None:
    """A remark, on stderr."""
    click.echo(printable(text), err=True)


def show_json(value: object) -> None:
    import msgspec
    import orjson

    click.echo(orjson.dumps(msgspec.to_builtins(value)).decode())


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise SuzuError(f"{question} There is no terminal to ask on: add --yes to go ahead.")
    click.confirm(printable(question), abort=True, err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on stderr, when that is a terminal."""
    if not sys.stderr.isatty():
        from suzu_engine.store.store import no_progress

        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
