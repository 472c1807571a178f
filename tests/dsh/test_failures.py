"""A chat goes on whatever happens to memory, and memory catches up."""

import json
import threading

import psutil
import pytest

from tests.dsh.model import Say
from tests.dsh.rig import Dsh, has_ended, until
from tests.maintenance.scripted import reply_text

SEARCH = "suzu_memory_search"


@pytest.fixture
def dsh(tmp_path):
    with Dsh(tmp_path) as stopped:
        stopped.install().engine.sessions.enable("s")
        yield stopped


def test_a_code_page_half_an_emoji_and_a_dead_or_hung_engine_harm_no_chat(dsh):
    dsh.env["PYTHONIOENCODING"] = "gbk"
    dsh.start(hook_ms=1500)
    until(lambda: SEARCH in dsh.say("s", "Hello.").tools)
    dsh.say("s", "今天吃了𰻞𰻞面🍜", "好吃吗\ud83d")
    assert "今天吃了𰻞𰻞面🍜" in dsh.call("s", "吃了什么？", SEARCH, query="吃了 面🍜")
    assert "好吃吗\ufffd" in dsh.archived("s", 6)

    [engine] = dsh.engines()
    engine.suspend()
    try:
        usual = dsh.say("s", "While it hangs.")
        assert "not answering" in dsh.command("s", "/suzu-memory-status", "error")
        assert "not answering" in dsh.engine.capture.health().problems[0]
    finally:
        engine.kill()
    assert dsh.say("s", "While it is dead.").tools == usual.tools
    until(lambda: {"While it hangs.", "While it is dead."} <= set(dsh.archived("s", 0)))
    until(lambda: dsh.engine.capture.serving() and not dsh.engine.capture.health().problems)
    assert "While it hangs." in dsh.call("s", "Well?", SEARCH, query="hangs")


def test_without_an_engine_events_wait_and_status_says_why(dsh):
    dsh.start(settings={"python": str(dsh.root / "no-such-python")}, wait=False)
    dsh.engine.sessions.configure("s", {"personaMode": "custom", "persona": "You are a bard."})
    assert "You are a bard." in dsh.say("s", "and so on, " * 400).prompt
    assert "NOT switched off. Run `suzu disable s`" in dsh.command("s", "/suzu-memory-off", "error")
    dsh.command("s", "/compact")
    assert "ENOENT" in dsh.command("s", "/suzu-memory-status", "error")
    assert dsh.engine.capture.health().waiting == 2
    status = json.loads(dsh.suzu("status", "--json").stdout)
    assert "not capturing" in status["capture"]["problems"][0]
    assert status["sessions"][0]["messages"] == 2


def test_damaged_settings_change_no_prompt_and_are_no_problem_once_mended(dsh):
    dsh.engine.sessions.configure("s", {"personaMode": "custom", "persona": "You are a bard."})
    usual = dsh.start().say("s", "one", "ok")
    settings = dsh.engine.store.folder.config
    settings.write_text("{oops", encoding="utf-8")
    request = dsh.say("s", "and so on, " * 400, "ok")
    assert (request.prompt, request.tools) == (usual.prompt, usual.tools)
    assert any("config.json cannot be read" in problem for problem in dsh.engine.capture.health().problems)
    dsh.command("s", "/compact")
    settings.unlink()
    dsh.say("s", "three", "ok")
    assert len(dsh.archived("s", 6)) == 6
    assert not any("cannot be read" in problem for problem in dsh.engine.capture.health().problems)


def test_turns_that_the_shim_missed_are_reported_and_backfilled_once(dsh):
    dsh.start({"id": "suzu-memory", "disabled": True}, wait=False)
    for text in ("one", "two", "three"):
        dsh.say("s", text, "ok")
    dsh.stop()
    assert "not capturing" in dsh.suzu("status").stdout
    dsh.start()
    dsh.archived("s", 6)
    dsh.say("s", "four", "ok")
    assert dsh.archived("s", 8)[::2] == ["one", "two", "three", "four"]
    assert "not capturing" not in dsh.suzu("status").stdout


def test_killing_dsh_during_a_model_call_leaves_no_engine_and_no_lock(dsh):
    dsh.start()
    dsh.say("s", "I keep two tortoises.")
    dsh.archived("s", 2)
    released = threading.Event()
    dsh.model.aside = lambda request: released.wait(60) and Say(reply_text([]))
    dsh.engine.capture.request("maintain", "s")
    until(lambda: dsh.model.asides)
    [engine] = dsh.engines()
    psutil.Process(dsh.pid).kill()
    until(lambda: has_ended(engine.pid), 10)
    released.set()
    dsh.stop()
    dsh.start()
    dsh.say("s", "Still here.")
    assert "Maintained" in dsh.command("s", "/suzu-memory-maintain")
    assert dsh.engine.custody.verify().ok
