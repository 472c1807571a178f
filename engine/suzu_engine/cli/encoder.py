"""`suzu encoder`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from suzu_engine.cli.common import confirm, json_option, open_engine, progress_bar, show, show_json, tell, yes_option
from suzu_engine.errors import SuzuError, describe

if TYPE_CHECKING:
    from suzu_engine.engine import Engine


@click.group("encoder")
def encoder_command() -> None:
    """Set up search by meaning."""


@encoder_command.command("status")
@click.option("--session", metavar="ID", help="Also count this session's vectors.")
@json_option
def status(session: str | None, as_json: bool) -> None:
    """Say whether search uses meaning, and if not, why."""
    found = open_engine().vectors.status(session)
    show_json(found) if as_json else show(found.summary)


def offer_download(engine: Engine, yes: bool) -> None:
    """For `suzu install`, which succeeds whether the download is declined or fails."""
    if not engine.vectors.needs_download():
        return
    if yes or (sys.stdin.isatty() and click.confirm(_question(engine), default=True, err=True)):
        try:
            with progress_bar("Downloading") as progress:
                engine.vectors.download(progress)
        except (SuzuError, OSError) as error:
            tell(describe(error))
    tell(engine.vectors.status().summary)


def _question(engine: Engine) -> str:
    from suzu_engine.store.settings import Embedding

    name = engine.config.current().embedding.local_model
    size = " (about 250 MB)" if name == Embedding().local_model else ""
    return f"Download {name}{size}, to search by meaning on this machine?"


@encoder_command.command("download")
@click.option("--mirror", metavar="URL", default="", help="A mirror of huggingface.co. HF_ENDPOINT does the same.")
@click.option("--again", is_flag=True, help="Replace the files that are already here.")
@yes_option
def download(mirror: str, again: bool, yes: bool) -> None:
    """Download the local encoder that embedding.localModel names."""
    from suzu_engine.models.encoder_files import is_hub_name, needs_download

    engine = open_engine()
    name = engine.config.current().embedding.local_model
    if needs_download(name) or (again and is_hub_name(name)):
        confirm(_question(engine), yes)
    with progress_bar("Downloading") as progress:
        engine.vectors.download(progress, mirror=mirror, again=again)
    show(f"{name} is downloaded. `suzu encoder build` makes the vectors of what is already stored.")


@encoder_command.command("build")
@click.option("--session", metavar="ID", help="One session, instead of all.")
@click.option("--again", is_flag=True, help="First discard the stored vectors, of every model.")
@yes_option
def build(session: str | None, again: bool, yes: bool) -> None:
    """Make the missing vectors now. It can be stopped, and goes on from there."""
    engine = open_engine()
    if (found := engine.vectors.status()).state == "words":
        raise SuzuError(found.summary)
    records = engine.store.sessions()
    sessions = [session] if session else [record.id for record in records]
    if found.remote:
        if not session:
            sessions = [name for name in sessions if engine.store.is_on(name)]
            if len(sessions) < len(records):
                tell("Sessions that are off are left out. Name one with --session to send it.")
        address = engine.config.current().embedding.base_url.partition("?")[0]
        confirm(f"Send the text of {session or f'{len(sessions)} sessions'} to {address}?", yes)
    for name in sessions if again else ():
        engine.vectors.discard(name)
    count = 0
    for name in sessions:
        with progress_bar("Encoding") as progress:
            count += engine.vectors.build(name, progress, send=found.remote)
    show(f"Encoded {count:,} messages and memories with {found.model}.")


@encoder_command.command("test")
@json_option
def test(as_json: bool) -> None:
    """Encode one fixed sentence, to check the model or the connection."""
    probe = open_engine().vectors.test()
    if as_json:
        show_json(probe)
    else:
        show(f"{probe.model} works: {probe.dimensions} dimensions, in {probe.seconds:.2f} s.")
