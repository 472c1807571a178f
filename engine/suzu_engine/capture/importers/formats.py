"""Telling a file's format by its content, and reading its chats."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from suzu_engine.capture.importers import companion_memory, plain, products, session_memory, suzu_memory, tavern
from suzu_engine.capture.importers.chats import Chat, Options, Unreadable, shown
from suzu_engine.capture.importers.records import Record
from suzu_engine.errors import SuzuError
from suzu_engine.store.fields import changed
from suzu_engine.store.sessions import Session, check_session_id

Reader = Callable[[Chat, dict[str, Any], Options], None]

TITLES = {
    "plain": "Chat history",
    "openai": "OpenAI messages",
    "chatgpt": "ChatGPT history",
    "claude": "Claude history",
    "deepseek": "DeepSeek history",
    "sillytavern": "SillyTavern history",
    suzu_memory.NAME: "Suzu Memory plugin",
    session_memory.NAME: "Session Memory plugin",
    companion_memory.NAME: "Companion Memory plugin",
}
WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
"""What a reader raises on meeting a record that is not laid out as its format says."""

_RECORDS_TO_TELL = 200
_CHARACTERS_TO_TELL = 1_000_000
_PIECE = 1000


class Format(NamedTuple):
    name: str
    read: Reader
    by_line: bool = False
    """A record is one message, and not one conversation."""


PLAIN = Format("plain", plain.add_message, by_line=True)


def format_of(record: Any) -> Format | None:
    match record:
        case {"chat_messages": list()}:
            return Format("claude", products.read_claude)
        case {"mapping": dict(nodes)}:
            for node in nodes.values():
                match node:
                    case {"message": {"fragments": _}}:
                        return Format("deepseek", products.read_older_deepseek)
                    case {"message": {"author": _}}:
                        return Format("chatgpt", products.read_chatgpt)
        case {"messages": [{"fragments": _}, *_]} | {"messages": list(), "current_message_id": _}:
            return Format("deepseek", products.read_deepseek)
        case {"messages": [{"role": _}, *_]}:
            return Format("openai", plain.read_conversation)
        case {"sessionId": str(), "view": {"document": _}}:
            return Format(session_memory.NAME, session_memory.read_file)
        case {"sessionId": str(), "personaMode": _} | {"sessionId": str(), "memoryEnabled": _}:
            return Format(suzu_memory.NAME, suzu_memory.read_settings)
        case {"records": [{"summary": _, "id": _}, *_]} | {"entity": {"base_persona": _}}:
            return Format(companion_memory.NAME, companion_memory.read_document)
        case {"kind": "turn", "seq": _} | {"kind": "memory_card" | "continuity_state"}:
            return Format(companion_memory.NAME, companion_memory.add_row, by_line=True)
        case dict() if tavern.is_line(record):
            return Format("sillytavern", tavern.add_line, by_line=True)
        case dict() if plain.is_message(record):
            return PLAIN
    return None


def detect(records: Iterator[Record]) -> tuple[Format | None, Iterator[Record]]:
    """The format of the first record that has one, and all the records again."""
    seen, size = [], 0
    for record in records:
        seen.append(record)
        size += record.size
        found = format_of(record.value)
        if found or len(seen) == _RECORDS_TO_TELL or size > _CHARACTERS_TO_TELL:
            return found, chain(iter(seen), records) if found else iter(seen)
    return None, iter(seen)


def read_conversations(name: str, records: Iterator[Record], usual: Format, options: Options) -> Iterator[Chat]:
    for number, (line, record, problem, _) in enumerate(records, 1):
        found = format_of(record)
        found = found if found and not found.by_line else usual
        chat = Chat(found.name, f"{name}#{number}")
        try:
            if problem or not isinstance(record, dict):
                raise Unreadable(problem or f"a conversation should be an object, and is {shown(record)}")
            chat.id = str(record.get("conversation_id") or record.get("uuid") or record.get("id") or "")[:200]
            chat.title = str(record.get("title") or record.get("name") or "")[:200]
            found.read(chat, record, options)
            _check_plugin_settings(chat)
        except (Unreadable, *WRONG_SHAPE) as error:
            label = f"chat {number}" + (f" {shown(chat.title)}" if chat.title else "")
            chat = Chat(found.name, chat.key, problem=f"{name}, line {line}, {label}: {explain(error)}.")
        yield chat


def _check_plugin_settings(chat: Chat) -> None:
    """Now, so that a bad value fails its own file and not the import."""
    if chat.session:
        try:
            check_session_id(chat.session)
            changed(Session(chat.session), chat.settings)
        except SuzuError as error:
            raise Unreadable(str(error).removesuffix(".")) from None


def read_lines(name: str, records: Iterator[Record], found: Format, options: Options) -> Iterator[Chat]:
    """The file's conversations in pieces. A bad line raises, since the rest would be a chat with a hole in it.

    A plugin's own log is not the user's to mend, so there a bad line fails alone.
    """
    title = PurePosixPath(name).stem
    pieces: dict[str, Chat] = {}
    held = 0
    for line, record, problem, size in records:
        try:
            if problem:
                raise Unreadable(problem)
            fields = plain.fields_of(record)
            thread = plain.thread_of(fields)
            if thread not in pieces:
                pieces[thread] = Chat(found.name, f"{name}#{thread}" if thread else name, title, thread, in_pieces=True)
            chat = pieces[thread]
            found.read(chat, fields, options)
        except (Unreadable, *WRONG_SHAPE) as error:
            if found.name != companion_memory.NAME:
                raise Unreadable(f"line {line}: {explain(error)}") from None
            yield Chat(found.name, f"{name}:{line}", problem=f"{name}, line {line}: {explain(error)}.")
        held += 1 + size // 2000
        if held >= _PIECE:
            yield from pieces.values()
            pieces, held = {}, 0
    yield from pieces.values()


def explain(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    cause = f"the field {error} is missing" if isinstance(error, KeyError) else f"a field has the wrong form ({error})"
    return f"{cause[:200]}. Mend it, or export again"
