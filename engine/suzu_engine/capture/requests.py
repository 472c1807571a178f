"""Work that only the engine inside DSH can do: asked for through the inbox, answered in `state/`."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec

from suzu_engine.capture.inbox import REQUEST_PREFIX
from suzu_engine.errors import SuzuError
from suzu_engine.store.files import patiently, read_document, write_document
from suzu_engine.store.folder import DataFolder

Kind = Literal["maintain", "compact"]

PATIENCE_SECONDS = 30
"""A request that nobody took for this long is void: it must not spend money when DSH starts next week."""


class Request(msgspec.Struct, frozen=True):
    id: str
    kind: Kind
    session: str
    made: float

    @property
    def expired(self) -> bool:
        return time.time() - self.made > PATIENCE_SECONDS


class Outcome(msgspec.Struct, frozen=True):
    state: Literal["waiting", "running", "done", "failed"]
    message: str = ""
    engine: int = 0
    """The process that took the request."""


def _asked(folder: DataFolder, request: str) -> Path:
    return folder.inbox / f"{REQUEST_PREFIX}{request}.json"


def _answered(folder: DataFolder, request: str) -> Path:
    return folder.state / "requests" / f"{request}.json"


def ask(folder: DataFolder, kind: Kind, session: str) -> str:
    folder.require_writable()
    request = Request(f"{time.time_ns():x}", kind, session, time.time())
    write_document(_asked(folder, request.id), request, durable=False)
    return request.id


def take(folder: DataFolder, engine: int) -> Iterator[Request]:
    """The waiting requests. Each goes to one engine only."""
    for path in sorted(folder.inbox.glob(f"{REQUEST_PREFIX}*.json")):
        request = None
        with folder.locked("requests"):
            with suppress(SuzuError):
                request = read_document(path, Request)
            valid = request and path == _asked(folder, request.id) and not request.expired
            if request and valid:
                answer(folder, request.id, Outcome("running", engine=engine))
            patiently(partial(path.unlink, missing_ok=True))
        if request and valid:
            yield request


def answer(folder: DataFolder, request: str, outcome: Outcome) -> None:
    write_document(_answered(folder, request), outcome, durable=False)


def outcome(folder: DataFolder, request: str) -> Outcome:
    asked = read_document(_asked(folder, request), Request)
    if answered := read_document(_answered(folder, request), Outcome):
        return answered
    if asked and not asked.expired:
        return Outcome("waiting")
    return Outcome("failed", "The engine in DSH did not take the request. Run `suzu doctor`.")
