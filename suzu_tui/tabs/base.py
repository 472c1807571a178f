"""What every tab is."""

from __future__ import annotations

from collections.abc import Hashable
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from suzu_tui.calls import Calls
from suzu_tui.locales import t

D = TypeVar("D")

_PATIENCE_SECONDS = 0.15


class Tab(Calls, Widget, Generic[D]):
    """`load` reads in a thread and `show` draws. Both run when the tab opens and when the session or data changes.

    Its help is the string `<name>.help`. By its own size it has the classes `-narrow` (under 100 columns),
    `-wide` (140 or more) and `-short` (under 30 lines).
    """

    NEEDS_SESSION: ClassVar[bool] = True
    """If so, the tab is shown and loaded only for a session of which something is stored."""
    ANYWHERE: ClassVar[tuple[str, ...]] = ()
    """Ids of its bindings that the palette offers on other tabs too."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name, id=name)
        self.session = ""
        self.data: D | None = None
        """What `show` was last given; None until this session's has arrived."""
        self._wanted_ref = ""
        self._last_focus: Widget | None = None

    def load(self, session: str) -> D:
        """In a thread. A result equal to the last one is not shown again, so an idle screen is not repainted."""
        raise NotImplementedError

    def show(self, data: D) -> None:
        raise NotImplementedError

    def session_changed(self) -> None:
        """Forget what belonged to the session before. `load` follows."""

    def reveal(self, ref: str) -> None:
        """Go to a message or memory, as `Workbench.go_to` asked. It is called after `show`."""

    def scope(self) -> Hashable:
        return self.session

    def reload(self) -> None:
        """Load again, as after changing a filter that `load` reads."""
        session, last = self.session, self.data

        def read() -> D:
            data = self.load(session)
            return last if last is not None and data == last else data

        self.fetch("load", read, self._loaded, self._failed)

    def open(self, session: str, ref: str = "") -> None:
        """The main screen calls this whenever the tab is in view and may be out of date."""
        self._wanted_ref = ref or self._wanted_ref
        if session != self.session:
            self.session, self.data, self._wanted_ref = session, None, ref
            self.session_changed()
            self.set_timer(_PATIENCE_SECONDS, self._cover_if_slow)
        self.reload()

    def take_focus(self) -> None:
        """Focus what had it last or, at first, the widget of class `main`."""
        candidates = [self._last_focus, *self.query(".main"), *self.query("*")]
        self.screen.set_focus(next((each for each in candidates if each and _can_take_focus(each)), None))

    def get_loading_widget(self) -> Widget:
        return Static(Content(t("app.loading")), classes="loading")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        # Coming back to a text box would swallow the digit that was meant for the next tab.
        if not event.widget.check_consume_key("1", "1"):
            self._last_focus = event.widget

    def on_resize(self, event: events.Resize) -> None:
        width, height = event.size
        self.update_classes({"-narrow": width < 100, "-wide": width >= 140, "-short": height < 30})

    def _cover_if_slow(self) -> None:
        if self.data is None and self.workbench.runner.busy:
            self.loading = True

    def _loaded(self, data: D) -> None:
        self.loading = False
        if data is not self.data:
            self.data = data
            self.show(data)
            self.refresh_bindings()
        if self._wanted_ref:
            ref, self._wanted_ref = self._wanted_ref, ""
            self.reveal(ref)

    def _failed(self, error: Exception) -> None:
        self.loading = False
        self.workbench.report(error)


def _can_take_focus(widget: Widget) -> bool:
    shown = all(node.display for node in widget.ancestors_with_self)
    return widget.is_attached and widget.focusable and shown
