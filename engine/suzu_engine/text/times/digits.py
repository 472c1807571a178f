"""Dates in digits, in any language, told apart from versions, ids and quantities."""

from datetime import date
from re import Match

from suzu_engine.text.times.parts import Part, Rules, compiled, day_part, follows, year_part
from suzu_engine.text.times.period import Period, days, months

RULES = Rules()
rule = RULES.add
DIGITS = "0"
"""The cue of a number that may be a year or a day of the month."""

# Not inside a path, an id, a price or a longer number.
FREE_START = r"(?<![\w./\\=#@$€£¥+-])"
FREE_END = r"(?![\w%]|[-./,_:]\d|[-./_][a-z])"
QUANTITY = (
    r"(?! ?(?:words|characters|tokens|bytes|[kmg]b|ms|px|pixels|steps|lines|rows|people|users|dollars|miles|meters"
    r"|metres|feet|years|days|hours|minutes|seconds|times|points|pieces|calories)\b)"
)


def _is_version(found: Match[str]) -> bool:
    return follows(found, "v|ver|version|release|build|id|no|number|order|ticket|issue") or bool(
        compiled("(?:版本|编号|单号|型号|升级?到)[号是为: ]{0,3}$").search(
            found.string, max(0, found.start() - 8), found.start()
        )
        or compiled(" ?版").match(found.string, found.end())
    )


@rule(
    DIGITS, rf"{FREE_START}(\d{{4}})([-/.])(\d\d?)\2(\d\d?)(?:T\d\d:[\d:.]{{2,12}}(?:Z|[+-][\d:]{{2,5}})?|{FREE_END})"
)
def _year_first(found: Match[str], today: date) -> Period | None:
    # Dots also make versions, which follow a product's name: "certifi 2024.2.2".
    named = found[2] == "." and follows(found, "[a-z]+") and not follows(found, "on|since|from|to|until|before|after")
    if named or _is_version(found) or not year_part(int(found[1]), today):
        return None
    return days(date(int(found[1]), int(found[3]), int(found[4])))


@rule(DIGITS, rf"{FREE_START}(\d\d?)([-/.])(\d\d?)\2(\d{{4}}){FREE_END}")
def _year_last(found: Match[str], today: date) -> Period | None:
    """3/4/2024 is March in one country and April in the next, so it is left unread."""
    month, day = sorted((int(found[1]), int(found[3])))
    if (day <= 12 and day != month) or _is_version(found) or not year_part(int(found[4]), today):
        return None
    return days(date(int(found[4]), month, day))


@rule(DIGITS, rf"{FREE_START}(\d{{4}})[-/](0[1-9]|1[0-2]){FREE_END}")
def _year_and_month(found: Match[str], today: date) -> Period | None:
    return months(int(found[1]), int(found[2])) if year_part(int(found[1]), today) and not _is_version(found) else None


@rule(DIGITS, rf"(?:{FREE_START}|(?<=\b\d{{4}}-)|(?<=mid-))\d{{4}}(?:(?=-\d{{4}}\b)|{FREE_END}){QUANTITY}")
def _year(found: Match[str], today: date) -> Part | None:
    alone = follows(found, "in|during|since|until|before|after|throughout|year|between") or (
        follows(found, "from") and bool(compiled(r" on(?:wards?)?\b").match(found.string, found.end()))
    )
    return year_part(int(found[0]), today, "yes" if alone else "no")


@rule(DIGITS, rf"(?<=\bon )(\d\d?)/(\d\d?){FREE_END}")
def _no_year(found: Match[str], today: date) -> Part | None:
    month, day = sorted((int(found[1]), int(found[2])))
    return day_part(day, month=month) if day > 12 and month else None
