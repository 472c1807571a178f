"""Sessions, and what holds on every tab."""

import asyncio
import json
from datetime import timedelta

import pytest
from msgspec.structs import replace
from textual import events

from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.memory import Evidence
from suzu_engine.store.files import write_atomic
from suzu_tui.tabs import TABS
from tests.support import START, chat
from tests.workbench.driver import workbench
from tests.workbench.picture import screen_lines

WIDE = (160, 40)


def titled(engine, session, title):
    engine.store.update_session(session, lambda record: replace(record, title=title))


@pytest.fixture
def two(engine):
    chat(engine, "work", "The deploy is on Friday", "Noted.")
    chat(engine, "home", "我搬到昆明了", "昆明很好。", at=START + timedelta(hours=5))
    titled(engine, "work", "Release planning")
    titled(engine, "home", "搬家")
    return engine


async def test_a_first_run_says_what_to_do_and_notices_the_first_session(engine):
    async with workbench(engine) as ui:
        await ui.see("suzu install", "--demo")
        assert "did not work" not in ui.text
        await ui.press("7")
        await ui.see("Time zone")
        await ui.press("6")
        chat(engine, "first", "Hello there")
        await ui.see("Hello there")


async def test_changing_session_keeps_the_tab(two):
    async with workbench(two, "6") as ui:
        await ui.see("我搬到昆明了")
        await ui.press("0", "down", "enter")
        await ui.see("The deploy is on Friday")
        assert "昆明" not in ui.text and "Sessions" not in ui.text
        await ui.press("{")
        await ui.see("我搬到昆明了")
        await ui.command("release")
        await ui.see("The deploy is on Friday")


async def test_sessions_are_filtered_and_switched(two):
    async with workbench(two, "0", "/", size=WIDE) as ui:
        await ui.type("rele")
        await ui.press("enter", "space")
        await ui.see("● Release planning", "1/2")
        assert two.store.is_on("work") and not two.store.is_on("home")
        await ui.press("m")
        await ui.see("All paused")
        assert not two.store.is_on("work")
        await ui.press("escape")
        await ui.see("○ 搬家")
        assert ui.app.main.session == "work"


async def test_live_updates_reorder_the_sessions_and_keep_the_selection(two):
    async with workbench(two, "6", size=WIDE) as ui:
        chat(two, "work", "One more thing", at=START + timedelta(hours=9))
        await ui.see("3 pending")
        assert [status.id for status in ui.app.main.sessions.rows.items] == ["work", "home"]
        await ui.settle()
        assert ui.app.main.session == "home" and "我搬到昆明了" in ui.text


def drop_event(engine, session, text):
    data = {"id": "u9", "source": {"kind": "user"}, "content": [{"type": "text", "text": text}]}
    event = {"type": "user/message", "surfaceOp": "append", "seq": 9, "time": START.timestamp() * 1000, "data": data}
    dropped = {"version": 1, "session": session, "event": event}
    write_atomic(engine.store.folder.inbox / "event.json", json.dumps(dropped).encode())


async def test_with_no_engine_running_the_workbench_drains_the_inbox(two):
    two.sessions.enable("home")
    async with workbench(two, "6") as ui:
        drop_event(two, "home", "Left by the shim")
        await ui.see("Left by the shim")


async def test_the_title_bar_says_what_is_alive(two):
    async with workbench(two) as ui:
        await ui.see("○ DSH  ○ engine")
        host = two.store.folder.state / "hosts" / "1.json"
        write_atomic(host, b'{"version": 1, "engine": 7}')
        await ui.see("● DSH  ● engine")
        write_atomic(host, b'{"version": 1, "problems": ["The engine keeps crashing."]}')
        await ui.see("capture is broken", "The engine keeps crashing.")


async def test_read_only_writes_nothing(two, clock):
    two.sessions.enable("home")
    drop_event(two, "home", "Still waiting")
    root = two.store.folder.root

    def files():
        return {path: path.stat().st_mtime_ns for path in root.rglob("*")}

    before = files()
    with Engine(root, read_only=True, clock=clock) as reader:
        async with workbench(reader, "space") as ui:
            await ui.see("Read-only", "without --read-only")
            await ui.press(*"234567", "enter", "2", "/")
            await ui.type("昆明")
            await ui.see("我搬到昆明了")
            await ui.command("theme")
            assert ui.app.theme == "suzu-light"
    assert files() == before


async def test_stored_text_is_never_markup_or_an_escape_sequence(engine):
    text = "[/bold] list[int] \x1b[2J\x1b]0;x\x07\x9b31m $x {y}"
    chat(engine, "s", text)
    titled(engine, "s", text)
    engine.memories.remember("s", text, category="habit", evidence=(Evidence(0, 0, text),))
    engine.recall.search("s", text, by_model=True)
    engine.config.set({"userName": text})
    async with workbench(engine, size=WIDE) as ui:
        for key in (*"1234576", "enter", "escape", "y", "ctrl+p"):
            await ui.press(key)
            assert "[/bold] list[int]" in ui.text
            assert all(line.isprintable() for line in ui.text.split("\n")), key
        assert "\x1b" not in ui.app.clipboard and "list[int]" in ui.app.clipboard


async def test_keys_that_arrive_together_take_effect_in_order(two):
    async with workbench(two) as ui:
        for key in ("right_curly_bracket", "2", "slash", *"quit"):
            ui.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await ui.see(" quit", "Nothing was found")
        assert ui.app.is_running and ui.app.main.session == "work"


async def test_a_failed_action_shows_a_message_and_the_app_lives_on(two, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(two.sessions, "enable", full_disk)
    async with workbench(two, "space") as ui:
        await ui.see("No space left on device")
        await ui.press("6")
        await ui.see("我搬到昆明了")


async def test_so_it_does_when_what_follows_a_dialog_fails(two, monkeypatch):
    def fail(*_):
        raise SuzuError("It went wrong.")

    monkeypatch.setattr("suzu_tui.screens.forget.offer_erasure", fail)
    async with workbench(two, "X", "down", "down", "down", "enter") as ui:
        await ui.see("It went wrong.")
        await ui.press("6")
        await ui.see("我搬到昆明了")


async def test_a_slow_or_failing_session_freezes_nothing_and_hides_the_last_one(two, monkeypatch):
    positions, release = two.transcript.positions, asyncio.Event()

    def slow(session, **options):
        if session == "work":
            asyncio.run_coroutine_threadsafe(release.wait(), loop).result()
            raise SuzuError("Its log is damaged.")
        return positions(session, **options)

    loop = asyncio.get_running_loop()
    monkeypatch.setattr(two.transcript, "positions", slow)
    async with workbench(two, "6") as ui:
        await ui.press("}", "y", settle=False)
        await ui.see("Loading")
        assert "昆明" not in ui.text and not ui.app.clipboard
        release.set()
        await ui.see("Its log is damaged.")
        await ui.press("{", "y")
        assert ui.app.clipboard == "昆明很好。"


async def test_help_and_the_palette_follow_the_pane_and_take_full_width_keys(two):
    async with workbench(two, "6", "？") as ui:
        await ui.see("Help: Archive", "Jump to a date")
        await ui.press("escape", "0", "f1")
        await ui.see("Help: Sessions", "Filter the sessions")
        await ui.press("escape", "：")
        await ui.type("back up")
        await ui.press("enter")
        await ui.see("Back up every session")
        assert ui.app.main.tab_name == "overview"


async def test_keys_can_be_remapped(two):
    two.config.set({"keymap": {"app.archive": "A", "archive.copy": "C"}})
    async with workbench(two, "6") as ui:
        assert ui.app.main.tab_name == "overview"
        await ui.press("A", "C")
        assert ui.app.clipboard == "昆明很好。"
        await ui.see("C Copy")


async def test_the_language_switches_in_place_and_is_saved(two):
    async with workbench(two, "}", "6") as ui:
        await ui.command("language")
        await ui.see("6 原文", "The deploy is on Friday")
        assert two.config.current().language == "zh"
        await ui.press("y")
        assert ui.app.clipboard == "Noted."


async def test_the_ascii_option_leaves_no_other_glyph(engine):
    chat(engine, "s", *(f"Lin and Mei talked about tea number {number}" for number in range(40)))
    engine.config.set({"ascii": True})
    async with workbench(engine, size=WIDE) as ui:
        for key in (*"1234567", "?"):
            await ui.press(key)
            assert ui.text.replace("中文", "").isascii(), ui.text


async def test_no_color_leaves_only_greys_and_a_cursor_mark(two, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with workbench(two, "6") as ui:
        styles = [style for line in screen_lines(ui.app) for _, style, _ in line if style]
        colours = {colour.triplet for style in styles for colour in (style.color, style.bgcolor) if colour}
        assert all(len(set(colour)) == 1 for colour in colours if colour)
        assert "▌Assistant" in ui.text and "┏" in ui.text


async def test_the_mouse_changes_tab_session_and_row(two):
    async with workbench(two, size=WIDE) as ui:

        async def click(text):
            row, line = next((row, line) for row, line in enumerate(screen_lines(ui.app)) if text in line.text)
            await ui.pilot.click(offset=(line.text.index(text), row))
            await ui.settle()

        for text in ("Archive", "Release planning", "The deploy", "Copy"):
            await click(text)
        assert ui.app.clipboard == "The deploy is on Friday"


async def test_a_pane_is_enlarged_and_the_sidebar_hidden(two):
    async with workbench(two, "6", "+", size=WIDE) as ui:
        assert "Memories that cite it" not in ui.text and "我搬到昆明了" in ui.text
        await ui.press("escape", "ctrl+b")
        assert "Memories that cite it" in ui.text and "Release planning" not in ui.text
        await ui.press("ctrl+b")
        await ui.see("Release planning")


@pytest.mark.parametrize("tab", TABS)
async def test_loading_the_same_data_again_repaints_nothing(two, tab, monkeypatch):
    two.memories.remember("home", "住在昆明", category="identity")
    async with workbench(two, str(TABS.index(tab) + 1), size=WIDE) as ui:
        await ui.pilot.pause()
        painted = []
        monkeypatch.setattr(ui.app, "_display", lambda screen, update: update and painted.append(update))
        ui.app.data_changed()
        await ui.settle()
        assert painted == []
