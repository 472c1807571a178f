"""How warm a memory is, as a function of when it was mentioned. Times are Unix seconds.

`heat` and `has_cooled` take numbers or arrays alike, so that one memory and a whole library follow the same rule.
"""

from collections import Counter
from collections.abc import Collection
from datetime import date, tzinfo
from typing import Any

from suzu_engine.store.messages import time_at

DAY = 86_400.0
WINDOW = 30 * DAY
"""Mentions within it make up the frequency."""
FREQUENT = 6
"""Mentions at which the frequency is full."""
DETAIL = 3 * DAY
"""For this long after a mention, a memory comes with the user's own words."""
HOT_POOL = 64

_MENTIONS_A_DAY = 3
_HALF_LIFE = 7 * DAY
_YOUNG = 7 * DAY
_LONGEST_SILENCE = 14 * DAY
_COOL = 0.30
_REHEAT_MENTIONS, _REHEAT_DATES, _REHEAT_WITHIN = 3, 2, 7 * DAY


def heat(mentions: Any, silence: Any, ongoing: Any) -> Any:
    """From 0 to 1. `mentions` is at most FREQUENT, and `silence` the time since the last."""
    return 0.45 * mentions / FREQUENT + 0.35 * 2 ** (-silence / _HALF_LIFE) + 0.20 * ongoing


def has_cooled(warmth: Any, age: Any, silence: Any, ongoing: Any) -> Any:
    return (age >= _YOUNG) & (ongoing == 0) & ((warmth < _COOL) | (silence >= _LONGEST_SILENCE))


def replay(born: float, ongoing_until: float, times: Collection[float], zone: tzinfo) -> tuple[list[float], bool]:
    """The last mentions that count, oldest first, and whether the memory was hot just after them.

    Heat only falls between mentions, so it is enough to look just before each one.
    """
    if len(times) < 2:  # As for most of a library.
        return list(times), True
    counted: list[tuple[float, date]] = []
    on_day: Counter[date] = Counter()
    hot = True
    for time in sorted(times):
        day = time_at(time, zone).date()
        on_day[day] += 1
        if on_day[day] > _MENTIONS_A_DAY:
            continue
        earlier = [mention for mention in counted[-FREQUENT:] if mention[0] >= time - WINDOW]
        if hot and counted:
            silence, ongoing = time - counted[-1][0], time < ongoing_until
            hot = not has_cooled(heat(len(earlier), silence, ongoing), time - born, silence, ongoing)
        counted.append((time, day))
        if not hot:
            week = [day, *(then_day for then, then_day in earlier if then >= time - _REHEAT_WITHIN)]
            hot = (len(week) >= _REHEAT_MENTIONS and len(set(week)) >= _REHEAT_DATES) or len(earlier) + 1 >= FREQUENT
    return [time for time, _ in counted[-FREQUENT:]], hot
