"""Days as people type them."""

import re
from datetime import date, datetime

from suzu_engine.errors import SuzuError
from suzu_tui.locales import t


def days_named(typed: str, now: datetime, *, ahead: bool = False) -> tuple[date, date] | tuple[None, None]:
    """The first and last day of `2026-03-04`, `March` or `上周`; None if blank. Without a year it is in the past,
    unless `ahead`. All of the text must be understood, since an erasure may rest on it.
    """
    from suzu_engine.text.times import find_periods

    text = typed.strip()
    if not text:
        return None, None
    year = "in " if re.fullmatch(r"\d{4}", text) else ""
    for period in find_periods(year + text, now, query=not ahead, ahead=ahead):
        whole = period.span[0] <= len(year) and period.span[1] == len(year + text)
        if whole and period.kind == "exact" and period.start and period.end:
            return period.start, period.end
    raise SuzuError(t("edit.not_a_date", text=text[:40]))
