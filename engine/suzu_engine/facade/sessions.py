"""Sessions: their switches, settings and counts."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from msgspec.structs import replace

from suzu_engine.capture import inbox
from suzu_engine.capture.backfill import accounted_for
from suzu_engine.capture.dsh_log import Unreadable
from suzu_engine.capture.hosts import running_hosts
from suzu_engine.capture.listing import DshSession
from suzu_engine.errors import SuzuError, describe
from suzu_engine.facade.capture import OVERDUE_SECONDS
from suzu_engine.facade.part import Part
from suzu_engine.knowledge.counts import SessionCounts, counts_of
from suzu_engine.store.fields import Field, changed, fields_of
from suzu_engine.store.files import read_document, stamp_of
from suzu_engine.store.folder import key_of
from suzu_engine.store.forgotten import title_is_forgotten
from suzu_engine.store.library import ARCHIVE, LEDGER, Library
from suzu_engine.store.sessions import Session
from suzu_engine.store.store import Progress, no_progress

if TYPE_CHECKING:
    from suzu_engine.engine import Engine

_NEVER = datetime.min.replace(tzinfo=UTC)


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


class _Known(NamedTuple):
    """A status, and the files that it rests on. The workbench asks on every change, and most sessions have none."""

    status: SessionStatus
    files: tuple[Path, ...] = ()
    stamp: object = None


def _stamps(files: Iterable[Path]) -> list[object]:
    with suppress(OSError):  # Reading the file names the cause.
        return list(map(stamp_of, files))
    return [object()]


class Sessions(Part):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._known: dict[str, _Known] = {}

    def get(self, session: str) -> Session:
        return self._store.session(session)

    def status(self, session: str) -> SessionStatus:
        record = self._store.find_session(session)
        library = self._store.peek(record.library_key) if record else None
        return self._status(session, record, library, self._engine.capture.listing.find(session))

    def all(self) -> list[SessionStatus]:
        """Ours and DSH's, the most recently active first. One that is damaged is listed with its `problem`."""
        folder = self._store.folder
        logs = {key_of(session): log for session, log in self._engine.capture.listing.all().items()}
        shared = _stamps((folder.config, folder.forgotten))
        keys = logs.keys() | {path.stem for path in folder.sessions.glob("*.json")}
        self._known = {key: self._refreshed(key, logs.get(key), shared) for key in keys}
        statuses = (known.status for known in self._known.values())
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

    def _refreshed(self, key: str, log: DshSession | None, shared: object) -> _Known:
        known = self._known.get(key)
        if known and known.stamp == (log, shared, _stamps(known.files)):
            return known
        path = self._store.folder.sessions / f"{key}.json"
        session, record = log.id if log else key, None
        try:
            # Each stamp is taken before its file is read, so that a write in between is seen next time.
            files, stamps = [path], _stamps([path])
            record, library = read_document(path, Session), None
            if record:
                session = record.id
                files.append(self._store.folder.libraries / record.library_key / "CURRENT")
                stamps += _stamps(files[1:])
                library = self._store.peek(record.library_key)
                files += (library.path / ARCHIVE, library.path / LEDGER) if library else ()
                stamps += _stamps(files[2:])
        except (SuzuError, OSError) as error:
            return _Known(replace(self._status(session, record, None, log), problem=describe(error)))
        status = self._status(session, record, library, log)
        settled = not status.problem and not (log and log.last_said > time.time() - 2 * OVERDUE_SECONDS)
        return _Known(status, tuple(files), (log, shared, stamps) if settled else None)

    def _status(
        self, session: str, stored: Session | None, library: Library | None, log: DshSession | None
    ) -> SessionStatus:
        record = stored or Session(session)
        status = SessionStatus(
            session, record.title, record.enabled, library=record.library_key, stored=bool(stored), in_dsh=bool(log)
        )
        own = SessionCounts()
        try:
            if library:
                counts = counts_of(library)
                own = counts.sessions.get(session, own)
                status = replace(
                    status, messages=own.messages, pending=own.pending, memories=counts.memories, review=counts.review
                )
            if log:
                title = self._title(log) or record.title
                status = replace(status, title=title, problem=self._gap(record, log, own, library))
        except (SuzuError, OSError) as error:
            status = replace(status, problem=describe(error))
        latest = max(own.latest, (log.last_said or log.created) if log else 0)
        return replace(status, last_activity=datetime.fromtimestamp(latest, UTC) if latest else None)

    def _title(self, log: DshSession) -> str:
        kin = (log.id, *self._engine.capture.listing.ancestors(log))
        return "" if any(title_is_forgotten(self._store.folder, session) for session in kin) else log.read_title()

    def _gap(self, record: Session, log: DshSession, counts: SessionCounts, library: Library | None) -> str:
        """Compare with DSH's own log, which shows a failure even when the shim cannot report it."""
        if log.problem or not (record.enabled and self._store.settings().enabled):
            return log.problem
        if log.last_said < counts.latest + 0.001 or not log.last_message:
            return ""
        folder = self._store.folder
        on_its_way = log.last_said > time.time() - OVERDUE_SECONDS and running_hosts(folder)
        if on_its_way or inbox.waiting(folder) or (library and accounted_for(library, log.id, log.last_message)):
            return ""
        return (
            "Memory is not capturing: DSH's log has messages that the shim never delivered, as when it is not loaded. "
            "Run `suzu doctor`. They are backfilled when the shim runs again, or now by `suzu enable`."
        )
