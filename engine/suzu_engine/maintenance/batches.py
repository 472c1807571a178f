"""Cutting what is pending into batches, on reply boundaries."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.knowledge.change import Mark
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.store.settings import Settings

_LONGEST_TURN = 20  # Messages of context on either side.


class Sitting(NamedTuple):
    span: tuple[int, int]
    """The first and last message of the whole sitting, which may reach beyond the batch."""
    messages: list[Message]


class Batch(NamedTuple):
    sittings: list[Sitting]
    before: list[Message]
    after: list[Message]
    several_people: bool
    """Named people talk with each other, so none of them is simply the user."""

    @property
    def messages(self) -> list[Message]:
        return [message for sitting in self.sittings for message in sitting.messages]


class Backlog:
    """A session's pending messages in order of arrival, less the hidden ones. It reads no text."""

    def __init__(self, library: Library, session: str, settings: Settings) -> None:
        archive, ledger = library.view(Archive), ledger_of(library)
        with ledger.mutex:
            self.start, hidden = ledger.marks.get(session, 0), list(ledger.hidden)
        pending = archive.positions(session, self.start)
        self.end = int(pending[-1]) + 1 if len(pending) else self.start
        self.positions = pending[~np.isin(pending, hidden)]
        rows = archive.rows()[self.positions]
        self._settings = settings
        self._sums = np.concatenate(([0], np.cumsum(rows["characters"], dtype=np.int64)))
        self._turn_ends = _turn_ends(rows)

    def __len__(self) -> int:
        return len(self.positions)

    def characters(self, start: int = 0) -> int:
        """How much text is pending from a position on."""
        return int(self._sums[-1] - self._sums[self.positions.searchsorted(start)])

    def cut(self, first: int = 0, most: int | None = None) -> int:
        """Where the batch that begins at index `first` ends: after a whole reply if one fits, else after a message."""
        most = min(most or len(self), self._settings.archive_batch_messages)
        fits = int(self._sums.searchsorted(self._sums[first] + self._settings.archive_batch_characters, "right")) - 1
        end = max(first + 1, min(fits, first + most))
        whole = int(self._turn_ends.searchsorted(end, "right"))
        if end < len(self) and whole and self._turn_ends[whole - 1] > first:
            return int(self._turn_ends[whole - 1])
        return end

    def cuts(self) -> Iterator[int]:
        end = 0
        while end < len(self):
            yield (end := self.cut(end))

    def is_ready(self) -> bool:
        """A batch has filled up, and one more turn has been completed since."""
        filled = int(self._sums.searchsorted(self._settings.archive_batch_characters))
        filled = min(filled, self._settings.archive_batch_messages)
        return int(self._turn_ends.searchsorted(filled)) + 1 < len(self._turn_ends)

    def mark(self, count: int) -> Mark:
        """The progress made by dealing with the first `count` messages."""
        return Mark(self.start, int(self.positions[count]) if count < len(self) else self.end)


def _turn_ends(rows: NDArray[Any]) -> NDArray[np.intp]:
    """The indexes at which a reply is over: the assistant's, or between people, one speaker's."""
    user, speaker = rows["user"], rows["speaker"]
    ends = ~user
    ends[:-1] = (user[1:] & (~user[:-1] | (speaker[1:] != speaker[:-1]))) | (rows["thread"][1:] != rows["thread"][:-1])
    return np.flatnonzero(ends) + 1


def read_batch(library: Library, positions: Collection[int], withheld: Collection[int]) -> Batch:
    """The messages in the chat's order, with the turn before and the turn after, less any that are `withheld`."""
    archive = library.view(Archive)
    timeline = archive.timeline()
    rows = archive.rows()
    places = sorted(int(timeline.places[position]) for position in positions)
    sittings = []
    for start, members in groupby(places, key=lambda place: int(timeline.sittings[place])):
        last = int(timeline.sittings.searchsorted(np.int32(start), "right")) - 1
        span = int(timeline.positions[start]), int(timeline.positions[last])
        sittings.append(Sitting(span, archive.read(timeline.positions[list(members)].tolist())))

    def beside(place: int, step: int) -> NDArray[np.int32]:
        near = timeline.positions[place::step][: _LONGEST_TURN + 1]
        threads = rows["thread"][near]
        return near[np.flatnonzero(threads == threads[0])[1:]]

    def turn(near: NDArray[np.int32], step: int) -> list[Message]:
        near = near[::step]
        ends = [0, *(int(end) for end in _turn_ends(rows[near]) if end < len(near)), len(near)]
        nearest = near[: ends[1]] if step > 0 else near[ends[-2] :]
        return archive.read(position for position in nearest.tolist() if position not in withheld)

    earlier, later = beside(places[0], -1), beside(places[-1], 1)
    around = rows[np.concatenate((earlier, timeline.positions[places], later))]
    people = set(around[around["user"]][["thread", "speaker"]].tolist())
    return Batch(sittings, turn(earlier, -1), turn(later, 1), len(people) > len({thread for thread, _ in people}))
