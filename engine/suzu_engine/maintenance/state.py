"""What maintenance remembers between runs and shares between processes. It holds no text of the user's."""

from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from suzu_engine.errors import Conflict, Damaged
from suzu_engine.maintenance.batches import Backlog
from suzu_engine.maintenance.reports import Failure, Job, Outcome
from suzu_engine.store.files import read_document, write_document
from suzu_engine.store.folder import key_of
from suzu_engine.store.settings import Settings
from suzu_engine.store.store import Store

T = TypeVar("T")

MOST_ATTEMPTS = 6


class Narrowing(msgspec.Struct, frozen=True):
    """Smaller batches, without neighbouring turns, until the one that failed is behind."""

    until: int
    most: int
    bare: bool = False
    """Without known memories too, which may be what the provider refuses."""


class State(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    attempts: int = 0
    attempted: str = ""
    """The batch and the model that `attempts` counts for."""
    failure: Failure | None = None
    setbacks: int = 0
    """Failed runs in a row, which set how long the background rests."""
    rests_until: datetime | None = None
    rests_under: str = ""
    """The settings under which the rest began. Changing them ends it."""
    narrowing: Narrowing | None = None
    retries: tuple[int, ...] = ()
    """Set-aside messages to send again."""
    flush_to: int = 0
    """Messages before this position do not wait for a full batch."""
    allowed_to: int = 0
    """The user has agreed to the cost of the messages before this position."""
    job: Job | None = None
    handed_over: bool = False
    """Another process waits for `suzu serve` to run this session."""
    cancelled: bool = False
    outcome: Outcome | None = None
    """Of the last run by hand; None if it failed."""

    def narrowing_of(self, backlog: Backlog) -> Narrowing | None:
        """How the backlog's first batch is narrowed, if it is."""
        if not self.narrowing or not (left := int(backlog.positions.searchsorted(self.narrowing.until))):
            return None
        return replace(self.narrowing, most=min(self.narrowing.most, left))


class Pause(msgspec.Struct, frozen=True):
    failure: Failure
    model: str


def model_key(settings: Settings) -> str:
    """It changes with any setting that may mend a failure."""
    names = [name for name in Settings.__struct_fields__ if name.startswith(("analysis_", "archive_", "maximum_"))]
    return key_of(repr([getattr(settings, name) for name in names]))[:12]


def _read(path: Path, shape: type[T]) -> T | None:
    """Progress is in the ledger and spend in its own log, so a damaged file here loses nothing worth stopping for."""
    try:
        return read_document(path, shape)
    except Damaged:
        return None


class StateFile:
    def __init__(self, store: Store, session: str) -> None:
        self._store = store
        self._folder = store.folder
        self._path = store.folder.state / "maintenance" / f"{key_of(session)}.json"
        self._pause = self._path.with_name("pause.json")
        self.lock = f"{store.session(session).library_key}.maintenance"
        """The name of the lock that a run holds."""

    def read(self) -> State:
        return _read(self._path, State) or State()

    def update(self, **fields: Any) -> State:
        self._folder.require_writable()
        with self._folder.locked("maintenance-state"):
            before = self.read()
            if (after := replace(before, **fields)) != before:
                write_document(self._path, after)
        return after

    def clear_failure(self) -> None:
        self.update(failure=None, setbacks=0, rests_until=None)

    def job(self) -> Job | None:
        """The run under way. One whose process was killed has let go of the lock."""
        job = self.read().job
        if job is None or self._folder.read_only:
            return job
        try:
            with self._folder.locked(self.lock, timeout=0):
                return None
        except Conflict:
            return job

    def batch_key(self, mark: int) -> str:
        return f"{mark}-{model_key(self._store.settings())}"

    def attempts(self, mark: int) -> int:
        state = self.read()
        return state.attempts if state.attempted == self.batch_key(mark) else 0

    def rest_key(self) -> str:
        settings = self._store.settings()
        return f"{model_key(settings)}-{settings.daily_token_limit}"

    def is_resting(self) -> bool:
        state = self.read()
        return (
            bool(state.rests_until and self._store.clock() < state.rests_until) and state.rests_under == self.rest_key()
        )

    def paused(self) -> Failure | None:
        pause = _read(self._pause, Pause)
        return pause.failure if pause and pause.model == model_key(self._store.settings()) else None

    def pause(self, failure: Failure) -> None:
        write_document(self._pause, Pause(failure, model_key(self._store.settings())))

    def resume(self) -> None:
        self._pause.unlink(missing_ok=True)
