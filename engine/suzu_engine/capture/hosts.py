"""What each running DSH says about itself. The shim writes these files, and touches them while it lives."""

import time
from contextlib import suppress

import msgspec

from suzu_engine.errors import SuzuError
from suzu_engine.store.files import read_document
from suzu_engine.store.folder import DataFolder

_SILENCE_SECONDS = 15
_KEPT_SECONDS = 86_400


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


def remove_leftovers(folder: DataFolder) -> None:
    """What a killed DSH left in `state/`, and the outcomes of old requests."""
    for path in (*folder.state.glob("hosts/*"), *folder.state.glob("requests/*")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()
