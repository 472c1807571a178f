from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from suzu_engine.engine import Engine
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Link, Memory
from tests.support import START, chat


def commit(engine, *memories, **change):
    change = Change(time=START, actor="model", action="extract", session="s", put=memories, **change)
    ledger_of(engine.store.library("s")).commit(change)


def said(engine, text, day, stance="for"):
    (message,) = chat(engine, "s", text, at=START + timedelta(days=day))
    return Evidence(message.position, 0, text, stance)


def state(key, text, *evidence, **fields):
    return Memory(id=key, kind="state", text=text, session="s", evidence=evidence, **fields)


@pytest.fixture
def moved(engine):
    old = state("kold", "用户住在青岛", said(engine, "我住在青岛。", 0), phase="superseded", start=date(2026, 3, 4))
    new = state("knew", "用户的家在昆明", said(engine, "到昆明了，安顿好了。", 90), links=(Link("supersedes", "kold"),))
    commit(engine, old, new)
    return engine


def test_the_current_state_comes_first_and_the_former_is_marked(moved):
    result = moved.recall.search("s", "青岛")
    assert [hit.ref for hit in result.hits if hit.kind == "memory"] == ["knew", "kold"]
    assert "knew 用户的家在昆明 (当前; 出处 m1)" in result.text
    assert "kold 用户住在青岛 (曾经; 2026-03-04~; 出处 m0)" in result.text
    assert "m1 用户: 到昆明了，安顿好了。" in result.text


def test_a_question_about_the_past_gets_the_former_state(moved):
    assert moved.recall.search("s", "以前住哪").hits[0].ref == "kold"


def test_a_question_about_the_user_prefers_the_users_own_state(moved):
    commit(moved, state("kgran", "外婆住在大理", said(moved, "外婆住在大理。", 120), subject="外婆"))
    commit(moved, state("kplay", "用户住在灯塔", world="roleplay"))
    assert moved.recall.search("s", "我现在住哪").hits[0].ref == "knew"
    assert moved.recall.search("s", "我外婆住哪").hits[0].ref == "kgran"


HOMES = {
    "zh": (
        ("我现在住在哪里", "我以前住哪"),
        ("用户住在东塘的老房子，六楼没电梯，已经四年", "用户住在桂花公园旁的樟园小区，十一楼，有朝南的大阳台"),
        ("用户住院割过阑尾", "用户找住处的预算是2200", "用户记住了门禁", "用户的外婆住在安化"),
    ),
    "en": (
        ("Where do I live now?", "Where did I use to live?"),
        ("The user lives in an old walk-up flat in York", "The user lives by the canal in Leeds, on the tenth floor"),
        ("The user likes live jazz", "The user's liver test was fine", "The user streams live", "Gran lives in Hull"),
    ),
}


@pytest.mark.parametrize("language", HOMES)
@pytest.mark.parametrize("encoder", [False, True])
def test_now_and_before_find_the_users_homes_among_lookalikes(engine, monkeypatch, language, encoder):
    (now, before), (old, new), (*others, grans) = HOMES[language]
    commit(
        engine,
        *(state(f"k{index}", text, said(engine, text, index)) for index, text in enumerate(others)),
        state("kgran", grans, said(engine, grans, 5), subject="Gran", slot="residence"),
        state("kold", old, said(engine, old, 6), slot="residence", phase="superseded"),
        state("knew", new, said(engine, new, 7), slot="residence", links=(Link("supersedes", "kold"),)),
    )
    if encoder:  # One that finds the lookalikes a little closer than the answers, as small encoders do.
        cosines = {"k0": 0.5, "k1": 0.5, "k2": 0.5, "kgran": 0.5, "kold": 0.45, "knew": 0.45}
        similarity = SimpleNamespace(
            mean=0.2,
            spread=0.1,
            memories=lambda: cosines,
            of=lambda positions: np.full(len(positions), 0.4, np.float32),
            nearest=lambda count: (np.arange(6), None),
        )
        monkeypatch.setattr(engine.vectors, "similar", lambda *_: similarity)
    assert engine.recall.search("s", now).hits[0].ref == "knew"
    assert engine.recall.search("s", before).hits[0].ref == "kold"


def test_cues_find_a_message_that_shares_no_word_with_the_question(engine):
    quote = said(engine, "Saturdays are for the wheel and the kiln", 0)
    assert engine.recall.search("s", "ceramics").status == "not_found"
    commit(engine, state("k1", "The user throws pots", quote, cues=("ceramics",)))
    memory, passage = engine.recall.search("s", "ceramics").hits
    assert (memory.ref, memory.position, passage.text, passage.why[0]) == ("k1", 0, quote.quote, "memory")


def test_evidence_against_is_shown_too(engine):
    evidence = said(engine, "I never touch caffeine", 0), said(engine, "Had three espressos", 9, "against")
    commit(engine, state("k1", "The user avoids caffeine", *evidence))
    text = engine.recall.search("s", "caffeine").text
    assert "(current; from m0; against m1)" in text
    assert "m1 User: Had three espressos" in text
    assert "against m1 “Had three espressos”" in engine.recall.search("s", "caffeine", limit=1).text


@pytest.mark.parametrize("status", ["rejected", "review"])
def test_a_memory_that_is_not_live_never_appears(engine, status):
    wrong = state("k1", "The user is a dentist")
    chat(engine, "s", "hello")
    commit(engine, wrong, state("k2", "The user flosses", links=(Link("related", "k1"),)))
    assert "dentist" in engine.recall.search("s", "dentist").text
    commit(engine, replace(wrong, status=status))
    for query, anchors in (("dentist", []), ("flosses", []), ("", ["k1"]), ("", ["k2"])):
        assert "dentist" not in engine.recall.search("s", query, anchors=anchors).text
    assert engine.recall.related("s", "my dentist", 5) == []


def test_summaries_are_not_shown_as_facts(engine):
    chat(engine, "s", "hello")
    commit(engine, Memory(id="e0", kind="episode", title="Work", text="The user is a dentist", span=(0, 0)))
    for anchors in ([], ["e0"]):
        assert "dentist" not in engine.recall.search("s", "dentist", anchors=anchors).text
    assert "m0 User: hello" in engine.recall.search("s", "", anchors=["e0"]).text


def test_a_hidden_message_is_not_quoted(engine):
    commit(engine, state("k1", "The user has a locker", said(engine, "My locker word is plumquartz", 0)), hide=(0,))
    for options in ({}, {"limit": 1}, {"anchors": ["k1"]}):
        text = engine.recall.search("s", "locker", **options).text
        assert "has a locker" in text
        assert "plumquartz" not in text


def test_an_entity_is_found_by_any_of_its_names(engine):
    said(engine, "Biscuit chewed the sofa", 0)
    said(engine, "It rained", 9)
    commit(engine, Memory(id="n1", kind="entity", title="Biscuit", text="", aliases=("Wigglebottom",)))
    assert engine.recall.search("s", "Wigglebottom").hits[-1].text == "Biscuit chewed the sofa"


def test_an_anchor_gives_all_of_a_memorys_evidence_and_its_history(moved):
    result = moved.recall.search("s", "", anchors=["kold"])
    assert [hit.ref for hit in result.hits][:2] == ["kold", "knew"]
    assert "我住在青岛。" in result.text
    assert "kold" in moved.recall.search("s", "", anchors=["m0"]).text


def test_related_memories_for_a_batch(engine):
    chat(engine, "s")
    commit(engine, state("k1", "The user keeps tortoises"), state("k2", "用户住在昆明"), state("k3", "The user rows"))
    related = engine.recall.related("s", "My tortoise escaped. 昆明下雨了。" + "Other talk. " * 1000, 5)
    assert {memory.id for memory in related} == {"k1", "k2"}
    assert len(engine.recall.related("s", "tortoise 昆明", 1)) == 1


@pytest.mark.parametrize("damaged", [False, True])
def test_the_cached_terms_of_many_memories_follow_the_ledger(engine, damaged):
    chat(engine, "s")
    commit(engine, *(state(f"k{number}", f"Shelf {number} holds jars") for number in range(400)))
    engine.recall.warm("s")
    (cached,) = engine.store.library("s").cache.glob("memory-terms-*")
    if damaged:
        cached.write_bytes(cached.read_bytes()[:-500])
    commit(engine, state("k7", "Shelf 7 holds lanterns"), drop=("k8",))
    with Engine(engine.store.folder.root) as other:
        assert other.recall.search("s", "lanterns").hits[0].ref == "k7"
        assert other.recall.search("s", "shelf 9").hits[0].ref == "k9"
        assert not {"k7", "k8"} & {memory.id for memory in other.recall.related("s", "jars", 400)}


def test_a_plan_shows_the_day_it_is_for(engine):
    engine.memories.remember("s", "Will sit the prescribing exam", category="goal", ongoing_until="2026-04-18")
    assert "planned for 2026-04-18" in engine.recall.search("s", "prescribing exam").text
