import json

import pytest

from suzu_engine.cli import companion as commands
from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.knowledge.profile import CARDS, PORTRAIT, SINGLES
from tests.support import suzu


def texts(talk, part):
    return [card.text for card in talk.profile.parts[part]]


def update(talk, action, **arguments):
    return talk.tool("update_session_memory", action=action, **arguments)


def test_confirmed_stays_apart_from_observed_and_from_everyone_else(talk):
    talk.extracted("Is a nurse", category="identity")
    talk.extracted("Seems to work nights", category="habit", basis="observed")
    talk.extracted("Is a knight", category="identity", world="roleplay")
    talk.extracted("Fears dogs", category="disposition", subject="colleague")
    talk.extracted("Is called Suzu", category="identity", subject="assistant")
    talk.extracted("Likes oolong", category="preference")
    shown = {part: texts(talk, part) for part, cards in talk.profile.parts.items() if cards}
    assert shown == {
        "confirmed": ["Is a nurse"],
        "observed": ["Seems to work nights"],
        "identity": ["Is called Suzu"],
        "preference": ["Likes oolong"],
    }


def test_identity_and_repeated_facts_go_before_a_newer_detail(talk, engine, clock):
    talk.extracted("Is called Lin", category="identity")
    home = talk.extracted("Lives by the park", category="condition")
    talk.remember("Lives by the park", "by the park", id=home.id)
    clock.advance(days=1)
    talk.extracted("Has a blue dress", category="condition")
    assert texts(talk, "confirmed") == ["Is called Lin", "Lives by the park", "Has a blue dress"]


def test_limits_shape_the_view_and_drop_nothing(talk, engine):
    for number in range(30):
        talk.extracted(f"第{number:02}件" + "事" * 16, category="identity", basis="observed" if number % 2 else "said")
    for food in ("tea", "rice", "figs", "miso"):
        update(talk, "upsert_item", section="preferences", category=food, text=f"Likes {food}")
    assert [sum(map(len, texts(talk, part))) for part in PORTRAIT] == [200, 100]
    assert texts(talk, "preference") == ["Likes miso", "Likes figs", "Likes rice"]
    assert (talk.profile.beyond["preference"], len(engine.memories.find("s"))) == (1, 34)
    assert "Likes tea" in talk.search("tea")
    engine.config.set({"maxItemsPerSection": 4})
    assert texts(talk, "preference")[-1] == "Likes tea"


def test_a_correction_keeps_the_id_and_is_audited_as_the_tools(talk, engine):
    talk.say("I like oolong tea")
    saved = update(talk, "upsert_item", section="preferences", category="drink", text="Likes oolong")
    talk.say("No wait, I prefer coffee")
    assert update(talk, "upsert_item", section="preferences", category="Drink", text="Prefers coffee") == saved
    update(talk, "upsert_item", section="assistantInstructions", category="drink", text="Never offer wine")
    [card] = talk.json("get_session_memory")["preferences"]
    assert card == {"id": saved.split()[2].rstrip("."), "text": "Prefers coffee", "category": "drink"}
    assert [span.quote for span in talk.get(card["id"]).evidence] == ["No wait, I prefer coffee"]
    entry = engine.memories.audit("s")[1]
    assert (entry.change.actor, entry.edits[0].before.text) == ("tool", "Likes oolong")
    update(talk, "remove_item", item_id=card["id"])
    assert (texts(talk, "preference"), texts(talk, "requirement")) == ([], ["Never offer wine"])


def test_every_part_through_the_tools(talk):
    update(talk, "set_user_profile", confirmed="护士", inferred="常上夜班")
    update(talk, "set_user_profile", confirmed="儿科护士")
    update(talk, "set_relationship", role="学姐", mission="备考", guidance="多鼓励")
    update(talk, "remember_assistant_identity", text="助手叫小铃")
    update(talk, "set_roleplay_preset", text="灯塔看守人")
    seen = talk.json("get_session_memory")
    assert {name: [card["text"] for card in cards] for name, cards in seen["userProfile"].items()} == {
        "confirmed": ["儿科护士"],
        "inferred": ["常上夜班"],
    }
    assert seen["relationship"] == {"role": "学姐", "mission": "备考", "guidance": "多鼓励"}
    assert [card["text"] for card in seen["assistantIdentity"]] == ["助手叫小铃"]
    assert "灯塔看守人" in talk.turn("你好")

    update(talk, "set_roleplay_preset", enabled=False)
    assert talk.json("get_session_memory")["roleplayPreset"] == {"enabled": False, "text": "灯塔看守人"}
    assert "已不再成立" in talk.turn("你好")
    assert "灯塔" not in talk.preview("灯塔看守人").text
    update(talk, "clear_roleplay_preset")
    update(talk, "clear_relationship")
    seen = talk.json("get_session_memory")
    assert seen["roleplayPreset"] is seen["relationship"] is None


def test_what_is_told_in_role_play_is_no_real_fact(talk):
    update(talk, "set_roleplay_preset", text="We are pirates")
    talk.say("I lost my left eye at sea. (Really though, I have a dentist visit soon.)")
    played = talk.remember("Lost an eye", "lost my left eye")
    real = talk.remember("Has a dentist visit", "I have a dentist visit", roleplay=False)
    assert (played.world, real.world) == ("roleplay", "real")
    assert "(role-play) Lost an eye" in talk.preview("my eye").text


def test_continuity_keeps_what_is_left_out_and_resets_undoably(talk, engine):
    talk.tool("memory_continuity", base_persona="Calm", current_state="Just met")
    assert talk.json("memory_continuity", current_state="Friends", note="a year on") == {
        "base_persona": "Calm",
        "current_state": "Friends",
    }
    assert talk.ledger.changes[-1].reason == "a year on"
    assert talk.json("memory_continuity", reset=True) == {"base_persona": "", "current_state": ""}
    engine.memories.undo("s")
    assert talk.json("memory_continuity")["base_persona"] == "Calm"


def test_no_tool_overrides_what_the_user_wrote(talk, engine):
    engine.companion.edit_profile("s", {"persona": "Mine", "confirmed": "Mine", "mission": "Mine", "roleplay": "Mine"})
    card = engine.companion.set_card("s", "preference", "Mine", category="drink")
    before = talk.ledger.end
    for name, arguments in [
        ("memory_continuity", {"base_persona": "Theirs", "current_state": "New"}),
        ("memory_continuity", {"reset": True}),
        ("update_session_memory", {"action": "set_user_profile", "confirmed": "Theirs"}),
        ("update_session_memory", {"action": "clear_relationship"}),
        ("update_session_memory", {"action": "clear_roleplay_preset"}),
        ("update_session_memory", {"action": "remove_item", "item_id": card.id}),
        (
            "update_session_memory",
            {"action": "upsert_item", "section": "preferences", "category": "drink", "text": "x"},
        ),
    ]:
        with pytest.raises(SuzuError, match="only the user"):
            talk.tool(name, **arguments)
    assert talk.ledger.end == before


def test_an_editor_does_not_overwrite_what_changed_meanwhile(talk, engine):
    base = talk.profile
    update(talk, "set_relationship", mission="Theirs")
    with pytest.raises(Conflict):
        engine.companion.edit_profile("s", {"mission": "Mine"}, base=base)
    engine.companion.edit_profile("s", {"guidance": "Mine"}, base=base)
    assert (talk.profile.text("mission"), talk.profile.text("guidance")) == ("Theirs", "Mine")


def test_tool_writes_go_on_without_automatic_extraction(talk, engine):
    engine.config.set({"autoExtract": False})
    talk.say("I keep bees")
    assert talk.remember("Keeps bees", "I keep bees").status == "live"


def test_the_commands(tmp_path):
    assert (set(commands.TEXTS), commands.CARDS) == ({*SINGLES, *PORTRAIT}, CARDS)
    data = tmp_path / "data"
    suzu(data, "profile", "set", "--session", "a", "persona", "-", stdin="\ufeff温和\r\n直率\r\n")
    card = suzu(data, "profile", "set", "--session", "a", "preference", "爱喝茶", "--category", "饮品").stdout.strip()
    shown = json.loads(suzu(data, "profile", "show", "--session", "a", "--json").stdout)
    assert shown["preference"] == [{"id": card, "category": "饮品", "text": "爱喝茶", "byUser": True}]
    suzu(data, "profile", "clear", "--session", "a", card)
    suzu(data, "attach", "--session", "b", "--to", "a")
    snapshot = json.loads(suzu(data, "snapshot", "--session", "b", "--json").stdout)
    assert "温和 直率" in snapshot["text"]
    assert "爱喝茶" not in snapshot["text"]
    suzu(data, "detach", "--session", "b")
    assert suzu(data, "snapshot", "--session", "b").stdout == ""
    failed = suzu(data, "attach", "--session", "b", "--to", "typo", check=False)
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)
