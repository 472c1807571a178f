import pytest

from tests.dsh.rig import Dsh


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    """One running DSH with Suzu in it for a whole file. Each test uses session ids of its own."""
    with Dsh(tmp_path_factory.mktemp("dsh")) as running:
        yield running.install().start()
