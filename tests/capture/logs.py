"""DSH's logs and the shim's inbox files, written by hand. tests/dsh checks the same readers on the real ones."""

import itertools
import json
from pathlib import Path

import zstandard

from suzu_engine.store.folder import key_of
from tests.support import START

_dropped = itertools.count()


def human(text, kind="user", **envelope):
    data = {"role": "user", "content": [{"type": "text", "text": text}], "source": {"kind": kind}}
    return {"type": "user/message", "surfaceOp": "append", "data": data, **envelope}


def reply(text):
    content = [{"type": "reasoning", "text": "musing"}, {"type": "text", "text": text}]
    message = {"role": "assistant", "content": content, "source": {"kind": "model"}}
    return {"type": "assistant/message", "surfaceOp": "append", "data": {"message": message}}


def title(text):
    return {"type": "session/title", "data": {"title": text, "source": {"kind": "fallback"}}}


def milliseconds(seq):
    return int(START.timestamp() + 60 * seq) * 1000


class Log:
    def __init__(self, home, session, *, version=4, plain=False, **header):
        self.home, self.session, self.events = Path(home), session, []
        name = f"session.v{version}.jsonl" + ("" if plain else ".zstd")
        self.path = self.home / "sessions" / "--project--" / key_of(session) / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._write([{"type": "session", "version": version, "id": session, "createdAt": milliseconds(0), **header}])

    def add(self, *events):
        """One write, which is one frame."""
        for event in events:
            seq = len(self.events)
            self.events.append(event)
            event.setdefault("seq", seq)
            event.setdefault("time", milliseconds(seq))
            event["data"].get("message", event["data"]).setdefault("id", f"{key_of(self.session)[:6]}-{seq}")
        self._write(events)
        return self

    def turns(self, *texts):
        for text in texts:
            self.add(human(text), reply("I see."))
        return self

    def fork(self, session, events):
        """A fork that repeats this many events."""
        made = milliseconds(len(self.events))
        fork = Log(self.home, session, parentSession=self.session, isSeeded=True, createdAt=made)
        return fork.add(*self.events[:events], {"type": "session/end-seed", "data": {"inherited": True}})

    def _write(self, rows):
        data = "".join(json.dumps(row) + "\n" for row in rows).encode()
        with self.path.open("ab") as file:
            file.write(zstandard.compress(data) if self.path.suffix == ".zstd" else data)


def drop(engine, session, event, version=1):
    inbox = engine.store.folder.inbox
    inbox.mkdir(exist_ok=True)
    path = inbox / f"{key_of(session)}-{next(_dropped):09}.json"
    path.with_suffix(".tmp").write_text(json.dumps({"version": version, "session": session, "event": event}), "utf-8")
    return path.with_suffix(".tmp").rename(path)


def texts(engine, session):
    return [message.text for message in engine.transcript.read(session, engine.transcript.positions(session))]


def holders(folder, text):
    """The files under a folder that hold these bytes."""
    return [path for path in Path(folder).rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
