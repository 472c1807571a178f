"""Build sample-profile/ through the real pipeline: python scripts/build_sample.py [FOLDER]

The chats and the replies in scripts/sample/ are invented and model-written. Each step is one sitting, with the user
and the assistant taking turns. A step with `memories` is maintained with that recorded reply, one with `refused` is
refused by the provider, and any other stays pending. A recorded reply names messages and known memories by their
words; replaying it puts in the numbers that the request gave them.
"""

import json
import random
import re
import shutil
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch
from zoneinfo import ZoneInfo

from msgspec.structs import replace
from ruamel.yaml import YAML

from suzu_engine.engine import Engine
from suzu_engine.models.chat import Reply
from suzu_engine.models.http import ServiceError
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message

SCRIPTS = Path(__file__).parent
ZONE = ZoneInfo("Asia/Shanghai")
FIRST_MAINTAINED = datetime(2026, 12, 21, 22, tzinfo=ZONE)
"""Older sittings are a backlog, worked off a sitting a day from here on."""
NOTICE = """\
# Sample profile

A data folder for `suzu-tui --demo`. Every person, chat and extraction reply in it is invented and model-written, and
its token counts are estimates. `python scripts/build_sample.py` builds it through the real pipeline.
"""


class Replay:
    def __init__(self, step):
        self._step = step

    def complete(self, request, abandoned):
        if self._step.get("refused"):
            raise ServiceError("content", "The recorded model", "HTTP 400", status=400)
        memories = [self._numbered(memory, request.user) for memory in self._step["memories"]]
        reply = {"memories": memories, "episodes": [["S1", *self._step["episode"]]]}
        reply |= {name: self._step.get(name, []) for name in ("entities", "topics")}
        return Reply(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))

    def _numbered(self, memory, request):
        lines = list(enumerate(self._step["chat"], 1))
        quotes = [[next((number for number, line in lines if quote in line), 1), quote] for quote in memory["q"]]
        labels = {
            name: re.search(rf"^(K\d+) .*{re.escape(memory[name])}", request, re.MULTILINE)[1]
            for name in ("of", "because")
            if name in memory and not re.fullmatch(r"N\d+", memory[name])
        }
        return {**memory, "q": quotes, **labels}


class Builder:
    def __init__(self, folder):
        self.now = FIRST_MAINTAINED
        self.engine = Engine(folder, clock=lambda: self.now)
        self.engine.config.set({"timeZone": ZONE.key, "offPeakOnly": True, "dailyTokenLimit": 20_000})

    def add(self, story):
        session, store = story["session"], self.engine.store
        self.engine.sessions.configure(session, story.get("settings", {}))
        fields = {"title": story["title"], "enabled": story.get("enabled", True), "imported": True}
        store.update_session(session, lambda record: replace(record, **fields))
        for index, step in enumerate(story["steps"]):
            said = datetime.fromisoformat(str(step["at"])).replace(tzinfo=ZONE)
            self.now = max(said + timedelta(hours=1), FIRST_MAINTAINED + timedelta(days=index))
            self._say(session, step["chat"], said)
            if "memories" in step or "refused" in step:
                self.engine.maintenance.lend(lambda _, step=step: Replay(step))
                self.engine.maintenance.run(session)
            for edit in step.get("edits", ()):
                self.now += timedelta(minutes=3)
                self._edit(session, **edit)

    def _say(self, session, lines, said):
        archive = self.engine.store.library(session).view(Archive)
        first = len(archive.rows())
        archive.append(
            Message(
                session=session,
                id=f"sample-{first + index}",
                role="assistant" if index % 2 else "user",
                time=said + timedelta(minutes=index),
                text=text,
                order=first + index,
            )
            for index, text in enumerate(lines)
        )

    def _edit(self, session, *, edit="", pin="", merge="", into="", remember="", profile=None, **fields):
        memories = self.engine.memories

        def one(words, kind="state"):
            (memory,) = memories.find(session, words, kind=kind)
            return memory.id

        if edit:
            memories.edit(session, one(edit), **fields)
        elif pin:
            memories.edit(session, one(pin), pinned=True)
        elif merge:
            memories.merge(session, one(into, "entity"), [one(merge, "entity")])
        elif remember:
            memories.remember(session, remember, **fields)
        else:
            self.engine.companion.edit_profile(session, profile)


def build(target):
    seeded = random.Random(1)  # The same ids each time, so that a rebuild changes only what was edited.
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("secrets.choice", seeded.choice),
        patch("secrets.token_hex", lambda size: seeded.randbytes(size).hex()),
    ):
        builder = Builder(folder)
        with builder.engine:
            for path in sorted((SCRIPTS / "sample").glob("*.yaml")):
                builder.add(YAML(typ="safe").load(path))
        shutil.copytree(folder, target, ignore=shutil.ignore_patterns("cache", "locks"))
    (target / "README.md").write_text(NOTICE, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        build(Path(sys.argv[1]))
    else:
        shutil.rmtree(SCRIPTS.parent / "sample-profile", ignore_errors=True)
        build(SCRIPTS.parent / "sample-profile")
