"""Private, durable file writes. Everything in the data folder is written through here."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec
import orjson

from suzu_engine.errors import Damaged, SuzuError

FORMAT = 1
"""The version that logs, settings, inbox events and backups carry."""

T = TypeVar("T")

_SHARING_SECONDS = 3.0 if os.name == "nt" else 0.0


def patiently(operation: Callable[[], T]) -> T:
    """Windows refuses to rename or delete a file that anyone has open, and to open one that is being replaced."""
    deadline = time.monotonic() + _SHARING_SECONDS
    while True:
        try:
            return operation()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.01)


def rename(source: Path, target: Path) -> None:
    patiently(lambda: source.replace(target))


def make_folder(folder: Path) -> Path:
    """Create a folder and its missing parents, for the owner alone."""
    if not folder.is_dir():
        if folder.parent != folder:  # A missing drive is its own parent.
            make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)
    return folder


def open_private(path: Path) -> IO[bytes]:
    """Open a file to read and write anywhere in it, creating it for the owner alone."""
    return open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600))


def sync_file(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make a rename durable. Windows cannot open a folder, and journals renames itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once it is whole."""
    descriptor, name = tempfile.mkstemp(dir=make_folder(path.parent), prefix=".", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            if durable:
                sync_file(file)
        rename(Path(name), path)
    finally:
        Path(name).unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


def write_atomic(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace a file whole. Caches pass `durable=False`."""
    with replacing(path, durable=durable) as file:
        file.write(data)


def stamp_of(path: Path) -> object:
    """It differs once the file has been changed or replaced. None if there is no such file."""
    try:
        stat = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def check_version(version: object, path: Path | str) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise SuzuError(f"{path} has format {version}, and this Suzu reads format {FORMAT}. Upgrade Suzu.")


def read_document(path: Path, shape: type[T]) -> T | None:
    """A versioned JSON file, or None if there is none. A damaged one never reads as empty."""
    try:
        return parse_document(patiently(path.read_bytes), shape, path)
    except FileNotFoundError:
        return None


def parse_document(data: bytes, shape: type[T], path: Path | str) -> T:
    try:
        fields = json.loads(data)
        if isinstance(fields, dict):
            check_version(fields.pop("version", FORMAT), path)
        return msgspec.convert(fields, shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Damaged(f"{path} is damaged: {error}. Mend it, or run `suzu verify --repair`.") from error


def encode_document(document: Any) -> bytes:
    fields = {"version": FORMAT, **msgspec.to_builtins(document)}
    return orjson.dumps(fields, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def write_document(path: Path, document: Any, *, durable: bool = True) -> None:
    write_atomic(path, encode_document(document), durable=durable)
