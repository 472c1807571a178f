"""What is kept of DSH's events: committed human text and visible assistant text."""

from datetime import UTC, datetime
from typing import Any

import msgspec

from suzu_engine.store.messages import MAX_MESSAGE_CHARACTERS, Message, Role
from suzu_engine.text.cleaning import clean

HUMAN, REPLY = "user/message", "assistant/message"

MALFORMED = (ValueError, KeyError, TypeError, AttributeError, OverflowError, OSError, RecursionError)
"""What parsing raises when an event does not have the shape that we know."""


def messages_in(session: str, event: dict[str, Any]) -> list[Message]:
    """None or one; several for a text too long for the archive."""
    role: Role
    if event["type"] == HUMAN:
        role, body, kind = "user", event["data"], "user"
    elif event["type"] == REPLY:
        role, body, kind = "assistant", event["data"]["message"], "model"
    else:
        return []
    # Plugins invent kinds of source for what they inject, and summaries replace instead of appending.
    if body["source"]["kind"] != kind or event["surfaceOp"] != "append":
        return []
    text = "\n\n".join(block["text"] for block in body["content"] if block["type"] == "text")
    if not text.strip():
        return []
    if len(text) > MAX_MESSAGE_CHARACTERS:
        text = clean(text)  # A cut through a secret would hide it from the mask.
    identifier = msgspec.convert(body["id"], str).encode().decode()
    return [
        Message(
            session=session,
            id=f"{identifier}#{start}" if start else identifier,
            role=role,
            time=datetime.fromtimestamp(event["time"] / 1000, UTC),
            text=text[start : start + MAX_MESSAGE_CHARACTERS],
            order=msgspec.convert(event["seq"], int),
        )
        for start in range(0, len(text), MAX_MESSAGE_CHARACTERS)
    ]
