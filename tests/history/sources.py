"""Invented files in each format, laid out as the products' own code and documents describe."""

import json
import zipfile

import zstandard

from suzu_engine.store.archive import Archive

NOON = 1772625600  # 2026-03-04T12:00:00Z


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in members.items():
            archive.writestr(name, value if isinstance(value, bytes) else json.dumps(value))
    return path


def plain(*texts, **fields):
    return [{"role": ("user", "assistant")[index % 2], "text": text, **fields} for index, text in enumerate(texts)]


def stored(engine, session="s"):
    """The session's messages, in the chat's order."""
    archive = engine.store.library(session).view(Archive)
    return [message for message in archive.read(archive.timeline().positions.tolist()) if message.session == session]


def texts(engine, session="s"):
    return [message.text for message in stored(engine, session)]


def gpt_message(role, *parts, time=NOON, kind="text", **fields):
    return {"author": {"role": role}, "create_time": time, "content": {"content_type": kind, "parts": parts}, **fields}


def chatgpt(key, *messages, **fields):
    """One straight branch. A string stands for a message, with the roles taking turns."""
    mapping, parent = {"root": {"id": "root", "parent": None, "message": None}}, "root"
    for index, message in enumerate(messages):
        if isinstance(message, str):
            message = gpt_message(("user", "assistant")[index % 2], message, time=NOON + index)
        mapping[f"n{index}"] = {"id": f"n{index}", "parent": parent, "message": message}
        parent = f"n{index}"
    return {"id": key, "title": f"About {key}", "current_node": parent, "mapping": mapping, **fields}


def claude_message(key, parent, sender, text, minute, **fields):
    return {
        "uuid": key,
        "parent_message_uuid": parent,
        "sender": sender,
        "created_at": f"2026-03-04T12:{minute:02}:00.000000Z",
        "text": f"I am thinking. {text}",
        "content": [{"type": "thinking", "thinking": "I am thinking."}, {"type": "text", "text": text}],
        **fields,
    }


def deepseek_message(key, parent, *fragments, status="FINISHED"):
    return {
        "id": key,
        "parent_id": parent,
        "role": "USER" if key % 2 else "ASSISTANT",
        "status": status,
        "inserted_at": f"2026-03-04T12:00:{60 - key}.27Z",
        "fragments": [{"type": kind, "content": content} for kind, content in fragments],
    }


def dsh_said(seq, role, text):
    body = {"id": f"uuid-{seq}", "content": [{"type": "text", "text": text}]}
    data = (
        {**body, "source": {"kind": "user"}} if role == "user" else {"message": {**body, "source": {"kind": "model"}}}
    )
    return {"type": f"{role}/message", "seq": seq, "time": (NOON + seq) * 1000, "surfaceOp": "append", "data": data}


def write_dsh_log(home, session, events, version=4):
    path = home / "sessions" / "--project--" / session / f"session.v{version}.jsonl.zstd"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [{"type": "session", "version": version, "id": session, "createdAt": NOON * 1000}, *events]
    path.write_bytes(b"".join(zstandard.compress(json.dumps(line).encode() + b"\n") for line in lines))
    return path
