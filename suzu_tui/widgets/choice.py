"""One of a few values, on one line."""

from collections.abc import Mapping
from typing import Any, ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.widget import Widget

from suzu_tui.keys import bind
from suzu_tui.text import safe


class Choice(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("dialog.next_choice", "right,space,l", "turn(1)", show=True),
        bind("dialog.previous_choice", "left,h", "turn(-1)"),
    ]

    def __init__(self, labels: Mapping[Any, str], value: Any) -> None:
        super().__init__()
        self._labels = labels
        self.value = value if value in labels else next(iter(labels))

    def render(self) -> Content:
        every = Content("  ").join(
            safe(f"● {label}", "bold") if value == self.value else safe(f"○ {label}", "$muted")
            for value, label in self._labels.items()
        )
        if every.cell_length <= self.size.width:
            return every
        place = f"  {list(self._labels).index(self.value) + 1}/{len(self._labels)}"
        return Content.assemble("‹ ", safe(self._labels[self.value], "bold", line=True), " ›", (place, "$muted"))

    def action_turn(self, step: int) -> None:
        values = list(self._labels)
        self.value = values[(values.index(self.value) + step) % len(values)]
        self.refresh()

    def on_click(self) -> None:
        self.action_turn(1)
