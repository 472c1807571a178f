"""The session profile and continuity, as a view of states. Its limits shape the view; the store keeps everything."""

import heapq
import threading
from collections import defaultdict
from typing import Literal, get_args

import msgspec

from suzu_engine.knowledge.ledger import Ledger, ledger_of
from suzu_engine.knowledge.memory import ASSISTANT, USER, Category, Memory
from suzu_engine.knowledge.tiers import is_pinned
from suzu_engine.store.library import Library
from suzu_engine.store.settings import Settings
from suzu_engine.text.display import one_line

Single = Literal["persona", "situation", "relationship", "mission", "guidance", "roleplay"]
"""The parts that hold one text."""
Cards = Literal["preference", "requirement", "identity"]
"""`identity` is the assistant's names and traits."""
Portrait = Literal["confirmed", "observed"]
Part = Single | Cards | Portrait | Literal["pinned"]

SINGLES: tuple[Single, ...] = get_args(Single)
CARDS: tuple[Cards, ...] = get_args(Cards)
PORTRAIT: tuple[Portrait, ...] = get_args(Portrait)

# What says who someone is, the most lasting first. Goals, beliefs and feelings come and go, so they go by heat.
_PORTRAYING: tuple[Category, ...] = (
    "identity",
    "relationship",
    "condition",
    "value",
    "capability",
    "disposition",
    "self_concept",
    "habit",
)
_MOST_FACTS = 100

_Rank = tuple[tuple[int, int, int], float, str]


class Card(msgspec.Struct, frozen=True):
    memory: Memory
    text: str
    """As the view shows it: on one line, and cut if it alone is longer than the profile."""

    @property
    def category(self) -> str:
        return category_of(self.memory)


class Profile(msgspec.Struct, frozen=True):
    parts: dict[Part, list[Card]]
    """Every part but the pinned memories, each with what is in view, the foremost first."""
    beyond: dict[Part, int]
    """How many more each part has in the store."""

    def text(self, part: Single | Portrait) -> str:
        """The whole text that `edit_profile` would replace."""
        cards = (card for card in self.parts[part] if part in SINGLES or is_summary(card.memory))
        return next((card.memory.text for card in cards), "")

    @property
    def roleplay_on(self) -> bool:
        return any(card.memory.phase == "current" for card in self.parts["roleplay"])


def slot_for(part: Part, category: str = "") -> str:
    """The part is in the slot, since a preference and a requirement may both be about style."""
    return f"{part}:{category}"


def category_of(memory: Memory) -> str:
    return memory.slot.partition(":")[2] if ":" in memory.slot else memory.slot


def is_summary(memory: Memory) -> bool:
    """Written as the portrait itself, where other states are in it by their category."""
    return memory.slot in map(slot_for, PORTRAIT)


def part_of(memory: Memory) -> Part | None:
    if memory.kind != "state" or not memory.is_current or memory.recall_only:
        return None
    if memory.section in SINGLES:
        return memory.section
    if memory.world != "real" or memory.phase != "current":
        return None
    if memory.section == "requirement":
        return "requirement"
    if memory.subject != USER:
        return "identity" if memory.subject == ASSISTANT and memory.category in _PORTRAYING else None
    if "preference" in (memory.section, memory.category):
        return "preference"
    if memory.category in _PORTRAYING:
        return "confirmed" if memory.basis in ("said", "manual") else "observed"
    return None


class Standing:
    """The memories that belong to a part, whatever their heat. Get one with `library.view(Standing)`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._mutex = threading.Lock()
        self._followed = 0
        self._parts: defaultdict[Part, dict[str, tuple[_Rank, Memory]]] = defaultdict(dict)
        self._foremost: defaultdict[Part, dict[int | None, list[Memory]]] = defaultdict(dict)

    def members(self, part: Part, limit: int | None = None) -> list[Memory]:
        """The foremost first."""
        with self._mutex:
            self._follow()
            if limit not in self._foremost[part]:
                ranked = self._parts[part].values()
                self._foremost[part][limit] = [memory for _, memory in heapq.nsmallest(limit or len(ranked), ranked)]
            return list(self._foremost[part][limit])

    def profile(self, settings: Settings) -> Profile:
        parts: dict[Part, list[Card]] = {}
        for part in (*SINGLES, *CARDS):
            members = self.members(part, 1 if part in SINGLES else settings.max_items_per_section)
            parts[part] = [Card(memory, one_line(memory.text)) for memory in members]
        confirmed, observed = (self.members(part, _MOST_FACTS) for part in PORTRAIT)
        length = settings.max_profile_characters
        # Observations keep a third, or they would never be seen and corrected.
        parts["confirmed"] = _within(confirmed, length - _length(_within(observed, length // 3)))
        parts["observed"] = _within(observed, length - _length(parts["confirmed"]))
        return Profile(parts, {part: max(len(self._parts[part]) - len(cards), 0) for part, cards in parts.items()})

    def _follow(self) -> None:
        ledger = ledger_of(self._library)
        with ledger.mutex:
            touched, self._followed = ledger.touched_since(self._followed)
            for key in touched:
                for part, members in self._parts.items():
                    if members.pop(key, None):
                        self._foremost[part].clear()
                if memory := ledger.memories.get(key):
                    self._add(memory, part_of(memory), ledger)
                    self._add(memory, "pinned" if is_pinned(memory) else None, ledger)

    def _add(self, memory: Memory, part: Part | None, ledger: Ledger) -> None:
        if part:
            self._parts[part][memory.id] = _rank(memory, part, ledger), memory
            self._foremost[part].clear()


def _rank(memory: Memory, part: Part, ledger: Ledger) -> _Rank:
    """What was written for the profile or by the user leads; then the newest, where a correction counts as new.

    In the portrait, identity and what has come up repeatedly go before the newest, which is often a passing detail.
    """
    last = ledger.versions[memory.id][-1].change
    written = last.actor in ("user", "tool") and last.action in ("profile", "edit")
    moment = last.time if written else memory.learned
    if part in PORTRAIT and memory.category:
        lead = 3 if is_summary(memory) else 2 if memory.by_user else memory.category == "identity"
        order = -lead, -len(memory.evidence) - len(memory.targets("supersedes")), _PORTRAYING.index(memory.category)
    else:
        order = -memory.by_user, 0, 0
    # The change's number settles what the clock cannot tell apart.
    return order, -(moment.timestamp() if moment else 0) - last.number / 1e6, memory.id


def _within(memories: list[Memory], length: int) -> list[Card]:
    cards: list[Card] = []
    for memory in memories:
        if length > 0 and (len(memory.text) <= length or not cards):
            cards.append(Card(memory, one_line(memory.text, length)))
            length -= len(cards[-1].text)
    return cards


def _length(cards: list[Card]) -> int:
    return sum(len(card.text) for card in cards)
