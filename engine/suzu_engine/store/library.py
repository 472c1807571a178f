"""One generation of a library: its two logs, its locks, and the views that follow them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

from suzu_engine.store.files import write_atomic
from suzu_engine.store.folder import LOCK_SECONDS, DataFolder
from suzu_engine.store.generations import FIRST_GENERATION, Stale, current_generation
from suzu_engine.store.log import HEADER, Log
from suzu_engine.store.messages import Message

T = TypeVar("T")

ARCHIVE, LEDGER = "messages.jsonl", "ledger.jsonl"
LOCKS = ("cache", "vectors", "append")
"""A library's locks, in the order in which they are taken."""


def create_library(folder: Path) -> str:
    """The caller holds the library's append lock."""
    for name in (ARCHIVE, LEDGER):
        if not (folder / FIRST_GENERATION / name).exists():
            write_atomic(folder / FIRST_GENERATION / name, HEADER)
    write_atomic(folder / "CURRENT", FIRST_GENERATION.encode())
    return FIRST_GENERATION


class Library:
    def __init__(self, folder: DataFolder, key: str, generation: str, home: Path) -> None:
        self.folder = folder
        self.key = key
        self.generation = generation
        self.home = home
        self.path = home / generation
        self.cache = folder.cache / key / generation
        self.damaged = folder.damaged / key
        self.messages = Log(self.path / ARCHIVE, Message, self.damaged)
        self._views: dict[Any, Any] = {}
        self._building: dict[Any, threading.Lock] = {}

    def view(self, kind: Callable[["Library"], T]) -> T:
        """The library's one `kind(library)`, built on first use and dropped with the generation."""
        views = self._views
        if kind not in views:
            with self._building.setdefault(kind, threading.Lock()):
                if kind not in views:
                    views[kind] = kind(self)
        return cast(T, views[kind])

    def cached(self, name: str) -> Path:
        """The path of one file or folder in the library's cache."""
        return self.folder.cached(self.key, self.generation, name)

    def release(self) -> None:
        """Drop the views now and not at some later collection: Windows cannot delete the files that they map."""
        self._views = {}

    @contextmanager
    def locked(self, name: str, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        """Hold one of the library's locks, or raise Stale: a write into an old generation would vanish.

        Erasure takes all of LOCKS. Anything derived from text is written under one of them, so nothing can
        land after an erasure.
        """
        with self.folder.locked(f"{self.key}.{name}", timeout):
            if current_generation(self.home) != self.generation:
                raise Stale
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The short lock around an append to either log."""
        self.folder.require_writable()
        with self.locked("append"):
            # The two logs are one whole: if either is newer than this code, neither is written to.
            for name in (ARCHIVE, LEDGER):
                Log(self.path / name, object, self.damaged).check_format()
            yield
