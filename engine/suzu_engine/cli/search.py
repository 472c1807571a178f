"""`suzu search`."""

import sys
from datetime import datetime

import click

from suzu_engine.cli.common import json_option, open_engine, progress_bar, session_option, show, show_json
from suzu_engine.errors import SuzuError, describe


def _moment(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip().upper()) if text else None
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a time such as 2026-03-04 or 2026-03-04T21:15+08:00.") from None


@click.command("search")
@session_option
@click.option(
    "--budget", type=int, metavar="CHARS", help="Most characters to return; recallMaximumCharacters if not given."
)
@click.option("--limit", type=int, metavar="N", help="Most hits to return.")
@click.option("--anchor", "anchors", multiple=True, metavar="REF", help="A reference to follow up, such as m41.")
@click.option("--now", metavar="ISO", callback=_moment, help='The moment from which "last week" is counted.')
@json_option
@click.argument("query", nargs=-1)
def search_command(
    session: str,
    budget: int | None,
    limit: int | None,
    anchors: tuple[str, ...],
    now: datetime | None,
    as_json: bool,
    query: tuple[str, ...],
) -> None:
    """Show what the chat model would recall for QUERY. With `-`, answer each line of stdin."""
    recall = open_engine().recall
    with progress_bar("Indexing") as progress:
        recall.catch_up(session, progress)

    def answer(text: str) -> None:
        result = recall.search(session, text, budget=budget, limit=limit, anchors=anchors, now=now)
        if as_json:
            show_json(result)
        else:
            show(result.text)

    if query != ("-",):
        answer(" ".join(query))
        return
    failure = None
    for number, line in enumerate(sys.stdin, 1):
        try:
            answer(line)
        except SuzuError as error:  # Each line gets its answer, so that a reader can pair them up.
            if line.strip():
                failure = failure or SuzuError(f"Line {number}: {error}")
            if as_json:
                show_json({"status": "not_found", "text": "", "hits": [], "error": describe(error)})
    if failure:
        raise failure
