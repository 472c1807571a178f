"""`suzu compact`."""

import click

from suzu_engine.cli.common import open_engine, session_option, show
from suzu_engine.errors import SuzuError


@click.command("compact")
@session_option
@click.option(
    "--show",
    "shown",
    type=click.Choice(["dsh", "chat", "persona", "system"]),
    help="Print DSH's compaction prompt, our chat template, DSH's persona or its system prompt instead.",
)
def compact_command(session: str, shown: str | None) -> None:
    """Compact a chat that is open in DSH, now. Its words stay in memory."""
    capture = open_engine().capture
    if shown is None:
        show(capture.compact(session))
        return
    seen = capture.prompts(session)
    text = {"dsh": seen.compaction, "chat": seen.chat_template, "persona": seen.persona, "system": seen.system}[shown]
    if not text:
        raise SuzuError("DSH has not shown that prompt yet. Take a turn in a chat whose memory is on.")
    show(text)
