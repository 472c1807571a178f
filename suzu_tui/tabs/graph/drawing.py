"""A sheet of terminal cells on which lines join up, and on which some labels can be chosen."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from suzu_engine.knowledge.memory import Memory

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
_JOINTS = " │││─╯╮┤─╰╭├─┴┬┼"  # By the sum of the directions that leave a cell.


class Spot(NamedTuple):
    """Where a node is drawn."""

    memory: Memory
    x: int
    y: int
    width: int
    height: int = 1

    def covers(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


class Drawing:
    def __init__(self, width: int) -> None:
        self.width = width
        self.height = 0
        self.spots: list[Spot] = []
        self.pages = 1
        self._strokes: defaultdict[int, dict[int, tuple[int, str]]] = defaultdict(dict)
        self._labels: defaultdict[int, list[tuple[int, Content, int | None]]] = defaultdict(list)

    def across(self, x1: int, x2: int, y: int, style: str = "$faint") -> None:
        for x in range(min(x1, x2), max(x1, x2)):
            self._stroke(x, y, RIGHT, style)
            self._stroke(x + 1, y, LEFT, style)

    def down(self, x: int, y1: int, y2: int, style: str = "$faint") -> None:
        for y in range(min(y1, y2), max(y1, y2)):
            self._stroke(x, y, DOWN, style)
            self._stroke(x, y + 1, UP, style)

    def box(self, x: int, y: int, width: int, height: int, style: str = "$faint") -> None:
        for row in (y, y + height - 1):
            self.across(x, x + width - 1, row, style)
        for column in (x, x + width - 1):
            self.down(column, y, y + height - 1, style)

    def label(self, x: int, y: int, content: Content, spot: int | None = None) -> None:
        """Labels lie over lines."""
        self._labels[y].append((x, content, spot))
        self.height = max(self.height, y + 1)

    def node(self, memory: Memory, x: int, y: int, lines: list[Content]) -> None:
        for row, line in enumerate(lines):
            self.label(x, y + row, line, len(self.spots))
        self.spots.append(Spot(memory, x, y, max(line.cell_length for line in lines), len(lines)))

    def line(self, y: int, chosen: int, style: str) -> Content:
        """One row, with the chosen spot in a style."""
        parts: list[Content | tuple[str, str]] = []
        x = 0
        for start, content, spot in sorted(self._labels.get(y, ()), key=lambda label: label[0]):
            if start >= x:
                parts += self._lines_between(x, start, y)
                parts.append(content.stylize(style) if spot == chosen else content)
                x = start + content.cell_length
        return Content.assemble(*parts, *self._lines_between(x, self.width, y)).truncate(self.width)

    def _lines_between(self, start: int, end: int, y: int) -> list[tuple[str, str]]:
        row = self._strokes.get(y, {})
        cells = (row.get(x, (0, "")) for x in range(start, end))
        runs = groupby(cells, key=lambda cell: cell[1])
        return [("".join(_JOINTS[directions] for directions, _ in run), style) for style, run in runs]

    def _stroke(self, x: int, y: int, direction: int, style: str) -> None:
        directions, first_style = self._strokes[y].get(x, (0, style))
        self._strokes[y][x] = directions | direction, first_style
        self.height = max(self.height, y + 1)
