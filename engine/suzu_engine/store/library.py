"""One generation of a library: its two logs, its locks, and the views that follow them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

from suzu_engine.errors import Conflict, Damaged
from suzu_engine.store.files import write_atomic
from suzu_engine.store.folder import LOCK_SECONDS, DataFolder
from suzu_engine.store.log import HEADER, Log
from suzu_engine.store.messages import Message

T = TypeVar("T")

FIRST_GENERATION = "1"


class Stale(Conflict):
    """An erasure or a restore replaced the generation. Open the library again."""


def current_generation(folder: Path) -> str | None:
    """The live generation of the library in this folder; None before its first write."""
    try:
        generation = (folder / "CURRENT").read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        if any(log.name != FIRST_GENERATION for log in folder.glob("[0-9]*")):
            raise Damaged(f"{folder / 'CURRENT'} is missing. Run `suzu verify --repair`.") from None
        return None
    if not generation.isdecimal():
        raise Damaged(f"{folder / 'CURRENT'} is damaged. Run `suzu verify --repair`.")
    return generation


def create_library(folder: Path) -> str:
    """The caller holds the library's append lock."""
    for name in ("messages.jsonl", "ledger.jsonl"):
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
        self.cache = folder.cache_of(key, generation)
        self.damaged = folder.damaged / key
        self.messages = Log(self.path / "messages.jsonl", Message, self.damaged)
        self._views: dict[Any, Any] = {}
        self._building: dict[Any, threading.Lock] = {}

    def view(self, kind: Callable[["Library"], T]) -> T:
        """The library's one `kind(library)`, built on first use and dropped with the generation."""
        if kind not in self._views:
            with self._building.setdefault(kind, threading.Lock()):
                if kind not in self._views:
                    self._views[kind] = kind(self)
        return cast(T, self._views[kind])

    @contextmanager
    def locked(self, name: str, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        """Hold one of the library's locks, or raise Stale: a write into an old generation would vanish.

        Erasure takes `cache`, `vectors` and `append`, in this order. Anything derived from text is written
        under one of them, so nothing can land after an erasure.
        """
        with self.folder.locked(f"{self.key}.{name}", timeout):
            if current_generation(self.home) != self.generation:
                raise Stale("The library was rewritten meanwhile, by an erasure or a restore. Try again.")
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The short lock around an append to either log."""
        self.folder.require_writable()
        with self.locked("append"):
            yield
