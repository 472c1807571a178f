"""Sessions: their switches, settings and counts."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from suzu_engine.facade.part import Part
from suzu_engine.knowledge.counts import SessionCounts, counts_of
from suzu_engine.store.fields import Field, changed, fields_of
from suzu_engine.store.sessions import Session


class SessionStatus(msgspec.Struct, frozen=True, rename="camel"):
    id: str
    title: str
    enabled: bool
    messages: int = 0
    pending: int = 0
    memories: int = 0
    """Live states and events in its library."""
    review: int = 0
    last_activity: datetime | None = None
    library: str = ""
    stored: bool = True
    """False for a DSH session that Suzu has only seen listed."""


class Sessions(Part):
    def get(self, session: str) -> Session:
        return self._store.session(session)

    def status(self, session: str) -> SessionStatus:
        return self._status(self._store.session(session))

    def all(self) -> list[SessionStatus]:
        """Every session, the most recently active first."""
        statuses = [self._status(record) for record in self._store.sessions()]
        return sorted(statuses, key=lambda status: status.last_activity or _NEVER, reverse=True)

    def enable(self, session: str) -> None:
        self._store.update_session(session, lambda record: replace(record, enabled=True))

    def disable(self, session: str) -> None:
        self._store.update_session(session, lambda record: replace(record, enabled=False))

    def fields(self) -> dict[str, Field]:
        """Every per-session setting by its public name."""
        return fields_of(Session)

    def configure(self, session: str, values: Mapping[str, Any], base: Session | None = None) -> Session:
        """Change per-session settings, as `Config.set` does for the profile's."""
        return self._store.update_session(session, lambda record: changed(record, values, base))

    def _status(self, record: Session) -> SessionStatus:
        status = SessionStatus(record.id, record.title, record.enabled, library=record.library_key)
        if not self._store.has_library(record.library_key):
            return status
        counts = counts_of(self._store.library_at(record.library_key))
        own = counts.sessions.get(record.id, SessionCounts())
        return replace(
            status,
            messages=own.messages,
            pending=own.pending,
            memories=counts.memories,
            review=counts.review,
            last_activity=datetime.fromtimestamp(own.latest, UTC) if own.latest else None,
        )


_NEVER = datetime.min.replace(tzinfo=UTC)
