"""What the chat model has recalled: within its current turn, and as a bounded record for the workbench."""

import contextlib
import threading
from collections import OrderedDict
from pathlib import Path

import numpy as np

from suzu_engine.errors import Conflict, Damaged
from suzu_engine.recall.layout import Shown
from suzu_engine.recall.results import Recalled
from suzu_engine.store.archive import Archive
from suzu_engine.store.files import read_document, write_document
from suzu_engine.store.folder import key_of
from suzu_engine.store.library import Library

KEPT = 50
_OPEN_TURNS = 64
_LOCK_SECONDS = 0.5


class Turns:
    """Get one with `library.view(Turns)`."""

    def __init__(self, _: Library) -> None:
        self._mutex = threading.Lock()
        self._turns: OrderedDict[str, tuple[str, Shown]] = OrderedDict()

    def shown(self, session: str, turn: str) -> Shown:
        """Outside a turn, nothing is remembered."""
        if not turn:
            return Shown()
        with self._mutex:
            last = self._turns.pop(session, None)
            self._turns[session] = last if last and last[0] == turn else (turn, Shown())
            if len(self._turns) > _OPEN_TURNS:
                self._turns.popitem(last=False)
            return self._turns[session][1]


def messages_of_turn(library: Library, session: str, turn: str) -> list[int]:
    """If the turn is named after the message that began it: that message, and what has been said since."""
    archive = library.view(Archive)
    start = archive.find(session, turn.rpartition(":")[0]) if ":" in turn else None
    if start is None:
        return []
    rows = archive.rows()[start:]  # Backfill may have put older messages after it.
    positions: list[int] = (
        start + np.flatnonzero((rows["thread"] == rows["thread"][0]) & (rows["order"] >= rows["order"][0]))
    ).tolist()
    return positions


def record(library: Library, recalled: Recalled) -> None:
    """The record holds text, so it lives in the cache, which erasure deletes. A search never fails for it."""
    with contextlib.suppress(Conflict, OSError), library.locked("cache", _LOCK_SECONDS):
        earlier = _files(library, recalled.session)
        number = int(earlier[0].stem) + 1 if earlier else 1
        write_document(_folder(library, recalled.session) / f"{number:012}.json", recalled, durable=False)
        for path in earlier[KEPT - 1 :]:
            path.unlink(missing_ok=True)


def recent(library: Library, session: str) -> list[Recalled]:
    """The newest first."""
    found = []
    for path in _files(library, session):
        with contextlib.suppress(Damaged):
            found.append(read_document(path, Recalled))
    return [recalled for recalled in found if recalled]


def _folder(library: Library, session: str) -> Path:
    return library.cached("recalls") / key_of(session)


def _files(library: Library, session: str) -> list[Path]:
    paths = (path for path in _folder(library, session).glob("*.json") if path.stem.isdecimal())
    return sorted(paths, key=lambda path: path.name, reverse=True)
