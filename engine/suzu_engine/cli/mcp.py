"""`suzu mcp`."""

from importlib.util import find_spec

import click

from suzu_engine.cli.common import open_engine, session_option
from suzu_engine.errors import SuzuError


@click.command("mcp")
@session_option
@click.option("--read-only", is_flag=True, help="Offer only the tools that change nothing.")
def mcp_command(session: str, read_only: bool) -> None:
    """Serve a session's memory tools to an MCP client, on stdio."""
    if find_spec("mcp") is None:
        raise SuzuError("The MCP server is an optional extra. Install Suzu again with it: pip install '.[mcp]'.")
    engine = open_engine()
    if not engine.sessions.status(session).stored:
        raise SuzuError(f"Nothing is stored for session {session!r}. `suzu status` lists them; `suzu enable` adds one.")
    from suzu_engine.host.mcp import serve

    serve(engine, session, read_only=read_only)
