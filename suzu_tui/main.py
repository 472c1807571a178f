"""The `suzu-tui` command."""

import gc
import os
import signal
import sys
from pathlib import Path

import click

from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError, describe
from suzu_engine.text.display import one_line
from suzu_tui.demo import open_demo


@click.command("suzu-tui", context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="The data folder, created if missing.")
@click.option("--profile", metavar="NAME", help="The DSH profile whose memory to open.")
@click.option("--demo", is_flag=True, help="Open a throwaway copy of the sample profile.")
@click.option("--read-only", is_flag=True, help="Browse without writing anything.")
@click.option("--lang", type=click.Choice(["zh", "en"], case_sensitive=False), help="The language, for this run.")
@click.version_option(package_name="suzu")
def main(data: Path | None, profile: str | None, demo: bool, read_only: bool, lang: str | None) -> None:
    """Suzu's workbench: see, search and correct what is remembered. Press ? inside for help."""
    if sum(map(bool, (data, profile, demo))) > 1:
        raise click.UsageError("Give one of --data, --profile and --demo.")
    try:
        _prepare()
        from suzu_tui.app import Workbench

        with open_demo(read_only=read_only) if demo else Engine.open(data, profile, read_only=read_only) as engine:
            engine.vectors.never_wait()
            app = Workbench(engine, lang=lang, demo=demo)
            app.run()
    except (SuzuError, OSError) as error:
        click.echo(f"suzu-tui: {one_line(describe(error))}", err=True)
        sys.exit(1)
    # Every change is on disk by now. A thread may still be building an index, and nobody should wait for that.
    sys.stdout.flush()
    os._exit(app.return_code or 0)


def _prepare() -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise SuzuError("The workbench needs a terminal. In a script, use the `suzu` command.")
    # Young collections stay well under a frame. A full one walks every open ledger and graph, so it is made rare.
    gc.set_threshold(5000, 3, 200)
    # The screen takes its turn more often while a thread computes.
    sys.setswitchinterval(0.0005)
    os.environ.setdefault("TEXTUAL_FPS", "240")  # How long a key may wait for its frame. None is drawn for nothing.
    # A dropped SSH connection must not leave the temporary folders of --demo and --read-only behind.
    for name in {"SIGHUP", "SIGTERM"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: sys.exit(1))
