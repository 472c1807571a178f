"""Closing gaps in the archive from DSH's log."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from suzu_engine.capture import dsh_log
from suzu_engine.capture.dsh_log import Cursor, Unreadable
from suzu_engine.capture.events import HUMAN, REPLY, messages_in
from suzu_engine.capture.listing import DshSession
from suzu_engine.errors import Damaged
from suzu_engine.store.files import read_document, write_document
from suzu_engine.store.folder import key_of
from suzu_engine.store.forgotten import without_forgotten
from suzu_engine.store.generations import current_generation
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.store.store import Progress, Store

_MESSAGES_AT_ONCE = 5000


class _Notes(msgspec.Struct):
    """What is known of a session's log. It lives in the library's cache, so an erasure or a restore drops it."""

    cursor: Cursor = Cursor()
    found: str = ""


def _notes_name(session: str) -> str:
    return f"backfill-1-{key_of(session)}.json"


def _notes(path: Path) -> _Notes:
    with suppress(Damaged):
        return read_document(path, _Notes) or _Notes()
    return _Notes()


def _save(library: Library, session: str, notes: _Notes) -> None:
    with suppress(OSError):  # Without the notes the log is only read again.
        write_document(library.cached(_notes_name(session)), notes, durable=False)


def batches(log: DshSession, start: int = 0) -> Iterator[tuple[list[Message], int]]:
    """The log's messages, with the offset reached. What precedes any damage is given before the error."""
    if log.problem and not log.cursor.offset:
        raise Unreadable(log.problem)
    batch: list[Message] = []
    try:
        with dsh_log.reading(log.cursor.path):
            for frame in dsh_log.frames(log.cursor.path, start):
                for _, event in dsh_log.events_in(frame, HUMAN, REPLY):
                    batch += messages_in(log.id, event)
                start = frame.end
                if len(batch) >= _MESSAGES_AT_ONCE:
                    yield batch, start
                    batch = []
    except Unreadable:
        yield batch, start
        raise
    yield batch, start


def has_news(store: Store, log: DshSession) -> bool:
    """Whether the log has grown since it was last backfilled. This opens no library."""
    key = store.session(log.id).library_key
    generation = current_generation(store.folder.libraries / key)
    return generation is None or _notes(store.folder.cached(key, generation, _notes_name(log.id))).cursor != log.cursor


def backfill(store: Store, log: DshSession, progress: Progress) -> int:
    """Archive what the log holds and the library lacks. Returns how many messages that was."""
    from suzu_engine.store.archive import Archive

    library = store.library(log.id)
    archive = library.view(Archive)
    stat = Path(log.cursor.path).stat()
    cursor = _notes(library.cached(_notes_name(log.id))).cursor.within(log.cursor.path, stat)
    added = 0
    for batch, offset in batches(log, cursor.offset):
        if new := [message for message in batch if archive.find(log.id, message.id) is None]:
            added += len(archive.append(new))
        _save(library, log.id, _Notes(replace(cursor, offset=offset)))
        progress(offset, stat.st_size)
    return added


def accounted_for(library: Library, session: str, message_id: str) -> bool:
    """Whether a message of DSH's was archived or forgotten. A yes is saved: the archive opens too slowly for status."""
    notes = _notes(library.cached(_notes_name(session)))
    if notes.found != message_id:
        from suzu_engine.store.archive import Archive

        barred = not any(without_forgotten(library.folder, [Message(session=session, id=message_id)]))
        if not barred and library.view(Archive).find(session, message_id) is None:
            return False
        _save(library, session, replace(notes, found=message_id))
    return True
