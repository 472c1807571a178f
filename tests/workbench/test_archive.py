from datetime import timedelta

import pytest

from suzu_engine.facade.custody import Target
from suzu_engine.knowledge.memory import Evidence
from tests.support import START, chat
from tests.workbench.driver import workbench


@pytest.fixture(autouse=True)
def session(engine):
    for day in range(-40, 0):
        texts = [f"Day {-day} line {line}" + " about Mochi" * (day % 15 == 0 == line) for line in range(20)]
        chat(engine, "s", *texts, at=START + timedelta(days=day))


def at(ui):
    return ui.tab.current.message.text


async def test_it_opens_at_the_end_and_follows_the_chat_only_from_there(engine):
    async with workbench(engine, "6") as ui:
        await ui.see("Day 1 line 19", "800 / 800")
        chat(engine, "s", "Just said")
        await ui.see("Just said", "801 / 801")
        await ui.press("g")
        await ui.see("2026-01-23 Fri", "Day 40 line 0")
        await ui.press("pagedown", "j")
        reading = at(ui)
        chat(engine, "s", "Said later")
        await ui.see("/ 802")
        assert at(ui) == reading != "Day 40 line 0"


async def test_jump_to_a_date(engine):
    async with workbench(engine, "6", "t") as ui:
        await ui.type("soup")
        await ui.press("enter")
        await ui.see("is not a clear date")
        await ui.press("ctrl+u")
        await ui.paste("2026-02-10")
        await ui.press("enter")
        await ui.see("2026-02-10 Tue")
        assert at(ui) == "Day 22 line 0"
        await ui.press("t")
        await ui.type("上个月")
        await ui.press("enter")
        assert at(ui) == "Day 31 line 0"


async def test_find_goes_round_both_ways(engine):
    async with workbench(engine, "6", "/") as ui:
        await ui.type("mochi")
        seen = []
        for key in ("enter", "n", "n", "N"):
            await ui.press(key)
            seen.append(at(ui).split()[1])
        assert seen == ["30", "15", "30", "15"]
        await ui.press("/", "x", "enter")
        await ui.see("No message contains “mochix”")


async def test_the_memories_that_cite_a_message_lead_to_review(engine):
    engine.memories.remember("s", "It was the last line", evidence=(Evidence(799, 0, "Day 1"),))
    async with workbench(engine, "6") as ui:
        await ui.see("◆ 1", "It was the last line")
        await ui.press("k")
        await ui.see("No memory cites this message.")
        await ui.press("j", "c", "enter")
        assert ui.app.main.tab_name == "review"
        await ui.see("It was the last line")


async def test_a_very_long_message_is_cut_in_the_list_and_whole_when_opened(engine):
    chat(engine, "s", "很长的一段话。" * 100_000 + "The very end")
    async with workbench(engine, "6") as ui:
        await ui.see("shows all 700,012 characters")
        await ui.press("enter", "G")
        await ui.see("The very end")


async def test_an_erasure_elsewhere_leaves_the_screen(engine):
    async with workbench(engine, "6", "k", "enter") as ui:
        engine.custody.forget("s", Target(matching="Day 1 line 18"))
        await ui.see("/ 799")
        await ui.settle()
        assert "Day 1 line 18" not in ui.text and ui.app.screen is ui.app.main


async def test_a_jump_reaches_a_message_of_another_session_in_the_library(engine):
    chat(engine, "other", "From the other chat", at=START - timedelta(days=50))
    engine.companion.attach("other", "s")
    async with workbench(engine, "6") as ui:
        await ui.see("800 / 800")
        ui.app.go_to("m800")
        await ui.see("From the other chat", "/ 801")
