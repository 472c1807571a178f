"""Finding the memories that answer a question, and those that their links lead to."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.memory import USER, Memory
from suzu_engine.recall.matching import RELATED_WEIGHT, Matcher
from suzu_engine.recall.memory_index import CUT, NAMED, Postings
from suzu_engine.recall.question import Question, find_name
from suzu_engine.recall.results import Reason
from suzu_engine.text.bm25 import PIECE_WEIGHT, idf
from suzu_engine.text.related import related_words
from suzu_engine.text.tokens import LIGHT, Word, fold, is_chinese, terms, words

_CANDIDATES = 40
_COMMON = 300
"""A piece or a related word that more memories have says too little to be worth counting."""
_LEAST_COVER = 0.1
_FOLLOWED = 3
_LEAST_FOLLOWED = 0.35
_LINKS_EACH = 6
_LINKED = 0.7
"""The share of a memory's score that passes along a link."""
_FORMER = 0.85
_OTHER_SUBJECT = 0.4
_NOT_THE_USER = 0.45
_INSIDE_A_WORD = 0.6
_SUMMARY = 0.7
_PASSING = 0.8
_SLOT = 1.3
_IMAGINED = 0.7
_FRAMING = 0.2
_TYPICAL_TERMS = 40
_FIELDS = np.array([1.0, PIECE_WEIGHT, RELATED_WEIGHT])
_HISTORY = ("supersedes", "corrects", "contradicts", "causes", "related")


class Found(NamedTuple):
    memory: Memory
    score: float
    """About 1 for a memory that has every word of the question."""
    why: tuple[Reason, ...]
    cover: float = 0.0
    """The share of the question's words that it holds."""


def other_names(question: Question, ledger: Ledger, postings: Postings) -> dict[str, list[Word]]:
    """For each word that names a known entity, the words of that entity's other names."""
    names: dict[str, list[Word]] = {}
    folded = question.folded
    asked = [word for word in question.words if word.text and word.weight > LIGHT][:12] if postings.ids else []
    for word, slots in zip(asked, postings.slots([NAMED + word.terms[0] for word in asked]), strict=True):
        for slot in slots[-_LINKS_EACH:].tolist():
            entity = ledger.memories.get(postings.ids[slot])
            spellings = (
                [fold(name) for name in (entity.title, *entity.aliases)] if entity and entity.status == "live" else []
            )
            if any(word.text in name and find_name(name, folded) >= 0 for name in spellings):
                others = (other for name in spellings if name not in folded for other in words(name))
                names.setdefault(word.text, []).extend(other._replace(weight=2.0) for other in others if other.text)
    return names


def find_memories(
    question: Question, matcher: Matcher, ledger: Ledger, postings: Postings, closeness: Mapping[str, float]
) -> list[Found]:
    """The best first. `closeness` is how near in meaning a memory is, from 0 to 1."""
    by_words = _by_words(matcher, postings)
    asked = {one.terms[0] for word in matcher.words for one in (word, *related_words(word)) if one.weight > LIGHT}
    found: dict[str, Found] = {}
    for key in {**by_words, **closeness}:
        memory = ledger.memories.get(key)
        if memory and memory.status == "live":
            wording, meaning = by_words.get(key, 0.0), closeness.get(key, 0.0)
            why: tuple[Reason, ...] = (
                ("words",) if not meaning else ("meaning",) if not wording else ("words", "meaning")
            )
            score = (wording + meaning - wording * meaning) * _fit(memory, question)
            if memory.slot and not asked.isdisjoint(_slot_terms(memory.slot)):
                score *= _SLOT  # The question is about the very thing that this state tracks.
            found[key] = Found(memory, score, why, wording)
    for source in sorted(found.values(), key=lambda one: -one.score)[:_FOLLOWED]:
        for memory in linked(source.memory, ledger, postings) if source.score >= _LEAST_FOLLOWED else ():
            # However the old state was found, the one that replaced it is the better answer.
            replaces = memory.is_current and not source.memory.is_current and question.order >= 0
            score = source.score * (1.05 if replaces else _LINKED if source.memory.is_claim else _LINKED**2)
            if memory.id not in found or found[memory.id].score < score:
                found[memory.id] = Found(memory, score, ("entity" if source.memory.kind == "entity" else "link",))
    return sorted(found.values(), key=lambda one: -one.score)


def linked(memory: Memory, ledger: Ledger, postings: Postings) -> list[Memory]:
    """The live claims one step away: its history, what opposes it, and for an entity or topic what is about it."""
    ids = [link.target for link in memory.links if link.relation in _HISTORY][:_LINKS_EACH]
    others = map(ledger.memories.get, dict.fromkeys(ids + postings.linking_to(memory.id, _LINKS_EACH)))
    return [other for other in others if other and other.status == "live" and other.is_claim]


def related_claims(text: str, ledger: Ledger, postings: Postings, limit: int) -> list[Memory]:
    """The live states and events that share most with a text of any length."""
    asked = words(text)
    scores = np.zeros(len(postings.ids), np.float32)
    shares = [(term, word.weight / len(word.terms)) for word in asked for term in word.terms]
    for (_, share), slots in zip(shares, postings.slots([term for term, _ in shares]), strict=True):
        scores[slots] += share * idf(len(slots), len(scores))
    scores /= np.sqrt(postings.lengths + _TYPICAL_TERMS)
    best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    claims: list[Memory] = []
    for slot in best.tolist():
        memory = ledger.memories.get(postings.ids[slot])
        if len(claims) < limit and memory and memory.status == "live" and memory.is_claim:
            claims.append(memory)
    return claims


def _by_words(matcher: Matcher, postings: Postings) -> dict[str, float]:
    """The share of the question's worth that each of the best memories holds."""
    if not postings.ids or not matcher.words:
        return {}
    fields, rows, wanted, worth = zip(*matcher.shares, strict=True)
    holders = [
        some[:0] if field and len(some) > _COMMON else some
        for field, some in zip(fields, postings.slots(wanted), strict=True)
    ]
    slots, sizes = np.concatenate(holders), [len(some) for some in holders]
    scores = np.repeat(_FIELDS.take(fields) * worth, sizes)
    # A memory is a plain statement, which has no "now" or "what kind of" to match, however rare those words are.
    worths, light = matcher.worth[:, None], np.array([[word.weight <= LIGHT] for word in matcher.words])
    counts = np.where(light, _FRAMING * np.minimum((worths[~light].max(initial=0) or np.inf) / worths, 1), 1)
    total = float((counts * worths).sum())
    rough = np.bincount(slots, scores, 1)
    held = np.flatnonzero(rough > _LEAST_COVER * total)
    if len(held) > 2 * _CANDIDATES:
        held = held[
            np.argpartition(-rough[held] * np.isfinite(postings.lengths[held]), 2 * _CANDIDATES)[: 2 * _CANDIDATES]
        ]
    # However many pieces and other names of one word a memory has, they make up for no other word.
    columns = np.full(len(rough), len(held), np.int16)
    columns[held] = np.arange(len(held))
    shape = len(matcher.words), len(held) + 1
    each = np.bincount(np.repeat(rows, sizes) * shape[1] + columns[slots], scores, shape[0] * shape[1]).reshape(shape)
    ceilings = np.repeat(worths, shape[1], axis=1)
    chinese = [row for row, word in enumerate(matcher.words) if is_chinese(word.text)]
    for row, exact in zip(chinese, postings.slots([CUT + matcher.words[row].text for row in chinese]), strict=True):
        ceilings[row] *= _INSIDE_A_WORD
        ceilings[row, columns[exact[exact < len(columns)]]] = worths[row]
    shares = (counts * np.minimum(each, ceilings)[:, :-1]).sum(0) / total
    shares /= np.maximum(0.9 + 0.1 * postings.lengths[held] / _TYPICAL_TERMS, 1)
    best = np.argsort(-shares, kind="stable")[: min(_CANDIDATES, np.count_nonzero(shares > _LEAST_COVER))]
    return dict(zip((postings.ids[slot] for slot in held[best].tolist()), shares[best].tolist(), strict=True))


@lru_cache(maxsize=1024)
def _slot_terms(slot: str) -> frozenset[str]:
    return frozenset(terms(slot.replace("_", " ")))


def _fit(memory: Memory, question: Question) -> float:
    """How far a memory is about the person, the time, the world and the state of things that the question means."""
    fit = 1.0 if memory.world == "real" else _IMAGINED
    if not memory.is_claim:
        fit *= _SUMMARY
    if memory.kind == "event" and question.order and not question.wants_time:
        fit *= _PASSING  # "Now" and "before" ask how things stand or stood.
    if memory.kind == "state" and question.order >= 0 and not memory.is_current:
        fit *= _FORMER
    if memory.kind == "state" and question.order < 0 and memory.is_current:
        fit *= _FORMER
    if question.names and memory.is_claim:
        about = fold(f"{memory.subject} {memory.text}")
        fit *= 1.0 if any(name in about for name in question.names) else _OTHER_SUBJECT
    elif question.about_user and memory.kind == "state" and memory.subject != USER:
        fit *= 1.0 if fold(memory.subject) in question.folded else _NOT_THE_USER
    if question.periods and memory.start:
        days = np.array([memory.start.toordinal(), (memory.end or memory.start).toordinal()])
        fit *= 0.8 + 0.3 * max(float(period.closeness(days).max()) for period in question.periods)
    return fit
