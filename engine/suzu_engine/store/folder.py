"""Where things are in the data folder, and its locks."""

import hashlib
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from suzu_engine.errors import Conflict, Damaged, SuzuError
from suzu_engine.store import journal
from suzu_engine.store.files import make_folder, read_document

LOCK_SECONDS = 120.0
KEY = re.compile("[0-9a-f]{32}")
"""What `key_of` gives."""


def key_of(identifier: str) -> str:
    """A file name for an id. Ids may differ only in case, or hold path separators."""
    return hashlib.sha256(identifier.encode(errors="replace")).hexdigest()[:32]


class DataFolder:
    def __init__(self, root: Path, *, read_only: bool = False) -> None:
        self.root = root
        self._protected = root.is_dir() and not os.access(root, os.W_OK)
        self.read_only = read_only = read_only or self._protected
        self.config = root / "config.json"
        self.keys = root / "keys.json"
        self.forgotten = root / "forgotten.json"
        self.inbox = root / "inbox"
        self.sessions = root / "sessions"
        self.libraries = root / "libraries"
        self.state = root / "state"
        self.backups = root / "backups"
        self.damaged = root / "damaged"
        self.stage = root / journal.STAGE
        self._journal = self.stage / journal.JOURNAL
        # Reading needs caches and locks too, so a read-only folder keeps them in a throwaway place.
        self._scratch = tempfile.TemporaryDirectory(prefix="suzu-", ignore_cleanup_errors=True) if read_only else None
        scratch = Path(self._scratch.name) if self._scratch else root
        self.cache = scratch / "cache"
        self._locks = scratch / "locks"
        self._copied: set[Path] = set()
        self._copying: dict[Path, threading.Lock] = {}
        if not read_only:
            make_folder(root)
            self.tidy()

    def cached(self, library: str, generation: str, name: str) -> Path:
        """One file or folder of a library's cache. Read-only, it is a copy, made when it is first asked for."""
        path = self.cache / library / generation / name
        if self.read_only and path not in self._copied:
            with self._copying.setdefault(path, threading.Lock()):
                if path not in self._copied:
                    _copy(self.root / "cache" / library / generation / name, path)
                    self._copied.add(path)
        return path

    def require_writable(self) -> None:
        if self._protected:
            raise SuzuError(f"{self.root} cannot be written to. Check its permissions, and that its disk is writable.")
        if self.read_only:
            raise SuzuError("The data is open read-only. Start again without --read-only to change it.")
        with suppress(Damaged):  # Reading the settings refuses a folder that a newer Suzu has written.
            read_document(self.config, object)

    def tidy(self) -> None:
        """Finish an erasure or restore that was cut off after its commit, or clear away one cut off before."""
        if not self.read_only and self.stage.exists():
            # A job that is still running tidies up itself, and a file that is in use is tried again next time.
            with suppress(Conflict, OSError), self.locked("custody", timeout=0):
                journal.sweep(self.root)

    def commit(self, steps: journal.Journal) -> None:
        with self._held("journal", LOCK_SECONDS):
            journal.record(self.root, steps)
            journal.carry_out(self.root)

    @contextmanager
    def locked(self, name: str, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        """Hold an OS lock, which ends with its process. It excludes other threads too, and does not nest."""
        with self._held(name, timeout):
            # The last holder may have died halfway through a commit. Nothing is written until that is complete.
            if not self.read_only and self._journal.exists():
                with self._held("journal", LOCK_SECONDS):
                    journal.carry_out(self.root)
                with suppress(OSError):
                    journal.delete_replaced(self.root)
            yield

    @contextmanager
    def _held(self, name: str, timeout: float) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(make_folder(self._locks) / f"{name}.lock", mode=0o600)
        try:
            lock.acquire(timeout=timeout, poll_interval=0.004)
        except Timeout as error:
            job = name.rpartition(".")[2]
            raise Conflict(f"Another Suzu job is using this data ({job}). Try again when it has finished.") from error
        try:
            yield
        finally:
            lock.release()

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()


def _copy(stored: Path, copy: Path) -> None:
    """Contents alone, since the stored modes may forbid writing. What cannot be copied is built again."""
    with suppress(OSError):
        if stored.is_dir():
            for entry in stored.iterdir():
                _copy(entry, copy / entry.name)
        else:
            shutil.copyfile(stored, make_folder(copy.parent) / copy.name)
