"""Putting a sentence's parts together: into dates, then ranges, then what the words around them make of those."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from suzu_engine.text.times.parts import Part, Phrasing, Shift, compiled, on_weekday
from suzu_engine.text.times.period import DAYS, Period, about, bounds, days, exact, middle, vague, whole

_CONTEXT = 48
"""How far to look for a tense or a preposition, in characters."""
_NO_DATE = (ValueError, OverflowError, IndexError)


@dataclass
class Phrase:
    parts: list[Part]
    """From the largest to the smallest."""
    start: int
    end: int
    phrasing: Phrasing


class Sentence:
    def __init__(self, text: str, today: date, query: bool, ahead: bool) -> None:
        self._text = text
        self._today = today
        self._query = query
        self._ahead = ahead

    def periods(self, pieces: list[Phrase]) -> Iterator[Period]:
        phrases = self._joined(pieces)
        index = taken = 0
        while index < len(phrases):
            phrase, period = phrases[index], None
            index += 1
            end = phrase.end
            with suppress(*_NO_DATE):
                if index < len(phrases) and (period := self._range(phrase, phrases[index])):
                    end = phrases[index].end
                    index += 1
            with suppress(*_NO_DATE):
                if period := period or self._single(phrase):
                    period = self._modified(period._replace(span=(phrase.start, end)), phrase.phrasing, taken)
            if period and period.span[0] >= taken:
                taken = period.span[1]
                yield period

    def _joined(self, pieces: list[Phrase]) -> list[Phrase]:
        phrases: list[Phrase] = []
        for piece in pieces:
            last, part = phrases[-1] if phrases else None, piece.parts[0]
            if last and len(last.parts) < 5 and self._is(piece.phrasing.joint, last.end, piece.start):
                # "Early" waits for what follows it; 底 ends what came before.
                if part.fits(last.parts[-1]) and not (part.elastic and self._text[piece.start].isascii()):
                    last.parts.append(part)
                    last.end = piece.end
                    continue
                if last.parts[0].fits(part) and self._text[piece.start].isascii() and self._text[last.start].isascii():
                    last.parts.insert(0, part)
                    last.end = piece.end
                    continue
            phrases.append(piece)
        return phrases

    def _single(self, phrase: Phrase) -> Period | None:
        head = phrase.parts[0]
        if head.elastic:
            return None
        if len(phrase.parts) == 1 and head.step is None and head.alone != "yes":
            whole_query = self._query and phrase.end - phrase.start == len(self._text.strip(" ?.。"))
            if not whole_query and (head.alone == "no" or not (self._query or self._tense(phrase))):
                return None
        if head.scope is None:
            return _narrowed(phrase.parts, days(self._today))
        if head.step is None and compiled(phrase.phrasing.habit).search(self._clause(phrase)[0]):
            return None
        return self._chosen(phrase)

    def _chosen(self, phrase: Phrase) -> Period | None:
        """Which March, or which Friday."""
        head, today = phrase.parts[0], self._today
        candidates = _candidates(phrase, today)
        if head.step == -1:
            return next((period for period in reversed(candidates) if bounds(period)[1] < today), None)
        if head.step == 1:
            return next((period for period in candidates if bounds(period)[0] > today), None)
        tense = self._tense(phrase)
        trust = phrase.phrasing.trust if head.scope == "year" else math.inf
        if self._ahead:
            trust = math.inf
        elif self._query and head.step is None and not (tense > 0 and head.scope != "year"):
            tense, trust = -1, math.inf
        elif not tense and phrase.parts[-1].precision == "day":  # A named day is more often a plan than a memory.
            tense, trust = 1, math.inf if head.step == 0 and head.scope == "week" else 2

        def distance(period: Period) -> float:
            start, end = bounds(period)
            ahead, behind = (start - today).days, (today - end).days
            against = (ahead > 0 and tense < 0) or (behind > 0 and tense > 0)
            return max(ahead, behind, 0) * (trust if against else 1)

        return min(candidates, key=distance, default=None)

    def _range(self, first: Phrase, last: Phrase) -> Period | None:
        """An end that lacks its year or month takes it from the other."""
        opening, link = first.phrasing.between
        if not self._is(first.phrasing.through, first.end, last.start) and not (
            self._is(link, first.end, last.start) and compiled(opening).search(self._clause(first)[0])
        ):
            return None
        head, tail = first.parts[0], last.parts[0]
        if head.elastic or tail.elastic:
            return None
        if head.scope and head.step is None and not tail.scope and len(last.parts) > 1:
            closing = _narrowed(last.parts, days(self._today))
            end = bounds(closing)[1]
            opened = [period for period in _candidates(first, end) if bounds(period)[0] <= end][-1]
        else:
            weak = head.alone == tail.alone == "no" and len(first.parts) == len(last.parts) == 1
            if (
                weak
                and head.precision != "month"
                and not compiled("(?:from|between|in) $").search(self._clause(first)[0])
            ):
                return None
            found = self._chosen(first) if head.scope else _narrowed(first.parts, days(self._today))
            if not found:
                return None
            opened, start = found, bounds(found)[0]
            if tail.scope and tail.step is None:
                later = [period for period in _candidates(last, start) if bounds(period)[1] >= start]
            else:
                later = (
                    [period] if (period := self._chosen(last) if tail.scope else _narrowed(last.parts, found)) else []
                )
            closing = later[0]
        precision = min(opened.precision, closing.precision, key=DAYS.__getitem__)
        return exact(bounds(opened)[0], bounds(closing)[1], precision)

    def _modified(self, period: Period, phrasing: Phrasing, taken: int) -> Period:
        if not period.start:
            return period
        start, end = period.span
        end += self._text.startswith(")", end) and "(" in self._text[start:end]
        before, after = self._text[max(taken, start - _CONTEXT) : start], self._text[end : end + _CONTEXT]
        if period.kind == "exact" and (shift := phrasing.shift(before, after)):
            period = _shifted(period, shift)
            start, end = start - shift.before, end + shift.after
            before, after = before[: len(before) - shift.before], after[shift.after :]
        meanings = set()
        if found := compiled(phrasing.before).search(before[-24:]):
            meanings.add(found.lastgroup)
            start -= len(found[0])
        if found := compiled(phrasing.after).match(after):
            meanings.add(found.lastgroup)
            end += len(found[0])
        first, last = bounds(period)
        # 周五之前 and 月底前 include their day, but 春节前 and 2020年以前 do not.
        deadline = first == last or period.precision in ("week", "season")
        if "since" in meanings:
            period = period._replace(end=None)
        elif "after" in meanings:
            period = period._replace(start=last + timedelta(1), end=None)
        elif "before" in meanings or ("by" in meanings and not deadline):
            period = period._replace(start=None, end=first - timedelta(1))
        elif meanings & {"until", "by"}:
            period = period._replace(start=None)
        elif "around" in meanings:
            period = period._replace(kind="approximate", tolerance=3 * period.tolerance)
        return period._replace(span=(start, end), negated="without" in meanings)

    def _tense(self, phrase: Phrase) -> int:
        """-1 for the past, 1 for the future, 0 if the clause shows neither or both."""
        if self._ahead:
            return 1
        clause = " ".join(self._clause(phrase))
        past, future = (
            bool(compiled(words).search(clause)) for words in (phrase.phrasing.past, phrase.phrasing.future)
        )
        return future - past

    def _clause(self, phrase: Phrase) -> tuple[str, str]:
        """What comes before and after a phrase. A phrase that opens a clause ("On Friday, we...") belongs to it."""
        before = self._text[max(0, phrase.start - _CONTEXT) : phrase.start].rpartition(",")[2]
        return before, self._text[phrase.end : phrase.end + _CONTEXT].lstrip(",").partition(",")[0]

    def _is(self, pattern: str, start: int, end: int) -> bool:
        return bool(compiled(pattern).fullmatch(self._text, start, end))


def _narrowed(parts: list[Part], period: Period) -> Period:
    for part in parts:
        period = part.pick(period)
    return period


def _candidates(phrase: Phrase, near: date) -> list[Period]:
    """Its occurrences around a day, in order. The 31st and 29 February need a wider look."""
    found: list[Period] = []
    for reach in (1, 2, 4):
        found = []
        for step in range(-reach, reach + 1):
            with suppress(*_NO_DATE):
                found.append(_narrowed(phrase.parts, whole(phrase.parts[0].scope or "day", near, step)))
        if found and bounds(found[0])[1] < near < bounds(found[-1])[0]:
            break
    return found


def _shifted(period: Period, shift: Shift) -> Period:
    start, end = bounds(period)
    edge, count, unit = start if shift.amount < 0 else end, shift.amount, shift.unit
    if isinstance(unit, int):
        return on_weekday(edge - timedelta(7) if count < 0 else edge + timedelta(1), unit)
    if count == int(count) and (not count or unit in ("day", period.precision)):
        return whole(unit, edge if unit == "day" else middle(period), int(count))
    if abs(count) == 1:  # "The week before" is all of it, not the day a week earlier.
        length = round(count * DAYS[unit])
        return vague(edge, int(count), length, abs(length) // 2)._replace(precision=unit)
    return about(edge, count, unit)
