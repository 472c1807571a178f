"""Helpers that tests of every part use."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message

START = datetime(2026, 3, 4, 12, tzinfo=UTC)
SUZU = str(Path(sys.executable).with_name("suzu"))


class FakeClock:
    def __init__(self, now=START + timedelta(days=1)):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


def chat(engine, session, *texts, at=START, roles=("user", "assistant")):
    """Archive texts a minute apart, with the roles taking turns. A new session stays off."""
    engine.store.update_session(session, lambda record: record)
    archive = engine.store.library(session).view(Archive)
    first = len(archive.rows())
    return archive.append(
        Message(
            session=session,
            id=f"id{first + index}",
            role=roles[index % len(roles)],
            time=at and at + timedelta(minutes=index),
            text=text,
            order=first + index,
        )
        for index, text in enumerate(texts)
    )


def suzu(data, *args, stdin="", check=True, **options):
    """Run the real command on a data folder."""
    done = subprocess.run(
        [SUZU, "--data", str(data), *map(str, args)], input=stdin, capture_output=True, encoding="utf-8", **options
    )
    assert not (check and done.returncode), done.stderr
    return done
