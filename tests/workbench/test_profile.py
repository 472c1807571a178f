"""The Profile tab, on the sample profile's English session."""

import pytest

from suzu_engine.capture import prompts
from suzu_engine.engine import Engine
from suzu_engine.host.tools import TOOLS
from suzu_tui.locales import strings_of
from tests.support import chat
from tests.workbench.driver import workbench
from tests.workbench.scenes import sample

S = "evenings"
WIDE = (200, 50)


@pytest.fixture
def engine():
    with sample() as engine:
        yield engine


def page(number):
    return "5", *["right"] * number


async def write(ui, text):
    await ui.press("e")
    await ui.paste(text)
    await ui.press("ctrl+s")


async def test_what_is_known_is_by_category_with_the_former_and_the_observed_apart(engine):
    async with workbench(engine, "5", size=WIDE) as ui:
        await ui.see("Identity ─", "○ Maya is a nurse on the children's ward", "  former", "Only observed:")
        assert "lighthouse" not in ui.text and "Wren" not in ui.text
        await ui.press("f")
        assert "  former" not in ui.text
        await ui.press("e")
        await ui.paste(" Infirmary")
        await ui.press("enter")
        await ui.see("● Maya is a senior nurse at Leeds General Infirmary")


async def test_a_card_is_corrected_under_its_id_added_and_removed(engine):
    first = engine.companion.profile(S).parts["preference"][0].memory
    async with workbench(engine, *page(1), "enter") as ui:
        await ui.paste(" or milk")
        await ui.press("enter")
        assert engine.memories.get(S, first.id).text == first.text + " or milk"
        await ui.press("n")
        await ui.paste("No emoji")
        await ui.press("down", "right", "enter")
        assert engine.companion.profile(S).parts["requirement"][0].text == "No emoji"
        await ui.press("r")
        assert len(engine.companion.profile(S).parts["requirement"]) == 1
        for drink in ("cocoa", "cider"):
            engine.companion.set_card(S, "preference", f"Maya likes {drink}")
        await ui.see("Preferences: 1 more")


async def test_a_draft_outlives_pages_tabs_and_sessions_and_goes_to_its_own_session(engine):
    async with workbench(engine, *page(2), "j", "j") as ui:
        await write(ui, "Be brief")
        await ui.see("1 unsaved", "Continuity*")
        await ui.press("right", "left", "1", "5", "}")
        assert "Be brief" not in ui.text
        await ui.press("{")
        await ui.see("Be brief", "1 unsaved")
        await ui.press("ctrl+s")
    assert [engine.companion.profile(each).text("guidance") for each in (S, "xiaoling")] == ["Be brief", ""]


async def test_a_clashing_save_keeps_the_draft(engine):
    async with workbench(engine, *page(2)) as ui:
        await write(ui, ", daily")
        engine.companion.edit_profile(S, {"relationship": "Rivals"})
        await ui.press("ctrl+s")
        await ui.see("Changed elsewhere")
        assert engine.companion.profile(S).text("relationship") == "Rivals"
        await ui.press("y", "ctrl+s")
    assert engine.companion.profile(S).text("relationship").endswith("over with, daily")


async def test_a_role_play_preset_is_saved_as_the_form_shows_it(engine):
    async with workbench(engine, *page(2), "j", "j", "j") as ui:
        await write(ui, "You are a pirate")
        await ui.press("ctrl+s")
        assert not engine.companion.profile(S).roleplay_on
        await ui.see("Switched off")
        await ui.press("j", "space", "ctrl+s")
    assert "You are a pirate" in engine.companion.snapshot(S).text


async def test_tiers_are_changed_by_key(engine):
    hot = engine.companion.tiers(S).hot[1].memory
    async with workbench(engine, *page(3), "j", "j", "j", size=WIDE) as ui:
        await ui.see("2 pinned · 5 hot", "detail · 1 mention ━")
        await ui.press("O")
        await ui.paste("2027-03-31")
        await ui.press("enter")
        assert str(engine.memories.get(S, hot.id).ongoing_until) == "2027-03-31"
        await ui.press("p")
        await ui.see("3 pinned · 4 hot")
        await ui.press("R")
        await ui.see("2 pinned · 4 hot", "Recall-only: never")
    assert engine.memories.get(S, hot.id).recall_only


async def test_the_snapshot_is_previewed_with_its_budget_and_switched(engine):
    tokens = engine.companion.snapshot(S).tokens
    async with workbench(engine, *page(4)) as ui:
        await ui.see(f"{tokens} / 1,600 tokens")
        await ui.press("/")
        await ui.paste("my prescribing exam")
        await ui.see("brings 1 hot memory", "prescribing exam")
        await ui.press("escape", "tab", "space")
        await ui.see("Not sent")
        await ui.press("j", "j")
        await ui.see("○ memory_recall")
        await ui.press("space", "ctrl+s")
        await ui.see("● memory_recall")
    assert (engine.sessions.get(S).snapshot, engine.sessions.get(S).companion_tools) == (False, True)


def test_the_tool_sets_that_are_described_are_the_real_ones():
    for name in ("default", "companion", "profile"):
        for text in strings_of("profile")[f"tools_{name}"]:
            listed = [line.partition(":")[0] for line in text.splitlines()]
            assert listed == [tool.name for tool in TOOLS.values() if tool.set == name]


async def test_a_persona_starts_from_that_of_dsh(engine):
    prompts.save(engine.store.folder, S, prompts.Prompts("You are [b]DSH[/b].", "Rules. You are DSH.", "Sum up."))
    async with workbench(engine, *page(5)) as ui:
        await ui.see("You are [b]DSH[/b].", "Rules. You are DSH.")
        await ui.press("c", "enter")
        await ui.paste(" Be kind.")
        await ui.press("ctrl+s", "ctrl+s")
        await ui.see("This session's · in use")
    record = engine.sessions.get(S)
    assert (record.persona_mode, record.persona) == ("custom", "You are [b]DSH[/b]. Be kind.")


async def test_compaction_has_its_prompts_its_policy_and_its_limits(engine, monkeypatch):
    async with workbench(engine, *page(6), size=WIDE) as ui:
        await ui.see("Chat template", "Write a handover note", "What DSH does not allow")
        await ui.press("j", "j", "space", "j", "e")
        await ui.paste("0.25")
        await ui.press("enter", "ctrl+s", "m")
        await ui.see("At 25.0% of", "Only DSH can compact")
        assert engine.sessions.get(S).compaction.threshold_ratio == 0.25
        monkeypatch.setattr(engine.capture, "serving", lambda: True)
        monkeypatch.setattr(engine.capture, "request", lambda *asked: asked)
        monkeypatch.setattr(engine.capture, "wait", lambda asked, _: f"Did {asked}")
        await ui.press("m", "y")
        await ui.see("Did ('compact', 'evenings')")


async def test_a_session_is_attached_and_detached(engine):
    chat(engine, "new", "Hello again")
    async with workbench(engine, *page(7)) as ui:
        ui.app.main.open_session("new")
        await ui.settle()
        await ui.press("a")
        await ui.paste("Evening")
        await ui.press("enter", "y")
        await ui.see("It is attached", "• Evening chats")
        assert engine.companion.attached(S) == ["new"]
        await ui.press("d", "enter")
        await ui.see("a library of its own")
    assert engine.companion.attached(S) == []


@pytest.mark.parametrize("lang", ["en", "zh"])
async def test_every_page_opens_read_only_and_none_can_be_edited(engine, lang):
    with Engine(engine.store.folder.root, read_only=True) as reader:
        async with workbench(reader, "5", lang=lang) as ui:
            for _ in ui.tab.pages:
                await ui.press("e", "a", "right")
                assert ui.app.screen is ui.app.main and not ui.app.drafts
                assert "…" not in ui.text.splitlines()[2]


async def test_pinning_several_is_one_change_to_undo(engine):
    async with workbench(engine, *page(3), "j", "j", "space", "space", "p") as ui:
        await ui.see("4 pinned")
        await ui.press("z")
        await ui.see("2 pinned")
