"""The `suzu-tui` command."""

import gc
import os
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from suzu_engine.errors import SuzuError, describe
from suzu_engine.store.locations import Location, bundled, locate
from suzu_engine.text.display import one_line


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
        with ExitStack() as cleanup:
            location = _demo(cleanup) if demo else locate(data, profile)
            code = _run(location, demo=demo, read_only=read_only, lang=lang)
    except (SuzuError, OSError) as error:
        click.echo(f"suzu-tui: {one_line(describe(error))}", err=True)
        sys.exit(1)
    # Every change is on disk by now. A thread may still be building an index, and nobody should wait for that.
    sys.stdout.flush()
    os._exit(code)


def _demo(cleanup: ExitStack) -> Location:
    folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="suzu-demo-", ignore_cleanup_errors=True))
    return Location(shutil.copytree(bundled("sample-profile"), Path(folder) / "data"), None)


def _run(location: Location, *, demo: bool, read_only: bool, lang: str | None) -> int:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise SuzuError("The workbench needs a terminal. In a script, use the `suzu` command.")
    # Collections in the midst of importing or replaying a ledger find nothing, and each one stalls the screen.
    gc.set_threshold(50_000, 20, 100)
    # The screen takes its turn more often while a thread computes.
    sys.setswitchinterval(0.0005)
    # A dropped SSH connection must not leave the temporary folders of --demo and --read-only behind.
    for name in {"SIGHUP", "SIGTERM"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: sys.exit(1))

    from suzu_engine.engine import Engine
    from suzu_tui.app import Workbench

    with Engine(location.data, dsh_home=location.dsh_home, read_only=read_only) as engine:
        app = Workbench(engine, lang=lang, demo=demo)
        app.run()
    return app.return_code or 0
