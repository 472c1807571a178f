"""The snapshot, the tool sets and attaching, judged by what the real DSH sends to the model."""

import json
from itertools import pairwise

import pytest

from tests.dsh.model import Call, Say

MARK = "[Suzu memory]"
DEFAULT = {"suzu_memory_search", "memory_remember", "memory_forget"}
COMPANION = {"memory_recall", "memory_continuity", "memory_archive", "memory_status"}
PROFILE = {"get_session_memory", "update_session_memory"}
FILLER = "We also talked about the weather, at great length. " * 60


def on(dsh, session, **settings):
    dsh.engine.sessions.enable(session)
    dsh.engine.sessions.configure(session, settings)
    return session


def ours(request):
    return set(request.tools) & (DEFAULT | COMPANION | PROFILE)


@pytest.fixture(autouse=True)
def bystander(dsh, request):
    """A second session, on as well, that is told nothing of any test's and keeps its tools and prompt."""
    session = on(dsh, f"beside-{request.node.name}"[:60], onboarding=False)
    before = dsh.say(session, "Hello.")
    yield
    after = dsh.say(session, "Tell me about my cello, bees, locker word, lighthouse key, 灯塔 and 乌龙茶.")
    assert MARK not in after.text
    assert (ours(after), after["tools"], after.prompt) == (DEFAULT, before["tools"], before.prompt)


def test_the_snapshot_is_sent_once_corrected_and_restored_after_a_compaction_and_not_a_restart(dsh):
    session, engine = on(dsh, "snapshot"), dsh.engine
    engine.companion.edit_profile(session, {"persona": "Dry wit, {{never}} gushes", "confirmed": "A nurse"})
    promise = engine.memories.remember(session, "Call on Sundays", pinned=True)
    engine.memories.remember(session, "The user is learning the cello")
    preview = engine.companion.snapshot(session, "Good morning.").text
    first = dsh.say(session, "Good morning.")
    assert preview in first.newest
    assert all(text in preview for text in ("{{never}}", "A nurse", "Call on Sundays"))
    assert "cello" not in first.text
    assert "Sundays" not in first.prompt

    assert "learning the cello" in dsh.say(session, "My cello needs a string.").newest
    engine.memories.edit(session, promise.id, text="Call on Saturdays")
    assert f"[{promise.id}] Call on Saturdays" in dsh.say(session, FILLER).newest
    dsh.stop()
    dsh.start()
    resumed = dsh.say(session, "That cello again.")
    assert MARK not in resumed.newest
    assert resumed.text.count("A nurse") == 1

    dsh.model.aside = lambda request: Say("They chatted.")
    dsh.command(session, "/compact")
    restored = dsh.say(session, "Where were we?")
    assert "Sundays" not in restored.text
    assert [restored.text.count(text) for text in ("Dry wit", "A nurse", "Call on Saturdays")] == [1, 1, 1]
    assert MARK not in dsh.say(session, "Go on.").newest
    assert not any(MARK in text for text in dsh.archived(session, 12))

    engine.sessions.configure(session, {"snapshot": False})
    engine.memories.remember(session, "Allergic to walnuts", pinned=True)
    assert "walnuts" not in dsh.say(session, "And now?").text


def test_memory_writes_leave_the_prompt_the_tools_and_earlier_messages_byte_identical(dsh):
    session, start = on(dsh, "cache"), len(dsh.model.turns)
    for number in range(10):
        said = f"Hive {number} has a new queen."
        remember = Call("memory_remember", {"summary": f"Hive {number} was requeened", "source_excerpt": said})
        assert dsh.say(session, said, remember).tool_result.startswith("Remembered")
        dsh.engine.memories.remember(session, f"Promise number {number}", pinned=True)
    last = dsh.say(session, "That is all.")
    for before, after in pairwise(dsh.model.turns[start:]):
        earlier = after["messages"][: len(before["messages"])]
        assert json.dumps([after["system"], after["tools"], earlier]) == json.dumps(
            [before["system"], before["tools"], before["messages"]]
        )
    assert last.prompt == dsh.model.turns[start].prompt
    assert [last.text.count(f"Promise number {number}") for number in range(10)] == [1] * 10


def test_the_one_question_is_never_asked_again(dsh):
    session = on(dsh, "newcomer")
    assert "optional question" in dsh.say(session, "Hello.").newest
    assert MARK not in dsh.say(session, FILLER).newest
    dsh.model.aside = lambda request: Say("They chatted.")
    dsh.command(session, "/compact")
    assert MARK not in dsh.say(session, "Hello again.").text


def test_the_default_tools_remember_what_was_just_said_and_forget_it(dsh):
    session, said = on(dsh, "default"), "My locker word is plumquartz."
    assert "in no message" in dsh.call(session, "Hi.", "memory_remember", summary="A dentist", source_excerpt="I drill")
    assert "Bad arguments" in dsh.call(session, "Hi.", "suzu_memory_search", query=7)
    dsh.call(session, said, "memory_remember", summary="Locker word: plumquartz", source_excerpt=said, pinned=True)
    [memory] = dsh.engine.memories.find(session)
    assert memory.text in dsh.say(session, "Thanks.").newest
    dsh.call(session, "Forget it.", "memory_forget", id=memory.id, mode="delete")
    request = dsh.say(session, "What was it?", Call("suzu_memory_search", {"query": "locker word"}))
    assert f"bring up: {memory.id}" in request.text
    assert "plumquartz" not in request.tool_result
    assert ours(request) == DEFAULT


def test_the_companion_set(dsh):
    session = on(dsh, "companion")
    assert ours(dsh.say(session, "灯塔的钥匙在蓝色花盆下面。")) == DEFAULT
    dsh.suzu("config", "set", "--session", session, "companionTools", "true")
    dsh.call(session, "你好。", "memory_continuity", base_persona="温和直率", current_state="刚认识")
    request = dsh.say(session, "钥匙呢？", Call("memory_recall", {"cue": "灯塔的钥匙"}))
    assert ours(request) == DEFAULT | COMPANION
    assert "蓝色花盆" in request.tool_result
    assert "你的基础人格" in request.text
    assert json.loads(dsh.call(session, "状态？", "memory_status"))["snapshot_tokens"]["used"] > 0
    assert json.loads(dsh.call(session, "补一下。", "memory_archive", action="backfill")) == {"added": 0}
    dsh.call(session, "全部清掉。", "memory_archive", action="purge", all=True, reason="用户要求")
    assert "蓝色花盆" not in dsh.call(session, "还记得吗？", "memory_recall", cue="灯塔的钥匙")


def test_the_profile_set(dsh):
    session = on(dsh, "profile", profileTools=True)
    card = {"action": "upsert_item", "section": "preferences", "category": "饮品"}
    saved = dsh.say(session, "我爱喝乌龙茶。", Call("update_session_memory", card | {"text": "爱喝乌龙茶"}))
    corrected = dsh.say(session, "不对，是普洱。", Call("update_session_memory", card | {"text": "爱喝普洱"}))
    assert corrected.tool_result == saved.tool_result
    request = dsh.say(session, "你记得什么？", Call("get_session_memory", {}))
    [shown] = json.loads(request.tool_result)["preferences"]
    assert f"[{shown['id']}] 爱喝普洱" in request.text
    assert ours(request) == DEFAULT | PROFILE


def test_a_new_chat_meets_the_same_companion_until_it_is_detached(dsh):
    old, new = on(dsh, "old"), on(dsh, "new")
    dsh.say(old, "The lighthouse key is under the blue pot.")
    dsh.suzu("profile", "set", "--session", old, "persona", "Dry wit")
    dsh.suzu("attach", "--session", new, "--to", old)
    greeting = dsh.say(new, "I keep bees now.")
    assert "Dry wit" in greeting.newest
    assert "optional question" not in greeting.text
    assert "blue pot" in dsh.call(new, "Where is it?", "suzu_memory_search", query="lighthouse key")
    assert "keep bees" in dsh.call(old, "News?", "suzu_memory_search", query="bees")

    dsh.suzu("detach", "--session", new)
    assert "Withdrawn" in dsh.say(new, "Hello?").newest
    assert "blue pot" not in dsh.call(new, "Where is it?", "suzu_memory_search", query="lighthouse key")
    assert "keep bees" in dsh.call(new, "And me?", "suzu_memory_search", query="bees")
    assert "keep bees" not in dsh.call(old, "News?", "suzu_memory_search", query="bees")
