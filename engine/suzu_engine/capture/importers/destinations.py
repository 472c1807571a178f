"""Which session each chat goes to."""

import re
from collections.abc import Sequence

from suzu_engine.capture.importers.identity import fingerprint
from suzu_engine.capture.importers.survey import ChatSummary
from suzu_engine.store.archive import Archive
from suzu_engine.store.sessions import check_session_id
from suzu_engine.store.store import Store

_GENERATED = re.compile(r"[a-z-]+-[0-9a-f]{6}")


def destinations(store: Store, chosen: Sequence[ChatSummary], session: str | None) -> dict[str, str]:
    """By each chat's key: the session named, else a plugin's own, else one for the whole source."""
    if session is not None:
        check_session_id(session)
        return {chat.key: session for chat in chosen}
    homeless = [chat for chat in chosen if not chat.session]
    home = _home(store, homeless) if homeless else ""
    return {chat.key: chat.session or home for chat in chosen}


def is_generated(session: str) -> bool:
    """Whether an import chose this id, and not the user."""
    return bool(_GENERATED.fullmatch(session))


def _home(store: Store, chats: Sequence[ChatSummary]) -> str:
    """Where these chats were imported before, so that a grown or renamed export goes there too; else a new id."""
    name = "import" if chats[0].format == "plain" else chats[0].format
    for record in store.sessions():
        if record.imported and store.has_library(record.library_key):
            archive = store.library_at(record.library_key).view(Archive)
            size = len(archive.positions(record.id))
            # A session that the user named holds the chats that they chose, and must not gain others unasked.
            enough = any if record.id.startswith(name) and is_generated(record.id) else all
            if enough(_holds(archive, record.id, size, chat) for chat in chats):
                return record.id
    return f"{name}-{fingerprint(chats[0].format, *chats[0].opening)[:6]}"


def _holds(archive: Archive, session: str, size: int, chat: ChatSummary) -> bool:
    """Chats without ids or times may open alike, so there the whole opening or the whole session must match."""
    keys = chat.opening[:1] if chat.sure else chat.opening
    found = sum(archive.find(session, key) is not None for key in keys)
    return found > 0 and (found == len(keys) or found >= size)
