import json
from datetime import date

import pytest
from msgspec.structs import replace

from suzu_engine.engine import Engine
from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.knowledge.change import Change, Mark
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Link, Memory, named_id
from tests.support import START, chat, suzu


def extracted(engine, *memories, **fields):
    change = Change(time=START, actor="model", action="extract", session="s", put=memories, **fields)
    return ledger_of(engine.store.library("s")).commit(change)


def claim(key, text, **fields):
    return Memory(id=key, kind="state", text=text, session="s", learned=START, **fields)


def entity(name):
    return Memory(id=named_id("entity", name), kind="entity", title=name, text="", session="s")


@pytest.fixture
def violin(engine):
    chat(engine, "s", "I play the violin", "Lovely.", "Practised again today")
    memory = claim("k1", "Plays violin", cues=("fiddle",), evidence=(Evidence(0, 2, "play the violin"),))
    extracted(engine, memory)
    return memory


def test_an_edit_is_the_users_keeps_its_quote_and_can_be_undone_and_redone(engine, violin):
    engine.memories.edit("s", "k1", text="Plays viola")
    with Engine(engine.store.folder.root) as other:
        edited = other.memories.get("s", "k1")
    assert (edited.text, edited.by_user, edited.evidence, edited.cues) == ("Plays viola", True, violin.evidence, ())

    engine.memories.undo("s")
    assert engine.memories.get("s", "k1") == violin
    engine.memories.undo("s", engine.memories.audit("s")[0].change.number)
    assert engine.memories.get("s", "k1") == edited
    assert [entry.undone for entry in engine.memories.audit("s")] == [False, True, False, False]


def test_undo_keeps_evidence_that_came_later(engine, violin):
    engine.memories.edit("s", "k1", text="Plays viola")
    edited = engine.memories.get("s", "k1")
    more = (*edited.evidence, Evidence(2, 0, "Practised"))
    extracted(engine, replace(edited, evidence=more))
    engine.memories.undo("s")
    assert engine.memories.get("s", "k1") == replace(violin, evidence=more)


def test_undo_of_an_overwritten_edit_names_the_later_change(engine, violin):
    first = engine.memories.edit("s", "k1", text="Plays viola")
    second = engine.memories.edit("s", "k1", text="Plays cello")
    with pytest.raises(SuzuError, match=f"Undo change {second.number} first"):
        engine.memories.undo("s", first.number)
    engine.memories.undo("s")
    engine.memories.undo("s")
    assert engine.memories.get("s", "k1") == violin
    with pytest.raises(SuzuError, match="nothing to undo"):
        engine.memories.undo("s")


def test_a_tool_may_pin_but_not_reword_what_the_user_wrote(engine):
    memory = engine.memories.remember("s", "Allergic to peanuts")
    engine.memories.edit("s", memory.id, actor="tool", pinned=True)
    with pytest.raises(SuzuError, match="only the user"):
        engine.memories.edit("s", memory.id, actor="tool", text="Loves peanuts")
    assert engine.memories.get("s", memory.id) == replace(memory, pinned=True)


def test_a_stale_draft_is_refused(engine, violin):
    engine.memories.edit("s", "k1", text="Plays viola")
    with pytest.raises(Conflict):
        engine.memories.edit("s", "k1", base=violin, text="Plays cello")


def test_a_batch_commits_once(engine, violin):
    extracted(engine, mark=Mark(0, 2))
    with pytest.raises(Conflict):
        extracted(engine, claim("k2", "Twice"), mark=Mark(0, 2))
    status = engine.sessions.status("s")
    assert (status.messages, status.pending, status.memories) == (3, 1, 1)


def test_accepting_replaces_the_rival_and_rejecting_brings_it_back(engine):
    chat(engine, "s", "hello")
    waiting = claim("k2", "Lives in Kunming", slot="residence", status="review", concern="conflict")
    extracted(engine, claim("k1", "Lives in Qingdao", slot="residence"), waiting)
    assert engine.sessions.status("s").review == 1

    engine.memories.accept("s", ["k2"])
    assert [memory.id for memory in engine.memories.find("s") if memory.is_current] == ["k2"]
    assert [old.id for old in engine.memories.detail("s", "k2").replaces] == ["k1"]
    assert engine.sessions.status("s").review == 0

    engine.memories.reject("s", ["k2"])
    assert [(memory.id, memory.phase, memory.end) for memory in engine.memories.find("s")] == [("k1", "current", None)]


def test_ending_a_state_does_not_bring_back_the_one_before(engine, clock):
    engine.memories.remember("s", "Lives in Qingdao", slot="residence")
    clock.advance(days=1)
    last = engine.memories.remember("s", "Lives in Kunming", slot="residence")
    engine.memories.edit("s", last.id, phase="superseded")
    assert [memory.phase for memory in engine.memories.find("s")] == ["superseded", "superseded"]


def test_an_accepted_proposal_becomes_the_next_version(engine, violin):
    extracted(engine, claim("k2", "Plays violin daily", status="review", concern="user_edit", proposal_for="k1"))
    engine.memories.accept("s", ["k2"])
    [memory] = engine.memories.find("s", status=None)
    assert (memory.id, memory.text, memory.evidence) == ("k1", "Plays violin daily", violin.evidence)


def test_two_names_merge_and_split_again(engine):
    chat(engine, "s", "hello")
    full, short = entity("廖雯"), entity("阿雯")
    fear = claim("k1", "阿雯怕狗", subject="阿雯", links=(Link("about", short.id),))
    extracted(engine, full, short, fear, claim("k2", "廖雯是药师", subject="廖雯", links=(Link("about", full.id),)))

    engine.memories.merge("s", full.id, [short.id])
    assert engine.memories.get("s", full.id).aliases == ("阿雯",)
    assert {near.memory.id for near in engine.graph.get("s").neighbours(full.id)} == {"k1", "k2"}

    engine.memories.split("s", full.id, "阿雯")
    assert engine.memories.get("s", "k1") == fear
    assert [near.memory.id for near in engine.graph.get("s").neighbours(full.id)] == ["k2"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "  "}, "empty"),
        ({"text": "x" * 20_001}, "at most"),
        ({"category": "hobby"}, "hobby"),
        ({"start": "soon"}, "date"),
        ({"start": date(2026, 5, 1), "end": "2026-04-01"}, "before it starts"),
        ({"status": "live"}, "no field"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(engine, violin, fields, cause):
    with pytest.raises(SuzuError, match=cause):
        engine.memories.edit("s", "k1", **fields)
    assert engine.memories.get("s", "k1") == violin


def test_hand_written_memories_are_cleaned(engine):
    assert engine.memories.remember("s", "key sk-fake0000aaaa1111 \ud83d").text == "key [secret] \ufffd"


def test_a_memory_id_means_nothing_in_another_session(engine, violin):
    chat(engine, "S", "hello")
    with pytest.raises(SuzuError, match="no memory"):
        engine.memories.detail("S", "k1")


def test_review_on_the_command_line(engine, violin):
    data = engine.store.folder.root
    extracted(engine, claim("k2", "Is a dentist\x1b[2J", status="review", concern="false_quote"))

    def run(*args):
        return suzu(data, *args, "--session", "s").stdout

    listed = run("review", "list")
    assert "its quote is in no message" in listed and "\x1b" not in listed
    run("review", "reject", "k2", "--reason", "never said")
    run("memory", "edit", "k1", "Plays viola", "--pin")
    assert 'm0 2026-03-04 User: "play the violin"' in run("memory", "show", "k1")
    assert "never said" in run("audit")
    run("undo")
    run("remember", "Keeps two tortoises", "--category", "habit")
    memories = json.loads(run("memory", "list", "--json"))["memories"]
    assert [memory["text"] for memory in memories] == ["Keeps two tortoises", "Plays violin"]
