import threading

import pytest

from suzu_engine.errors import SuzuError
from suzu_engine.maintenance.state import MOST_ATTEMPTS
from tests.maintenance.scripted import Scripted, claim
from tests.support import chat
from tests.workbench.driver import workbench

MOVED = [claim("Lin lives in Kunming", "I moved to Kunming")]


@pytest.fixture(autouse=True)
def session(engine):
    chat(engine, "s", "I moved to Kunming last week", "How do you like it?")


async def test_maintain_now_shows_an_estimate_first_and_then_what_it_spent(engine):
    model = Scripted(engine, MOVED)
    async with workbench(engine, "m", size=(120, 40)) as ui:
        await ui.see("2 messages, in 1 batch", "about $")
        await ui.press("escape")
        assert model.requests == []
        await ui.press("m", "enter")
        await ui.see("up to date", "1,050 of 500,000 tokens", "Lin lives in Kunming")


async def test_a_run_shows_its_progress_and_can_be_cancelled(engine):
    release = threading.Event()
    Scripted(engine, lambda request: release.wait(30) and MOVED)
    async with workbench(engine, "m") as ui:
        await ui.press("enter", settle=False)
        await ui.see("0 of 2 messages", "c Cancel")
        await ui.press("c", settle=False)
        await ui.see("m Maintain now", "What was finished is kept")
        assert "Failed" not in ui.text
        release.set()
    assert engine.sessions.status("s").pending == 2


async def test_with_no_model_the_message_says_what_to_do(engine):
    async with workbench(engine, "m", "enter") as ui:
        await ui.see("There is no model to maintain with")


async def test_the_next_off_peak_window_is_shown(engine):
    engine.config.set({"offPeakOnly": True, "offPeakSchedule.windows": "01:00-05:00"})
    async with workbench(engine, lang="zh") as ui:
        await ui.see("仅在低谷时段", "2026-03-06 01:00 开始")


def get_stuck(engine):
    Scripted(engine, "{broken")
    for _ in range(MOST_ATTEMPTS):
        with pytest.raises(SuzuError):
            engine.maintenance.run("s")


async def test_a_stuck_batch_shows_its_cause_and_is_retried(engine):
    get_stuck(engine)
    Scripted(engine, MOVED)
    async with workbench(engine) as ui:
        await ui.see("Stuck", "s skips it", "The model's reply did not")
        await ui.press("r")
        await ui.see("up to date")
    assert engine.sessions.status("s").memories == 1


async def test_skipping_a_stuck_batch_needs_more_than_enter(engine):
    get_stuck(engine)
    async with workbench(engine, "s", "enter") as ui:
        assert engine.sessions.status("s").pending == 2
        await ui.press("s", "y")
        await ui.see("up to date")


async def test_back_up_export_and_verify(engine, tmp_path):
    async with workbench(engine, "b", "enter") as ui:
        await ui.see("Backed up 1 session")
        assert len(list(engine.store.folder.backups.iterdir())) == 1
        (tmp_path / "out.md").write_text("mine", "utf-8")
        await ui.press("e")
        await ui.paste(str(tmp_path / "out"))
        await ui.press("enter")
        await ui.see("Replace it")
        assert (tmp_path / "out.md").read_text("utf-8") == "mine"
        await ui.press("y", "v")
        assert "Kunming" in (tmp_path / "out.md").read_text("utf-8")
        await ui.see("whole and consistent")
