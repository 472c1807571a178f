import pytest


@pytest.fixture
def home(engine, tmp_path):
    """A DSH home that the engine, and the command line, look into."""
    engine.dsh_home = tmp_path / "dsh-home"
    return engine.dsh_home
