"""A column for each day or, where the days in view would be mostly empty, for each week."""

from collections.abc import Mapping
from datetime import date
from itertools import dropwhile

from textual.content import Content
from textual.widget import Widget

from suzu_tui.charts import columns
from suzu_tui.formats import brief_count
from suzu_tui.locales import t
from suzu_tui.text import spread, stack

_AXIS = 6
_FEWEST_DAYS = 14

Column = tuple[date, int]


class DayChart(Widget):
    """`words` is the prefix of its strings `_day`, `_week` and `_empty`."""

    def __init__(self, words: str, style: str) -> None:
        super().__init__(classes="pane")
        self._words, self._style = words, style
        self._days: list[Column] = []
        self._columns: list[Column] = []

    def show(self, days: Mapping[date, int]) -> None:
        """Consecutive days, oldest first."""
        since_first = len(list(dropwhile(lambda count: not count, days.values())))
        self._days = list(days.items())[-max(since_first, _FEWEST_DAYS) :]
        self.on_resize()

    def on_resize(self) -> None:
        room = max(1, self._width() // (2 if self._width() >= 56 else 1))
        shown = self._days[-room:]
        weekly = len(self._days) > room and sum(bool(count) for _, count in shown) < room / 5
        shown, title = _weeks(self._days)[-room:] if weekly else shown, t(self._words + ("_week" if weekly else "_day"))
        if (shown, title) != (self._columns, self.border_title):
            self._columns, self.border_title = shown, Content(title)
            self.refresh()

    def render(self) -> Content:
        height, values = self.size.height - 1, [count for _, count in self._columns]
        if height < 1:
            return Content()
        if not any(values):
            return "\n" * (height // 2) + Content.styled(t(f"{self._words}_empty"), "$muted").center(self.size.width)
        step = max(1, self._width() // len(values))
        labels = {height - 1: "0", 0: brief_count(max(values))}
        lines = [
            Content.assemble((labels.get(row, "").rjust(_AXIS - 1), "$muted"), ("│", "$faint"), line)
            for row, line in enumerate(columns(values, height, step, self._style))
        ]
        first, last = (Content.styled(str(self._columns[end][0]), "$muted") for end in (0, -1))
        return stack([*lines, " " * _AXIS + spread(first, last, max(22, len(values) * step))])

    def _width(self) -> int:
        return self.size.width - _AXIS - 1


def _weeks(days: list[Column]) -> list[Column]:
    """Each under its last day, counted back from the newest."""
    ends = range(len(days), 0, -7)
    return [(days[end - 1][0], sum(count for _, count in days[max(0, end - 7) : end])) for end in reversed(ends)]
