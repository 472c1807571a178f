import pytest

from suzu_engine.engine import Engine
from tests.support import FakeClock


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test can reach the real DSH home, or an encoder that the user has downloaded."""
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh-home"))
    monkeypatch.setenv("SUZU_MODELS", str(tmp_path / "models"))


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def engine(tmp_path, clock):
    with Engine(tmp_path / "data", clock=clock) as engine:
        engine.config.set({"timeZone": "Asia/Shanghai", "embedding.localModel": "off"})
        yield engine
