"""Wrapped, scrolling text of any length."""

from collections.abc import Callable, Iterator

from textual.content import Content

from suzu_tui.text import wrap
from suzu_tui.widgets.scroller import Scroller

Block = Content | str | Callable[[int], Content | list[Content]]
"""Text to wrap, or a function from the width to finished lines. A `str` is plain text."""

_PIECE = 4000  # Characters wrapped at once, so that the longest message opens as quickly as a short one.


class TextPane(Scroller[Block]):
    def show(self, *blocks: Block, keep_place: bool = False) -> None:
        """Each block starts a new line."""
        self.items = [piece for block in blocks for piece in _pieces(block)]
        if not keep_place:
            self._top = (0, 0)
        self.redraw()

    def draw_item(self, index: int, width: int) -> list[Content]:
        block = self.items[index]
        if isinstance(block, Content | str):
            return wrap(Content.assemble(block), width)
        lines = block(width)
        return [lines] if isinstance(lines, Content) else lines


def _pieces(block: Block) -> Iterator[Block]:
    if callable(block) or len(block) <= _PIECE:
        yield block
        return
    text, start = str(block), 0
    while start < len(text):
        end = start + _PIECE
        gap = max(text.rfind("\n", start, end), 0) or max(text.rfind(" ", start, end), 0) if end < len(text) else 0
        yield block[start : gap or min(end, len(text))]
        start = gap + 1 if gap else end
