"""The pieces that an expression is made of, in any language: "the first week", "of March", "last year"."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cache
from typing import Literal, NamedTuple

from suzu_engine.text.times.period import (
    DAYS,
    SATURDAY,
    Period,
    Precision,
    bounds,
    days,
    exact,
    middle,
    months,
    nth_weekday,
    weekday_from,
)

Alone = Literal["yes", "tensed", "no"]
WEEKEND = 7
"""Counts as one more weekday."""


class Part(NamedTuple):
    pick: Callable[[Period], Period]
    """Its place within a larger period."""
    precision: Precision
    scope: Precision | None = None
    """What it repeats in: a month's name in a year, a weekday in a week. None if it needs nothing."""
    alone: Alone = "yes"
    """Whether it is a date with no other part beside it. "Summer" is one only where a tense points to a summer."""
    step: int | None = None
    """Last (-1), this (0) or next (1)."""
    elastic: bool = False
    """It fits a period of any length, as "early" does."""

    def fits(self, larger: "Part") -> bool:
        if self.step is not None and larger.precision != "day":
            return False
        if self.elastic:
            return larger.precision != "day"
        # A weekday beside a date only repeats it.
        return self.scope == larger.precision or (self.scope, larger.precision, larger.scope != "week") == (
            "week",
            "day",
            True,
        )


def fixed(period: Period, alone: Alone = "yes") -> Part:
    return Part(lambda _: period, period.precision, alone=alone)


def year_part(year: int, today: date, alone: Alone = "yes") -> Part | None:
    """A number far from the present is more likely a quantity."""
    return fixed(months(year, 1, 12, "year"), alone) if 1900 <= year <= today.year + 20 else None


def months_part(first: int, count: int = 1, precision: Precision = "month", alone: Alone = "yes") -> Part:
    return Part(lambda year: months(middle(year).year, first, count, precision), precision, "year", alone)


def season_part(first_month: int, today: date) -> Part:
    """Northern seasons. Winter belongs to the year of its December, but this year's is the one going on."""

    def pick(year: Period) -> Period:
        ongoing = first_month == 12 and today.month <= 2 and middle(year).year >= today.year
        return months(middle(year).year - ongoing, first_month, 3, "season")

    return Part(pick, "season", "year", "tensed")


def day_part(first: int, last: int | None = None, month: int | None = None, alone: Alone = "yes") -> Part:
    def pick(larger: Period) -> Period:
        inside = middle(larger)
        start = date(inside.year, month or inside.month, first)
        return exact(start, start.replace(day=last or first), "day")

    return Part(pick, "day", "year" if month else "month", alone)


def weekday_part(weekday: int) -> Part:
    def pick(week: Period) -> Period:
        return week if week.precision == "day" else on_weekday(bounds(week)[0], weekday)

    return Part(pick, "day", "week", "tensed" if weekday == WEEKEND else "yes")


def on_weekday(start: date, weekday: int) -> Period:
    """The first such weekday or weekend from a day on."""
    return days(weekday_from(start, SATURDAY), 2) if weekday == WEEKEND else days(weekday_from(start, weekday))


def nth_weekday_part(nth: int, weekday: int) -> Part:
    def pick(month: Period) -> Period:
        return on_weekday(nth_weekday(month, SATURDAY if weekday == WEEKEND else weekday, nth), weekday)

    return Part(pick, "day", "month", "no")


def nth_part(nth: int, unit: Precision) -> Part:
    """The nth day, week or month of a period, counted from its first day; -1 is the last."""

    def pick(larger: Period) -> Period:
        start, end = bounds(larger)
        if unit == "month":
            return months(end.year, end.month) if nth < 0 else months(start.year, start.month + nth - 1)
        length = timedelta(DAYS[unit])
        first = end - length + timedelta(1) if nth < 0 else start + length * (nth - 1)
        return exact(first, min(end, first + length - timedelta(1)), unit)

    return Part(pick, unit, alone="no", elastic=True)


def third_part(third: int, scope: Precision | None = None) -> Part:
    """The start (0), middle (1) or end (2) of a period."""

    def pick(larger: Period) -> Period:
        start, end = bounds(larger)
        if larger.precision == "year":
            return months(middle(larger).year, *((1, 3), (5, 4), (10, 3))[third], "season")
        if larger.precision == "season":
            count = round((end - start).days / DAYS["season"])
            return months(start.year, start.month + third * count, count)
        length = 10 if larger.precision == "month" else 2
        first = start + timedelta(third * length)
        return exact(first, end if third == 2 else first + timedelta(length - 1), "week" if length == 10 else "day")

    return Part(pick, "day", scope, "yes" if scope else "no", elastic=not scope)


Reader = Callable[[re.Match[str], date], Part | Period | None]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """On first use, since most texts need few patterns. Word boundaries are ASCII, so they hold beside Chinese."""
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


def follows(found: re.Match[str], words: str) -> bool:
    """Whether one of these English words comes just before a match."""
    return bool(compiled(rf"\b(?:{words})[ -]$").search(found.string, max(0, found.start() - 24), found.start()))


class Rules:
    """Patterns by their cues. A pattern is tried only on a sentence that holds one of its cues."""

    def __init__(self) -> None:
        self.all: list[tuple[str, Reader]] = []
        self.by_cue: dict[str, list[int]] = defaultdict(list)

    def add(self, cues: Iterable[str], pattern: str) -> Callable[[Reader], Reader]:
        """Of two matches with the same span, the one added first wins."""

        def register(reader: Reader) -> Reader:
            for cue in cues:
                self.by_cue[cue].append(len(self.all))
            self.all.append((pattern, reader))
            return reader

        return register


class Phrasing(NamedTuple):
    """The words around parts. Those `before` are matched at the end of what precedes, the others at the start."""

    joint: str
    """Between two parts of one date."""
    through: str
    """Between the two ends of a range."""
    between: tuple[str, str]
    """Before a range, and between its ends."""
    before: str
    after: str
    """These two name what they mean by a group: since, after, before, by, until, around or without."""
    shift: Callable[[str, str], "Shift | None"]
    """Reads "two days before" from the text before and after a date."""
    past: str
    future: str
    trust: float
    """How many times farther off a date may be for its tense to decide the year. 了 is weaker than "went"."""
    habit: str


class Shift(NamedTuple):
    amount: float
    """Negative for before."""
    unit: Precision | int
    """A number is a weekday."""
    before: int = 0
    after: int = 0
    """How many characters on each side of the date say so."""
