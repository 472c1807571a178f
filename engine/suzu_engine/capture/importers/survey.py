"""The first pass over a source: what it holds and what is wrong with it. Nothing is written."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path

from suzu_engine.capture.importers.chats import Chat, Options
from suzu_engine.capture.importers.identity import OPENING, Namer
from suzu_engine.errors import SuzuError
from suzu_engine.text.cleaning import clean
from suzu_engine.text.display import one_line


@dataclass(slots=True)
class ChatSummary:
    number: int
    """Its place in the list, from 1, by which it is chosen."""
    key: str
    format: str
    title: str
    """Its own, or else its first words."""
    session: str = ""
    """The DSH session that a plugin's data belongs to."""
    messages: int = 0
    memories: int = 0
    first: datetime | None = None
    last: datetime | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    opening: list[str] = field(default_factory=list)
    """Archive ids by which an earlier import of it is recognised."""
    sure: bool = False
    """Any one of those ids is proof."""


@dataclass(frozen=True)
class Survey:
    source: Path
    options: Options
    chats: list[ChatSummary]
    skipped: Counter[str]
    """Whole files and chats that are left out, by reason."""
    failures: list[str]
    """One line for each chat or file that cannot be read, with the place, the cause and the fix."""

    def chosen(self, numbers: Iterable[int] | None) -> list[ChatSummary]:
        if numbers is None:
            return self.chats
        wanted = sorted(set(numbers))
        if not wanted or wanted[0] < 1 or wanted[-1] > len(self.chats):
            raise SuzuError(f"Choose among the chats 1 to {len(self.chats)}. `suzu import --list` shows them.")
        return [self.chats[number - 1] for number in wanted]


def survey(source: Path, options: Options, chats: Iterable[Chat], zone: tzinfo) -> Survey:
    found: dict[str, ChatSummary] = {}
    namers: dict[str, Namer] = {}
    skipped: Counter[str] = Counter()
    failures: dict[str, None] = {}
    for chat in chats:
        if chat.problem:
            found.pop(chat.key, None)
            failures[one_line(clean(chat.problem))] = None
        elif chat.key in found or chat.turns or chat.cards or chat.settings:
            if chat.key not in found:
                found[chat.key] = ChatSummary(0, chat.key, chat.format, _title(chat), chat.session)
                namers[chat.key] = Namer(chat)
            _add(found[chat.key], chat, namers[chat.key], zone)
        else:
            skipped += chat.skipped or Counter({"empty chats": 1})
    for number, summary in enumerate(found.values(), 1):
        summary.number = number
    return Survey(source, options, list(found.values()), skipped, list(failures))


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _title(chat: Chat) -> str:
    words = chat.title or (chat.turns[0].text[:2000] if chat.turns else chat.session)
    return one_line(clean(words), 200 if chat.title else 60)


def _add(summary: ChatSummary, chat: Chat, namer: Namer, zone: tzinfo) -> None:
    if chat.turns and not summary.messages:
        summary.sure = namer.is_sure(chat.turns[0])
    summary.opening += map(namer.name, chat.turns[: OPENING - len(summary.opening)])
    summary.messages += len(chat.turns)
    summary.memories += len(chat.cards)
    summary.skipped += chat.skipped
    times = [in_zone(time, zone) for time in (summary.first, summary.last, *(turn.time for turn in chat.turns)) if time]
    summary.first, summary.last = min(times, default=None), max(times, default=None)
