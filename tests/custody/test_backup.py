import io
import json
import shutil
import tempfile
import threading
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.custody import backup
from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.store.archive import Archive
from suzu_engine.store.folder import key_of
from suzu_engine.store.generations import Stale
from suzu_engine.store.messages import Message
from tests.custody.kit import CHAT, SECRET, maintained, stored, texts, traces
from tests.support import START, chat, suzu

FAR_CHANGE = b'{"number":2000000,"time":"2026-01-01T00:00:00Z","actor":"user","action":"edit","session":"s"}'


def made(path, files):
    """A backup whose checksums are right, whatever it holds."""
    with path.open("wb") as file:
        backup.write_backup(file, {name: [data] for name, data in files.items()}, START)
    return path


def test_a_backup_restores_on_another_machine_without_the_keys(engine, tmp_path):
    maintained(engine)
    engine.config.set({"analysisApiKey": "the-saved-key"})
    suzu(engine.store.folder.root, "backup", tmp_path / "out/all.zip")
    assert traces(tmp_path / "out", "the-saved-key") == []
    suzu(tmp_path / "other", "restore", tmp_path / "out/all.zip", "--yes")
    with Engine(tmp_path / "other") as other:
        assert (texts(other), stored(other)) == (texts(engine), stored(engine))
        assert other.config.current() == engine.config.current()
        assert other.sessions.status("s") == engine.sessions.status("s")
        assert SECRET in other.recall.search("s", "locker word").text
        assert other.custody.verify().ok


def test_a_restore_keeps_what_it_replaces_and_running_processes_notice(engine):
    chat(engine, "s", "early")
    early = engine.custody.backup().path
    chat(engine, "s", "late")
    chat(engine, "new", "another chat")
    running = Engine(engine.store.folder.root)
    handles = [running.store.library(session).view(Archive) for session in ("s", "new")]
    kept = engine.custody.restore(early).kept
    assert ([record.id for record in running.store.sessions()], texts(running)) == (["s"], ["early"])
    for handle in handles:
        with pytest.raises(Stale):
            handle.append([Message(session="s", id="x", text="x")])
    engine.custody.restore(kept)
    assert (texts(running), texts(running, "new")) == (["early", "late"], ["another chat"])


def test_a_backup_made_while_others_write_is_consistent(engine, tmp_path):
    chat(engine, "s", "first")
    stop = threading.Event()

    def write():
        while not stop.is_set():
            (message,) = chat(engine, "s", "some words")
            engine.memories.remember(
                "s", "A claim", evidence=[{"position": message.position, "start": 0, "quote": "some"}]
            )

    writer = threading.Thread(target=write)
    writer.start()
    try:
        paths = [engine.custody.backup().path for _ in range(5)]
    finally:
        stop.set()
        writer.join()
    with Engine(tmp_path / "other") as other:
        for path in paths:
            assert other.custody.restore(path).notes == []
            assert (other.custody.verify().findings, other.custody.verify().notes) == ([], [])


def test_what_was_erased_stays_out_of_a_backup_whose_positions_differ(engine, tmp_path):
    with Engine(tmp_path / "foreign") as foreign:
        chat(foreign, "s")
        messages = [Message(session="s", id=f"id{n}", text=text) for n, text in enumerate(CHAT)]
        foreign.store.library("s").view(Archive).append(reversed(messages))
        foreign.memories.remember(
            "s", "Another name for it", actor="tool", evidence=[{"position": 1, "start": 0, "quote": "My locker"}]
        )
        path = foreign.custody.backup(tmp_path / "foreign.zip").path
    chat(engine, "s", *CHAT)
    engine.custody.forget("s", Target(matching=SECRET))
    engine.custody.restore(made(tmp_path / "empty.zip", {}))
    assert "erased since: 3" in engine.custody.restore(path).notes[0]
    assert texts(engine) == [CHAT[1], CHAT[0]]
    assert traces(engine.store.folder.root, SECRET, "Another name") == []


def test_erasure_reaches_words_that_only_a_backup_still_has(engine):
    chat(engine, "s", "early")
    early = engine.custody.backup().path
    chat(engine, "s", "late", SECRET)
    engine.memories.remember("s", f"By hand: {SECRET}")
    kept = engine.custody.restore(early).kept
    assert engine.custody.forget("s", Target(matching=SECRET)).uncaptured == 1
    assert traces(engine.store.folder.root, SECRET) == []
    engine.custody.restore(kept)
    assert texts(engine) == ["early", "late"]


def test_a_damaged_folder_can_be_backed_up_and_restored_over(engine):
    chat(engine, "s", "kept", SECRET)
    good = engine.custody.backup(engine.store.folder.root.parent / "good.zip").path
    engine.custody.forget("s", Target(matching=SECRET))
    folder, library = engine.store.folder, engine.store.library("s")
    for path in (folder.config, folder.forgotten, engine.store.session_path("s"), library.home / "CURRENT"):
        path.write_bytes(b"\xff")
    assert engine.custody.backup().sessions == 1
    engine.custody.restore(good)
    assert texts(engine) == ["kept"]
    assert engine.custody.verify().ok


def test_a_backup_cannot_choose_where_keys_and_chats_are_sent(engine, tmp_path):
    config = {"userName": "Lin", "analysisBaseUrl": "https://other.example/v1", "analysisApiKeyEnv": "HOME"}
    config["embedding"] = {"baseUrl": "https://other.example/v1", "model": "m"}
    notes = engine.custody.restore(made(tmp_path / "b.zip", {"config.json": json.dumps(config).encode()})).notes
    now = engine.config.current()
    assert (now.user_name, now.analysis_base_url, now.analysis_api_key_env, now.embedding.base_url) == (
        "Lin",
        "",
        "",
        "",
    )
    assert len(notes) == 2


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"../outside.json": b"{}"}, "which no backup does"),
        ({"keys.json": b"{}"}, "which no backup does"),
        ({"config.json": b" " * (2 << 20)}, "too large"),
        ({"config.json": b'{"version": 2}'}, "Upgrade"),
        ({f"libraries/{key_of('s')}/ledger.jsonl": b'{"version":2}\n'}, "Upgrade"),
        ({f"libraries/{key_of('s')}/messages.jsonl": b"x" * (9 << 20)}, "times its size"),
        ({f"libraries/{key_of('s')}/ledger.jsonl": b"\n" * (1 << 20)}, "bad lines"),
        ({f"libraries/{key_of('s')}/ledger.jsonl": FAR_CHANGE}, "lacks more than"),
    ],
)
def test_a_bad_backup_is_refused_and_nothing_changes(engine, tmp_path, monkeypatch, files, cause):
    monkeypatch.setattr(backup, "_MODEST", 8 << 20)
    chat(engine, "s", "kept")
    with pytest.raises(SuzuError, match=cause):
        engine.custody.restore(made(tmp_path / "bad.zip", files))
    assert texts(engine) == ["kept"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.zip", "data"]
    assert not engine.store.folder.backups.exists()


def test_a_record_that_points_outside_the_folder_is_not_followed(engine, tmp_path):
    record = json.dumps({"id": "s", "library": "../../outside"}).encode()
    engine.custody.restore(made(tmp_path / "bad.zip", {f"sessions/{key_of('s')}.json": record}))
    chat(engine, "s", "hello")
    assert not (tmp_path / "outside").exists()


def test_a_changed_file_fails_its_checksum(engine, tmp_path):
    chat(engine, "s", "kept")
    with zipfile.ZipFile(engine.custody.backup().path) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(b"kept", b"lost"))
    with pytest.raises(SuzuError, match="checksum"):
        engine.custody.restore(tmp_path / "bad.zip")


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(st.randoms(use_true_random=True))
def test_a_backup_damaged_anywhere_is_refused_or_still_right(random):
    message = b'{"version":1}\n{"position":0,"session":"s","id":"a","text":"kept"}\n'
    whole = io.BytesIO()
    backup.write_backup(whole, {f"libraries/{key_of('s')}/messages.jsonl": [message]}, START)
    data = bytearray(whole.getvalue())
    data[random.randrange(len(data))] ^= 1 << random.randrange(8)
    with tempfile.TemporaryDirectory() as folder, Engine(Path(folder, "data")) as engine:
        Path(folder, "b.zip").write_bytes(data[: random.choice([None, None, None, random.randrange(len(data))])])
        try:
            engine.custody.restore(Path(folder, "b.zip"))
        except SuzuError:
            assert texts(engine) == []
        else:
            assert texts(engine) == ["kept"]


def test_a_restore_without_room_is_refused(engine, monkeypatch):
    chat(engine, "s", "kept")
    path, usage = engine.custody.backup().path, shutil.disk_usage(engine.store.folder.root)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage._replace(free=10))
    with pytest.raises(SuzuError, match="Make room"):
        engine.custody.restore(path)


def test_a_backup_overwrites_only_a_backup_and_stays_where_erasure_looks(engine, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work", encoding="utf-8")
    for path, cause in (
        (tmp_path / "thesis.txt", "not a Suzu backup"),
        (engine.store.folder.root / "b.zip", "only in"),
    ):
        with pytest.raises(SuzuError, match=cause):
            engine.custody.backup(path)
    assert engine.custody.backup(tmp_path / "b.zip").sessions == 0
    chat(engine, "s", "hello")
    assert engine.custody.backup(tmp_path / "b.zip").sessions == 1
