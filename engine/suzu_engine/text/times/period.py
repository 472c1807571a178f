"""A range of days, and the calendar arithmetic that makes one."""

from __future__ import annotations

from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

Precision = Literal["day", "week", "month", "season", "year"]
Kind = Literal["exact", "approximate", "vague", "latest", "earlier"]

DAYS: dict[Precision, float] = {"day": 1, "week": 7, "month": 30.44, "season": 91.3, "year": 365.25}
SATURDAY = 5

# People speak of a thing a little before or after it, so even an exact period has soft edges.
_EXACT_TOLERANCE: dict[Precision, int] = {"day": 1, "week": 3, "month": 7, "season": 15, "year": 30}
# For "three weeks ago": the days either side that count fully, and the further days that still count a little.
_ABOUT: dict[Precision, tuple[int, int]] = {
    "day": (1, 2),
    "week": (3, 4),
    "month": (15, 16),
    "season": (30, 30),
    "year": (45, 45),
}


class Period(NamedTuple):
    start: date | None
    end: date | None
    """Both days are included. None is an open end, as in "since March"."""
    precision: Precision = "day"
    kind: Kind = "exact"
    """`latest` ("last time") asks for the newest match and `earlier` ("previously") for any. Neither has dates."""
    tolerance: int = 0
    """Days beyond each end that still count a little."""
    span: tuple[int, int] = (0, 0)
    """Where the expression is in the text."""
    negated: bool = False

    @property
    def label(self) -> str:
        """Short, and the same in any language: 2026-03-04, 2026-03, 2026-03-02~03-08, 2019-01-01~, ≈2023."""
        start, end = self.start, self.end
        if not start or not end:
            return f"{start or ''}~{end or ''}" if start or end else ""
        if self.kind == "approximate":
            return "≈" + middle(self).isoformat()[: {"year": 4, "season": 7, "month": 7}.get(self.precision, 10)]
        width = 10
        if start.day == 1 and (end + timedelta(1)).day == 1:
            width = 4 if (start.month, end.month) == (1, 12) else 7
        first, last = start.isoformat()[:width], end.isoformat()[:width]
        return first if first == last else f"{first}~{last.removeprefix(first[:5])}"

    def closeness(self, days: NDArray[Any]) -> NDArray[Any]:
        """For date ordinals: 1 inside, fading to 0 past the tolerance. A negated period scores what is outside it."""
        import numpy as np

        outside = np.maximum((self.start or date.min).toordinal() - days, days - (self.end or date.max).toordinal())
        score = outside > 0 if self.negated else np.clip(1 - outside / (self.tolerance + 1), 0, 1)
        scores: NDArray[Any] = np.nan_to_num(score.astype(float))
        return scores


def bounds(period: Period) -> tuple[date, date]:
    if not period.start or not period.end:
        raise ValueError("an open period")
    return period.start, period.end


def middle(period: Period) -> date:
    start, end = bounds(period)
    return start + (end - start) // 2


def exact(start: date, end: date, precision: Precision) -> Period:
    if end < start:
        raise ValueError("it ends before it starts")
    return Period(start, end, precision, "exact", _EXACT_TOLERANCE[precision])


def days(start: date, count: int = 1) -> Period:
    return exact(start, start + timedelta(count - 1), "day")


def months(year: int, first: int, count: int = 1, precision: Precision = "month") -> Period:
    """`first` may run past either end of the year."""

    def start_of(month: int) -> date:
        return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)

    return exact(start_of(first), start_of(first + count) - timedelta(1), precision)


def whole(unit: Precision, day: date, step: int = 0) -> Period:
    """The calendar unit that holds a day, or one `step` units from it. Weeks start on Monday; a season is a quarter."""
    if unit == "day":
        return days(day + timedelta(step))
    if unit == "week":
        monday = day + timedelta(7 * step - day.weekday())
        return exact(monday, monday + timedelta(6), unit)
    size = {"month": 1, "season": 3, "year": 12}[unit]
    return months(day.year, day.month - (day.month - 1) % size + step * size, size, unit)


def weekday_from(day: date, weekday: int) -> date:
    """The first such weekday on or after a day."""
    return day + timedelta((weekday - day.weekday()) % 7)


def nth_weekday(month: Period, weekday: int, nth: int) -> date:
    """-1 is the last."""
    start, end = bounds(month)
    found = weekday_from(end - timedelta(6) if nth < 0 else start + timedelta(7 * (nth - 1)), weekday)
    if found > end:
        raise ValueError("the month has no such day")
    return found


def about(today: date, count: float, unit: Precision) -> Period:
    """Roughly `count` units from today; before it if negative."""
    distance = round(count * DAYS[unit])
    if count != int(count):
        unit = "month" if unit == "year" else "week" if unit == "month" else "day"
    core, tolerance = _ABOUT[unit]
    core = min(core, abs(distance))
    centre = today + timedelta(distance)
    return Period(centre - timedelta(core), centre + timedelta(core), unit, "approximate", tolerance)


def vague(today: date, first: int, last: int, tolerance: int) -> Period:
    """Some time between two distances from today, in days."""
    first, last = sorted((first, last))
    precision: Precision = "week" if last - first <= 14 else "month" if last - first <= 200 else "year"
    return Period(today + timedelta(first), today + timedelta(last), precision, "vague", tolerance)


def several(today: date, unit: Precision, direction: int) -> Period:
    """A few units ago (-1), or from now (1)."""
    nearest, farthest, tolerance = {
        "day": (2, 6, 4),
        "week": (14, 42, 18),
        "month": (60, 180, 45),
        "season": (180, 450, 90),
        "year": (730, 1825, 365),
    }[unit]
    return vague(today, direction * nearest, direction * farthest, tolerance)


def stretch(today: date, count: float, unit: Precision) -> Period:
    """The `count` units from today on; up to today if negative."""
    length = round(count * DAYS[unit])
    return vague(today, 0, length, max(2, abs(length) // 4))
