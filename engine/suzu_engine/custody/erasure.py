"""Erasure: choose by words, apply by ids, to the libraries and to our own backups alike."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from suzu_engine.custody.backup import CONFIG, FORGOTTEN, Backup, library_files, open_backup, write_backup
from suzu_engine.custody.backups import all_logs, backups_elsewhere, own_backups
from suzu_engine.custody.holdings import Holdings, Logs, Meter, stored_logs
from suzu_engine.custody.reports import SAMPLES, Copy, Erasure
from suzu_engine.custody.rewrite import Rewrite, rewriting
from suzu_engine.custody.scrub import Scrub, scrubbed_session
from suzu_engine.custody.selection import Selection, Wanted
from suzu_engine.custody.strays import cache_holds, stray_files
from suzu_engine.errors import Cancelled, Conflict, SuzuError
from suzu_engine.store.files import encode_document
from suzu_engine.store.folder import key_of
from suzu_engine.store.forgotten import Forgotten, forgotten_in
from suzu_engine.store.messages import Message
from suzu_engine.store.sessions import Session
from suzu_engine.store.store import Progress, Store

Uncaptured = Callable[[str], Iterable[Message]]
"""A session's messages wherever else they could be captured from."""

_ORIGINAL_PLUGIN = ("agents", "session-settings")


def preview(store: Store, wanted: Wanted, uncaptured: Uncaptured, progress: Progress) -> Erasure:
    with store.folder.locked("custody"):
        return _Job(store, wanted, None, Meter(progress)).run(uncaptured)


def erase(store: Store, wanted: Wanted, uncaptured: Uncaptured, progress: Progress) -> Erasure:
    with rewriting(store) as rewrite:
        report = _Job(store, wanted, rewrite, Meter(progress)).run(uncaptured)
    return replace(report, message_samples=[], memory_samples=[])


class _Job:
    """With no `rewrite` it only counts."""

    def __init__(self, store: Store, wanted: Wanted, rewrite: Rewrite | None, meter: Meter) -> None:
        self._store = store
        self._folder = store.folder
        self._wanted = wanted
        self._rewrite = rewrite
        self._meter = meter
        self._report = Erasure()
        sessions = {record.id: record for record in store.sessions()}
        self._live = Holdings(sessions, all_logs(store, meter), forgotten_in(store.folder))
        self._selection = Selection(wanted, self._live)
        self._kin = self._relatives()
        self._untitled: set[str] = set()

    def run(self, uncaptured: Uncaptured) -> Erasure:
        selection, report = self._selection, self._report
        libraries = self._lock_libraries()
        paths = list(own_backups(self._folder))
        self._meter.total += (3 if self._rewrite else 2) * sum(logs.size for logs in libraries) * (1 + len(paths))
        for logs in libraries:
            selection.search(logs, stored=True)
        backups = [path for path in paths if self._search_backup(path)]
        if not (self._wanted.messages or self._wanted.memories) or self._wanted.phrases:
            for session in sorted(selection.family):
                report.uncaptured += selection.search_uncaptured(uncaptured(session))

        renewed = self._scrub_libraries(libraries)
        self._scrub_sessions()
        for path in backups:
            with open_backup(path, self._meter) as backup:
                self._scrub_backup(backup)
        keys = renewed | selection.libraries | set(map(key_of, self._live.with_forks(selection.sessions)))
        blind = self._wanted.everything or not report.is_empty
        for path in stray_files(self._folder, keys, self._wanted.phrases, blind=blind):
            report.stray_files += 1
            if self._rewrite:
                self._rewrite.delete(path)
        if self._rewrite and not report.is_empty:
            self._rewrite.document(self._folder.forgotten, self._live.forgotten.plus(selection.marks.marks))
        self._name_other_copies()
        return report

    def _relatives(self) -> set[str]:
        """Every session whose records could be marked, with its ancestors and all of their forks."""
        selection, live = self._selection, self._live
        sessions = set(selection.sessions)
        if self._wanted.phrases:
            sessions |= {name for name, record in live.sessions.items() if record.library_key in selection.libraries}
            sessions.update(*(logs.sessions() for logs in live.libraries if logs.key in selection.libraries))
        return live.with_forks({ancestor for session in sessions for ancestor in live.lineage(session)})

    def _lock_libraries(self) -> list[Logs]:
        """Every library that could hold a copy: attaching and forking carry a session's records into others."""
        live = self._live
        keys = {record.library_key for name, record in live.sessions.items() if name in self._kin}
        keys |= {logs.key for logs in live.libraries if logs.key not in keys and logs.sessions() & self._kin}
        if self._rewrite:
            self._rewrite.hold_libraries(keys)
        stored = sorted(filter(self._store.has_library, keys))
        return [stored_logs(self._folder, key, self._meter, locked=bool(self._rewrite)) for key in stored]

    def _scrub_libraries(self, libraries: list[Logs]) -> set[str]:
        selection, report = self._selection, self._report
        renewed, gone, trimmed, sessions = set(), set(), set(), set()
        for logs in sorted(
            libraries, key=lambda logs: logs.key != self._live.sessions[self._wanted.session].library_key
        ):
            scrub = Scrub(logs, selection.marks, self._live)
            cache = self._folder.root / "cache" / logs.key
            cached = logs.key in selection.libraries and cache_holds(cache, self._wanted.phrases)
            emptied = self._wanted.everything and logs.key in selection.libraries
            if not (scrub.changes_anything or cached or emptied or logs.place in selection.damaged):
                continue
            renewed.add(logs.key)
            sessions |= scrub.sessions
            self._untitled |= scrub.openings
            report.messages += scrub.messages
            report.labels += bool(scrub.unnamed) + scrub.ledger.remarks
            report.stray_files += scrub.damaged + (cached and not scrub.changes_anything)
            report.message_samples = [*report.message_samples, *scrub.samples][:SAMPLES]
            memories = sorted(
                (new for new in scrub.ledger.gone if new.id not in gone), key=lambda new: not new.is_claim
            )
            report.memory_samples = [*report.memory_samples, *memories][:SAMPLES]
            gone |= {memory.id for memory in memories}
            trimmed |= scrub.ledger.trimmed
            if self._rewrite:
                self._rewrite.generation(logs.key, scrub.files())
        report.memories, report.trimmed = len(gone), len(trimmed - gone)
        report.sessions = sorted(sessions - {self._wanted.session})
        return renewed

    def _scrub_sessions(self) -> None:
        if self._rewrite:
            self._rewrite.hold("sessions")
        for record in self._store.sessions():
            untitle = self._loses_title(record)
            after = self._live.sessions[record.id] = self._selection.search_session(record, untitle=untitle)
            self._report.labels += untitle or after != record
            if self._rewrite and (untitle or after != record):
                path = self._store.session_path(record.id)
                self._rewrite.document(path, replace(after, revision=record.revision + 1))

    def _loses_title(self, record: Session) -> bool:
        """DSH titles a chat from its first message, and may title it again from a later one."""
        title = self._wanted.titles.get(record.id, record.title).rstrip(". …")
        if not title or record.id in self._untitled:
            return bool(title)
        if any(message.session == record.id and title in message.text for message in self._report.message_samples):
            return True
        whole = self._wanted.everything and record.id == self._wanted.session
        return whole or (self._selection.reaches(record) and self._wanted.is_in(title))

    def _search_backup(self, path: Path) -> bool:
        """A backup may hold what a restore has since replaced. One that cannot be read is named, and left."""
        if path.is_symlink():
            self._report.out_of_reach.append(Copy("backup", str(path.resolve())))
            return False
        try:
            with open_backup(path, self._meter) as backup:
                backup.check()
                holdings = backup.holdings()
                for logs in self._related(holdings):
                    self._report.uncaptured += self._selection.search(logs, stored=False)
                for record in holdings.sessions.values():
                    self._selection.search_session(record)
        except (Cancelled, Conflict):
            raise
        except SuzuError:
            self._report.out_of_reach.append(Copy("backup", str(path)))
            return False
        return True

    def _scrub_backup(self, backup: Backup) -> None:
        holdings = backup.holdings()
        # A backup that was put here by hand has missed the earlier erasures too.
        missed = holdings.forgotten.lacking(self._live.forgotten.marks)
        marks = missed.plus(self._selection.marks.marks)
        scrubs = (Scrub(logs, marks, holdings) for logs in (holdings.libraries if missed else self._related(holdings)))
        changed = {
            scrub.logs.key: scrub
            for scrub in scrubs
            if scrub.changes_anything or scrub.logs.place in self._selection.damaged
        }
        sessions = [scrubbed_session(old, marks, self._live.sessions.get(old.id)) for old in holdings.sessions.values()]
        if not changed and sessions == list(holdings.sessions.values()):
            return
        self._report.backups += 1
        if self._rewrite:
            files = _documents(backup, sessions, holdings.forgotten.plus(marks.marks))
            for logs in holdings.libraries:
                same = {name: logs.blocks(name) for name in logs.sizes}
                files |= library_files(logs.key, changed[logs.key].files() if logs.key in changed else same)
            with self._rewrite.file(backup.path) as file:
                write_backup(file, files, backup.manifest.created)

    def _related(self, holdings: Holdings) -> list[Logs]:
        kin = holdings.with_forks(self._kin)
        return [logs for logs in holdings.libraries if logs.key in self._selection.libraries or logs.sessions() & kin]

    def _name_other_copies(self) -> None:
        folder, copies = self._folder, self._report.out_of_reach
        copies += [Copy("backup", path) for path in backups_elsewhere(folder) if Path(path).exists()]
        copies += [
            Copy("original_plugin", str(path)) for name in _ORIGINAL_PLUGIN if (path := folder.root / name).exists()
        ]
        with suppress(SuzuError):
            settings = self._store.settings()
            if any(map(self._wanted.is_in, (settings.user_name, settings.memory_owner, *self._selection.family))):
                copies.append(Copy("settings"))
        copies.append(Copy("provider"))


def _documents(backup: Backup, sessions: list[Session], forgotten: Forgotten) -> dict[str, Iterable[bytes]]:
    files: dict[str, Iterable[bytes]] = {FORGOTTEN: [encode_document(forgotten)]}
    if (config := backup.document(CONFIG)) is not None:
        files[CONFIG] = [config]
    return files | {f"sessions/{key_of(record.id)}.json": [encode_document(record)] for record in sessions}
