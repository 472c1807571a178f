"""What surrounds a run: its lock, its progress for other processes, cancelling, and the record of how it ended."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, time, timedelta

from suzu_engine.errors import Cancelled, Conflict, SuzuError
from suzu_engine.maintenance.calls import POLL_SECONDS
from suzu_engine.maintenance.reports import Failure, Job
from suzu_engine.maintenance.run import Stuck
from suzu_engine.maintenance.spend import CapReached
from suzu_engine.maintenance.state import StateFile
from suzu_engine.models.http import ServiceError
from suzu_engine.store.store import Progress, Store

CANCELLED = "Maintenance was cancelled. What it had finished is kept, and the next run goes on from there."
_LONGEST_REST = timedelta(hours=1)


@contextmanager
def job(
    store: Store, session: str, progress: Progress, stopping: threading.Event, *, waits: bool
) -> Iterator[Progress]:
    """Hold the library's maintenance lock, and give a progress callback that also raises on `cancel`."""
    state = StateFile(store, session)

    def checked(done: int, total: int) -> None:
        if stopping.is_set() or state.read().cancelled:
            raise Cancelled(CANCELLED)
        progress(done, total)

    def follow_other_job() -> None:
        other = state.read()
        if stopping.is_set() or other.cancelled:
            raise Cancelled(CANCELLED)
        progress(other.job.done, other.job.total) if other.job else progress(0, 0)

    with _locked(store, state.lock, follow_other_job if waits else None):
        before = state.read()
        # A cancellation left by a killed job is void; one that overtook a request to DSH is not.
        state.update(job=Job(0, 0), cancelled=before.cancelled and before.handed_over, handed_over=False)
        try:
            yield checked
        except KeyboardInterrupt:
            _record(store, state, Cancelled(CANCELLED))
            raise
        except Exception as error:
            if not stopping.is_set():
                _record(store, state, error)
            raise
        finally:
            state.update(job=None, cancelled=False)


@contextmanager
def _locked(store: Store, name: str, waiting: Callable[[], None] | None) -> Iterator[None]:
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(store.folder.locked(name, timeout=POLL_SECONDS))
                break
            except Conflict:
                if waiting is None:
                    raise
                waiting()
        yield


def _record(store: Store, state: StateFile, error: Exception) -> None:
    """Keep the cause for the status, and have the background rest for longer after each failure in a row."""
    now = store.clock()
    setbacks = state.read().setbacks + 1
    rest = min(timedelta(minutes=4 ** min(setbacks - 1, 3)), _LONGEST_REST)
    failure = _failure(error, now)
    if isinstance(error, Cancelled):
        rest = _LONGEST_REST
    elif isinstance(error, CapReached):
        zone = store.settings().zone
        rest = datetime.combine(now.astimezone(zone).date() + timedelta(days=1), time(), zone) - now
    elif isinstance(error, ServiceError):
        rest = max(rest, timedelta(seconds=min(error.retry_after or 0, _LONGEST_REST.total_seconds())))
        if error.kind in ("key", "balance"):
            state.pause(failure)
            rest = timedelta()
    if not (isinstance(error, Stuck) and state.read().failure):  # Why it is stuck says more than that it is.
        state.update(failure=failure)
    state.update(setbacks=setbacks, rests_until=now + rest, rests_under=state.rest_key())


def _failure(error: Exception, now: datetime) -> Failure:
    """Without the provider's own words, which may quote the chat and would outlive an erasure."""
    if isinstance(error, ServiceError):
        detail = f"HTTP {error.status}" if error.status else error.kind
        return Failure(error.kind, str(ServiceError(error.kind, "The model's provider", detail)), now)
    if isinstance(error, SuzuError):
        return Failure({CapReached: "cap", Cancelled: "cancelled"}.get(type(error), "other"), str(error), now)
    return Failure("other", f"Maintenance failed with {type(error).__name__}. Run `suzu maintain` for the cause.", now)
