"""What the engine inside DSH does unasked: capture, backfill, indexing, vectors and maintenance."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from suzu_engine.capture import requests
from suzu_engine.capture.dsh_log import Unreadable
from suzu_engine.capture.hosts import remove_leftovers
from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError, describe
from suzu_engine.store.files import make_folder
from suzu_engine.store.generations import Stale

SWEEP_SECONDS = 60.0
"""How often DSH's logs are checked for turns that the shim did not see."""
_RETRY_MS = 2000
_VECTOR_PAUSE_SECONDS = 2.0


class _Sessions:
    """Sessions that wait for one kind of work. Adding one twice does the work once."""

    def __init__(self) -> None:
        self._waiting: dict[str, None] = {}
        self._changed = threading.Condition()

    def add(self, sessions: Iterable[str]) -> None:
        with self._changed:
            self._waiting.update(dict.fromkeys(sessions))
            self._changed.notify()

    def take(self, seconds: float | None = None) -> list[str]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting, seconds)
            taken, self._waiting = list(self._waiting), {}
        return taken


class Background:
    def __init__(
        self, engine: Engine, report: Callable[[list[str]], None], fulfil: Callable[[requests.Request], str]
    ) -> None:
        self._engine, self._report, self._fulfil = engine, report, fulfil
        self._problems: dict[str, str] = {}
        self._retries: dict[str, Callable[[], None]] = {}
        self._mutex = threading.Lock()
        self._encoder_loaded = False
        self._unfinished: list[str] = []
        self._opened, self._unindexed, self._unembedded, self._due = (_Sessions() for _ in range(4))

    def start(self) -> None:
        remove_leftovers(self._engine.store.folder)
        self._engine.vectors.never_wait()
        for work in (self._watch, self._backfill, self._index, self._embed, self._maintain):
            threading.Thread(target=self._forever, args=(work,), name=f"suzu{work.__name__}", daemon=True).start()
        threading.Thread(target=self._preload, daemon=True).start()

    def _preload(self) -> None:
        """The chat that was used last is likely to be next, and a large library takes seconds to load."""
        with suppress(SuzuError, OSError):  # Opening the chat reports it.
            latest = max(self._engine.capture.listing.all().values(), key=lambda log: log.last_said, default=None)
            if latest:
                self._engine.companion.warm(latest.id)

    def opened(self, session: str) -> None:
        """A chat is about to be used: close its gaps, and load what its first turn will need."""
        self._opened.add([session])

    def compacting(self, session: str) -> None:
        self.drain()
        self._engine.maintenance.flush(session)
        self._due.add([session])

    def drain(self) -> None:
        with self._reporting("Capture"):
            failures: list[str] = []
            self._gained(self._engine.capture.drain(failures.append))
            if failures:
                raise SuzuError(failures[0])

    def _gained(self, sessions: Iterable[str]) -> None:
        for queue in (self._unindexed, self._unembedded, self._due):
            queue.add(sessions)

    def _forever(self, work: Callable[[], None]) -> None:
        while True:
            try:
                work()
            except Exception as error:  # noqa: BLE001 - one failure must not end a loop
                self._set_problem(work.__name__, f"Background work ({work.__name__[1:]}) failed. {describe(error)}")
                time.sleep(_RETRY_MS / 1000)
            else:
                self._set_problem(work.__name__, "")

    def _watch(self) -> None:
        import watchfiles

        changes = watchfiles.watch(
            make_folder(self._engine.store.folder.inbox),
            watch_filter=lambda change, path: change != watchfiles.Change.deleted and path.endswith(".json"),
            step=10,
            debounce=20,
            rust_timeout=_RETRY_MS,
            yield_on_timeout=True,
            recursive=False,
            poll_delay_ms=50,  # Under WSL it polls.
        )
        # If the system has no watch to spare, this look is the one that each retry makes.
        self._look()
        # A change is only a wake-up call: files may be older than the watch, or left over from a failure.
        for _ in changes:
            self._set_problem(self._watch.__name__, "")
            self._look()

    def _look(self) -> None:
        self.drain()
        for request in requests.take(self._engine.store.folder, os.getpid()):
            threading.Thread(target=self._answer, args=(request,), daemon=True).start()

    def _answer(self, request: requests.Request) -> None:
        try:
            outcome = requests.Outcome("done", self._fulfil(request))
        except Exception as error:  # noqa: BLE001 - whoever asked is told
            outcome = requests.Outcome("failed", describe(error))
        requests.answer(self._engine.store.folder, request.id, outcome)

    def _backfill(self) -> None:
        while self._retries:
            self._retries.popitem()[1]()
        for session in self._engine.capture.behind():
            self._open(self._opened.take(0))
            self._fill(session)
        deadline = time.monotonic() + SWEEP_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            self._open(self._opened.take(left))

    def _open(self, sessions: list[str]) -> None:
        for session in sessions:
            with self._reporting(f"Loading session {session}", partial(self.opened, session)):
                self._engine.companion.warm(session)
                self._fill(session)
                self._engine.recall.warm(session)
            self._unembedded.add([session])

    def _fill(self, session: str) -> None:
        # Status shows an unreadable log beside its session.
        with self._reporting(f"Backfill of session {session}"), suppress(Unreadable):
            if self._engine.capture.backfill(session):
                self._gained([session])

    def _index(self) -> None:
        for session in self._unindexed.take():
            with self._reporting(f"Indexing of session {session}", partial(self._gained, [session])):
                self._engine.recall.catch_up(session)

    def _embed(self) -> None:
        vectors = self._engine.vectors
        sessions = self._unembedded.take(SWEEP_SECONDS)
        time.sleep(_VECTOR_PAUSE_SECONDS)  # The turn comes first, and its reply can share the batch.
        if sessions and not self._encoder_loaded and (status := vectors.status()).state != "words":
            self._encoder_loaded = True
            if not status.remote:
                with suppress(SuzuError):  # Loading takes seconds, which the first search should not wait for.
                    vectors.test()
        sessions, self._unfinished = list(dict.fromkeys(sessions + self._unfinished)), []
        self._unfinished = [session for session in sessions if vectors.keep_up(session) is not None]

    def _maintain(self) -> None:
        maintenance = self._engine.maintenance
        maintenance.run_due()
        deadline = time.monotonic() + SWEEP_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            sessions = self._due.take(left)
            maintenance.run_due(sessions)
            self._unembedded.add(sessions)

    @contextmanager
    def _reporting(self, work: str, retry: Callable[[], None] | None = None) -> Iterator[None]:
        """A failure is shown in status until the same work succeeds. The next sweep calls `retry`."""
        try:
            yield
        except Stale:
            return
        except Exception as error:  # noqa: BLE001 - one failure must not end a loop
            self._set_problem(work, f"{work} failed. {describe(error)}")
            if retry:
                self._retries[work] = retry
        else:
            self._set_problem(work, "")

    def _set_problem(self, work: str, problem: str) -> None:
        with self._mutex:
            if self._problems.get(work, "") != problem:
                self._problems = {name: text for name, text in {**self._problems, work: problem}.items() if text}
                self._report(list(self._problems.values()))
