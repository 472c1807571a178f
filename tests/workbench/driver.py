"""Driving the workbench with real keys, and reading what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager
from unittest.mock import patch

from textual import events

from suzu_engine.errors import SuzuError
from suzu_tui.app import Workbench
from tests.workbench.picture import screen_lines

PATIENCE_SECONDS = 30


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def tab(self):
        return self.app.main.tab

    @property
    def text(self):
        """The screen as plain text."""
        return "\n".join(line.text.rstrip() for line in screen_lines(self.app))

    async def settle(self):
        """Wait until no engine call is under way and the screen has caught up."""
        quiet = 0
        while quiet < 2:
            await self.until(lambda: not self.app.busy)
            await self.pilot.pause(0)
            quiet = 0 if self.app.busy else quiet + 1

    async def press(self, *keys, settle=True):
        """Use `settle=False` for a key that starts a job which the test will stop."""
        for key in keys:
            await self.pilot.press(key)
            await (self.settle() if settle else self.until(lambda: not self.app.keys.busy))

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()

    async def paste(self, text):
        """Quicker than typing."""
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def command(self, words):
        """Run the palette's first match."""
        await self.press("ctrl+p")
        await self.paste(words)
        await self.press("enter")

    async def until(self, condition, pause=0.002):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting. The screen:\n{self.text}"
            await asyncio.sleep(pause)

    async def see(self, *texts):
        """Wait until all of these are on the screen."""
        await self.until(lambda: all(map(self.text.__contains__, texts)), 0.02)


class StrictWorkbench(Workbench):
    """It remembers failures that are bugs, which the real one only shows."""

    bugs = ()

    def report(self, error):
        if not isinstance(error, SuzuError | OSError):
            self.bugs += (error,)
        super().report(error)


@asynccontextmanager
async def workbench(engine, *keys, size=(80, 24), lang="en", **options):
    """`async with workbench(engine, "4") as ui:` opens the workbench and presses the keys."""
    app = StrictWorkbench(engine, lang=lang, **options)
    try:
        # After each key Pilot sleeps until the processor is idle. `settle` waits for the real conditions instead.
        with patch("textual.app.wait_for_idle", asyncio.sleep):
            async with app.run_test(size=size, notifications=True) as pilot:
                ui = Driver(app, pilot)
                await ui.settle()
                await ui.press(*keys)
                yield ui
    finally:
        if app.bugs:
            raise app.bugs[0]
