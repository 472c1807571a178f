"""Archive ids for imported messages: the same on every import, and independent of the file's name."""

import hashlib
import re
from datetime import datetime

from suzu_engine.capture.importers.chats import Chat, Turn
from suzu_engine.store.messages import has_time_of_day

OPENING = 8
"""A chat without ids or times is known by this many first messages."""

_PRODUCTS = ("chatgpt", "claude", "deepseek")
_LABEL = re.compile(r"[A-Za-z0-9_:.-]{1,64}")
_REMEMBERED = 250_000


def fingerprint(*parts: object) -> str:
    joined = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return hashlib.blake2b(joined, digest_size=10).hexdigest()


def labelled(source_id: str, mark: str) -> str:
    """An id outlives erasure, so the source's own is kept only if it looks like one."""
    return f"{source_id if _LABEL.fullmatch(source_id) else ''}~{mark}"


def card_id(*source_id: object) -> str:
    """The id of an imported memory, so that one that is edited, dropped or erased is not imported again."""
    return f"k{fingerprint(*source_id)[:11]}"


class Namer:
    """Names the messages of one chat, in order. The id is the source's own, a tilde and a fingerprint."""

    def __init__(self, chat: Chat) -> None:
        # In a log of requests every line has its own id, and repeats the lines before.
        self._chat = "" if chat.format == "openai" else chat.id
        self._has_ids = bool(chat.id) and chat.format in _PRODUCTS
        self._count = 0
        self._opening = ""
        self._repeats: dict[str, int] = {}

    def is_sure(self, turn: Turn) -> bool:
        """Whether its id could come only from this conversation, and not from another that opens alike."""
        return bool(turn.place or (self._has_ids and turn.id) or _moment(turn.time))

    def name(self, turn: Turn) -> str:
        if turn.place:
            return turn.place.id
        if self._has_ids and turn.id:
            return f"~{fingerprint(self._chat, turn.id, turn.role)}"
        context = _moment(turn.time) or f"{turn.time} {self._opening}"
        mark = fingerprint(self._chat, context, turn.id, turn.role, turn.speaker, turn.text)
        # Counting repeats tells "ok" from the next "ok". Starting afresh now and then bounds the memory.
        era, step = divmod(self._count, _REMEMBERED)
        if not step:
            self._repeats.clear()
        repeats = self._repeats[mark] = self._repeats.get(mark, -1) + 1
        if era or repeats:
            mark = fingerprint(mark, era, repeats)
        if self._count < OPENING:
            self._opening = fingerprint(self._opening, mark)
        self._count += 1
        return labelled(turn.id, mark)


def _moment(time: datetime | None) -> str:
    """A time as written, so that a change of the profile's zone changes no id. A bare date is no moment."""
    if not has_time_of_day(time):
        return ""
    return str(int(time.timestamp())) if time.tzinfo else time.isoformat(timespec="seconds")
