"""Review decisions and corrections that come after other changes."""

from datetime import date, timedelta

import pytest

from suzu_engine.errors import SuzuError
from suzu_engine.host import tools
from tests.maintenance.scripted import claim, claims, maintain, nodes
from tests.support import START, chat, suzu


@pytest.fixture
def tell(engine, clock):
    """The user says something a day later, and maintenance takes the given claim from it."""

    def tell(said, text="", days=1, **fields):
        clock.advance(days=days)
        chat(engine, "s", said, at=clock.now)
        before = {memory.id for memory in engine.memories.find("s", status=None)}
        maintain(engine, [claim(text, said, **fields)])
        new = (one for one in engine.memories.find("s", status=None) if one.is_claim and one.id not in before)
        return next(new, None)

    return tell


def run(engine, *args, **options):
    return suzu(engine.store.folder.root, *args, "--session", "s", **options)


def current(engine):
    return sorted(memory.text for memory in claims(engine) if memory.is_current)


def test_undoing_a_batch_keeps_what_the_user_has_since_corrected_or_rejected(engine):
    chat(engine, "s", "I play strings, keep bees and like figs")
    maintain(engine, [claim("Plays violin", "play strings"), claim("Bees", "keep bees"), claim("Figs", "like figs")])
    violin, bees, _ = claims(engine)
    engine.memories.edit("s", violin.id, text="Plays viola")
    engine.memories.reject("s", [bees.id])
    run(engine, "undo", "1")
    assert current(engine) == ["Plays viola"] and [one.id for one in claims(engine, "rejected")] == [bees.id]


def test_undoing_a_batch_keeps_what_later_batches_rest_on(engine, tell):
    tell("Ada keeps bees", "Ada keeps bees", state="habit/bees", who="Ada")
    tell("Ada is at her hives again", op="same", of="K1")
    engine.memories.undo("s", 1)
    [bees] = claims(engine)
    assert [evidence.position for evidence in bees.evidence] == [1]
    assert bees.targets("about") == [nodes(engine, "entity")["Ada"].id]


def test_an_undo_that_would_lose_a_later_edit_or_do_nothing_names_that_change(engine):
    first, second = (engine.memories.remember("s", text) for text in ("Plays violin", "Plays strings"))
    engine.memories.edit("s", first.id, text="Plays viola")
    with pytest.raises(SuzuError, match="Undo change 3 first"):
        engine.memories.undo("s", 1)
    engine.memories.merge("s", second.id, [first.id])
    with pytest.raises(SuzuError, match="Undo change 4 first"):
        engine.memories.undo("s", 3)


def test_an_accepted_proposal_keeps_the_handling_and_the_later_wording_of_its_target(engine, tell):
    plan = engine.memories.remember("s", "Plans to see a therapist", category="goal", recall_only=True)
    proposal = tell("I put the therapist on hold", op="paused", of="K1")
    engine.memories.edit("s", plan.id, text="Plans to see a counsellor")
    run(engine, "review", "accept", proposal.id)
    [plan] = claims(engine)
    assert (plan.text, plan.phase, plan.recall_only) == ("Plans to see a counsellor", "paused", True)
    assert engine.companion.snapshot("s", "the counsellor").text == ""


def test_accepting_a_quote_against_a_former_state_leaves_it_former(engine, tell):
    tell("I live in York", "Lives in York", state="condition/residence")
    tell("I moved to Leeds", "Lives in Leeds", state="condition/residence")
    chat(engine, "s", "York was hardly home", at=START + timedelta(days=9))

    def answer(request):
        label = next(line.split()[0] for line in request.splitlines() if "Lives in York" in line)
        return [{"op": "against", "of": label, "q": [[1, "York was hardly home"], [1, "never said"]]}]

    maintain(engine, answer)
    engine.memories.accept("s", [engine.memories.waiting("s")[0].id])
    assert current(engine) == ["Lives in Leeds"]


def test_an_accepted_move_with_a_rough_start_follows_the_old_address(engine, tell):
    york = engine.memories.remember("s", "Lives in York", category="condition", slot="residence")
    leeds = tell("I moved to Leeds this year", "Lives in Leeds", 90, state="condition/residence", when="this year")
    engine.memories.accept("s", [leeds.id])
    assert current(engine) == ["Lives in Leeds"] and engine.memories.get("s", york.id).phase == "superseded"


def test_a_renamed_person_still_has_one_address(engine, tell):
    tell("Ada lives in York", "Ada lives in York", state="condition/residence", who="Ada")
    run(engine, "memory", "edit", nodes(engine, "entity")["Ada"].id, "--title", "Ada Lee")
    tell("Ada moved to Leeds", "Ada lives in Leeds", state="condition/residence", who="Ada")
    assert current(engine) == ["Ada lives in Leeds"]


def test_a_name_merged_into_the_user_joins_the_profile_and_the_user_is_never_merged_away(engine, tell):
    tell("I am a nurse", "Is a nurse", state="identity/job")
    tell("Lin here, I live in York", "Lin lives in York", state="condition/residence", who="Lin")
    lin = nodes(engine, "entity")["Lin"].id
    assert "Keep `user`" in run(engine, "memory", "merge", lin, "user", check=False).stderr
    run(engine, "memory", "merge", "user", lin)
    tell("Lin has moved to Leeds", "Lin lives in Leeds", state="condition/residence", who="Lin")
    confirmed = engine.companion.profile("s").parts["confirmed"]
    assert {card.text for card in confirmed} == {"Is a nurse", "Lin lives in Leeds"}


def test_merged_claims_stay_live_and_private_and_never_contradict_themselves(engine, tell):
    tea = engine.memories.remember("s", "Drinks tea", slot="drink")
    waiting = tell("Green tea for me", "Drinks green tea", state="habit/drink")
    quiet = engine.memories.remember("s", "Tea, for the migraines", recall_only=True)
    with pytest.raises(SuzuError, match="Keep a live one"):
        engine.memories.merge("s", waiting.id, [tea.id])
    engine.memories.merge("s", tea.id, [waiting.id, quiet.id])
    [tea] = claims(engine)
    assert tea.recall_only and not tea.targets("contradicts") and len(tea.evidence) == 1


def test_a_split_takes_only_the_memories_that_use_the_name_by_itself(engine, tell):
    for text in ("Ann Lee is a vet", "She is planning a trip", "Ann is six"):
        tell(text, text, who="Ann Lee")
    run(engine, "memory", "split", nodes(engine, "entity")["Ann Lee"].id, "Ann")
    assert [memory.subject for memory in claims(engine)] == ["Ann Lee", "Ann Lee", "Ann"]


def test_a_tool_follows_a_merge(engine, tell):
    tell("Ada and Addie came", "Ada and Addie came", about=["Ada", "Addie"])
    engine.memories.merge("s", nodes(engine, "entity")["Ada"].id, [nodes(engine, "entity")["Addie"].id])
    tools.call(engine, "s", "memory_remember", {"summary": "A visit", "source_excerpt": "came", "people": "Addie"})
    assert list(nodes(engine, "entity")) == ["Ada"]


def test_a_tool_cannot_clear_away_what_the_user_pinned(engine, tell):
    figs = tell("I like figs", "Likes figs", state="preference/figs")
    engine.memories.edit("s", figs.id, pinned=True)
    engine.sessions.configure("s", {"profileTools": True})
    for name, arguments in (
        ("update_session_memory", {"action": "remove_item", "item_id": figs.id}),
        ("memory_forget", {"id": figs.id, "mode": "supersede"}),
    ):
        with pytest.raises(SuzuError, match="only the user"):
            tools.call(engine, "s", name, arguments)


def test_a_state_given_an_end_is_over(engine, tell):
    job = tell("I work at the mill", "Works at the mill", state="condition/employer")
    run(engine, "memory", "edit", job.id, "--end", "2026-04-01")
    assert current(engine) == [] and claims(engine)[0].end == date(2026, 4, 1)


def test_the_user_is_the_user_in_any_letter_case(engine):
    run(engine, "remember", "Is a nurse", "--subject", "User", "--category", "identity")
    assert [card.text for card in engine.companion.profile("s").parts["confirmed"]] == ["Is a nurse"]


def test_a_tools_new_address_is_as_private_as_the_old(engine, tell, clock):
    york = tell("I live in York", "Lives in York", state="condition/residence")
    engine.memories.edit("s", york.id, recall_only=True)
    tell("I moved to Leeds", "Moved house")
    arguments = {"summary": "Lives in Leeds", "source_excerpt": "moved to Leeds", "fact_key": "residence"}
    tools.call(engine, "s", "memory_remember", arguments)
    assert "Lives in Leeds" in current(engine) and "Lives in" not in engine.companion.snapshot("s", "Leeds").text


def test_pinning_several_is_one_change(engine):
    ids = [engine.memories.remember("s", text).id for text in ("Keeps bees", "Likes figs")]
    engine.memories.edit_all("s", ids, pinned=True)
    assert len(engine.companion.tiers("s").pinned) == 2
    engine.memories.undo("s")
    assert engine.companion.tiers("s").pinned == []
