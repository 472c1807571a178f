"""Choosing what fills a budget: anchors, then memories, then the passages that are likeliest for their length."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from suzu_engine.knowledge.memory import Evidence, Memory
from suzu_engine.recall import wording
from suzu_engine.recall.candidates import Candidates
from suzu_engine.recall.excerpts import ELLIPSES, best_span, marked
from suzu_engine.recall.layout import SHOWN_WHOLE, Layout, Page
from suzu_engine.recall.memories import Found
from suzu_engine.recall.ranking import Ranking
from suzu_engine.recall.results import Hit
from suzu_engine.text.display import one_line

_WHOLE = 640
"""A message up to this long is shown whole."""
_EXCERPT = 360
_SHORTEST_EXCERPT = 12
_REPEATABLE = 20
"""A reply as short as "yes" may repeat, as long as it continues a passage."""
_TYPICAL_OVERHEAD = 12
_BEST_SHARE = 0.2
_MEMORY_SHARE = 0.1
_MEMORY_TEXT = 300
_QUOTE = 100
_CITED = 3
_AROUND = 2


class Packer:
    """Offer it things, the most wanted first, and then `finish`."""

    def __init__(self, page: Page, heading: str, candidates: Candidates, ranking: Ranking) -> None:
        self._page, self._ranking = page, ranking
        self._layout = layout = Layout(page, candidates)
        self._usual = np.where(candidates.rows["characters"] > _WHOLE, _EXCERPT, layout.lengths)
        self._contents: list[int] = candidates.traits["content"].tolist()
        self._lines = [heading + layout.legend]
        self._memories: list[Hit] = []
        self._room = page.budget - len(self._lines[0])
        self._memory_room = int(page.budget * _MEMORY_SHARE)
        self._count = 0
        """Memories and, under a limit, passages."""
        self._seen: set[int] = set()
        self._starts: set[int] = set()

    def add_anchor(self, position: int, share: float) -> None:
        """A message that was asked for by name: it may be long, and a cut one continues where it stopped."""
        index = self._index_of(position)
        if index is not None and self._page.shown.messages.get(position) != SHOWN_WHOLE:
            self._add(index, self._generous(index, share), cut_to_fit=True)

    def add_memory(self, found: Found) -> None:
        """Its latest evidence for and against follows as passages or, where there is room for few, is quoted."""
        memory, page, layout = found.memory, self._page, self._layout
        if memory.id in page.shown.memories or (page.limit and self._count >= page.limit):
            return
        asked_for, brief = found.why == ("anchor",), bool(page.limit) or page.budget < wording.ROOMY
        visible = {one: index for one in memory.evidence[::-1] if (index := self._index_of(one.position)) is not None}
        support = [one for one in visible if one.stance == "for"][: None if asked_for else _CITED]
        against = [one for one in visible if one.stance == "against"][: None if asked_for else 1]
        cited = support + against
        quoted = cited if asked_for else support[:1] + against
        longest = max(page.budget // 2, _MEMORY_TEXT) if asked_for else _MEMORY_TEXT
        text, line = self._memory_line(memory, longest, cited, quoted if brief else [])
        if len(line) >= self._room and self._is_empty():
            spare = self._room - 1 - ELLIPSES - (len(self._memory_line(memory, 1, [], [])[1]) - 1)
            text, line = self._memory_line(memory, max(spare, _SHORTEST_EXCERPT), [], [])
        rationed = self._memories and not asked_for and not brief
        if len(line) >= (min(self._room, self._memory_room) if rationed else self._room):
            return

        self._room -= len(line) + 1
        self._memory_room -= len(line) + 1
        self._count += 1
        page.shown.memories.add(memory.id)
        self._lines.append(line)
        positions = tuple(one.position for one in cited)
        hit = Hit(memory.id, "memory", text, round(found.score, 2), found.why, next(iter(positions), None), positions)
        self._memories.append(replace(hit, session=memory.session, time=memory.learned))
        for one in () if brief else quoted:
            index = visible[one]
            if index not in layout.sizes and one.position not in page.shown.messages:
                layout.cited[index] = one.start, one.end
                if not self._add(index, int(self._usual[index])):
                    del layout.cited[index]

    def add_passages(self) -> None:
        """The best message first. Then, with no limit, a short message may come before a likelier long one."""
        layout, ranking, shown = self._layout, self._ranking, self._page.shown.messages
        chosen, seen, contents = layout.sizes, self._seen, self._contents
        open_ = np.flatnonzero(ranking.relevant)
        if shown:
            open_ = open_[np.array([layout.positions[index] not in shown for index in open_.tolist()], bool)]
        if not len(open_):
            return
        leads = ranking.leads
        if (best := int(open_[leads[open_].argmax()])) not in chosen:
            self._add(best, self._generous(best, _BEST_SHARE), cut_to_fit=self._is_empty())
        worth = leads if self._page.limit else ranking.scores - np.log(self._usual + _TYPICAL_OVERHEAD)
        order = open_[np.argsort(-worth[open_])]
        for index, size in zip(order.tolist(), self._usual[order].tolist(), strict=True):
            if self._room < _TYPICAL_OVERHEAD:
                return
            if size >= self._room or index in chosen:
                continue
            if contents[index] not in seen or (size < _REPEATABLE and layout.follows[index] and index - 1 in chosen):
                self._add(index, size)
        indices = np.fromiter(chosen, np.intp)
        cut = indices[np.fromiter(chosen.values(), np.intp) < layout.lengths[indices]]
        for index in cut[np.argsort(-leads[cut])].tolist():  # What is left lengthens the cut ones.
            more = min(int(layout.lengths[index]) - chosen[index], self._room)
            chosen[index] += more
            self._room -= more

    def finish(self) -> tuple[str, tuple[Hit, ...]]:
        lines, hits = self._layout.render(self._ranking)
        return "\n".join(self._lines + lines), (*self._memories, *hits)

    def _add(self, index: int, size: int, *, cut_to_fit: bool = False) -> bool:
        overhead = self._layout.overhead(index)
        if overhead + size > self._room:
            size = self._room - overhead
            if not cut_to_fit or size < _SHORTEST_EXCERPT:
                return False
        if self._page.limit and not self._admit(index):
            return False
        self._layout.choose(index, size)
        self._room -= overhead + size
        self._seen.add(self._contents[index])
        return True

    def _admit(self, index: int) -> bool:
        """Under a limit, passages are counted, and each stays close to the message that it was chosen for."""
        follows, chosen = self._layout.follows, self._layout.sizes
        joins = (follows[index] and index - 1 in chosen) + (follows[index + 1] and index + 1 in chosen)
        if joins:
            if self._starts.isdisjoint(range(index - _AROUND, index + _AROUND + 1)):
                return False
        elif self._count < self._page.limit:
            self._starts.add(index)
        else:
            return False
        self._count += 1 - joins
        return True

    def _is_empty(self) -> bool:
        return not self._memories and not self._layout.sizes

    def _index_of(self, position: int) -> int | None:
        """None for a message that may not be shown."""
        positions = self._layout.positions
        return positions.index(position) if position in positions else None

    def _generous(self, index: int, share: float) -> int:
        length = int(self._layout.lengths[index])
        return length if self._usual[index] == length else min(length, max(int(self._page.budget * share), _WHOLE))

    def _memory_line(
        self, memory: Memory, longest: int, cited: Sequence[Evidence], quoted: Sequence[Evidence]
    ) -> tuple[str, str]:
        """What it says, in about `longest` characters, and its whole line."""
        page = self._page
        text = memory.text if memory.is_claim else f"{' / '.join((memory.title, *memory.aliases))}: {memory.text}"
        text = one_line(marked(text, best_span(text, page.words, longest))).removesuffix(":")
        citations = [
            (one.stance, f"m{one.position} “{one_line(one.quote, _QUOTE)}”" if one in quoted else f"m{one.position}")
            for one in cited
        ]
        return text, wording.memory_line(memory, text, citations, page.language, page.settings.zone)
