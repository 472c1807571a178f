"""Small charts made of block characters."""

import math
from collections.abc import Sequence

from textual.content import Content

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def meter(share: float, width: int, style: str = "$primary") -> Content:
    filled = min(width, math.ceil(share * width))
    return Content.assemble(("━" * filled, style), ("─" * (width - filled), "$faint"))


def columns(values: Sequence[float], height: int, step: int, style: str) -> list[Content]:
    """A column for each value, `step` cells apart, top line first. Any value above zero shows."""
    peak = max(values, default=0) or 1
    levels = [math.ceil(value / peak * height * 8) for value in values]
    thickness = max(1, step - 1)
    return [
        Content.styled(
            "".join((_EIGHTHS[max(0, min(8, level - 8 * row))] * thickness).ljust(step) for level in levels), style
        )
        for row in reversed(range(height))
    ]
