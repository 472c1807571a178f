"""Holidays, by their Chinese and English names. Lunar dates are known from 1900 to 2100."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from suzu_engine.text.times.parts import Part
from suzu_engine.text.times.period import Period, days, exact, middle, months, nth_weekday

Day = Callable[[int], date]


@cache
def lunar_date(year: int, month: int, day: int) -> date:
    """Day 30 of a short month is its last, as 大年三十 is."""
    from borax.calendars.lunardate import LunarDate

    first: date = LunarDate(year, month, 1).to_solar_date()
    found = first + timedelta(day - 1)
    return found - timedelta(1) if day == 30 and LunarDate.from_solar(found).day == 1 else found


def lunar_part(month: int, day: int | None) -> Part:
    """A lunar day or whole month. The twelfth month goes with the New Year that it leads up to."""

    def pick(larger: Period) -> Period:
        year = middle(larger).year - (month == 12)
        if day:
            return days(lunar_date(year, month, day))
        return exact(lunar_date(year, month, 1), lunar_date(year, month, 30), "season")

    return Part(pick, "day" if day else "season", "year")


def _solar(month: int, day: int) -> Day:
    return lambda year: date(year, month, day)


def _lunar(month: int, day: int) -> Day:
    return lambda year: lunar_date(year - (month == 12), month, day)


def _nth(month: int, weekday: int, nth: int) -> Day:
    return lambda year: nth_weekday(months(year, month), weekday, nth)


def _term(name: str) -> Day:
    @cache
    def day(year: int) -> date:
        from borax.calendars.lunardate import TermUtils

        found: date = TermUtils.nth_term_day(year, term_name=name)
        return found

    return day


def _easter(offset: int) -> Day:
    def day(year: int) -> date:
        from dateutil.easter import easter

        return easter(year) + timedelta(offset)

    return day


class Holiday(NamedTuple):
    chinese: str
    english: str
    day: Day
    length: int = 1
    """The days off that people mean by its name."""

    def part(self) -> Part:
        return Part(lambda year: days(self.day(middle(year).year), self.length), "day", "year")


_NO_NUMBER = "(?<![一二三四五六七八九十百千万周期拜第零〇])"
_DAYS_OFF = "(?=假|长假|小长假|黄金周|期间|放假|那天|那几天|前后)"

HOLIDAYS = (
    Holiday("除夕夜?|大年三十|年三十|大年夜", "(?:chinese|lunar) new year'?s eve", _lunar(12, 30)),
    Holiday(
        "春节|(?<![不超错难经通度越])过年(?![轻龄纪级度会薪假终底])|农历新年",
        "(?:chinese|lunar) new year|spring festival",
        _lunar(12, 30),
        8,
    ),
    Holiday("跨年夜", "new year'?s eve", _solar(12, 31)),
    Holiday("元旦节?", "new year'?s(?: day)?(?! resolution)", _solar(1, 1)),
    Holiday("元宵节", "lantern festival", _lunar(1, 15)),
    Holiday("七夕(?:情人)?节?", "qixi", _lunar(7, 7)),
    Holiday("情人节", "valentine'?s(?: day)?", _solar(2, 14)),
    Holiday("(?:三八)?妇女节|三八节", "women'?s day", _solar(3, 8)),
    Holiday("愚人节", "april fool'?s'?(?: day)?", _solar(4, 1)),
    Holiday("清明节|(?<![脑神志治])清明(?!上河)", "qingming|tomb[- ]sweeping day", _term("清明")),
    Holiday("耶稣受难日", "good friday", _easter(-2)),
    Holiday("复活节", "easter(?: sunday)?(?! egg| island)", _easter(0)),
    Holiday(f"(?:五一)?劳动节|{_NO_NUMBER}五一(?![一二三四五六七八九十个起直路广])节?", "may day", _solar(5, 1), 5),
    Holiday("母亲节", "mother'?s day", _nth(5, 6, 2)),
    Holiday("阵亡将士纪念日", "memorial day", _nth(5, 0, -1)),
    Holiday("(?:六一)?儿童节", "children'?s day", _solar(6, 1)),
    Holiday("端午节?", "dragon boat festival", _lunar(5, 5)),
    Holiday("父亲节", "father'?s day", _nth(6, 6, 3)),
    Holiday("美国独立日", "independence day", _solar(7, 4)),
    Holiday("中元节", "ghost festival", _lunar(7, 15)),
    Holiday("美国劳工节", "labor day", _nth(9, 0, 1)),
    Holiday("教师节", "teachers'? day", _solar(9, 10)),
    Holiday("中秋节?", "mid[- ]autumn festival|moon festival", _lunar(8, 15)),
    Holiday(
        f"国庆节?|{_NO_NUMBER}十一{_DAYS_OFF}|(?<=[去今明前]年)十一(?![月个岁点])",
        "chinese national day",
        _solar(10, 1),
        7,
    ),
    Holiday("重阳节", "double ninth festival", _lunar(9, 9)),
    Holiday("万圣节|万圣夜", "halloween", _solar(10, 31)),
    Holiday("双十一|双11", "singles'? day", _solar(11, 11)),
    Holiday("感恩节", "thanksgiving(?: day)?", _nth(11, 3, 4)),
    Holiday("黑色星期五", "black friday", lambda year: _nth(11, 3, 4)(year) + timedelta(1)),
    Holiday("冬至(?![少今于])", "winter solstice", _term("冬至")),
    Holiday("平安夜", "(?:christmas|xmas) eve", _solar(12, 24)),
    Holiday("圣诞节?(?![树老帽])", "(?:christmas|xmas)(?: day)?(?! tree| carol| song| movie| light)", _solar(12, 25)),
    Holiday("腊八节?(?![粥蒜])", "laba festival", _lunar(12, 8)),
)
CHINESE_CUES = "节夕年夜旦清五端秋庆双冬诞腊日十"
CHINESE_STARTS = "除大年春过农跨元七情三妇愚清耶复五劳母阵六儿端父美中教国十重万双感黑冬平圣腊"
"""A look at the first character spares trying every name at every place."""
ENGLISH_CUES = (
    "year years festival qixi valentine valentines day fool fools qingming friday easter halloween thanksgiving "
    "solstice christmas xmas"
)
