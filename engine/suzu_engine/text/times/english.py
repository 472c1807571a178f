"""English expressions, and dates in digits. May, March, sat and sun count only where nothing else fits."""

import math
from collections.abc import Callable
from datetime import date, timedelta
from re import Match

from suzu_engine.text.times import holidays
from suzu_engine.text.times.digits import DIGITS, FREE_END, FREE_START, QUANTITY
from suzu_engine.text.times.parts import (
    WEEKEND,
    Part,
    Phrasing,
    Reader,
    Rules,
    Shift,
    compiled,
    day_part,
    follows,
    months_part,
    nth_part,
    nth_weekday_part,
    on_weekday,
    season_part,
    third_part,
    weekday_part,
)
from suzu_engine.text.times.period import Period, Precision, about, several, stretch, vague, whole

RULES = Rules()
_MONTHS = "january february march april may june july august september october november december"
_SHORT_MONTHS = "jan feb mar apr jun jul aug sep sept oct nov dec"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday weekend"
_SHORT_WEEKDAYS = "mon tue tues wed thu thur thurs fri sat sun"
_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_VALUES = {
    **{word: value for value, word in enumerate(_NUMBERS.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    "last": -1,
    "final": -1,
}
_UNITS: dict[str, tuple[Precision, int]] = {
    "day": ("day", 1),
    "night": ("day", 1),
    "week": ("week", 1),
    "weekend": ("week", 1),
    "fortnight": ("week", 2),
    "month": ("month", 1),
    "quarter": ("season", 1),
    "year": ("year", 1),
    "yr": ("year", 1),
    "decade": ("year", 10),
}
_STEPS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
_UNIT_CUES = " ".join(f"{unit} {unit}s" for unit in _UNITS)


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_MONTH = rf"(?P<month>{_any(_MONTHS)}\b|{_any(_SHORT_MONTHS)}\b\.?)"
_WEEKDAY = rf"(?P<weekday>{_any(_WEEKDAYS)})\b"
_STEP = r"(?P<step>this past|this coming|last|this|next)"
_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})s?\b"
_AMOUNT = (
    rf"(?<![\d.,])(?P<count>half an?|(?:a )?couple(?: of)?|(?:a )?few|several|some|many|an?|\d{{1,3}}(?:\.5)?"
    rf"|{_any(_TENS)}(?:[- ]{_any(_NUMBERS)})?|{_any(_NUMBERS)})"
    rf"(?P<half> and a half)? {_UNIT}(?P<half_more> and a half)?"
)
_HOLIDAY = "|".join(f"({holiday.english})" for holiday in holidays.HOLIDAYS)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_TO = r" ?[~–—-] ?| (?:to|through|thru|until|till) "
_NTH = r"(?:the )?(?P<nth>first|second|third|fourth|fifth|last|final|1st|2nd|3rd|4th|5th)"
_OF_PERIOD = rf"(?= (?:of|in) (?:{_any(_MONTHS)}|{_any(_SHORT_MONTHS)}|(?:last|this|next) (?:month|year)|\d{{4}})\b)"
# "My last year at school" and "the next day" count from the story, not from today.
_NOT_OWNED = "".join(f"(?<!\\b{word} )" for word in ("the", "my", "his", "our", "your", "their", "its", "very"))


def rule(cues: str, pattern: str) -> Callable[[Reader], Reader]:
    return RULES.add(cues.split(), pattern)


def _value(word: str) -> int:
    return _VALUES.get(word.lower()) or int(word.lower().rstrip("stndrh"))


def _month(found: Match[str]) -> int:
    return [name[:3] for name in _MONTHS.split()].index(found["month"][:3].lower()) + 1


def _weekday(found: Match[str]) -> int:
    name = found["weekday"].lower()
    return WEEKEND if name == "weekend" else [day[:3] for day in _WEEKDAYS.split()].index(name[:3])


def _amount(found: Match[str]) -> tuple[float | None, Precision]:
    """The count is None for "a few"."""
    words = found["count"].lower().replace("-", " ").split()
    unit, size = _UNITS[found["unit"].lower()]
    if {"few", "several", "some", "many"} & set(words):
        return None, unit
    if words[0][0].isdigit():
        count = float(words[0])
    else:
        count = 0.5 if "half" in words else 2 if "couple" in words else sum(_VALUES.get(word, 1) for word in words)
    return (count + 0.5 * bool(found["half"] or found["half_more"])) * size, unit


def _stepped(part: Part, found: Match[str]) -> Part:
    return part._replace(step=_STEPS[found["step"].lower()]) if found["step"] else part


@rule(
    holidays.ENGLISH_CUES,
    rf"\b(?:{_NOT_OWNED}{_STEP} |the )?(?:{_HOLIDAY})\b",
)
def _holiday(found: Match[str], today: date) -> Part:
    return _stepped(holidays.HOLIDAYS[(found.lastindex or 0) - 2].part(), found)


@rule(
    "today tonight yesterday tomorrow tmrw morning afternoon evening night",
    rf"\b(?:today|tonight|this (?:morning|afternoon|evening)|(?P<back>yesterday|{_NOT_OWNED}last (?:night|evening))"
    r"|(?P<ahead>tomorrow|tmrw))\b",
)
def _near_day(found: Match[str], today: date) -> Period:
    return whole("day", today, -1 if found["back"] else 1 if found["ahead"] else 0)


@rule(_WEEKDAYS, rf"\b{_NTH} {_WEEKDAY}{_OF_PERIOD}")
def _nth_weekday(found: Match[str], today: date) -> Part:
    return nth_weekday_part(_value(found["nth"]), _weekday(found))


@rule("day week month", rf"\b{_NTH} (?P<unit>day|week|month){_OF_PERIOD}")
def _nth(found: Match[str], today: date) -> Part:
    return nth_part(_value(found["nth"]), _UNITS[found["unit"].lower()][0])


@rule("week month quarter year", rf"\b{_NOT_OWNED}{_STEP} (?P<unit>week|month|quarter|year)\b")
def _near_unit(found: Match[str], today: date) -> Period:
    return whole(_UNITS[found["unit"].lower()][0], today, _STEPS[found["step"].lower()])


@rule(
    "last next",
    r"\b(?:the )?(?P<unit>night|week|month|year) (?:(?P<back>before last)|after next)\b"
    r"(?! (?:week|month|year))",
)
def _beyond_near_unit(found: Match[str], today: date) -> Period:
    return whole(_UNITS[found["unit"].lower()][0], today, -2 if found["back"] else 2)


@rule(
    f"{_MONTHS} {_SHORT_MONTHS}",
    rf"\b{_MONTH} (?:the )?(?P<first>{_DAY}|{_any(_ORDINALS)}(?=$|[,.]))(?:(?:{_TO})(?P<last>{_DAY}))?"
    rf"(?![\w%]|[:.]\d){QUANTITY}",
)
@rule(
    f"{_MONTHS} {_SHORT_MONTHS}",
    rf"{FREE_START}(?:the )?(?P<first>{_DAY}|{_any(_ORDINALS)}(?= of))"
    rf"(?:(?:{_TO}| and )(?P<last>{_DAY}))?(?: of)? {_MONTH}",
)
def _month_and_day(found: Match[str], today: date) -> Part:
    verb = found["month"] in ("may", "march", "mar", "dec") and not compiled(r"\d[a-z]| of ").search(found[0])
    alone = not verb or follows(found, "on|since|until|by")
    last = _value(found["last"]) if found["last"] else None
    return day_part(_value(found["first"]), last, _month(found), "yes" if alone else "no")


@rule(f"{_MONTHS} {_SHORT_MONTHS}", rf"\b(?:{_NOT_OWNED}{_STEP} )?{_MONTH}(?!'s)")
def _month_name(found: Match[str], today: date) -> Part | None:
    name = found["month"].lower()
    if found["month"] in ("may", "march", "mar") and (found["step"] or "").lower() == "this":
        return None
    if name == "may" and compiled(r" (?:i|be|not|have|also|as well)\b").match(found.string, found.end()):
        return None if found["month"] == "may" or not found.start() else months_part(5, alone="no")
    plain = name in ("january", "february", "july", "september", "october", "november", "december")
    alone = plain or follows(found, "in|during|since|until|till|throughout")
    return _stepped(months_part(_month(found), alone="yes" if alone else "no"), found)


@rule(DIGITS, r"(?<=\b(?:on|by|to) )the (?P<day>[0-3]?\d)(?:st|nd|rd|th)\b(?=$|[,.]| (?:of|at|and|to|i|we)\b)")
def _day(found: Match[str], today: date) -> Part:
    return day_part(int(found["day"]))


@rule(_WEEKDAYS, rf"\b(?:{_NOT_OWNED}{_STEP} |(?:(?<=over )|(?<=at )|(?<=on ))the (?=weekend))?{_WEEKDAY}(?! school)")
@rule(
    _SHORT_WEEKDAYS,
    rf"\b(?:{_NOT_OWNED}{_STEP} |(?<=\bon ))(?P<weekday>tues?|thu|thurs?|fri|(?-i:Mon|Wed|Sat|Sun))\b",
)
def _weekday_name(found: Match[str], today: date) -> Part:
    part = _stepped(weekday_part(_weekday(found)), found)
    indefinite = follows(found, "a|one|that|any|long|the|following|previous|next|last|first")
    return part._replace(alone="no") if indefinite and not found["step"] else part


@rule(
    "spring summer autumn fall winter",
    rf"\b(?:{_NOT_OWNED}{_STEP} |the )?(?P<season>spring|summer|autumn|fall|winter)\b"
    r"(?! (?:boot|cloud|framework|rolls?|onions?|asleep|apart|off|down|back|into|of (?!\d|last|this|next))\b)",
)
def _season(found: Match[str], today: date) -> Part:
    part = season_part({"sp": 3, "su": 6, "wi": 12}.get(found["season"][:2].lower(), 9), today)
    alone = follows(found, "in|during|over|since|until") and found["season"] != "Spring"
    return _stepped(part if alone else part._replace(alone="no"), found)


@rule("quarter half", rf"\b{_NTH} (?P<unit>quarter|half)\b(?P<year> of the year)?")
def _year_share(found: Match[str], today: date) -> Part | None:
    size = 3 if found["unit"].lower() == "quarter" else 6
    nth = _value(found["nth"]) % (12 // size + 1)
    if not nth or (found["nth"].lower() == "last" and not found[0].lower().startswith("the")):
        return None
    return months_part(size * (nth - 1) + 1, size, "season", "yes" if found["year"] else "no")


@rule("q1 q2 q3 q4 h1 h2", rf"{FREE_START}(?P<unit>[qh])(?P<nth>[1-4]){FREE_END}(?!:)")
def _year_share_code(found: Match[str], today: date) -> Part:
    size = 3 if found["unit"] in "qQ" else 6
    alone = size == 3 and follows(found, "in|during|since|until|by|for")
    return months_part(size * (int(found["nth"]) - 1) + 1, size, "season", "yes" if alone else "no")


@rule(
    "early mid late beginning start middle end",
    r"\b(?:the )?(?P<third>early|mid|late|(?:beginning|start|middle|end)(?= of ))\b"
    r"(?: of (?:the )?(?P<unit>week|month|year)\b)?",
)
def _third(found: Match[str], today: date) -> Part:
    third = {"ear": 0, "beg": 0, "sta": 0, "mid": 1}.get(found["third"][:3].lower(), 2)
    return third_part(third, _UNITS[found["unit"].lower()][0] if found["unit"] else None)


@rule("time", r"\b(?:this|that) time(?= (?:last|next) year\b)")
def _same_day(found: Match[str], today: date) -> Part:
    return day_part(today.day, month=today.month, alone="no")


@rule("ago back", rf"\b{_AMOUNT}(?: or so)? (?:ago|back)\b(?: today\b)?")
@rule(_UNIT_CUES, rf"\b(?:in (?:about )?{_AMOUNT}(?! (?:ago|back|of|or)\b))")
@rule("now", rf"\b{_AMOUNT} from now\b")
def _distance(found: Match[str], today: date) -> Period | None:
    if follows(found, "how"):
        return None
    count, unit = _amount(found)
    direction = -1 if found[0].lower().endswith(("ago", "back", "today")) else 1
    if found["unit"].lower() == "weekend" and count and direction < 0:
        return on_weekday(today - timedelta(7 * count + (today.weekday() == 6)), WEEKEND)
    # "I read it in two days" is a length of time. Only a plan makes it a date.
    planned = compiled(f"{PHRASING.future}|\\b(?:is|are|am|starts?|back)\\b|'[mrs]").search(
        found.string, max(0, found.start() - 60), found.start()
    )
    if found[0][:3].lower() == "in " and (not planned or follows(found, "time|once|twice|times")):
        return None
    return several(today, unit, direction) if count is None else about(today, direction * count, unit)


@rule("ago", r"\b(?P<unit>day|week|month|year)s ago\b")
@rule("other", r"\bthe other (?P<unit>day|night|week)\b")
def _some_back(found: Match[str], today: date) -> Period | None:
    return None if follows(found, "many") else several(today, _UNITS[found["unit"].lower()][0], -1)


@rule(_UNIT_CUES, rf"\b(?:the |these )?(?P<side>past|last|next|coming) {_AMOUNT}(?! of\b)")
def _stretch(found: Match[str], today: date) -> Period | None:
    count, unit = _amount(found)
    if found["count"].lower() in ("a", "an") or follows(found, "will|can|to|could|should|would|may|might|only"):
        return None  # The verb: "it will last two weeks".
    return stretch(today, (1 if found["side"].lower() in ("next", "coming") else -1) * (count or 3), unit)


@rule(
    _UNIT_CUES,
    r"\b(?:the past|(?:(?<=in )|(?<=over )|(?<=for )|(?<=during ))the (?:last|(?P<ahead>next|coming))|(?<=in )recent)"
    r" (?P<unit>day|week|fortnight|month|year|decade)(?P<plural>s)?\b(?! of\b)",
)
def _stretch_of_one(found: Match[str], today: date) -> Period:
    unit, size = _UNITS[found["unit"].lower()]
    return stretch(today, (1 if found["ahead"] else -1) * size * (3 if found["plural"] else 1), unit)


@rule("days", r"\bthese days\b")
def _these_days(found: Match[str], today: date) -> Period | None:
    return None if follows(found, "of") else stretch(today, -3, "day")


@rule("recently lately", r"\b(?<!most )(?:recently|lately)\b")
def _recently(found: Match[str], today: date) -> Period:
    return vague(today, -14, 0, 16)


@rule("ago back", r"\b(?:a (?:little |short )?while (?:ago|back)|some time (?:ago|back)|not (?:too |so )?long ago)\b")
def _a_while_ago(found: Match[str], today: date) -> Period:
    return vague(today, -42, -7, 48)


@rule("time recent recently", r"\b(?:last time|most recent(?:ly)?)\b")
def _latest(found: Match[str], today: date) -> Period:
    return Period(None, None, kind="latest")


@rule(
    "previously formerly past ago",
    r"\b(?:previously|formerly|in the past(?! (?:\w+ ){0,2}(?:day|week|month|year|fortnight|decade))"
    r"|(?<!how )(?:a )?long (?:time )?ago)\b",
)
def _earlier(found: Match[str], today: date) -> Period:
    return Period(None, None, kind="earlier")


def _shift(before: str, after: str) -> Shift | None:
    if found := compiled(r"\bthe week of $").search(before):
        return Shift(0, "week", before=len(found[0]))
    side = r" (?:(?P<back>before|prior to)|after|following|from(?= $)) $"
    if not compiled(side).search(before):
        return None
    if found := compiled(rf"\b(?:the |a )?{_WEEKDAY}{side}").search(before):
        return Shift(-1 if found["back"] else 1, _weekday(found), before=len(found[0]))
    count: float | None
    if found := compiled(rf"\b{_AMOUNT}{side}").search(before):
        count, unit = _amount(found)
    elif found := compiled(rf"\b(?:the )?(?P<unit>day|night|week|month|year){side}").search(before):
        count, unit = 1, _UNITS[found["unit"].lower()][0]
    else:
        return None
    return Shift((-1 if found["back"] else 1) * (count or 3), unit, before=len(found[0]))


PHRASING = Phrasing(
    joint=r",? (?:(?:of|in|on) )?|[,-]|",
    through=_TO,
    between=(r"\bbetween $", " and "),
    before=(
        r"\b(?:(?P<without>not|except(?: for)?|excluding|other than|apart from|besides|(?:was|is)n't)"
        r"(?: in| on| during)?"
        r"|(?P<since>since|starting(?: from| in| on)?)|(?P<after>after)|(?P<before>before|prior to|earlier than)"
        r"|(?P<until>until|till)|(?P<around>around|circa)) $"
    ),
    after=r" (?:(?P<since>onwards?|on(?=$|[,.]))|(?P<around>or so))\b",
    shift=_shift,
    past=(
        r"\b(?:was|were|did|had|went|got|saw|met|took|came|made|said|told|bought|left|ate|ran|won|lost|felt|found|spent"
        r"|began|gave|flew|drove|wrote|since|been"
        r"|(?!need|planned|scheduled|booked|excited)[a-z]{2,12}[^e\W]ed)(?:n't)?\b"
    ),
    future=(
        r"\b(?:will|won't|going to|gonna|plan(?:s|ning|ned)?|scheduled|booked|due|by|until)\b"
        r"|\b(?:let's|see you|wait|need to)\b|'ll\b|'(?:m|re) \w+ing\b"
    ),
    trust=math.inf,
    habit=r"\b(?:every|each|usually|always|often|normally)\b",
)
