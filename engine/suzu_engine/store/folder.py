"""Where things are in the data folder, and its locks."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.store.files import make_folder

LOCK_SECONDS = 120.0


def key_of(identifier: str) -> str:
    """A file name for an id. Ids may differ only in case, or hold path separators."""
    return hashlib.sha256(identifier.encode(errors="replace")).hexdigest()[:32]


class DataFolder:
    def __init__(self, root: Path, *, read_only: bool = False) -> None:
        self.root = root
        self.read_only = read_only
        self.config = root / "config.json"
        self.keys = root / "keys.json"
        self.inbox = root / "inbox"
        self.sessions = root / "sessions"
        self.libraries = root / "libraries"
        self.state = root / "state"
        self.backups = root / "backups"
        self.damaged = root / "damaged"
        # Reading needs caches and locks too, so a read-only folder keeps them in a throwaway place.
        self._scratch = tempfile.TemporaryDirectory(prefix="suzu-", ignore_cleanup_errors=True) if read_only else None
        scratch = Path(self._scratch.name) if self._scratch else root
        self.cache = scratch / "cache"
        self._locks = scratch / "locks"
        if not read_only:
            make_folder(root)

    def cache_of(self, library: str, generation: str) -> Path:
        cache = self.cache / library / generation
        stored = self.root / "cache" / library / generation
        if self.read_only and stored.is_dir() and not cache.exists():
            try:
                shutil.copytree(stored, cache)
            except shutil.Error:  # A writer changed it under us: build it again.
                shutil.rmtree(cache)
        return cache

    def require_writable(self) -> None:
        if self.read_only:
            raise SuzuError("The data is open read-only. Start again without --read-only to change it.")

    @contextmanager
    def locked(self, name: str, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        """Hold an OS lock, which ends with its process. It excludes other threads too, and does not nest."""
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
