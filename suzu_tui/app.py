"""The application: it wires the engine, the look and the main screen together, and serves the tabs."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace
from textual import events
from textual.app import App
from textual.binding import BindingType
from textual.filter import LineFilter
from textual.notifications import SeverityLevel

from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled, SuzuError, describe
from suzu_engine.store.messages import position_of
from suzu_engine.store.settings import Settings
from suzu_engine.store.store import Progress
from suzu_engine.text.display import printable
from suzu_tui.calls import Calls, Runner
from suzu_tui.glyphs import AsciiFilter
from suzu_tui.keys import bind
from suzu_tui.locales import language, set_language, t
from suzu_tui.screens.dialogs import Confirm, Job
from suzu_tui.screens.main import MainScreen
from suzu_tui.themes import THEMES
from suzu_tui.typeahead import TypeAhead
from suzu_tui.watcher import Watcher
from suzu_tui.widgets.text_pane import Block

T = TypeVar("T")

_OPEN_A_SEARCH = ("find", "search", "try")  # Never refused, or the words typed next would run as commands.


class Workbench(Calls, App[None], inherit_bindings=False):
    TITLE = "Suzu"
    CSS_PATH = Path(__file__).with_name("workbench.tcss")
    ENABLE_COMMAND_PALETTE = False  # Ours speaks both languages and is made from the key bindings.
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("app.quit_now", "ctrl+q", "quit", priority=True),
        bind("app.interrupt", "ctrl+c", "quit"),
    ]

    def __init__(self, engine: Engine, *, lang: str | None = None, demo: bool = False) -> None:
        self._ascii = AsciiFilter()
        super().__init__()
        self._engine = engine
        self.demo = demo
        self.runner = Runner(self)
        self.drafts: dict[str, Any] = {}
        """Unsaved edits by owner. They outlive tabs and sessions, and quitting asks about them."""
        self.overrides: dict[str, Any] = {"language": lang} if lang else {}
        """Settings that hold for this run only."""
        self.animation_level = "none"
        self._watcher = Watcher(engine, lambda files: self.call_later(self.main.reload, files))
        self.keys = TypeAhead(self, super().on_event, lambda: not self.main.stage.opening)
        for theme in THEMES:
            self.register_theme(theme)
        self.settings = replace(engine.config.current(), **self.overrides)
        self._apply_look()

    @property
    def engine(self) -> Engine:
        return self._engine

    @property
    def read_only(self) -> bool:
        return self.engine.store.folder.read_only

    @property
    def busy(self) -> bool:
        """Whether a key or an engine call is still being dealt with."""
        return self.runner.busy or self.keys.busy or self.main.stage.opening

    @property
    def zone(self) -> tzinfo:
        return self.settings.zone

    def now(self) -> datetime:
        return self.engine.store.clock().astimezone(self.zone)

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen()
        return self.main

    def on_ready(self) -> None:
        self._watcher.start()

    def on_unmount(self) -> None:
        self._watcher.stop()
        self.runner.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.keys.put(event)
        else:
            await super().on_event(event)

    def require_writable(self) -> None:
        """For an action to call before it asks the user for anything."""
        if self.read_only:
            raise SuzuError(t("app.is_read_only"))

    def data_changed(self) -> None:
        """Load again whatever is on screen."""
        self.main.reload()

    def go_to(self, ref: str, tab: str = "") -> None:
        """Show a message, such as `m41`, in the Archive, or a memory in Review or another tab."""
        self.main.open_tab(tab or ("review" if position_of(ref) is None else "archive"), ref)

    def tell(self, text: str) -> None:
        """Say that something worked, in the bottom bar."""
        self.main.tell(text)

    def report(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self.tell(str(error))
        else:
            self.notify(describe(error), title=t("app.failed"), severity="error", timeout=10)

    def copy(self, text: str) -> None:
        """Through the terminal (OSC 52), so that it works over SSH."""
        self.copy_to_clipboard(printable(text))
        self.notify(t("app.copied", n=len(text)), timeout=2)

    def confirm(
        self, title: str, preview: Sequence[Block], action: str, then: Callable[[], object], *, danger: bool = False
    ) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                then()

        self.push_screen(Confirm(title, preview, action, danger=danger), answered)

    def job(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        """Run a long job behind a progress dialog that can cancel it."""
        self.push_screen(Job(title, work, done))

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Never markup, and never the same message twice at once."""
        message = printable(message)
        if all(shown.message != message for shown in self._notifications):
            super().notify(message, title=printable(title), severity=severity, timeout=timeout, markup=False)

    async def run_action(self, action: Any, default_namespace: Any = None, namespaces: Any = None) -> bool:
        tab = self.main.tab
        its_own = tab and default_namespace and tab in default_namespace.ancestors_with_self
        if tab and tab.outdated and its_own and action not in _OPEN_A_SEARCH:
            return True  # It would act on what the last session showed.
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except Exception as error:  # noqa: BLE001 - a failed action shows a message.
            self.report(error)
            return True

    def adopt(self, stored: Settings) -> None:
        """Follow the settings, whoever changed them."""
        before, self.settings = self.settings, replace(stored, **self.overrides)
        if before != self.settings:
            spoken = language()
            self._apply_look()
            if (spoken, before.ascii, before.zone) != (language(), self.settings.ascii, self.zone):
                self.main.rebuild()

    def change_look(self, values: Mapping[str, Any]) -> None:
        """Save a change of language, theme or drawing; when read-only, keep it for this run."""
        if self.read_only:
            self.overrides |= values
            self.adopt(self.settings)
        else:
            self.overrides = {key: value for key, value in self.overrides.items() if key not in values}
            self.act(lambda: self.engine.config.set(values))

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii] if self.settings.ascii else filters

    async def action_quit(self) -> None:
        if self.drafts and not isinstance(self.screen, Confirm):
            self.confirm(t("app.unsaved_title"), [t("app.unsaved")], t("app.quit_anyway"), self.exit, danger=True)
        else:
            self.exit()

    def _apply_look(self) -> None:
        set_language(self.settings.language)
        self.theme = f"suzu-{self.settings.theme}"
        self.set_keymap(self.settings.keymap)
