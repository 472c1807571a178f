"""Changing many files as one. New files are staged first; a journal of renames then commits them all.

The journal holds only paths, and whoever finds it carries it out, so a crash leaves the old state or the new.
"""

import errno
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from suzu_engine.errors import Damaged
from suzu_engine.store.files import (
    make_folder,
    patiently,
    read_document,
    rename,
    replacing,
    sync_folder,
    write_document,
)
from suzu_engine.store.generations import current_generation, generations_in

STAGE = "pending"
JOURNAL = "journal.json"


class Journal(msgspec.Struct):
    """Paths are relative to the data folder."""

    moves: list[tuple[str, str]] = []
    deletes: list[str] = []

    def __post_init__(self) -> None:
        for name in (*self.deletes, *(name for move in self.moves for name in move)):
            if Path(name).anchor or ".." in Path(name).parts:
                raise ValueError(f"{name} is outside the data folder")


def record(root: Path, journal: Journal) -> None:
    """The point of no return. The caller holds the locks of everything that the journal names."""
    write_document(root / STAGE / JOURNAL, journal)


def carry_out(root: Path) -> None:
    """Each step may have been done already. The caller holds the journal lock."""
    path = root / STAGE / JOURNAL
    journal = read_document(path, Journal)
    if journal is None:
        return
    for source, target in journal.moves:
        make_folder((root / target).parent)
        if (root / source).exists():
            _move(root / source, root / target)
        sync_folder((root / target).parent)
    for name in journal.deletes:
        remove(root / name)
    remove(path)


def _move(source: Path, target: Path) -> None:
    try:
        rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # `backups/` may be a link to another disk.
        with source.open("rb") as staged, replacing(target) as file:
            shutil.copyfileobj(staged, file)


def sweep(root: Path) -> None:
    """The caller holds the custody lock. The stage goes last, since it says that a sweep is due."""
    delete_replaced(root)
    if not (root / STAGE / JOURNAL).exists():
        remove(root / STAGE)


def delete_replaced(root: Path) -> None:
    """Delete every generation before the live one, with its cache."""
    live = {}
    for home in (root / "libraries").glob("*/"):
        with suppress(Damaged):
            if (current := current_generation(home)) and (home / current).is_dir():
                live[home.name] = int(current)
    # Logs go first: on Windows a cache that another process has mapped cannot go until it lets go.
    for place in ("libraries", "cache"):
        for key, current_number in live.items():
            for number in generations_in(root / place / key):
                if number < current_number:
                    remove(root / place / key / str(number))


def remove(path: Path) -> None:
    """Delete a file or a folder durably, if it is there."""
    if path.is_dir() and not path.is_symlink():
        # A reader of the old generation may save its counts or catalog in the middle of this.
        shutil.rmtree(path, ignore_errors=True)
        patiently(lambda: shutil.rmtree(path) if path.exists() else None)
    else:
        patiently(lambda: path.unlink(missing_ok=True))
    if path.parent.is_dir():
        sync_folder(path.parent)
