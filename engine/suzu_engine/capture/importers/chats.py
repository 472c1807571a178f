"""What every reader produces, whatever the format."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, Literal, NamedTuple

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.memory import Memory, Stance
from suzu_engine.store.messages import MAX_MESSAGE_CHARACTERS, Role
from suzu_engine.store.threads import own_thread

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
    """Where a message stood in a Suzu archive or in a DSH session."""

    id: str
    thread: str
    order: int
    hidden: bool = False
    """It was out of recall there."""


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
    maintained: bool = False
    """The memories that come with it already cover it."""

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
    doubtful: bool = False
    """It may name the wrong message, so the words must fit too."""


class Card(NamedTuple):
    memory: Memory
    citations: tuple[Citation, ...] = ()
    vouched: bool = False
    """The user entered it, so it needs no evidence."""


@dataclass(slots=True)
class Chat:
    """A conversation, or a piece of one."""

    format: str
    key: str
    """Unique within the source."""
    title: str = ""
    id: str = ""
    """The id that its product gave it, if any."""
    in_pieces: bool = False
    """More of it may follow under the same key."""
    turns: list[Turn] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    problem: str = ""
    """Why none of it can be imported."""
    session: str = ""
    """Where a plugin's data goes unless the user names a session."""
    origin: str = ""
    """The DSH session in which a plugin heard these turns."""
    cards: list[Card] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """Per-session settings, by public name."""
    was_on: bool = False
    """The plugin had this session's memory switched on."""

    @property
    def is_empty(self) -> bool:
        return not (self.turns or self.cards or self.settings)

    def add(self, turn: Turn) -> None:
        if turn.text.strip():
            self.turns.append(turn)
        else:
            self.skipped[EMPTY] += 1


def dsh_turn(origin: str, seq: int, role: Role, text: str, time: datetime | None, message_id: str) -> Turn:
    """A message of a DSH session, in the place that capture would give it."""
    return Turn(role, text, time, id=turn_id(origin, seq), place=Place(message_id, own_thread(origin), seq))


def turn_id(origin: str, seq: int) -> str:
    return f"{origin}:{seq}"


class Options(NamedTuple):
    date_order: DateOrder | None = None
    """How to read a date such as 01/02/2024. Without it, such a date is refused."""
    private: bool = False
    """Also take chats that were marked as not to be remembered."""
    hidden: bool = True
    """Keep story lines that were hidden from the prompt."""
    zone: tzinfo | None = None
    """Of times that have none, and of days. By default the profile's."""


def text_of(value: object, name: str) -> str:
    """A field that should hold text. Null is empty, and a number is what it spells."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    raise Unreadable(f"{name} should be text, and is {shown(value)}")


def keyword(value: object, name: str) -> str:
    """A word out of a fixed set, however it was typed."""
    word = text_of(value, name)
    return (word if word.isascii() else unicodedata.normalize("NFKC", word)).strip().lower().rstrip(".:。")


def shown(value: object) -> str:
    """A bad value, short enough for an error."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return repr(value[:60] if isinstance(value, str) else value)[:70]
