"""Messages in the chat's order, cut into sittings."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.store.catalog import grown

SITTING_GAP_SECONDS = 3 * 3600
SITTING_MESSAGES = 50
_MOST_ADDED = 30  # Past this, one sort is quicker.


class Timeline(NamedTuple):
    positions: NDArray[np.int32]
    """By place in the chat. Threads follow one another; erased messages have no place."""
    places: NDArray[np.int32]
    """By position; -1 for an erased message."""
    sittings: NDArray[np.int32]
    """By place: the place where its sitting starts. It never falls, so a sitting ends at `searchsorted`."""


class TimelineBuilder:
    """A message that continues the last thread is added in constant time, and one that continues another by a copy.

    Anything else sorts again. A Timeline that has been handed out never changes.
    """

    def __init__(self) -> None:
        self.timeline = self._buffers = Timeline(*(np.zeros(0, np.int32) for _ in range(3)))
        self._lasts: dict[int, int] = {}
        """By thread: the position of its last message."""

    def follow(self, rows: NDArray[Any]) -> Timeline:
        known = len(self.timeline.places)
        if not 0 <= len(rows) - known <= _MOST_ADDED or not all(
            self._add(rows, new) for new in range(known, len(rows))
        ):
            self.timeline = self._buffers = _sort(rows)
            threads = rows["thread"][self.timeline.positions]
            ends = np.flatnonzero(np.append(threads[1:] != threads[:-1], True)[: len(threads)])
            self._lasts = dict(zip(threads[ends].tolist(), self.timeline.positions[ends].tolist(), strict=True))
        return self.timeline

    def _add(self, rows: NDArray[Any], position: int) -> bool:
        row, (positions, places, sittings) = rows[position], self.timeline
        previous = self._lasts.get(int(row["thread"]))
        if previous is None or not row["present"] or row["order"] < rows[previous]["order"]:
            return False
        pause = row["time"] - rows[previous]["time"]
        if not (pause >= 0 or np.isnan(row["time"])):  # It may change when its thread began.
            return False
        place = int(places[previous]) + 1
        start = sittings[place - 1]
        if pause > SITTING_GAP_SECONDS or place - start >= SITTING_MESSAGES:
            start = place
        if place == len(positions):
            positions, places, sittings = self._buffers = Timeline(*(grown(old, position + 1) for old in self._buffers))
            positions[place], places[position], sittings[place] = position, place, start
            self.timeline = Timeline(positions[: place + 1], places[: position + 1], sittings[: place + 1])
        else:
            sittings = np.insert(sittings, place, start)
            sittings[place + 1 :] += 1
            places = np.append(places + (places >= place), np.int32(place))
            self.timeline = self._buffers = Timeline(np.insert(positions, place, position), places, sittings)
        self._lasts[int(row["thread"])] = position
        return True


def _sort(rows: NDArray[Any]) -> Timeline:
    present = np.flatnonzero(rows["present"])
    _, firsts, threads = np.unique(rows["thread"][present], return_index=True, return_inverse=True)
    # Threads go by when they began, so history imported later still comes first. Undated ones lead.
    began = np.full(len(firsts), np.inf)
    np.fmin.at(began, threads, rows["time"][present])
    ranks = np.argsort(np.lexsort((firsts, np.where(np.isinf(began), -np.inf, began))))
    positions = present[np.lexsort((rows["order"][present], ranks[threads]))].astype(np.int32)

    every = np.arange(len(positions), dtype=np.int32)
    places = np.full(len(rows), -1, np.int32)
    places[positions] = every
    breaks = np.ones(len(positions), bool)
    breaks[1:] = (np.diff(rows["thread"][positions]) != 0) | (
        abs(np.diff(rows["time"][positions])) > SITTING_GAP_SECONDS
    )
    starts = np.maximum.accumulate(np.where(breaks, every, 0))
    return Timeline(positions, places, (every - (every - starts) % SITTING_MESSAGES).astype(np.int32))
