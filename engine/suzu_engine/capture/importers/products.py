"""The exports of ChatGPT, Claude and DeepSeek: one object for each conversation."""

import re
from typing import Any

from suzu_engine.capture.importers.chats import (
    ATTACHMENTS,
    BRANCHES,
    REASONING,
    SYSTEM,
    TOOLS,
    Chat,
    Options,
    Turn,
    text_of,
)
from suzu_engine.capture.importers.dates import read_time
from suzu_engine.capture.importers.plain import spoken
from suzu_engine.capture.importers.trees import Node, live_branch
from suzu_engine.store.messages import Role

PRIVATE = "chats marked as not to be remembered (--private takes them)"
FAILED = "failed or filtered replies"

_CHATGPT_MARK = re.compile("\ue200([^\ue200\ue201]*)\ue201|[\ue203\ue204\ue206]")
_CHATGPT_ENTITY = re.compile('entity\ue202\\["[^"]*", ?"([^"]*)"')
_CHATGPT_ASIDES = {
    "thoughts": REASONING,
    "reasoning_recap": REASONING,
    "model_editable_context": SYSTEM,
    "user_editable_context": SYSTEM,
}
_CLAUDE_PLACEHOLDER = re.compile(r"(```\n)?This block is not supported on your current device yet\.(\n```)?\n*")
_DEEPSEEK_SPEECH: dict[str, Role] = {"REQUEST": "user", "RESPONSE": "assistant"}
_DEEPSEEK_ASIDES = {
    "THINK": REASONING,
    "FILE": ATTACHMENTS,
    "TIP": SYSTEM,
    "CONTENT_RISK": FAILED,
    "TEMPLATE_RESPONSE": FAILED,
}


def read_chatgpt(chat: Chat, record: dict[str, Any], options: Options) -> None:
    if record.get("is_do_not_remember") and not options.private:
        chat.skipped[PRIVATE] += 1
        return
    for key, message in _mapped_messages(chat, record, "create_time"):
        if aside := _chatgpt_aside(message):
            chat.skipped[aside] += 1
            continue
        texts = []
        for part in message["content"].get("parts") or ():
            if isinstance(part, dict) and part.get("content_type") != "audio_transcription":
                chat.skipped[ATTACHMENTS] += 1
            else:
                texts.append(text_of(part.get("text") if isinstance(part, dict) else part, "text"))
        text = _CHATGPT_MARK.sub(_unmarked, "\n\n".join(filter(None, texts)))
        chat.add(Turn(message["author"]["role"], text, read_time(message.get("create_time")), id=key))


def _chatgpt_aside(message: dict[str, Any]) -> str | None:
    """What a message is, if it is not speech."""
    role, notes = message["author"]["role"], message.get("metadata") or {}
    kind = message["content"].get("content_type", "text")
    if role == "tool" or (message.get("recipient") or "all") != "all":
        return TOOLS
    if role not in ("user", "assistant") or notes.get("is_visually_hidden_from_conversation"):
        return SYSTEM
    if notes.get("is_thinking_preamble_message"):
        return REASONING
    return None if kind in ("text", "multimodal_text") else _CHATGPT_ASIDES.get(kind, TOOLS)


def _unmarked(mark: re.Match[str]) -> str:
    """A citation goes. A marked name is part of the sentence, so it stays."""
    entity = _CHATGPT_ENTITY.match(mark[1] or "")
    return entity[1] if entity else ""


def read_claude(chat: Chat, record: dict[str, Any], options: Options) -> None:
    messages = record["chat_messages"]
    if any(message.get("parent_message_uuid") for message in messages):
        nodes = {str(message["uuid"]): message for message in messages}
        leaf = record.get("current_leaf_message_uuid")
        branch = live_branch(nodes, "parent_message_uuid", leaf, lambda node: _moment(node.get("created_at")))
        chat.skipped[BRANCHES] += len(nodes) - len(branch)
        messages = [nodes[key] for key in branch]
    for message in messages:
        if message["sender"] not in ("human", "assistant"):
            chat.skipped[SYSTEM] += 1
            continue
        chat.skipped[ATTACHMENTS] += len(message.get("attachments") or message.get("files") or ())
        # The flat text can hold reasoning, so it counts only in old exports, which have no blocks.
        text = spoken(chat, message.get("content") or message.get("text"))
        role: Role = "user" if message["sender"] == "human" else "assistant"
        text = text if role == "user" else _CLAUDE_PLACEHOLDER.sub("", text)
        chat.add(Turn(role, text, read_time(message.get("created_at")), id=text_of(message.get("uuid"), "uuid")))


def read_deepseek(chat: Chat, record: dict[str, Any], options: Options) -> None:
    """Format 3, with one file for each chat."""
    nodes = {str(message["id"]): message for message in record["messages"]}
    branch = live_branch(nodes, "parent_id", record.get("current_message_id"), lambda node: int(node["id"]))
    chat.skipped[BRANCHES] += len(nodes) - len(branch)
    for key in branch:
        _add_fragments(chat, key, nodes[key])


def read_older_deepseek(chat: Chat, record: dict[str, Any], options: Options) -> None:
    for key, message in _mapped_messages(chat, record, "inserted_at"):
        _add_fragments(chat, key, message)


def _add_fragments(chat: Chat, key: str, message: dict[str, Any]) -> None:
    said: dict[Role, list[str]] = {}
    for fragment in message["fragments"] or ():
        if role := _DEEPSEEK_SPEECH.get(fragment["type"]):
            said.setdefault(role, []).append(text_of(fragment.get("content"), "content"))
        else:
            chat.skipped[_DEEPSEEK_ASIDES.get(fragment["type"], TOOLS)] += 1
    for role, texts in said.items():
        chat.add(Turn(role, "\n\n".join(filter(None, texts)), read_time(message.get("inserted_at")), id=key))


def _mapped_messages(chat: Chat, record: dict[str, Any], time_field: str) -> list[tuple[str, dict[str, Any]]]:
    """The live branch of a `mapping`, in which some nodes have no message."""
    nodes: dict[str, Node] = record.get("mapping") or {}

    def age(node: Node) -> float:
        return _moment((node.get("message") or {}).get(time_field))

    branch = live_branch(nodes, "parent", record.get("current_node"), age)
    messages = [(key, nodes[key]["message"]) for key in branch if nodes[key].get("message")]
    chat.skipped[BRANCHES] += sum(1 for node in nodes.values() if node.get("message")) - len(messages)
    return messages


def _moment(written: object) -> float:
    time = read_time(written)
    return time.timestamp() if time else 0
