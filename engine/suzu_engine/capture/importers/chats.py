"""What every reader produces, whatever the format."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.memory import Memory, Stance
from suzu_engine.store.messages import MAX_MESSAGE_CHARACTERS, Role

DateOrder = Literal["dmy", "mdy", "ymd"]

SYSTEM = "system prompts and notices"
TOOLS = "tool calls and results"
REASONING = "reasoning"
ATTACHMENTS = "images and attachments"
EMPTY = "messages without text"
BRANCHES = "edited or regenerated messages"


class Unreadable(SuzuError):
    """A chat or a file cannot be read. It fails alone."""


class Place(NamedTuple):
    """Where a message stood in a Suzu archive, or where DSH's log would put it."""

    id: str
    thread: str
    order: int


@dataclass(slots=True)
class Turn:
    role: Role
    text: str
    time: datetime | None = None
    """Without a zone if the source gives none."""
    speaker: str = ""
    id: str = ""
    """The source's own, which may be missing or repeat."""
    place: Place | None = None

    def __post_init__(self) -> None:
        if len(self.text) > MAX_MESSAGE_CHARACTERS:
            raise Unreadable(
                f"a message has {len(self.text):,} characters, and the limit is {MAX_MESSAGE_CHARACTERS:,}. Split it"
            )


class Citation(NamedTuple):
    """What another memory system says that a memory rests on. It is evidence only once found in the archive."""

    turn: str = ""
    """The source's id of the message; empty to look for the quote anywhere."""
    quote: str = ""
    """Empty for the whole message."""
    stance: Stance = "for"


class Card(NamedTuple):
    memory: Memory
    citations: tuple[Citation, ...] = ()


@dataclass(slots=True)
class Chat:
    """A conversation. A long one comes in several pieces under one key."""

    format: str
    key: str
    """Unique within the source."""
    title: str = ""
    id: str = ""
    """The id that its product gave it, if any."""
    turns: list[Turn] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    problem: str = ""
    """Why none of it can be imported."""
    session: str = ""
    """The DSH session that a plugin's data belongs to."""
    cards: list[Card] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """Per-session settings, by public name."""

    def add(self, turn: Turn) -> None:
        if turn.text.strip():
            self.turns.append(turn)
        else:
            self.skipped[EMPTY] += 1


class Options(NamedTuple):
    date_order: DateOrder | None = None
    """How to read a date such as 01/02/2024. Without it, such a date is refused."""
    private: bool = False
    """Also take chats that were marked as not to be remembered."""
    hidden: bool = True
    """Keep story lines that were hidden from the prompt."""


def text_of(value: object, name: str) -> str:
    """A field that should hold text. Null is empty, and a number is what it spells."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    raise Unreadable(f"{name} should be text, and is {shown(value)}")


def shown(value: object) -> str:
    """A bad value, short enough for an error."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return repr(value[:60] if isinstance(value, str) else value)[:70]
