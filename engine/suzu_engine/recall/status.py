"""How sure a search is that it found what was asked for."""

import math
from collections.abc import Sequence

import numpy as np

from suzu_engine.recall.features import Features
from suzu_engine.recall.matching import Matcher
from suzu_engine.recall.memories import Found
from suzu_engine.recall.ranking import Ranking, fitted
from suzu_engine.text.tokens import is_chinese

_BEST = 3
_EVERY_WORD = 0.95
_MOST_OF_A_MEMORY = 0.75
_FITTED_SIZE = 500


def is_sure(features: Features, ranking: Ranking, matcher: Matcher, memories: Sequence[Found]) -> bool:
    if any(found.cover >= _MOST_OF_A_MEMORY for found in memories):
        return True
    if not len(ranking.scores):
        return False
    found = signs(features, ranking, matcher)
    odds = sum(weight * found[name] for name, weight in fitted()["status"].items())
    return odds > 0 or (found["cover"] >= _EVERY_WORD * matcher.subject_share and not matcher.has_unknown_word)


def signs(features: Features, ranking: Ranking, matcher: Matcher) -> dict[str, float]:
    """What speaks for a question having been discussed. Meaning adds nothing here: something is always nearest."""
    best = np.argsort(-ranking.scores)[:_BEST]
    # The larger the archive, the rarer each word, and the more of them some sitting holds by chance.
    chance = (math.log(2 * matcher.total + 2) / math.log(2 * _FITTED_SIZE)) ** 1.5
    return {
        "cover": float(features["context.cover"][best].max()),
        "sitting": min(float(features["context.sitting"][best].max()) / chance, 1.0),
        "period": float(features["time.period"][best].max()) if "time.period" in features else 0.0,
        "chinese": any(is_chinese(word.text) for word in matcher.words),
        "unknown_word": matcher.has_unknown_word,
        "constant": 1.0,
    }
