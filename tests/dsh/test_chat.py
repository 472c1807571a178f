"""Switches, commands, persona, maintenance and compaction, by what the model is really sent."""

import json
import re

import pytest

from suzu_engine.capture.prompts import CHAT_TEMPLATE
from suzu_engine.errors import SuzuError
from tests.capture.logs import holders
from tests.dsh.model import Refuse, Say
from tests.dsh.rig import until
from tests.maintenance.scripted import claim, reply_text

SEARCH = "suzu_memory_search"
FILLER = "and so on, " * 400


@pytest.fixture(autouse=True)
def manual(dsh):
    """No background maintenance, unless a test asks for it."""
    dsh.engine.config.set({"automaticMaintenance": False, "compactionBatchCharacters": 0, "enabled": True})
    dsh.model.asides.clear()
    dsh.model.aside = lambda request: Say("A short note.")


def switched_on(dsh, session, **settings):
    dsh.engine.sessions.configure(session, {"onboarding": False, **settings})
    dsh.engine.sessions.enable(session)


def test_switches_apply_from_the_next_turn(dsh):
    before = dsh.say("switch", "one", "1")
    assert SEARCH not in before.tools
    assert not dsh.engine.sessions.status("switch").stored
    assert "taken in: 2" in dsh.command("switch", "/suzu-memory-on")
    assert SEARCH in dsh.say("switch", "two", "2").tools
    dsh.archived("switch", 4)
    dsh.engine.config.set({"enabled": False})
    assert SEARCH not in dsh.say("switch", "three", "3").tools
    assert "master switch is off" in dsh.command("switch", "/suzu-memory-status")
    assert dsh.engine.sessions.status("switch").messages == 4
    dsh.engine.config.set({"enabled": True})
    dsh.engine.sessions.configure("switch", {"companionTools": True})
    assert "memory_recall" in dsh.say("switch", "four", "4").tools
    assert dsh.archived("switch", 8) == ["one", "1", "two", "2", "three", "3", "four", "4"]
    dsh.command("switch", "/suzu-memory-off")
    after = dsh.say("switch", "five")
    assert (after.tools, after.prompt) == (before.tools, before.prompt)
    assert dsh.engine.sessions.status("switch").messages == 8


def test_a_persona_changes_nothing_else_and_no_other_session(dsh):
    switched_on(dsh, "persona")
    usual = dsh.say("persona", "Hello.").prompt
    seen = until(lambda: (found := dsh.engine.capture.prompts("persona")).compaction and found)
    assert seen.persona in usual
    assert seen.system == usual
    assert "checkpoint" in seen.compaction
    assert not dsh.model.asides
    persona = "你是小铃，{{model}} 和 {{nothing}} 只是文字。"
    dsh.engine.sessions.configure("persona", {"personaMode": "custom", "persona": persona})
    assert dsh.say("persona", "And now?").prompt == usual.replace(seen.persona, persona)
    assert dsh.say("no-persona", "Hello.").prompt == usual
    dsh.engine.sessions.configure("persona", {"personaMode": "dsh"})
    assert dsh.say("persona", "And now?").prompt == usual


def test_maintenance_borrows_the_model_without_thinking_and_without_secrets(dsh):
    switched_on(dsh, "work")
    dsh.say("work", "部署用 export DEMO_API_KEY=sk-fake0000aaaa1111.bbbb2222 就行")
    dsh.say("work", "I forgot my password again")
    dsh.model.aside = lambda request: Say(reply_text([claim("Forgets passwords", "forgot my password", 3)]))
    assert "1 new memory" in dsh.command("work", "/suzu-memory-maintain")
    [request] = dsh.model.asides
    assert (request["model"], request["thinking"]["type"]) == ("deepseek-flash", "disabled")
    assert request["max_tokens"] <= 32_768
    assert "DEMO_API_KEY=[secret] 就行" in request.text
    assert "I forgot my password again" in request.text
    assert dsh.engine.maintenance.spend(1, "work")[0].output == 9
    assert not holders(dsh.data, "fake0000")
    assert not holders(dsh.data, "bbbb2222")
    assert "fake0000" not in dsh.suzu("export", "--session", "work", "--format", "jsonl").stdout


def test_the_command_line_hands_maintenance_to_dsh_and_hears_of_an_empty_balance(dsh):
    switched_on(dsh, "handed")
    dsh.say("handed", "I keep two tortoises.")
    dsh.archived("handed", 2)
    dsh.model.aside = lambda request: Refuse(402, "Insufficient Balance")
    assert "balance is empty" in dsh.suzu("maintain", "--session", "handed", "--yes", check=False).stderr
    dsh.model.aside = lambda request: Say(reply_text([claim("Keeps two tortoises", "two tortoises")]))
    assert dsh.engine.maintenance.run("handed").memories == 1


def test_a_full_batch_and_the_tail_at_compaction_are_maintained_unasked(dsh):
    switched_on(dsh, "tail")
    dsh.engine.config.set({"automaticMaintenance": True})
    dsh.model.aside = lambda request: Say("A short note." if request.tools else reply_text([]))
    for _ in range(4):
        dsh.say("tail", FILLER)
    dsh.archived("tail", 8)
    until(lambda: 0 < dsh.engine.sessions.status("tail").pending < 8)
    dsh.command("tail", "/compact")
    until(lambda: dsh.engine.sessions.status("tail").pending == 0)


def test_forgetting_previews_confirms_and_adds_no_copy_to_the_log(dsh):
    switched_on(dsh, "secret")
    dsh.say("secret", "My locker word is plumquartz")
    logged = json.dumps(dsh.events("secret")).count("plumquartz")
    assert "No preview" in dsh.command("secret", "/suzu-memory-forget --confirm", "error")
    assert "To be erased: 1 message" in dsh.command("secret", "/suzu-memory-forget plumquartz")
    assert holders(dsh.data, "plumquartz")
    assert "DSH's own log" in dsh.command("secret", "/suzu-memory-forget --confirm")
    assert "plumquartz" not in dsh.command("secret", "/suzu-memory-status")
    assert json.dumps(dsh.events("secret")).count("plumquartz") == logged
    dsh.command("secret", "/suzu-memory-on")
    assert "plumquartz" not in dsh.call("secret", "What was it?", SEARCH, query="locker word")
    assert "plumquartz" not in dsh.suzu("status").stdout
    assert not holders(dsh.data, "plumquartz")


@pytest.mark.parametrize(
    ("settings", "instruction"),
    [
        ({}, "compaction engine"),
        ({"compactionMode": "chat"}, CHAT_TEMPLATE),
        ({"compactionMode": "custom", "compactionPrompt": "只写一句话。"}, "只写一句话。"),
    ],
    ids=["dsh", "chat", "custom"],
)
def test_a_summary_that_fits_keeps_the_cached_prefix(dsh, settings, instruction):
    session = f"whole-{len(settings)}"
    switched_on(dsh, session, **settings)
    turn = dsh.say(session, FILLER)
    assert "Compacted" in dsh.engine.capture.compact(session)
    [request] = dsh.model.asides
    assert instruction in request.text
    assert ("compaction engine" in request.text) == (not settings)
    assert (request["system"], request["tools"]) == (turn["system"], turn["tools"])
    assert request.text.startswith(turn.text)
    assert "A short note." in dsh.say(session, "Go on.").text


def test_a_long_chat_is_summarised_in_pieces_and_a_failure_changes_nothing(dsh):
    switched_on(dsh, "pieces", compactionMode="chat")
    dsh.engine.config.set({"compactionBatchCharacters": 5000})
    for number in range(3):
        dsh.say("pieces", f"@{number} {FILLER}")
    dsh.model.aside = lambda request: Refuse(500) if "@1" in request.text else Say("A note.")
    with pytest.raises(SuzuError, match=r"Nothing was compacted.*scripted refusal"):
        dsh.engine.capture.compact("pieces")
    assert dsh.say("pieces", "Still there?").text.count(FILLER.strip()) == 3
    dsh.model.aside = lambda request: Say(" ".join(re.findall(r"@\d", request.text)))
    dsh.suzu("compact", "--session", "pieces")
    after = dsh.say("pieces", "And now?").text
    assert "@0 @1 @2" in after
    assert FILLER.strip() not in after


def test_the_providers_overflow_leads_to_pieces(dsh):
    switched_on(dsh, "overflow")
    dsh.say("overflow", FILLER)
    dsh.model.aside = lambda request: Refuse(400, "maximum context length exceeded") if request.tools else Say("Split.")
    dsh.command("overflow", "/compact")
    assert "Split." in dsh.say("overflow", "Go on.").text


def test_a_policy_compacts_its_own_session_early_and_the_snapshot_comes_back(dsh):
    policy = {"enabled": True, "thresholdRatio": 0.05, "retainTokens": 5000, "maxTokens": 700}
    switched_on(dsh, "early", **{f"compaction.{name}": value for name, value in policy.items()})
    switched_on(dsh, "late")
    dsh.engine.memories.remember("early", "Promised to water the ferns", pinned=True)
    for session in ("early", "late"):
        for number in range(4):
            dsh.say(session, f"@{number} {FILLER * 12}")
    early, late = (dsh.say(session, "Go on.").text for session in ("early", "late"))
    assert re.findall(r"@\d", early) == ["@3"]
    assert early.count("water the ferns") == 1
    assert re.findall(r"@\d", late) == ["@0", "@1", "@2", "@3"]
    assert [request["max_tokens"] for request in dsh.model.asides] == [700]


def test_nothing_went_wrong_and_no_event_of_ours_is_in_a_log(dsh):
    switched_on(dsh, "last")
    assert "query" in dsh.call("last", "Search badly.", SEARCH, query=7)
    assert dsh.engine.capture.health().problems == ()
    for session in dsh.engine.sessions.in_dsh():
        assert not [event for event in dsh.events(session) if re.search("suzu|memory|plugin", event["type"])]
