"""One-line bars whose parts can be clicked. Each is a single widget, so that changing it lays nothing out."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import events
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from suzu_tui.calls import Calls
from suzu_tui.keys import key_name
from suzu_tui.locales import t
from suzu_tui.text import safe, spread
from suzu_tui.widgets.scroller import paint

Part = tuple[Content, Callable[[], object] | None]
"""Text, and what a click on it does."""


class Bar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Bar { height: 1; }"

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._left: Sequence[Part] = ()
        self._right: Sequence[Part] = ()

    def show(self, left: Sequence[Part], right: Sequence[Part] = ()) -> None:
        same = _joined(left).is_same(_joined(self._left)) and _joined(right).is_same(_joined(self._right))
        self._left, self._right = left, right
        if not same:
            self.refresh()

    def say(self, left: Content, right: Content | None = None) -> None:
        """Show text that does nothing when clicked."""
        self.show([(left, None)], [(right, None)] if right else [])

    def render_line(self, y: int) -> Strip:
        return paint(spread(_joined(self._left), _joined(self._right), self.size.width), self.visual_style)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        for start, parts in ((self.size.width - _joined(self._right).cell_length, self._right), (0, self._left)):
            for text, action in parts:
                if offset and action and start <= offset.x < start + text.cell_length:
                    action()
                    return
                start += text.cell_length


def _joined(parts: Sequence[Part]) -> Content:
    return Content.assemble(*(text for text, _ in parts))


class KeyBar(Calls, Bar):
    """The main keys of whatever has the focus, as many as fit."""

    _RIGHT = ("app.palette", "app.help")
    _FLASH_SECONDS = 4
    _said = Content()

    def flash(self, text: str) -> None:
        """Show a remark beside the keys for a moment. An empty one takes back the last."""
        said = self._said = safe(f"✓ {text}", "bold $success", line=True) + " " if text else Content()
        self.set_timer(self._FLASH_SECONDS, lambda: self._unsay(said))
        self._update()

    def _unsay(self, said: Content) -> None:
        if self._said is said:
            self._said = Content()
            self._update()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._update())

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        parts: dict[str, Part] = {}
        focused = self.screen.focused
        for key, (_, binding, enabled, _) in self.screen.active_bindings.items():
            name = key_name(key)
            typed = len(name) == 1 and focused is not None and focused.check_consume_key(key, name)
            if typed or key == "ctrl+c" or key.startswith("<"):
                continue
            if binding.show and enabled and binding.id and binding.id not in parts:
                text = Content.assemble((f" {name} ", "bold $accent"), (f"{t(binding.id)} ", "$muted"))
                parts[binding.id] = text, partial(self.app.simulate_key, key)
        right = [parts.pop(name) for name in self._RIGHT if name in parts]
        left = list(parts.values())
        if self._said:
            right = [(self._said.truncate(self.size.width - 1, ellipsis=True), None)]
        while left and _joined([*left, *right]).cell_length >= self.size.width:
            (right if len(right) > 1 else left).pop(0 if len(right) > 1 else -1)
        self.show(left, right)
