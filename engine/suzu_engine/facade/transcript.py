"""A session's messages, in the chat's order. An index counts messages from the start of the transcript."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

import numpy as np
from numpy.typing import NDArray

from suzu_engine.facade.part import Part
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import name_key
from suzu_engine.store.archive import Archive
from suzu_engine.store.catalog import digest
from suzu_engine.store.messages import Message, time_at

_PAGE = 500


class Transcript(Part):
    def positions(self, session: str, *, whole_library: bool = False) -> NDArray[np.int32]:
        """By index. `whole_library` includes the sessions that share this one's library."""
        archive = self._archive(session)
        positions = archive.timeline().positions
        if not whole_library:
            positions = positions[archive.rows()["session"][positions] == np.uint64(digest(session))]
        return positions

    def read(self, session: str, positions: Iterable[int]) -> list[Message]:
        """The messages at these positions, less any that are erased."""
        return self._archive(session).read(positions)

    def hidden(self, session: str, positions: Iterable[int]) -> set[int]:
        """Those of the positions whose messages are kept out of recall."""
        hidden = ledger_of(self._library(session)).hidden
        return {position for position in positions if position in hidden}

    def position_at(self, session: str, day: date) -> int | None:
        """The library's first message on or after a day, or else its newest; None if no message has a time."""
        rows = self._archive(session).rows()
        times = np.where(rows["present"], rows["time"], np.nan)
        if np.isnan(times).all():
            return None
        later = np.where(times >= self._midnight(day), times, np.inf)
        return int(later.argmin() if np.isfinite(later).any() else np.nanargmax(times))

    def find(self, session: str, text: str, positions: NDArray[np.int32]) -> int | None:
        """The first of these positions whose message contains the text, in any case or width."""
        archive, wanted = self._archive(session), name_key(text)
        for start in range(0, len(positions), _PAGE):
            for message in archive.read(positions[start : start + _PAGE].tolist()):
                if wanted in name_key(message.text):
                    return message.position
        return None

    def activity(self, session: str, days: int = 30) -> dict[date, int]:
        """Messages on each day, up to the day of the session's newest message."""
        archive = self._archive(session)
        times = archive.rows()["time"][archive.positions(session)]
        times = times[~np.isnan(times)]
        if not len(times):
            return {}
        last = time_at(times.max(), self._store.settings().zone).date()
        dates = [last - timedelta(days=back) for back in range(days - 1, -2, -1)]
        counts, _ = np.histogram(times, [self._midnight(day) for day in dates])
        return dict(zip(dates[:-1], counts.tolist(), strict=True))

    def _midnight(self, day: date) -> float:
        return datetime.combine(day, time(), self._store.settings().zone).timestamp()

    def _archive(self, session: str) -> Archive:
        return self._library(session).view(Archive)
