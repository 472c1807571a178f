"""An append-only JSON Lines file whose first line gives its format."""

import codecs
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, Generic, NamedTuple, TypeVar

import msgspec
import orjson

from suzu_engine.store.files import FORMAT, check_version, open_private, sync_file, write_atomic

T = TypeVar("T")

HEADER = orjson.dumps({"version": FORMAT}) + b"\n"


class Line(NamedTuple, Generic[T]):
    offset: int
    end: int
    record: T | None
    """None for a damaged line, which readers step over and `verify` reports."""


def encode(record: object) -> bytes:
    return orjson.dumps(msgspec.to_builtins(record), option=orjson.OPT_APPEND_NEWLINE)


class Log(Generic[T]):
    """Files are opened for each operation, so that erasure can delete them on any platform."""

    def __init__(self, path: Path, shape: type[T], damaged: Path) -> None:
        self.path = path
        self._shape = shape
        self._damaged = damaged

    def size(self) -> int:
        return self.path.stat().st_size

    def lines(self, start: int = 0) -> Iterator[Line[T]]:
        """Lines from a byte offset. It needs no lock: a line still being written is left for next time."""
        with self.path.open("rb") as file:
            offset = max(start, self._skip_header(file))
            file.seek(offset)
            for raw in file:
                record = self.decode(raw)
                if record is None and not raw.endswith(b"\n"):
                    return
                if record is not None or raw.strip():
                    yield Line(offset, offset + len(raw), record)
                offset += len(raw)

    def read(self, offsets: Iterable[int]) -> list[T | None]:
        with self.path.open("rb") as file:
            records = []
            for offset in offsets:
                file.seek(offset)
                records.append(self.decode(file.readline()))
            return records

    def append(self, records: Iterable[T]) -> None:
        """Durable when it returns. The caller holds the library's append lock."""
        data = b"".join(map(encode, records))
        with open_private(self.path) as file:
            self._skip_header(file)
            self._end_last_line(file)
            file.write(data)
            sync_file(file)

    def decode(self, raw: bytes) -> T | None:
        try:
            return msgspec.convert(orjson.loads(raw), self._shape)
        except (orjson.JSONDecodeError, msgspec.ValidationError):
            return None

    def _skip_header(self, file: IO[bytes]) -> int:
        raw = file.readline()
        try:
            header: Any = orjson.loads(raw.removeprefix(codecs.BOM_UTF8))
            check_version(header["version"], self.path)
        except (orjson.JSONDecodeError, KeyError, TypeError):
            return 0
        return len(raw)

    def _end_last_line(self, file: IO[bytes]) -> None:
        """A crash can leave half a line. It was never acknowledged, so it moves aside."""
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        if file.read(1) in (b"\n", b""):
            return
        file.seek(0)
        number, tail = next((number, raw) for number, raw in enumerate(file, 1) if not raw.endswith(b"\n"))
        if self.decode(tail) is not None or number == 1:
            file.seek(size)
            file.write(b"\n")
            return
        write_atomic(self._damaged / f"{self.path.stem}-line-{number}-{os.urandom(4).hex()}.bin", tail)
        file.truncate(size - len(tail))
        file.seek(size - len(tail))
