"""The archive's record."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Annotated, Literal, TypeGuard, TypeVar

import msgspec

T = TypeVar("T")

Role = Literal["user", "assistant"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_MESSAGE_CHARACTERS = 2_000_000
MOST_LOST = 1_000_000  # Larger jumps in positions are damaged numbers.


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
    order: Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)] = 0
    """Its place in its thread, such as DSH's `seq`. Backfill makes this differ from `position`."""
    erased: bool = False
    """A tombstone: only the ids remain, so that the text cannot be captured again."""

    @property
    def ref(self) -> str:
        return f"m{self.position}"

    def tombstone(self) -> "Message":
        return Message(position=self.position, session=self.session, id=self.id, erased=True)


def time_at(seconds: float, zone: tzinfo = UTC) -> datetime:
    """From Unix seconds. `datetime.fromtimestamp` refuses those before 1970 on Windows."""
    return (_EPOCH + timedelta(seconds=seconds)).astimezone(zone)


def has_time_of_day(time: datetime | None) -> TypeGuard[datetime]:
    """A bare date is read as midnight."""
    return time is not None and bool(time.hour or time.minute or time.second)


def lost(position: int) -> Message:
    """Holds the place of a message that damage took, so that its position never comes to mean another."""
    return Message(position=position, session="", id="", erased=True)


def in_sequence(
    lines: Iterable[T], message_of: Callable[[T], Message | None], expected: int = 0
) -> Iterator[tuple[T, Message | None]]:
    """Each line with its message, or with None if its position cannot be right.

    Positions rise by one, and jump where lines were lost. A jump that the next message takes back is one damaged
    number, which must not hide the good lines after it.
    """
    waiting: list[T] = []
    jump: Message | None = None
    allowance = MOST_LOST
    for line in lines:
        message = message_of(line)
        if message is not None and not expected <= message.position <= expected + allowance:
            message = None
        if jump is not None:
            if message is None:
                waiting.append(line)
                continue
            if holds := message.position > jump.position:
                allowance -= jump.position - expected
                expected = jump.position + 1
            yield waiting[0], jump if holds else None
            yield from ((damaged, None) for damaged in waiting[1:])
            jump = None
        if message is not None and message.position > expected:
            jump, waiting = message, [line]
        else:
            expected += message is not None
            yield line, message
    if jump is not None:
        yield waiting[0], jump
        yield from ((damaged, None) for damaged in waiting[1:])


def position_of(ref: str) -> int | None:
    """The position that a reference such as `m41` names, if it names a message."""
    digits = ref[1:]
    return int(digits) if ref[:1] == "m" and digits.isdecimal() and len(digits) < 12 else None
