"""The Review tab, on the sample profile's English session."""

import threading

import pytest

from suzu_engine.engine import Engine
from suzu_engine.maintenance.reports import Outcome
from tests.workbench.driver import workbench
from tests.workbench.scenes import sample

S = "evenings"


@pytest.fixture
def engine():
    with sample() as engine:
        yield engine


def one(engine, text, status="live", **filters):
    (memory,) = engine.memories.find(S, text, status=status, **filters)
    return memory


async def find(ui, text):
    await ui.press("/", "ctrl+u")
    await ui.paste(text)
    await ui.press("enter")


async def test_a_claim_stands_beside_its_quote_with_its_reason_and_what_it_would_replace(engine):
    async with workbench(engine, "4") as ui:
        await ui.see("Maya may have an anxiety disorder", "A sensitive matter", "times in my head tonight", "a Accept")
        await ui.press("s", "s")
        await ui.see("- Priya lives in Otley", "+ Priya lives in Ilkley", "3 / 6")
        await ui.press("s", "s")
        await ui.see("No message has this quote", "I came first in my age group")
        await ui.press("k", "k", "o")
        assert ui.tab.name == "archive"
    assert len(engine.memories.waiting(S)) == 5


async def test_one_key_settles_a_claim_and_moves_on_and_undo_comes_back_to_it(engine):
    async with workbench(engine, "4", "r", "r", "a") as ui:
        assert one(engine, "anxiety", "rejected") and one(engine, "pottery", "rejected")
        assert one(engine, "Priya lives in Ilkley").is_current and not one(engine, "Priya lives in Otley").is_current
        await ui.see("+ Maya plays the mandolin", "Review (3)")
        await ui.press("z")
        await ui.see("+ Priya lives in Ilkley", "Review (4)")
        assert one(engine, "Priya lives in Otley").is_current


async def test_keys_that_outrun_the_disk_each_settle_another_claim(engine, monkeypatch):
    disk, reject = threading.Event(), engine.memories.reject
    monkeypatch.setattr(engine.memories, "reject", lambda *args: disk.wait(30) and reject(*args))
    async with workbench(engine, "4") as ui:
        await ui.press("r", "r", "r", settle=False)
        disk.set()
        await ui.settle()
    assert [memory.concern for memory in engine.memories.waiting(S)] == ["user_edit", "false_quote"]


async def test_a_claim_comes_back_when_its_write_fails(engine, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(engine.memories, "accept", full)
    async with workbench(engine, "4", "a") as ui:
        await ui.see("No space left", "anxiety disorder")
        assert len(ui.tab.page.rows.items) == 6


async def test_several_are_settled_in_one_change(engine):
    async with workbench(engine, "4", "space", "space") as ui:
        await ui.see("2 selected")
        await ui.press("r")
        assert len(engine.memories.audit(S)[0].edits) == 2
        await ui.press("A", "a", "r")
        await ui.see("Nothing waits for review")
    assert engine.sessions.status(S).review == 0


async def test_editing_a_claim_accepts_it_and_stored_text_stays_text(engine):
    async with workbench(engine, "4", "j", "e", "ctrl+u") as ui:
        await ui.paste("Maya [b]watches[/b] pottery")
        await ui.press("enter")
        assert one(engine, "pottery").by_user
        await find(ui, "pottery")
        await ui.see("● Maya [b]watches[/b] pottery")


async def test_a_waiting_claim_is_merged_into_a_live_one(engine):
    kept = one(engine, "Priya lives in Otley")
    async with workbench(engine, "4", "j", "j", "m", "enter") as ui:
        await ui.see("Stays", "Priya lives in Otley", "Goes into it")
        await ui.press("y")
    assert not engine.memories.find(S, "Priya lives in Ilkley", status=None)
    assert len(engine.memories.get(S, kept.id).evidence) == len(kept.evidence) + 1


async def test_a_set_aside_message_is_retried_or_skipped(engine, monkeypatch):
    asked = []
    monkeypatch.setattr(engine.maintenance, "retry", lambda *args: asked.append(args[:2]) or Outcome())
    async with workbench(engine, "4", "end") as ui:
        await ui.see("provider refused", "he raised the knife")
        await ui.press("t", "y")
        assert asked == [(S, [36])]
        await ui.press("r")
        assert not engine.memories.set_aside(S)
        await ui.press("z")
        assert engine.memories.set_aside(S)


async def test_a_live_memory_is_found_pinned_corrected_rejected_and_brought_back(engine):
    memory = one(engine, "vegetarian")
    async with workbench(engine, "4") as ui:
        await find(ui, "VEGETARIAN")
        await ui.press("p", "e", "ctrl+u")
        await ui.paste("Maya is vegan")
        await ui.press(*["down"] * 5, "ctrl+u")
        await ui.paste("2026-13-45")
        await ui.press("enter")
        await ui.see("is not a clear date", "Maya is vegan")
        await ui.press("ctrl+u")
        await ui.paste("March 2026")
        await ui.press("enter")
        edited = engine.memories.get(S, memory.id)
        assert (edited.text, edited.pinned, str(edited.start)) == ("Maya is vegan", True, "2026-03-01")
        await find(ui, "vegan")
        await ui.press("r", "f")
        assert one(engine, "vegan", "rejected")
        await ui.paste("rejected")
        await ui.press("enter", "a")
        assert one(engine, "vegan")


async def test_a_correction_that_clashes_keeps_what_was_typed(engine):
    memory = one(engine, "vegetarian")
    async with workbench(engine, "4") as ui:
        await find(ui, "vegetarian")
        await ui.press("e")
        await ui.paste(", mostly")
        engine.memories.edit(S, memory.id, text="Maya eats fish")
        await ui.press("enter")
        await ui.see("changed elsewhere", "Maya eats fish", "Maya is vegetarian, mostly")
        await ui.press("enter")
    assert engine.memories.get(S, memory.id).text == "Maya is vegetarian, mostly"


async def test_a_memory_is_added_by_hand(engine):
    async with workbench(engine, "4", "right", "n", "enter") as ui:
        await ui.see("cannot be empty")
        await ui.paste("Maya ran in York")
        await ui.press("down", "right", "ctrl+s")
        added = one(engine, "ran in York")
        assert (added.kind, added.basis, added.subject, added.category) == ("event", "manual", "user", None)
        assert ui.tab.page.current == added


async def test_any_memory_is_revealed_and_an_entity_split(engine):
    stored = {memory.id for memory in engine.memories.find(S, status=None)}
    by_rule = next(node for node in engine.graph.get(S).memories.values() if node.id not in stored)
    entity = next(node for node in engine.memories.find(S, kind="entity") if node.aliases and node.id in stored)
    async with workbench(engine, "3") as ui:
        for memory in (by_rule, engine.memories.waiting(S)[2], one(engine, "vegetarian"), entity):
            ui.app.go_to(memory.id)
            await ui.settle()
            assert ui.tab.page.current.id == memory.id
        await ui.press("S", "enter")
    assert entity.aliases[0] not in engine.memories.get(S, entity.id).aliases


async def test_the_audit_trail_shows_a_change_and_undoes_a_chosen_one(engine):
    memory = one(engine, "vegetarian")
    engine.memories.edit(S, memory.id, text="Maya is vegan", pinned=True, reason="She said so")
    engine.memories.remember(S, "Maya has a kite")
    async with workbench(engine, "4", "left", "j") as ui:
        await ui.see("- Maya is vegetarian", "+ Maya is vegan", "Pinned: off → on", "She said so", "by you")
        await ui.press("z")
        await ui.see("+ Maya is vegetarian")
        await ui.press("y")
        await ui.see("undone")
        await ui.press("o")
        assert ui.tab.name == "archive"
    assert engine.memories.get(S, memory.id) == memory and one(engine, "kite")


async def test_read_only_refuses_every_change(engine):
    before = engine.memories.audit(S)
    with Engine(engine.store.folder.root, read_only=True) as reader:
        async with workbench(reader, "4", *"aremzd", "right", *"npOR", "right", "z", "X", "I") as ui:
            await ui.see("open read-only")
            assert ui.app.screen is ui.app.main
    assert engine.memories.audit(S) == before


async def test_it_speaks_chinese_and_follows_the_session(engine):
    async with workbench(engine, "4", "}", lang="zh") as ui:
        await ui.see("林晚可能有焦虑症", "涉及敏感内容", "最近老是睡不着", "a 采纳")
        assert "Maya" not in ui.text


async def test_rejecting_a_great_many_asks_first(engine):
    before = engine.sessions.status(S).memories
    async with workbench(engine, "4", "right", "A", "r") as ui:
        await ui.see("Maya is allergic to penicillin", "more")
        await ui.press("enter")
        assert engine.sessions.status(S).memories == before
        await ui.press("r", "y")
        assert engine.sessions.status(S).memories == 0
        await ui.press("z")
    assert engine.sessions.status(S).memories == before


async def test_a_selection_decides_what_a_key_acts_on(engine):
    async with workbench(engine, "4", "end", "space", "home", "a", "m") as ui:
        assert ui.app.screen is ui.app.main and len(engine.memories.waiting(S)) == 5
        await ui.press("r")
    assert not engine.memories.set_aside(S) and len(engine.memories.waiting(S)) == 5


async def test_a_memory_is_added_from_the_queue_too(engine):
    async with workbench(engine, "4", "n") as ui:
        await ui.paste("I keep bees")
        await ui.press("ctrl+s")
        await ui.see("All live memories", "● I keep bees")
