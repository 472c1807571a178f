"""The plain chat format, and OpenAI messages, which are the same with fewer fields."""

from typing import Any

from suzu_engine.capture.importers.chats import (
    ATTACHMENTS,
    REASONING,
    SYSTEM,
    TOOLS,
    Chat,
    Options,
    Place,
    Turn,
    Unreadable,
    keyword,
    shown,
    text_of,
)
from suzu_engine.capture.importers.dates import read_time
from suzu_engine.store.files import FORMAT
from suzu_engine.store.messages import Role

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "me", "用户", "用戶", "我"), "user"),
    **dict.fromkeys(
        ("assistant", "ai", "bot", "model", "gpt", "char", "character", "companion", "助手", "助理"), "assistant"
    ),
}
_NOT_SPEECH = {
    **dict.fromkeys(("system", "developer", "系统", "系統"), SYSTEM),
    **dict.fromkeys(("tool", "function", "工具"), TOOLS),
}
_TIMES = ("time", "timestamp", "created_at", "createdat", "create_time", "datetime", "date")
_THREADS = ("thread", "conversation_id", "conversation", "chat_id", "session_id")


def fields_of(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise Unreadable(f"a message should be an object with a role and text, and is {shown(record)}")
    return {name.strip().lower(): value for name, value in record.items()}


def is_message(record: dict[str, Any]) -> bool:
    fields = fields_of(record)
    return "role" in fields and ("text" in fields or "content" in fields)


def thread_of(fields: dict[str, Any]) -> str:
    """Which of a file's conversations a line belongs to, if it says."""
    return text_of(_first(fields, _THREADS), "the conversation's id")


def add_message(chat: Chat, fields: dict[str, Any], options: Options) -> None:
    written = keyword(fields.get("role"), "role")
    if written in _NOT_SPEECH:
        chat.skipped[_NOT_SPEECH[written]] += 1
        return
    if written not in _ROLES:
        found = f"the role {shown(fields['role'])} is unknown" if written else "the message has no role"
        raise Unreadable(f'{found}. Write "role": "user" or "assistant", and a name under "speaker"')
    content = _first(fields, ("text", "content"))
    if content is None and (fields.get("tool_calls") or fields.get("function_call")):
        chat.skipped[TOOLS] += 1
        return
    if "text" not in fields and "content" not in fields:
        raise Unreadable('the message has no "text" or "content". Add one')
    time = _first(fields, _TIMES)
    if isinstance(time, str) and isinstance(day := fields.get("date"), str) and len(time) <= 11 and ":" in time:
        time = f"{day} {time}"
    chat.add(
        Turn(
            _ROLES[written],
            spoken(chat, content),
            read_time(time, options.date_order),
            text_of(_first(fields, ("speaker", "name")), "speaker").strip(),
            text_of(fields.get("id"), "id").strip(),
            _place(fields["suzu"]) if "suzu" in fields else None,
        )
    )


def read_conversation(chat: Chat, record: dict[str, Any], options: Options) -> None:
    """`{"messages": [...]}`."""
    for number, message in enumerate(record["messages"], 1):
        try:
            add_message(chat, fields_of(message), options)
        except Unreadable as error:
            raise Unreadable(f"message {number}: {error}") from None


def spoken(chat: Chat, content: Any) -> str:
    """The words in a message's content, which may be a list of typed parts."""
    if not isinstance(content, list):
        return text_of(content, "text")
    texts = []
    for part in content:
        kind = str(part.get("type", "text")) if isinstance(part, dict) else "text"
        if kind in ("text", "input_text", "output_text", "voice_note"):
            texts.append(text_of(part.get("text") if isinstance(part, dict) else part, "text"))
        else:
            chat.skipped[
                TOOLS if "tool" in kind else REASONING if "think" in kind or "reason" in kind else ATTACHMENTS
            ] += 1
    return "\n\n".join(filter(None, texts))


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    for name in names:
        if (value := fields.get(name)) is not None and value != "":
            return value
    return None


def _place(written: Any) -> Place:
    """What `suzu export` adds to each line."""
    match written:
        case {"version": int(version)} if version > FORMAT:
            raise Unreadable(f"the export has format {version}, and this Suzu reads format {FORMAT}. Upgrade Suzu")
        case {"id": str(key), "thread": str(thread), "order": int(order)} if (
            key and thread and (key + thread).isprintable() and len(key + thread) < 1000 and abs(order) < 2**53
        ):
            return Place(key, thread, order, written.get("hidden") is True)
    raise Unreadable('the field "suzu" is not as `suzu export` wrote it. Remove it')
