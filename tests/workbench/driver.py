"""Driving the workbench with real keys, and reading what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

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
            if settle:
                await self.settle()

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()

    async def command(self, words):
        """Run the palette's first match."""
        await self.press("ctrl+p")
        await self.type(words)
        await self.press("enter")

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting. The screen:\n{self.text}"
            await asyncio.sleep(0.01)

    async def see(self, *texts):
        """Wait until all of these are on the screen."""
        await self.until(lambda: all(text in self.text for text in texts))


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
        async with app.run_test(size=size, notifications=True) as pilot:
            ui = Driver(app, pilot)
            await ui.until(lambda: app.main.tabs or app.bugs)
            await ui.settle()
            await ui.press(*keys)
            yield ui
    finally:
        if app.bugs:
            raise app.bugs[0]
