"""Text on its way to the screen. Widgets are given Content, never `str`, which Textual would read as markup."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from rich.cells import cell_len, chop_cells
from textual.content import Content

from suzu_engine.text.display import one_line, printable

_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
_CLOSING = "，。、；：？！）》」』】”’…"
_OPENING = "（《「『【“‘"
# A line may break after a space or beside a Chinese character, but punctuation stays with what it belongs to.
_UNBREAKABLE = re.compile(rf"[{_OPENING}]*(?:[{_WIDE}]|[^ {_WIDE}]+)[{_CLOSING}]* *| +")
_LONGEST_ROW = 1000


def safe(text: str, style: str = "", *, line: bool = False) -> Content:
    """Stored text as it may be shown: no markup, no escape sequence. Offsets hold, unless it is made one `line`."""
    return Content.styled(one_line(text[:_LONGEST_ROW]) if line else printable(text), style)


def prose(text: str, style: str = "") -> Content:
    """The workbench's own sentences, with `keys and commands` picked out."""
    parts = printable(text).split("`")
    return Content.assemble(*((part, "bold $accent" if index % 2 else style) for index, part in enumerate(parts)))


def highlighted(content: Content, words: Iterable[str]) -> Content:
    """With these words, in any case, standing out."""
    pattern = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    return content.highlight_regex(re.compile(pattern, re.I), style="bold on $found") if pattern else content


def stack(lines: Iterable[Content | str]) -> Content:
    return Content("\n").join(lines)


def fit(content: Content, width: int) -> Content:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    return content.truncate(max(width, 0), ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with `right` at its far end. `left` gives way."""
    return fit(left, width - right.cell_length - 1) + " " + right if right else fit(left, width)


def rule(title: Content, width: int) -> Content:
    return Content.assemble(title, (" " + "─" * max(0, width - title.cell_length - 1), "$faint"))


def heading(title: str) -> Callable[[int], Content]:
    """A block for a TextPane."""
    return partial(rule, Content.styled(title, "bold $secondary"))


def labelled(label: str, value: Content | str, column: int, style: str = "$muted") -> Callable[[int], list[Content]]:
    """A block for a TextPane: a label, and a value that wraps within its own column."""

    def draw(width: int) -> list[Content]:
        lines = wrap(Content.assemble(value), width - column)
        return [fit(Content.styled("" if row else label, style), column) + line for row, line in enumerate(lines)]

    return draw


def wrap(content: Content, width: int, indent: Content | str = "") -> list[Content]:
    """Lines of at most `width` cells, each after `indent`. Textual's own wrapping takes a Chinese clause as a word."""
    room = max(2, width - cell_len(str(indent)))
    lines: list[Content] = []
    for paragraph in content.split(allow_blank=True):
        paragraph = paragraph.expand_tabs(4)
        parts = paragraph.divide(_breaks(paragraph.plain, room)) if paragraph.cell_length > room else [paragraph]
        lines += [part.rstrip() if part.cell_length > room else part for part in parts]
    return [Content.assemble(indent, line) for line in lines] if indent else lines


def _breaks(text: str, width: int) -> list[int]:
    breaks, used = [], 0
    for found in _UNBREAKABLE.finditer(text):
        word, start = found[0].rstrip(" "), found.start()
        needed = cell_len(word)
        if used and used + needed > width:
            breaks.append(start)
            used = 0
        if needed > width:
            *whole, rest = chop_cells(word, width)
            for piece in whole:
                start += len(piece)
                breaks.append(start)
            needed = cell_len(rest)
        used += needed + len(found[0]) - len(word)
    return breaks
