"""The second stage: what speaks for each candidate. Every feature is on a scale that does not depend on the archive."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.recall import traits
from suzu_engine.recall.candidates import Candidates
from suzu_engine.recall.matching import RELATED_WEIGHT, Floats, Matcher
from suzu_engine.recall.memories import Found
from suzu_engine.recall.question import Question
from suzu_engine.text.bm25 import PIECE_WEIGHT

Features = dict[str, NDArray[Any]]
"""By `reason.name`; the reason is what a hit reports."""

_SOON_AFTER_DAYS = 14


class Support(NamedTuple):
    """How much of the question the best passage holds, each from 0 to 1."""

    turn: float
    window: float
    known: float


def word_features(matcher: Matcher, candidates: Candidates) -> tuple[Features, Support]:
    columns, width = candidates.columns, candidates.width
    whole, pieces, related = matcher.match(candidates.positions, columns, width)
    each = np.maximum((1 - PIECE_WEIGHT) * whole + PIECE_WEIGHT * pieces, RELATED_WEIGHT * related)
    each = np.maximum(each, whole)
    turn = each.sum(0)
    best = max(float(turn.max()), 1e-6)
    near = _widened(each)
    wide = _widened(near)
    window = wide.sum(0)

    starts = np.flatnonzero(np.diff(candidates.sittings, prepend=-1))
    sizes = np.diff(starts, append=len(columns))
    mass = np.add.reduceat(each, columns[starts], axis=1)
    worth = matcher.worth[:, None]
    sitting = (worth * mass / (mass + 1.2 * worth)).sum(0)
    peak = np.maximum.reduceat(turn, columns[starts])

    asks = np.zeros(width, np.float32)
    asks[columns] = candidates.traits["flags"] & traits.QUESTION
    voice = np.zeros(width, np.uint64)
    voice[columns] = candidates.rows["speaker"] + candidates.rows["user"]
    turn /= best
    same = voice[columns - 1] == voice[columns]
    features = {
        "words.turn": turn[columns],
        "words.whole": whole.sum(0)[columns] / best,
        "words.pieces": pieces.sum(0)[columns] / best,
        "words.related": related.sum(0)[columns] / best,
        "words.root": np.sqrt(turn[columns]),
        "context.near": _scaled(near.sum(0)[columns]),
        "context.window": _scaled(window[columns]),
        "context.wide": _scaled(_widened(_widened(wide)).sum(0)[columns]),
        "context.sitting": np.repeat(_scaled(sitting), sizes),
        "context.peak": np.repeat(peak / best, sizes),
        "context.before": turn[columns - 1],
        "context.after": turn[columns + 1],
        "context.before2": turn[columns - 2],
        "context.after2": turn[columns + 2],
        "context.run": turn[columns - 1] * same + turn[columns + 1] * (voice[columns + 1] == voice[columns]),
        "context.answer": (turn * asks)[columns - 1] * ~same,
        "context.asked": asks[columns - 1] * ~same,
        "words.asking": (turn * asks)[columns],
    }
    total = max(float(matcher.worth.sum()), 1e-6)
    held = np.minimum(wide, worth).sum(0).max() / total
    support = Support(
        float(np.minimum(each, worth).sum(0).max() / total), float(held), float(matcher.worth @ matcher.known / total)
    )
    return features, support


def message_features(question: Question, candidates: Candidates) -> Features:
    """Who said it, and what kind of message it is."""
    rows, known = candidates.rows, candidates.traits
    flags = known["flags"]
    nothing = np.zeros(len(rows), np.float32)
    named = nothing
    if question.speakers:
        named = np.isin(rows["speaker"], np.array(question.speakers, np.uint64))
    elif question.role:
        named = rows["user"] == (question.role == "user")
    length = np.log1p(rows["characters"] * np.where(flags & traits.CHINESE, 3, 1))
    return {
        "speaker.named": named,
        "speaker.first": rows["speaker"] == np.uint64(question.speakers[0]) if len(question.speakers) > 1 else nothing,
        "prior.user": rows["user"] if question.role != "assistant" and not question.speakers else nothing,
        "prior.length": np.minimum(length, 5.5) - 5,
        "prior.long": np.maximum(length, 5.5) - 5.5,
        "prior.novelty": known["novelty"],
        "prior.question": flags & traits.QUESTION > 0,
        "prior.first_person": flags & traits.FIRST_PERSON > 0,
        "prior.second_person": flags & traits.SECOND_PERSON > 0,
        "prior.dated": known["first"] > 0,
        "prior.opening": 1 / (1 + (candidates.places - candidates.sittings) / 3),
        "prior.number": flags & traits.NUMBER > 0,
        "prior.name": flags & traits.NAME > 0,
        "prior.when": known["first"] > 0 if question.wants_time else nothing,
        "prior.amount": flags & traits.NUMBER > 0 if question.wants_amount else nothing,
        "prior.who": flags & traits.NAME > 0 if question.wants_name else nothing,
    }


def time_features(question: Question, candidates: Candidates, relevance: NDArray[Any]) -> Features:
    """`relevance` is from 0 to 1, so that "latest" means the latest of what matches."""
    known = candidates.traits
    said, mentioned, after, order = np.zeros((4, len(known)), np.float32)
    days = known["day"]
    for period in question.periods:
        said = np.maximum(said, period.closeness(days) * (days > 0))
        if period.negated:
            continue
        ends = period.closeness(known["first"]), period.closeness(known["last"])
        overlap = (ends[0] + ends[1]) / 2
        if period.start and period.end:
            inside = (known["first"] <= period.start.toordinal()) & (period.end.toordinal() <= known["last"])
            overlap = np.maximum(overlap, inside * (known["last"] - known["first"] < 32) * 0.7)
            later = days - period.end.toordinal()
            after = np.maximum(after, (later > 0) * np.maximum(1 - later / _SOON_AFTER_DAYS, 0))
        mentioned = np.maximum(mentioned, overlap * (known["first"] > 0))
    if question.order:
        by_time = np.argsort(question.order * np.nan_to_num(candidates.rows["time"]), kind="stable")
        mass = np.cumsum(relevance[by_time] ** 4)
        order[by_time] = mass / max(float(mass[-1]), 1e-6)
    return {
        "time.said": np.maximum(said, mentioned),
        "time.mentioned": mentioned,
        "time.after": after * (1 - np.maximum(said, mentioned)),
        "time.order": order * relevance,
    }


def meaning_features(nearness: Floats, candidates: Candidates) -> Features:
    """`nearness` is in standard deviations above the library's mean, so it does not depend on the encoder's scale."""
    columns = candidates.columns
    line = np.zeros((1, candidates.width), np.float32)
    line[0, columns] = nearness
    starts = np.flatnonzero(np.diff(candidates.sittings, prepend=-1))
    sizes = np.diff(starts, append=len(columns))
    positive = np.maximum(nearness, 0)
    return {
        "meaning.turn": nearness,
        "meaning.top": _scaled(positive) ** 2,
        "meaning.before": line[0, columns - 1],
        "meaning.after": line[0, columns + 1],
        "meaning.window": _widened(_widened(line))[0, columns],
        "meaning.sitting": np.repeat(np.maximum.reduceat(positive, starts), sizes),
    }


def memory_features(memories: Sequence[Found], candidates: Candidates) -> Features:
    """A memory lends its score to the messages that it quotes, which may share no word with the question."""
    lent: dict[int, float] = {}
    for found in memories:
        for evidence in found.memory.evidence if found.memory.is_claim else ():
            lent[evidence.position] = max(lent.get(evidence.position, 0.0), found.score)
    scores = np.array([lent.get(position, 0.0) for position in candidates.positions.tolist()], np.float32)
    return {"memory.quoted": scores, "memory.best": _scaled(scores) ** 2}


def certainty(nearness: float) -> float:
    """From 0 to 1, for a nearness in standard deviations."""
    return min(max((nearness - 1.5) / 5, 0.0), 0.9)


def _widened(scores: Floats) -> Floats:
    """Each column's best over itself and the two beside it."""
    wider = scores.copy()
    np.maximum(wider[:, 1:], scores[:, :-1], out=wider[:, 1:])
    np.maximum(wider[:, :-1], scores[:, 1:], out=wider[:, :-1])
    return wider


def _scaled(scores: NDArray[Any]) -> NDArray[Any]:
    return scores / max(float(scores.max()), 1e-6)
