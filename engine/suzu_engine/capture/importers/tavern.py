"""SillyTavern's chat files: a header, then one message a line."""

import re
from typing import Any

from suzu_engine.capture.importers.chats import BRANCHES, REASONING, SYSTEM, Chat, Options, Turn, Unreadable, text_of
from suzu_engine.capture.importers.dates import read_time

HIDDEN = "lines hidden from the prompt"

_THINKING = re.compile(r"\s*<(think|thinking)>.*?(</\1>\s*|\Z)", re.DOTALL)


def is_line(record: dict[str, Any]) -> bool:
    return "mes" in record or "chat_metadata" in record or {"user_name", "character_name"} <= record.keys()


def add_line(chat: Chat, fields: dict[str, Any], options: Options) -> None:
    if "mes" not in fields:
        if is_line(fields):
            return
        raise Unreadable('the message has no "mes". Add it, or remove the line')
    extra, name = fields.get("extra") or {}, text_of(fields.get("name"), "name").strip()
    # `is_system` marks both the app's notices and story lines that the user hid to save context.
    notice = extra.get("type") not in (None, "narrator") or extra.get("isSmallSys") or name == "SillyTavern System"
    if _is_set(fields.get("is_system")) and (notice or not options.hidden):
        chat.skipped[SYSTEM if notice else HIDDEN] += 1
        return
    said = fields["mes"]
    text = text_of(said.get("message") if isinstance(said, dict) else said, "mes")
    by_user = _is_set(fields.get("is_user"))
    thinking = None if by_user else _THINKING.match(text)
    chat.skipped[REASONING] += bool(thinking or extra.get("reasoning"))
    chat.skipped[BRANCHES] += max(len(fields.get("swipes") or ()) - 1, 0)
    time = read_time(fields.get("send_date"), options.date_order)
    chat.add(Turn("user" if by_user else "assistant", text[thinking.end() :] if thinking else text, time, name))


def _is_set(flag: object) -> bool:
    return str(flag).strip().lower() in ("true", "1", "yes")
