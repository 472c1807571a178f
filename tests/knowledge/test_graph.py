from datetime import date, timedelta

import pytest

from suzu_engine.engine import Engine
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, named_id
from tests.support import START, chat


@pytest.fixture
def talked(engine):
    chat(engine, "s", "今天和阿雯去青岛看灯塔", "真好")
    chat(engine, "s", "阿雯送了我一个盖碗", "喜欢吗", at=START + timedelta(days=2))
    chat(engine, "s", "I took my kayak out with Imogen", "Nice!", at=START + timedelta(days=5))
    return engine


def titles(engine, kind):
    return {memory.title for memory in engine.memories.find("s", kind=kind)}


def test_a_chat_has_a_graph_with_no_model(talked):
    assert titles(talked, "entity") == {"阿雯", "青岛", "Imogen"}
    assert {"灯塔", "盖碗", "kayak"} <= titles(talked, "topic")
    graph = talked.graph.get("s")
    assert [near.memory.span for near in graph.neighbours(named_id("entity", "阿雯"))].count((2, 3)) == 1
    way = graph.path(named_id("topic", "灯塔"), named_id("topic", "盖碗"))
    assert [memory.kind for memory in way] == ["topic", "episode", "entity", "episode", "topic"]
    assert graph.path(named_id("topic", "灯塔"), named_id("topic", "kayak")) == []
    assert talked.memories.audit("s") == []


def test_rule_found_names_quote_the_archive(talked):
    quotes = talked.memories.detail("s", named_id("entity", "阿雯")).quotes
    assert [quote.evidence.is_in(quote.message) for quote in quotes] == [True, True]


def test_rule_found_nodes_can_be_merged_and_rejected(talked):
    talked.memories.merge("s", named_id("entity", "阿雯"), [named_id("entity", "Imogen")])
    talked.memories.reject("s", [named_id("entity", "青岛")])
    assert titles(talked, "entity") == {"阿雯"}
    assert len(talked.graph.get("s").neighbours(named_id("entity", "阿雯"))) == 3
    talked.memories.undo("s")
    talked.memories.undo("s")
    assert titles(talked, "entity") == {"阿雯", "青岛", "Imogen"}


def test_hidden_messages_leave_the_outline(talked):
    assert "kayak" in titles(talked, "topic")
    ledger_of(talked.store.library("s")).commit(Change(time=START, actor="tool", action="hide", session="s", hide=(4,)))
    assert talked.graph.get("s").find("kayak") == []


def test_a_former_state_was_believed_until_its_successor_was_said(talked, clock):
    old = talked.memories.remember("s", "Lives in Qingdao", slot="residence")
    clock.advance(days=90)
    new = talked.memories.remember("s", "Lives in Kunming", slot="residence")
    graph = talked.graph.get("s")
    april, july = date(2026, 4, 1), date(2026, 7, 1)
    assert [graph.current_on(graph.memories[old.id], day) for day in (april, july)] == [True, False]
    assert [graph.known_on(graph.memories[new.id], day) for day in (april, july)] == [False, True]


def test_the_cached_outline_gives_the_same_graph(engine):
    for day in range(25):
        chat(engine, "s", f"We fixed the {('kayak', 'fence')[day % 2]} again", at=START + timedelta(days=day))
    built = engine.graph.get("s").memories
    assert list(engine.store.library("s").cache.glob("outline-*"))
    with Engine(engine.store.folder.root) as other:
        assert other.graph.get("s").memories == built


def test_following_the_logs_gives_the_graph_that_reading_them_afresh_does(talked):
    memories, awen = talked.memories, named_id("entity", "阿雯")
    quoted = memories.remember("s", "Bo kayaks", subject="Bo", evidence=(Evidence(4, 0, "I took"),))
    steps = (
        lambda: chat(talked, "s", "Out again with Bo and the kayak", at=START + timedelta(days=9)),
        lambda: memories.edit("s", awen, aliases=("Bo",)),
        lambda: memories.reject("s", [awen, "e4"]),
        lambda: memories.undo("s"),
        lambda: talked.companion.by_tool.delete("s", "m0"),
        lambda: memories.edit("s", quoted.id, text="Bo paddles"),
    )
    for step in steps:
        talked.graph.get("s")
        step()
        with Engine(talked.store.folder.root) as other:
            assert other.graph.get("s").memories == talked.graph.get("s").memories


def test_the_transcript_finds_text_and_days(talked):
    transcript = talked.transcript
    assert transcript.find("s", "ＫＡＹＡＫ", transcript.positions("s")) == 4
    assert transcript.position_at("s", date(2026, 3, 5)) == 2
    assert list(transcript.activity("s", 6).values()) == [2, 0, 2, 0, 0, 2]
