"""Timestamps as exports and people write them. A date that can be read two ways is refused."""

import re
import unicodedata
from calendar import monthrange
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from suzu_engine.capture.importers.chats import DateOrder, Unreadable, shown
from suzu_engine.store.messages import time_at

_UNKNOWN = {"", "null", "none", "unknown", "n/a", "na", "nan", "nat", "-", "未知"}
_NUMBER = re.compile(r"\d{9,19}(\.\d+)?")
_TAVERN = re.compile(r"(\d{4}-\d\d?-\d\d?) ?@ ?(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?(\d{1,3})ms)?")
_HALF_DAY = re.compile(r"(凌晨|早上|上午|中午|下午|晚上) ?(\d\d?)(?=[:点時时])")
_CHINESE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\(?(星期|周|週)[一二三四五六日天]\)?", " "),
        (r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]?", r"\1-\2-\3 "),
        (r"(\d\d?)[点時时](\d\d?)分(\d\d?)秒", r"\1:\2:\3"),
        (r"(\d\d?)[点時时](\d\d?)分?", r"\1:\2"),
        (r"(\d\d?)[点時时]", r"\1:00"),
    )
]
# dateutil reads GMT+8 the POSIX way, as eight hours behind; people and browsers mean ahead.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|(?<=\d) \([^()]*\)$", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(?<![\d:+])\d{4}[-/.]\d\d?[-/.]\d|^\d{4} \d\d? \d|^\d{8}")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_DAYS = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?(?:$|[T ])")


def read_time(value: object, order: DateOrder | None = None) -> datetime | None:
    """A moment, without a zone if it was written without one; None if there is none."""
    if value is None or value == 0:
        return None
    try:
        if isinstance(value, str):
            time = _from_text(value.strip(), order)
        elif isinstance(value, int | float):
            time = _from_number(value) if abs(value) >= 1e8 else _from_text(str(value), order)
        else:
            raise ValueError(value)
        if time and not 1900 <= time.year <= 2200:
            raise ValueError(value)
    except (ValueError, ArithmeticError):
        raise Unreadable(f"{shown(value)} is not a time. Write it like 2026-03-04T21:15:00+08:00") from None
    return time


def _from_number(number: float) -> datetime:
    """Unix seconds, or thousandths of them at any depth."""
    for _ in range(3):
        if number > 1e11:
            number /= 1000
    return time_at(number)


def _from_text(text: str, order: DateOrder | None) -> datetime | None:
    if _NUMBER.fullmatch(text) and not (len(text) in (12, 14) and text.startswith(("19", "20"))):
        return _from_number(float(text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > 100:
            raise
        return None if text.lower() in _UNKNOWN else _from_words(text, order)


@lru_cache(maxsize=256)
def _from_words(written: str, order: DateOrder | None) -> datetime:
    text = unicodedata.normalize("NFKC", written)
    text = _TAVERN.sub(lambda found: "{} {}:{}:{}.{:0>3}".format(*found.groups("0")), text)
    text = _NAMED_OFFSET.sub("", _HALF_DAY.sub(_on_24_hours, text))
    for pattern, replacement in _CHINESE:
        text = pattern.sub(replacement, text)
    orders = _orders(text, order)
    readings = {_parse(text, each, 2000) for each in orders}
    if _parse(text, orders[0], 2004) not in readings:
        raise Unreadable(f"the time {written!r} lacks its year, month or day. Write the whole date")
    if len(readings) > 1:
        days = " or ".join(sorted(str(reading.date()) for reading in readings))
        raise Unreadable(f"the date {written!r} could be {days}. Give --date-order dmy, mdy or ymd")
    return readings.pop()


def _orders(text: str, given: DateOrder | None) -> tuple[DateOrder, ...]:
    if _YEAR_FIRST.search(text):
        return ("ymd",)
    if given:
        return (given,)
    return ("dmy", "mdy") if _MONTH_NAME.search(text) else ("dmy", "mdy", "ymd")


def _parse(text: str, order: DateOrder, year: int) -> datetime:
    """What the text leaves out comes from a default that depends on `year`, so that a gap shows."""
    from dateutil import parser

    default = datetime(year, 1, 1) if year == 2000 else datetime(year, 3, 2)  # noqa: DTZ001
    return parser.parse(text, default=default, dayfirst=order == "dmy", yearfirst=order == "ymd", tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        raise Unreadable(f"the zone {name!r} means different things in different places. Write an offset like +08:00")
    return None if offset is None else timezone(timedelta(seconds=offset))


def _on_24_hours(found: re.Match[str]) -> str:
    part, hour = found[1], int(found[2])
    if part in ("凌晨", "早上", "上午"):
        return f" {hour % 12}"
    # 晚上12点 comes out as hour 24 and is refused, since it may mean either end of the day.
    return f" {hour + 12 if hour < {'中午': 6, '下午': 12, '晚上': 13}[part] else hour}"


def read_days(value: object, zone: tzinfo | None) -> tuple[date | None, date | None]:
    """The first and last day of an ISO year, month or day, or the local day of a UTC time. Anything else is unknown."""
    found = _DAYS.match(str(value))
    if not found:
        return None, None
    year, month, day = (int(part or 0) for part in found.groups())
    try:
        if str(value).endswith("Z") and not str(value).endswith(("T00:00:00Z", "T00:00:00.000Z")):
            local = datetime.fromisoformat(str(value)).astimezone(zone).date()
            return local, local
        return date(year, month or 1, day or 1), date(year, month or 12, day or monthrange(year, month or 12)[1])
    except (ValueError, OverflowError):
        return None, None
