"""How well each of some messages holds each word of a question."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.recall.index import Reader
from suzu_engine.recall.traits import code
from suzu_engine.text.bm25 import K1, PIECE_WEIGHT, B, idf
from suzu_engine.text.related import related_words
from suzu_engine.text.tokens import LIGHT, Word

Floats = NDArray[np.float32]

MOST_WORDS = 32
"""A longer query keeps its rarest words."""
RELATED_WEIGHT = 0.5
_UNKNOWN_PIECES = 2
_MOST_TERMS = 255
_SEED_TERMS = 12
_SEED_POSTINGS = 10_000
_TABLE = 1 << 16
"""A quick first test, by the low half of a code."""


class Matches(NamedTuple):
    """BM25 scores, a row for each word and a column for each message."""

    whole: Floats
    pieces: Floats
    related: Floats


class Matcher:
    """A question's words as weighted terms of one index."""

    def __init__(
        self, reader: Reader, words: Sequence[Word], related: Mapping[str, Sequence[Word]], present: Sequence[int]
    ) -> None:
        """`present` messages do not count as having a word."""
        self._reader = reader
        self.total = total = reader.count
        uncounted = reader.codes_of(present)

        def count(term: str) -> int:
            return max(reader.holders(term) - uncounted[code(term)], 0) if uncounted else reader.holders(term)

        holders = {term: count(term) for word in words for term in (*word.terms, *word.pieces)}
        rarity = {word: idf(min(holders[term] for term in word.terms), total) for word in words}
        # A pair of characters across a cut is a guess at a word, and only the archive can confirm it.
        real = [word for word in words if word.text or holders[word.terms[0]]]
        self.words = sorted(real, key=lambda word: (not holders[word.terms[0]], -word.weight * rarity[word]))[
            :MOST_WORDS
        ]
        self.worth = np.array([word.weight * rarity[word] for word in self.words], np.float32)
        """What each word scores in a message of average length that has it once."""
        heavy = sum(word.weight * rarity[word] for word in self.words if word.weight > LIGHT)
        self.subject_share = heavy / float(self.worth.sum()) if heavy else 1.0
        """How much of the worth is in words that name the subject, and not in those that frame the question."""
        self.shares: list[tuple[int, int, str, float]] = []
        """(field of Matches, word, term, score)."""
        for row, word in enumerate(self.words):
            ceiling = rarity[word]
            # Where no message has the word itself, its pieces are all there is to go by.
            weights = word.weight, word.weight * (1 if all(map(holders.get, word.terms)) else _UNKNOWN_PIECES)
            for field, terms in enumerate((word.terms, word.pieces)):
                self.shares += [
                    (field, row, term, weights[field] * min(idf(holders[term], total), ceiling) / len(terms))
                    for term in terms
                ]
            for other in (*related.get(word.text, ()), *related_words(word)):
                counts = [holders.setdefault(term, count(term)) for term in other.terms]
                if all(counts) or other.weight >= 1:  # A memory may have a synonym that no message has.
                    score = word.weight * other.weight * min(idf(min(counts), total), ceiling)
                    self.shares.append((2, row, other.terms[counts.index(min(counts))], score))
        self._holders = holders
        echoed = {row for field, row, term, _ in self.shares if field == 2 and holders[term]}
        self.has_unknown_word = any(
            word.weight >= 1 and row not in echoed and not all(map(holders.get, word.terms))
            for row, word in enumerate(self.words)
        )
        """The question turns on a word that no message has, not even as a related word."""

    def boosts(self) -> dict[str, float]:
        """The terms to find candidates by: the most telling ones, as far as a bound on the work allows."""
        scores: dict[str, float] = {}
        for field, _, term, score in self.shares:
            if self._holders[term]:
                scores[term] = scores.get(term, 0.0) + score * (1.0, PIECE_WEIGHT, RELATED_WEIGHT)[field]
        boosts: dict[str, float] = {}
        postings = 0
        for term in sorted(scores, key=scores.__getitem__, reverse=True):
            holders = self._holders[term]
            if len(boosts) < _SEED_TERMS and (len(boosts) < 2 or postings + holders <= _SEED_POSTINGS):
                postings += holders
                boosts[term] = scores[term] / idf(holders, self._reader.count)
        return boosts

    def match(self, positions: NDArray[Any], columns: NDArray[Any], width: int) -> Matches:
        """The scores of these messages, each in its column of `width`."""
        reader = self._reader
        held = [share for share in self.shares if self._holders[share[2]]]
        terms = {
            term: index for index, term in enumerate(list(dict.fromkeys(share[2] for share in held))[:_MOST_TERMS])
        }
        starts, lengths = reader.spans(positions)
        owners, found = _find(reader.codes, starts, lengths, np.array([code(term) for term in terms], np.uint32))
        counts = np.bincount(found * width + columns[owners], minlength=len(terms) * width)
        counts = counts.reshape(len(terms), width).astype(np.float32)
        damping = np.ones(width, np.float32)
        damping[columns] = K1 * (1 - B + B * lengths * (reader.count / max(len(reader.codes), 1)))
        strengths = counts / (counts + damping)
        whole, pieces, related = scores = np.zeros((3, len(self.words), width), np.float32)
        # Not a matrix product: that would wake BLAS's threads, which costs more than all this on a busy machine.
        for field, row, term, score in held:
            if term in terms:
                scores[field, row] += (K1 + 1) * score * strengths[terms[term]]
        return Matches(whole, pieces, np.minimum(related, 1.5 * self.worth[:, None]))


def _find(
    codes: NDArray[np.uint32], starts: NDArray[np.int64], lengths: NDArray[np.int64], wanted: NDArray[np.uint32]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each occurrence of a wanted code in these stretches of `codes`: which stretch, and which code."""
    if not len(wanted) or not len(starts):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    # Neighbours in the chat mostly follow one another in the file, so a few slices fetch them all.
    ends = starts + lengths
    breaks = np.flatnonzero(starts[1:] != ends[:-1])
    firsts, lasts = [int(starts[0]), *starts[breaks + 1].tolist()], [*ends[breaks].tolist(), int(ends[-1])]
    every = np.concatenate([codes[first:last] for first, last in zip(firsts, lasts, strict=True)])
    table = np.zeros(_TABLE, bool)
    table[wanted % _TABLE] = True
    maybe = np.flatnonzero(table.take(every.view("<u2")[::2]))
    order = np.argsort(wanted)
    found = order[np.minimum(wanted[order].searchsorted(every[maybe]), len(wanted) - 1)]
    sure = wanted[found] == every[maybe]
    return np.cumsum(lengths).searchsorted(maybe[sure], "right"), found[sure]
