"""Search over a session's messages and memories."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from suzu_engine.errors import SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Memory
from suzu_engine.recall import recent
from suzu_engine.recall.index import WordIndex, is_damage
from suzu_engine.recall.memories import related_claims
from suzu_engine.recall.memory_index import MemoryIndex
from suzu_engine.recall.question import MAX_QUERY_CHARACTERS, prepare_time_rules
from suzu_engine.recall.results import Recalled, Result
from suzu_engine.recall.search import Request, Search
from suzu_engine.store.generations import Stale
from suzu_engine.store.library import Library
from suzu_engine.store.store import Progress, no_progress
from suzu_engine.text.cleaning import clean
from suzu_engine.text.display import one_line

if TYPE_CHECKING:
    from suzu_engine.recall.vectors import Similarity

T = TypeVar("T")

MAX_BUDGET = 1_000_000
MAX_ANCHORS = 10
_REFERENCE = re.compile(r"[\w-]{2,64}")


class Recall(Part):
    def search(
        self,
        session: str,
        query: str,
        *,
        budget: int | None = None,
        limit: int | None = None,
        anchors: Sequence[str] = (),
        now: datetime | None = None,
        turn: str = "",
        by_model: bool = False,
    ) -> Result:
        """The passages and memories that best answer a query, as text of at most `budget` characters.

        `budget` defaults to `recallMaximumCharacters`. `limit` caps the hits, as `recallLimit` does. `anchors` are
        references from an earlier result to follow up. "Last week" is counted from `now`. Searches that share a
        `turn` do not repeat one another, and those `by_model` go into `recent`. If `turn` is a message's id, a
        colon and any suffix, that message and those after it are the present, and are not searched.
        """
        request = self._request(query, anchors, now, budget, limit)

        def run(library: Library) -> Result:
            result = self._search(session, request, turn, self._engine.vectors.similar, library)
            if by_model:  # Into the generation that was searched, so that nothing outlives an erasure.
                moment = self._store.clock()
                recent.record(library, Recalled(session, moment, request.query, tuple(request.anchors), turn, result))
            return result

        return self._mending(session, run)

    def catch_up(self, session: str, progress: Progress = no_progress) -> None:
        """Index what has been archived since the last time, which spares the next search the work."""
        zone = self._store.settings().zone
        self._mending(session, lambda library: library.view(WordIndex).current(zone, progress))

    def warm(self, session: str) -> None:
        """Load all that a search needs, so that the first one is as quick as the rest. It sends nothing."""
        prepare_time_rules()
        vectors = self._engine.vectors
        similar = (lambda *_: None) if vectors.status().remote else vectors.similar
        request = self._request("记忆 memory", (), None, None, None)
        self._mending(session, partial(self._search, session, request, "", similar))

    def recent(self, session: str) -> list[Recalled]:
        """The chat model's latest searches in this session, the newest first."""
        return recent.recent(self._library(session), session)

    def related(self, session: str, text: str, limit: int) -> list[Memory]:
        """The live states and events that share most words with a text of any length, the closest first."""
        library = self._library(session)
        ledger = ledger_of(library)
        return related_claims(text, ledger, library.view(MemoryIndex).current(ledger), limit)

    def _search(
        self,
        session: str,
        request: Request,
        turn: str,
        similar: Callable[[str, str], Similarity | None],
        library: Library,
    ) -> Result:
        request = request._replace(present=recent.messages_of_turn(library, session, turn))
        search = Search(library, self._store.settings(), request, partial(similar, session))
        return search.result(library.view(recent.Turns).shown(session, turn))

    def _mending(self, session: str, job: Callable[[Library], T]) -> T:
        """Try once more if an erasure came between, or if the index was damaged. A second failure is a real one."""
        library = self._library(session)
        with suppress(Stale):
            try:
                return job(library)
            except BaseException as error:
                if not is_damage(error):
                    raise
                library.view(WordIndex).discard()
        return job(self._library(session))

    def _request(
        self, query: str, anchors: Sequence[str], now: datetime | None, budget: int | None, limit: int | None
    ) -> Request:
        settings = self._store.settings()
        query, anchors = query.strip(), list(dict.fromkeys(anchor.strip(" []") for anchor in anchors))
        if not query and not anchors:
            raise SuzuError("The query is empty. Give a few words, a time, or a reference to follow up.")
        if len(query) > MAX_QUERY_CHARACTERS:
            raise SuzuError(
                f"The query has {len(query):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}. Shorten it."
            )
        if len(anchors) > MAX_ANCHORS:
            raise SuzuError(f"There are {len(anchors):,} anchors; the limit is {MAX_ANCHORS}. Give fewer.")
        for anchor in anchors:
            if not _REFERENCE.fullmatch(anchor):
                raise SuzuError(f"{one_line(anchor, 40)!r} is not a reference. Give one from a result, such as m41.")
        if budget is not None and not 0 < budget <= MAX_BUDGET:
            raise SuzuError(f"The budget is 1 to {MAX_BUDGET:,} characters, not {budget:,}.")
        if limit is not None and limit < 0:
            raise SuzuError(f"The limit is a number of hits, or 0 to fill the budget, not {limit}.")
        now = now or self._store.clock()
        if not 1000 <= now.year <= 9000:
            raise SuzuError(f"The year {now.year} is too far off to count dates from. Check --now.")
        return Request(
            query=clean(query),
            anchors=anchors,
            now=now if now.tzinfo else now.replace(tzinfo=settings.zone),
            budget=budget or settings.recall_maximum_characters,
            limit=min((cap for cap in (limit, settings.recall_limit) if cap), default=0),
        )
