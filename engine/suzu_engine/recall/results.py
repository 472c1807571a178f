"""What a search returns."""

from datetime import datetime
from typing import Literal

import msgspec

Status = Literal["matched", "ambiguous", "not_found"]
Reason = Literal["words", "context", "speaker", "time", "meaning", "memory", "entity", "link", "anchor"]


class Hit(msgspec.Struct, frozen=True, gc=False):
    """A memory, or a passage of neighbouring messages described by its best one."""

    ref: str
    """`m41` for a message, or a memory's id."""
    kind: Literal["message", "memory"]
    text: str
    """As shown: a long message is cut to the part that matters."""
    score: float
    """Comparable only among one search's hits of the same kind."""
    why: tuple[Reason, ...]
    """What raised it, the strongest first."""
    position: int | None = None
    """Where to jump to: the message, or a memory's evidence if it has any."""
    positions: tuple[int, ...] = ()
    """Every message of the passage, or the evidence shown for the memory."""
    session: str = ""
    id: str = ""
    """The message's id in its session."""
    speaker: str = ""
    time: datetime | None = None


class Result(msgspec.Struct, frozen=True):
    status: Status
    text: str
    """What the chat model reads. It is never longer than the budget."""
    hits: tuple[Hit, ...] = ()
    """Memories, then passages, each the best first."""


class Recalled(msgspec.Struct, frozen=True):
    """One search that the chat model made."""

    session: str
    time: datetime
    query: str
    anchors: tuple[str, ...]
    turn: str
    result: Result
