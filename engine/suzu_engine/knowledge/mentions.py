"""Which of the user's recent messages speak of which memory, going by their words."""

import math
import sys
from collections.abc import Iterable

import msgspec

from suzu_engine.knowledge.memory import Memory
from suzu_engine.store.messages import Message
from suzu_engine.text.tokens import Word, words

_READ_CHARACTERS = 1000
_TELLING = 12  # A word that more memories hold does not say which of them is meant.
_MOST_SHARED = 3
_NAMES_NOBODY = frozenset({"user", "assistant", "用户", "助手"})


def content_words(text: str) -> list[Word]:
    """The words that carry a text's subject. A short number is more often a date or an amount than a name."""
    found = (word for word in words(text) if word.weight > 0.5 and word.text not in _NAMES_NOBODY)
    return [word for word in found if not (word.text.isdecimal() and len(word.text) <= 4)]


def _keys(text: str) -> dict[str, bool]:
    """The terms of its content words, and whether each could name the subject alone."""
    found = content_words(text[:_READ_CHARACTERS])
    return {sys.intern(term): word.weight == 1 for word in found for term in word.terms}


def _said(text: str) -> tuple[str, ...]:
    """More than its words, since the segmenter splits some (拿铁) and joins others to a neighbour (带猫)."""
    found = words(text[:_READ_CHARACTERS])
    characters = (piece for word in found if word.weight == 1 for piece in word.pieces if not piece.isascii())
    return tuple({*(term for word in found for term in word.terms), *characters})


class Wording(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A message says it if it has `needed` of the words, and one of the `naming` ones among them."""

    words: tuple[str, ...]
    naming: tuple[str, ...]
    needed: int


def wordings_of(memory: Memory) -> list[Wording]:
    """A third of the text's words, or the whole of a cue."""
    found = []
    for index, text in enumerate((memory.text, *memory.cues)):
        own = _keys(text)
        needed = len(own) if index else min(math.ceil(len(own) / 3), _MOST_SHARED)
        found.append(Wording(tuple(own), tuple(word for word in own if own[word]), needed))
    return found


def speaks_of(text: str, memory: Memory) -> bool:
    said = _said(text)
    return any(
        any(word in said for word in wording.naming) and sum(word in said for word in wording.words) >= wording.needed
        for wording in wordings_of(memory)
    )


class Mentions:
    """Each method that changes it returns the ids of the memories whose mentions may now differ."""

    def __init__(self) -> None:
        self.messages: dict[int, tuple[str, ...]] = {}
        self._said_in: dict[str, set[int]] = {}
        self._wordings: dict[str, list[Wording]] = {}
        self._holders: dict[str, list[str]] = {}

    def of(self, memory_id: str) -> set[int]:
        """The positions of the messages that mention a memory."""
        found: set[int] = set()
        for wording in self._wordings.get(memory_id, ()):
            telling = [word for word in wording.naming if word in self._said_in and self._tells(word)]
            if telling:
                places = [self._said_in[word] for word in wording.words if word in self._said_in]
                candidates = {position for word in telling for position in self._said_in[word]}
                found.update(at for at in candidates if sum(at in place for place in places) >= wording.needed)
        return found

    def add_message(self, message: Message) -> set[str]:
        said = self.messages[message.position] = _said(message.text)
        for word in said:
            self._said_in.setdefault(word, set()).add(message.position)
        return self._meant_by(said)

    def remove_message(self, position: int) -> set[str]:
        said = self.messages.pop(position)
        for word in said:
            self._said_in[word].discard(position)
            if not self._said_in[word]:
                del self._said_in[word]
        return self._meant_by(said)

    def set_memory(self, memory_id: str, wordings: list[Wording]) -> set[str]:
        """With no wordings, nothing mentions it."""
        before = self._naming(memory_id)
        self._wordings[memory_id] = wordings
        after = self._naming(memory_id)
        changed = {memory_id}
        for word in before - after:
            self._holders[word].remove(memory_id)
            if len(self._holders[word]) == _TELLING:
                changed.update(self._holders[word])
        for word in after - before:
            holders = self._holders.setdefault(word, [])
            holders.append(memory_id)
            if len(holders) == _TELLING + 1:
                changed.update(holders)
        return changed

    def _naming(self, memory_id: str) -> set[str]:
        return {word for wording in self._wordings.get(memory_id, ()) for word in wording.naming}

    def _tells(self, word: str) -> bool:
        return len(self._holders.get(word, ())) <= _TELLING

    def _meant_by(self, said: Iterable[str]) -> set[str]:
        return {memory_id for word in said if self._tells(word) for memory_id in self._holders.get(word, ())}
