"""From install to uninstall, in the real DSH."""

import json

import pytest

from tests.dsh.model import REASONING, Say
from tests.dsh.rig import Dsh

SEARCH = "suzu_memory_search"
CHINESE = "我外婆家的狸花猫叫芝麻糖，它最爱趴在缝纫机上。"
ENGLISH = "The spare key to the boathouse is behind the third lantern."
FILLER = "We also talked about the weather, at great length. " * 40


@pytest.mark.parametrize("profile", ["sdk", "web"])
def test_a_detail_outlives_compaction_and_restart_and_the_chats_outlive_suzu(tmp_path, profile):
    with Dsh(tmp_path, profile) as dsh:
        dsh.install()
        dsh.suzu("enable", "first")
        dsh.start()
        assert SEARCH in dsh.say("first", CHINESE, "好可爱。").tools
        dsh.say("first", ENGLISH, "Noted.")
        dsh.say("first", FILLER, "Quite.")
        dsh.model.aside = lambda request: Say("They chatted.")
        dsh.command("first", "/compact")
        assert dsh.archived("first", 6) == [CHINESE, "好可爱。", ENGLISH, "Noted.", FILLER, "Quite."]
        dsh.stop()

        dsh.start()
        assert "芝麻糖" not in dsh.say("first", "I am back.").text
        assert CHINESE in dsh.call("first", "那只猫叫什么？", SEARCH, query="外婆 猫")
        assert ENGLISH in dsh.call("first", "Where is the key?", SEARCH, query="boathouse key")

        request = dsh.say("second", "Hello.")
        assert SEARCH not in request.tools
        assert "suzu" not in json.dumps(request).lower().replace(str(tmp_path).lower(), "")
        dsh.command("second", "/suzu-memory-on")
        found = dsh.call("second", "Where is the key?", SEARCH, query="boathouse key 外婆 猫")
        assert "lantern" not in found
        assert "芝麻糖" not in found

        status = json.loads(dsh.suzu("status", "--json").stdout)
        assert {session["id"] for session in status["sessions"]} == {"first", "second"}
        assert all(session["title"] and not session["problem"] for session in status["sessions"])
        assert status["capture"]["engineRunning"]
        assert not status["capture"]["problems"]
        assert "FAIL" not in dsh.suzu("doctor").stdout
        stored = b"".join(path.read_bytes() for path in dsh.data.glob("libraries/*/*/messages.jsonl"))
        assert REASONING.encode() not in stored
        assert b"They chatted" not in stored
        dsh.stop()

        dsh.suzu("uninstall")
        dsh.start()
        for session in ("first", "second"):
            assert SEARCH not in dsh.say(session, "Still here?").tools
            assert not [event for event in dsh.events(session) if "suzu" in event["type"]]
        assert ENGLISH in dsh.suzu("search", "--session", "first", "boathouse").stdout
