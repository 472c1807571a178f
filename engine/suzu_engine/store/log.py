"""An append-only JSON Lines file whose first line gives its format."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, Generic, NamedTuple, TypeVar

import msgspec
import orjson

from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.store.files import FORMAT, check_version, sync_file, write_atomic
from suzu_engine.store.generations import Stale, current_generation

T = TypeVar("T")

HEADER = orjson.dumps({"version": FORMAT}) + b"\n"
MAX_LINE_BYTES = 64 << 20
_FEW_LINES = 1024
_BLOCK = 1 << 13


class Line(NamedTuple, Generic[T]):
    offset: int
    end: int
    record: T | None
    """None for a damaged line, which readers step over and `verify` reports."""


def encode(record: object) -> bytes:
    return orjson.dumps(msgspec.to_builtins(record), option=orjson.OPT_APPEND_NEWLINE)


def decode(raw: bytes, shape: type[T]) -> T | None:
    try:
        record: T = _decoder(shape).decode(raw)  # type: ignore[arg-type]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return record


def is_header(raw: bytes, path: Path | str) -> bool:
    """It raises if the format is newer than this code."""
    header = decode(raw.removeprefix(codecs.BOM_UTF8), _Header)
    if header:
        check_version(header.version, path)
    return header is not None


def whole_lines_end(file: IO[bytes]) -> int:
    """Where the last line break is. What lies before it never changes; what follows may be cut off and replaced."""
    end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(end - _BLOCK, 0))
        if (found := file.read(end - start).rfind(b"\n")) >= 0:
            return start + found + 1
        end = start
    return 0


class Log(Generic[T]):
    """Files are opened for each operation, so that erasure can delete them on any platform."""

    def __init__(self, path: Path, shape: type[T], damaged: Path) -> None:
        self.path = path
        self._shape = shape
        self._damaged = damaged

    def size(self) -> int:
        try:
            size = self.path.stat().st_size
        except FileNotFoundError:
            size = 0
        if not size:
            raise self._gone()
        return size

    def check_format(self) -> None:
        """Raise if a newer Suzu wrote it."""
        with suppress(Damaged), self._open("rb") as file:
            self._header_end(file)

    def lines(self, start: int = 0) -> Iterator[Line[T]]:
        """Lines from a byte offset. It needs no lock: a line still being written is left for next time."""
        with self._open("rb") as file:
            end = whole_lines_end(file)
            offset = file.seek(max(start, self._header_end(file)))
            while raw := file.readline():
                record = decode(raw, self._shape)
                # An editor may have dropped the last line break.
                if offset >= end and (record is None or raw.endswith(b"\n")):
                    return
                if record is not None or raw.strip():
                    yield Line(offset, offset + len(raw), record)
                offset += len(raw)

    def read(self, offsets: Iterable[int]) -> list[T | None]:
        # Each seek refills the buffer, so it is no larger than a few lines.
        with self._open("rb", _FEW_LINES) as file:
            lines = []
            for offset in offsets:
                file.seek(offset)
                lines.append(file.readline())
        return [decode(line, self._shape) for line in lines]

    def append(self, records: Iterable[T]) -> None:
        """Durable when it returns. The caller holds the library's append lock."""
        data = b"".join(map(self._checked, records))
        self.end_last_line()
        with self._open("r+b") as file:
            file.seek(0, os.SEEK_END)
            file.write(data)
            sync_file(file)

    def end_last_line(self) -> bool:
        """A crash can leave half a line. It moves aside, and this says so. The caller holds the append lock."""
        with self._open("r+b") as file:
            header_end = self._header_end(file)
            file.seek(-1, os.SEEK_END)
            if file.read(1) == b"\n":
                return False
            end = file.seek(whole_lines_end(file))
            tail = file.read()
            if header_end > end or not end or not tail.strip() or decode(tail, self._shape) is not None:
                file.write(b"\n")
                return False
            file.seek(0)
            number = 1 + sum(block.count(b"\n") for block in iter(lambda: file.read(_BLOCK), b""))
            write_atomic(self._damaged / aside_name(self.path.name, number), tail)
            file.truncate(end)
            return True

    def _checked(self, record: T) -> bytes:
        """What could not be read back must not be acknowledged."""
        try:
            raw = encode(record)
            _decoder(self._shape).decode(raw)  # type: ignore[arg-type]
        except (orjson.JSONEncodeError, msgspec.DecodeError) as error:
            raise SuzuError(f"This cannot be stored: {error}. Correct that value.") from error
        if len(raw) > MAX_LINE_BYTES:
            raise SuzuError(f"One entry may take {MAX_LINE_BYTES >> 20} MB, and this takes more. Split it.")
        return raw

    @contextmanager
    def _open(self, mode: str, buffering: int = -1) -> Iterator[IO[bytes]]:
        self.size()
        try:
            file = self.path.open(mode, buffering)
        except FileNotFoundError:
            raise self._gone() from None
        with file:
            yield file

    def _gone(self) -> SuzuError:
        if current_generation(self.path.parents[1]) != self.path.parent.name:
            return Stale()
        return Damaged(f"{self.path} is missing or empty. Restore a backup, or run `suzu verify --repair`.")

    def _header_end(self, file: IO[bytes]) -> int:
        file.seek(0)
        raw = file.readline()
        return len(raw) if is_header(raw, self.path) else 0


def aside_name(log: str, line: int) -> str:
    """The name under which a damaged line is kept."""
    return f"{Path(log).stem}-line-{line}-{os.urandom(4).hex()}.bin"


class _Header(msgspec.Struct):
    version: int


@cache
def _decoder(shape: type) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)
