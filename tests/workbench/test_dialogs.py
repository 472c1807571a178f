"""Forgetting, importing, and libraries whose chat is gone."""

import json
from datetime import date, timedelta

import pytest

from suzu_engine.custody.reports import Target
from suzu_engine.errors import SuzuError
from suzu_tui.dates import days_named
from suzu_tui.tabs.base import Tab
from tests.support import START, chat
from tests.workbench.driver import workbench


def texts(engine, session="s"):
    return [said.text for said in engine.transcript.read(session, engine.transcript.positions(session).tolist())]


def holds(engine, words):
    return any(words.encode() in path.read_bytes() for path in engine.store.folder.root.rglob("*") if path.is_file())


@pytest.fixture
def talk(engine):
    chat(engine, "s", "My locker word is plumquartz", "Noted")
    chat(engine, "s", "It rains", "Take a coat", at=START - timedelta(days=9))
    return engine


async def test_a_phrase_is_previewed_and_erased_only_on_a_clear_yes(talk):
    async with workbench(talk) as ui:
        for answer in ("enter", "y"):
            assert holds(talk, "plumquartz")
            await ui.press("X", "enter")
            await ui.paste("PlumQuartz")
            await ui.press("enter")
            await ui.see("This erases 1 message", "word is plumquartz", "Out of Suzu's reach")
            await ui.press(answer)
        await ui.see("✓ Erased 1 message", "DSH's own log")
        assert "plumquartz" not in ui.text.lower()
    assert not holds(talk, "plumquartz") and len(texts(talk)) == 3


async def test_a_range_of_days_is_erased_and_an_unclear_one_refused(talk):
    async with workbench(talk, "X", "down", "enter", "enter") as ui:
        await ui.see("Say what to forget")
        await ui.press("down")
        await ui.paste("01/02/2026")
        await ui.press("enter")
        await ui.see("not a clear date")
        await ui.press("ctrl+u")
        await ui.paste("2026-02")
        await ui.press("enter")
        await ui.see("from the start to 2026-02-28", "It rains")
        await ui.press("y")
    assert texts(talk) == ["My locker word is plumquartz", "Noted"]


async def test_a_memory_a_message_and_then_the_whole_session_are_erased(talk):
    talk.memories.remember("s", "Owns a zither")
    async with workbench(talk, "4", "right", "d", lang="zh") as ui:
        await ui.see("1 条记忆", "Owns a zither")
        await ui.press("y", "enter")
        assert not holds(talk, "zither") and "zither" not in ui.text
        await ui.press("6", "d", "y", "enter")
        assert len(texts(talk)) == 3
        await ui.press("X", "down", "down", "down", "enter")
        await ui.see("的全部内容")
        await ui.press("y", "enter")
    assert not holds(talk, "It rains") and not holds(talk, "plumquartz")


async def test_nothing_to_erase_is_said(talk):
    async with workbench(talk, "X", "enter", "q", "z", "x", "enter") as ui:
        await ui.see("Nothing stored matches")


@pytest.mark.parametrize("typed", ["2026-02-30", "before 2026-03-04", "2026-03-04 or so", "recently", "x"])
def test_a_day_must_be_understood_whole(typed):
    with pytest.raises(SuzuError):
        days_named(typed, START)


def test_a_year_or_a_month_is_all_its_days():
    assert days_named(" 2025 ", START) == (date(2025, 1, 1), date(2025, 12, 31))
    assert days_named("2026年2月", START) == (date(2026, 2, 1), date(2026, 2, 28))


async def test_chosen_chats_are_imported_into_a_chosen_session(talk, tmp_path):
    source = tmp_path / "my exports"
    source.mkdir()
    for name in ("kites", "[b]boats"):
        lines = [{"role": "system", "content": "Rules"}, {"role": "user", "content": f"About {name}"}]
        (source / f"{name.strip('[b]')}.json").write_text(json.dumps(lines))
    async with workbench(talk, "I") as ui:
        await ui.paste(str(tmp_path / "my exq"))
        await ui.press("enter")
        await ui.see("✗ ", "File, folder or ZIP")
        await ui.press("backspace")
        await ui.until(lambda: ui.app.focused._suggestion)
        await ui.press("right", "enter")
        await ui.see("2 of 2 chats")
        await ui.press("a", "enter")
        await ui.see("No chat is chosen")
        await ui.press("space", "enter", "down", "enter")
        await ui.see("1 message in 1 chat → s")
        await ui.press("y")
        await ui.see("1 message added", "tokens, or $", "system prompts")
    assert [text for text in texts(talk) if text.startswith("About")] == ["About kites"]


async def test_a_first_import_makes_a_session_and_opens_it(engine, tmp_path):
    source = tmp_path / "chat.jsonl"
    source.write_text('{"role": "user", "text": "你好"}\n', "utf-8")
    async with workbench(engine, "I", lang="zh") as ui:
        await ui.paste(f"'{source}' ")
        await ui.press("enter", "enter", "enter", "y")
        await ui.see("新增 1 条消息")
        await ui.press("enter", "6")
        await ui.see("你好")


async def test_a_library_without_a_chat_is_kept_or_erased(talk, monkeypatch):
    chat(talk, "t", "A secret about otters")
    monkeypatch.setattr(talk.sessions, "in_dsh", set)
    kept, erased = (status.id for status in talk.custody.orphans())
    async with workbench(talk) as ui:
        await ui.command("orphans")
        await ui.see("4 messages", "1 message ")
        await ui.press("a", "d", "y", "enter")
        await ui.see("No library has lost its chat")
    assert talk.sessions.get(kept).kept and texts(talk, kept)
    assert not holds(talk, "otters" if erased == "t" else "plumquartz")


@pytest.mark.parametrize("keys", [["6"], ["1"], ["3"], ["5"], ["right"], ["left"]], ids="".join)
async def test_erased_text_does_not_flash_on_a_tab_or_page_that_was_hidden(engine, monkeypatch, keys):
    chat(engine, "s", "My locker word is zebra", "Noted.")
    engine.memories.remember("s", "zebra opens the locker")
    async with workbench(engine, "4", "right", "right", "right", size=(160, 44)) as ui:
        await ui.press(*keys)
        await ui.see("zebra")
        await ui.press("4", *{"right": ["left"], "left": ["right"]}.get(keys[0], []))
        engine.custody.forget("s", Target(matching="zebra"))
        ui.app.data_changed()
        await ui.settle()
        monkeypatch.setattr(Tab, "reload", lambda tab: None)
        await ui.press(*keys)
        assert "zebra" not in ui.text
