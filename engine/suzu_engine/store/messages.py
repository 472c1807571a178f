"""The archive's record."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

Role = Literal["user", "assistant"]

MAX_MESSAGE_CHARACTERS = 2_000_000


class Message(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    position: int = -1
    """Its number in the library, given on arrival. It never changes, not even through erasure."""
    session: str
    id: str
    """Unique within the session."""
    role: Role = "user"
    speaker: str = ""
    time: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    text: str = ""
    thread: str = ""
    """The imported conversation that it came from; empty for the session's own chat."""
    order: int = 0
    """Its place in its thread, such as DSH's `seq`. Backfill makes this differ from `position`."""
    erased: bool = False
    """A tombstone: only the ids remain, so that the text cannot be captured again."""

    @property
    def ref(self) -> str:
        return f"m{self.position}"

    def tombstone(self) -> "Message":
        return Message(position=self.position, session=self.session, id=self.id, erased=True)


def position_of(ref: str) -> int | None:
    """The position that a reference such as `m41` names, if it names a message."""
    digits = ref[1:]
    return int(digits) if ref[:1] == "m" and digits.isdecimal() and len(digits) < 12 else None
