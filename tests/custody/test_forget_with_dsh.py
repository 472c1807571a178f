"""Erasure beside DSH's own logs, which keep the words and are read again by every backfill."""

import json
import shutil
import sys

import psutil
import pytest

from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from tests.custody.kit import CHAT, REPLY, SECRET, event, stored, texts, traces
from tests.maintenance.scripted import maintain
from tests.support import START

WORD = Target(matching=SECRET)


@pytest.fixture
def engine(engine, tmp_path, clock):
    with Engine(engine.store.folder.root, dsh_home=tmp_path / "dsh-home", clock=clock) as beside_dsh:
        yield beside_dsh


def log(engine, session, *said, parent=None, own=()):
    """Write a session's log. A fork repeats what was `said` in its parent, and goes on with its `own`."""
    header = {"type": "session", "version": 4, "id": session, "createdAt": 1000 * (START.timestamp() + 10**6)}
    lines = [header | ({"isSeeded": True, "parentSession": parent} if parent else {})]
    lines += [event(number, text) for number, text in enumerate(said)]
    lines += [{"type": "session/title", "data": {"title": text, "messageSeqs": [2]}} for text in said[2:3]]
    if parent:
        lines.append({"type": "session/end-seed", "seq": len(said), "data": {"inherited": True}})
        lines += [event(100 + number, text) for number, text in enumerate(own)]
    path = engine.dsh_home / "sessions/project" / session / "session.v4.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def begun(engine):
    path = log(engine, "s", *CHAT)
    engine.sessions.enable("s")
    maintain(engine, REPLY)
    return path


def test_a_forgotten_word_leaves_no_byte_and_backfill_after_a_restart_does_not_bring_it_back(engine):
    path, data = begun(engine), engine.store.folder.root
    engine.recall.search("s", "locker word", by_model=True)
    engine.graph.get("s")
    engine.companion.snapshot("s", "locker")
    assert SECRET in engine.sessions.status("s").title
    told = engine.custody.forget("s", WORD).describe(done=True)
    assert any(str(path) in line for line in told) and any("backups" in line for line in told)
    with Engine(data, dsh_home=engine.dsh_home) as restarted:
        assert restarted.capture.backfill("s") == 0
        assert SECRET not in restarted.sessions.status("s").title + restarted.recall.search("s", "locker word").text
    assert traces(data, SECRET, "locker word is") == []


def test_what_was_not_yet_captured_never_is(engine):
    begun(engine)
    engine.sessions.disable("s")
    log(engine, "s", *CHAT, "plumquartz again, while off", "harmless")
    assert engine.custody.forget("s", WORD).uncaptured == 1
    assert texts(engine) == list(CHAT[:2])
    log(engine, "s", *CHAT, "plumquartz again, while off", "harmless", "said anew: plumquartz")
    engine.sessions.enable("s")
    assert texts(engine) == [*CHAT[:2], "harmless", "said anew: plumquartz"]


@pytest.mark.parametrize("asked_in", ["s", "fork"])
def test_a_word_goes_from_a_fork_and_its_parent_and_stays_out_of_a_later_fork(engine, asked_in):
    begun(engine)
    log(engine, "fork", *CHAT, parent="s", own=["the fork says plumquartz", "the fork goes on"])
    engine.sessions.enable("fork")
    assert "The locker word is plumquartz" in stored(engine, "fork")
    assert engine.custody.forget(asked_in, WORD).sessions == sorted({"s", "fork"} - {asked_in})
    log(engine, "later", *CHAT, parent="fork")
    engine.sessions.enable("later")
    assert traces(engine.store.folder.root, SECRET, "locker") == []
    assert texts(engine, "fork") == [*CHAT[:2], "the fork goes on"]
    assert engine.custody.verify().ok


@pytest.mark.parametrize(("session", "parent", "fork"), [("fork", CHAT, ()), ("s", (), ("its own",))])
def test_a_whole_session_takes_what_its_forks_inherited_and_never_its_parent(engine, session, parent, fork):
    begun(engine)
    engine.memories.remember("s", "By hand")
    log(engine, "fork", *CHAT, parent="s", own=["its own"])
    engine.sessions.enable("fork")
    assert "By hand" in stored(engine, "fork")
    engine.custody.forget(session, Target(everything=True))
    engine.capture.backfill("fork")
    assert (texts(engine), texts(engine, "fork")) == (list(parent), list(fork))
    assert ("By hand" in stored(engine), stored(engine, "fork")) == (bool(parent), {})
    assert engine.custody.verify().ok


def test_sessions_that_dsh_no_longer_has_are_listed_until_kept_or_erased(engine):
    for session in ("alive", "keep", "erase", "companion"):
        path = log(engine, session, f"hello from {session}")
        engine.sessions.enable(session)
        if session != "alive":
            shutil.rmtree(path.parent)
    engine.companion.attach("alive", "companion")
    engine.sessions.enable("not begun")
    assert {status.id for status in engine.custody.orphans()} == {"keep", "erase"}
    engine.custody.keep("keep")
    engine.custody.forget("erase", Target(everything=True))
    assert engine.custody.orphans() == []


@pytest.mark.skipif(sys.platform == "darwin", reason="psutil lists no mapped files there")
def test_nothing_is_open_or_mapped_when_it_is_deleted_as_windows_needs(engine, monkeypatch):
    begun(engine)
    engine.recall.search("s", "locker word")
    engine.graph.get("s")
    held, rmtree = [], shutil.rmtree

    def watched(path, **options):
        process = psutil.Process()
        held.extend(file.path for file in (*process.open_files(), *process.memory_maps()) if str(path) in file.path)
        rmtree(path, **options)

    monkeypatch.setattr(shutil, "rmtree", watched)
    engine.custody.forget("s", WORD)
    assert held == []
