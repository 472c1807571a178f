"""A library's counts, saved with the log sizes they hold for, so that status costs the same at any size."""

from contextlib import suppress

import msgspec

from suzu_engine.errors import Damaged
from suzu_engine.knowledge.change import ledger_log
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.store.files import read_document, write_document
from suzu_engine.store.library import Library

_LONGEST_TAIL = 1_000_000  # Bytes of new messages past which the catalog is the quicker way to count.


class SessionCounts(msgspec.Struct):
    messages: int = 0
    pending: int = 0
    latest: float = 0
    """Unix time of its newest message."""


class Counts(msgspec.Struct):
    archive_end: int
    ledger_size: int
    memories: int
    review: int
    sessions: dict[str, SessionCounts]


def counts_of(library: Library) -> Counts:
    path = library.cached("counts-1.json")
    try:
        counts = read_document(path, Counts)
    except Damaged:
        counts = None
    size = library.messages.size()
    if (
        counts is None
        or counts.ledger_size != ledger_log(library).size()
        or not 0 <= size - counts.archive_end < _LONGEST_TAIL
    ):
        counts = _recount(library)
    else:
        tail = list(library.messages.lines(counts.archive_end)) if size > counts.archive_end else []
        if not tail:
            return counts
        for line in tail:
            counts.archive_end = line.end
            if (message := line.record) and not message.erased:
                session = counts.sessions.setdefault(message.session, SessionCounts())
                session.messages += 1
                session.pending += 1
                session.latest = max(session.latest, message.time.timestamp() if message.time else 0)
    with suppress(OSError):  # Status must work on a full disk.
        write_document(path, counts, durable=False)
    return counts


def _recount(library: Library) -> Counts:
    import numpy as np

    from suzu_engine.store.archive import Archive

    ledger_size = ledger_log(library).size()  # Taken first, so a change that lands meanwhile is counted next time.
    ledger = ledger_of(library)
    with ledger.mutex:
        marks = dict(ledger.marks)
        counts = Counts(0, ledger_size, ledger.tally["live"], ledger.tally["review"] + len(ledger.set_aside), {})
    archive = library.view(Archive)
    rows, counts.archive_end = archive.extent()
    unseen = rows["present"].copy()
    while unseen.any():
        own = unseen & (rows["session"] == rows["session"][unseen.argmax()])
        unseen &= ~own
        positions = np.flatnonzero(own)
        if message := next(filter(None, map(archive.get, map(int, positions))), None):
            pending = len(positions) - int(positions.searchsorted(marks.get(message.session, 0)))
            latest = float(np.fmax.reduce(rows["time"][own], initial=0))
            counts.sessions[message.session] = SessionCounts(len(positions), pending, latest)
    return counts
