"""What the parts of the Engine share."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from suzu_engine.errors import SuzuError
from suzu_engine.store.library import Library

if TYPE_CHECKING:
    from suzu_engine.engine import Engine


class Part:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._store = engine.store

    def _now(self) -> datetime:
        """In the user's zone, where days are counted."""
        return self._store.clock().astimezone(self._store.settings().zone)

    def _library(self, session: str) -> Library:
        """The library of a session that Suzu knows, so that a mistyped id is an error and not an empty result."""
        record = self._store.find_session(session)
        if record is None:
            raise SuzuError(f"Nothing is stored for session {session!r}. `suzu status` lists the sessions.")
        return self._store.library_at(record.library_key)
