"""Whether a session's backlog is due, when nobody has asked for a run."""

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.maintenance.batches import Backlog
from suzu_engine.maintenance.schedule import is_off_peak, mode_of
from suzu_engine.maintenance.state import MOST_ATTEMPTS, State, StateFile
from suzu_engine.store.generations import current_generation
from suzu_engine.store.store import Store

LARGE_BACKLOG_CHARACTERS = 300_000
"""More than this is not sent until the user has seen the estimate."""


def is_held(backlog: Backlog, state: State) -> bool:
    return backlog.characters(state.allowed_to) > LARGE_BACKLOG_CHARACTERS


def may_work(store: Store, session: str) -> bool:
    """The switches, the mode and the hour allow a call. Asked again before each batch."""
    settings = store.settings()
    mode = mode_of(settings)
    is_open = mode == "anytime" or (mode == "off_peak" and is_off_peak(settings.off_peak_schedule, store.clock()))
    return is_open and store.is_on(session) and not StateFile(store, session).paused()


def is_due(backlog: Backlog, file: StateFile) -> bool:
    state = file.read()
    if not len(backlog) or is_held(backlog, state) or file.attempts(backlog.start) >= MOST_ATTEMPTS:
        return False
    urgent_to = max(state.flush_to, state.narrowing.until if state.narrowing else 0)
    return bool(backlog.positions[0] < urgent_to) or backlog.is_ready()


class Watch:
    """Remembers the sessions that had nothing due, so that looking again opens no library."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._idle: dict[str, object] = {}

    def has_work(self, session: str) -> bool:
        if not may_work(self._store, session):
            return False
        home = self._store.folder.libraries / self._store.session(session).library_key
        generation, file = current_generation(home), StateFile(self._store, session)
        if generation is None or file.is_resting():
            return False
        state, settings = file.read(), self._store.settings()
        stamp = home, generation, (home / generation / "messages.jsonl").stat().st_size, state, settings
        if self._idle.get(session) == stamp:
            return False
        library = self._store.library(session)
        has_retries = not ledger_of(library).set_aside.keys().isdisjoint(state.retries)
        if has_retries or is_due(Backlog(library, session, settings), file):
            return True
        self._idle[session] = stamp
        return False
