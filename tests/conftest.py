import pytest

from suzu_engine.engine import Engine
from tests.support import FakeClock


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test can reach the real DSH home."""
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh-home"))


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def engine(tmp_path, clock):
    with Engine(tmp_path / "data", clock=clock) as engine:
        engine.config.set({"timeZone": "Asia/Shanghai", "embedding.localModel": "off"})
        yield engine
