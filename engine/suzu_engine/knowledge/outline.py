"""The graph that needs no model: an episode for each sitting, and the topics and entities that recur in them.

It is derived from the archive and cached, never stored, so it costs the ledger and the review queue nothing.
"""

import math
import threading
from collections import Counter, defaultdict
from datetime import datetime, tzinfo
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Link, Memory, Named, episode_id, name_key, named_id
from suzu_engine.knowledge.saved import Saved
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.text.display import one_line
from suzu_engine.text.keywords import Sort, keywords

CHARACTERS_READ = 6000
"""Of one sitting. Pasted logs and documents say little more about its subject."""
TERMS_KEPT = 24
TERMS_LINKED = 6
QUOTES_KEPT = 8
_UNSAVED_SITTINGS = 20  # Fewer than this are quicker to read again than the cache is to rewrite.


class Term(msgspec.Struct, array_like=True, gc=False):
    word: str
    key: str
    sort: Sort
    count: int
    position: int
    start: int


class Sitting(msgspec.Struct, array_like=True, gc=False):
    session: str
    span: tuple[int, int]
    time: datetime | None
    opening: str
    terms: list[Term]


class Recurring(NamedTuple):
    node: Memory
    terms: list[Term]
    """One for each sitting that has it."""


class Outline:
    """Get one with `library.view(Outline)`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._saved = Saved(library, "outline-1.json", dict[str, Sitting])
        self._mutex = threading.Lock()
        self._sittings = self._saved.read() or {}
        self._unsaved = 0
        self._named: dict[str, Recurring] = {}
        self._outlined: tuple[list[Sitting], tzinfo | None, list[Memory]] = [], None, []

    def memories(self, zone: tzinfo) -> list[Memory]:
        with self._mutex:
            sittings = self._follow()
            if self._outlined[:2] != (sittings, zone):
                self._outlined = sittings, zone, self._outline(sittings, zone)
            return self._outlined[2]

    def _outline(self, sittings: list[Sitting], zone: tzinfo) -> list[Memory]:
        named = self._named = _recurring(sittings, self._named)
        # Best is a term that ties several sittings together without being in all of them.
        weights = {
            key: math.log(1 + len(terms))
            * math.log(1 + len(sittings) / len(terms))
            * (1 if node.kind == "topic" else 1.5)
            for key, (node, terms) in named.items()
        }
        episodes = []
        for sitting in sittings:
            terms = [term for term in sitting.terms if term.key in weights]
            terms.sort(key=lambda term: -(1 + math.log(term.count)) * weights[term.key])
            episodes.append(_episode(sitting, [named[term.key].node for term in terms[:TERMS_LINKED]], zone))
        linked = {link.target for episode in episodes for link in episode.links}
        return episodes + [node for node, _ in named.values() if node.id in linked]

    def _follow(self) -> list[Sitting]:
        """Read the sittings that are new or have changed."""
        archive, ledger = self._library.view(Archive), ledger_of(self._library)
        timeline = archive.timeline()
        with ledger.mutex:
            shown = ~np.isin(timeline.positions, list(ledger.hidden))
        positions = timeline.positions[shown]
        starts = np.flatnonzero(np.diff(timeline.sittings[shown], prepend=-1))
        sums = np.add.reduceat(positions, starts, dtype=np.int64).tolist()
        spans = pairwise([*starts.tolist(), len(positions)])
        known, self._sittings = self._sittings, {}
        for first, total, (start, end) in zip(positions[starts].tolist(), sums, spans, strict=True):
            key = f"{first}:{end - start}:{total}"
            if key in known:
                self._sittings[key] = known[key]
            elif messages := archive.read(positions[start:end].tolist()):
                self._sittings[key] = _read(messages)
                self._unsaved += 1
        if self._unsaved >= _UNSAVED_SITTINGS and self._saved.write(self._sittings):
            self._unsaved = 0
        return list(self._sittings.values())


def _episode(sitting: Sitting, nodes: list[Memory], zone: tzinfo) -> Memory:
    day = sitting.time.astimezone(zone).date() if sitting.time else None
    return Memory(
        id=episode_id(sitting.span[0]),
        kind="episode",
        title=", ".join(node.title for node in nodes[:3]) or one_line(sitting.opening, 24),
        text=sitting.opening,
        session=sitting.session,
        basis="derived",
        start=day,
        end=day,
        learned=sitting.time,
        span=sitting.span,
        links=tuple(Link("in_topic" if node.kind == "topic" else "about", node.id) for node in nodes),
    )


def _read(messages: list[Message]) -> Sitting:
    """The user's words say what a sitting was about; the assistant's mostly echo them."""
    own = [message for message in messages if message.role == "user"] or messages
    share = max(CHARACTERS_READ // len(own), 300)
    terms: dict[str, Term] = {}
    speakers = tuple({message.speaker for message in messages})
    for message in own:
        for word, start, sort in keywords(message.text[:share]):
            if sort != "noun" and any(speaker.startswith(word) for speaker in speakers):
                continue  # People address each other by name, whatever the subject.
            term = terms.setdefault(key := name_key(word), Term(word, key, sort, 0, message.position, start))
            term.count += 1
            term.sort = term.sort if sort == "noun" else sort
    kept = sorted(terms.values(), key=lambda term: -term.count - (term.sort != "noun"))[:TERMS_KEPT]
    opening = next((message.text for message in own if len(message.text) > 10), own[0].text)
    first = messages[0]
    return Sitting(
        first.session, (first.position, messages[-1].position), first.time, one_line(opening[:400], 160), kept
    )


def _recurring(sittings: list[Sitting], known: dict[str, Recurring]) -> dict[str, Recurring]:
    """A node for each term that comes back, by its name's key. Those in `known` are kept where nothing has changed."""
    found: defaultdict[str, list[Term]] = defaultdict(list)
    firsts: dict[str, Sitting] = {}
    for sitting in sittings:
        for term in sitting.terms:
            found[term.key].append(term)
            firsts.setdefault(term.key, sitting)
    # A short chat has had no time to repeat itself, and a long one repeats nearly everything.
    fewest = max(1, round(math.log(len(sittings) + 1, 8)))
    named = {}
    for key, terms in found.items():
        if len(terms) >= fewest:
            old = known.get(key)
            is_same = old and old.terms == terms and old.node.learned == firsts[key].time
            named[key] = old if old and is_same else Recurring(_node(terms, firsts[key]), terms)
    return named


def _node(terms: list[Term], first: Sitting) -> Memory:
    sorts = Counter(term.sort for term in terms if term.sort != "noun")
    sort = sorts.most_common(1)[0][0] if 2 * sorts.total() >= len(terms) else "noun"
    kind: Named = "topic" if sort == "noun" else "entity"
    return Memory(
        id=named_id(kind, terms[0].key),
        kind=kind,
        title=terms[0].word,
        text="",
        session=first.session,
        basis="derived",
        entity_type=sort if sort in ("person", "place") else None,
        learned=first.time,
        evidence=tuple(Evidence(term.position, term.start, term.word) for term in terms[-QUOTES_KEPT:]),
    )
