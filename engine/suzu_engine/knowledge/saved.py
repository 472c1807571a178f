"""Work that a view saves for the next process. Nothing waits for it, and nothing fails without it."""

from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from suzu_engine.errors import Conflict
from suzu_engine.store.files import write_atomic
from suzu_engine.store.library import Library

T = TypeVar("T")


class Saved(Generic[T]):
    def __init__(self, library: Library, name: str, shape: type[T]) -> None:
        """Raise the number in `name` when the shape, or the way the work is done, changes."""
        self._library = library
        self._path = library.cached(name)
        self._shape = shape

    def read(self) -> T | None:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(self._path.read_bytes(), type=self._shape)
        return None

    def write(self, work: T) -> bool:
        """False if it could not be saved now."""
        with suppress(OSError, Conflict), self._library.locked("cache", timeout=0):
            write_atomic(self._path, msgspec.json.encode(work), durable=False)
            return True
        return False
