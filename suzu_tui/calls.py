"""Engine calls, off the event loop. A failure becomes a message, and the app lives on."""

from __future__ import annotations

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import Executor, ThreadPoolExecutor
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from textual import events
from textual.dom import DOMNode
from textual.message import Message

if TYPE_CHECKING:
    from suzu_engine.engine import Engine
    from suzu_tui.app import Workbench

T = TypeVar("T")
Failed = Callable[[Exception], object]


class Call(NamedTuple):
    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    failed: Failed | None
    wanted: Callable[[], bool]


class Runner:
    """The app's threads: several for reading, and one that keeps writes in the order of the keys."""

    def __init__(self, app: Workbench) -> None:
        self._app = app
        self._readers = ThreadPoolExecutor(16, "suzu-read")
        self._writer = ThreadPoolExecutor(1, "suzu-write")
        self._waiting: dict[Hashable, Call | None] = {}
        self._tasks: set[asyncio.Future[None]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def read(self, group: Hashable, call: Call) -> None:
        """One call of a group runs at a time, and only the newest waits for it."""
        running = group in self._waiting
        self._waiting[group] = call
        if not running:
            self._start(self._read_group(group))

    def write(self, call: Call) -> None:
        self._start(self._write(call))

    def close(self) -> None:
        """Finish the writes that were asked for. Reads are abandoned."""
        self._readers.shutdown(wait=False, cancel_futures=True)
        self._writer.shutdown()

    def _start(self, work: Awaitable[None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _read_group(self, group: Hashable) -> None:
        while call := self._waiting[group]:
            self._waiting[group] = None
            await self._run(self._readers, call)
        del self._waiting[group]

    async def _write(self, call: Call) -> None:
        await self._run(self._writer, call)
        self._app.data_changed()

    async def _run(self, threads: Executor, call: Call) -> None:
        if not self._app.is_running:
            return
        try:
            result = await asyncio.wrap_future(threads.submit(contextvars.copy_context().run, call.work))
            if call.done and self._app.is_running and call.wanted():
                call.done(result)
        except Exception as error:  # noqa: BLE001 - whatever went wrong is shown.
            if self._app.is_running:
                (call.failed if call.failed and call.wanted() else self._app.report)(error)


class Calls:
    """Mixed into widgets and screens. `work` runs in a thread and touches no widget; `done` gets its result."""

    @property
    def workbench(self) -> Workbench:
        return cast("Workbench", cast(DOMNode, self).app)

    @property
    def engine(self) -> Engine:
        return self.workbench.engine

    def scope(self) -> Hashable:
        """What results are about. One that arrives after this has changed is dropped."""
        return None

    def fetch(
        self, group: str, work: Callable[[], T], done: Callable[[T], object] | None = None, failed: Failed | None = None
    ) -> None:
        """Read something. Call it on every key if you like: of a group's waiting calls only the newest runs."""
        self.workbench.runner.read((id(self), group, self.scope()), self._call(work, done, failed))

    def act(
        self, work: Callable[[], T], done: Callable[[T], object] | None = None, failed: Failed | None = None
    ) -> None:
        """Make a quick change. Changes run in order and are never dropped; then what is on screen reloads."""
        self.workbench.runner.write(self._call(work, done, failed))

    async def _on_message(self, message: Message) -> None:
        """Textual ends the app when a handler raises."""
        try:
            await super()._on_message(message)  # type: ignore[misc]
        except Exception as error:
            if isinstance(message, events.Compose):
                raise
            self.workbench.report(error)

    def call_next(self, callback: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        """Textual also ends it when one of these raises, and what follows a dialog is run this way."""

        async def guarded() -> None:
            try:
                if isawaitable(result := callback(*args, **kwargs)):
                    await result
            except Exception as error:  # noqa: BLE001 - whatever went wrong is shown.
                self.workbench.report(error)

        super().call_next(guarded)  # type: ignore[misc]

    def _call(self, work: Callable[[], T], done: Callable[[T], object] | None, failed: Failed | None) -> Call:
        scope = self.scope()
        return Call(work, done, failed, lambda: cast(DOMNode, self).is_attached and self.scope() == scope)
