"""`suzu config`."""

import sys

import click

from suzu_engine.cli.common import json_option, open_engine, show, show_json

_session = click.option("--session", metavar="ID", help="A session's own settings, instead of the profile's.")


@click.group("config")
def config_command() -> None:
    """Read and change settings."""


@config_command.command("get")
@click.argument("key", required=False)
@_session
@json_option
def get(key: str | None, session: str | None, as_json: bool) -> None:
    """Print one setting, or all of them. An API key is never printed."""
    from suzu_engine.facade.config import KEY_NAMES
    from suzu_engine.store.fields import field_named, fields_of

    engine = open_engine()
    current = engine.sessions.get(session) if session else engine.config.current()
    if key in KEY_NAMES:
        (show_json if as_json else show)(engine.config.get(key))
    elif key:
        field = field_named(type(current), key)
        show_json(field.value(current)) if as_json else show(field.format(field.value(current)))
    elif as_json:
        show_json({name: field.value(current) for name, field in fields_of(type(current)).items()})
    else:
        for name, field in fields_of(type(current)).items():
            show(f"{name} = {field.format(field.value(current))}")


@config_command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value", required=False)
@_session
def set_(key: str, value: str | None, session: str | None) -> None:
    """Change a setting. Without VALUE it is asked for or read from stdin, which keeps keys out of shell history."""
    from suzu_engine.facade.config import KEY_NAMES

    if value is None:
        asked = sys.stdin.isatty()
        value = click.prompt(key, hide_input=key in KEY_NAMES, err=True) if asked else sys.stdin.read().strip()
        if not value:
            raise click.UsageError(f"Give a value for {key}.")
    engine = open_engine()
    if session:
        engine.sessions.configure(session, {key: value})
    else:
        engine.config.set({key: value})


@config_command.command("reset")
@click.argument("key")
@_session
def reset(key: str, session: str | None) -> None:
    """Put a setting back to its default, or remove a saved API key."""
    from suzu_engine.store.fields import field_named

    engine = open_engine()
    if session:
        engine.sessions.configure(session, {key: field_named(type(engine.sessions.get(session)), key).default})
    else:
        engine.config.reset(key)
