"""Passages as the model reads them, and what each message costs there.

    [2026-03-04 Wed]
    m41 User: I fixed the bike yesterday (yesterday=2026-03-03)
    AI: Good as new?

A day has one header, and a passage one reference. The index knows every cost, so only what is shown is read.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suzu_engine.recall import wording
from suzu_engine.recall.candidates import Candidates
from suzu_engine.recall.excerpts import ELLIPSES, Span, around_span, best_span, marked
from suzu_engine.recall.ranking import Ranking
from suzu_engine.recall.results import Hit
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message
from suzu_engine.store.settings import Settings
from suzu_engine.text.tokens import Word

SHOWN_WHOLE = -1
_POWERS_OF_TEN = 10 ** np.arange(1, 12)


@dataclass
class Shown:
    """What the searches of one turn have already given the model."""

    memories: set[str] = field(default_factory=set)
    messages: dict[int, int] = field(default_factory=dict)
    """By position: where a cut message can be continued, or SHOWN_WHOLE."""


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


class Layout:
    """Messages are named by their index among the candidates."""

    def __init__(self, page: Page, candidates: Candidates) -> None:
        self._page, self._traits = page, candidates.traits
        days, spans = self._traits["day"], self._traits["span"]
        follows = (candidates.columns[1:] == candidates.columns[:-1] + 1) & (days[1:] == days[:-1])
        self.follows: list[bool] = [False, *follows.tolist(), False]
        """Whether it would continue the passage of the candidate before it."""
        self.positions: list[int] = candidates.positions.tolist()
        self.lengths = candidates.rows["characters"] + self._traits["breaks"]
        """Of each text, shown whole."""
        self.sizes: dict[int, int] = {}
        """The chosen messages, and how many characters of each to show."""
        self.cited: dict[int, Span] = {}
        """Where memories quote them. These show their reference, wherever they stand."""

        voices, self._names = _voices(page, candidates)
        labels = wording.speaker_labels(self._names, page.language, page.budget >= wording.ROOMY)
        self.legend = wording.legend(labels)
        self._labels = [f"{labels[name]}: " for name in self._names]
        self._voices: list[int] = voices.tolist()
        noted = spans[:, 1] - spans[:, 0]
        notes = np.where(noted, noted + np.strings.str_len(self._traits["note"]) + len(" (=)"), 0)
        self._notes: list[int] = notes.tolist()
        self._frames: list[int] = (np.array([len(label) + 1 for label in self._labels], int)[voices] + notes).tolist()
        self._references: list[int] = (_POWERS_OF_TEN.searchsorted(candidates.positions, "right") + len("m0 ")).tolist()
        self._days: list[int] = days.tolist()
        self._open_days: set[int] = set()

    def overhead(self, index: int) -> int:
        """What choosing a message would add, apart from its text."""
        cost = self._frames[index]
        if not (self.follows[index] and index - 1 in self.sizes) or index in self.cited:
            cost += self._references[index]
        if self.follows[index + 1] and index + 1 in self.sizes and index + 1 not in self.cited:
            cost -= self._references[index + 1]
        if self._days[index] not in self._open_days:
            cost += len(wording.day_header(self._days[index], self._page.language)) + 1
        return cost

    def choose(self, index: int, size: int) -> None:
        self.sizes[index] = size
        self._open_days.add(self._days[index])

    def render(self, ranking: Ranking) -> tuple[list[str], list[Hit]]:
        """The lines, with the best day first and each day in the chat's order, and a hit for each passage."""
        chosen = sorted(self.sizes)
        read = {message.position: message for message in self._page.archive.read([self.positions[i] for i in chosen])}
        leads: list[float] = ranking.leads.astype(float).round(2).tolist()
        shown, lengths = self._page.shown.messages, self.lengths.tolist()
        days: dict[int, list[str]] = {}
        passages: list[tuple[int, int, int, str]] = []  # First, last and best message, and the text of the best.
        for index in chosen:
            if not (message := read.get(self.positions[index])):
                continue
            if self.sizes[index] >= lengths[index]:
                text, shown[message.position] = message.text, SHOWN_WHOLE
            else:
                text = self._excerpt(index, message)
            continues = self.follows[index] and bool(passages) and passages[-1][1] == index - 1
            if not continues:
                passages.append((index, index, index, text))
            else:
                first, _, best, its_text = passages[-1]
                passages[-1] = (
                    (first, index, index, text) if leads[index] > leads[best] else (first, index, best, its_text)
                )
            line = self._labels[self._voices[index]] + text.replace("\n", "\n ")  # So that no text can pose as a line.
            if self._notes[index]:
                line += self._note(index, message, text)
            if not continues or index in self.cited:
                line = f"m{message.position} {line}"
            days.setdefault(self._days[index], []).append(line)

        passages.sort(key=lambda passage: -leads[passage[2]])
        hits: list[Hit] = []
        lines: list[str] = []
        positions, language = self.positions, self._page.language
        for (first, last, best, text), why in zip(passages, ranking.reasons([one[2] for one in passages]), strict=True):
            if said := days.pop(self._days[best], None):
                lines.append(wording.day_header(self._days[best], language))
                lines += said
            one, who, every = read[positions[best]], self._names[self._voices[best]], tuple(positions[first : last + 1])
            hits.append(
                Hit(one.ref, "message", text, leads[best], why, one.position, every, one.session, one.id, who, one.time)
            )
        return lines, hits

    def _excerpt(self, index: int, message: Message) -> str:
        text, size, shown = message.text, self.sizes[index] - ELLIPSES, self._page.shown.messages
        if message.position in shown:
            start, end = shown[message.position], min(shown[message.position] + size, len(text))
        elif index in self.cited:
            start, end = around_span(text, self.cited[index], size)
        else:
            start, end = best_span(text, self._page.words, size)
        while (excess := end - start + text.count("\n", start, end) - size) > 0:
            end -= (excess + 1) // 2
        shown[message.position] = end if end < len(text) else 0
        return marked(text, (start, end))

    def _note(self, index: int, message: Message, shown: str) -> str:
        """The date that an expression such as "last Friday" stood for."""
        expression = message.text[slice(*self._traits["span"][index].tolist())]
        return f" ({expression}={self._traits['note'][index].decode()})" if expression in shown else ""


def _voices(page: Page, candidates: Candidates) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """Who said each candidate, as an index into the names."""
    rows = candidates.rows
    _, firsts, voices = np.unique(rows["speaker"] + rows["user"], return_index=True, return_inverse=True)
    names = []
    for index in firsts.tolist():
        name = page.speakers.get(int(rows["speaker"][index]))
        if name is None:
            name = "".join(message.speaker for message in page.archive.read([int(candidates.positions[index])]))
        names.append(name or (page.settings.user_name if rows["user"][index] else page.settings.memory_owner))
    return voices, tuple(names)
