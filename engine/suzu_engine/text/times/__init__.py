"""Time expressions in Chinese and English, as ranges of days."""

import re
import string
from collections.abc import Iterable, Iterator
from datetime import date, datetime

from suzu_engine.text.times import chinese, digits, english
from suzu_engine.text.times.parts import Phrasing, Rules, compiled, fixed
from suzu_engine.text.times.period import Kind, Period, Precision
from suzu_engine.text.times.sentence import Phrase, Sentence

__all__ = ["Kind", "Period", "Precision", "find_periods", "without_periods"]

MAX_PARTS = 1000
"""Reading stops after this many dates or parts of dates. Only a pasted log or table has more."""

# Every table here maps one character to one, so a span in the folded text holds for the original.
_FOLD = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **str.maketrans(chinese.TRADITIONAL + "’\u3000\u00a0\t〜", chinese.SIMPLIFIED + "'   ~"),
}
_UNFOLDED = re.compile(f"[{''.join(map(chr, _FOLD))}]")
_WORDS = bytes(
    ord(chr(code).lower()) if chr(code) in string.ascii_letters + string.digits else 32 for code in range(256)
)
_ENGLISH_CUES = frozenset(cue.encode() for cue in english.RULES.by_cue if cue != digits.DIGITS)
_CHINESE_CUE = re.compile(f"[{''.join(chinese.RULES.by_cue)}]")
_NUMBER = re.compile(r"[0-9](?:[0-9]{3}|st|nd|rd|th|/[0-9])")
_SENTENCE_END = re.compile(r"[。!?;\n\r]|\. (?=[A-Z])")


def find_periods(text: str, said_at: datetime, *, query: bool = False, ahead: bool = False) -> list[Period]:
    """The periods that a text names, in its order. `said_at` is the moment it was said, in the user's zone.

    Where the year or week is not given, a query means the latest past one; a message goes by its tense,
    unless `ahead` says that it is a plan.
    """
    if not text.isascii():
        text = _UNFOLDED.sub(lambda found: chr(_FOLD[ord(found[0])]), text)
    if not any(_cues(text)):
        return []
    periods: list[Period] = []
    start, today, room = 0, said_at.date(), MAX_PARTS
    for end, following in (*(found.span() for found in _SENTENCE_END.finditer(text)), (len(text), 0)):
        sentence = text[start:end]
        if pieces := _pieces(sentence, today)[:room]:
            room -= len(pieces)
            periods += (
                period._replace(span=(start + period.span[0], start + period.span[1]))
                for period in Sentence(sentence, today, query, ahead).periods(pieces)
            )
        if not room:
            break
        start = following
    return periods


def without_periods(text: str, periods: Iterable[Period]) -> str:
    """The text with a space in place of each expression."""
    edges = [0, *(edge for period in periods for edge in period.span), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()


def _cues(text: str) -> tuple[list[str], list[str]]:
    """The Chinese and the English cues. This is all that a text with no time in it costs."""
    words = [
        word.decode() for word in _ENGLISH_CUES.intersection(text.encode("ascii", "replace").translate(_WORDS).split())
    ]
    if _NUMBER.search(text):
        words.append(digits.DIGITS)
    return [] if text.isascii() else _CHINESE_CUE.findall(text), words


def _pieces(sentence: str, today: date) -> list[Phrase]:
    """Of overlapping matches the first is kept, and of those that start together the longest."""
    characters, words = _cues(sentence)
    found = [
        *_matches(sentence, today, characters, chinese.RULES, chinese.PHRASING),
        *_matches(sentence, today, words, digits.RULES, english.PHRASING),
        *_matches(sentence, today, words, english.RULES, english.PHRASING),
    ]
    kept: list[Phrase] = []
    for piece in sorted(found, key=lambda piece: (piece.start, -piece.end)):
        if not kept or piece.start >= kept[-1].end:
            kept.append(piece)
    return kept


def _matches(sentence: str, today: date, cues: list[str], rules: Rules, phrasing: Phrasing) -> Iterator[Phrase]:
    for index in sorted({index for cue in cues for index in rules.by_cue.get(cue, ())}):
        pattern, read = rules.all[index]
        for found in compiled(pattern).finditer(sentence):
            try:
                part = read(found, today)
            except (ValueError, OverflowError):  # No such day.
                continue
            if part:
                yield Phrase([fixed(part) if isinstance(part, Period) else part], *found.span(), phrasing)
