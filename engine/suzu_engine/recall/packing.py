"""Filling a budget with memories and verbatim passages. The index knows the costs, so only what is shown is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from suzu_engine.knowledge.memory import Evidence
from suzu_engine.recall import wording
from suzu_engine.recall.candidates import Candidates
from suzu_engine.recall.excerpts import Span, around_span, best_span
from suzu_engine.recall.memories import Found
from suzu_engine.recall.ranking import Ranking
from suzu_engine.recall.results import Hit
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message
from suzu_engine.store.settings import Settings
from suzu_engine.text.display import one_line
from suzu_engine.text.tokens import Word

WHOLE = 640
"""A message up to this long is shown whole."""
_EXCERPT = 360
_SHORTEST_EXCERPT = 12
_ELLIPSES = 2
_REPEATABLE = 20
"""A reply as short as "yes" may repeat, as long as it continues a passage."""
_PASSAGE_OVERHEAD = 12
_LEAST_OVERHEAD = 4
_BEST_SHARE = 0.2
_MEMORY_SHARE = 0.1
_MEMORY_TEXT = 300
_QUOTE = 100
_CITED = 3
_AROUND = 2


@dataclass
class Shown:
    """What the searches of one turn have already given the model."""

    memories: set[str] = field(default_factory=set)
    messages: dict[int, int] = field(default_factory=dict)
    """By position: where a cut message can be continued, or -1 if it was shown whole."""


class Page(NamedTuple):
    """What stays the same while one result is packed."""

    budget: int
    limit: int
    language: wording.Language
    words: Sequence[Word]
    speakers: Mapping[int, str]
    settings: Settings
    archive: Archive
    shown: Shown


class Packer:
    """Offer it things, the most wanted first, and then `finish`."""

    def __init__(self, page: Page, heading: str, candidates: Candidates, ranking: Ranking) -> None:
        self._page, self._heading, self._candidates, self._ranking = page, heading, candidates, ranking
        rows, traits = candidates.rows, candidates.traits
        self._positions: list[int] = candidates.positions.tolist()
        self._days: list[int] = traits["day"].tolist()
        self._contents: list[int] = traits["content"].tolist()
        lengths = rows["characters"] + traits["breaks"]
        self._length_of: list[int] = lengths.tolist()
        self._usual = np.where(rows["characters"] > WHOLE, _EXCERPT, lengths)
        follows = (np.diff(candidates.columns) == 1) & (np.diff(traits["day"]) == 0)
        self._follows: list[bool] = [False, *follows.tolist(), False]
        self._labels, names = self._label_speakers()
        self._notes: list[bytes] = traits["note"].tolist()
        self._spans = traits["span"]
        self._heading += wording.legend(names)
        self._room = page.budget - len(self._heading)
        self._memory_room = int(page.budget * _MEMORY_SHARE)
        self._count = 0
        self._sizes: dict[int, int] = {}
        """The chosen candidates, and how many characters of each to show."""
        self._cited: dict[int, Span] = {}
        self._open_days: set[int] = set()
        self._seen: set[int] = set()
        self._starts: set[int] = set()
        self._memories: list[tuple[str, Hit]] = []

    def index_of(self, position: int) -> int | None:
        found = np.flatnonzero(self._candidates.positions == position)
        return int(found[0]) if len(found) else None

    def add_anchor(self, index: int, share: float) -> None:
        """A message that was asked for by name: it may be long, and a cut one continues where it stopped."""
        if self._page.shown.messages.get(self._positions[index]) != -1:
            self._add(index, self._generous(index, share), cut_to_fit=True)

    def add_memory(self, found: Found, *, asked_for: bool = False) -> None:
        """Its latest evidence follows as a passage, or is quoted in its line where passages are few."""
        memory, page = found.memory, self._page
        if memory.id in page.shown.memories or (page.limit and self._count >= page.limit):
            return
        visible = [
            (one, index) for one in reversed(memory.evidence) if (index := self.index_of(one.position)) is not None
        ]
        support = [pair for pair in visible if pair[0].stance == "for"][: 3 * _CITED if asked_for else _CITED]
        against = [pair for pair in visible if pair[0].stance == "against"][: _CITED if asked_for else 1]
        text = (
            memory.text
            if memory.is_claim
            else f"{' / '.join((memory.title, *memory.aliases))}: {memory.text}".strip(": ")
        )
        brief = page.limit or page.budget < wording.ROOMY
        quoted = [*support, *against] if brief and asked_for else [*support[:1], *against] if brief else []
        cited = [(one.stance, _citation(one, (one, index) in quoted)) for one, index in [*support, *against]]
        longest = max(page.budget // 2, _MEMORY_TEXT) if asked_for else _MEMORY_TEXT
        line = self._memory_line(found, _cut(text, page.words, longest), cited)
        if len(line) >= self._room and not self._count:
            spare = self._room - len(self._memory_line(found, "", [])) - 1 - _ELLIPSES
            line, visible = self._memory_line(found, _cut(text, page.words, max(spare, _SHORTEST_EXCERPT)), []), []
        if len(line) >= self._room or (
            self._memories and not asked_for and not brief and len(line) > self._memory_room
        ):
            return
        self._room -= len(line) + 1
        self._memory_room -= len(line) + 1
        self._count += 1
        page.shown.memories.add(memory.id)
        positions = tuple(one.position for one, _ in [*support, *against] if visible)
        hit = Hit(
            ref=memory.id,
            kind="memory",
            text=text,
            score=round(found.score, 3),
            why=found.why,
            position=next(iter(positions), None),
            positions=positions,
            session=memory.session,
            time=memory.learned,
        )
        self._memories.append((line, hit))
        for one, index in [] if brief else [*(support if asked_for else support[:1]), *against]:
            if index not in self._sizes and self._positions[index] not in page.shown.messages:
                self._cited[index] = one.start, one.end
                if not self._add(index, int(self._usual[index])):
                    del self._cited[index]

    def add_passages(self) -> None:
        """The best message first; then, for a full budget, whatever is likeliest for its length."""
        scores, leads, page = self._ranking.scores, self._ranking.leads, self._page
        sizes, relevant = self._usual, np.flatnonzero(self._ranking.relevant)
        by_score = relevant[np.argsort(-leads[relevant])]
        order = by_score if page.limit else relevant[np.argsort((np.log(sizes + _PASSAGE_OVERHEAD) - scores)[relevant])]
        shown, chosen, seen, contents, follows = (
            page.shown.messages,
            self._sizes,
            self._seen,
            self._contents,
            self._follows,
        )
        for index in by_score.tolist():
            if self._positions[index] not in shown:
                if index not in chosen:
                    self._add(index, self._generous(index, _BEST_SHARE), cut_to_fit=not self._count)
                break
        for index, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
            if size + _LEAST_OVERHEAD > self._room or index in chosen or self._positions[index] in shown:
                continue
            if contents[index] not in seen or (size < _REPEATABLE and follows[index] and index - 1 in chosen):
                self._add(index, size)
        for index in sorted(chosen, key=lambda index: -scores[index]) if self._room > _SHORTEST_EXCERPT else ():
            more = min(self._length_of[index] - chosen[index], self._room)  # What is left lengthens the cut ones.
            chosen[index] += more
            self._room -= more

    def finish(self) -> tuple[str, tuple[Hit, ...]]:
        page, scores = self._page, self._ranking.leads.tolist()
        chosen = sorted(self._sizes)
        read = {message.position: message for message in page.archive.read([self._positions[i] for i in chosen])}
        passages: list[list[int]] = []
        texts: dict[int, str] = {}
        for index in chosen:
            if message := read.get(self._positions[index]):
                texts[index] = self._text(index, message)
                if self._follows[index] and index - 1 in texts:
                    passages[-1].append(index)
                else:
                    passages.append([index])
        bests = [max(passage, key=scores.__getitem__) for passage in passages]
        ranked = sorted(zip(bests, passages, strict=True), key=lambda pair: -scores[pair[0]])

        days: dict[int, list[str]] = {self._days[best]: [] for best, _ in ranked}
        for passage in passages:
            lines = days[self._days[passage[0]]]
            for index in passage:
                ref = f"m{self._positions[index]} " if index == passage[0] or index in self._cited else ""
                said = texts[index]
                if self._notes[index]:
                    said += self._note(index, read[self._positions[index]], said)
                lines.append(f"{ref}{self._labels[index]}: {said}".replace("\n", "\n "))
        lines = [self._heading, *(line for line, _ in self._memories)]
        for day, its_lines in days.items():
            lines += [wording.day_header(day, page.language), *its_lines]

        hits = [hit for _, hit in self._memories]
        for (best, passage), why in zip(ranked, self._ranking.reasons([best for best, _ in ranked]), strict=True):
            message = read[self._positions[best]]
            hits.append(
                Hit(
                    ref=message.ref,
                    kind="message",
                    text=texts[best],
                    score=round(scores[best], 2),
                    why=why,
                    position=message.position,
                    positions=tuple(self._positions[passage[0] : passage[-1] + 1]),
                    session=message.session,
                    id=message.id,
                    speaker=page.settings.speaker(message),
                    time=message.time,
                )
            )
        return "\n".join(lines), tuple(hits)

    def _add(self, index: int, size: int, *, cut_to_fit: bool = False) -> bool:
        """Choose a message, if it fits together with its label and with any header or reference that it brings."""
        chosen, limit, day = self._sizes, self._page.limit, self._days[index]
        continues = self._follows[index] and index - 1 in chosen
        precedes = self._follows[index + 1] and index + 1 in chosen
        passages = 1 - continues - precedes
        if limit and (self._count + passages > limit or (passages < 1 and not self._is_near_a_start(index))):
            return False
        cost = len(self._labels[index]) + len(": \n")
        if note := self._notes[index]:
            start, end = self._spans[index].tolist()
            cost += end - start + len(note.decode()) + len(" (=)")
        if not continues or index in self._cited:
            cost += len(f"m{self._positions[index]} ")
        if precedes and index + 1 not in self._cited:
            cost -= len(f"m{self._positions[index + 1]} ")
        if day not in self._open_days:
            cost += len(wording.day_header(day, self._page.language)) + 1
        if cost + size > self._room:
            size = self._room - cost
            if not cut_to_fit or size < _SHORTEST_EXCERPT:
                return False
        chosen[index] = size
        self._room -= cost + size
        self._count += passages
        self._open_days.add(day)
        self._seen.add(self._contents[index])
        if passages == 1:
            self._starts.add(index)
        return True

    def _is_near_a_start(self, index: int) -> bool:
        """Under a limit, a passage stays close to the message that it was chosen for."""
        return any(index + step in self._starts for step in range(-_AROUND, _AROUND + 1))

    def _generous(self, index: int, share: float) -> int:
        length = self._length_of[index]
        return length if self._usual[index] == length else min(length, max(int(self._page.budget * share), WHOLE))

    def _text(self, index: int, message: Message) -> str:
        text, size, shown = message.text, self._sizes[index], self._page.shown.messages
        if size >= self._length_of[index]:
            shown[message.position] = -1
            return text
        size -= _ELLIPSES
        if message.position in shown:
            start, end = shown[message.position], shown[message.position] + size
        elif index in self._cited:
            start, end = around_span(text, self._cited[index], size)
        else:
            start, end = best_span(text, self._page.words, size)
        part = text[start:end]
        while (excess := len(part) + part.count("\n") - size) > 0:
            part = part[: -((excess + 1) // 2)]
        end = start + len(part)
        shown[message.position] = end if end < len(text) else 0
        return "…" * (start > 0) + part + "…" * (end < len(text))

    def _note(self, index: int, message: Message, shown: str) -> str:
        """The date that an expression such as "last Friday" stood for."""
        expression = message.text[slice(*self._spans[index].tolist())]
        return f" ({expression}={self._notes[index].decode()})" if expression in shown else ""

    def _label_speakers(self) -> tuple[list[str], Mapping[str, str]]:
        """Each candidate's label, and the labels by name."""
        page, rows = self._page, self._candidates.rows
        _, firsts, voices = np.unique(rows["speaker"] + rows["user"], return_index=True, return_inverse=True)
        names = []
        for index in firsts.tolist():
            name = page.speakers.get(int(rows["speaker"][index]))
            if name is None:
                name = "".join(message.speaker for message in page.archive.read([self._positions[index]]))
            names.append(name or (page.settings.user_name if rows["user"][index] else page.settings.memory_owner))
        labels = wording.speaker_labels(tuple(names), page.language, page.budget >= wording.ROOMY)
        return np.array([labels[name] for name in names], object)[voices].tolist(), labels

    def _memory_line(self, found: Found, text: str, cited: Sequence[tuple[str, str]]) -> str:
        return wording.memory_line(found.memory, text, cited, self._page.language, self._page.settings.zone)


def _citation(evidence: Evidence, quoted: bool) -> str:
    return f"m{evidence.position} “{one_line(evidence.quote, _QUOTE)}”" if quoted else f"m{evidence.position}"


def _cut(text: str, words: Sequence[Word], size: int) -> str:
    start, end = best_span(text, words, size)
    return "…" * (start > 0) + one_line(text[start:end]) + "…" * (end < len(text))
