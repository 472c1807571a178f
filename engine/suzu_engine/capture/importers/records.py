"""The JSON values in a file, one at a time: its lines, the items of its array, or its one document.

The standard decoder reads each value out of a sliding buffer. Unlike the streaming parsers, it keeps half an emoji
for cleaning to repair, and lets a value be refused for its size before it is built.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from suzu_engine.capture.importers.chats import Unreadable

MAX_RECORD_CHARACTERS = 32_000_000
MAX_RECORD_VALUES = 2_000_000
"""Counted as commas and opening brackets. A small value takes far more memory than its text."""
MAX_BAD_LINES = 100

_CHUNK = 1 << 18
_GAP = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder()


class Record(NamedTuple):
    line: int
    value: Any
    problem: str = ""
    """Why a line is not JSON."""
    size: int = 0


def read_records(file: IO[str]) -> Iterator[Record]:
    """A bad line is one record. Damage that cannot be stepped over raises Unreadable."""
    buffer = _Buffer(file)
    in_array, bad = False, 0
    while first := buffer.peek():
        if first == ("]" if in_array else "["):
            in_array = not in_array
            buffer.move(buffer.at + 1)
            continue
        line = buffer.line
        try:
            value, size = buffer.decode()
            yield Record(line, value, size=size)
        except json.JSONDecodeError as error:
            bad += 1
            fault = buffer.text[max(buffer.at, error.pos - 20) : error.pos + 20].strip().partition("\n")[0]
            problem = f"not valid JSON near {fault!r} ({error.msg.removesuffix(' at')}). Mend it"
            if in_array or bad > MAX_BAD_LINES or buffer.text.startswith("{\n", buffer.at):
                buffer.move(error.pos)
                raise Unreadable(f"line {buffer.line}: {problem}, or export again") from None
            yield Record(line, None, problem)
            buffer.skip_line()
    if in_array:
        raise Unreadable(f"line {buffer.line}: the file ends before its list does. Download or export it again")


class _Buffer:
    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.text = ""
        self.at = 0
        self.line = 1

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def peek(self) -> str:
        """The first character of the next value; empty at the end."""
        while True:
            self.move(_GAP.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read():
                return self.text[self.at : self.at + 1]

    def skip_line(self) -> None:
        while (end := self.text.find("\n", self.at)) < 0:
            self.at = len(self.text)
            if not self._read():
                return
        self.move(end)

    def decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                # A value that the buffer cuts short fails in an open string, or within one word of the end.
                if not (error.msg.startswith("Unterminated") or error.pos > len(self.text) - 16) or not self._read():
                    raise
            except RecursionError:
                raise Unreadable(f"line {self.line}: nested about 1,000 levels deep or more, as no chat is") from None
            except ValueError:
                raise Unreadable(f"line {self.line}: a number has thousands of digits. Put it in quotes") from None
            else:
                size = end - self.at
                self.move(end)
                return value, size

    def _read(self) -> bool:
        """Keep what is unread and double it, so that a long value is decoded only a few times."""
        held = len(self.text) - self.at
        try:
            more = self._file.read(min(max(_CHUNK, held), max(MAX_RECORD_CHARACTERS - held, 1)))
        except UnicodeDecodeError as error:
            line = self.line + self.text.count("\n", self.at)
            raise Unreadable(
                f"the byte {error.object[error.start]:#x}, at or after line {line}, is not {error.encoding.upper()}. "
                "Save the file as UTF-8"
            ) from None
        if not more:
            return False
        self.text, self.at = self.text[self.at :] + more, 0
        if held >= MAX_RECORD_CHARACTERS or (
            len(self.text) > MAX_RECORD_VALUES and sum(map(self.text.count, ",[{")) > MAX_RECORD_VALUES
        ):
            raise Unreadable(
                f"line {self.line}: one conversation or line is past the limit of {MAX_RECORD_CHARACTERS:,} characters "
                f"or {MAX_RECORD_VALUES:,} values. Split it, or write one message a line"
            )
        return True
