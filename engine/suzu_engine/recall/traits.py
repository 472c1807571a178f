"""What ranking knows about a message without reading it: worked out once, when it is indexed."""

import re
import zlib
from collections import Counter
from datetime import MAXYEAR, MINYEAR, date, tzinfo
from typing import Any, NamedTuple

import numpy as np

from suzu_engine.store.messages import Message
from suzu_engine.text.times import Period, find_periods
from suzu_engine.text.tokens import is_chinese, terms

TRAIT = np.dtype(
    [
        ("end", "<i8"),  # where its term codes end; they start at the end of the message before
        ("identity", "<u8"),  # as in the catalog, to notice an index that belongs to another archive
        ("total", "<u4"),  # sum of all codes up to its end, to notice damage to them
        ("day", "<i4"),  # ordinal of the day said, in the user's zone; 0 if unknown
        ("first", "<i4"),  # ordinals of the period that it mentions; 0 if none
        ("last", "<i4"),
        ("span", "<u2", 2),  # where it mentions that period
        ("note", "S24"),  # the period as a date, if the message leaves it to the reader
        ("novelty", "<f4"),  # share of its terms that the messages just before it lack
        ("flags", "<u4"),
        ("content", "<u4"),  # checksum of its speaker and text, to drop repeats
        ("breaks", "<i4"),  # line breaks, which cost a character more when shown
    ],
    align=True,
)
QUESTION, NUMBER, NAME, CHINESE = 1, 2, 4, 8

_QUESTION = re.compile(r"[?？吗]|呢[\s。！!~]*$")
_NUMBER = re.compile(r"[0-9０-９两二三四五六七八九十百千万半]")
_NUMBER_WORDS = frozenset(("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twice", "hundred"))
_QUOTED_OR_CALLED = re.compile(r"[\"“《「叫姓]")
_CAPITALISED = re.compile(r" (?<=[a-z] )[A-Z][a-z]")
_SPELLED_OUT = re.compile(r"\d{4}|\d\s*[月/.-]\s*\d|\n")
_LONG = 400
_MOST_REPEATS = 3
_DATED_CHARACTERS = 20_000
_LONGEST_MENTION_DAYS = 366


class Description(NamedTuple):
    terms: str
    """With spaces between them, as are the dates."""
    dates: str
    """Terms for when it was said and for when it speaks of."""
    row: tuple[Any, ...]
    """Its `TRAIT`, from `day` on."""


NOTHING = Description("", "", (0, 0, 0, (0, 0), b"", 0.0, 0, 0, 0))


def code(term: str) -> int:
    return zlib.crc32(term.encode())


def describe(message: Message, zone: tzinfo) -> Description:
    text = message.text
    found = terms(text)
    if len(found) > _LONG:  # BM25 hardly rises after a few repeats, and each one costs every search that meets it.
        found = [term for term, count in Counter(found).items() for _ in range(min(count, _MOST_REPEATS))]
    flags = (
        QUESTION * bool(_QUESTION.search(text))
        | NUMBER * bool(_NUMBER.search(text) or not _NUMBER_WORDS.isdisjoint(found))
        | NAME * bool(_QUOTED_OR_CALLED.search(text) or _CAPITALISED.search(text))
        | CHINESE * is_chinese(text)
    )
    shape = flags, code(f"{message.role} {message.speaker} {text}"), text.count("\n")
    if not message.time or message.time.year in (MINYEAR, MAXYEAR):  # Those years stand in for "unknown".
        return Description(" ".join(found), "", (0, 0, 0, (0, 0), b"", 0.0, *shape))
    said = message.time.astimezone(zone)
    day = said.date()
    dates = [day_term(day), month_term(day)]
    first, last, span, note = 0, 0, (0, 0), b""
    if period := _mention(find_periods(text[:_DATED_CHARACTERS], said), day):
        assert period.start and period.end
        first, last = period.start.toordinal(), period.end.toordinal()
        dates += [day_term(period.start), month_term(period.start)]
        if _needs_resolving(period, text, day):
            span, note = period.span, period.label.encode()
    return Description(" ".join(found), " ".join(dates), (day.toordinal(), first, last, span, note, 0.0, *shape))


def day_term(day: date) -> str:
    return f"@{day.toordinal()}"


def month_term(day: date) -> str:
    return f"@{day.year}-{day.month}"


def _needs_resolving(period: Period, text: str, said: date) -> bool:
    """A day's header already dates "this week", and "March 4" dates itself."""
    plain = period.kind == "vague" or _SPELLED_OUT.search(text[slice(*period.span)])
    return not plain and not (period.start or said) <= said <= (period.end or said)


def _mention(periods: list[Period], said: date) -> Period | None:
    """The narrowest period that a message speaks of, other than its own day."""
    lengths = {
        (period.end - period.start).days: period
        for period in reversed(periods)
        if period.start and period.end and not period.negated and (period.start, period.end) != (said, said)
    }
    shortest = min(lengths, default=None)
    return lengths[shortest] if shortest is not None and shortest <= _LONGEST_MENTION_DAYS else None
