"""The graph that needs no model: an episode for each sitting, and the topics and entities that recur in them.

It is derived from the archive and cached, never stored, so it costs the ledger and the review queue nothing.
"""

import math
import threading
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime, tzinfo

import msgspec
import numpy as np

from suzu_engine.errors import Conflict, Damaged
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Link, Memory, episode_id, name_key, named_id
from suzu_engine.store.archive import Archive
from suzu_engine.store.files import read_document, write_atomic
from suzu_engine.store.library import Library
from suzu_engine.store.log import encode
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


class Outline:
    """Get one with `library.view(Outline)`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._path = library.cache / "outline-1.json"
        self._mutex = threading.Lock()
        self._sittings: dict[str, Sitting] = {}
        self._unsaved = 0
        with suppress(Damaged):
            self._sittings = read_document(self._path, dict[str, Sitting]) or {}

    def memories(self, zone: tzinfo) -> list[Memory]:
        with self._mutex:
            sittings = self._follow()
        named = _recurring(sittings)
        episodes = []
        for sitting in sittings:
            terms = [term for term in sitting.terms if name_key(term.word) in named]
            terms.sort(key=lambda term: -(1 + math.log(term.count)) * named[name_key(term.word)][1])
            nodes = [named[name_key(term.word)][0] for term in terms[:TERMS_LINKED]]
            day = sitting.time.astimezone(zone).date() if sitting.time else None
            episodes.append(
                Memory(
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
            )
        linked = {link.target for episode in episodes for link in episode.links}
        return episodes + [node for node, _ in named.values() if node.id in linked]

    def _follow(self) -> list[Sitting]:
        """Read the sittings that are new or have changed."""
        archive, ledger = self._library.view(Archive), ledger_of(self._library)
        timeline = archive.timeline()
        with ledger.mutex:
            shown = ~np.isin(timeline.positions, list(ledger.hidden))
        cuts = np.flatnonzero(np.diff(timeline.sittings[shown])) + 1
        known, self._sittings = self._sittings, {}
        for positions in np.split(timeline.positions[shown], cuts) if shown.any() else ():
            key = f"{positions[0]}:{len(positions)}:{positions.sum()}"
            if key in known:
                self._sittings[key] = known[key]
            elif messages := archive.read(positions.tolist()):
                self._sittings[key] = _read(messages)
                self._unsaved += 1
        if self._unsaved >= _UNSAVED_SITTINGS:
            with suppress(OSError, Conflict), self._library.locked("cache", timeout=0):
                write_atomic(self._path, encode(self._sittings), durable=False)
                self._unsaved = 0
        return list(self._sittings.values())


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
            term = terms.setdefault(name_key(word), Term(word, sort, 0, message.position, start))
            term.count += 1
            term.sort = term.sort if sort == "noun" else sort
    kept = sorted(terms.values(), key=lambda term: -term.count - (term.sort != "noun"))[:TERMS_KEPT]
    opening = next((message.text for message in own if len(message.text) > 10), own[0].text)
    first = messages[0]
    return Sitting(
        first.session, (first.position, messages[-1].position), first.time, one_line(opening[:400], 160), kept
    )


def _recurring(sittings: list[Sitting]) -> dict[str, tuple[Memory, float]]:
    """A node for each term that comes back, by its name's key, with how telling the term is."""
    mentions: defaultdict[str, list[tuple[Sitting, Term]]] = defaultdict(list)
    for sitting in sittings:
        for term in sitting.terms:
            mentions[name_key(term.word)].append((sitting, term))
    # A short chat has had no time to repeat itself, and a long one repeats nearly everything.
    fewest = max(1, round(math.log(len(sittings) + 1, 8)))
    named = {}
    for key, found in mentions.items():
        if len(found) < fewest:
            continue
        sitting, term = found[0]
        sorts = Counter(other.sort for _, other in found if other.sort != "noun")
        sort = sorts.most_common(1)[0][0] if 2 * sorts.total() >= len(found) else "noun"
        node = Memory(
            id=named_id("topic" if sort == "noun" else "entity", key),
            kind="topic" if sort == "noun" else "entity",
            title=term.word,
            text="",
            session=sitting.session,
            basis="derived",
            entity_type=sort if sort in ("person", "place") else None,
            learned=sitting.time,
            evidence=tuple(Evidence(other.position, other.start, other.word) for _, other in found[-QUOTES_KEPT:]),
        )
        # Best is a term that ties several sittings together without being in all of them.
        weight = math.log(1 + len(found)) * math.log(1 + len(sittings) / len(found))
        named[key] = node, weight * (1 if sort == "noun" else 1.5)
    return named
