"""Whatever the history of a library, erasing a word leaves no trace of it and keeps what never rested on it."""

import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.ledger import ledger_of
from tests.custody.kit import texts, traces
from tests.maintenance.scripted import claim, maintain
from tests.support import chat

WORDS = ("zorblax", "quuxly", "梅晶", "frobnik")


def live_a_little(engine, random):
    """One of the things that write words into the ledger."""
    word, other = random.choices(WORDS, k=2)
    known = [memory.id for memory in ledger_of(engine.store.library("s")).all()] or ["none"]
    said = f"I like {word}"
    extracted = claim(f"Likes {word}", said, state="preference/taste", about=[word], topic=other, cues=[other])

    def talk():
        chat(engine, "s", said, "ok")
        maintain(engine, {"memories": [extracted], "entities": [[word, "object", other]], "topics": [[other, word]]})

    steps = (
        talk,
        talk,
        lambda: engine.memories.remember("s", f"By hand: {word}", reason=other, subject=other),
        lambda: engine.memories.edit("s", random.choice(known), text=f"Edited: {word}", reason=other),
        lambda: engine.memories.merge("s", random.choice(known), [random.choice(known)]),
        lambda: engine.memories.reject("s", [random.choice(known)], reason=word),
        lambda: engine.memories.undo("s"),
    )
    with suppress(SuzuError):
        random.choice(steps)()


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.randoms(use_true_random=True))
def test_no_history_keeps_an_erased_word_or_lets_a_restore_bring_it_back(random):
    with tempfile.TemporaryDirectory() as folder, Engine(data := Path(folder, "data")) as engine:
        engine.config.set({"embedding.localModel": "off"})
        chat(engine, "s")
        untouched = engine.memories.remember("s", "Nothing to do with it")
        for _ in range(10):
            live_a_little(engine, random)
        word, before, ledger = random.choice(WORDS), texts(engine), ledger_of(engine.store.library("s"))
        unchanged = len(ledger.versions[untouched.id]) == 1
        backup = engine.custody.backup(Path(folder, "before.zip")).path
        engine.custody.forget("s", Target(matching=word))
        after = ledger_of(engine.store.library("s")).changes
        engine.custody.restore(backup)
        assert traces(data, word) == []
        assert ledger_of(engine.store.library("s")).changes == after
        assert texts(engine) == [text for text in before if word not in text]
        assert not unchanged or engine.memories.get("s", untouched.id) == untouched
        assert engine.custody.verify().ok
        assert len(engine.memories.audit("s")) and engine.graph.get("s") is not None
