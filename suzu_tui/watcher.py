"""Noticing what other processes do: the engine, DSH and the command line."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from suzu_engine.engine import Engine

_LOOK_AGAIN_MS = 5000  # A process that dies changes no file.
_REST_SECONDS = 0.25  # While DSH streams a reply its log changes all the time.


class Watcher:
    def __init__(self, engine: Engine, changed: Callable[[bool], object]) -> None:
        """`changed` is told whether files changed; if not, it is just time to look again."""
        self._engine, self._changed = engine, changed
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="suzu-watch", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(1)

    def _folders(self) -> list[Path]:
        """Beside the data folder. DSH makes its own only with the first chat."""
        home = self._engine.dsh_home
        return [home / "sessions"] if home and (home / "sessions").is_dir() else []

    def _matters(self, _: object, path: str) -> bool:
        """Reading takes locks and fills caches, which must not cause more reading."""
        root = self._engine.store.folder.root
        return not any(Path(path).is_relative_to(root / name) for name in ("locks", "cache")) or "recalls" in path

    def _watch(self) -> None:
        from watchfiles import watch

        heartbeats = self._engine.store.folder.state / "hosts"
        while not self._stop.is_set():
            folders = self._folders()
            # With no folder yet, or no watches left in the system, looking again on a timer still works.
            with suppress(OSError, RuntimeError):
                for changes in watch(
                    self._engine.store.folder.root,
                    *folders,
                    watch_filter=self._matters,
                    step=30,
                    debounce=100,
                    stop_event=self._stop,
                    rust_timeout=_LOOK_AGAIN_MS,
                    yield_on_timeout=True,
                ):
                    self._changed(any(Path(path).parent != heartbeats for _, path in changes))
                    if self._stop.wait(_REST_SECONDS) or self._folders() != folders:
                        break
            if not self._stop.wait(0 if self._folders() != folders else _LOOK_AGAIN_MS / 1000):
                self._changed(True)
