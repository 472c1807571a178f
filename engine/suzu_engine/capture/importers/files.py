"""The files of a source, which is a file, a folder or a ZIP. A ZIP is read in place and never unpacked."""

import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from suzu_engine.errors import SuzuError

MAX_FILES = 200_000
MAX_EXPANSION = 250
"""How many times its own size a ZIP may hold, once that is more than `_SMALL` bytes. Chats shrink 3 to 20 times."""
_SMALL = 50_000_000


def expands_too_far(packed: int, expanded: int) -> bool:
    return expanded > max(_SMALL, MAX_EXPANSION * packed)


class File(NamedTuple):
    name: str
    """Within the source, with forward slashes. Only ever shown."""
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None
    """None inside a ZIP."""


@contextmanager
def open_files(source: Path) -> Iterator[list[File]]:
    if source.is_dir():
        paths = list(islice(_walk(source), MAX_FILES + 1))
        _check_count(source, len(paths))
        yield _ordered([_on_disk(path, path.relative_to(source).as_posix()) for path in paths])
    elif not source.exists():
        raise SuzuError(f"There is no file or folder {source}. Check the path.")
    elif not source.is_file():
        raise SuzuError(f"{source} is a pipe or a device, and an import reads twice. Save it as a file first.")
    elif _is_zip(source):
        try:
            archive = zipfile.ZipFile(source)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise SuzuError(f"{source} is a damaged or unfinished ZIP ({error}). Download it again.") from None
        with archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_members(source, members)
            yield _ordered([File(each.filename, each.file_size, partial(archive.open, each)) for each in members])
    else:
        yield [_on_disk(source, source.name)]


def copy(file: File, target: Path) -> None:
    with file.open() as stream, target.open("wb") as out:
        shutil.copyfileobj(stream, out)


def _walk(source: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, inner, names in os.walk(source, onerror=refuse):
        inner[:] = [name for name in inner if name not in (".git", "node_modules")]
        if "locks" in inner and not {"libraries", "agents", "session-settings"}.isdisjoint(inner):
            # Suzu's own data shares its folder with the plugin that it succeeds.
            inner[:], names = [name for name in inner if name in ("agents", "session-settings")], []
        yield from (path for name in names if (path := Path(folder, name)).is_file())


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _on_disk(path: Path, name: str) -> File:
    return File(name, path.stat().st_size, lambda: path.open("rb"), path)


def _ordered(files: list[File]) -> list[File]:
    return sorted(files, key=lambda file: file.name)


def _check_count(source: Path, count: int) -> None:
    if count > MAX_FILES:
        raise SuzuError(f"{source} holds more than {MAX_FILES:,} files. Name the folder or file that has the chats.")


def _check_members(source: Path, members: list[zipfile.ZipInfo]) -> None:
    """`zipfile` never gives more than a member's declared size, so the declared sizes can be trusted."""
    _check_count(source, len(members))
    expanded = sum(member.file_size for member in members)
    if expands_too_far(source.stat().st_size, expanded):
        raise SuzuError(
            f"{source} expands to {expanded:,} bytes, past the limit of {MAX_EXPANSION} times its size. "
            "If you trust it, unpack it and import the folder."
        )
    # The other methods are expanded in memory without a bound.
    if any(
        each.flag_bits & 1 or each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members
    ):
        raise SuzuError(f"{source} is encrypted or not compressed with Deflate. Unpack it and import the folder.")
