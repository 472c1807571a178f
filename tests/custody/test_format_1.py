"""`format-1/` was written by the first release, with a scripted model. Never change it: later ones must open it."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from suzu_engine.engine import Engine
from suzu_engine.store.forgotten import forgotten_in, message_mark
from tests.custody.kit import SECRET, drop, stored, texts, traces

SAID = ["I keep two tortoises", "How lovely.", "我住在青岛", "好的", "我搬到昆明了", "恭喜", "An undated visit"]


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "data")


def assert_is_all_there(engine):
    assert texts(engine) == texts(engine, "visitor") == SAID
    memories = stored(engine)
    assert (memories["住在青岛"].phase, memories["住在昆明"].phase) == ("superseded", "current")
    assert memories["住在昆明"].evidence[0].quote == "我搬到昆明了"
    assert memories["Plays viola"].by_user and memories["Plays viola"].pinned
    assert (engine.config.get("userName"), engine.sessions.get("s").persona) == ("Lin", "Brief and kind.")
    assert engine.sessions.status("s").pending == 0
    assert "昆明" in engine.recall.search("s", "搬到哪里").text
    assert engine.custody.verify().ok


def test_the_folder_opens_and_goes_on(data, clock):
    with Engine(data, clock=clock) as engine:
        assert_is_all_there(engine)
        assert {day.day: day.total for day in engine.maintenance.spend()}[date(2026, 3, 5)] == 1050
        engine.capture.drain()
        assert texts(engine) == [*SAID, "Still in the inbox"]


def test_its_backup_restores_and_what_was_erased_stays_so(data, tmp_path):
    with Engine(tmp_path / "other") as engine:
        engine.custody.restore(data / "backups/format-1.zip")
        assert_is_all_there(engine)
        assert message_mark("s", "id2") in forgotten_in(engine.store.folder)
        drop(tmp_path / "other", "s", 2, SECRET)
        engine.capture.drain()
        assert traces(tmp_path / "other", SECRET) == []
