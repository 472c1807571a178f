import json
import subprocess
from datetime import timedelta

import pytest

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message
from tests.support import START, SUZU, chat, suzu


def days(engine, *texts, every=7):
    """Each text alone in a sitting, said by the user."""
    for index, text in enumerate(texts):
        chat(engine, "s", text, at=START + timedelta(days=every * index))


def best(engine, query, **options):
    return engine.recall.search("s", query, **options).hits[0]


def hide(engine, *positions):
    change = Change(time=START, actor="tool", action="hide", session="s", hide=positions)
    ledger_of(engine.store.library("s")).commit(change)


@pytest.mark.parametrize("query", ["猫", "相册", "D盘", "nas", "ＮＡＳ", "貓"])
def test_chinese_is_found_by_short_words_in_any_width_or_script(engine, query):
    days(engine, "今天的天气不错", "周末给猫换了D盘里的NAS相册封面", "我的车该保养了")
    result = engine.recall.search("s", query)
    assert result.status == "matched"
    assert result.hits[0].text == "周末给猫换了D盘里的NAS相册封面"
    assert "保养" not in result.text


def test_a_particle_alone_finds_nothing(engine):
    days(engine, "今天的天气不错", "我的车该保养了")
    result = engine.recall.search("s", "的")
    assert (result.status, result.hits) == ("not_found", ())
    assert "不要编造" in result.text


@pytest.mark.parametrize("other", ["story1", "Story"])
def test_nothing_leaks_between_similar_session_ids(engine, other):
    chat(engine, "story", "the lighthouse key is under the blue pot")
    memory = engine.memories.remember("story", "The lighthouse key is under the blue pot")
    chat(engine, other, "good morning")
    assert "blue pot" in engine.recall.search("story", "lighthouse key").text
    for options in ({}, {"anchors": [memory.id]}, {"anchors": ["m0"]}):
        assert "blue pot" not in engine.recall.search(other, "lighthouse key", **options).text
    assert engine.recall.search(other, "lighthouse key", anchors=[memory.id]).status == "not_found"


def test_a_hit_has_its_date_speaker_reference_and_reason(engine):
    chat(engine, "s", "Which tea should I try?", "Try jasmine.", at=START.replace(hour=17))
    result = engine.recall.search("s", "jasmine")
    assert result.text.splitlines()[1:] == ["[2026-03-05 Thu]", "m0 User: Which tea should I try?", "AI: Try jasmine."]
    (hit,) = result.hits
    assert (hit.ref, hit.position, hit.positions, hit.speaker, hit.id) == ("m1", 1, (0, 1), "Assistant", "id1")
    assert "words" in hit.why


def test_an_answer_is_found_by_the_question_before_it(engine):
    chat(engine, "s", "早", "你的陶艺老师姓什么？", "姓欧阳", "好的")
    days(engine, "今天下雨")
    assert "用户: 姓欧阳" in engine.recall.search("s", "陶艺老师", budget=200).text


def test_the_named_speaker_comes_first(engine):
    chat(engine, "s", "I like the green curry", roles=("assistant",))
    chat(engine, "s", "I like the red curry", at=START + timedelta(days=3))
    assert best(engine, "Which curry do I like?").speaker == "User"
    assert best(engine, "Which curry does the user like?").speaker == "User"
    assert best(engine, "Which curry do you like?").speaker == "Assistant"
    assert best(engine, "Do you remember which curry I like?").speaker == "User"


def test_people_are_told_apart_by_name(engine):
    chat(engine, "s")
    engine.store.library("s").view(Archive).append(
        Message(session="s", id=name, speaker=name, time=START + timedelta(days=index), text=text, order=index)
        for index, (name, text) in enumerate(
            [("Marguerite", "I adopted a parrot, Tobias"), ("Tobias", "I adopted a goat")]
        )
    )
    result = engine.recall.search("s", "What did Tobias adopt?")
    assert result.hits[0].text == "I adopted a goat"
    assert "Tob=Tobias" in result.text.splitlines()[0]


def test_time_raises_and_never_filters(engine):
    days(engine, "去吃了火锅，在老街", "去吃了火锅，在江边", "去吃了火锅，在商场", every=31)
    now = START + timedelta(days=65)
    result = engine.recall.search("s", "上个月吃的火锅", now=now)
    assert "江边" in result.hits[0].text
    assert "time" in result.hits[0].why
    assert len(result.hits) == 3
    assert len(engine.recall.search("s", "2019年吃的火锅", now=now).hits) == 3


def test_now_and_at_first_are_both_answered(engine):
    days(engine, "My desk is on floor 3", "My desk is on floor 8")
    assert best(engine, "Where is my desk now?").text.endswith("8")
    assert best(engine, "Where was my desk originally?").text.endswith("3")


@pytest.mark.parametrize("query", ["上周", "上周我们聊了什么", "What did we talk about last week?"])
def test_a_time_alone_browses_that_period(engine, query):
    days(engine, "planted basil", "fixed the gate", "bought boots")
    result = engine.recall.search("s", query, now=START + timedelta(days=14))
    assert result.status == "matched"
    assert result.hits[0].text == "fixed the gate"
    assert "basil" not in result.text


def test_a_relative_date_is_resolved_in_the_users_zone(engine):
    chat(engine, "s", "昨天去修了自行车", at=START.replace(year=2025, day=9, hour=16, minute=30))
    assert "[2025-03-10 周一]\nm0 用户: 昨天去修了自行车 (昨天=2025-03-09)" in engine.recall.search("s", "自行车").text
    engine.config.set({"timeZone": "UTC"})
    assert "(昨天=2025-03-08)" in engine.recall.search("s", "自行车").text


def test_a_message_without_a_time_stays_undated(engine):
    chat(engine, "s", "I fixed the bike yesterday", at=None)
    assert "[undated]\nm0 User: I fixed the bike yesterday" in engine.recall.search("s", "bike last week").text


def test_the_status_is_honest(engine):
    days(engine, "My sister works at the harbour", "I bought a kettle", "The bus was late")
    assert engine.recall.search("s", "Where does my sister work?").status == "matched"
    doubtful = engine.recall.search("s", "What is my sister's blood type?")
    assert doubtful.status == "ambiguous"
    assert "harbour" in doubtful.text
    assert "do not remember" in doubtful.text
    assert engine.recall.search("s", "volcano").status == "not_found"


def test_the_question_being_asked_is_no_memory_of_itself(engine):
    days(engine, "我家楼下新开了面馆", "我家的鹦鹉叫什么")
    result = engine.recall.search("s", "我家的鹦鹉叫什么", turn="id1:0")
    assert result.status != "matched"
    assert "鹦鹉" not in result.text
    assert engine.recall.search("s", "鹦鹉", turn="id1:0").status == "not_found"


def test_hidden_messages_neither_appear_nor_bring_their_neighbours(engine):
    chat(engine, "s", "My locker word is plumquartz", "I like rain")
    hide(engine, 0)
    assert engine.recall.search("s", "plumquartz").status == "not_found"
    assert engine.recall.search("s", "", anchors=["m0"]).status == "not_found"
    assert "plumquartz" not in engine.recall.search("s", "rain", anchors=["m1"]).text


def test_many_hidden_matches_do_not_crowd_out_a_visible_one(engine):
    chat(engine, "s", *["otter"] * 300, "a rather long line that also has an otter in it somewhere")
    hide(engine, *range(300))
    assert [hit.positions for hit in engine.recall.search("s", "otter").hits] == [(300,)]


@pytest.mark.parametrize(
    "query", ['title:"x" AND (', "*", "a" * 2000, "\\", "\ud83d", "9999年", "猫" * 2000, "@739000"]
)
def test_a_query_is_never_syntax(engine, query):
    chat(engine, "s", "hello there")
    assert engine.recall.search("s", query, by_model=True).status == "not_found"


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        (" ", {}, "empty"),
        ("a" * 2001, {}, "2,000"),
        ("x", {"budget": 0}, "budget"),
        ("x", {"limit": -1}, "limit"),
        ("x", {"anchors": ["../x"]}, "not a reference"),
    ],
)
def test_bad_requests_name_their_cause(engine, query, options, cause):
    chat(engine, "s", "hello")
    with pytest.raises(SuzuError, match=cause):
        engine.recall.search("s", query, **options)


def test_an_empty_library_and_an_unknown_session(engine):
    chat(engine, "s")
    for query in ("anything", "last week", "上次"):
        assert engine.recall.search("s", query).status == "not_found"
    with pytest.raises(SuzuError, match="Nothing is stored"):
        engine.recall.search("typo", "anything")


def test_only_the_models_searches_are_recorded_and_the_record_is_bounded(engine):
    chat(engine, "s", "I keep two tortoises")
    engine.recall.search("s", "tortoises")
    assert engine.recall.recent("s") == []
    results = [engine.recall.search("s", f"tortoise {number}", by_model=True) for number in range(53)]
    recent = engine.recall.recent("s")
    assert [recalled.query for recalled in recent] == [f"tortoise {number}" for number in range(52, 2, -1)]
    assert recent[0].result == results[-1]


def test_the_command_prints_what_the_model_gets(engine):
    chat(engine, "s", "今天吃了𰻞𰻞面🍜\x1b[2J")
    data = engine.store.folder.root
    printed = json.loads(suzu(data, "search", "--session", "s", "--json", "𰻞𰻞面").stdout)
    assert printed["text"] == engine.recall.search("s", "𰻞𰻞面").text
    assert printed["hits"][0]["ref"] == "m0"
    assert "\x1b" not in suzu(data, "search", "--session", "s", "𰻞𰻞面").stdout
    refused = suzu(data, "search", "--session", "s", "--now", "soon", "x", check=False)
    assert refused.returncode
    assert "'soon' is not a time" in refused.stderr


def test_each_line_of_stdin_is_answered_at_once_and_independently(engine):
    chat(engine, "s", "I keep two tortoises")
    command = [SUZU, "--data", engine.store.folder.root, "search", "--session", "s", "--json", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        statuses = []
        for line in (b"\xef\xbb\xbftortoise\r\n", b"\n", b"tortoise\n", b"ferret\n"):
            if line == b"ferret\n":
                chat(engine, "s", "and a ferret")
            process.stdin.write(line)
            process.stdin.flush()
            statuses.append(json.loads(process.stdout.readline())["status"])
    assert statuses == ["matched", "not_found", "matched", "matched"]
    assert process.returncode == 0
