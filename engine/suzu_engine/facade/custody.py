"""Forgetting, backup, restore and verification."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from suzu_engine.custody import backups, erasure, restore
from suzu_engine.custody.reports import BackupInfo, Copy, Erasure, Finding, Restored, Target, Verdict
from suzu_engine.errors import SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.store.store import Progress, no_progress

if TYPE_CHECKING:
    from suzu_engine.custody.selection import Wanted
    from suzu_engine.facade.sessions import SessionStatus
    from suzu_engine.store.messages import Message

__all__ = ["BackupInfo", "Copy", "Custody", "Erasure", "Finding", "Restored", "Target", "Verdict"]


class Custody(Part):
    def preview(self, session: str, target: Target, progress: Progress = no_progress) -> Erasure:
        """What `forget` would erase, with samples, and the copies that it cannot reach."""
        report = erasure.preview(self._store, self._wanted(session, target), self._uncaptured, progress)
        return self._with_dsh_logs(session, report)

    def forget(self, session: str, target: Target, progress: Progress = no_progress) -> Erasure:
        """Erase it from the whole data folder, with what rested on it. This cannot be undone.

        It happens entirely or not at all, even if it is cancelled or the process is killed.
        """
        self._store.folder.require_writable()
        report = erasure.erase(self._store, self._wanted(session, target), self._uncaptured, progress)
        self._engine.capture.drain()  # An event that arrived meanwhile may repeat an erased message.
        return self._with_dsh_logs(session, report)

    def orphans(self) -> list[SessionStatus]:
        """Sessions that hold something, though DSH no longer has their chat. Offer `forget` or `keep` for each."""
        known = self._engine.sessions.in_dsh()
        if known is None:
            return []
        records = self._store.sessions()
        in_use = {record.library_key for record in records if record.id in known}
        candidates = (record for record in records if not (record.id in known or record.imported or record.kept))
        statuses = (
            self._engine.sessions.status(record.id) for record in candidates if record.library_key not in in_use
        )
        return [status for status in statuses if status.messages]

    def keep(self, session: str) -> None:
        """Stop listing a session among the orphans."""
        self._library(session)
        self._store.update_session(session, lambda record: replace(record, kept=True))

    def backup(self, path: str | os.PathLike[str] | None = None, progress: Progress = no_progress) -> BackupInfo:
        """Write everything but the API keys to one file: at `path`, in that folder, or else in `backups/`."""
        with suppress(SuzuError, OSError):  # Trouble in the data folder is a reason to want the backup.
            self._engine.capture.drain()
        return backups.make_backup(self._store, None if path is None else Path(path).expanduser(), progress)

    def inspect(self, path: str | os.PathLike[str]) -> BackupInfo:
        """What a backup's manifest says. `restore` checks the rest."""
        return backups.inspect_backup(Path(path).expanduser())

    def restore(self, path: str | os.PathLike[str], progress: Progress = no_progress) -> Restored:
        """Check a backup, then put it in the place of what is stored, which is kept in `backups/`.

        What has been erased stays erased. It happens entirely or not at all.
        """
        return restore.restore(self._store, Path(path).expanduser(), progress)

    def verify(self, repair: bool = False, progress: Progress = no_progress) -> Verdict:
        """Check the logs, quotes, settings and indexes. Repair sets damaged bytes aside and keeps all good data."""
        from suzu_engine.custody.verify import verify
        from suzu_engine.recall.index import check_index

        return verify(self._store, check_index, progress, repair=repair)

    def _wanted(self, session: str, target: Target) -> Wanted:
        from suzu_engine.custody.targets import wanted_by

        self._engine.capture.drain()
        library, zone = self._library(session), self._store.settings().zone
        wanted = wanted_by(target, session, library, zone, lambda: self._engine.graph.get(session))
        wanted.titles = {status.id: status.title for status in self._engine.sessions.all()}
        return wanted

    def _uncaptured(self, session: str) -> Iterator[Message]:
        with suppress(SuzuError, OSError):  # A log that cannot be read must not stop an erasure.
            yield from self._engine.capture.logged(session)

    def _with_dsh_logs(self, session: str, report: Erasure) -> Erasure:
        paths = map(self._engine.capture.log_path, (session, *report.sessions))
        logs = [Copy("dsh_log", str(path)) for path in paths if path]
        if not logs and not self._store.session(session).imported:
            logs = [Copy("dsh_log")]
        return replace(report, out_of_reach=logs + report.out_of_reach)
