"""Reading DSH's own session logs, which are never written to."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from suzu_engine.capture.events import MALFORMED
from suzu_engine.errors import SuzuError

LOG_FORMAT = 4

_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_CHUNK = 16_384


class Unreadable(SuzuError):
    """A log that is damaged, or in a format that we do not know."""


class Frame(NamedTuple):
    """One of DSH's writes: whole lines, which can be read without anything before them."""

    start: int
    end: int
    """Where to go on from. It is `start` while the frame is unfinished."""
    data: bytes


class Place(msgspec.Struct, frozen=True, array_like=True):
    """Where a line is."""

    frame: int
    offset: int
    length: int


class Cursor(msgspec.Struct, frozen=True):
    """How far a log has been read."""

    path: str = ""
    inode: str = ""
    offset: int = 0

    def within(self, path: str, stat: os.stat_result) -> "Cursor":
        """This cursor, or one at the start if the file is not the one that was read."""
        start = Cursor(path, str(stat.st_ino))
        same = (self.path, self.inode) == (start.path, start.inode) and self.offset <= stat.st_size
        return self if same else start


def session_folders(home: Path) -> Iterator[str]:
    for project in _entries(str(home / "sessions")):
        yield from (entry.path for entry in _entries(project.path) if entry.is_dir())


def log_in(folder: str) -> str | None:
    """A session's log. Of several formats, the highest counts."""
    found = [(int(name[1] or 0), entry.path) for entry in _entries(folder) if (name := _NAME.fullmatch(entry.name))]
    return max(found)[1] if found else None


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def check_format(version: object, path: str) -> None:
    if version != LOG_FORMAT:
        older = isinstance(version, int) and version < LOG_FORMAT
        fix = "Open the chat in DSH, which converts it." if older else "Upgrade Suzu."
        raise Unreadable(f"DSH's log {path} has format {version}, and Suzu reads format {LOG_FORMAT}. {fix}")


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Turn whatever goes wrong with a log into one line that names it."""
    from zstandard import ZstdError

    try:
        yield
    except (ZstdError, *MALFORMED) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged, or its shape has changed"
        raise Unreadable(f"DSH's log {path} cannot be read: {cause}. See whether DSH opens the chat.") from error


def frames(path: str, start: int = 0) -> Iterator[Frame]:
    with Path(path).open("rb") as file:
        file.seek(start)
        yield from (_compressed if path.endswith(".zstd") else _plain)(file, start)


def _plain(file: IO[bytes], start: int) -> Iterator[Frame]:
    for line in file:
        if line.endswith(b"\n"):
            yield Frame(start, start + len(line), line)
            start += len(line)


def _compressed(file: IO[bytes], start: int) -> Iterator[Frame]:
    from zstandard import ZstdDecompressor

    decompressor = ZstdDecompressor()
    rest = b""
    while rest := rest or file.read(_CHUNK):
        stream = decompressor.decompressobj()
        data = bytearray(stream.decompress(rest))
        while not stream.eof:
            if not (rest := file.read(_CHUNK)):
                yield Frame(start, start, bytes(data[: data.rfind(b"\n") + 1]))
                return
            data += stream.decompress(rest)
        rest = stream.unused_data
        end = file.tell() - len(rest)
        yield Frame(start, end, bytes(data))
        start = end


def events_in(frame: Frame, *types: str) -> Iterator[tuple[Place, dict[str, Any]]]:
    """The events of these types. Most lines are of other types, and are not parsed."""
    marks = [f'"{name}"'.encode() for name in types]
    offset = 0
    for line in frame.data.split(b"\n"):
        if any(mark in line for mark in marks) and (event := json.loads(line))["type"] in types:
            yield Place(frame.start, offset, len(line)), event
        offset += len(line) + 1


def event_at(path: str, place: Place) -> Any:
    from zstandard import ZstdDecompressor

    with reading(path), Path(path).open("rb") as file:
        file.seek(place.frame)
        if not path.endswith(".zstd"):
            return json.loads(file.read(place.length))
        stream = ZstdDecompressor().stream_reader(file, read_size=_CHUNK)
        stream.seek(place.offset)
        return json.loads(stream.read(place.length))
