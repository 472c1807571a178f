"""One linear ranker over words, context, speaker, time, meaning and memories."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from suzu_engine.recall.features import Features
from suzu_engine.recall.results import Reason

_REASONS: tuple[Reason, ...] = get_args(Reason)
_ROWS = {reason: row for row, reason in enumerate((*_REASONS, "prior"))}
"""A prior, such as a message's length, moves a score but is no reason to show."""
_TOPICAL = [row for reason, row in _ROWS.items() if reason not in ("speaker", "prior")]
_UNFITTED = {"anchor.near": 30.0, "memory.quoted": 5.0, "memory.best": 2.0}
"""Too few labelled chats have memories to fit theirs, so they come from a coarse grid on two."""
_NOTABLE = 0.4


class Ranking(NamedTuple):
    scores: NDArray[np.float32]
    """Log odds, up to a constant, that each candidate is what was asked for."""
    parts: NDArray[np.float32]
    """What each reason added to them."""
    relevant: NDArray[np.bool_]
    """Whether anything more than its speaker speaks for it."""

    @property
    def leads(self) -> NDArray[np.float32]:
        """For choosing the message that stands for a passage: a reader expects to see the words in it."""
        leads: NDArray[np.float32] = self.scores + 2 * self.parts[_ROWS["words"]]
        return leads

    def reasons(self, indices: Sequence[int]) -> list[tuple[Reason, ...]]:
        """For each of these candidates: the strongest, and then any other that counted."""
        parts = self.parts.take(indices, axis=1)
        notable = (1 << np.arange(len(parts))).dot(parts >= _NOTABLE)
        return list(map(_named, parts.argmax(0).tolist(), notable.tolist()))


@cache
def fitted() -> dict[str, dict[str, float]]:
    """Weights for searches with `words` only, with `meaning`, and for the `status`, from benchmarks/fit_ranker.py."""
    weights: dict[str, dict[str, float]] = json.loads(
        resources.files(__package__).joinpath("weights.json").read_bytes()
    )
    return weights


def rank(features: Features, weights: Mapping[str, float]) -> Ranking:
    by_reason = np.zeros((len(_ROWS), len(features)), np.float32)
    rows = [_ROWS[name.partition(".")[0]] for name in features]
    by_reason[rows, range(len(rows))] = [weights.get(name, _UNFITTED.get(name, 0.0)) for name in features]
    parts = np.einsum("rf,fc->rc", by_reason, np.array(list(features.values()), np.float32))
    return Ranking(parts.sum(0), parts[:-1], parts[_TOPICAL].max(0) > 0)


@cache
def _named(strongest: int, notable: int) -> tuple[Reason, ...]:
    others = (reason for row, reason in enumerate(_REASONS) if notable >> row & 1 and row != strongest)
    return _REASONS[strongest], *others
