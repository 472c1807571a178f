"""The tools that a chat model is offered, through DSH or MCP, and the one way to call them."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.host import tool_arguments as arguments
from suzu_engine.host import tool_handlers as handlers
from suzu_engine.text.display import one_line

ToolSet = Literal["default", "companion", "profile"]


class Tool(NamedTuple):
    name: str
    set: ToolSet
    description: str
    shape: type[arguments.Arguments]
    handler: Callable[[handlers.Call, Any], str]
    read_only: bool = False

    @property
    def parameters(self) -> dict[str, Any]:
        """As JSON Schema."""
        return arguments.schema_of(self.shape)


_TOOLS = (
    Tool(
        "suzu_memory_search",
        "default",
        "Search all that was said earlier, and memories of it. Use before answering about the past. "
        "Give key words, and a time if known.",
        arguments.Search,
        handlers.search,
        read_only=True,
    ),
    Tool(
        "memory_remember",
        "default",
        "Keep one lasting fact or promise, in the chat's language. Pin only what must always be known. Dates are ISO.",
        arguments.Remember,
        handlers.remember,
    ),
    Tool(
        "memory_forget",
        "default",
        "On the user's request, delete a memory or message by id, or change its use.",
        arguments.Forget,
        handlers.forget,
    ),
    Tool(
        "memory_recall",
        "companion",
        "Recall up to three things from a cue that the user gave, cold memories included. "
        "If the status is ambiguous, ask; if not_found, say so.",
        arguments.Recall,
        handlers.recall,
        read_only=True,
    ),
    Tool(
        "memory_continuity",
        "companion",
        "Set your base persona and how things stand, which outlast compaction. With no arguments, read them.",
        arguments.Continuity,
        handlers.continuity,
    ),
    Tool(
        "memory_archive",
        "companion",
        "The archive of this chat's words: stats, backfill what was missed, or purge. "
        "Purge only when the user explicitly asks.",
        arguments.Archive,
        handlers.archive,
    ),
    Tool(
        "memory_status",
        "companion",
        "Count the pinned, hot and cold memories, list the hottest, and show the room left in the snapshot.",
        arguments.Status,
        handlers.status,
        read_only=True,
    ),
    Tool(
        "get_session_memory",
        "profile",
        "Read the user's profile, preferences and requirements, your relationship and the role-play preset.",
        arguments.Arguments,
        handlers.get_profile,
        read_only=True,
    ),
    Tool(
        "update_session_memory",
        "profile",
        "Change what get_session_memory shows, when the user states or corrects something lasting. "
        "Your own names and traits go in remember_assistant_identity, never in the user's profile or preferences. "
        "Nothing from role-play is a fact about the user.",
        arguments.UpdateProfile,
        handlers.update_profile,
    ),
)
TOOLS = {tool.name: tool for tool in _TOOLS}


def offered(engine: Engine, session: str) -> list[Tool]:
    """By the session's tool sets. Whether the session is on is the caller's to check."""
    record = engine.sessions.get(session)
    on = {"default": True, "companion": record.companion_tools, "profile": record.profile_tools}
    return [tool for tool in _TOOLS if on[tool.set]]


def call(engine: Engine, session: str, name: str, given: object, *, turn: str = "") -> str:
    """The text for the model. A refusal is a SuzuError, worded for the model too."""
    tools = {tool.name: tool for tool in offered(engine, session)}
    if name not in tools:
        raise SuzuError(f"This session has no tool {one_line(name, 60)!r}. It has: {', '.join(tools)}.")
    return tools[name].handler(handlers.Call(engine, session, turn), arguments.parse(tools[name].shape, given))
