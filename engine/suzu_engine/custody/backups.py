"""Making a backup, and knowing where the backups are."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC
from itertools import count
from pathlib import Path

import msgspec

from suzu_engine.custody.backup import open_backup, stored_files, write_backup
from suzu_engine.custody.holdings import Logs, Meter, stored_logs
from suzu_engine.custody.reports import BackupInfo
from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.store.files import read_document, replacing, write_document
from suzu_engine.store.folder import DataFolder
from suzu_engine.store.store import Progress, Store, no_progress

_REMEMBERED = 50


class Elsewhere(msgspec.Struct):
    """Backups written outside the data folder, so that an erasure can name them."""

    paths: list[str] = []


def make_backup(store: Store, path: Path | None, progress: Progress) -> BackupInfo:
    """Logs only grow, so their sizes at one moment are a consistent state, and writers need not wait."""
    folder = store.folder
    meter = Meter(progress)
    with folder.locked("custody"):
        path = _destination(store, path)
        libraries = all_logs(store, meter)
        meter.total = sum(logs.size for logs in libraries)
        with replacing(path) as file:
            write_backup(file, stored_files(folder, libraries), store.clock())
        if not folder.read_only and not path.is_relative_to(folder.backups.resolve()):
            with suppress(OSError, SuzuError):  # A full or damaged data folder is a reason to want the backup.
                folder.require_writable()
                paths = [*(known for known in backups_elsewhere(folder) if known != str(path)), str(path)]
                write_document(folder.state / "backups.json", Elsewhere(paths[-_REMEMBERED:]))
        return inspect_backup(path)


def inspect_backup(path: Path) -> BackupInfo:
    with open_backup(path, Meter(no_progress)) as backup:
        return backup.info


def all_logs(store: Store, meter: Meter, *, locked: bool = False) -> list[Logs]:
    return [stored_logs(store.folder, key, meter, locked=locked) for key in store.library_keys()]


def new_backup_path(store: Store, folder: Path, prefix: str) -> Path:
    stem = f"{prefix}-{store.clock().astimezone(UTC):%Y%m%d-%H%M%S}"
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.zip" for number in count(1))
    return next(path for path in paths if not path.exists())


def own_backups(folder: DataFolder) -> Iterable[Path]:
    return sorted(path for path in folder.backups.rglob("*") if path.is_file() and not path.name.startswith("."))


def backups_elsewhere(folder: DataFolder) -> list[str]:
    with suppress(Damaged):
        return (read_document(folder.state / "backups.json", Elsewhere) or Elsewhere()).paths
    return []


def _destination(store: Store, path: Path | None) -> Path:
    folder = store.folder
    if path is None:
        path = new_backup_path(store, folder.backups, "suzu")
    elif path.is_dir():
        path = new_backup_path(store, path, "suzu")
    path = path.resolve()
    if path.is_relative_to(folder.root.resolve()):
        folder.require_writable()
        if not path.is_relative_to(folder.backups.resolve()) or path.name.startswith("."):
            raise SuzuError(
                f"Inside the data folder, erasure looks for backups only in {folder.backups}. Put it there."
            )
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            if not path.is_file():
                raise Damaged
            inspect_backup(path)
        except Damaged:
            raise SuzuError(f"{path} exists and is not a Suzu backup. Give another name.") from None
    return path
