import re
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.text.times import MAX_PARTS, find_periods, without_periods
from suzu_engine.text.times.holidays import HOLIDAYS

WEDNESDAY = datetime(2026, 3, 18, 21, tzinfo=ZoneInfo("Asia/Shanghai"))


def labels(text, *, query=False, at=WEDNESDAY):
    periods = find_periods(text, at, query=query)
    return " ".join(("not " if period.negated else "") + (period.label or period.kind) for period in periods)


def table(rows):
    """Each row is texts that mean the same, divided by |, then => and the expected labels."""
    pairs = (row.split("=>") for row in rows.strip().splitlines())
    return [(text.strip(), expected.strip()) for texts, expected in pairs for text in texts.split("|")]


QUERIES = """
2025-03-09 | 2025/3/9 | 2025.3.9 | 2025年3月9日 | 二〇二五年三月九号 | ２０２５年３月９號 | 25年3月9日 => 2025-03-09
March 9, 2025 | 9 March 2025 | the 9th of March, 2025 | Sunday, Mar. 9th 2025 | 9 march, 2025 => 2025-03-09
2025-03-09T16:30:00Z | 去年3月9号 | March 9 last year => 2025-03-09
25/12/2025 | 12/25/2025 | Christmas | last Christmas | 去年圣诞节 | 聖誕節 => 2025-12-25
5月3日 | May 3 | on may 3 | 5.3号 | May 3rd | the third of May => 2025-05-03
2月29日 | February 29 => 2024-02-29
3月3日到5日 | 3月3-5号 | March 3-5 | 3 to 5 March | from March 3 to March 5 | between 3 and 5 March => 2026-03-03~03-05
between August 11 and August 15 2023 | 2023年8月11日至8月15日 => 2023-08-11~08-15
12月30日到1月2日 | Dec 30 to Jan 2 => 2025-12-30~2026-01-02
2025年5月 | May 2025 | 2025-05 | 五月 | 5月份 | in May | last May | 去年五月 | in May of last year => 2025-05
去年3到5月 | 2025年3月到5月 | March to May 2025 | 去年春天 | last spring | the spring of 2025 => 2025-03~05
2023年 | in 2023 | 大前年 | 2023 => 2023
from 2019 to 2021 | 2019年到2021年 | in 2019-2021 => 2019~2021
今天 | today | 今晚 | this morning | 今早 | 刚才 => 2026-03-18
昨天 | yesterday | 昨晚 | last night | 周二 | on Tuesday | last Tues | 这周二 | 星期二 => 2026-03-17
前天 | the day before yesterday | the night before last | 前晚 => 2026-03-16
大前天 | 礼拜天 | last Sunday | 上周日 => 2026-03-15
明天 | tomorrow | this Thursday => 2026-03-19
后天 | 後天 | the day after tomorrow | next Friday | 周五我要做什么 => 2026-03-20
上周 | 上個禮拜 | 上週 | last week | 上一周 => 2026-03-09~03-15
上上周 | the week before last => 2026-03-02~03-08
这周 | 本周 | this week | 这周一直在忙什么 | 这周天气 => 2026-03-16~03-22
上周五 | 上个星期五 | 上周的周五 | last Friday | Friday last week | last week on Friday | Friday => 2026-03-13
上周末 | 上个周末 | last weekend | over the weekend | 周末 | this past weekend => 2026-03-14~03-15
下周三 | Wednesday of next week | next Wednesday => 2026-03-25
上个月 | 上月 | last month | 二月 | February => 2026-02
上上个月 | the month before last => 2026-01
上个月15号 | 上个月十五 | on the 15th of last month => 2026-02-15
前年 | the year before last => 2024
去年冬天 | last winter | 上个冬天 => 2025-12~2026-02
去年夏天 | last summer | summer 2025 | in the summer => 2025-06~08
去年暑假 => 2025-07~08
去年下半年 | the second half of last year | H2 2025 => 2025-07~12
上个季度 | last quarter | 去年第四季度 | Q4 2025 | the fourth quarter of 2025 | 四季度 | 2025 Q4 | 去年Q4 => 2025-10~12
去年年底 | 去年底 | 年底 | the end of last year | late 2025 => 2025-10~12
月初 | 3月初 | 三月上旬 | early March | the beginning of the month | 这个月初 => 2026-03-01~03-10
月底 | 上个月底 | 上个月月底 | 2月下旬 | late February | the end of last month => 2026-02-21~02-28
二月中旬 | mid-February | the middle of February 2026 => 2026-02-11~02-20
2月第二周 | the second week of February | 上个月的第二个星期 => 2026-02-08~02-14
the last week of October 2023 | 2023年10月最后一周 => 2023-10-25~10-31
the last Friday of February | 二月最后一个周五 | 2月的第四个星期五 | last Friday of last month => 2026-02-27
the first weekend of August 2023 => 2023-08-05~08-06
the day before March 9, 2025 | 2025年3月9日的前一天 | two days after 6 March 2025 => 2025-03-08
the week before 9 June 2023 | 2023年6月9日前一周 => 2023-06-02~06-08
the Friday before 15 July 2023 | 2023年7月15日之前的那个周五 => 2023-07-14
the weekend before 17 July 2023 => 2023-07-15~07-16
the month after May 2023 => 2023-06
三天前 | 3 days ago | three days ago | 3天之前 => ≈2026-03-15
两周前 | 兩個星期前 | a fortnight ago | a couple of weeks ago | two weeks back => ≈2026-03-04
半个月前 | half a month ago => ≈2026-03-03
半年前 | half a year ago | six months ago | 六个月前 => ≈2025-09
一年半以前 | a year and a half ago => ≈2024-09
二十一年前 | twenty-one years ago => ≈2005
两年前的夏天 => 2024-06~08
这几天 | these days | 最近三天 | the past 3 days | the last few days => 2026-03-15~03-18
前几天 | 前两天 | a few days ago | the other day | 几天前 => 2026-03-12~03-16
最近 | recently | lately | 过去两周 | in the past two weeks => 2026-03-04~03-18
前段时间 | a while ago | 前陣子 => 2026-02-04~03-11
几周前 | a few weeks ago | weeks ago => 2026-02-04~03-04
几个月前 | several months ago => 2025-09-19~2026-01-17
十几天前 => 2026-02-27~03-07
上次 | last time | 最近一次 => latest
以前 | previously | 我之前说过 => earlier
since February | 二月以来 | 自从上个月 | from February onwards | 2月起 => 2026-02-01~
before 2020 | 2020年以前 => ~2019-12-31
after May 3, 2025 | 2025年5月3日之后 => 2025-05-04~
until yesterday | 截至昨天 => ~2026-03-17
around May 3, 2025 | 2025年5月3日前后 => ≈2025-05-03
不是昨天，是前天 | not yesterday but the day before yesterday => not 2026-03-17 2026-03-16
除了上个月 | except last month | not in February | 二月以外 => not 2026-02
是不是昨天 => 2026-03-17
春节 | 过年的时候 | 今年春節 | Chinese New Year => 2026-02-16~02-23
除夕 | 大年三十 | 腊月二十九 => 2026-02-16
大年初二 | 正月初二 => 2026-02-18
去年中秋 | 中秋节 | 农历八月十五 | the Mid-Autumn Festival => 2025-10-06
2024年端午 | 2024年五月初五 => 2024-06-10
清明节 => 2025-04-04
春节前 => ~2026-02-15
年前 => 2026-01-18~02-16
年后 | 过完年 => 2026-02-23~03-19
the week of March 4 => 2026-03-02~03-08
on 3/15 | 2026年3月15日（周日） => 2026-03-15
from 2019 on => 2019-01-01~
一年前的今天 | a year ago today => ≈2025
国庆 | 去年十一 | 十一假期 => 2025-10-01~10-07
Thanksgiving | 感恩节 => 2025-11-27
Easter 2024 => 2024-03-31
Mother’s Day | 母亲节 => 2025-05-11
"""

MESSAGES = """
周五去了医院 | I went to the dentist on Friday | On Friday, we adopted a cat => 2026-03-13
周五要交报告 | I'll see her on Friday | 周五面试 | The interview is on Friday => 2026-03-20
我打算五月去云南 | We will move in May | 五月搬家 => 2026-05
We moved in May => 2025-05
9月30日交全稿 => 2026-09-30
九月去了云南 => 2025-09
挪到4月3号了 | 定在4月3 => 2026-04-03
8月12到16去玩 => 2026-08-12~08-16
周五之前交 | until Friday => ~2026-03-20
去年今天 | this time last year => 2025-03-18
two weekends ago => 2026-03-07~03-08
What have you been up to lately? => 2026-03-04~03-18
月底交房租 => 2026-03-21~03-31
15号那天下雨了 => 2026-03-15
三天后出发 | I'm leaving in three days | 再过三天 => ≈2026-03-21
下周一到周三出差 => 2026-03-23~03-25
看一下周五的安排 | 马上周五 => 2026-03-20
明天周四 => 2026-03-19
周末爬了山 => 2026-03-14~03-15
昨天到了。Tomorrow we leave. => 2026-03-17 2026-03-19
I've lived here since 2019. => 2019-01-01~
"""

NO_DATES = """
may I ask what we sat on | May I come in? | this may help | 5 may be enough | we march on | the sun is out
April told June about it | I fall asleep | I use Spring Boot | the fall of Rome | I love swimming in summer
every Friday | on Fridays | I usually run on Monday | my last year at school | the next day he left | one of these days
it will last two weeks | I read it in two days | in 2000 words | port 2023 | it costs $2020 | an easter egg
the 3rd floor
v2024.3.5 | version 2024.3.5 | certifi 2024.2.2 | 1.2.3 | 10.0.19.2024 | ORD-2024-03-05 | logs/2024-03-05.txt | 3/4/2024
2024-13-45 | 2月30日 | 138-2024-0305 | 1920x1080 | an h1 tag | Q1: why? | 3/4 cup | 版本2024.3.5 | 升级到 2024.1.2
有一点担心 | 十分开心 | 有一天他来了 | 坐3号线 | 5号楼 | 我是3号 | 人民路18号 | 一周一次 | 每周五开会
每个月15号发工资
十月怀胎 | 我喜欢五月天 | 我喜欢夏天 | 离家最近的店 | 看一下周围 | 然后天黑了 | 后天的努力 | 不过年轻人
学了三年 | 三个月
睡觉之前 | 目前天气不错 | 提前两天 | 一五一十 | 第一天上班 | 十一个人 | 工作了23年 | 这个月饼 | 三年级
90年代 | 前三天免费 | How many weeks ago was it? | how long ago | 多少年前 | on 3/4
"""


@pytest.mark.parametrize(("text", "expected"), table(QUERIES))
def test_a_query_names_its_period(text, expected):
    assert labels(text, query=True) == expected


@pytest.mark.parametrize(("text", "expected"), table(MESSAGES))
def test_a_message_goes_by_its_tense(text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize("text", [text.strip() for text in NO_DATES.strip().replace("\n", "|").split("|")])
def test_other_words_and_numbers_are_not_dates(text):
    assert labels(text) == ""


def test_yesterday_is_counted_in_the_users_zone():
    said = datetime(2025, 3, 9, 16, 30, tzinfo=UTC).astimezone(ZoneInfo("Asia/Shanghai"))
    assert labels("昨天去修了自行车", at=said) == "2025-03-09"


def test_in_january_this_winter_is_the_one_going_on():
    assert labels("今年冬天 or this winter", at=WEDNESDAY.replace(month=1)) == "2025-12~2026-02 2025-12~2026-02"


@pytest.mark.parametrize("holiday", HOLIDAYS, ids=lambda holiday: holiday.english)
def test_every_holiday_is_reached_through_its_cues(holiday):
    for pattern in holiday[:2]:
        plainest = re.sub(r"\(\?<?[!=][^)]*\)|\(\?:[^)]*\)\?|[^)]\?(?!:)", "", pattern).replace("[- ]", " ")
        names = re.sub(r"\(\?:(\w+)[^)]*\)", r"\1", plainest).partition("|十一")[0]
        for name in names.split("|"):
            assert [period.start for period in find_periods(name, WEDNESDAY, query=True)] in (
                [holiday.day(2025)],
                [holiday.day(2026)],
            ), name


def test_a_known_plan_takes_the_next_such_date():
    assert [period.label for period in find_periods("改成2月1号了", WEDNESDAY, ahead=True)] == ["2027-02-01"]


def test_a_pasted_log_is_read_only_so_far():
    assert len(find_periods("2026-03-01 ok\n" * 5000, WEDNESDAY)) == MAX_PARTS


def test_spans_cover_the_whole_expression():
    text = "İ😀！我上個月月底說的店，and what since last Friday?"
    periods = find_periods(text, WEDNESDAY, query=True)
    assert [text[slice(*period.span)] for period in periods] == ["上個月月底", "since last Friday"]
    assert without_periods(text, periods) == "İ😀！我 說的店，and what  ?"


def test_closeness_fades_over_the_tolerance():
    days = np.array([date(2026, 3, day).toordinal() for day in (15, 16, 17, 18)] + [np.nan])
    plain, negated = find_periods("yesterday, not yesterday", WEDNESDAY)
    assert plain.closeness(days).tolist() == [0, 0.5, 1, 0.5, 0]
    assert negated.closeness(days).tolist() == [1, 1, 0, 1, 0]


WORDS = sorted({word for text, _ in table(QUERIES) for word in (text.split() if text.isascii() else [text, *text])})


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*WORDS, "0", "999", "zero", "的", "到"]) | st.text(max_size=2), max_size=8),
    st.sampled_from(["", " "]),
    st.datetimes(),
    st.booleans(),
)
def test_any_text_gives_ordered_spans_and_ranges(words, gap, said_at, query):
    text, taken = gap.join(words), 0
    for period in find_periods(text, said_at, query=query):
        assert taken <= period.span[0] < period.span[1] <= len(text)
        assert not (period.start and period.end) or (period.start <= period.end and period.label)
        taken = period.span[1]
