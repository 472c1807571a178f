"""DSH's sessions, read once and then followed.

The saved listing holds no chat text. A title is usually the user's first words, so only its place in the log is kept.
"""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from suzu_engine.capture import dsh_log
from suzu_engine.capture.dsh_log import Cursor, Frame, Place, Unreadable
from suzu_engine.capture.events import HUMAN, MALFORMED, messages_in
from suzu_engine.errors import SuzuError
from suzu_engine.store.files import read_document, write_document
from suzu_engine.text.cleaning import clean

_TITLE, _REQUEST, _SEED = "session/title", "request/header", "session/end-seed"


class DshSession(msgspec.Struct, omit_defaults=True):
    id: str
    cursor: Cursor
    stamp: tuple[int, int] = (0, 0)
    """The log's size and time of change when it was last read."""
    created: float = 0
    subagent: bool = False
    parent: str = ""
    """The session that it was forked from."""
    inherited: int = 0
    """Events before this `seq` came from the parent."""
    title: Place | None = None
    last_message: str = ""
    """The id of the last thing that the human said."""
    last_said: float = 0
    route: tuple[str, str] | None = None
    """The provider and model of its latest request."""
    problem: str = ""

    def read_title(self) -> str:
        with suppress(Unreadable, *MALFORMED):  # The log changed under us; the next look finds the title again.
            if self.title:
                return clean(dsh_log.event_at(self.cursor.path, self.title)["data"]["title"])
        return ""


class _Saved(msgspec.Struct):
    folders: dict[str, DshSession]


class Listing:
    def __init__(self, home: Path | None, cache: Path) -> None:
        self._home = home
        self._path = cache / f"dsh-v{dsh_log.LOG_FORMAT}-sessions-1.json"
        self._mutex = threading.RLock()
        self._folders: dict[str, DshSession] = {}
        with suppress(SuzuError, OSError):
            self._folders = saved.folders if (saved := read_document(self._path, _Saved)) else {}

    def all(self) -> dict[str, DshSession]:
        """Every chat by id. A subagent's session is not a chat: its "user" is the parent model."""
        with self._mutex:
            folders = dsh_log.session_folders(self._home) if self._home else ()
            current = {folder: found for folder in folders if (found := _follow(folder, self._folders.get(folder)))}
            if current != self._folders:
                self._folders = current
                with suppress(OSError):  # Status must work on a full disk.
                    write_document(self._path, _Saved(current), durable=False)
            return {found.id: found for found in current.values() if not found.subagent}

    def find(self, session: str) -> DshSession | None:
        with self._mutex:
            for folder, known in self._folders.items():
                if known.id == session and self._home and Path(folder).is_relative_to(self._home):
                    found = _follow(folder, known)
                    if found and found.id == session:
                        self._folders[folder] = found
                        return None if found.subagent else found
            return self.all().get(session)

    def ancestors(self, session: DshSession) -> Iterator[str]:
        """The sessions that it descends from by forking, nearest first."""
        seen = {session.id}
        found: DshSession | None = session
        while found and found.parent and found.parent not in seen:
            seen.add(found.parent)
            yield found.parent
            found = self.find(found.parent)


def _follow(folder: str, known: DshSession | None) -> DshSession | None:
    """A session brought up to date. What is wrong with its log becomes its `problem`."""
    path = dsh_log.log_in(folder)
    try:
        stat = os.stat(path or "")  # noqa: PTH116 - hundreds of these are most of `suzu status`
    except OSError:
        return None
    stamp = stat.st_size, stat.st_mtime_ns
    cursor = (known.cursor if known else Cursor()).within(path or "", stat)
    if known and cursor is known.cursor and stamp == known.stamp:
        return known
    if known and cursor is known.cursor and not known.problem:
        session = replace(known, stamp=stamp)
    else:
        session = DshSession(Path(folder).name, replace(cursor, offset=0), stamp)
    try:
        with dsh_log.reading(cursor.path):
            for frame in dsh_log.frames(cursor.path, session.cursor.offset):
                if frame.start == 0 and frame.data:
                    _read_header(session, frame)
                if session.subagent:
                    break
                _read_events(session, frame)
                session.cursor = replace(cursor, offset=frame.end)
    except Unreadable as error:
        session.problem = str(error)
        if isinstance(error.__cause__, OSError):  # That may pass without the file changing.
            session.stamp = 0, 0
    return session


def _read_header(session: DshSession, frame: Frame) -> None:
    header = json.loads(frame.data.partition(b"\n")[0])
    session.id = msgspec.convert(header["id"], str).encode().decode()
    session.subagent = header.get("origin") == "subagent"
    dsh_log.check_format(header.get("version"), session.cursor.path)
    session.created = header.get("createdAt", 0) / 1000
    session.parent = str(header.get("parentSession", "")) if header.get("isSeeded") else ""


def _read_events(session: DshSession, frame: Frame) -> None:
    for place, event in dsh_log.events_in(frame, HUMAN, _TITLE, _REQUEST, _SEED):
        data = event["data"]
        if event["type"] == _TITLE:
            session.title = place
        elif event["type"] == _REQUEST:
            config = data["header"]["config"]
            session.route = str(config["provider"]), str(config["model"])
        elif event["type"] == _SEED and data.get("inherited"):
            session.inherited = int(event["seq"])
        for message in messages_in(session.id, event)[:1]:
            session.last_message, session.last_said = message.id, event["time"] / 1000
