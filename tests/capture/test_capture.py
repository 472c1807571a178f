import json
import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.capture import events, requests
from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from tests.capture.logs import Log, drop, holders, human, reply, texts, title
from tests.support import chat, suzu


@pytest.mark.parametrize("plain", [False, True])
def test_only_what_was_said_is_backfilled(engine, home, plain):
    Log(home, "s", plain=plain).add(
        human("你好\u2028there"),
        human("the time is noon", kind="time-context"),
        human("a summary", kind="compact-checkpoint", surfaceOp={"op": "replace", "startSeq": 0, "endSeq": 1}),
        {"type": "assistant/attempt", "data": {"stream": ["user/message"]}},
        {"type": "tool/result", "data": {"message": {"content": [{"type": "text", "text": "found"}]}}},
        reply(" "),
        reply("Hello."),
    )
    assert engine.sessions.enable("s") == 2
    assert texts(engine, "s") == ["你好\u2028there", "Hello."]


def test_a_subagent_is_neither_listed_nor_captured(engine, home):
    Log(home, "child", origin="subagent", parentSession="s").turns("Do this for me.")
    assert engine.sessions.all() == []
    assert engine.sessions.enable("child") == 0


def test_gaps_close_in_the_order_of_the_chat_and_nothing_is_stored_twice(engine, home):
    log = Log(home, "s").turns("one")
    engine.sessions.enable("s")
    engine.sessions.disable("s")
    log.turns("two", "three")
    drop(engine, "s", log.events[2])
    assert engine.capture.drain() == set()
    assert engine.capture.backfill("s") == 0
    engine.store.update_session("s", lambda record: type(record)("s", enabled=True))
    for event in (log.events[4], log.events[4], log.events[0]):
        drop(engine, "s", event)
    assert engine.capture.drain() == {"s"}
    assert engine.capture.behind() == ["s"]
    assert engine.capture.backfill("s") == 3
    assert texts(engine, "s")[::2] == ["one", "two", "three"]
    assert engine.capture.behind() == []
    assert not list(engine.store.folder.inbox.iterdir())


def test_the_master_switch_stops_capture(engine, home):
    log = Log(home, "s").turns("one")
    engine.config.set({"enabled": False})
    engine.sessions.enable("s")
    drop(engine, "s", log.events[0])
    assert engine.capture.drain() == set()
    assert engine.sessions.status("s").messages == 0


def test_similar_ids_share_nothing(engine, home):
    said = {"story": "the lighthouse key is under the blue pot", "story1": "hello", "Story": "good day"}
    for session, text in said.items():
        engine.sessions.enable(session)
        drop(engine, session, Log(home, session).turns(text).events[0])
    engine.capture.drain()
    for session, text in said.items():
        engine.capture.backfill(session)
        assert texts(engine, session) == [text, "I see."]
        assert ("blue pot" in engine.recall.search(session, "lighthouse key").text) == (session == "story")
    names = [path.name for path in engine.store.folder.libraries.iterdir()]
    assert len({name.lower() for name in names}) == 3


def test_a_half_written_frame_is_read_when_it_is_whole(engine, home):
    log = Log(home, "s").turns("one", "two")
    whole = log.path.read_bytes()
    log.path.write_bytes(whole[:-9])
    assert engine.sessions.enable("s") == 2
    log.path.write_bytes(whole)
    assert engine.capture.backfill("s") == 2
    assert engine.sessions.status("s").problem == ""


def test_a_damaged_log_is_named_and_what_precedes_the_damage_is_kept(engine, home):
    log = Log(home, "s").turns("one")
    with log.path.open("ab") as file:
        file.write(b"not zstd at all")
    with pytest.raises(SuzuError, match="damaged"):
        engine.sessions.enable("s")
    assert engine.sessions.status("s").enabled
    assert texts(engine, "s") == ["one", "I see."]


@pytest.mark.parametrize(("version", "fix"), [(3, "Open the chat in DSH"), (5, "Upgrade Suzu")])
def test_a_log_of_another_format_is_named(engine, home, version, fix):
    Log(home, "s", version=version).turns("one")
    done = suzu(engine.store.folder.root, "enable", "s", check=False)
    assert done.returncode == 1
    assert f"format {version}" in done.stderr
    assert fix in engine.sessions.status("s").problem


def test_the_highest_format_in_a_folder_counts(engine, home):
    Log(home, "s", version=3).turns("old")
    Log(home, "s").turns("converted")
    engine.sessions.enable("s")
    assert texts(engine, "s")[0] == "converted"


def test_a_text_too_long_for_one_message_is_kept_in_parts(engine, home, monkeypatch):
    monkeypatch.setattr(events, "MAX_MESSAGE_CHARACTERS", 40)
    Log(home, "s").add(human("x " * 15 + "sk-fake0000aaaa1111bbbb2222" + " y" * 20))
    assert engine.sessions.enable("s") == 2
    assert "".join(texts(engine, "s")) == "x " * 15 + "[secret]" + " y" * 20


def test_a_bad_inbox_file_is_set_aside_without_its_secrets_and_blocks_nothing(engine, home):
    engine.sessions.enable("s")
    drop(engine, "s", {"type": "user/message", "data": "sk-fake0000aaaa1111"})
    drop(engine, "s", {}).write_bytes(b"\xff{")
    newer = drop(engine, "s", {}, version=2)
    drop(engine, "s", Log(home, "s").turns("fine").events[0])
    abandoned = engine.store.folder.inbox / "left.json.tmp"
    abandoned.write_text("half", encoding="utf-8")
    os.utime(abandoned, (0, 0))
    failures = []
    engine.capture.drain(failures.append)
    assert texts(engine, "s") == ["fine"]
    assert engine.capture.health().set_aside == 2
    assert list(engine.store.folder.inbox.iterdir()) == [newer]
    assert "Upgrade Suzu" in failures[0]
    assert not holders(engine.store.folder.root, "fake0000")


def test_a_damaged_session_keeps_its_events_and_hides_no_other(engine, home):
    for session in ("good", "bad"):
        engine.sessions.enable(session)
        drop(engine, session, Log(home, session).add(human("hello")).events[0])
    chat(engine, "broken", "text")
    engine.store.session_path("bad").write_text("{", encoding="utf-8")
    (engine.store.library("broken").home / "CURRENT").write_text("?", encoding="utf-8")
    listed = {s["id"]: s for s in json.loads(suzu(engine.store.folder.root, "status", "--json").stdout)["sessions"]}
    assert (listed["good"]["messages"], listed["good"]["problem"]) == (1, "")
    assert "damaged" in listed["bad"]["problem"]
    assert "damaged" in listed["broken"]["problem"]
    assert engine.capture.health().waiting == 1


def test_titles_follow_the_log_and_are_never_stored(engine, home):
    log = Log(home, "s").add(human("x"), title("梅子酒 plumquartz"))
    assert [status.title for status in engine.sessions.all()] == ["梅子酒 plumquartz"]
    assert not holders(engine.store.folder.root, "plumquartz")
    log.add(title("\x1b[2Jkey sk-fake0000aaaa1111"))
    assert [status.title for status in engine.sessions.all()] == ["\x1b[2Jkey [secret]"]
    assert "\x1b" not in suzu(engine.store.folder.root, "status").stdout


def test_the_list_follows_every_change_and_opens_no_library(engine, home):
    chat(engine, "s", "one")
    with Engine(engine.store.folder.root) as watcher:
        opened = watcher.store.library("s")
        for number in range(10):
            chat(engine, f"other{number}", "text")

        def seen():
            return next((s.enabled, s.messages, s.memories) for s in watcher.sessions.all() if s.id == "s")

        assert seen() == (False, 1, 0)
        chat(engine, "s", "two")
        assert seen() == (False, 2, 0)
        engine.memories.remember("s", "A fact.")
        assert seen() == (False, 2, 1)
        engine.sessions.enable("s")
        assert seen() == (True, 2, 1)
        assert watcher.store.library("s") is opened
        engine.custody.forget("s", Target(matching="two"))
        assert seen() == (True, 1, 1)


def test_erased_words_return_by_no_road(engine, home):
    log = Log(home, "s").add(human("hello"), title("plumquartz"), human("My locker word is plumquartz"))
    engine.sessions.enable("s")
    log.fork("fork", 3).fork("grandchild", 4)
    engine.custody.forget("s", Target(matching="plumquartz"))
    drop(engine, "s", log.events[2])
    engine.capture.drain()
    for session in ("s", "grandchild", "fork"):
        engine.sessions.enable(session)
        assert texts(engine, session) == ["hello"]
    assert [(status.title, status.problem) for status in engine.sessions.all()] == [("", "")] * 3
    assert not holders(engine.store.folder.root, "plumquartz")


def test_a_mistyped_id_is_not_reported_as_switched_off(engine):
    assert "no session" in suzu(engine.store.folder.root, "disable", "typo", check=False).stderr


def test_a_request_needs_dsh_and_a_stale_one_is_never_run(engine, monkeypatch):
    with pytest.raises(SuzuError, match="DSH to be running"):
        engine.capture.compact("s")
    request = requests.ask(engine.store.folder, "maintain", "s")
    assert engine.capture.outcome(request).state == "waiting"
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert list(requests.take(engine.store.folder, 1)) == []
    assert engine.capture.outcome(request).state == "failed"


def test_a_request_fails_when_its_engine_is_gone(engine):
    request = requests.ask(engine.store.folder, "maintain", "s")
    assert len(list(requests.take(engine.store.folder, 1))) == 1
    with pytest.raises(SuzuError, match="stopped"):
        engine.capture.wait(request)


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.text(min_size=1).map(lambda text: f"a {text}"), min_size=1, max_size=6), st.floats(0, 1))
def test_a_log_read_in_two_goes_gives_the_same_as_in_one(tmp_path_factory, said, share):
    root = tmp_path_factory.mktemp("log")
    log = Log(root, "s").turns(*said)
    whole = log.path.read_bytes()
    with Engine(root / "data", dsh_home=root) as engine:
        log.path.write_bytes(whole[: int(len(whole) * share)])
        engine.sessions.enable("s")
        log.path.write_bytes(whole)
        engine.capture.backfill("s")
        assert texts(engine, "s")[::2] == said
