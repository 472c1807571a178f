"""What each running DSH says about itself. The shim writes these files, and touches them while it lives."""

import time
from contextlib import suppress

import msgspec

from suzu_engine.errors import SuzuError
from suzu_engine.store.files import read_document
from suzu_engine.store.folder import DataFolder

_SILENCE_SECONDS = 15


class Host(msgspec.Struct, frozen=True):
    profile: str = ""
    engine: int = 0
    """The process of its engine; 0 while there is none."""
    problems: tuple[str, ...] = ()


def running_hosts(folder: DataFolder) -> list[Host]:
    hosts = []
    for path in sorted(folder.state.glob("hosts/*.json")):
        with suppress(SuzuError, OSError):
            if time.time() - path.stat().st_mtime < _SILENCE_SECONDS and (host := read_document(path, Host)):
                hosts.append(host)
    return hosts
