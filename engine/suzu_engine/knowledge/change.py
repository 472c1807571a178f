"""The ledger's record."""

from datetime import datetime
from typing import Literal

from suzu_engine.knowledge.memory import Memory, Record
from suzu_engine.store.library import LEDGER, Library
from suzu_engine.store.log import Log

Actor = Literal["model", "tool", "user", "import", "host"]
"""`model` is maintenance, `tool` the chat model's own call, and `host` something that happened in DSH."""


class Mark(Record, frozen=True):
    """Maintenance has dealt with the change's session from one position up to, not including, another."""

    start: int
    end: int


class Remark(Record, frozen=True):
    position: int
    reason: str


class Change(Record, frozen=True, kw_only=True):
    """One atomic entry. It holds what came after; replay gives what was there before."""

    number: int = 0
    time: datetime
    actor: Actor
    action: str
    """One word for what was done, such as `extract`, `edit` or `merge`."""
    session: str
    reason: str = ""
    put: tuple[Memory, ...] = ()
    drop: tuple[str, ...] = ()
    hide: tuple[int, ...] = ()
    """Messages that leave recall and maintenance, and stay in the archive."""
    show: tuple[int, ...] = ()
    mark: Mark | None = None
    skipped: tuple[Remark, ...] = ()
    """The model's account of what it left out."""
    set_aside: tuple[Remark, ...] = ()
    """Messages that maintenance could not process, which wait in review."""
    settled: tuple[int, ...] = ()
    """Set-aside messages that no longer wait."""
    undoes: int = 0


def ledger_log(library: Library) -> Log[Change]:
    return Log(library.path / LEDGER, Change, library.damaged)
