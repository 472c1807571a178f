import random
from datetime import timedelta

import pytest

from suzu_engine.engine import Engine
from suzu_engine.knowledge import heat
from tests.support import chat


def state(talk, memory):
    warmth = talk.warmth(memory)
    return warmth.tier, warmth.stage


def test_a_memory_cools_from_detail_to_summary_to_cold_without_a_write(talk, clock):
    memory = talk.extracted("The user keeps two tortoises")
    size = talk.ledger.end
    assert talk.warmth(memory).heat == pytest.approx(0.45 / 6 + 0.35, abs=0.001)
    assert state(talk, memory) == ("hot", "detail")
    clock.advance(days=3)
    assert state(talk, memory) == ("hot", "summary")
    clock.advance(days=4)
    assert state(talk, memory) == ("cold", "cold")
    assert talk.ledger.end == size
    assert "tortoises" in talk.search("tortoises")


@pytest.mark.parametrize(
    ("text", "mention", "other"),
    [
        ("The user keeps two tortoises", "The tortoise ate a strawberry", "I like the new bus line"),
        ("用户养了一只叫团子的猫", "团子今天又吐了", "今天我去了一趟超市"),
        ("用户喜欢喝拿铁", "楼下的拿铁涨价了", "地铁好挤"),
    ],
)
def test_only_the_users_own_mentions_give_heat(talk, clock, text, mention, other):
    memory = talk.extracted(text)
    clock.advance(days=5)
    talk.say(other, mention)
    talk.search(mention)
    talk.turn(mention)
    assert talk.warmth(memory).mentions == 1
    talk.say(mention)
    assert (talk.warmth(memory).mentions, state(talk, memory)) == (2, ("hot", "detail"))


def test_at_most_three_mentions_count_on_one_of_the_users_days(talk, clock):
    memory = talk.extracted("The user keeps two tortoises")  # At 20:00 in Shanghai.
    for _ in range(5):
        clock.advance(minutes=10)
        talk.say("Those tortoises!")
    assert talk.warmth(memory).mentions == 3
    clock.advance(hours=4)
    talk.say("Those tortoises!")
    assert talk.warmth(memory).mentions == 4


def test_a_cold_memory_reheats_after_three_mentions_on_two_dates(talk, clock):
    memory = talk.extracted("The user keeps two tortoises")
    clock.advance(days=60)
    for _ in range(3):
        clock.advance(minutes=5)
        talk.say("My tortoise is ill")
    assert state(talk, memory) == ("cold", "cold")
    clock.advance(days=1)
    talk.say("The tortoise is better")
    assert state(talk, memory) == ("hot", "detail")


def test_steady_mentions_keep_it_hot_and_two_weeks_of_silence_end_that(talk, clock):
    memory = talk.extracted("The user keeps two tortoises")
    for _ in range(20):
        clock.advance(days=4)
        assert talk.warmth(memory).tier == "hot"
        talk.say("Fed the tortoises")
    clock.advance(days=14)
    assert talk.warmth(memory).tier == "cold"


def test_pinned_ongoing_and_recall_only(talk, engine, clock):
    pinned, ongoing, quiet = (talk.extracted(text) for text in ("A promise", "Thesis due", "Surgery"))
    engine.memories.edit("s", pinned.id, pinned=True)
    engine.memories.edit("s", ongoing.id, ongoing_until=clock().date() + timedelta(days=40))
    engine.memories.edit("s", quiet.id, recall_only=True)
    assert talk.warmth(quiet).tier == "cold"
    clock.advance(days=40)
    assert [talk.warmth(memory).tier for memory in (pinned, ongoing)] == ["pinned", "hot"]
    clock.advance(days=1)
    report = engine.companion.tiers("s")
    assert ([warm.memory.id for warm in report.pinned], report.hot, report.cold) == ([pinned.id], [], 2)


def test_the_pool_holds_the_hottest(talk, engine, clock):
    memories = []
    for number in range(heat.HOT_POOL + 3):
        clock.advance(minutes=1)
        memories.append(engine.memories.remember("s", f"Fact {number}"))
    report = engine.companion.tiers("s")
    assert [warm.memory for warm in report.hot] == memories[:2:-1]
    assert report.cold == 3


def test_undated_history_is_cold(talk, engine):
    chat(engine, "s", "I keep bees", at=None)
    memory = talk.extracted("The user keeps bees", "hello", learned=None, evidence=())
    assert state(talk, memory) == ("cold", "cold")


def test_following_the_logs_gives_what_reading_them_afresh_does(talk, engine, clock):
    rng = random.Random(4)
    nouns = ["kiln", "harp", "ferry", "orchard", "lantern", "glacier", "walnut"]
    for step in range(150):
        clock.advance(hours=rng.choice((1, 5, 30)))
        text, live = " ".join(rng.sample(nouns, 2)), talk.ledger.live()
        match rng.choice("ssssmmmedu") if live else "m":
            case "s":
                talk.say(text)
            case "m":
                talk.extracted(text)
            case "e":
                engine.memories.edit("s", rng.choice(live).id, text=f"{text} {step}")
            case "d" if not (memory := rng.choice(live)).by_user:
                talk.tool("memory_forget", id=memory.id, mode="delete")
            case "u":
                engine.memories.undo("s", talk.ledger.changes[-1].number)
        followed = engine.companion.warmth("s", talk.ledger.all())
        if step % 10 == 9:
            with Engine(engine.store.folder.root, clock=clock) as fresh:
                assert fresh.companion.warmth("s", talk.ledger.all()) == followed
