"""Labelled chats, imported into a data folder, and evidence recall on them.

A file has one chat a line: {"id", "now"?, "messages": [plain chat format], "questions": [{"question", "category",
"evidence": [message ids]}]}. A question with no evidence was never discussed.
"""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import mean

from suzu_engine.engine import Engine
from suzu_engine.store.archive import Archive

BUDGET = 4000
_WHOLE, _RUN = 500, 200


@dataclass
class Chat:
    source: str
    session: str
    now: datetime
    questions: list[dict]
    positions: dict[str, int]
    texts: dict[str, str]

    def recall(self, question, text):
        """The share of the evidence that stands in a result. A long message counts by a run of 200 characters."""
        text = _squeezed(text)
        return mean(_stands_in(self.texts[key], text) for key in question["evidence"])


def open_engine(folder, encoder):
    engine = Engine(folder)
    engine.config.set({"timeZone": "Asia/Shanghai", "embedding.localModel": encoder or "off"})
    return engine


def load(engine, paths, scratch):
    """Each chat becomes the session `<file's stem>/<id>`, unless the data folder has it already."""
    for path in map(Path, paths):
        for line in path.read_bytes().splitlines():
            chat = json.loads(line)
            session = f"{path.stem}/{chat['id']}"
            if not engine.store.find_session(session):
                file = Path(scratch, "chat.jsonl")
                file.write_text("".join(json.dumps(message) + "\n" for message in chat["messages"]), "ascii")
                engine.history.import_chats(file, session)
            archived = engine.store.library(session).view(Archive).scan()
            positions = {given["id"]: kept.position for given, kept in zip(chat["messages"], archived, strict=True)}
            now = datetime.fromisoformat(chat.get("now") or chat["messages"][-1]["time"])
            now = now if now.tzinfo else now.replace(tzinfo=engine.store.settings().zone)
            texts = {message["id"]: _squeezed(message["text"]) for message in chat["messages"]}
            yield Chat(path.stem, session, now, chat["questions"], positions, texts)


def _squeezed(text):
    return "".join(text.split())


def _stands_in(message, text):
    if len(message) <= _WHOLE:
        return message in text
    return any(message[start : start + _RUN] in text for start in range(0, len(message) - _RUN + 1, 20))
