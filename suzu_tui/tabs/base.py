"""What every tab is."""

from __future__ import annotations

from collections.abc import Hashable
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.widget import Widget

from suzu_engine.store.generations import Stale
from suzu_tui.calls import Calls

D = TypeVar("D")


class Tab(Calls, Widget, Generic[D]):
    """`load` reads in a thread and `show` draws. Both run when the tab opens and when the session or data changes.

    Its help is the string `<name>.help`. By its own size it has the classes `-narrow` (under 100 columns),
    `-wide` (140 or more) and `-short` (under 30 lines).
    """

    NEEDS_SESSION: ClassVar[bool] = True
    """If so, the tab is shown and loaded only for a session of which something is stored."""
    POLLS: ClassVar[bool] = False
    """It shows something that can change while no file does, so it is also loaded every few seconds."""
    ANYWHERE: ClassVar[tuple[str, ...]] = ()
    """Ids of its bindings that the palette offers on other tabs too."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self.session = ""
        self.data: D | None = None
        """What `show` was last given; None until this session's has arrived."""
        self.outdated = False
        """Its widgets still hold another session's data."""
        self.edition: Hashable = None
        """Of the library that it last read: what it holds is safe to show only while that stays the same."""
        self._wanted_ref = self._wanted_action = ""
        self._last_focus: Widget | None = None

    def load(self, session: str) -> D:
        """In a thread. A result equal to the last one is not shown again, so an idle screen is not repainted."""
        raise NotImplementedError

    def show(self, data: D) -> None:
        raise NotImplementedError

    def session_changed(self) -> None:
        """Forget what belonged to the session before. `load` follows."""

    def erased(self) -> None:
        """Something was erased. Drop whatever the `show` that follows would not replace."""

    def edition_of(self, session: str) -> Hashable:
        """In a thread. Every erasure changes it."""
        record = self.engine.store.find_session(session) if self.NEEDS_SESSION else None
        library = record and self.engine.store.peek(record.library_key)
        return library and (library.key, library.generation)

    def reveal(self, ref: str) -> None:
        """Go to a message or memory, as `Workbench.go_to` asked. It is called after `show`."""

    def scope(self) -> Hashable:
        return self.session

    def reload(self) -> None:
        """Load again, as after changing a filter that `load` reads."""
        session, last = self.session, self.data

        def read() -> tuple[Hashable, D]:
            edition, data = self.edition_of(session), self.load(session)
            return edition, last if last is not None and data == last else data

        self.fetch("load", read, lambda found: self._loaded(*found), self._failed)

    def open(self, session: str, ref: str = "", action: str = "") -> None:
        """Bring it up to date, then reveal `ref` and run `action`."""
        if session != self.session:
            self.outdated = self.outdated or (self.NEEDS_SESSION and self.data is not None)
            self.session, self.data, self._wanted_ref, self._wanted_action = session, None, "", ""
            self.session_changed()
        self._wanted_ref, self._wanted_action = ref or self._wanted_ref, action or self._wanted_action
        self.reload()

    def take_focus(self) -> None:
        """Focus what had it last or, at first, the widget of class `main`."""
        candidates = [self._last_focus, *self.query(".main"), *self.query("*")]
        self.screen.set_focus(next((each for each in candidates if each and _can_take_focus(each)), None))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        # Coming back to a text box would swallow the digit that was meant for the next tab.
        if not event.widget.check_consume_key("1", "1"):
            self._last_focus = event.widget

    def on_resize(self, event: events.Resize) -> None:
        width, height = event.size
        self.update_classes({"-narrow": width < 100, "-wide": width >= 140, "-short": height < 30})

    def _loaded(self, edition: Hashable, data: D) -> None:
        if self.data is not None and edition != self.edition:
            self.erased()
        self.edition, self.outdated = edition, False
        self.workbench.main.stage.loaded(self)
        if data is not self.data:
            self.data = data
            self.show(data)
            self.refresh_bindings()
        if self._wanted_ref:
            ref, self._wanted_ref = self._wanted_ref, ""
            self.reveal(ref)
        if self._wanted_action:
            action, self._wanted_action = self._wanted_action, ""
            self.app.call_later(self.app.run_action, action, self)

    def _failed(self, error: Exception) -> None:
        if self.data is None:
            self.workbench.main.stage.cover.explain(self, error)
        elif not isinstance(error, Stale):  # After an erasure, another load is on its way.
            self.workbench.report(error)


def _can_take_focus(widget: Widget) -> bool:
    shown = all(node.display for node in widget.ancestors_with_self)
    return widget.is_attached and widget.focusable and shown
