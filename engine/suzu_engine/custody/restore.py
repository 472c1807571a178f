"""Putting a backup in the place of what is stored, less whatever has been erased since."""

from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from suzu_engine.custody.backup import CONFIG, Backup, open_backup, stored_files, write_backup
from suzu_engine.custody.backups import all_logs, new_backup_path
from suzu_engine.custody.holdings import Holdings, Logs, Meter
from suzu_engine.custody.reports import Restored
from suzu_engine.custody.rewrite import Rewrite, rewriting
from suzu_engine.custody.salvage import forgotten_by, salvage_document
from suzu_engine.custody.scrub import Scrub, scrubbed_session
from suzu_engine.errors import Damaged
from suzu_engine.store.forgotten import Forgotten, forgotten_in
from suzu_engine.store.library import ARCHIVE, LEDGER
from suzu_engine.store.log import HEADER
from suzu_engine.store.messages import MOST_LOST
from suzu_engine.store.sessions import Session
from suzu_engine.store.settings import Embedding, Settings
from suzu_engine.store.store import Progress, Store
from suzu_engine.text.display import counted

S = TypeVar("S", Settings, Embedding)

_ANALYSIS = ("analysis_base_url", "analysis_api_key_env", "analysis_model")
_EMBEDDING = ("base_url", "api_key_env", "model", "dimensions")


def restore(store: Store, path: Path, progress: Progress) -> Restored:
    folder, meter = store.folder, Meter(progress)
    with rewriting(store) as rewrite, open_backup(path, meter) as backup:
        backup.require_room(folder.root, 0)
        meter.total = 3 * backup.size
        backup.check()
        incoming = backup.holdings()
        rewrite.hold_libraries([*store.library_keys(), *(logs.key for logs in incoming.libraries)])
        rewrite.hold("sessions", "settings")
        stored = all_logs(store, meter, locked=True)
        meter.total += sum(logs.size for logs in stored)
        kept = _keep(store, rewrite, stored)

        try:
            forgotten = forgotten_in(folder)
        except Damaged:
            forgotten = forgotten_by(stored)
        missed = incoming.forgotten.lacking(forgotten.marks)
        if forgotten or incoming.forgotten or folder.forgotten.exists():
            rewrite.document(folder.forgotten, incoming.forgotten.plus(missed.marks))
        notes = _restore_libraries(rewrite, incoming, stored, missed)
        _restore_sessions(store, rewrite, incoming, missed)
        notes += _restore_settings(store, rewrite, backup)
        return Restored(backup.info, kept, notes)


def _keep(store: Store, rewrite: Rewrite, stored: list[Logs]) -> Path | None:
    files = stored_files(store.folder, stored)
    if not files:
        return None
    path = new_backup_path(store, store.folder.backups, "before-restore")
    with rewrite.file(path) as file:
        write_backup(file, files, store.clock())
    return path


def _restore_libraries(rewrite: Rewrite, incoming: Holdings, stored: list[Logs], missed: Forgotten) -> list[str]:
    erased = damaged = holes = 0
    for logs in incoming.libraries:
        scrub = Scrub(logs, missed, incoming)
        if (holes := holes + scrub.holes) > MOST_LOST:
            raise Damaged(f"{logs.place} lacks more than {MOST_LOST:,} lines. Nothing was changed. Use another copy.")
        rewrite.generation(logs.key, scrub.files())
        erased += scrub.messages + len(scrub.ledger.gone)
        damaged += scrub.damaged
    # Emptied and not deleted, so that its generations never start again from one that a process still has open.
    for key in {logs.key for logs in stored} - {logs.key for logs in incoming.libraries}:
        rewrite.generation(key, {ARCHIVE: [HEADER], LEDGER: [HEADER]})
    notes = []
    if erased:
        notes.append(f"Left out, as erased since: {counted(erased, 'message or memory', 'messages and memories')}.")
    if damaged:
        notes.append(f"Left out, as damaged before the backup was made: {counted(damaged, 'line')}.")
    return notes


def _restore_sessions(store: Store, rewrite: Rewrite, incoming: Holdings, missed: Forgotten) -> None:
    paths = set(store.folder.sessions.glob("*.json"))
    for record in incoming.sessions.values():
        path = store.session_path(record.id)
        now = salvage_document(path.read_bytes(), Session, str(path))[0] if path in paths else None
        paths.discard(path)
        revision = max(record.revision, now.revision if now else 0) + 1
        rewrite.document(path, replace(scrubbed_session(record, missed, now), revision=revision))
    for path in paths:
        rewrite.delete(path)


def _restore_settings(store: Store, rewrite: Rewrite, backup: Backup) -> list[str]:
    """The address of a service stays as it is here: a file must not choose where this machine's keys are sent."""
    path = store.folder.config
    ours = salvage_document(path.read_bytes(), Settings, str(path))[0] if path.exists() else None
    theirs, whole = salvage_document(backup.document(CONFIG) or b"{}", Settings, f"{backup.path}: {CONFIG}")
    ours, theirs = ours or Settings(), theirs or Settings()
    if not whole:
        theirs = ours
    notes = [] if whole else ["The backup's settings are damaged, so the present ones stay."]
    for key, there, here in (
        ("analysisBaseUrl", theirs.analysis_base_url, ours.analysis_base_url),
        ("embedding.baseUrl", theirs.embedding.base_url, ours.embedding.base_url),
    ):
        if there and there != here:
            notes.append(f"The backup's {key}, {there}, and its model were not taken. Set them with `suzu config set`.")
    theirs = _with_service(theirs, ours, *_ANALYSIS)
    theirs = replace(theirs, embedding=_with_service(theirs.embedding, ours.embedding, *_EMBEDDING))
    rewrite.document(path, theirs)
    return notes


def _with_service(theirs: S, ours: S, address: str, key_variable: str, *model: str) -> S:
    """A model goes with its address."""
    names = [key_variable]
    if getattr(theirs, address) != getattr(ours, address):
        names += [address, *model]
    return replace(theirs, **{name: getattr(ours, name) for name in names})
