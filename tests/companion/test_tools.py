import json
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from suzu_engine.errors import SuzuError
from suzu_engine.host import tools
from suzu_engine.text.size import estimate_tokens
from tests.companion.kit import Talk


def test_the_default_set_is_three_small_tools_and_the_others_are_per_session(talk, engine):
    default = tools.offered(engine, "other")
    assert [tool.name for tool in default] == ["suzu_memory_search", "memory_remember", "memory_forget"]
    schema = [{"name": t.name, "description": t.description, "input_schema": t.parameters} for t in default]
    assert estimate_tokens(json.dumps(schema)) < 700
    assert len(tools.offered(engine, "s")) == 9
    with pytest.raises(SuzuError, match="no tool 'memory_status'"):
        tools.call(engine, "other", "memory_status", {})


def test_search_gives_the_engines_text_and_nothing_twice_in_a_turn(talk, engine):
    talk.say("My bookshop is called Halfhill Lights", "Lovely")
    first, again = (tools.call(engine, "s", "suzu_memory_search", {"query": "bookshop"}, turn="1") for _ in range(2))
    assert first == talk.search("bookshop")
    assert "Halfhill" in first
    assert "Halfhill" not in again


@pytest.mark.parametrize(
    ("said", "cue"),
    [
        ("我们去半山灯火书店" * 30, "半山灯火"),
        ("We went to Halfhill. " * 30, "Halfhill"),
        ("Halfhill" + "书店很好看" * 90, "Halfhill"),
    ],
)
def test_recall_gives_at_most_three_items_and_480_tokens(talk, clock, said, cue):
    for number in range(8):
        clock.advance(days=1)
        talk.say(f"{number} {said}")
    text = talk.tool("memory_recall", cue=cue)
    assert text.startswith(("status: matched", "status: ambiguous"))
    assert cue in text
    assert estimate_tokens(text) <= 480
    assert talk.tool("memory_recall", cue="zeppelin").startswith("status: not_found")


def test_an_excerpt_is_found_in_the_archive_however_old(talk, clock):
    [said] = talk.say("By the way, I keep Two Tortoises at home")
    talk.say(*(f"filler {number}" for number in range(40)))
    memory = talk.remember("Keeps two tortoises", "i keep two  tortoises.")
    assert [(span.position, span.quote) for span in memory.evidence] == [(said.position, "I keep Two Tortoises")]
    assert (talk.ledger.changes[-1].actor, memory.by_user) == ("tool", False)


def test_an_invented_missing_foreign_or_assistants_excerpt_stores_nothing(talk, engine):
    Talk(engine, "other").say("I am a dentist")
    talk.say("hello", "You could try pottery. I promise to ask about it on Friday.")
    for excerpt, cause in [
        ("I am a dentist", "in no message"),
        ("try pottery", "assistant's"),
        ("", "needed"),
        ("o", "short"),
    ]:
        with pytest.raises(SuzuError, match=cause):
            talk.remember("Something", excerpt)
    assert talk.ledger.changes == []
    assert talk.remember("Will ask on Friday", "I promise to ask", about="assistant").subject == "assistant"


def test_a_pasted_key_is_masked_and_its_excerpt_still_found(talk):
    said = "deploy with sk-fake0000aaaa1111bbbb2222 please"
    talk.say(said)
    memory = talk.remember(said, said, objects=["sk-fake0000aaaa1111bbbb2222"])
    assert "[secret]" in memory.text
    assert "fake0000" not in repr(talk.ledger.changes)


def test_an_update_keeps_the_id_and_the_facets_left_out(talk):
    talk.say("In March I went to Dali with Mei")
    first = talk.remember(
        "Went to Dali",
        "I went to Dali",
        places=["Dali"],
        topic_id="travel",
        occurred_start="2026-03-02",
        occurred_precision="month",
    )
    assert (first.kind, first.start, first.end) == ("event", date(2026, 3, 1), date(2026, 3, 31))
    second = talk.remember("Went to Dali with Mei", "went to Dali with Mei", id=first.id, people="Mei", pinned=True)
    assert (second.id, second.start, second.pinned) == (first.id, first.start, True)
    assert {talk.get(link.target).title for link in second.links} == {"Dali", "travel", "Mei"}
    with pytest.raises(SuzuError, match="source_excerpt"):
        talk.remember("Went to Paris", "", id=first.id)


def test_a_repeat_adds_evidence_and_a_fact_key_replaces(talk, engine, clock):
    talk.say("我住在青岛")
    old = talk.remember("住在青岛", "我住在青岛", fact_key="home")
    changes = len(talk.ledger.changes)
    assert talk.remember("住在青岛", "我住在青岛", fact_key="home") == old
    assert len(talk.ledger.changes) == changes
    talk.say("青岛今天下雨")
    assert len(talk.remember("住在青岛", "", id=old.id, mention=True).evidence) == 2
    clock.advance(days=1)
    talk.say("我搬到昆明了")
    new = talk.remember("住在昆明", "我搬到昆明了", fact_key="Home")
    assert (talk.get(old.id).phase, new.phase) == ("superseded", "current")


def test_delete_hides_the_memory_its_words_and_their_echoes_undoably(talk, engine):
    talk.say("My locker word is plumquartz", "Noted: plumquartz", "I like rain", "Me too")
    memory = talk.remember("The locker word is plumquartz", "locker word is plumquartz", objects=["plumquartz"])
    talk.say("Please forget that my locker word is plumquartz")
    assert "plumquartz" not in talk.tool("memory_forget", id=memory.id, mode="delete", reason="asked")
    assert "plumquartz" not in talk.search("locker word") + talk.preview("locker word").text
    assert engine.recall.search("s", "plumquartz").hits == ()
    assert "I like rain" in talk.search("rain")
    with pytest.raises(SuzuError, match="in no message"):
        talk.remember("The locker word", "locker word is plumquartz")
    assert engine.sessions.status("s").messages == 5
    engine.memories.undo("s")
    assert "The locker word is plumquartz" in talk.search("locker word")
    assert talk.ledger.hidden == set()


def test_delete_takes_a_message_and_says_what_a_shared_one_still_supports(talk):
    [said] = talk.say("I keep bees and I live in Leeds")
    bees, leeds = talk.remember("Keeps bees", "I keep bees"), talk.remember("Lives in Leeds", "I live in Leeds")
    assert leeds.id in talk.tool("memory_forget", id=bees.id, mode="delete")
    assert "bees" not in talk.search("Leeds") + talk.preview("Leeds").text
    talk.tool("memory_forget", id=said.ref, mode="delete")
    assert talk.get(leeds.id).status == "rejected"


def test_forgetting_the_new_address_does_not_bring_back_the_old(talk, clock):
    talk.say("I live in Leeds")
    old = talk.remember("Lives in Leeds", "live in Leeds", fact_key="home")
    clock.advance(days=1)
    talk.say("I moved to York")
    talk.tool("memory_forget", id=talk.remember("Lives in York", "moved to York", fact_key="home").id, mode="delete")
    assert talk.get(old.id).phase == "superseded"


def test_the_other_modes_of_forget(talk):
    talk.say("I keep bees, and lately wasps")
    memory, later = talk.remember("Keeps bees", "keep bees", pinned=True), talk.remember("Keeps wasps", "lately wasps")
    for mode, tier in (("unpin", "hot"), ("recall_only", "cold"), ("allow_normal", "hot")):
        talk.tool("memory_forget", id=memory.id, mode=mode)
        assert talk.warmth(memory).tier == tier
        assert "Keeps bees" in talk.search("bees")
    talk.tool("memory_forget", id=memory.id, mode="supersede", superseded_by=later.id)
    assert (talk.get(memory.id).phase, talk.get(later.id).targets("supersedes")) == ("superseded", [memory.id])


def test_the_users_wording_pins_and_silences_outrank_the_tools(talk, engine):
    talk.say("I play violin, drums too")
    worded, pinned, quiet = (talk.remember(text, "I play violin") for text in ("Plays violin", "Musical", "Practises"))
    engine.memories.edit("s", worded.id, text="Plays viola", slot="instrument")
    engine.memories.edit("s", pinned.id, pinned=True)
    engine.memories.edit("s", quiet.id, recall_only=True)
    before = talk.ledger.end
    for attempt in (
        lambda: talk.remember("Plays violin", "I play violin"),
        lambda: talk.remember("Plays drums", "drums too", id=worded.id),
        lambda: talk.remember("Plays drums", "drums too", supersedes=worded.id),
        lambda: talk.remember("Plays drums", "drums too", fact_key="instrument"),
        lambda: talk.remember("Musical", "", id=pinned.id, pinned=False),
        *(lambda mode=mode: talk.tool("memory_forget", id=worded.id, mode=mode) for mode in ("delete", "supersede")),
        *(
            lambda mode=mode: talk.tool("memory_forget", id=pinned.id, mode=mode)
            for mode in ("delete", "unpin", "recall_only")
        ),
        lambda: talk.tool("memory_forget", id=quiet.id, mode="allow_normal"),
    ):
        with pytest.raises(SuzuError, match="only the user"):
            attempt()
    assert talk.ledger.end == before


def test_purge_needs_a_reason_and_a_scope_and_stays_in_the_library(talk, engine, clock):
    Talk(engine, "other").say("Other words")
    talk.say("I keep bees")
    bees, mine = talk.remember("Keeps bees", "keep bees"), engine.memories.remember("s", "By hand")
    clock.advance(days=3)
    talk.say("I like rain")
    for arguments in ({"all": True}, {"reason": "asked"}, {"reason": "asked", "session_id": "other"}):
        with pytest.raises(SuzuError):
            talk.tool("memory_archive", action="purge", **arguments)
    talk.tool("memory_archive", action="purge", before="2026-03-07", reason="asked")
    assert (engine.recall.search("s", "bees").hits, talk.get(bees.id).status) == ((), "rejected")
    assert "I like rain" in talk.search("rain")
    talk.tool("memory_archive", action="purge", all=True, reason="asked")
    assert (engine.recall.search("s", "rain").hits, talk.get(mine.id).status) == ((), "live")
    assert talk.json("memory_archive", action="stats")["messages"] == 2


def test_status(talk, engine, clock):
    talk.extracted("Old")
    clock.advance(days=20)
    engine.memories.remember("s", "Pin", pinned=True)
    talk.extracted("Fresh")
    status = talk.json("memory_status", top="1")
    assert ([status[tier] for tier in ("pinned", "hot", "cold")], len(status["top"])) == ([1, 1, 1], 1)
    assert sum(status["snapshot_tokens"].values()) == 1600


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("suzu_memory_search", {"query": 7}, "query"),
        ("suzu_memory_search", {"query": "x" * 2001}, "2000"),
        ("suzu_memory_search", {"query": "x", "limit": 10**30}, "limit"),
        ("suzu_memory_search", {"query": "x", "anchors": ["m1"] * 4}, "anchors"),
        ("suzu_memory_search", {}, "missing"),
        ("suzu_memory_search", ["x"], "object"),
        ("memory_remember", {"summary": "汉" * 1400, "source_excerpt": "hello"}, "4,096 bytes"),
        ("memory_remember", {"summary": "x", "source_excerpt": "hello", "ongoing_until": "soonish"}, "not a date"),
        ("memory_remember", {"summary": " ", "source_excerpt": "hello"}, "empty"),
        ("memory_remember", {"summary": "x", "y" * 9999: 1}, "unknown field"),
        ("memory_forget", {"id": "m99999", "mode": "delete"}, "no message"),
        ("memory_forget", {"id": "../k", "mode": "unpin"}, "no memory"),
        ("memory_forget", {"id": "k", "mode": "erase"}, "mode"),
        ("update_session_memory", {"action": "upsert_item", "text": "x"}, "section"),
        ("update_session_memory", {"action": "set_roleplay_preset"}, "no role-play preset"),
    ],
)
def test_bad_arguments_are_refused_in_one_short_line(talk, name, arguments, cause):
    talk.say("hello")
    with pytest.raises(SuzuError, match=cause) as refusal:
        tools.call(talk.engine, "s", name, arguments)
    assert len(str(refusal.value)) < 500
    assert talk.ledger.changes == []


def _values(field):
    texts = st.sampled_from(["hello", "", " ", "m0", "\ud83d", "a\0", "9999-12-31", "0001-01-01", "month", "s"])
    fitting = {"boolean": st.booleans(), "integer": st.integers(-1, 4), "array": st.lists(texts, max_size=2)}
    usual = st.sampled_from(field["enum"]) if "enum" in field else fitting.get(field["type"], texts)
    return st.integers(0, 14).flatmap(lambda roll: usual if roll < 14 else st.sampled_from([None, 1e300, {}, [[]]]))


@pytest.mark.parametrize("tool", tools.TOOLS.values(), ids=tools.TOOLS)
@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_arguments_give_a_text_or_a_refusal(talk, tool, data):
    talk.say("hello")
    fields = {name: _values(field) for name, field in tool.parameters["properties"].items()}
    required = {name: fields.pop(name) for name in tool.parameters.get("required", ())}
    arguments = data.draw(st.fixed_dictionaries(required, optional=fields))
    try:
        text = talk.tool(tool.name, **arguments)
    except SuzuError as refusal:
        text = str(refusal)
    assert text.encode()
    assert talk.preview("hello").tokens <= 1600
