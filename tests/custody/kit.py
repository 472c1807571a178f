"""What the custody tests share."""

import io
import json
import os
import zipfile
from pathlib import Path

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.store.archive import Archive
from suzu_engine.store.folder import key_of
from tests.maintenance.scripted import claim, maintain
from tests.support import START, chat

SECRET = "plumquartz"
CHAT = ("I keep two tortoises", "How lovely.", "My locker word is plumquartz", "Noted: PLUMQUARTZ it is.")
REPLY = {
    "memories": [
        claim("Keeps two tortoises", "I keep two tortoises", state="habit", topic="pets"),
        claim("The locker word is plumquartz", CHAT[2], 3, about=["Plumquartz"], topic="gym", cues=["lockercue"]),
    ],
    "entities": [["Plumquartz", "concept"]],
    "topics": [["gym", "A purple crystal opens the locker"]],
}


def maintained(engine, session="s"):
    """A session with a secret and something harmless, with memories of both and every cache warm."""
    chat(engine, session, *CHAT)
    maintain(engine, REPLY, session)
    engine.recall.search(session, "locker word", by_model=True)


def traces(folder, *words):
    """The files that hold any of the words in any case, looking inside ZIP files too."""
    found = []
    for path in sorted(Path(place, name) for place, _, names in os.walk(folder) for name in names):
        try:
            data = path.read_bytes()
        except FileNotFoundError:  # Another process is at work.
            continue
        if data.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(data)):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                data += b"".join(map(archive.read, archive.namelist()))
        data = data.lower()
        if any(word.encode().lower() in data for word in words):
            found.append(path.relative_to(folder).as_posix())
    return found


def texts(engine, session="s"):
    return [message.text for message in engine.store.library(session).view(Archive).scan()]


def stored(engine, session="s"):
    return {memory.label: memory for memory in ledger_of(engine.store.library(session)).all()}


def event(number, text):
    """DSH's event for a human message, with the id that `chat` gives the same message."""
    body = {"id": f"id{number}", "content": [{"type": "text", "text": text}], "source": {"kind": "user"}}
    time = 1000 * (START.timestamp() + 60 * (number % 10**6))
    return {"type": "user/message", "seq": number, "time": time, "surfaceOp": "append", "data": body}


def drop(data, session, number, text):
    """Leave an event in the inbox, as the shim does."""
    path = data / "inbox" / f"{key_of(session)}-{number:08}.json"
    path.parent.mkdir(exist_ok=True)
    staged = path.with_suffix(".tmp")
    staged.write_text(json.dumps({"version": 1, "session": session, "event": event(number, text)}), encoding="utf-8")
    staged.replace(path)
