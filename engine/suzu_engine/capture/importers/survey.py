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

MAX_CHATS = 200_000


@dataclass(slots=True)
class ChatSummary:
    number: int
    """Its place in the list, from 1, by which it is chosen."""
    key: str
    format: str
    title: str
    """Its own, or else its first words."""
    session: str = ""
    """Where a plugin's data goes unless the user names a session."""
    messages: int = 0
    memories: int = 0
    first: datetime | None = None
    last: datetime | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    opening: list[str] = field(default_factory=list)
    """Archive ids by which an earlier import of it is recognised."""
    sure: bool = False
    """Any one of those ids is proof."""
    pieces: int = 0
    titled: bool = False
    """The title is its own. First words are never stored as a title, where they would outlive their message."""


@dataclass(frozen=True)
class Survey:
    source: Path
    options: Options
    zone: tzinfo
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
        elif not chat.is_empty:
            if chat.key not in found:
                found[chat.key] = ChatSummary(
                    0, chat.key, chat.format, _title(chat), chat.session, titled=bool(chat.title)
                )
            namer = namers.pop(chat.key, None) or Namer(chat)
            _add(found[chat.key], chat, namer, zone)
            if chat.in_pieces and len(found[chat.key].opening) < OPENING:
                namers[chat.key] = namer
        else:
            skipped += +chat.skipped or Counter({"empty chats": 1})
        if len(found) + len(failures) > MAX_CHATS:
            raise SuzuError(f"{source} holds more than the limit of {MAX_CHATS:,} chats. Split it.")
    for number, summary in enumerate(found.values(), 1):
        summary.number = number
    if not found:
        raise SuzuError(_nothing(source, skipped, list(failures)))
    return Survey(source, options, zone, list(found.values()), skipped, list(failures))


def _nothing(source: Path, skipped: Counter[str], failures: list[str]) -> str:
    if failures:
        more = f" {len(failures) - 1:,} more cannot be read either." if len(failures) > 1 else ""
        return f"Nothing was imported: {failures[0]}{more}"
    held = "; ".join(f"{reason}: {count:,}" for reason, count in skipped.most_common(4))
    return (
        f"There is no chat to import in {source} ({held or 'it is empty'}). "
        'Give an export, or lines like {"role": "user", "text": "Hello"}.'
    )


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _title(chat: Chat) -> str:
    words = chat.title or (chat.turns[0].text[:2000] if chat.turns else chat.session)
    return one_line(clean(words), 200 if chat.title else 60)


def _add(summary: ChatSummary, chat: Chat, namer: Namer, zone: tzinfo) -> None:
    if chat.turns and not summary.messages:
        summary.sure = namer.is_sure(chat.turns[0])
    summary.opening += map(namer.name, chat.turns[: OPENING - len(summary.opening)])
    summary.pieces += 1
    summary.messages += len(chat.turns)
    summary.memories += sum(card.memory.is_claim for card in chat.cards)
    summary.skipped += chat.skipped
    times = [in_zone(time, zone) for time in (summary.first, summary.last, *(turn.time for turn in chat.turns)) if time]
    summary.first, summary.last = min(times, default=None), max(times, default=None)
