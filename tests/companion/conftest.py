import pytest

from tests.companion.kit import Talk


@pytest.fixture
def talk(engine):
    return Talk(engine)
