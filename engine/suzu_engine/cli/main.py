"""The `suzu` command: global options, its subcommands, and one line for any failure."""

import importlib
import io
import os
import sys
from pathlib import Path

import click

from suzu_engine.cli.common import Options
from suzu_engine.errors import describe

# Module by command, so that running one imports no other. A command's function is `<name>_command`.
COMMANDS = {
    "install": "setup",
    "uninstall": "setup",
    "doctor": "setup",
    "serve": "setup",
    "status": "sessions",
    "enable": "sessions",
    "disable": "sessions",
    "config": "config",
    "search": "search",
    "encoder": "encoder",
    "import": "history",
    "export": "history",
    "mcp": "mcp",
    "maintain": "maintain",
    "remember": "memories",
    "memory": "memories",
    "review": "memories",
    "audit": "memories",
    "undo": "memories",
    "profile": "companion",
    "snapshot": "companion",
    "attach": "companion",
    "detach": "companion",
    "compact": "compact",
    "forget": "custody",
    "backup": "custody",
    "restore": "custody",
    "verify": "custody",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"suzu_engine.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command


@click.group("suzu", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="The data folder, created if missing.")
@click.option("--profile", metavar="NAME", help="The DSH profile whose memory to use.")
@click.version_option(package_name="suzu")
@click.pass_context
def cli(context: click.Context, data: Path | None, profile: str | None) -> None:
    """Long-term memory for DeepSeek Harness chats. `suzu-tui` opens the workbench."""
    if data and profile:
        raise click.UsageError("Give --data or --profile, not both.")
    context.obj = Options(data, profile)


def main() -> None:
    # Pipes are UTF-8 whatever the code page.
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
    try:
        sys.exit(cli.main(prog_name="suzu", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        _fail(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'suzu'} --help`.", 2)
    except click.Abort:
        _fail("Stopped. What was finished is kept.", 130)
    except Exception as error:
        if os.environ.get("SUZU_DEBUG"):
            raise
        _fail(describe(error), 1)


def _fail(message: str, code: int) -> None:
    from suzu_engine.text.display import one_line

    click.echo(f"suzu: {one_line(message)}", err=True)
    sys.exit(code)
