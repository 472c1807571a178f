"""Sessions: their switches, settings and counts."""

import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from suzu_engine.capture.backfill import accounted_for
from suzu_engine.capture.dsh_log import Unreadable
from suzu_engine.capture.listing import DshSession
from suzu_engine.errors import SuzuError, describe
from suzu_engine.facade.capture import OVERDUE_SECONDS
from suzu_engine.facade.part import Part
from suzu_engine.knowledge.counts import SessionCounts, counts_of
from suzu_engine.store.fields import Field, changed, fields_of
from suzu_engine.store.files import read_document
from suzu_engine.store.folder import key_of
from suzu_engine.store.forgotten import title_is_forgotten
from suzu_engine.store.library import Library
from suzu_engine.store.sessions import Session
from suzu_engine.store.store import Progress, no_progress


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
    in_dsh: bool = False
    problem: str = ""
    """Why it is not being captured or cannot be read, with the fix."""


class Sessions(Part):
    def get(self, session: str) -> Session:
        return self._store.session(session)

    def status(self, session: str) -> SessionStatus:
        return self._status(session, self._store.find_session(session), self._engine.capture.listing.find(session))

    def all(self) -> list[SessionStatus]:
        """Ours and DSH's, the most recently active first. One that is damaged is listed with its `problem`."""
        logs = self._engine.capture.listing.all()
        ids = {key_of(session): session for session in logs}
        statuses = []
        for path in self._store.folder.sessions.glob("*.json"):
            try:
                if record := read_document(path, Session):
                    statuses.append(self._status(record.id, record, logs.pop(record.id, None)))
            except (SuzuError, OSError) as error:
                session = ids.get(path.stem, path.stem)
                status = self._status(session, None, logs.pop(session, None))
                statuses.append(replace(status, problem=describe(error)))
        statuses += [self._status(session, None, log) for session, log in logs.items()]
        return sorted(statuses, key=lambda status: (status.last_activity or _NEVER, status.id), reverse=True)

    def in_dsh(self) -> set[str] | None:
        """The ids of the chats that DSH has; None if its logs are not to be found at all."""
        home = self._engine.dsh_home
        return set(self._engine.capture.listing.all()) if home and (home / "sessions").is_dir() else None

    def enable(self, session: str, progress: Progress = no_progress) -> int:
        """Switch a session on, whether or not its chat exists yet. Returns how many messages were backfilled."""
        capture = self._engine.capture
        with suppress(Unreadable):  # Backfill names it.
            capture.inherit(session)
        self._store.update_session(session, lambda record: replace(record, enabled=True))
        try:
            return capture.backfill(session, progress)
        except Unreadable as error:
            raise Unreadable(f"Memory is on for new messages, but not all earlier ones are in it. {error}") from None

    def disable(self, session: str) -> None:
        """Switch a session off. What is stored stays."""
        self._engine.capture.drain()
        self._store.update_session(session, lambda record: replace(record, enabled=False))

    def fields(self) -> dict[str, Field]:
        """Every per-session setting by its public name."""
        return fields_of(Session)

    def configure(self, session: str, values: Mapping[str, Any], base: Session | None = None) -> Session:
        """Change per-session settings, as `Config.set` does for the profile's."""
        return self._store.update_session(session, lambda record: changed(record, values, base))

    def _status(self, session: str, stored: Session | None, log: DshSession | None) -> SessionStatus:
        record = stored or Session(session)
        status = SessionStatus(
            session, record.title, record.enabled, library=record.library_key, stored=bool(stored), in_dsh=bool(log)
        )
        latest = (log.last_said or log.created) if log else 0
        try:
            own = SessionCounts()
            library = self._store.peek(record.library_key)
            if library:
                counts = counts_of(library)
                own = counts.sessions.get(session, own)
                status = replace(
                    status, messages=own.messages, pending=own.pending, memories=counts.memories, review=counts.review
                )
            latest = max(latest, own.latest)
            if log:
                status = replace(
                    status, title=self._title(log) or record.title, problem=self._gap(record, log, own, library)
                )
        except (SuzuError, OSError) as error:
            status = replace(status, problem=describe(error))
        return replace(status, last_activity=datetime.fromtimestamp(latest, UTC) if latest else None)

    def _title(self, log: DshSession) -> str:
        kin = (log.id, *self._engine.capture.listing.ancestors(log))
        return "" if any(title_is_forgotten(self._store.folder, session) for session in kin) else log.read_title()

    def _gap(self, record: Session, log: DshSession, counts: SessionCounts, library: Library | None) -> str:
        """Compare with DSH's own log, which shows a failure even when the shim cannot report it."""
        if log.problem or not (record.enabled and self._store.settings().enabled):
            return log.problem
        overdue = counts.latest + 0.001 < log.last_said < time.time() - OVERDUE_SECONDS
        if not overdue or (library and accounted_for(library, log.id, log.last_message)):
            return ""
        return (
            "Memory is not capturing: DSH's log has messages that the shim never delivered, as when it is not loaded. "
            "Run `suzu doctor`. They are backfilled when the shim runs again, or now by `suzu enable`."
        )


_NEVER = datetime.min.replace(tzinfo=UTC)
