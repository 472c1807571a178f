"""The part of a long message that matters."""

import re
from collections.abc import Sequence
from itertools import accumulate

from suzu_engine.text.bm25 import score_terms
from suzu_engine.text.tokens import Word, terms

Span = tuple[int, int]

ELLIPSES = 2
"""The most that `marked` adds."""
_SENTENCE = re.compile(r".{1,160}?(?:[。！？；\n]+|[.!?;]\s+|$)|.{1,160}\s|.{1,160}", re.DOTALL)
_REGION = 3000
_FALLING = 0.85


def best_span(text: str, words: Sequence[Word], size: int) -> Span:
    """At most `size` characters that begin at a sentence and hold most of the words."""
    if len(text) <= size:
        return 0, len(text)
    first, last = _region(text, words)
    sentences = [found.span() for found in _SENTENCE.finditer(text, first, last)]
    scores = score_terms(
        [term for word in words for term in word.terms],
        [piece for word in words for piece in word.pieces],
        (terms(text[begin:end]) for begin, end in sentences),
    )
    if not any(scores):
        return 0, size
    totals = [0.0, *accumulate(score**2 for score in scores)]
    best, stop = (0.0, 0), 0
    for index, (begin, _) in enumerate(sentences):
        while stop < len(sentences) and (stop <= index or sentences[stop][1] - begin <= size):
            stop += 1
        # An answer tends to follow the words that find it, so a window that starts with them wins a tie.
        best = max(best, (_FALLING * (totals[stop] - totals[index]) + (1 - _FALLING) * scores[index] ** 2, -index))
    begin, end = sentences[-best[1]]
    if end - begin > size:
        folded = text[begin:end].lower()
        begin += max(min((folded.find(w.text) for w in words if w.text and w.text in folded), default=0) - size // 4, 0)
    return around_span(text, (begin, begin + size), size)


def around_span(text: str, span: Span, size: int) -> Span:
    """`size` characters with the span in their middle, or at their start if it is longer."""
    begin = span[0] - max(size - (span[1] - span[0]), 0) // 2
    begin = max(min(begin, len(text) - size), 0)
    return begin, min(begin + size, len(text))


def marked(text: str, span: Span) -> str:
    """A part of a text, with an ellipsis wherever something is left out."""
    start, end = span
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _region(text: str, words: Sequence[Word]) -> Span:
    """Of a very long text, only the stretch where plain search finds the rarest words is cut into sentences."""
    if len(text) <= 2 * _REGION:
        return 0, len(text)
    starts = range(0, len(text), _REGION)
    stretches = [text[begin : begin + _REGION + 200].lower() for begin in starts]
    scores = [0.0] * len(stretches)
    for word in words:
        needles = {word.text, *word.terms} - {""}
        holders = [index for index, stretch in enumerate(stretches) if any(needle in stretch for needle in needles)]
        for index in holders:
            scores[index] += word.weight / len(holders)
    begin = starts[scores.index(max(scores))]
    return max(begin - 200, 0), min(begin + _REGION + 400, len(text))
