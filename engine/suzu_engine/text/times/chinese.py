"""Chinese expressions. Chinese has no spaces, so most patterns also say which neighbours make them another word."""

from datetime import date
from re import Match

from suzu_engine.text.times import holidays
from suzu_engine.text.times.parts import (
    WEEKEND,
    Part,
    Phrasing,
    Rules,
    Shift,
    compiled,
    day_part,
    months_part,
    nth_part,
    nth_weekday_part,
    season_part,
    third_part,
    weekday_part,
    year_part,
)
from suzu_engine.text.times.period import (
    DAYS,
    Period,
    Precision,
    about,
    days,
    exact,
    middle,
    several,
    stretch,
    vague,
    whole,
)

RULES = Rules()
rule = RULES.add

# One character for one, so that spans hold; a general converter promises neither that nor a quick import.
TRADITIONAL = (
    "後週禮個號兩幾這來過節時間陣從開當現會將準備計劃經剛離農曆陰臘慶聖"
    "誕萬雙婦兒親師陽復勞動夥歲頭別說氣線樓點長輕齡紀級報圍邊約"
)
SIMPLIFIED = (
    "后周礼个号两几这来过节时间阵从开当现会将准备计划经刚离农历阴腊庆圣"
    "诞万双妇儿亲师阳复劳动伙岁头别说气线楼点长轻龄纪级报围边约"
)

_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_UNITS: dict[str, Precision] = {"天": "day", "日": "day", "月": "month", "季度": "season", "年": "year"}
_WEEKDAYS = {**dict(zip("一二三四五六日", range(7), strict=True)), "天": 6, "末": WEEKEND}

_START = r"(?<![\d.零〇一二两三四五六七八九十百千万第满])"
_NUMBER = r"(?:\d{1,3}|[二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
_DAY = r"(?:[0-3]?\d|[二三]?十[一二三四五六七八九]?|廿[一二三四五六七八九]?|[一二三四五六七八九])"
_MONTH = r"(?:1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九])"
_WEEK = "(?:周|星期|礼拜)"
_UNIT = f"(?P<unit>天|日|{_WEEK}|月|季度|年)"
_AMOUNT = (
    rf"{_START}(?P<count>一两|两三|三四|四五|五六|六七|七八|八九|十几|十来|好?几|数|半|\d{{1,2}}\.5|{_NUMBER})"
    rf" ?多?(?P<measure>个)?(?P<half>半)?多?{_UNIT}(?P<half_more>半)?多?"
)
_TO = " ?[到至~—–-] ?"
# After 周, a numeral may begin the next word: 这周一直, 上周三个人, 这周天气.
_WEEKDAY = (
    "(?P<weekday>末|日(?![本程子记语常])|天(?![天气])|一(?![直起定共般样切些点边])|[二三四五六])"
    "(?![个次十百千遍趟]|点[^了个的外]|天(?![天气]))"
)
_LAST = "(?<![马晚早网加路身以线赶碰遇])上"
_NEXT = "(?<![一以剩留线私楼])下"


def _number(text: str) -> int:
    if text.isascii():
        return int(text)
    tens, ten, ones = text.replace("廿", "二十").partition("十")
    if ten:
        return _DIGITS.get(tens, 1) * 10 + _DIGITS.get(ones, 0)
    return int("".join(str(_DIGITS[digit]) for digit in text))


def _unit(found: Match[str]) -> Precision:
    return _UNITS.get(found["unit"], "week")


def _count(found: Match[str]) -> float | None:
    """None for "a few". Two numerals in a row, as in 两三天, mean something between them."""
    text = found["count"]
    if text in ("几", "好几", "数"):
        return None
    if text in ("半", "十几", "十来"):
        return {"半": 0.5, "十几": 15, "十来": 10}[text]
    if len(text) == 2 and all(digit in _DIGITS for digit in text):
        return _DIGITS[text[0]] + 0.5
    return (float(text) if text.isascii() else _number(text)) + 0.5 * bool(found["half"] or found["half_more"])


def _is_length(found: Match[str]) -> bool:
    """三个月 and 三天 are lengths of time, where 三月 and 3日 are dates."""
    return bool(found["measure"]) or found["unit"] not in ("月", "日") or found["count"] in ("半", "数", "两", "几")


def _step(words: str) -> int:
    return words.count("下") - words.count("上")


@rule("年", "(?<=[去前明后]年)的?(?:今天|这个?时候)")
def _same_day(found: Match[str], today: date) -> Part:
    return day_part(today.day, month=today.month, alone="no")


@rule(
    "天日晚早夜儿晨",
    "(?:大{0,2}(?<![以之目提当眼面从年月天周])前[天晚]|大{0,2}(?<![以之然最今此随年月天周])后天(?!的?努力|养成|形成|性|培养)"
    "|昨[天日晚夜儿]|今[天日晚夜早晨儿](?!头条)|(?<![聪证表文透发])明(?:[天晚早儿]|日(?!方舟)))",
)
def _near_day(found: Match[str], today: date) -> Period:
    step = {"前": -2, "昨": -1, "今": 0, "明": 1, "后": 2}[found[0][-2]]
    return whole("day", today, step + found[0].count("大") * (1 if step > 0 else -1))


@rule(
    "年",
    "(?:大?(?<![以之目提当眼面从年月天周])前|(?<![过失回出])去|今|(?<![日基成资根版])本|(?<![聪证表文])明|大?(?<![以之然最今此随年月天周])后)"
    "年(?![轻龄纪级]|会(?!议))",
)
def _near_year(found: Match[str], today: date) -> Period:
    step = {"前": -2, "去": -1, "明": 1, "后": 2}.get(found[0][-2], 0)
    return whole("year", today, step + found[0].count("大") * (1 if step > 0 else -1))


@rule(
    "周期拜月季",
    f"(?P<step>{_LAST}上{{0,2}}|{_NEXT}下{{0,2}}|这|(?<![日基成资根版])本)一?个?"
    "(?P<unit>周(?![围边期年转岁]|报(?![名告了]))|星期|礼拜|月(?![亮饼光球台子])|季度)",
)
def _near_unit(found: Match[str], today: date) -> Period:
    return whole(_unit(found), today, _step(found["step"]))


@rule("年", rf"{_START}(?:(?P<year>\d{{4}}|[一二][零〇九][零〇一二三四五六七八九]{{2}})|(?P<short>\d\d)) ?年(?![代级])")
def _year(found: Match[str], today: date) -> Part | None:
    if found["year"]:
        return year_part(_number(found["year"]), today)
    year = 2000 + int(found["short"])
    # 23年 may be a length of time; 08年 and 23年5月 cannot.
    return year_part(year - 100 * (year > today.year + 5), today, "yes" if found[0][0] == "0" else "no")


@rule("月", f"(?:[农阴]历(?P<month>{_MONTH})|(?:[农阴]历)?(?P<name>[正腊]))月(?:初?(?P<day>{_DAY})[日号]?)?")
@rule("月", f"{_START}(?P<month>{_MONTH})(?P<name>)月初(?P<day>[一二三四五六七八九十])(?![个次直起定些点天])")
@rule("年", "(?P<month>)(?P<name>大年)初(?P<day>[一二三四五六七八九十])")
def _lunar_day(found: Match[str], today: date) -> Part | None:
    month = _number(found["month"]) if found["month"] else 12 if found["name"] == "腊" else 1
    day = _number(found["day"]) if found["day"] else None
    return holidays.lunar_part(month, day) if (day or 1) <= 30 else None


@rule(
    "月",
    rf"{_START}(?<![a-z])(?:(?P<first>{_MONTH}){_TO})?(?P<last>{_MONTH}) ?月份?"
    "(?!怀胎|天(?![气天])|[一两][次回]|[饼亮薪租供卡])",
)
def _month(found: Match[str], today: date) -> Part:
    last = _number(found["last"])
    count = (last - _number(found["first"])) % 12 + 1 if found["first"] else 1
    return months_part((last - count) % 12 + 1, count, "month" if count == 1 else "season")


@rule("号日", r"(?<![\w.])(?P<month>1[0-2]|0?[1-9])[./](?P<day>[0-3]?\d)[号日]")
def _dotted_day(found: Match[str], today: date) -> Part:
    return day_part(int(found["day"]), month=int(found["month"]))


@rule("号日", f"{_START}(?P<first>{_DAY})(?:{_TO}(?P<last>{_DAY}))? ?[号日](?![线楼馆院门房床厅口位机车桌选电码游])")
@rule(
    "月", rf"(?<=月)(?P<first>\d\d?)(?:{_TO}(?P<last>\d\d?))?(?![\w.%:个次天元块万千百人点篇本条件台斤公小分度岁折多])"
)
@rule("月", "(?<=月)(?P<first>[二三]?十[一二三四五六七八九]?)(?P<last>)(?=$|[,。 、那的去要是到就我])")
def _day(found: Match[str], today: date) -> Part:
    # 3号 is as often a house or a player, so alone it needs a word that only a day takes.
    dated = compiled("那天|当天|早上|[上中下]午|晚上|[之以]?前(?![面锋台排])|要|去|出发|考|交|发工资|截止|放假|开始")
    named = compiled("[路街巷弄栋楼a-z#]$").search(found.string, max(0, found.start() - 1), found.start())
    alone = found[0][-1] == "号" and not named and dated.match(found.string, found.end())
    last = _number(found["last"]) if found["last"] else None
    return day_part(_number(found["first"]), last, alone="yes" if alone else "no")


@rule("周期拜", f"(?:第(?P<nth>[1-5一二三四五])|最后一)个{_WEEK}{_WEEKDAY}")
def _nth_weekday(found: Match[str], today: date) -> Part:
    return nth_weekday_part(_number(found["nth"]) if found["nth"] else -1, _WEEKDAYS[found["weekday"]])


@rule("周期拜天月", f"(?:第(?P<nth>[1-5一二三四五])|头一|(?P<last>最后一))个?(?P<unit>{_WEEK}|(?<=一)天|月)")
def _nth(found: Match[str], today: date) -> Part:
    return nth_part(-1 if found["last"] else _number(found["nth"] or "1"), _unit(found))


@rule("周期拜", f"{_START}(?<![每个半几圆四])(?:周(?!日[期历])|星期|礼拜){_WEEKDAY}")
def _weekday(found: Match[str], today: date) -> Part:
    return weekday_part(_WEEKDAYS[found["weekday"]])


@rule("周期拜", f"(?<=[周期拜]){_WEEKDAY}")
def _weekday_ending(found: Match[str], today: date) -> Part:
    return weekday_part(_WEEKDAYS[found["weekday"]])._replace(alone="no")


@rule("月年", f"{_START}(?<![个每])(?P<unit>[月年])(?P<third>初(?![中一二三])|中(?![国文间午心奖])|底(?!薪)|末|尾)")
@rule(
    "月年旬季",
    "(?P<unit>)(?:(?<=[月年度])|(?=.旬))(?P<third>[上中下]旬|初(?![中恋])|中(?![国文间午心奖秋])|底(?!薪)|末)",
)
def _third(found: Match[str], today: date) -> Part:
    third = {"初": 0, "上": 0, "中": 1}.get(found["third"][0], 2)
    return third_part(third, _UNITS.get(found["unit"]))


@rule("半", "(?<![加马])(?P<half>[上下])半(?:年|(?P<month>个?月))")
def _half(found: Match[str], today: date) -> Part:
    second = found["half"] == "下"
    if not found["month"]:
        return months_part(7 if second else 1, 6, "season")

    def pick(month: Period) -> Period:
        first = middle(month).replace(day=16 if second else 1)
        return exact(first, month.end if second and month.end else first.replace(day=15), "week")

    return Part(pick, "day", "month")


@rule("季", "(?<![每这上下])第?(?P<nth>[1-4一二三四])个?(?<![^第].个)季度")
def _quarter(found: Match[str], today: date) -> Part | None:
    if "个" in found[0] and "第" not in found[0]:
        return None
    return months_part(3 * _number(found["nth"]) - 2, 3, "season")


@rule("春夏秋冬", f"(?:(?P<step>{_LAST}|{_NEXT}|这)一?个)?(?P<season>[春夏秋冬])[天季]")
def _season(found: Match[str], today: date) -> Part:
    part = season_part(3 + 3 * "春夏秋冬".index(found["season"]), today)
    return part._replace(step=_step(found["step"])) if found["step"] else part


@rule("暑寒", f"(?:(?P<step>{_LAST}|{_NEXT}|这)一?个)?(?P<name>[暑寒])假")
def _school_holiday(found: Match[str], today: date) -> Part:
    part = months_part(7 if found["name"] == "暑" else 1, 2, "season", "tensed")
    return part._replace(step=_step(found["step"])) if found["step"] else part


@rule(
    holidays.CHINESE_CUES,
    f"(?=[上下这{holidays.CHINESE_STARTS}])(?:(?P<step>{_LAST}|{_NEXT}|这)一?个)?"
    f"(?:{'|'.join(f'({holiday.chinese})' for holiday in holidays.HOLIDAYS)})",
)
def _holiday(found: Match[str], today: date) -> Part:
    part = holidays.HOLIDAYS[(found.lastindex or 0) - 2].part()
    return part._replace(step=_step(found["step"])) if found["step"] else part


@rule("年", f"{_START}(?<![几半多数来两少去今明前后 ])(?:(?P<before>年前)|年后|过完年)")
def _around_new_year(found: Match[str], today: date) -> Part:
    """Said alone, these count from the Spring Festival."""

    def pick(year: Period) -> Period:
        new_year = holidays.lunar_date(middle(year).year, 1, 1)
        return vague(new_year, -30, -1, 15) if found["before"] else vague(new_year, 6, 30, 15)

    return Part(pick, "season", "year")


@rule("前后", f"{_AMOUNT}[之以]?(?P<side>前(?!后)|后(?![来悔面]))(?:的今天)?")
@rule("过", f"(?P<side>再过|(?<![不超错难经通度越去来住待呆玩学做])过(?=[几两])){_AMOUNT}")
def _distance(found: Match[str], today: date) -> Period | None:
    if not _is_length(found):
        return None
    direction, count, unit = -1 if found["side"] == "前" else 1, _count(found), _unit(found)
    if found["count"] == "十几":
        length = direction * DAYS[unit]
        return vague(today, round(11 * length), round(19 * length), round(4 * DAYS[unit]))
    return several(today, unit, direction) if count is None else about(today, direction * count, unit)


@rule("前", f"(?<![提以之目])前{_AMOUNT}")
def _some_back(found: Match[str], today: date) -> Period | None:
    """前两天 is "the other day", but 前三天 is the first three days of something."""
    if found["count"] == "两" and _unit(found) != "day":
        return stretch(today, -2.5, _unit(found))
    return several(today, _unit(found), -1) if found["count"] in ("几", "两") else None


@rule("近去这来", f"(?P<side>最近这?|(?<![将接附靠])近|过去的?这?|这|未来的?|接下来的?){_AMOUNT}[以]?来?")
def _stretch(found: Match[str], today: date) -> Period | None:
    count, unit = _count(found), _unit(found)
    if not _is_length(found) or (found["side"], count, unit) == ("这", 1, "day"):
        return None
    if (found["side"], count, unit) in (("这", 1, "week"), ("这", 1, "month")):
        return whole(unit, today)
    return stretch(today, (1 if "来" in found["side"] else -1) * (count or 3), unit)


@rule(
    "近这",
    "最近(?!的(?:地铁|医院|车站|超市|路|距离|那?家|药店)|一次)|(?<![附靠接将])近(?:来|期|日)|这(?:段时间|阵子|些天|些日子)",
)
def _recently(found: Match[str], today: date) -> Period | None:
    nearest = compiled("离(?![职婚开])[^,]{0,6}$").search(found.string, max(0, found.start() - 7), found.start())
    return None if nearest else vague(today, -14, 0, 16)


@rule("前", "前一?(?:段时间|阵子?|些天|些日子|不久)|不久[之以]?前")
def _a_while_ago(found: Match[str], today: date) -> Period:
    return vague(today, -42, -7, 48)


@rule("刚", "刚才")
def _just_now(found: Match[str], today: date) -> Period:
    return days(today)


@rule("次回", f"{_LAST}一?[次回](?![家来去到复答])|{_LAST}一?次|最[近后]的?一次")
def _latest(found: Match[str], today: date) -> Period:
    return Period(None, None, kind="latest")


@rule("前曾", "(?:(?<![一-鿿\\w])|(?<=[我你他她们咱得是比和跟像那]))(?:很久)?[以之从先]前|曾经")
def _earlier(found: Match[str], today: date) -> Period:
    return Period(None, None, kind="earlier")


def _shift(before: str, after: str) -> Shift | None:
    if found := compiled("的?(?:第二天|次日)|(?P<eve>的?前[夕夜])").match(after):
        return Shift(-1 if found["eve"] else 1, "day", after=found.end())
    if found := compiled(f"的?[之以]?(?P<side>[前后])的?那?一?个?{_WEEK}{_WEEKDAY}").match(after):
        return Shift(-1 if found["side"] == "前" else 1, _WEEKDAYS[found["weekday"]], after=found.end())
    if (found := compiled(f"的?[之以]?(?P<side>[前后])的?{_AMOUNT}").match(after)) and _is_length(found):
        return Shift((-1 if found["side"] == "前" else 1) * (_count(found) or 3), _unit(found), after=found.end())
    return None


PHRASING = Phrasing(
    joint=r" ?[的(]? ?",
    through=_TO,
    between=("$^", "$^"),
    before="(?:(?P<without>(?<!是)不是在?|除了|除去|不包括|不算)|(?P<since>自从|自打)|(?P<until>截[至止]到?|直到)|(?P<around>大约在?))$",
    after=(
        "(?P<around>前后|左右)|(?P<since>以来|至今|到现在|到今天|起(?![床来飞码了诉]))|(?P<after>[之以]后|过后|后(?![来悔面台端天]))"
        "|(?P<by>[之以]前|前(?![面台端往天任男女]))|(?P<until>为止)|(?P<without>[以之]外)"
    ),
    shift=_shift,
    past="(?<![快为除罢好])了(?![解不])|(?<![不难超通])过(?![来去年节生敏])|已经|刚|那天|那次|当时|的时候|曾",
    future="(?<![主重只需不])要|(?<![开机约社体聚年晚])会(?![议员])|将|打算|准备|计划|想去|得|截止|[之以]前|见|吧|约|[挪改推延]到",
    trust=4,
    habit="每|通常|一般|经常|总是|平时|常常|有时|只在",
)
