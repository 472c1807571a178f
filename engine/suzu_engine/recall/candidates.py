"""The first stage: a few hundred messages worth ranking, whatever the size of the archive."""

from collections.abc import Callable, Collection, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.recall.index import Reader
from suzu_engine.recall.question import Question
from suzu_engine.recall.traits import day_term, month_term
from suzu_engine.store.timeline import SITTING_GAP_SECONDS, Timeline
from suzu_engine.text.times import Period

REACH = 4
"""How many turns either way count as a message's context."""
SEEDS = 64
_ENOUGH = 6
"""Candidates for each seed, below which more sittings are taken whole."""
_WHOLE_SITTINGS = 3
_LARGE = 50_000
_BROWSED = 400
_LONGEST_BY_DAY = 45
_LONGEST_PERIOD = timedelta(days=5 * 366)
_AROUND = np.arange(-2, 3)


class Candidates(NamedTuple):
    """In the chat's order. Each has a column, and columns are as far apart as turns are, up to past `REACH`."""

    positions: NDArray[np.int32]
    rows: NDArray[Any]
    traits: NDArray[Any]
    columns: NDArray[np.intp]
    width: int
    places: NDArray[Any]
    groups: NDArray[np.intp]
    """The number of each one's sitting, counted among the candidates."""
    firsts: NDArray[np.intp]
    """The first candidate of each sitting."""


def by_words(
    question: Question, boosts: dict[str, float], reader: Reader, seeds: int, hidden: Collection[int]
) -> list[list[int]]:
    """Rankings of positions: by words alone, and by words among the messages of the period that is asked about."""
    rankings = [visible(lambda count: reader.best(boosts, count), seeds, hidden)] if boosts else []
    if dates := [term for period in question.periods for term in _date_terms(period)]:
        rankings.append(
            visible(lambda count: reader.best(boosts, count, dates), seeds // 2 if boosts else seeds, hidden)
        )
    return rankings


def visible(best: Callable[[int], list[int]], count: int, hidden: Collection[int]) -> list[int]:
    """The best positions that are not hidden. A hidden message must not even bring its neighbours."""
    wanted = count
    while True:
        found = best(wanted)
        kept = [position for position in found if position not in hidden]
        if len(found) < wanted or 2 * len(kept) >= count:
            return kept[:count]
        wanted *= 8


def by_time(question: Question, reader: Reader, timeline: Timeline) -> NDArray[Any]:
    """The places of what was said in the question's periods, thinned evenly; with no period, the last sitting's."""
    if not question.periods:
        return np.arange(timeline.sittings[-1], len(timeline.sittings))
    days = reader.traits["day"][: len(timeline.places)]
    near = np.max([period.closeness(days) for period in question.periods], axis=0) * (days > 0)
    places = timeline.places[np.flatnonzero(near >= max(near.max(), 1e-6))]
    return places[:: len(places) // _BROWSED + 1]


def around(rankings: Sequence[Sequence[int]], timeline: Timeline, seeds: int) -> NDArray[Any]:
    """The places of these messages, of their neighbours, and of the whole sittings of the best ones."""
    found = [np.zeros(0, np.intp)]
    # In a large archive no two seeds share their neighbours, so the lesser ones bring only the nearest.
    wide = seeds // 3 if len(timeline.positions) > _LARGE else seeds
    for ranking in rankings:
        positions = np.asarray(ranking, np.intp)
        places = timeline.places[positions[positions < len(timeline.places)]]
        places = places[places >= 0]
        starts = np.array(list(dict.fromkeys(timeline.sittings[places].tolist())), np.int32)
        # Where the seeds crowd into few sittings, those cost little to take whole.
        spare = _ENOUGH * seeds / len(rankings) - len(_AROUND) * len(starts)
        sizes = timeline.sittings.searchsorted(starts, "right") - starts
        ends = np.cumsum(sizes)
        count = max(int(ends.searchsorted(spare)), _WHOLE_SITTINGS)
        offsets = np.repeat((starts - ends + sizes)[:count], sizes[:count])
        found += [offsets + np.arange(len(offsets)), (places[:wide, None] + _AROUND).ravel()]
        found.append((places[wide:, None] + _AROUND[1:-1]).ravel())
    return np.concatenate(found)


def gather(
    places: NDArray[Any], rows: NDArray[Any], timeline: Timeline, reader: Reader, hidden: Collection[int]
) -> Candidates:
    places = np.sort(places)
    places = places[_changes(places) & (places >= 0) & (places < len(timeline.positions))]
    positions = timeline.positions[places]
    usable = positions < reader.count  # Another process may have added more since the index was opened.
    if hidden:
        usable &= np.array([position not in hidden for position in positions.tolist()], bool)
    places, positions = places[usable], positions[usable]
    chosen = rows.take(positions)
    steps = np.full(len(places), REACH + 1)
    threads, times = chosen["thread"], chosen["time"]
    apart = (threads[1:] != threads[:-1]) | (abs(times[1:] - times[:-1]) > SITTING_GAP_SECONDS)
    steps[1:] = np.where(apart, REACH + 1, np.minimum(places[1:] - places[:-1], REACH + 1))
    columns = np.cumsum(steps)
    width = int(steps.sum()) + REACH + 1
    traits = reader.traits.take(positions)
    opens = _changes(timeline.sittings[places])
    return Candidates(positions, chosen, traits, columns, width, places, np.cumsum(opens) - 1, np.flatnonzero(opens))


def _changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a value differs from the one before it."""
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


def _date_terms(period: Period) -> list[str]:
    """An open or very long period narrows nothing down."""
    if period.negated or not period.start or not period.end or period.end - period.start > _LONGEST_PERIOD:
        return []
    margin = max(period.tolerance, 2)
    first, last = max(period.start.toordinal() - margin, 1), min(period.end.toordinal() + margin, date.max.toordinal())
    if last - first <= _LONGEST_BY_DAY:
        return [day_term(date.fromordinal(day)) for day in range(first, last + 1)]
    return list({month_term(date.fromordinal(day)) for day in (*range(first, last, 28), last)})
