"""Pinned, hot and cold: a view of the ledger and the archive at a moment. Nothing is written as time passes."""

import math
import threading
from datetime import UTC, datetime, time, tzinfo
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from suzu_engine.knowledge import heat
from suzu_engine.knowledge.ledger import Ledger, ledger_of
from suzu_engine.knowledge.memory import Memory
from suzu_engine.knowledge.mentions import Mentions, Wording, wordings_of
from suzu_engine.knowledge.saved import Saved
from suzu_engine.store.archive import Archive
from suzu_engine.store.catalog import grown
from suzu_engine.store.library import Library
from suzu_engine.store.messages import time_at

Tier = Literal["pinned", "hot", "cold"]
Stage = Literal["detail", "summary", "cold"]

RECENT_MESSAGES = 3000
"""Mentions by words are looked for in this many of the user's newest messages."""

_QUICK_TO_READ = 2000
_UNSAVED_MEMORIES = 300  # Fewer than this are quicker to read again than the cache is to rewrite.
_NEVER = -1e12
_ROW = np.dtype([("mentions", "f8", heat.FREQUENT), ("born", "f8"), ("ongoing", "f8"), ("hot", "?"), ("free", "?")])


class Warmth(msgspec.Struct, frozen=True, rename="camel"):
    memory: Memory
    tier: Tier
    stage: Stage
    heat: float = 0
    mentions: int = 0
    """In the last 30 days, up to the six that count."""
    last_mention: datetime | None = None


def has_tier(memory: Memory) -> bool:
    """History is always cold, and what stands in the snapshot by its section does not cool."""
    return memory.is_claim and memory.is_current and memory.section in (None, "preference", "requirement")


class _Worded(msgspec.Struct, array_like=True, gc=False):
    """A memory's wordings, as of a change."""

    change: int
    wordings: list[Wording]


class Tiers:
    """Get one with `library.view(Tiers)`. It follows both logs, and works again only on what they touched."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._mutex = threading.Lock()
        self._mentions = Mentions()
        self._saved = Saved(library, "wordings-1.json", dict[str, _Worded])
        self._worded: dict[str, _Worded] = {}
        self._unsaved = 0
        self._memories: list[Memory] = []
        self._places: dict[str, int] = {}
        self._rows: NDArray[Any] = np.zeros(0, _ROW)
        self._followed = 0
        self._first_recent = 0
        self._zone: tzinfo | None = None

    @property
    def busy(self) -> bool:
        """Another thread is reading a large library for the first time, which is too long for a chat to wait."""
        return self._zone is None and self._mutex.locked() and len(ledger_of(self._library).memories) > _QUICK_TO_READ

    def hot(self, now: datetime) -> list[Warmth]:
        """The hot pool, hottest first. `now` is in the user's zone."""
        with self._mutex:
            self._follow(now)
            return [self._warmth(place, now, "hot") for place in self._pool(now)]

    def of(self, memories: list[Memory], now: datetime) -> list[Warmth]:
        with self._mutex:
            self._follow(now)
            pool, found = set(self._pool(now)), []
            for memory in memories:
                if has_tier(memory) and (place := self._places.get(memory.id)) is not None:
                    tier: Tier = "pinned" if is_pinned(memory) else "hot" if place in pool else "cold"
                    found.append(self._warmth(place, now, tier))
                elif memory.section and memory.is_current and not memory.recall_only:
                    found.append(Warmth(memory, "pinned", "summary"))
                else:
                    found.append(Warmth(memory, "cold", "cold"))
            return found

    def _pool(self, now: datetime) -> list[int]:
        rows, moment = self._rows[: len(self._memories)], now.timestamp()
        places = np.flatnonzero(rows["free"] & (rows["hot"] | (rows["ongoing"] > moment)))
        mentions, ongoing = rows["mentions"][places], rows["ongoing"][places] > moment
        silence = np.maximum(moment - mentions[:, -1], 0)
        warmth = heat.heat((mentions >= moment - heat.WINDOW).sum(axis=1), silence, ongoing)
        cooled = heat.has_cooled(warmth, moment - rows["born"][places], silence, ongoing)
        places, warmth = places[~cooled], warmth[~cooled]
        return [int(place) for place in places[np.lexsort((-places, -warmth))[: heat.HOT_POOL]]]

    def _warmth(self, place: int, now: datetime, tier: Tier) -> Warmth:
        row, moment = self._rows[place], now.timestamp()
        mentions = row["mentions"].tolist()
        count, silence = sum(at >= moment - heat.WINDOW for at in mentions), max(moment - mentions[-1], 0)
        return Warmth(
            self._memories[place],
            tier,
            "cold" if tier == "cold" else "detail" if silence < heat.DETAIL else "summary",
            round(heat.heat(count, silence, float(row["ongoing"]) > moment), 3),
            count,
            time_at(mentions[-1], UTC) if mentions[-1] > _NEVER else None,
        )

    def _follow(self, now: datetime) -> None:
        ledger = ledger_of(self._library)
        with ledger.mutex:
            changes, self._followed = ledger.changes[self._followed :], len(ledger.changes)
            moved = (position for change in changes for position in (*change.hide, *change.show))
            stale = {key for position in moved for key in ledger.citations.get(position, ())}
        # In the ledger's order, so that ties break alike in every process.
        latest: dict[str, tuple[Memory | None, int]] = {}
        for change in changes:
            latest |= {memory.id: (memory, change.number) for memory in change.put if memory.is_claim}
            latest |= dict.fromkeys(change.drop, (None, change.number))
        if self._zone is None:
            self._worded = self._saved.read() or {}
        for key, (memory, number) in latest.items():
            stale |= self._set(key, memory, number)
        if self._unsaved >= _UNSAVED_MEMORIES and self._saved.write(self._worded):
            self._unsaved = 0
        archive = self._library.view(Archive)
        rows = archive.rows()
        stale |= self._follow_messages(archive, rows, ledger, now.timestamp())
        if now.tzinfo != self._zone:
            stale = set(self._places)
        self._replay([self._places[key] for key in stale if key in self._places], rows, ledger, now.tzinfo or UTC)
        self._zone = now.tzinfo

    def _set(self, memory_id: str, memory: Memory | None, change: int) -> set[str]:
        if memory:
            place = self._places.setdefault(memory_id, len(self._places))
            self._memories[place : place + 1] = [memory]
            self._rows = grown(self._rows, place + 1)
        tiered = memory if memory and has_tier(memory) else None
        if memory_id in self._places:
            free = tiered is not None and not (tiered.pinned or tiered.recall_only)
            self._rows["free"][self._places[memory_id]] = free
        if tiered is None:
            return self._mentions.set_memory(memory_id, [])
        if memory_id not in self._worded or self._worded[memory_id].change != change:
            self._worded[memory_id] = _Worded(change, wordings_of(tiered))
            self._unsaved += 1
        return self._mentions.set_memory(memory_id, self._worded[memory_id].wordings)

    def _follow_messages(self, archive: Archive, rows: NDArray[Any], ledger: Ledger, now: float) -> set[str]:
        tail = rows[self._first_recent :]
        recent = self._first_recent + np.flatnonzero(
            tail["present"] & tail["user"] & (tail["time"] >= now - heat.WINDOW)
        )
        self._first_recent = int(recent[0]) if len(recent) else len(rows)
        if len(recent) > RECENT_MESSAGES:
            recent = recent[np.argsort(rows["time"][recent], kind="stable")[-RECENT_MESSAGES:]]
        with ledger.mutex:
            wanted = set(recent.tolist()) - ledger.hidden
        stale: set[str] = set()
        for position in self._mentions.messages.keys() - wanted:
            stale |= self._mentions.remove_message(position)
        for message in archive.read(wanted - self._mentions.messages.keys()):
            stale |= self._mentions.add_message(message)
        return stale

    def _replay(self, places: list[int], rows: NDArray[Any], ledger: Ledger, zone: tzinfo) -> None:
        time_at, is_users = rows["time"].item, rows["user"].item
        values = []
        for memory in map(self._memories.__getitem__, places):
            cited = {position for position in memory.support if position < len(rows)}
            quoted = [time_at(at) for at in cited if is_users(at) and at not in ledger.hidden]
            # A time before 1970, like a missing one, is too old to matter, and Windows cannot convert it.
            quoted = [at for at in quoted if at > 0]
            born = memory.learned.timestamp() if memory.learned else min(quoted, default=_NEVER)
            said = [at for position in self._mentions.of(memory.id) - cited if (at := time_at(position)) > born]
            if born > 0 and not any(abs(at - born) < heat.DAY for at in quoted):
                said.append(born)
            until = _end_of_day(memory, zone)
            counted, hot = heat.replay(born, until, quoted + said, zone)
            values.append(([_NEVER] * (heat.FREQUENT - len(counted)) + counted, born, until, hot))
        for name, column in zip(("mentions", "born", "ongoing", "hot"), zip(*values, strict=True), strict=False):
            self._rows[name][places] = column


def is_pinned(memory: Memory) -> bool:
    return memory.pinned and not memory.recall_only and has_tier(memory)


def _end_of_day(memory: Memory, zone: tzinfo) -> float:
    if memory.ongoing_until is None:
        return -math.inf
    return datetime.combine(memory.ongoing_until, time(), zone).timestamp() + heat.DAY
