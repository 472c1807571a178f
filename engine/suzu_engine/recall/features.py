"""The second stage: what speaks for each candidate. Every feature is on a scale that does not depend on the archive."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suzu_engine.recall import traits
from suzu_engine.recall.candidates import Candidates
from suzu_engine.recall.matching import RELATED_WEIGHT, Floats, Matcher
from suzu_engine.recall.memories import Found
from suzu_engine.recall.question import Question
from suzu_engine.text.bm25 import K1, PIECE_WEIGHT

Features = dict[str, NDArray[Any]]
"""By `reason.name`; the reason is what a hit reports."""

_TINY = 1e-6
_PRESENT = 0.7
"""The share of a word's worth at which a message holds it in full, so that a long one can too."""
_EARLIER = 0.8
_SURE_SITTING = 25
_LONG = 6
_VAGUE = 0.4
_SOON_AFTER_DAYS = 10
_SOON_AFTER = 0.4


def word_features(matcher: Matcher, candidates: Candidates) -> Features:
    """What the message says, and what is said around it."""
    columns, firsts = candidates.columns, candidates.firsts
    whole, pieces, related = matcher.match(candidates.positions, columns, candidates.width)
    each = np.maximum(whole, np.maximum((1 - PIECE_WEIGHT) * whole + PIECE_WEIGHT * pieces, RELATED_WEIGHT * related))
    worth = matcher.worth[:, None]
    total = max(float(worth.sum()), _TINY)
    turn = each.sum(0)
    best = max(float(turn.max()), _TINY)
    turn /= best

    # Over several turns each word counts once, where it is strongest: a passage gains by holding different words.
    window = _widened(_widened(each, 1), 1)
    behind = each[:, 2:].copy()
    np.maximum(behind, _EARLIER * np.maximum(each[:, 1:-1], each[:, :-2]), out=behind)
    mass = np.add.reduceat(each, columns[firsts], axis=1)
    sitting = (worth * mass / (mass + K1 * worth)).sum(0)
    peak = np.maximum.reduceat(turn, columns[firsts])[candidates.groups]

    asks = np.zeros(candidates.width, bool)
    asks[columns] = candidates.traits["flags"] & traits.QUESTION
    return {
        "words.cover": np.minimum(each, _PRESENT * worth).sum(0)[columns] / (_PRESENT * total),
        "words.pieces": pieces.sum(0)[columns] / best,
        "words.related": related.sum(0)[columns] / best,
        "words.local": turn[columns] / (peak + 0.05),
        "context.cover": np.minimum(window, _PRESENT * worth).sum(0)[columns] / (_PRESENT * total),
        "context.wide": _scaled(_widened(window, 2).sum(0)[columns]),
        "context.behind": _scaled(behind.sum(0)[columns - 2]),
        "context.sitting": (_scaled(sitting) * min(float(sitting.max()), _SURE_SITTING) / 10)[candidates.groups],
        "context.peak": peak,
        "context.answer": (turn * asks)[columns - 1],
    }


def message_features(question: Question, candidates: Candidates) -> Features:
    """Who said it, and what kind of message it is."""
    rows, known = candidates.rows, candidates.traits
    flags = known["flags"]
    nothing = np.zeros(len(rows), np.float32)
    named: NDArray[Any] = nothing
    if question.speakers:
        named = np.isin(rows["speaker"], np.array(question.speakers, np.uint64))
    elif question.role:
        named = rows["user"] == (question.role == "user")
    length = np.log1p(rows["characters"] * np.where(flags & traits.CHINESE, 3, 1))
    return {
        "speaker.named": named,
        "speaker.first": rows["speaker"] == np.uint64(question.speakers[0]) if len(question.speakers) > 1 else nothing,
        "prior.user": rows["user"] if not question.role and not question.speakers else nothing,
        "prior.news": known["novelty"] * (np.minimum(length, _LONG) - 3),
        "prior.question": flags & traits.QUESTION > 0,
        "prior.number": flags & traits.NUMBER > 0,
        "prior.name": flags & traits.NAME > 0,
        "prior.when": known["first"] > 0 if question.wants_time else nothing,
        "prior.amount": flags & traits.NUMBER > 0 if question.wants_amount else nothing,
        "prior.who": flags & traits.NAME > 0 if question.wants_name else nothing,
    }


def time_features(question: Question, candidates: Candidates, relevance: NDArray[Any]) -> Features:
    """`relevance` is from 0 to 1, so that "latest" means the latest of what matches."""
    known = candidates.traits
    said, first, last = days = np.array([known["day"], known["first"], known["last"]])
    dated, order = np.zeros((2, len(known)), np.float32)
    dated += question.browses and not question.periods  # "Last time": the candidates are that sitting.
    for period in question.periods:
        closeness = period.closeness(days) * (days > 0)
        fit = closeness[0]
        if period.start and period.end and not period.negated:
            start, end = period.start.toordinal(), period.end.toordinal()
            mentions = np.maximum(
                closeness[1:].mean(0), _PRESENT * ((first <= start) & (end <= last) & (last - first < 32))
            )
            # People tell of a thing in the days after it.
            soon_after = _SOON_AFTER * (said > end) * (1 - (said - end) / _SOON_AFTER_DAYS)
            fit = np.maximum(fit, np.maximum(mentions, soon_after * (not question.browses or bool(question.names))))
        dated = np.maximum(dated, fit * (_VAGUE if period.kind == "vague" and not question.browses else 1))
    if question.order:
        by_time = np.argsort(question.order * np.nan_to_num(candidates.rows["time"]), kind="stable")
        order[by_time] = _scaled(np.cumsum(relevance[by_time] ** 4))
    return {"time.period": dated, "time.order": order * relevance}


def meaning_features(nearness: Floats, candidates: Candidates, cover: float) -> Features:
    """`nearness` is in standard deviations above the library's mean, so it does not depend on the encoder's scale.

    `cover` is the largest share of the question's words that a passage holds. The less, the more meaning counts.
    """
    columns = candidates.columns
    line = np.zeros((1, candidates.width), np.float32)
    line[0, columns] = nearness
    return {
        "meaning.turn": nearness,
        "meaning.alone": nearness * (1 - cover),
        "context.meaning": _widened(_widened(line, 1), 1)[0, columns],
        "context.meaning_beside": (line[0, columns - 1] + line[0, columns + 1]) / 2,
        "context.meaning_sitting": np.maximum.reduceat(nearness, candidates.firsts)[candidates.groups],
    }


def memory_features(memories: Sequence[Found], candidates: Candidates) -> Features:
    """A memory lends its score to the messages that it quotes, which may share no word with the question."""
    lent: dict[int, float] = {}
    for found in memories:
        for evidence in found.memory.evidence if found.memory.is_claim else ():
            lent[evidence.position] = max(lent.get(evidence.position, 0.0), found.score)
    scores = np.fromiter(map(lent.get, candidates.positions.tolist(), repeat(0.0)), np.float32)
    return {"memory.quoted": scores, "memory.best": _scaled(scores) ** 2}


def _widened(scores: Floats, step: int) -> Floats:
    """Each column's best over itself and the two that are `step` away."""
    wider = scores.copy()
    np.maximum(wider[:, step:], scores[:, :-step], out=wider[:, step:])
    np.maximum(wider[:, :-step], scores[:, step:], out=wider[:, :-step])
    return wider


def _scaled(scores: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(scores / max(float(scores.max()), _TINY))
