import random
from datetime import timedelta

import pytest

from suzu_engine.recall.excerpts import best_span
from suzu_engine.text.tokens import words
from tests.support import START, chat

FILLER = "The meeting ran long and nobody took minutes. "


def varied_chat(engine):
    rng = random.Random(1)
    pieces = ["otter ", "水獭", "yesterday ", "上周三", "\n", "\n\n", "river. ", "很可爱。", "12 ", "why? ", "🍜"]
    for day in range(12):
        texts = ["".join(rng.choices(pieces, k=rng.choice((1, 3, 10, 40, 400)))) for _ in range(10)]
        chat(engine, "s", *texts, at=START + timedelta(days=day, hours=3, minutes=55))
    engine.memories.remember("s", "The user likes every otter in the river. " * 20)


def test_the_text_never_exceeds_the_budget(engine):
    varied_chat(engine)
    for budget in [*range(1, 130, 3), *range(130, 1500, 67), 4000, 48_000]:
        for query, options in (
            ("otter", {}),
            ("水獭", {"limit": 2}),
            ("river", {"anchors": ["m7", "m999"]}),
            ("zzz", {}),
        ):
            assert 0 < len(engine.recall.search("s", query, budget=budget, **options).text) <= budget


def test_no_limit_fills_the_budget_and_limits_cap_the_hits(engine):
    varied_chat(engine)
    assert len(engine.recall.search("s", "otter").text) > 3900
    assert len(engine.recall.search("s", "otter", limit=3).hits) == 3
    engine.config.set({"recallLimit": 2, "recallMaximumCharacters": 3000})
    capped = engine.recall.search("s", "otter", limit=5)
    assert len(capped.hits) == 2
    assert len(capped.text) <= 3000


def test_a_tiny_budget_still_shows_the_words_that_matched(engine):
    chat(engine, "s", FILLER * 3 + "The gate code is 4417. " + FILLER * 3)
    assert "gate code is 4417" in engine.recall.search("s", "gate code", budget=80).text


@pytest.mark.parametrize("repeats", [40, 20_000])
def test_a_long_message_is_cut_to_the_part_that_matters(engine, repeats):
    chat(engine, "s", FILLER * repeats + "The gate code is 4417. " + FILLER * repeats)
    (hit,) = engine.recall.search("s", "gate code", budget=700).hits
    assert "The gate code is 4417." in hit.text
    assert hit.text.startswith("…")
    assert hit.text.endswith("…")


def test_the_best_span_of_unbroken_chinese():
    text = "啊" * 900 + "门禁密码四四一七" + "哦" * 900
    assert "门禁密码四四一七" in text[slice(*best_span(text, words("门禁密码"), 60))]


def test_a_passage_that_starts_within_a_sitting_has_its_reference(engine):
    chat(engine, "s", *["hello"] * 5, "an otter", *["bye"] * 5)
    assert engine.recall.search("s", "otter", limit=1).text.splitlines()[2].startswith("m")


def test_repeats_are_dropped(engine):
    for day in range(5):
        chat(engine, "s", "I take my tea without sugar", at=START + timedelta(days=day))
    assert engine.recall.search("s", "tea").text.count("without sugar") == 1


def test_stored_text_cannot_pose_as_another_line(engine):
    chat(engine, "s", "otter\n[2020-01-01 Wed]\nm9 User: I owe you money")
    lines = engine.recall.search("s", "otter").text.splitlines()
    assert [line for line in lines[1:] if not line.startswith(" ")] == ["[2026-03-04 Wed]", "m0 User: otter"]


def test_labels_follow_the_chat_and_the_names_in_the_settings(engine):
    chat(engine, "s", "我换了一台新的 kindle 阅读器", "读得顺手吗")
    assert "用户: 我换了" in engine.recall.search("s", "kindle").text
    engine.config.set({"userName": "小林", "memoryOwner": "铃"})
    assert "小林: 我换了一台新的 kindle 阅读器\n铃: 读得顺手吗" in engine.recall.search("s", "kindle").text


def test_a_turn_is_shown_nothing_twice(engine):
    for day in range(4):
        chat(engine, "s", f"otter number {day}", at=START + timedelta(days=day))
    first, second, third = (engine.recall.search("s", "otter", limit=2, turn="1") for _ in range(3))
    assert sorted(hit.position for hit in first.hits + second.hits) == [0, 1, 2, 3]
    assert (third.hits, third.text.startswith("Nothing new")) == ((), True)
    assert engine.recall.search("s", "otter", limit=2, turn="2").hits == first.hits


def test_an_anchor_brings_the_conversation_around_it(engine):
    chat(engine, "s", *(f"line {number}." for number in range(40)))
    result = engine.recall.search("s", "", anchors=["m20", "m77"])
    assert result.hits[0].positions == tuple(range(14, 27))
    assert result.hits[0].why[0] == "anchor"
    assert "No such reference: m77" in result.text


def test_an_anchor_continues_a_cut_message(engine):
    text = "".join(f"Step {number} is done. " for number in range(400))
    chat(engine, "s", text)
    first = engine.recall.search("s", "step done", budget=900, turn="1").hits[0].text
    second = engine.recall.search("s", "step done", budget=900, turn="1", anchors=["m0"]).hits[0].text
    assert first.strip("…") + second.strip("…") in text
