"""One search, from a question to the text that the model reads."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Memory
from suzu_engine.recall import candidates as stage
from suzu_engine.recall import features as feature
from suzu_engine.recall import wording
from suzu_engine.recall.index import WordIndex
from suzu_engine.recall.layout import Page, Shown
from suzu_engine.recall.matching import Matcher
from suzu_engine.recall.memories import Found, find_memories, linked, other_names
from suzu_engine.recall.memory_index import MemoryIndex
from suzu_engine.recall.packing import Packer
from suzu_engine.recall.question import Speakers, read_question
from suzu_engine.recall.ranking import Ranking, fitted, rank
from suzu_engine.recall.results import Hit, Result, Status
from suzu_engine.recall.status import is_sure
from suzu_engine.recall.traits import CHINESE
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.messages import position_of
from suzu_engine.store.settings import Settings
from suzu_engine.text.tokens import is_chinese

if TYPE_CHECKING:
    from suzu_engine.recall.vectors import Similarity

_CHARACTERS_PER_SEED = 64
_AROUND_ANCHOR = np.arange(-6, 7)
_ANCHORS_SHARE = 0.7
_EVIDENCE_EACH = 9
_SHOWN_MEMORY = 0.45
_NEAR_BEST_MEMORY = 0.75
_NEAR_MEMORIES = 16
_SURE_NEARNESS = 6.0
_LANGUAGE_SAMPLE = 200


class Request(NamedTuple):
    query: str
    anchors: Sequence[str]
    now: datetime
    budget: int
    limit: int
    present: Sequence[int] = ()
    """The messages of the turn in progress. They hold the question itself, which is no memory of anything."""


class Search:
    """Making one gathers the candidates and their features; `result` ranks and packs them."""

    def __init__(
        self, library: Library, settings: Settings, request: Request, similar: Callable[[str], Similarity | None]
    ) -> None:
        self._settings, self._request = settings, request
        self._reader = reader = library.view(WordIndex).current(settings.zone, spared=request.present)
        self._archive = library.view(Archive)
        self._timeline = self._archive.timeline()
        self._ledger = ledger_of(library)
        self._hidden = self._ledger.hidden.union(request.present) if request.present else self._ledger.hidden
        self._postings = library.view(MemoryIndex).current(self._ledger)
        self._speakers = library.view(Speakers).names()
        self.question = read_question(request.query, request.now.astimezone(settings.zone), self._speakers, settings)
        aliases = other_names(self.question, self._ledger, self._postings)
        self.matcher = Matcher(reader, self.question.words, aliases, request.present)
        self._similarity = similar(self.question.own_words) if self.question.words else None
        self.memories = find_memories(self.question, self.matcher, self._ledger, self._postings, self._near_memories())
        self._worthy = _worthy(self.memories)
        self._asked_for = self._anchored_memories()
        self._anchors = np.array([p for ref in request.anchors if (p := self._message_at(ref)) is not None], np.intp)
        rows = self._archive.rows()
        self.candidates = stage.gather(self._places(), rows, self._timeline, reader, self._hidden)
        self.features = self._features() if len(self.candidates.positions) else {"words.cover": np.zeros(0)}

    def result(self, shown: Shown, weights: Mapping[str, float] | None = None) -> Result:
        request, language = self._request, self._language()
        known = {found.memory.id for found in self._asked_for} | {f"m{position}" for position in self._anchors}
        unknown = wording.unknown_references([ref for ref in request.anchors if ref not in known], language)
        ranking = rank(self.features, weights or fitted()["meaning" if self._similarity else "words"])
        status = self._status(ranking)
        if status != "not_found":
            page = Page(
                request.budget,
                request.limit,
                language,
                self.matcher.words,
                self._speakers,
                self._settings,
                self._archive,
                shown,
            )
            repeated = bool(shown.messages or shown.memories)
            text, hits = self._pack(page, ranking, wording.notice(status, language, request.budget) + unknown)
            if hits:
                return Result(status, text, hits)
            reason: wording.Notice = "nothing_new" if repeated else "no_room"
            return Result(status, wording.notice(reason, language, request.budget)[: request.budget])
        return Result(status, (wording.notice(status, language, request.budget) + unknown)[: request.budget])

    def _pack(self, page: Page, ranking: Ranking, heading: str) -> tuple[str, tuple[Hit, ...]]:
        packer = Packer(page, heading, self.candidates, ranking)
        for position in self._anchors.tolist():
            packer.add_anchor(position, _ANCHORS_SHARE / len(self._anchors))
        for found in self._asked_for:
            if _is_showable(found.memory):
                packer.add_memory(found)
        for found in self._worthy[: max(page.limit - 1, 1) if page.limit and len(self.candidates.positions) else None]:
            packer.add_memory(found)
        packer.add_passages()
        return packer.finish()

    def _message_at(self, ref: str) -> int | None:
        """The message that a reference names, or with which the episode that it names begins."""
        position, places = position_of(ref), self._timeline.places
        if (episode := self._ledger.memories.get(ref)) and episode.span and episode.status == "live":
            position = episode.span[0]
        if position is None or position >= len(places) or places[position] < 0 or position in self._hidden:
            return None
        return position

    def _anchored_memories(self) -> list[Found]:
        """The memories that the anchors name or that quote them, and then those linked to the named ones."""
        ledger = self._ledger
        named = [one for ref in self._request.anchors if (one := ledger.memories.get(ref)) and one.status == "live"]
        others = [other for one in named for other in linked(one, ledger, self._postings)]
        for position in map(self._message_at, self._request.anchors):
            citing = map(ledger.memories.get, list(ledger.citations.get(-1 if position is None else position, ())))
            others += [one for one in citing if one and one.status == "live" and one.is_claim]
        return [Found(one, 1.0, ("anchor",)) for one in named] + [Found(one, 0.5, ("link",)) for one in others]

    def _near_memories(self) -> dict[str, float]:
        if not self._similarity or not self._postings.ids:
            return {}
        cosines = self._similarity.memories()
        nearest = sorted(cosines, key=cosines.__getitem__, reverse=True)[:_NEAR_MEMORIES]
        nearness = [(cosines[key] - self._similarity.mean) / self._similarity.spread for key in nearest]
        # A handful of messages has next to no spread, which would make every memory seem certain.
        excess = max(nearness[0] - _SURE_NEARNESS, 0) if nearest else 0
        return {key: max(near - excess - 0.5, 0) / _SURE_NEARNESS for key, near in zip(nearest, nearness, strict=True)}

    def _standard(self, cosines: NDArray[np.float32]) -> NDArray[np.float32]:
        """In standard deviations above the library's mean. A message with no vector yet counts as a fair match."""
        assert self._similarity
        standard = (cosines - self._similarity.mean) / max(self._similarity.spread, 1e-6)
        return np.asarray(np.nan_to_num(standard, nan=1.0).clip(-2, 8), np.float32)

    def _places(self) -> NDArray[Any]:
        question, timeline = self.question, self._timeline
        seeds = max(self._request.budget // _CHARACTERS_PER_SEED, stage.SEEDS)
        hidden = self._hidden
        rankings = stage.by_words(question, self.matcher.boosts(), self._reader, seeds, hidden)
        if similarity := self._similarity:
            rankings.append(stage.visible(lambda count: similarity.nearest(count)[0].tolist(), seeds, hidden))
        found = (*self._asked_for, *self.memories)
        cited = [evidence.position for one in found for evidence in one.memory.evidence[-_EVIDENCE_EACH:]]
        places = [
            stage.around(rankings, timeline, 2 * seeds if similarity else seeds),
            timeline.places[[position for position in cited if position < len(timeline.places)]],
            (timeline.places[self._anchors][:, None] + _AROUND_ANCHOR).ravel(),
        ]
        if question.browses and len(timeline.positions):
            places.append(stage.by_time(question, self._reader, timeline))
        return np.concatenate(places)

    def _features(self) -> feature.Features:
        candidates, question = self.candidates, self.question
        features = feature.word_features(self.matcher, candidates)
        relevance = features["context.behind"]
        if self._similarity:
            nearness = self._standard(self._similarity.of(candidates.positions))
            features |= feature.meaning_features(nearness, candidates, float(features["context.cover"].max()))
        features |= feature.message_features(question, candidates)
        if question.periods or question.order or question.browses:
            features |= feature.time_features(question, candidates, relevance)
        if self.memories or self._asked_for:
            features |= feature.memory_features([*self._asked_for, *self.memories], candidates)
        if len(self._anchors):
            distance = abs(candidates.places[:, None] - self._timeline.places[self._anchors]).min(1)
            features["anchor.near"] = np.maximum(1 - distance / len(_AROUND_ANCHOR), 0) * (
                distance <= _AROUND_ANCHOR[-1]
            )
        return features

    def _status(self, ranking: Ranking) -> Status:
        if len(self._anchors) or self._asked_for:
            return "matched"
        if not ranking.relevant.any() and not self._worthy:
            return "not_found"
        sure = self.question.browses or is_sure(self.features, ranking, self.matcher, self._worthy)
        return "matched" if sure else "ambiguous"

    def _language(self) -> wording.Language:
        """That of the chat where it matches, or else where it last stood, or else the query's."""
        traits = self.candidates.traits if len(self.candidates.traits) else self._reader.traits[-_LANGUAGE_SAMPLE:]
        chinese = (
            2 * np.count_nonzero(traits["flags"] & CHINESE) >= len(traits)
            if len(traits)
            else is_chinese(self._request.query)
        )
        return "zh" if chinese else "en"


def _worthy(memories: list[Found]) -> list[Found]:
    """Those that deserve a line of their own. The rest only lend their score to the messages that they quote."""
    showable = [found for found in memories if found.score >= _SHOWN_MEMORY and _is_showable(found.memory)]
    return [found for found in showable if found.score >= _NEAR_BEST_MEMORY * showable[0].score]


def _is_showable(memory: Memory) -> bool:
    """A summary of an episode or topic quotes nothing, and may restate a claim that has since been rejected."""
    return memory.is_claim or (memory.kind == "entity" and bool(memory.text or memory.aliases))
