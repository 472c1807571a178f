import pytest

from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.facade.custody import Target
from suzu_engine.knowledge.change import Change, Mark
from suzu_engine.knowledge.memory import Link, Memory, episode_id
from suzu_engine.store.archive import Archive
from tests.companion.kit import Talk


@pytest.fixture
def old(engine):
    talk = Talk(engine, "old")
    talk.say("The lighthouse key is under the blue pot", "Noted")
    talk.remember("The key is under the blue pot", "key is under the blue pot", objects=["key"])
    return talk


@pytest.fixture
def new(engine):
    talk = Talk(engine, "new")
    talk.say("I keep bees", "How many?")
    talk.remember("Keeps bees", "I keep bees", topic_id="garden")
    return talk


def knows(talk, word):
    return bool(talk.engine.recall.search(talk.session, word).hits)


def evidence_holds(talk):
    archive = talk.engine.store.library(talk.session).view(Archive)
    return all(span.is_in(archive.get(span.position)) for memory in talk.ledger.all() for span in memory.evidence)


def test_attaching_shares_both_ways_and_with_nobody_else(engine, old, new):
    work = Talk(engine, "work")
    moved = engine.companion.attach("new", "old")
    assert (moved.messages, moved.memories) == (2, 1)
    assert "blue pot" in new.turn("Where is the key?", first_turn=True)
    assert "Keeps bees" in old.search("bees")
    assert evidence_holds(old)
    assert not knows(work, "bees")
    assert not knows(work, "lighthouse")
    assert (engine.companion.attached("new"), engine.companion.attached("old")) == (["old"], ["new"])
    assert engine.companion.attach("new", "old").messages == 0


def test_detaching_takes_its_own_and_leaves_the_rest(engine, old, new):
    engine.companion.attach("new", "old")
    new.say("I lost the key to my kiln")
    new.remember("Lost the kiln key", "lost the key to my kiln", objects=["key"])
    new.turn("Where is the key? Under the pot?")
    engine.companion.detach("new")
    assert [knows(new, word) for word in ("bees", "kiln", "lighthouse", "pot")] == [True, True, False, False]
    assert [knows(old, word) for word in ("bees", "kiln", "garden", "lighthouse")] == [False, False, False, True]
    assert "Withdrawn" in new.turn("hello")
    assert evidence_holds(new)
    for talk in (old, new):
        assert all(link.target in talk.ledger.memories for memory in talk.ledger.all() for link in memory.links)
    assert engine.custody.verify().ok


def test_a_copy_can_be_left_and_going_back_and_forth_doubles_nothing(engine, old, new):
    for _ in range(2):
        engine.companion.attach("new", "old")
        assert (engine.sessions.status("new").messages, engine.sessions.status("new").memories) == (2, 2)
        assert knows(old, "bees")
        engine.companion.detach("new")
    engine.companion.attach("new", "old")
    engine.companion.detach("new", leave_copy=True)
    new.say("I bought a kiln")
    assert [knows(old, "bees"), knows(new, "bees"), knows(old, "kiln")] == [True, True, False]


def test_what_was_maintained_is_not_paid_for_again(engine, old, new, clock):
    episode = Memory(id=episode_id(0), kind="episode", title="Bees", text="", session="new", span=(0, 1))
    new.ledger.commit(
        Change(time=clock(), actor="model", action="extract", session="new", mark=Mark(0, 2), put=(episode,))
    )
    claim = new.extracted("Has a hive", links=(Link("part_of", episode.id),))
    for move, first in (
        (lambda: engine.companion.attach("new", "old"), 2),
        (lambda: engine.companion.detach("new"), 0),
    ):
        move()
        assert engine.sessions.status("new").pending == 1
        assert new.get(new.get(claim.id).targets("part_of")[0]).span == (first, first + 1)


def test_a_state_succeeded_in_the_shared_library_holds_again_apart(engine, old, new, clock):
    leeds = engine.memories.remember("old", "Lives in Leeds", slot="home")
    clock.advance(days=1)
    york = engine.memories.remember("new", "Lives in York", slot="home")
    engine.companion.attach("new", "old")
    assert old.get(leeds.id).phase == "superseded"
    engine.companion.detach("new")
    assert (old.get(leeds.id).phase, new.get(york.id).phase, new.get(york.id).links) == ("current", "current", ())


def test_what_was_deleted_or_erased_stays_so_wherever_the_session_goes(engine, old, new):
    [said] = new.say("My locker word is plumquartz")
    new.tool("memory_forget", id=said.ref, mode="delete")
    engine.companion.attach("new", "old")
    assert not knows(old, "plumquartz")
    engine.custody.forget("new", Target(matching="bees"))
    engine.companion.detach("new")
    assert not knows(new, "plumquartz")
    assert not any(b"bees" in path.read_bytes() for path in engine.store.folder.root.rglob("*") if path.is_file())


def test_a_stopped_attach_changes_nothing_and_can_be_run_again(engine, old, new):
    def stop(done, total):
        raise Cancelled("Stopped")

    with pytest.raises(Cancelled):
        engine.companion.attach("new", "old", stop)
    assert (knows(new, "bees"), knows(new, "lighthouse"), knows(old, "bees")) == (True, False, False)
    assert engine.companion.attach("new", "old").messages == 2


def test_moves_that_would_strand_a_session_are_refused(engine, old, new):
    Talk(engine, "third")
    engine.companion.attach("new", "old")
    for move, cause in [
        (lambda: engine.companion.attach("old", "third"), "is attached to 'old'"),
        (lambda: engine.companion.attach("new", "third"), "attached elsewhere"),
        (lambda: engine.companion.attach("third", "third"), "itself"),
        (lambda: engine.companion.attach("third", "typo"), "Nothing is stored"),
        (lambda: engine.companion.detach("old"), "detach 'new'"),
    ]:
        with pytest.raises(SuzuError, match=cause):
            move()


def test_undo_passes_over_what_has_left_and_never_brings_it_back(engine):
    engine.memories.remember("a", "Keeps bees")
    engine.companion.attach("b", "a")
    first, second = (engine.memories.remember("b", text) for text in ("Plays viola", "Plays strings"))
    merged = engine.memories.merge("a", first.id, [second.id])
    engine.companion.detach("b")
    with pytest.raises(SuzuError, match="moved with its session"):
        engine.memories.undo("a", merged.number)
    assert engine.memories.undo("a").number == 1 and engine.memories.find("a") == []
