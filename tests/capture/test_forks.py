import pytest

from suzu_engine.custody.reports import Target
from tests.capture.logs import Log, holders, texts
from tests.maintenance.scripted import Scripted, claim, claims, maintain

TURNS = ["Once upon a time.", "He lives in the keep.", "The knight finds a map.", "He rests.", "He rides on."]
LATER = ["It rains.", "He now lives in the swamp.", "The knight loses his horse."]


def early():
    return [
        claim("The knight has a map", "finds a map", 5, about=["Knight"]),
        claim("Lives in the keep", "lives in the keep", 3, state="condition/home"),
    ]


def late(first):
    return [
        claim("Lives in the swamp", "lives in the swamp", first + 2, state="condition/home"),
        claim("The horse is lost", "loses his horse", first + 4, about=["Horse"]),
    ]


def known(engine, session):
    return {memory.text: memory.phase for memory in claims(engine, session=session)}


@pytest.mark.parametrize("one_batch", [False, True])
def test_a_fork_knows_what_came_before_and_pays_for_nothing_twice(engine, home, one_batch):
    log = Log(home, "s").turns(*TURNS)
    engine.sessions.enable("s")
    if not one_batch:
        maintain(engine, early())
    log.turns(*LATER)
    engine.capture.backfill("s")
    maintain(engine, early() + late(11) if one_batch else late(1))
    assert known(engine, "s")["Lives in the keep"] == "superseded"

    log.fork("fork", 10).turns("He meets a dragon.")
    engine.sessions.enable("fork")
    assert texts(engine, "fork")[::2] == [*TURNS, "He meets a dragon."]
    assert known(engine, "fork") == {"The knight has a map": "current", "Lives in the keep": "current"}
    assert not [word for word in ("orse", "swamp") if holders(engine.store.library("fork").path, word)]
    assert engine.sessions.status("fork").pending == 2
    Scripted(engine)
    assert engine.maintenance.run("fork").messages == 2
    assert "dragon" not in "".join(texts(engine, "s"))
    assert engine.custody.verify().ok


def test_later_corrections_reach_a_fork_and_later_news_does_not(engine, home):
    log = Log(home, "s").turns(*TURNS, *LATER)
    engine.sessions.enable("s")
    maintain(engine, early())
    engine.memories.edit("s", engine.memories.find("s", "has a map")[0].id, text="The knight has a chart")
    engine.memories.remember("s", "The knight is crowned")
    engine.sessions.configure("s", {"personaMode": "custom", "persona": "A bard."})
    log.fork("fork", 10)
    engine.sessions.enable("fork")
    assert set(known(engine, "fork")) == {"The knight has a chart", "Lives in the keep"}
    assert engine.sessions.get("fork").persona == "A bard."


def test_erasure_follows_a_fork(engine, home):
    log = Log(home, "s").turns(*TURNS)
    engine.sessions.enable("s")
    maintain(engine, early())
    log.fork("fork", 10)
    engine.sessions.enable("fork")
    engine.custody.forget("s", Target(matching="a map"))
    engine.capture.backfill("fork")
    assert not holders(engine.store.folder.root, "a map")


def test_a_fork_of_a_chat_that_was_never_on_is_backfilled_from_its_own_log(engine, home):
    Log(home, "s").turns(*TURNS, *LATER).fork("fork", 10)
    assert engine.sessions.enable("fork") == 10
    assert not engine.sessions.status("s").stored
