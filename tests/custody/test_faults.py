"""Each write, fsync, rename and delete in turn fails, or is the last before a kill or a power cut."""

import os
import random
import shutil
import sys
from contextlib import suppress
from itertools import count

import pytest

from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.ledger import ledger_of
from tests.custody.faults import Disk, disk_full
from tests.custody.kit import CHAT, REPLY, SECRET, drop, stored, texts, traces
from tests.maintenance.scripted import maintain
from tests.support import chat


class Capture:
    def prepare(self, engine):
        engine.sessions.enable("s")
        for number, text in enumerate(CHAT):
            drop(engine.store.folder.root, "s", number, text)

    def act(self, engine):
        problems = []
        engine.capture.drain(problems.append)
        if problems:
            raise SuzuError(problems[0])

    def is_done(self, engine):
        """Messages arrive one by one, and whatever has not arrived still waits in the inbox."""
        archived, waiting = texts(engine), list(engine.store.folder.inbox.iterdir())
        assert archived == list(CHAT[: len(archived)])
        assert len(waiting) == len(CHAT) or len(archived) == len(CHAT)
        return len(archived) == len(CHAT)


class Maintenance:
    def prepare(self, engine):
        chat(engine, "s", *CHAT)

    def act(self, engine):
        maintain(engine, REPLY)

    def is_done(self, engine):
        claims = [memory for memory in ledger_of(engine.store.library("s")).all() if memory.is_claim]
        state = len(claims), engine.sessions.status("s").pending
        assert state in ((0, len(CHAT)), (2, 0))
        return bool(claims)


class Erasure:
    def prepare(self, engine):
        chat(engine, "s", *CHAT)
        maintain(engine, REPLY)
        engine.sessions.configure("s", {"persona": SECRET})
        engine.custody.backup()
        (engine.store.library("s").cache / "terms").write_text(SECRET, encoding="utf-8")

    def act(self, engine):
        engine.custody.forget("s", Target(matching=SECRET))

    def is_done(self, engine):
        places = {name.split("/")[0] for name in traces(engine.store.folder.root, SECRET)}
        assert places in (set(), {"backups", "cache", "libraries", "sessions"})
        assert texts(engine) == list(CHAT if places else CHAT[:2])
        assert "Keeps two tortoises" in stored(engine)
        return not places


class Restore:
    def prepare(self, engine):
        chat(engine, "s", "early")
        self.backup = engine.custody.backup(engine.store.folder.root.parent / "early.zip").path
        chat(engine, "s", "late")
        chat(engine, "new", "hello")
        engine.config.set({"userName": "Lin"})

    def act(self, engine):
        engine.custody.restore(self.backup)

    def is_done(self, engine):
        kept = bool(traces(engine.store.folder.backups, '"late"'))
        state = texts(engine), texts(engine, "new"), len(engine.store.sessions()), engine.config.get("userName"), kept
        assert state in ((["early", "late"], ["hello"], 2, "Lin", False), (["early"], [], 1, "User", True))
        return kept


@pytest.fixture(params=[Capture, Maintenance, Erasure, Restore])
def job(request, engine, monkeypatch):
    # Hundreds of runs: the real calls would only add waiting.
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    job = request.param()
    job.prepare(engine)
    return job


def check(job, data, clock, *, acknowledged):
    """It is all or nothing, it is all if it was acknowledged, and doing it again completes it exactly once."""
    with Engine(data, clock=clock) as engine:
        assert not engine.store.folder.stage.exists()
        if not job.is_done(engine):
            assert not acknowledged
            job.act(engine)
        engine.capture.drain()
        assert job.is_done(engine)
        chat(engine, "s")  # The next append is what moves a torn line aside.
        assert engine.custody.verify().findings == []
    shutil.rmtree(data)


def test_a_kill_or_a_power_cut_at_any_step_leaves_nothing_half_done(job, engine, tmp_path, clock):
    copies = []

    def stop_here(step, tear, acknowledged=False):
        tear()
        disk.copy_as_killed(killed := tmp_path / f"killed-at-{step}")
        copies.append((killed, acknowledged))
        if disk.copy_as_powered_off(off := tmp_path / f"off-at-{step}"):
            copies.append((off, acknowledged))

    with Disk(engine.store.folder.root, random.Random(7), stop_here).watching() as disk:
        job.act(engine)
    stop_here("end", lambda: None, acknowledged=True)
    assert disk.steps > 10
    for data, acknowledged in copies:
        check(job, data, clock, acknowledged=acknowledged)


def test_a_full_disk_at_any_step_is_an_error_that_loses_nothing(job, engine, tmp_path, clock):
    for failing in count(1):

        def fail(step, tear, failing=failing):
            if step == failing:
                tear()
                raise disk_full()

        data = shutil.copytree(engine.store.folder.root, tmp_path / f"full-at-{failing}")
        acknowledged = False
        disk = Disk(data, random.Random(failing), fail)
        with Engine(data, clock=clock) as copy, disk.watching(), suppress(OSError, SuzuError):
            job.act(copy)
            acknowledged = True
        check(job, data, clock, acknowledged=acknowledged)
        if disk.steps < failing:
            break
    assert acknowledged and failing > 10


def test_a_running_process_finishes_a_dead_ones_erasure_before_it_writes(engine, monkeypatch):
    chat(engine, "s", *CHAT)
    with monkeypatch.context() as patch, Engine(engine.store.folder.root) as dying, pytest.raises(SystemExit):
        patch.setattr("suzu_engine.store.journal.rename", lambda *paths: sys.exit(9))
        dying.custody.forget("s", Target(matching=SECRET))
    chat(engine, "s", "written afterwards")
    assert texts(engine) == [*CHAT[:2], "written afterwards"]
    assert traces(engine.store.folder.root, SECRET) == []
