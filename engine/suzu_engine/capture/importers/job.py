"""The second pass over a source: writing the chosen chats into their sessions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from suzu_engine.capture.importers.chats import Chat
from suzu_engine.capture.importers.formats import TITLES
from suzu_engine.capture.importers.identity import fingerprint
from suzu_engine.capture.importers.survey import ChatSummary
from suzu_engine.capture.importers.writer import Outcome, Writer
from suzu_engine.errors import SuzuError
from suzu_engine.store.archive import Archive
from suzu_engine.store.sessions import Session, check_session_id
from suzu_engine.store.store import Store


def destinations(store: Store, chosen: Sequence[ChatSummary], session: str | None) -> dict[str, str]:
    """The session for each chat, by key: the one named, else a plugin's own, else one for the whole source."""
    if session is not None:
        check_session_id(session)
        return {chat.key: session for chat in chosen}
    homeless = [chat for chat in chosen if not chat.session]
    home = _home(store, homeless) if homeless else ""
    return {chat.key: chat.session or home for chat in chosen}


def _home(store: Store, chats: Sequence[ChatSummary]) -> str:
    """Where these chats were imported before, so that a grown or renamed export goes there too; else a new id."""
    for record in store.sessions():
        if record.imported and store.has_library(record.library_key):
            archive = store.library_at(record.library_key).view(Archive)
            size = len(archive.positions(record.id))
            for chat in chats:
                found = sum(archive.find(record.id, key) is not None for key in chat.opening)
                if found and (chat.sure or found == len(chat.opening) or found >= size):
                    return record.id
    name = "import" if chats[0].format == "plain" else chats[0].format
    return f"{name}-{fingerprint(chats[0].format, *chats[0].opening)[:6]}"


def write_chats(
    store: Store, chats: Iterable[Chat], chosen: Sequence[ChatSummary], sessions: dict[str, str], dsh: set[str]
) -> list[Outcome]:
    """`dsh` holds the ids that are DSH's own sessions."""
    groups: dict[str, list[ChatSummary]] = {}
    for summary in chosen:
        groups.setdefault(sessions[summary.key], []).append(summary)
    remaining = Counter({summary.key: summary.messages for summary in chosen})
    zone = store.settings().zone
    writers: dict[str, Writer] = {}
    for chat in chats:
        if chat.key not in sessions:
            continue
        if chat.problem:
            raise SuzuError(f"The source changed during the import: {chat.problem} Then import it again.")
        session = sessions[chat.key]
        if session not in writers:
            fresh = store.find_session(session) is None and session not in dsh
            store.update_session(session, partial(_described, chats=groups[session], fresh=fresh))
            writers[session] = Writer(store.library(session), session, zone)
        remaining[chat.key] -= len(chat.turns)
        writers[session].add(chat, last=remaining[chat.key] == 0)
    for writer in writers.values():
        writer.flush()
    return [writer.outcome for writer in writers.values()]


def _described(record: Session, chats: Sequence[ChatSummary], fresh: bool) -> Session:
    if not fresh:
        return record
    return replace(record, imported=True, title=chats[0].title if len(chats) == 1 else TITLES[chats[0].format])
