"""`suzu serve`: the shim's child, which answers its hooks."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from suzu_engine.capture import prompts
from suzu_engine.capture.requests import Request
from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.host import compaction, early_compaction, tools
from suzu_engine.host.background import Background
from suzu_engine.host.commands import Commands
from suzu_engine.host.lent_model import LentModel
from suzu_engine.host.slow_work import SlowWork
from suzu_engine.host.wire import PROTOCOL, Wire, take_stdio

_COMPACT_SECONDS = 3600.0
_LAST_DRAIN_SECONDS = 2.0


def serve(engine: Engine) -> NoReturn:
    # A hook must not wait 5 ms for each background thread to give up the interpreter.
    sys.setswitchinterval(0.0005)
    # Ctrl-C in DSH's terminal reaches its children too. The engine ends when DSH closes the pipe.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    wire = Wire(*take_stdio())
    try:
        wire.listen(Server(engine, wire).handle)
        # The last turn should not lie in the inbox, uncleaned, until next time.
        last = threading.Thread(target=engine.capture.drain, daemon=True)
        last.start()
        last.join(_LAST_DRAIN_SECONDS)
    finally:
        # What was acknowledged is on disk and locks end with the process, so no other thread is worth waiting for.
        os._exit(0)


class Server:
    """Each `on_` method is one of the shim's operations. `stop` is set if the shim stops waiting."""

    def __init__(self, engine: Engine, wire: Wire) -> None:
        self._engine, self._wire = engine, wire
        self._commands = Commands(engine)
        self._background = Background(engine, lambda problems: wire.tell("problems", problems=problems), self._fulfil)
        self._slow = SlowWork(engine, self._background.opened)

    def handle(self, operation: str, arguments: dict[str, Any], stop: threading.Event) -> Any:
        method: Callable[..., Any] | None = getattr(self, f"on_{operation}", None)
        if method is None:
            raise SuzuError(f"The shim asked for {operation!r}, which this engine lacks. Run `suzu install`.")
        return method(stop, **arguments)

    def on_hello(self, stop: threading.Event, version: int, profile: str, config: dict[str, Any]) -> Any:
        if version != PROTOCOL:
            raise SuzuError(f"The shim speaks version {version}, and the engine {PROTOCOL}. Run `suzu install`.")
        self._engine.config.current()  # Refuses a folder that a newer Suzu has written.
        if profile:
            self._engine.capture.adopt_row(Path(profile), config)
        self._engine.maintenance.lend(self._model_for)
        self._background.start()
        return {"version": PROTOCOL, "pid": os.getpid()}

    def on_ping(self, stop: threading.Event) -> None:
        """Shows that the engine is slow, not hung."""

    def on_plan(self, stop: threading.Event, session: str, parent: str = "") -> Any:
        """What a session is given. The shim asks again only when its settings change. A new fork names its parent."""
        if parent and self._slow.fork(session):
            session = parent
        if not self._engine.store.is_on(session):
            return None
        self._background.opened(session)
        record = self._engine.sessions.get(session)
        return {
            "tools": [
                {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
                for tool in tools.offered(self._engine, session)
            ],
            "compactAt": record.compaction.threshold_ratio if record.compaction.enabled else 0,
        }

    def on_inject(self, stop: threading.Event, session: str, text: str, receipts: list[str], first: bool) -> Any:
        injection = self._slow.inject(session, text, receipts, first)
        return injection and {"text": injection.text, "receipt": injection.receipt}

    def on_tool(self, stop: threading.Event, session: str, name: str, given: object, turn: str) -> str:
        self._slow.await_fork(session)
        if not self._engine.store.is_on(session):
            raise SuzuError("Memory is off for this session.")
        self._background.drain()
        return tools.call(self._engine, session, name, given, turn=turn)

    def on_command(self, stop: threading.Event, session: str, name: str, text: str) -> str:
        self._slow.await_fork(session)
        self._background.drain()
        return self._commands.run(name, session, text.strip(), stop)

    def on_seen(self, stop: threading.Event, session: str, **seen: str) -> None:
        prompts.save(self._engine.store.folder, session, prompts.Prompts(**seen))

    def on_compacting(self, stop: threading.Event, session: str) -> None:
        self._background.compacting(session)

    def on_region(self, stop: threading.Event, session: str, nodes: object, total: int, window: int) -> Any:
        policy = self._engine.sessions.get(session).compaction
        return early_compaction.region(msgspec.convert(nodes, list[early_compaction.Node]), total, window, policy)

    def on_summarize(self, stop: threading.Event, session: str, **given: Any) -> str | None:
        """None leaves the summary to DSH: a chat that is full must not be stuck on a damaged file of ours."""
        try:
            record, settings = self._engine.sessions.get(session), self._engine.config.current()
        except (SuzuError, OSError):
            return None
        material = msgspec.convert(given, compaction.Material)
        return compaction.summarize(material, record, settings, LentModel(self._wire, job=material.job), stop)

    def _model_for(self, session: str) -> LentModel:
        """The session's own model unless another is set, so that its words go to no new provider."""
        settings = self._engine.config.current()
        log = self._engine.capture.listing.find(session)
        provider, model = (log and log.route) or ("", "")
        return LentModel(self._wire, (settings.analysis_provider or provider, settings.analysis_model or model))

    def _fulfil(self, request: Request) -> str:
        if request.kind == "compact":
            return str(self._wire.ask("compact", _COMPACT_SECONDS, threading.Event(), session=request.session))
        return str(self._engine.maintenance.run(request.session))
