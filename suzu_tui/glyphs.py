"""The ASCII option. Widgets draw with any glyph; this filter swaps each for one ASCII character on its way out."""

import unicodedata
from functools import cached_property

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_CHOSEN = {
    "*": "●◆★•◉✦",
    "o": "○◇☆◌◎◦",
    "#": "■█▇▆▉▊▋▓▣",
    "=": "▅▄━═≡▬",
    "_": "▁▂",
    "-": "▃–—−▔▀",
    ".": "·…░⋯",
    ":": "▒⋮",
    ">": "▌▶▸►→›»⇒↳❯",
    "<": "◀◂◄←‹«↩⏎",
    "^": "▲▴△↑",
    "v": "▼▾▽↓",
    "|": "▏▎▍▕▐",
    "+": "✓✔□",
    "x": "✗✘×",
    "~": "≈◐↔",
    "!": "⚠≠",
    "/": "╱↗↙",
    "\\": "╲↖↘",
    '"': "“”",
    "'": "‘’",
    "?": "\ufffd",
}


def _by_name(glyph: str) -> str:
    name = unicodedata.name(glyph, "")
    if not name.startswith("BOX"):
        return "*"
    across = any(word in name for word in ("HORIZONTAL", "LEFT", "RIGHT"))
    upright = any(word in name for word in ("VERTICAL", "UP", "DOWN"))
    return "+" if across and upright else "-" if across else "|"


class AsciiFilter(LineFilter):
    @cached_property
    def _table(self) -> dict[int, str]:
        symbols = (chr(code) for code in range(0x2190, 0x2C00))
        table = {ord(glyph): _by_name(glyph) for glyph in symbols if cell_len(glyph) == 1}
        return table | {ord(glyph): plain for plain, glyphs in _CHOSEN.items() for glyph in glyphs}

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(self._table), style, control) for text, style, control in segments]
