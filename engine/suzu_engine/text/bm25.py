"""BM25 for a small set of texts, built on the spot."""

import math
from collections.abc import Iterable, Sequence

from rank_bm25 import BM25Okapi

from suzu_engine.text.tokens import terms, words

K1, B = 1.2, 0.5
PIECE_WEIGHT = 0.3
"""What a part of a word counts for, beside the word."""


def idf(holders: float, total: float) -> float:
    """Never negative, unlike Okapi's own, under which a match can lose to a miss in a set of two or three."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


class _Scorer(BM25Okapi):  # type: ignore[misc]
    def _calc_idf(self, nd: dict[str, int]) -> None:
        self.idf = {term: idf(holders, self.corpus_size) for term, holders in nd.items()}


def score_texts(query: str, texts: Sequence[str]) -> list[float]:
    """A score for each text: above 0 if it shares a word, or a part of one, with the query."""
    asked = words(query)
    return score_terms(
        [term for word in asked for term in word.terms],
        [piece for word in asked for piece in word.pieces],
        map(terms, texts),
    )


def score_terms(wanted: Sequence[str], pieces: Sequence[str], documents: Iterable[list[str]]) -> list[float]:
    """The same for texts that are terms already."""
    corpus = list(documents)
    if not any(corpus):
        return [0.0] * len(corpus)
    scorer = _Scorer(corpus, k1=K1, b=B)
    whole, partial = (scorer.get_scores([term for term in some if term in scorer.idf]) for some in (wanted, pieces))
    scores: list[float] = (whole + PIECE_WEIGHT * partial).tolist()
    return scores
