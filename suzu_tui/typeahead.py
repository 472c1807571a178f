"""Keys that arrive together, as they do over SSH, take effect one after another.

Textual hands each key at once to the widget in focus. The letters typed straight after `/` would then reach the list
and run as commands, before the search box had the focus.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Event

_LONGEST_WAIT_SECONDS = 1.0


class TypeAhead:
    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]], ready: Callable[[], bool]) -> None:
        self._app, self._deliver, self._ready = app, deliver, ready
        self._events: deque[tuple[Event, float]] = deque()
        self._task: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def put(self, event: Event) -> None:
        self._events.append((event, time.monotonic() + _LONGEST_WAIT_SECONDS))
        if not self.busy:
            self._task = asyncio.create_task(self._feed())

    async def _feed(self) -> None:
        app = self._app
        while self._events and app.is_running:
            if not self._ready() and time.monotonic() < self._events[0][1]:
                await asyncio.sleep(0.005)
                continue
            with app.batch_update():  # One key makes one frame.
                await self._deliver(self._events.popleft()[0])
                # First the key bubbles up to its binding, then whatever the action set off does.
                for _ in range(2):
                    for node in (app.focused or app.screen).ancestors_with_self if app.screen_stack else ():
                        await _caught_up(node)
            for screen in app.screen_stack:
                screen.check_idle()


async def _caught_up(node: DOMNode) -> None:
    reached = asyncio.get_running_loop().create_future()
    # Textual looks up the signature of what it calls, which for a built-in method is slow.
    if node.call_later(lambda: reached.set_result(None)):
        while node.is_running and not reached.done():
            await asyncio.wait([reached], timeout=0.02)
