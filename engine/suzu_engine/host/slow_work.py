"""Work that a turn wants but must not wait for: it takes seconds in a large library, and goes on behind the turn."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

from suzu_engine.engine import Engine
from suzu_engine.knowledge.change import ledger_log

if TYPE_CHECKING:
    from suzu_engine.recall.snapshot_updates import Injection

LARGE_LEDGER_BYTES = 2_000_000
"""A smaller one loads in a moment, which is worth it: under `headless` every turn is the first."""
_INJECT_SECONDS = 0.1
_FORK_SECONDS = 0.3


class SlowWork:
    def __init__(self, engine: Engine, opened: Callable[[str], None]) -> None:
        self._engine, self._opened = engine, opened
        self._pool = ThreadPoolExecutor(16)
        self._forks: dict[str, Future[None]] = {}
        self._mutex = threading.Lock()

    def inject(self, session: str, text: str, receipts: list[str], first: bool) -> Injection | None:
        """Nothing while a large library is loading. The receipts then make the next turn bring what this one lacked."""
        store = self._engine.store
        if not store.is_on(session):
            return None
        large = ledger_log(store.library(session)).size() > LARGE_LEDGER_BYTES
        injection = self._pool.submit(lambda: self._engine.companion.inject(session, text, receipts, first_turn=first))
        done, _ = wait([injection], _INJECT_SECONDS if large else None)
        return injection.result() if done else None

    def fork(self, session: str) -> bool:
        """Switch a new fork on, once. Returns whether its library is still being copied."""
        with self._mutex:
            new = session not in self._forks and not self._engine.store.find_session(session)
            if new:
                self._forks[session] = self._pool.submit(self._switch_on, session)
            fork = self._forks.get(session)
        if fork and not wait([fork], _FORK_SECONDS if new else 0).done:
            return True
        self.await_fork(session)
        return False

    def await_fork(self, session: str) -> None:
        """Until the session has its library, if it is a new fork. A failure to copy it is raised once."""
        if fork := self._forks.get(session):
            try:
                fork.result()
            finally:
                self._forks.pop(session, None)

    def _switch_on(self, session: str) -> None:
        self._engine.sessions.enable(session)
        self._opened(session)
