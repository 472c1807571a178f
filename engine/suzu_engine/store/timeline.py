"""Messages in the chat's order, cut into sittings."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.store.catalog import grown

SITTING_GAP_SECONDS = 3 * 3600
SITTING_MESSAGES = 50


class Timeline(NamedTuple):
    positions: NDArray[np.int32]
    """By place in the chat. Threads follow one another; erased messages have no place."""
    places: NDArray[np.int32]
    """By position; -1 for an erased message."""
    sittings: NDArray[np.int32]
    """By place: the place where its sitting starts. It never falls, so a sitting ends at `searchsorted`."""


class TimelineBuilder:
    """A message that continues the last thread is added in constant time; anything else sorts again."""

    def __init__(self) -> None:
        self.timeline = self._buffers = Timeline(*(np.zeros(0, np.int32) for _ in range(3)))

    def follow(self, rows: NDArray[Any]) -> Timeline:
        known = len(self.timeline.places)
        if not 0 <= len(rows) - known <= 100 or not all(
            self._add(rows, position) for position in range(known, len(rows))
        ):
            self.timeline = self._buffers = _sort(rows)
        return self.timeline

    def _add(self, rows: NDArray[Any], position: int) -> bool:
        place = len(self.timeline.positions)
        if not place:
            return False
        last, row = rows[self.timeline.positions[-1]], rows[position]
        if not row["present"] or row["thread"] != last["thread"] or row["order"] < last["order"]:
            return False
        start = self.timeline.sittings[-1]
        if abs(row["time"] - last["time"]) > SITTING_GAP_SECONDS or place - start >= SITTING_MESSAGES:
            start = place
        positions, places, sittings = self._buffers = Timeline(*(grown(old, position + 1) for old in self._buffers))
        positions[place], places[position], sittings[place] = position, place, start
        self.timeline = Timeline(positions[: place + 1], places[: position + 1], sittings[: place + 1])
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
