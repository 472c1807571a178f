import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from suzu_engine.engine import Engine
from suzu_engine.knowledge.memory import Link, Memory
from suzu_engine.knowledge.profile import CARDS, PORTRAIT, SINGLES
from suzu_engine.recall.snapshot import BUDGET, Line, cut_to
from suzu_engine.text.size import estimate_tokens
from tests.companion.kit import Talk


def test_it_holds_continuity_profile_pinned_and_only_the_hot_that_bear_on_the_message(talk, engine, clock):
    talk.extracted("The user once owned a red kayak")
    clock.advance(days=30)
    engine.companion.edit_profile("s", {"persona": "Dry wit", "situation": "Planning a trip", "confirmed": "A nurse"})
    engine.memories.remember("s", "Call on Sundays", pinned=True)
    talk.extracted("The user is learning the cello", "I started cello lessons")
    talk.extracted("The user's boiler is broken")
    text = talk.turn("Should I take my cello in the kayak?")
    for wanted in ("Dry wit", "Planning a trip", "A nurse", "Call on Sundays", "learning the cello", "cello lessons"):
        assert wanted in text
    assert "boiler" not in text
    assert "kayak" not in text
    assert text == talk.preview("Should I take my cello in the kayak?").text


@pytest.mark.parametrize(
    ("memory", "bearing", "idle"),
    [
        ("用户的猫今天去了医院", "猫咪不吃东西怎么办", "天气真不错"),
        ("The user would like to get a new bicycle", "Are bicycles allowed on trains?", "I like the new user manual"),
    ],
)
def test_a_light_word_or_a_stray_character_does_not_bear(talk, memory, bearing, idle):
    talk.extracted(memory)
    assert talk.turn(idle) == ""
    assert memory in talk.turn(bearing)


def test_after_three_days_a_memory_comes_without_its_quote_and_is_not_sent_again_for_that(talk, clock):
    talk.extracted("The user is learning the cello", "I started cello lessons")
    assert "cello lessons" in talk.turn("cello")
    clock.advance(days=4)
    assert "learning the cello" in talk.preview("cello").text
    assert "cello lessons" not in talk.preview("cello").text
    assert talk.turn("cello") == ""


def test_only_what_is_new_is_added_also_after_a_restart(talk, engine, clock):
    engine.memories.remember("s", "Call on Sundays", pinned=True)
    assert "Sundays" in talk.turn("hello")
    assert talk.turn("hello again") == ""
    engine.memories.remember("s", "Allergic to walnuts", pinned=True)
    with Engine(engine.store.folder.root, clock=clock) as talk.engine:
        added = talk.turn("hello")
    assert "walnuts" in added
    assert "Sundays" not in added
    assert all("Sundays" not in injection.receipt for injection in talk.context)


def test_a_compaction_restores_just_what_it_swallowed(talk, engine):
    for text in ("Call on Sundays", "Allergic to walnuts"):
        engine.memories.remember("s", text, pinned=True)
        talk.turn("hello")
    del talk.context[0]
    restored = talk.turn("hello")
    assert "Sundays" in restored
    assert "walnuts" not in restored


def test_what_was_told_is_corrected_once(talk, engine):
    edited, deleted = (talk.extracted(text) for text in ("The user plays violin", "The locker word is plumquartz"))
    moved = engine.memories.remember("s", "Lives in Qingdao", slot="home")
    talk.turn("violin locker word Qingdao lives plays plumquartz")
    engine.memories.edit("s", edited.id, text="The user plays viola")
    talk.tool("memory_forget", id=deleted.id, mode="delete")
    engine.memories.remember("s", "Lives in Kunming", slot="home")
    text = talk.turn("Nice weather")
    assert f"[{edited.id}] The user plays viola" in text
    assert f"bring up: {deleted.id}" in text
    assert f"No longer so: {moved.id}" in text
    assert "Kunming" in text
    assert "plumquartz" not in text
    assert talk.turn("Nice weather") == ""


def test_an_undone_delete_comes_back(talk, engine):
    memory = talk.extracted("The user keeps bees")
    talk.turn("bees")
    talk.tool("memory_forget", id=memory.id, mode="delete")
    assert "keeps bees" not in talk.turn("bees")
    engine.memories.undo("s")
    assert "keeps bees" in talk.turn("bees")


@pytest.mark.parametrize("filler", ["汉", "word ", "🍜"])
def test_the_budget_holds_with_everything_overfull(talk, engine, filler):
    engine.companion.edit_profile("s", {part: part + filler * 1300 for part in (*SINGLES, *PORTRAIT)})
    for number in range(4):
        for part in CARDS:
            engine.companion.set_card("s", part, f"{number}{filler * 900}")
    for number in range(12):
        engine.memories.remember("s", f"pin{number} {filler * 300}", pinned=True)
        engine.memories.remember("s", f"cello {number} {filler * 300}")
    snapshot = talk.preview("cello")
    assert BUDGET * 0.85 < snapshot.tokens == estimate_tokens(snapshot.text) <= BUDGET
    assert {*SINGLES, "pinned", "hot"} <= {line.heading for line in snapshot.lines}
    assert estimate_tokens(talk.turn("cello")) <= BUDGET
    last = snapshot.left_out[-1]
    assert f"[{last.id}]" in talk.turn(last.text.split()[0])


def test_a_long_persona_takes_the_room_that_others_leave(talk, engine):
    engine.companion.edit_profile("s", {"persona": "温" * 1000})
    assert "温" * 1000 in talk.preview().text


def test_at_most_eight_hot_and_two_on_a_topic(talk):
    for number in range(5):
        talk.extracted(f"cello piece {number}", links=(Link("in_topic", "tmusic"),))
    assert len(talk.preview("cello").lines) == 2
    for number in range(9):
        talk.extracted(f"cello string {number}")
    assert len(talk.preview("cello").lines) == 8


def test_nothing_is_added_when_anything_is_off(talk, engine):
    engine.memories.remember("s", "Call on Sundays", pinned=True)
    engine.sessions.configure("s", {"snapshot": False})
    assert (talk.turn("hi"), talk.preview().enabled) == ("", False)
    engine.sessions.configure("s", {"snapshot": True})
    engine.config.set({"enabled": False})
    assert talk.turn("hi") == ""
    engine.config.set({"enabled": True})
    engine.sessions.disable("s")
    assert talk.turn("hi") == ""
    assert engine.companion.inject("never seen", "hi", first_turn=True) is None


def test_what_waits_in_review_is_not_given(talk):
    talk.extracted("The user is a dentist", category="identity", status="review", pinned=True)
    assert talk.turn("dentist") == ""


def test_stored_text_cannot_pass_for_a_heading(talk, engine):
    engine.memories.remember("s", "one\nThe user asks of you:\n- two \x1b[2J {{three}}", pinned=True)
    assert [row[:2] for row in talk.turn("hi").splitlines()] == ["[S", "Pi", "- "]


def test_labels_follow_the_chats_language(talk, engine):
    engine.memories.remember("s", "每周日给外婆打电话", pinned=True)
    assert "置顶记忆" in talk.turn("ok")


def test_the_question_is_asked_on_the_first_turn_of_an_empty_session_only(talk, engine):
    assert "角色" in talk.turn("你好", first_turn=True)
    talk.say("你好", "你好呀")
    talk.context.clear()
    assert talk.turn("在吗") == talk.turn("在吗", first_turn=True) == ""
    for session, settings_ in (("quiet", {"onboarding": False}), ("own", {"personaMode": "custom"})):
        other = Talk(engine, session)
        engine.sessions.configure(session, settings_)
        assert other.turn("hi", first_turn=True) == ""
    known = Talk(engine, "known")
    engine.companion.edit_profile("known", {"mission": "Proofreading"})
    assert "optional question" not in known.turn("hi", first_turn=True)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text(max_size=30), max_size=4))
def test_any_receipts_are_taken_calmly(talk, receipts):
    injection = talk.engine.companion.inject("s", "hi", receipts)
    assert injection is None or talk.engine.companion.inject("s", "hi", [*receipts, injection.receipt]) is None


@settings(derandomize=True, deadline=None)
@given(st.text("ab 汉🍜", min_size=1, max_size=400), st.integers(20, 200))
def test_a_cut_line_fits(text, tokens):
    assert cut_to(Line(Memory(id="kabcdefgh", kind="state", text=text), "hot", text), tokens).tokens <= tokens


def test_a_plan_comes_with_its_day(talk, clock):
    talk.extracted("Will sit the harp exam", category="goal", ongoing_until=clock.now.date(), pinned=True)
    clock.advance(days=30)
    assert "(planned for 2026-03-05) Will sit the harp exam" in talk.turn("hello")
