"""A throwaway copy of the sample profile."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from suzu_engine.engine import Engine
from suzu_engine.store.locations import bundled
from suzu_engine.store.store import system_clock

MORNING_AFTER = datetime(2027, 1, 2, 2, tzinfo=UTC)
"""The demo's clock starts just after the sample's last chat, so that "last week" and the charts never go stale."""


@contextmanager
def open_demo(*, read_only: bool = False) -> Iterator[Engine]:
    """It has no DSH home, so the user's own chats stay out of it."""
    behind = system_clock() - MORNING_AFTER
    with tempfile.TemporaryDirectory(prefix="suzu-demo-", ignore_cleanup_errors=True) as folder:
        data = shutil.copytree(bundled("sample-profile"), Path(folder) / "data")
        with Engine(data, read_only=read_only, clock=lambda: system_clock() - behind) as engine:
            yield engine
