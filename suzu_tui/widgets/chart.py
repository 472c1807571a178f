"""A column for each day, as many days as fit."""

from collections.abc import Mapping
from datetime import date

from textual.content import Content
from textual.widget import Widget

from suzu_tui.charts import columns
from suzu_tui.formats import brief_count
from suzu_tui.text import spread, stack

_AXIS = 6


class DayChart(Widget):
    def __init__(self, title: str, empty: str, style: str, *, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.border_title = Content(title)
        self._empty, self._style = empty, style
        self._days: Mapping[date, int] = {}

    def show(self, days: Mapping[date, int]) -> None:
        """Consecutive days, oldest first."""
        self._days = days
        self.refresh()

    def render(self) -> Content:
        width, height = self.size.width - _AXIS - 1, self.size.height - 1
        step = 2 if width >= 56 else 1
        days = list(self._days)[-max(1, width // step) :]
        values = [self._days[day] for day in days]
        if not any(values) or height < 1:
            return Content("\n" * (height // 2)) + Content.styled(self._empty, "$muted").center(self.size.width)
        labels = {height - 1: "0", 0: brief_count(max(values))}
        lines = [
            Content.assemble((labels.get(row, "").rjust(_AXIS - 1), "$muted"), ("│", "$faint"), line)
            for row, line in enumerate(columns(values, height, step, self._style))
        ]
        first, last = (Content.styled(f"{day:%m-%d}", "$muted") for day in (days[0], days[-1]))
        return stack([*lines, " " * _AXIS + spread(first, last, len(days) * step)])
