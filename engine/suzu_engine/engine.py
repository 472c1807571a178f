"""The one facade that every front end calls. It is synchronous, and safe to call from several threads."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from suzu_engine.errors import SuzuError
from suzu_engine.store.locations import locate
from suzu_engine.store.store import Clock, Store, system_clock

if TYPE_CHECKING:
    from suzu_engine.facade.capture import Capture
    from suzu_engine.facade.companion import Companion
    from suzu_engine.facade.config import Config
    from suzu_engine.facade.custody import Custody
    from suzu_engine.facade.graph import Graph
    from suzu_engine.facade.history import History
    from suzu_engine.facade.maintenance import Maintenance
    from suzu_engine.facade.memories import Memories
    from suzu_engine.facade.recall import Recall
    from suzu_engine.facade.sessions import Sessions
    from suzu_engine.facade.transcript import Transcript
    from suzu_engine.facade.vectors import Vectors


class Engine:
    """Each part is imported on first use, so that a quick command loads nothing it does not need."""

    def __init__(
        self,
        data: str | os.PathLike[str],
        *,
        dsh_home: Path | None = None,
        read_only: bool = False,
        clock: Clock = system_clock,
    ) -> None:
        self.store = Store(Path(data).expanduser().absolute(), read_only=read_only, clock=clock)
        self.dsh_home = dsh_home
        """Where DSH keeps its session logs; None when there is no DSH."""

    @classmethod
    def open(cls, data: Path | None = None, profile: str | None = None, *, read_only: bool = False) -> Self:
        """The engine that `--data`, `--profile` or neither names, with its patch row applied and its inbox drained."""
        location = locate(data, profile)
        engine = cls(location.data, dsh_home=location.dsh_home, read_only=read_only)
        # Status, doctor and verify must still open a folder that is damaged or full; they name the cause.
        with suppress(SuzuError, OSError):
            if location.profile and not read_only:
                engine.capture.adopt_row(location.profile)
            engine.capture.drain()
        return engine

    @cached_property
    def config(self) -> Config:
        from suzu_engine.facade.config import Config

        return Config(self)

    @cached_property
    def sessions(self) -> Sessions:
        from suzu_engine.facade.sessions import Sessions

        return Sessions(self)

    @cached_property
    def transcript(self) -> Transcript:
        from suzu_engine.facade.transcript import Transcript

        return Transcript(self)

    @cached_property
    def capture(self) -> Capture:
        from suzu_engine.facade.capture import Capture

        return Capture(self)

    @cached_property
    def history(self) -> History:
        from suzu_engine.facade.history import History

        return History(self)

    @cached_property
    def recall(self) -> Recall:
        from suzu_engine.facade.recall import Recall

        return Recall(self)

    @cached_property
    def vectors(self) -> Vectors:
        from suzu_engine.facade.vectors import Vectors

        return Vectors(self)

    @cached_property
    def memories(self) -> Memories:
        from suzu_engine.facade.memories import Memories

        return Memories(self)

    @cached_property
    def graph(self) -> Graph:
        from suzu_engine.facade.graph import Graph

        return Graph(self)

    @cached_property
    def maintenance(self) -> Maintenance:
        from suzu_engine.facade.maintenance import Maintenance

        return Maintenance(self)

    @cached_property
    def companion(self) -> Companion:
        from suzu_engine.facade.companion import Companion

        return Companion(self)

    @cached_property
    def custody(self) -> Custody:
        from suzu_engine.facade.custody import Custody

        return Custody(self)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
