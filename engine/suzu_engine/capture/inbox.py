"""The folder in which the shim leaves events, one to a file, for whichever process is running."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from suzu_engine.capture.events import MALFORMED, messages_in
from suzu_engine.errors import SuzuError, describe
from suzu_engine.store.files import check_version, patiently, write_atomic
from suzu_engine.store.folder import DataFolder
from suzu_engine.store.messages import Message
from suzu_engine.store.sessions import check_session_id
from suzu_engine.store.store import Store
from suzu_engine.text.cleaning import clean

REQUEST_PREFIX = "request-"

_FILES_AT_ONCE = 1000
_ABANDONED_SECONDS = 60


def waiting(folder: DataFolder) -> list[Path]:
    """The events, by session and then in order of arrival."""
    return sorted(path for path in folder.inbox.glob("*.json") if not path.name.startswith((REQUEST_PREFIX, ".")))


def set_aside_folder(folder: DataFolder) -> Path:
    return folder.damaged / "inbox"


def drain(store: Store, failed: Callable[[str], None]) -> set[str]:
    """Archive what waits, and name the sessions that gained messages. What cannot be stored now stays."""
    gained: set[str] = set()
    if not any(store.folder.inbox.glob("*")):
        return gained
    with store.folder.locked("inbox"):
        _sweep(store.folder)
        paths = waiting(store.folder)
        for first in range(0, len(paths), _FILES_AT_ONCE):
            for session, files in _read(store.folder, paths[first : first + _FILES_AT_ONCE], failed).items():
                try:
                    if _archive(store, session, [message for messages in files.values() for message in messages]):
                        gained.add(session)
                    for path in files:
                        patiently(partial(path.unlink, missing_ok=True))
                except (SuzuError, OSError) as error:
                    failed(describe(error))
    return gained


def _archive(store: Store, session: str, messages: list[Message]) -> bool:
    from suzu_engine.store.archive import Archive

    return bool(messages and store.is_on(session) and store.library(session).view(Archive).append(messages))


def _read(folder: DataFolder, paths: list[Path], failed: Callable[[str], None]) -> dict[str, dict[Path, list[Message]]]:
    sessions: dict[str, dict[Path, list[Message]]] = defaultdict(dict)
    for path in paths:
        try:
            data = patiently(path.read_bytes)
            try:
                dropped = json.loads(data)
                check_version(dropped["version"], path)
                session = msgspec.convert(dropped["session"], str)
                check_session_id(session)
                sessions[session][path] = messages_in(session, dropped["event"])
            except MALFORMED:
                write_atomic(set_aside_folder(folder) / path.name, clean(data.decode(errors="replace")).encode())
                path.unlink()
        except FileNotFoundError:  # An erasure took it.
            continue
        except (SuzuError, OSError) as error:
            failed(describe(error))
    return sessions


def _sweep(folder: DataFolder) -> None:
    """A crash between write and rename leaves uncleaned text behind. DSH's log has the message too."""
    for entry in os.scandir(folder.inbox):
        with suppress(FileNotFoundError):
            if entry.name.endswith(".tmp") and time.time() - entry.stat().st_mtime > _ABANDONED_SECONDS:
                Path(entry.path).unlink()
