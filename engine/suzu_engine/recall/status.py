"""How sure a search is that it found what was asked for."""

import math
from collections.abc import Sequence

import numpy as np

from suzu_engine.recall.features import Features
from suzu_engine.recall.matching import Matcher
from suzu_engine.recall.memories import Found
from suzu_engine.recall.ranking import Ranking

_BEST = 3
_EVERY_WORD = 0.95
_MOST_OF_A_MEMORY = 0.75
# Log odds that a question was discussed, from a logistic fit. Nearness in meaning added nothing: something is
# always nearest.
_COVER, _SITTING, _PERIOD, _UNKNOWN_WORD, _DOUBT = 1.9, 5.4, 2.2, -1.2, -3.15
_FITTED_SIZE = 500


def is_sure(features: Features, ranking: Ranking, matcher: Matcher, memories: Sequence[Found]) -> bool:
    if any(found.cover >= _MOST_OF_A_MEMORY for found in memories):
        return True
    if not len(ranking.scores):
        return False
    best = np.argsort(-ranking.scores)[:_BEST]
    cover = float(features["context.cover"][best].max())
    period = float(features["time.period"][best].max()) if "time.period" in features else 0.0
    # The larger the archive, the rarer each word, and the more of them some sitting holds by chance.
    chance = (math.log(2 * matcher.total + 2) / math.log(2 * _FITTED_SIZE)) ** 1.5
    sitting = min(float(features["context.sitting"][best].max()) / chance, 1.0)
    odds = _COVER * cover + _SITTING * sitting + _PERIOD * period + _UNKNOWN_WORD * matcher.has_unknown_word + _DOUBT
    return odds > 0 or (cover >= _EVERY_WORD * matcher.subject_share and not matcher.has_unknown_word)
