"""Write the reference pages that are made from the code: `python -m scripts.references`."""

import importlib
import inspect
from pathlib import Path

import click

from suzu_engine.cli.main import cli
from suzu_engine.engine import Engine
from suzu_engine.store.fields import fields_of
from suzu_engine.store.sessions import Session
from suzu_engine.store.settings import Settings
from suzu_tui.main import main as workbench

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- Generated from here on by `make docs`. -->\n"


def commands():
    yield from _command(click.Context(workbench, info_name="suzu-tui"))
    yield from _command(click.Context(cli, info_name="suzu"))


def _command(context):
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)]).replace(" [OPTIONS]", "")
    yield f"\n{'#' * (2 + (len(context.command_path.split()) > 2))} `{usage}`\n\n{inspect.cleandoc(command.help)}\n"
    options = [param.get_help_record(context) for param in command.params if isinstance(param, click.Option)]
    if any(options):
        yield "\n| Option | Meaning |\n| --- | --- |\n"
        yield from (_row(f"`{flags}`", meaning) for flags, meaning in filter(None, options))
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _command(click.Context(command.get_command(context, name), context, name))


def settings():
    for title, shape in (("Profile settings", Settings), ("Session settings", Session)):
        yield f"\n## {title}\n\n| Setting | Default | Range | Meaning |\n| --- | --- | --- | --- |\n"
        for key, field in fields_of(shape).items():
            default = field.format(field.default)
            allowed = "{:,} to {:,}".format(*field.limits) if field.limits else ", ".join(field.choices)
            yield _row(f"`{key}`", f"`{default}`" if default else "", allowed, field.description)


def python():
    for name, part in vars(Engine).items():
        if hasattr(part, "func"):
            module = importlib.import_module(f"suzu_engine.facade.{name}")
            yield f"\n## `engine.{name}`\n\n{module.__doc__.splitlines()[0]}\n\n| Call | Does |\n| --- | --- |\n"
            for call, method in vars(getattr(module, name.title())).items():
                if inspect.isfunction(method) and not call.startswith("_"):
                    summary = (inspect.getdoc(method) or "").partition("\n\n")[0]
                    yield _row(f"`{call}({_parameters(method)})`", summary)


def _parameters(method):
    """Names only; those in brackets are optional."""
    spelled = {inspect.Parameter.VAR_KEYWORD: "**{}", inspect.Parameter.KEYWORD_ONLY: "{}="}
    parameters = list(inspect.signature(method).parameters.values())[1:]
    names = ((spelled.get(each.kind, "{}").format(each.name), each.default is each.empty) for each in parameters)
    return ", ".join(name if needed else f"[{name}]" for name, needed in names)


def _row(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |\n"


def pages():
    """Each page's path and its text: what stands above the marker, then the generated part."""
    for write in (commands, settings, python):
        path = DOCS / f"{write.__name__}.md"
        yield path, path.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER + "".join(write())


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8", newline="\n")
