"""The Suzu Memory plugin's data: a settings file and an SQLite database for each session."""

import json
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from suzu_engine.capture.importers.chats import TOOLS, Chat, Options, Turn, Unreadable, dsh_turn, text_of
from suzu_engine.capture.importers.dates import read_time
from suzu_engine.capture.importers.files import File, copy
from suzu_engine.capture.importers.identity import fingerprint
from suzu_engine.capture.importers.suzu_memory_nodes import Row, add_cards
from suzu_engine.store.messages import Role

NAME = "suzu-memory"
SQLITE = b"SQLite format 3\0"
DELETED = "what had been deleted in the plugin"

_SETTINGS = ("persona", "personaMode", "compactionPrompt", "compactionMode")
_ROLES: dict[object, Role] = {"user": "user", "companion": "assistant", "agent": "assistant", "assistant": "assistant"}
_SPEECH = (None, "conversation.turn", "user/message", "assistant/message")
_COPY_ATTEMPTS = 5


def read_settings(chat: Chat, record: dict[str, Any], options: Options) -> None:
    chat.session = chat.title = record["sessionId"]
    chat.key = f"{NAME}:{chat.session}"
    chat.settings = {"personaMode": "dsh"} | {name: record[name] for name in _SETTINGS if name in record}
    chat.was_on = record.get("memoryEnabled") is True


def read_database(file: File, others: Mapping[str, File], options: Options) -> Chat | None:
    """None for another program's database."""
    with tempfile.TemporaryDirectory(prefix="suzu-") as scratch:
        snapshot = Path(scratch, "memory.db")
        _snapshot(file, others, snapshot)
        try:
            with closing(sqlite3.connect(snapshot)) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                tables = _Tables(connection)
                return _read(file, tables, options) if "memory_nodes" in tables.names else None
        except sqlite3.Error as error:
            raise Unreadable(f"the database is damaged ({error}). Import one of the plugin's backups") from None


def _snapshot(file: File, others: Mapping[str, File], target: Path) -> None:
    """Copy the database with its write-ahead log. Even a read-only connection would write beside the original."""
    if file.path is None:
        for suffix in ("", "-wal"):
            if part := others.get(file.name + suffix):
                copy(part, Path(f"{target}{suffix}"))
        return
    parts = {suffix: Path(f"{file.path}{suffix}") for suffix in ("", "-wal")}

    def stamps() -> dict[str, tuple[int, int]]:
        return {
            suffix: (path.stat().st_size, path.stat().st_mtime_ns) for suffix, path in parts.items() if path.exists()
        }

    for _ in range(_COPY_ATTEMPTS):
        Path(f"{target}-wal").unlink(missing_ok=True)
        before = stamps()
        for suffix in before:
            shutil.copyfile(parts[suffix], f"{target}{suffix}")
        if stamps() == before:
            return
    raise Unreadable("the plugin keeps writing to it. Stop DSH, and import again")


class _Tables:
    """Columns come and go between the plugin's releases, so rows are read whole and by name."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def __call__(self, table: str) -> Iterator[Row]:
        if table in self.names:
            cursor = self._connection.execute(f"SELECT * FROM {table}")
            names = [column[0] for column in cursor.description]
            for values in cursor:
                row = dict(zip(names, values, strict=True))
                yield row | {"metadata": json.loads(row.get("metadata_json") or "{}")}


def _read(file: File, tables: _Tables, options: Options) -> Chat:
    chat = Chat(NAME, file.name)
    messages: defaultdict[str, list[Row]] = defaultdict(list)
    for row in tables("memory_input_events"):
        if _is_live(chat, row):
            messages[_fragment(row).get("parentEventId") or row["external_id"]].append(row)
    turn_of_event: dict[str, str] = {}
    for external_id, rows in messages.items():
        rows.sort(key=lambda row: _fragment(row).get("index", 0))
        if rows[0].get("actor_role") in _ROLES and rows[0].get("event_type") in _SPEECH:
            turn = _turn(chat, external_id, rows)
            turn_of_event |= {row["id"]: turn.id for row in rows}
            chat.add(turn)
        else:
            chat.skipped[TOOLS] += 1
    chat.turns.sort(key=lambda turn: turn.place.order if turn.place else 0)

    turn_of_source: dict[str, str] = {}
    for row in tables("source_records"):
        notes = row["metadata"]
        if events := notes.get("inputEventIds") or [*filter(None, [notes.get("inputEventId")])]:
            turn_of_source[row["id"]] = turn_of_event.get(events[0], "")
        elif notes.get("role") in _ROLES and _is_live(chat, row):
            time, speaker = read_time(row.get("occurred_at")), text_of(row.get("speaker"), "speaker")
            chat.add(Turn(_ROLES[notes["role"]], text_of(row["content"], "content"), time, speaker, row["id"]))
            turn_of_source[row["id"]] = row["id"]
    add_cards(chat, tables, turn_of_source, options.zone)
    if chat.origin:
        chat.session, chat.key = chat.origin, f"{NAME}:{chat.origin}"
    return chat


def _is_live(chat: Chat, row: Row) -> bool:
    live = (row.get("lifecycle") or "active") == "active" and not row["metadata"].get("eventSourceErased")
    chat.skipped[DELETED] += not live
    return live


def _fragment(row: Row) -> Row:
    """A long message is stored in pieces."""
    return row["metadata"].get("suzuMemoryFragment") or {}


def _turn(chat: Chat, external_id: str, rows: list[Row]) -> Turn:
    role, time = _ROLES[rows[0]["actor_role"]], read_time(rows[0].get("occurred_at"))
    text = "".join(text_of(json.loads(row["content_json"]).get("text"), "text") for row in rows)
    source = rows[0]["metadata"].get("eventSource") or {}
    if source.get("spaceId") and source.get("commitSequence"):
        chat.origin = str(source["spaceId"])
        # DSH's own id lets a later backfill recognise the message.
        message_id = (source.get("dsh") or {}).get("messageId") or (
            unquote(external_id.rpartition(":")[2])
            if external_id.startswith("dsh:")
            else f"~{fingerprint(external_id)}"
        )
        turn = dsh_turn(chat.origin, int(source["commitSequence"]) - 1, role, text, time, str(message_id))
    else:
        turn = Turn(role, text, time)
    turn.id = external_id
    turn.maintained = all(row.get("status") == "archived" for row in rows)
    return turn
