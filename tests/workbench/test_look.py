"""A few screens as plain text. To renew them, run this with SUZU_UPDATE_SNAPSHOTS=1 and read the diff."""

import os
from datetime import timedelta
from pathlib import Path

import pytest

from scripts import key_reference
from suzu_tui.demo import MORNING_AFTER
from tests.workbench.driver import workbench
from tests.workbench.scenes import play, sample

SNAPSHOTS = Path(__file__).with_name("snapshots")


@pytest.mark.parametrize(
    ("tab", "lang", "size"),
    [
        ("overview", "en", (80, 24)),
        ("overview", "zh", (200, 50)),
        ("archive", "zh", (80, 24)),
        ("review", "en", (80, 24)),
        ("profile", "zh", (200, 50)),
        ("settings", "en", (80, 24)),
    ],
)
async def test_the_screen_looks_as_it_did(tab, lang, size):
    path = SNAPSHOTS / f"{tab}-{lang}-{size[0]}x{size[1]}.txt"
    with sample() as engine:
        async with workbench(engine, size=size, lang=lang, demo=True) as ui:
            await play(ui, tab, lang)
            screen = ui.text + "\n"
    if os.environ.get("SUZU_UPDATE_SNAPSHOTS"):
        path.write_text(screen, "utf-8")
    assert screen == path.read_text("utf-8")


def test_the_demo_begins_just_after_the_last_chat_of_the_sample():
    with sample() as engine:
        assert timedelta(0) < MORNING_AFTER - engine.sessions.all()[0].last_activity < timedelta(days=2)


def test_the_key_reference_is_up_to_date():
    assert key_reference.PAGE.read_text("utf-8") == key_reference.page(), "Run `python -m scripts.key_reference`."
