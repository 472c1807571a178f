"""The snapshot: continuity, the profile, pinned memories and the hot ones that bear on a message, within a budget."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from suzu_engine.knowledge.memory import ASSISTANT, USER, Memory
from suzu_engine.knowledge.mentions import content_words
from suzu_engine.knowledge.profile import Card, Part, Profile
from suzu_engine.knowledge.tiers import Warmth
from suzu_engine.recall.snapshot_labels import Labels
from suzu_engine.text.bm25 import score_terms
from suzu_engine.text.display import one_line
from suzu_engine.text.size import estimate_tokens
from suzu_engine.text.tokens import terms

BUDGET = 1600
HOT_CARDS = 8
MOST_PINNED = 100

_HOT_RESERVE = 240
_HOT_LINE = 120
_SHORTEST_LINE = 50
_PER_TOPIC = 2
_NEAR_BEST = 0.4
_FIRST_PINNED = 8
_QUOTE_CHARACTERS = 120
_SCORED_CHARACTERS = 500

Heading = Part | Literal["hot"]
ORDER: tuple[Heading, ...] = (
    "persona",
    "identity",
    "situation",
    "relationship",
    "mission",
    "guidance",
    "roleplay",
    "requirement",
    "pinned",
    "confirmed",
    "preference",
    "observed",
    "hot",
)
"""As they are shown, and as they are given room."""


class Line(msgspec.Struct, frozen=True):
    memory: Memory
    heading: Heading
    text: str
    cut: bool = False

    @property
    def shown(self) -> str:
        return f"- [{self.memory.id}] {self.text}"

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.shown + "\n")


class Snapshot(msgspec.Struct, frozen=True):
    text: str
    """What a model with an empty context would be given."""
    tokens: int
    budget: int
    lines: list[Line]
    left_out: list[Memory]
    """Pinned or in the profile, but past the budget. They still come when a message bears on them."""
    enabled: bool = True
    """False if the session, or its snapshot, is switched off, so that nothing is sent."""


def digest_of(memory: Memory) -> str:
    """Changes with what a memory says, and not with its tier, stage or evidence."""
    says = memory.text, memory.subject, memory.world, memory.phase, memory.basis == "observed", _dates(memory)
    return f"{zlib.crc32(repr((*says, _due(memory))).encode()):08x}"


def line_of(memory: Memory, heading: Heading, labels: Labels, text: str = "", quote: str = "") -> Line:
    """`text` stands in for the memory's own, where a view has cut that."""
    plain = memory.section is not None or heading in ("confirmed", "observed", "identity")
    marks = (
        _dates(memory),
        f"{labels.marks['due']} {due}" if (due := _due(memory)) else "",
        labels.marks.get(memory.world, "") if heading != "roleplay" else "",
        labels.marks.get(memory.phase, ""),
        labels.marks["observed"] if memory.basis == "observed" and heading != "observed" else "",
        labels.marks[ASSISTANT] if memory.subject == ASSISTANT and not plain else "",
        memory.subject if memory.subject not in (USER, ASSISTANT) and memory.subject not in memory.text else "",
    )
    mark = f"({', '.join(filter(None, marks))}) " if any(marks) else ""
    said = f" {labels.quote}“{one_line(quote, _QUOTE_CHARACTERS)}”" if quote and quote not in memory.text else ""
    return Line(memory, heading, one_line(mark + (text or memory.text) + said))


def standing_lines(profile: Profile, pinned: list[Memory], labels: Labels) -> tuple[list[Line], list[Memory]]:
    """What does not depend on the message, and what there was no room for. Long lines are cut before any is lost."""
    cards: dict[str, list[Card]] = dict(profile.parts.items())
    cards["pinned"] = [Card(memory, "") for memory in pinned[:_FIRST_PINNED]]
    if not profile.roleplay_on:
        del cards["roleplay"]
    wanted = [line_of(card.memory, heading, labels, card.text) for heading in ORDER for card in cards.get(heading, ())]
    wanted += [line_of(memory, "pinned", labels) for memory in pinned[_FIRST_PINNED:]]
    first: dict[str, Line] = {}
    for line in wanted:
        first.setdefault(line.memory.id, line)
    room = BUDGET - _HOT_RESERVE - estimate_tokens(labels.opening) - _headings_cost(wanted, labels)

    kept, sizes, least = [], [], 0
    for line in first.values():
        size = line.tokens
        least += min(size, _SHORTEST_LINE)
        if least > room:
            break
        kept.append(line)
        sizes.append(size)
    longest = _level(sizes, room)
    return [cut_to(line, longest) for line in kept], [line.memory for line in list(first.values())[len(kept) :]]


def hot_lines(message: str, pool: Sequence[Warmth], hidden: set[int], labels: Labels) -> list[Line]:
    """The memories of the pool that bear on the message, the closest first."""
    scores = _scores(message, [" ".join((hot.memory.text[:_SCORED_CHARACTERS], *hot.memory.cues)) for hot in pool])
    floor = _NEAR_BEST * max(scores, default=0)
    lines: list[Line] = []
    topics: Counter[str] = Counter()
    for score, hot in sorted(zip(scores, pool, strict=True), key=lambda pair: -pair[0]):
        if score <= 0 or score < floor or len(lines) == HOT_CARDS:
            break
        topic = next(iter(hot.memory.targets("in_topic")), hot.memory.id)
        topics[topic] += 1
        if topics[topic] <= _PER_TOPIC:
            quotes = [
                span.quote for span in hot.memory.evidence if span.stance == "for" and span.position not in hidden
            ]
            quote = quotes[-1] if quotes and hot.stage == "detail" and not hot.memory.by_user else ""
            lines.append(cut_to(line_of(hot.memory, "hot", labels, quote=quote), _HOT_LINE))
    return lines


def fit(lines: Iterable[Line], room: int, labels: Labels) -> list[Line]:
    """The lines that there is room for, with their headings, the earlier ones served first."""
    kept: list[Line] = []
    headed: set[Heading] = set()
    for line in lines:
        cost = line.tokens + (0 if line.heading in headed else _headings_cost([line], labels))
        if cost <= room:
            room -= cost
            kept.append(line)
            headed.add(line.heading)
    return kept


def render(opening: str, lines: Sequence[Line], labels: Labels) -> str:
    """Each memory is one line that starts with a dash, so that no stored text can pass for a heading."""
    rows = [opening]
    for heading in ORDER:
        if under := [line.shown for line in lines if line.heading == heading]:
            rows += [labels.headings[heading], *under]
    return "\n".join(rows)


def cut_to(line: Line, tokens: int) -> Line:
    while (excess := line.tokens - tokens) > 0 and len(line.text) > 1:
        line = Line(line.memory, line.heading, one_line(line.text, max(len(line.text) - excess, 1)), cut=True)
    return line


def _scores(message: str, texts: list[str]) -> list[float]:
    """Nobody asked for these memories, so unlike in a search a light word or a stray character is no match."""
    asked = content_words(message)
    wanted = {term for word in asked for term in word.terms}
    characters = {piece for word in asked if word.weight == 1 for piece in word.pieces if len(piece) == 1}
    documents = []
    for text in texts:
        own = terms(text)
        counts = wanted
        if not characters.isdisjoint(own):  # 猫咪 bears on 猫 where that is a word, and 天气 does not on 今天.
            counts = wanted | {word.text for word in content_words(text) if word.weight == 1} & characters
        # The other terms only give the length, and one stand-in for them all is far quicker to count.
        documents.append([term if term in counts else "" for term in own])
    return score_terms(list(wanted), list(characters), documents)


def _headings_cost(lines: Iterable[Line], labels: Labels) -> int:
    return sum(estimate_tokens(labels.headings[heading] + "\n") for heading in {line.heading for line in lines})


def _level(sizes: list[int], room: int) -> int:
    """The greatest size to which the longer lines can be cut so that all fit."""
    for index, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - index) > room:
            return room // (len(sizes) - index)
        room -= size
    return BUDGET


def _due(memory: Memory) -> str:
    """A plan stays open past its day, and without the day it would read as still ahead."""
    return str(memory.ongoing_until) if memory.category == "goal" and memory.ongoing_until else ""


def _dates(memory: Memory) -> str:
    if memory.kind != "event" or memory.start is None:
        return ""
    return f"{memory.start}~{memory.end}" if memory.end and memory.end != memory.start else str(memory.start)
