"""Another memory system's claims, checked against the archive and committed as one change."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from typing import NamedTuple

from msgspec.structs import replace

from suzu_engine.capture.importers.chats import Card, Citation, Turn
from suzu_engine.capture.importers.survey import in_zone
from suzu_engine.knowledge.change import Mark
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import ASSISTANT, Evidence, Memory
from suzu_engine.knowledge.succession import slot_of
from suzu_engine.store.archive import Archive
from suzu_engine.store.forgotten import memory_is_forgotten
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.text.bm25 import score_texts
from suzu_engine.text.cleaning import clean
from suzu_engine.text.quotes import find_quote

_QUOTED_WHOLE = 300
_NEARBY = 6
_SENTENCE = re.compile(rf"[^\s.!?。！？][^\n.!?。！？]{{0,{_QUOTED_WHOLE}}}[.!?。！？]?")


class Heard(NamedTuple):
    turn: Turn
    stored: str | None
    """Its id in the archive; None if it was erased."""


class Cards:
    """One session's cards, and the turns that came with them."""

    def __init__(self, library: Library, session: str, zone: tzinfo) -> None:
        self._library = library
        self._archive = library.view(Archive)
        self._session = session
        self._zone = zone
        self.cards: list[Card] = []
        self.heard: list[Heard] = []

    def memories(self) -> list[Memory]:
        """The claims that are new, and the entities and topics that they name."""
        ledger, folder = ledger_of(self._library), self._library.folder
        cards = {card.memory.id: card for card in self.cards}
        forgotten = {key for key in cards if memory_is_forgotten(folder, self._session, key)}
        new = {key: card for key, card in cards.items() if key not in forgotten and key not in ledger.versions}
        finder = _Finder(self.heard, self._zone)
        users = {slot_of(memory) for memory in ledger.all() if memory.by_user and memory.is_current} - {None}
        claims = []
        for card in (card for card in new.values() if card.memory.is_claim and card.memory.text.strip()):
            sources = [(citation, finder.find(citation, card.memory)) for citation in card.citations]
            if any(heard and heard.stored is None for _, heard in sources):
                forgotten.add(card.memory.id)
                continue
            claim = self._checked(card, sources)
            clashes = claim.is_current and slot_of(claim) in users
            claims.append(replace(claim, status="review", concern="user_edit") if clashes else claim)
        linked = {link.target for claim in claims for link in claim.links}
        named = [card.memory for key, card in new.items() if key in linked and not card.memory.is_claim]
        if forgotten or any(heard.stored is None for heard in self.heard):
            named = [replace(node, text="", aliases=()) for node in named]  # A summary may retell what was erased.
        known = {memory.id for memory in (*claims, *named)} | ledger.memories.keys()
        return [
            replace(memory, session=self._session, links=tuple(link for link in memory.links if link.target in known))
            for memory in (*named, *claims)
        ]

    def mark(self) -> Mark | None:
        """Move maintenance past the messages that the plugin had already paid for, as far as nothing lies between."""
        done = {self._archive.find(self._session, stored) for turn, stored in self.heard if stored and turn.maintained}
        start = end = ledger_of(self._library).marks.get(self._session, 0)
        for position in self._archive.positions(self._session, start).tolist() if done else ():
            if position not in done:
                break
            end = position + 1
        return Mark(start, end) if end > start else None

    def _checked(self, card: Card, sources: Iterable[tuple[Citation, Heard | None]]) -> Memory:
        memory = card.memory
        found: dict[Evidence, Message] = {}
        for citation, heard in sources:
            position = self._archive.find(self._session, heard.stored) if heard and heard.stored else None
            message = None if position is None else self._archive.get(position)
            if message and (span := _span(citation, memory, message.text)):
                found[Evidence(message.position, span[0], message.text[slice(*span)], citation.stance)] = message
        learned = memory.learned or min((message.time for message in found.values() if message.time), default=None)
        memory = replace(memory, evidence=tuple(found), learned=learned and in_zone(learned, self._zone))
        # The assistant's words support claims about the assistant only.
        if any(
            evidence.stance == "for" and (message.role == "user" or memory.subject == ASSISTANT)
            for evidence, message in found.items()
        ):
            return memory
        if card.vouched:
            return replace(memory, basis="manual")
        quote = "" if found else next((citation.quote for citation in card.citations if citation.quote), "")
        return replace(memory, status="review", concern="false_quote" if quote else "unsupported", note=quote)


def fits(memory: Memory, text: str) -> bool:
    return score_texts(memory.text, [text])[0] > 0


def _span(citation: Citation, memory: Memory, text: str) -> tuple[int, int] | None:
    """The quote; or, where only the message is cited, all of a short one and the closest sentence of a long one."""
    if citation.quote:
        return find_quote(clean(citation.quote), text)
    if citation.doubtful and not fits(memory, text):
        return None
    sentences = list(_SENTENCE.finditer(text)) if len(text) > _QUOTED_WHOLE else []
    if not sentences:
        return 0, min(len(text), _QUOTED_WHOLE)
    scores = score_texts(memory.text, [sentence[0] for sentence in sentences])
    return sentences[scores.index(max(scores))].span()


class _Finder:
    """Finds the turn that a citation means, erased ones included."""

    def __init__(self, heard: list[Heard], zone: tzinfo) -> None:
        self._zone = zone
        self._by_id = {each.turn.id: each for each in heard}
        self._said = sorted((each for each in heard if each.turn.role == "user"), key=self._moment)

    def find(self, citation: Citation, memory: Memory) -> Heard | None:
        if citation.turn:
            return self._by_id.get(citation.turn)
        return next(self._quoting(citation.quote.strip(), memory.learned), None)

    def _quoting(self, quote: str, learned: datetime | None) -> Iterator[Heard]:
        """A card is written just after what it quotes. The slow, forgiving match is kept for those few turns."""
        moment = in_zone(learned, self._zone).timestamp() + 1 if learned else float("inf")
        end = bisect_left(self._said, moment, key=self._moment)
        nearby = reversed(self._said[max(end - _NEARBY, 0) : end])
        yield from (each for each in nearby if find_quote(quote, each.turn.text))
        yield from (each for each in reversed(self._said) if quote in each.turn.text)

    def _moment(self, heard: Heard) -> float:
        return in_zone(heard.turn.time, self._zone).timestamp() if heard.turn.time else 0
