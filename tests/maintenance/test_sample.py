"""The sample profile shows every feature, and its script still builds it."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from suzu_engine.engine import Engine
from suzu_engine.knowledge.memory import CATEGORIES, Concern
from tests.maintenance.scripted import claims
from tests.support import suzu

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["stored", "rebuilt"])
def test_the_sample_is_sound_and_shows_every_feature(tmp_path, source):
    data = tmp_path / "data"
    if source == "stored":
        shutil.copytree(ROOT / "sample-profile", data)
    else:
        subprocess.run([sys.executable, ROOT / "scripts" / "build_sample.py", data], check=True)
    suzu(data, "verify")
    with Engine(data) as engine:
        statuses = engine.sessions.all()
        assert sorted(status.enabled for status in statuses) == [False, True, True]
        assert all(status.pending for status in statuses)
        for session in ("xiaoling", "evenings"):
            live = claims(engine, session=session)
            assert {memory.concern for memory in engine.memories.waiting(session)} == set(get_args(Concern))
            assert {memory.category for memory in live} >= set(CATEGORIES)
            assert {memory.phase for memory in live} >= {"current", "superseded", "corrected", "completed"}
            assert any(evidence.stance == "against" for memory in live for evidence in memory.evidence)
            assert any(memory.pinned for memory in live) and engine.memories.set_aside(session)
