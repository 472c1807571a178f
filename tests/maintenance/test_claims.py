"""What becomes of a sound reply."""

from datetime import UTC, date, datetime, timedelta
from itertools import permutations

import pytest

from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message
from tests.maintenance.scripted import Scripted, claim, claims, maintain, nodes
from tests.support import START, chat

HOME = "condition/residence"


def tell(engine, said, text=None, *, day=0, **fields):
    """The user says one thing on a day, and the model takes one claim from it."""
    chat(engine, "s", said, "Noted.", at=START + timedelta(days=day))
    return maintain(engine, [claim(text, said, **fields)])


def phases(engine):
    return {memory.text: memory.phase for memory in claims(engine)}


def test_an_invented_quote_goes_to_review_and_stays_out_of_recall(engine):
    chat(engine, "s", "早", "嗯嗯", "ok thanks", roles=("user",))
    invented = claim("User is a dentist", "I work as a dentist", state="identity/job", about=["Clinic"], topic="Work")
    outcome = maintain(engine, [invented])
    (held,) = claims(engine, "review")
    assert (held.concern, held.evidence) == ("false_quote", ())
    assert (outcome.quotes, outcome.verified, outcome.memories, outcome.review) == (1, 0, 0, 1)
    assert not claims(engine) and not nodes(engine, "entity") and not nodes(engine, "topic")
    assert engine.recall.search("s", "dentist").status == "not_found"
    assert engine.sessions.status("s").messages == 3


def test_one_false_quote_among_true_ones_holds_only_its_own_claim(engine):
    chat(engine, "s", "I keep bees and I play chess")
    maintain(
        engine,
        [claim("Keeps bees", "I keep bees"), {"text": "Chess master", "q": [[1, "I play chess"], [1, "I'm a master"]]}],
    )
    assert [memory.text for memory in claims(engine)] == ["Keeps bees"]
    assert [memory.concern for memory in claims(engine, "review")] == ["false_quote"]


def test_evidence_is_the_archives_own_text_even_if_the_model_miscounts(engine):
    said = chat(engine, "s", "Hello", "Hi", "Well, I’m a Beekeeper now")
    maintain(engine, [claim("Keeps bees", "i'm a beekeeper", number=1)])
    (evidence,) = claims(engine)[0].evidence
    assert (evidence.position, evidence.quote) == (2, "I’m a Beekeeper")
    assert evidence.is_in(said[2])


def test_a_neighbouring_turn_is_never_evidence(engine):
    chat(engine, "s", "I keep bees", "Nice")
    maintain(engine, [])
    chat(engine, "s", "Good night", "Night")
    maintain(engine, [claim("Keeps bees", "I keep bees")])
    assert not claims(engine) and not claims(engine, "review")


def test_the_assistant_repeating_a_memory_adds_nothing(engine):
    tell(engine, "I keep two tortoises", "User keeps two tortoises", state="condition/pets")
    before = claims(engine)
    for number in range(20):
        chat(engine, "s", "What do I keep?", "You keep two tortoises")
        op = {"op": "same", "of": "K1"} if number % 2 else {}
        maintain(engine, [claim("User keeps two tortoises", "You keep two tortoises", 2, state="condition/pets", **op)])
    assert claims(engine) == before and len(before[0].evidence) == 1
    assert not claims(engine, "review")


def test_a_fact_stays_with_its_person_and_the_assistant_cannot_vouch_for_the_user(engine):
    chat(engine, "s", "我同事怕狗。", "你可以试试学陶艺。")
    maintain(
        engine,
        [
            claim("同事怕狗", "我同事怕狗", who="同事", state="affective_association/dogs"),
            claim("用户在学陶艺", "学陶艺", 2, state="habit/pottery"),
            claim("助手建议学陶艺", "你可以试试学陶艺", 2, who="assistant"),
        ],
    )
    assert {memory.text: memory.subject for memory in claims(engine)} == {
        "同事怕狗": "同事",
        "助手建议学陶艺": "assistant",
    }
    assert [(memory.text, memory.concern) for memory in claims(engine, "review")] == [("用户在学陶艺", "unsupported")]


def test_a_repeat_adds_evidence_and_someone_elses_habit_is_separate(engine):
    said, text = "I take my tea without sugar", "Takes tea without sugar"
    first = chat(engine, "s", said)
    engine.store.library("s").view(Archive).append(first)
    maintain(engine, [claim(text, said, state="preference/tea")])
    tell(engine, said, text, day=1, state="preference/tea sugar")
    tell(engine, said, day=2, op="same", of="K1")
    tell(engine, "My aunt takes her tea without sugar", text, day=3, who="Aunt", op="same", of="K1", state="habit/tea")
    assert {memory.subject: len(memory.evidence) for memory in claims(engine)} == {"user": 3, "Aunt": 1}
    assert set(phases(engine).values()) == {"current"}


def test_a_habit_told_daily_keeps_its_first_and_latest_quotes(engine):
    chat(engine, "s", *["tea again"] * 60, roles=("user",))
    maintain(engine, [claim("Drinks tea", "tea again", number, state="habit/tea") for number in range(1, 61)])
    assert [evidence.position for evidence in claims(engine)[0].evidence] == [*range(20), *range(40, 60)]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_latest_address_is_current_in_any_order_of_arrival(engine, order):
    moves = [
        ("我住在青岛。", "用户住在青岛", 0),
        ("我搬到昆明了。", "用户住在昆明", 90),
        ("搬来大理啦", "用户住在大理", 200),
    ]
    for said, text, day in (moves[index] for index in order):
        tell(engine, said, text, day=day, state=HOME)
    first, second, third = sorted(claims(engine), key=lambda memory: memory.start)
    assert phases(engine) == {"用户住在青岛": "superseded", "用户住在昆明": "superseded", "用户住在大理": "current"}
    assert (first.start, first.end, second.end, third.end) == (START.date(), second.start, third.start, None)
    assert (second.targets("supersedes"), third.targets("supersedes")) == ([first.id], [second.id])
    assert "青岛" in engine.recall.search("s", "以前住哪").text


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_moving_back_is_a_period_of_its_own_in_any_order(engine, order):
    towns = ["York", "Leeds", "York"]
    for index in order:
        tell(engine, f"I live in {towns[index]}", f"Lives in {towns[index]}", day=100 * index, state=HOME)
    history = sorted(claims(engine), key=lambda memory: memory.start)
    assert [memory.text.split()[-1] for memory in history] == towns
    assert [memory.phase for memory in history] == ["superseded", "superseded", "current"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_rough_start_does_not_put_a_move_before_what_it_ended(engine, order):
    told = [("我住在青岛", {}), ("我今年搬到昆明了", {"day": 90, "when": "今年"})]
    for said, fields in (told[index] for index in order):
        tell(engine, said, said, state=HOME, **fields)
    old, new = sorted(claims(engine), key=lambda memory: memory.learned)
    assert (old.phase, old.end, new.phase, new.start) == ("superseded", START.date(), "current", START.date())


def test_correcting_a_former_state_leaves_the_present_one(engine):
    tell(engine, "I live in York", "Lives in York", state=HOME)
    tell(engine, "I live in Leeds", "Lives in Leeds", day=50, state=HOME)
    chat(engine, "s", "It was Selby, not York", at=START + timedelta(days=60))

    def correct(request):
        label = next(line.split()[0] for line in request.splitlines() if "Lives in York" in line)
        return [claim("Lived in Selby", "It was Selby", op="corrects", of=label)]

    maintain(engine, correct)
    assert phases(engine) == {"Lived in Selby": "superseded", "Lives in Leeds": "current", "Lives in York": "corrected"}


def test_what_was_already_over_when_told_does_not_replace_the_present(engine):
    tell(engine, "I live in Leeds", "Lives in Leeds", state=HOME)
    tell(engine, "I used to live in Hull", "Lived in Hull", day=9, state=HOME, past=True)
    assert phases(engine) == {"Lives in Leeds": "current", "Lived in Hull": "superseded"}


def test_a_change_is_seen_though_it_shares_no_word_with_the_old_state(engine):
    tell(engine, "I live in York", "Lives in York", state=HOME)
    engine.memories.edit("s", claims(engine)[0].id, pinned=True)
    chat(engine, "s", "Moved to Leeds!", at=START + timedelta(days=5))
    model = Scripted(engine, [claim("Lives in Leeds", "Moved to Leeds", op="replaces", of="K1")])
    engine.maintenance.run("s")
    assert "Lives in York" in model.sent[0]
    old, new = claims(engine)
    assert (old.phase, old.pinned, new.slot, new.category, new.pinned) == (
        "superseded",
        False,
        "residence",
        "condition",
        True,
    )
    engine.memories.reject("s", [new.id])
    assert phases(engine) == {"Lives in York": "current"}


def test_two_values_that_cannot_be_ordered_go_to_review(engine):
    chat(engine, "s", "I live in Otley. I live in Ilkley.")
    maintain(engine, [claim(f"Lives in {town}", f"I live in {town}", state=HOME) for town in ("Otley", "Ilkley")])
    (held,) = claims(engine, "review")
    assert (held.concern, phases(engine)) == ("conflict", {"Lives in Otley": "current"})
    engine.memories.accept("s", [held.id])
    assert phases(engine) == {"Lives in Otley": "superseded", "Lives in Ilkley": "current"}


def test_undated_messages_go_by_the_order_of_the_chat(engine):
    chat(engine, "s", "I live in York", "Ok", "I moved to Leeds yesterday", at=None)
    maintain(
        engine,
        [claim("In Leeds", "moved to Leeds", 3, state=HOME, when="yesterday"), claim("In York", "in York", state=HOME)],
    )
    assert phases(engine) == {"In York": "superseded", "In Leeds": "current"}
    assert {(memory.start, memory.end, memory.learned) for memory in claims(engine)} == {(None, None, None)}


def test_a_correction_keeps_the_id_and_the_wrong_text_as_history(engine):
    tell(engine, "My birthday is May 3", "Born on May 3", state="identity/birthday")
    card = claims(engine)[0].id
    tell(engine, "Sorry, May 13", "Born on May 13", day=1, op="corrects", of="K1")
    right = engine.memories.get("s", card)
    wrong = engine.memories.get("s", *right.targets("corrects"))
    assert (right.text, right.phase, wrong.text, wrong.phase) == (
        "Born on May 13",
        "current",
        "Born on May 3",
        "corrected",
    )
    assert [evidence.stance for evidence in wrong.evidence] == ["for", "against"]


def test_a_plan_is_due_then_opposed_then_completed(engine):
    tell(engine, "I run the half on March 20", "Will run the half", state="goal/half", when="March 20")
    assert claims(engine)[0].ongoing_until == date(2026, 3, 20)
    tell(engine, "My knee may stop the half", day=3, op="against", of="K1")
    tell(engine, "Ran the half yesterday", day=17, op="done", of="K1", when="yesterday")
    (plan,) = claims(engine)
    assert (plan.phase, plan.end, plan.ongoing_until) == ("completed", date(2026, 3, 20), None)
    assert [evidence.stance for evidence in plan.evidence] == ["for", "against", "for"]


def test_a_plans_date_lies_ahead(engine):
    tell(engine, "12月30日交全稿", "要交全稿", state="goal/book", when="12月30日")
    assert (claims(engine)[0].start, claims(engine)[0].ongoing_until) == (START.date(), date(2026, 12, 30))


@pytest.mark.parametrize(("said", "when"), [("周六他替我顶班", "周六"), ("It was four days ago", "four days ago")])
def test_an_event_lies_behind_and_on_one_day(engine, said, when):
    tell(engine, said, "It happened", when=when)
    assert (claims(engine)[0].start, claims(engine)[0].end) == (date(2026, 2, 28),) * 2


@pytest.mark.parametrize("when", ["now", "just now"])
def test_a_state_begins_with_its_news_and_not_with_what_led_up_to_it(engine, when):
    tell(engine, "I live in York", "Lives in York", state=HOME)
    for day, said in enumerate(("Viewed a flat in Leeds", "Still in York", "Moved in just now"), 1):
        chat(engine, "s", said, at=START + timedelta(days=day))
    moved = {"text": "Lives in Leeds", "q": [[1, "in Leeds"], [3, "Moved in"]], "state": HOME, "when": when}
    maintain(engine, [{"op": "same", "of": "K1", "q": [[2, "Still in York"]]}, moved])
    assert phases(engine) == {"Lives in York": "superseded", "Lives in Leeds": "current"}
    assert claims(engine)[-1].start == START.date() + timedelta(days=3)


def test_backfilled_news_does_not_undo_a_later_phase(engine):
    tell(engine, "I swim daily", "Swims daily", state="habit/swim")
    tell(engine, "Back to my swim", day=20, op="resumed", of="K1")
    tell(engine, "No swim for now", day=10, op="paused", of="K1")
    assert phases(engine) == {"Swims daily": "current"}


def test_a_claim_can_bear_on_an_earlier_one_of_the_same_reply(engine):
    chat(engine, "s", "I will paint the shed", "Ok", "Painted it, so my back hurts")
    maintain(
        engine,
        [
            claim("Will paint the shed", "paint the shed", id="N1", state="goal/shed"),
            {"op": "done", "of": "N1", "q": [[3, "Painted it"]]},
            claim("Back hurts", "my back hurts", 3, because="N1"),
        ],
    )
    plan, effect = claims(engine)
    assert (plan.phase, plan.targets("causes")) == ("completed", [effect.id])


def test_the_users_edit_survives_maintenance_and_can_be_undone(engine):
    tell(engine, "I play violin", "Plays violin", state="capability/instrument")
    original = claims(engine)[0]
    edit = engine.memories.edit("s", original.id, text="Plays viola")
    tell(engine, "Violin again", "Plays violin", day=1, state="capability/violin")
    tell(engine, "I practised", "Plays violin daily", day=2, op="same", of="K1")
    tell(engine, "I play cello now", "Plays cello", day=3, state="capability/instrument")
    tell(engine, "It was a harp", "Has a harp", day=4, op="corrects", of="K1")
    (edited,) = claims(engine)
    assert (edited.text, edited.by_user, edited.phase) == ("Plays viola", True, "current")
    assert edited.evidence[0] == original.evidence[0]
    assert [memory.concern for memory in claims(engine, "review")] == ["user_edit"] * 2
    engine.memories.undo("s", edit.number)
    assert claims(engine)[0].text == "Plays violin"


def test_a_rejected_memory_is_neither_sent_nor_brought_back(engine):
    tell(engine, "I adore opera, ha", "The user loves opera", state="preference/opera")
    engine.memories.reject("s", [claims(engine)[0].id])
    chat(engine, "s", "Opera again", "Ok", "More opera")
    again = [claim("The user loves opera", "Opera again"), claim("The user loves operas", "More opera", 3)]
    model = Scripted(engine, again)
    engine.maintenance.run("s")
    assert "loves opera" not in model.sent[0] and not claims(engine)
    assert [memory.text for memory in claims(engine, "review")] == ["The user loves operas"]


def test_chinese_is_sent_stored_and_found_as_chinese(engine):
    chat(engine, "s", "我常去的书店叫半山灯火。")
    model = Scripted(engine, [claim("用户常去半山灯火", "书店叫半山灯火", about=["半山灯火"], cues="看书、去处")])
    engine.maintenance.run("s")
    assert "半山灯火" in model.sent[0] and "in the language of the messages" in model.requests[0].system
    assert claims(engine)[0].cues == ("看书", "去处") and "半山灯火" in nodes(engine, "entity")
    assert "用户常去半山灯火" in engine.recall.search("s", "半山灯火").text


@pytest.mark.parametrize(
    ("when", "day"),
    [("昨天", date(2025, 3, 9)), ("now", date(2025, 3, 10)), ("2025-03-01", None), ("前天", None), ("", None)],
)
def test_dates_come_from_the_words_and_the_local_day_they_were_said(engine, when, day):
    chat(engine, "s", "昨天去修了自行车", at=datetime(2025, 3, 9, 16, 30, tzinfo=UTC))
    maintain(engine, [claim("用户修了自行车", "去修了自行车", when=when)])
    assert (claims(engine)[0].start, claims(engine)[0].end) == (day, day)


@pytest.mark.parametrize(
    ("said", "fields", "concern"),
    [
        ("I can't sleep", {"text": "Seems unwell", "observed": True, "sensitive": True}, "sensitive_guess"),
        ("I can't sleep", {"text": "Has depression"}, "sensitive_guess"),
        ("I have depression", {"text": "Has depression", "sensitive": True}, None),
        ("I checked it five times", {"text": "Is thorough", "observed": True}, None),
    ],
)
def test_a_sensitive_fact_goes_live_only_if_it_was_said(engine, said, fields, concern):
    tell(engine, said, state="condition/health", **fields)
    (memory,) = claims(engine, "review" if concern else "live")
    assert (memory.concern, memory.basis) == (concern, "observed" if "observed" in fields else "said")


def test_an_observation_never_overwrites_what_was_said(engine):
    tell(engine, "I am a morning person", "Likes mornings", state="habit/hours")
    tell(engine, "Up at 3am again", "Keeps late hours", day=1, state="habit/hours", observed=True)
    assert phases(engine) == {"Likes mornings": "current"}
    assert claims(engine, "review")[0].concern == "conflict"


def test_the_profile_gets_requirements_but_no_role_play_and_no_assistant_names(engine):
    tell(engine, "I live in York", "Lives in York", state=HOME)
    tell(engine, "I live on the moon", "Lives on the moon", day=1, world="roleplay", op="replaces", of="K1", state=HOME)
    tell(engine, "以后叫你小铃吧", "助手叫小铃", day=2, who="Assistant", state="identity/name")
    tell(engine, "以后叫你阿铃吧", "用户叫阿铃", day=3, state="identity/name")
    tell(engine, "Keep it short", "Answer briefly", day=4, who="assistant", state="preference/length", requirement=True)
    parts = {
        part: [card.text for card in cards] for part, cards in engine.companion.profile("s").parts.items() if cards
    }
    assert parts == {"confirmed": ["Lives in York"], "identity": ["助手叫小铃"], "requirement": ["Answer briefly"]}


def test_two_named_people_keep_their_own_facts(engine):
    chat(engine, "s")
    lines = [("Ann", "I live in York"), ("Bo", "I live in Hull"), ("Ann", "Nice")]
    engine.store.library("s").view(Archive).append(
        Message(session="s", id=str(order), speaker=name, text=text, time=START, order=order)
        for order, (name, text) in enumerate(lines)
    )
    maintain(engine, [claim("In York", "in York", who="Ann", state=HOME), claim("In Hull", "in Hull", 2, state=HOME)])
    assert {(memory.subject, memory.phase) for memory in claims(engine)} == {("Ann", "current"), ("Bo", "current")}
    assert nodes(engine, "entity").keys() == {"Ann", "Bo"}


def test_a_named_user_is_the_user(engine):
    chat(engine, "s")
    engine.store.library("s").view(Archive).append([Message(session="s", id="1", speaker="Lin", text="I keep bees")])
    maintain(engine, [claim("Lin keeps bees", "keep bees", who="Lin", about=["Lin"])])
    assert claims(engine)[0].subject == "user" and not nodes(engine, "entity")


def test_nodes_land_on_the_outline_and_follow_aliases_and_merges(engine):
    chat(engine, "s", "Theo, or Teddy, coaches. Coach T is strict.", "Ok")
    outlined = {memory.id for memory in engine.graph.get("s").memories.values() if memory.kind == "episode"}
    reply = {
        "memories": [claim("Theo coaches", "coaches", about=["Theo", "Coach T"], topic="Running")],
        "entities": [["Theo", "person", "Teddy", "Never Said"]],
        "episodes": [["S1", "About Theo", "The user describes Theo."]],
        "topics": [["Running", "Training."]],
        "skipped": {"small talk": [2, 99]},
    }
    maintain(engine, reply)
    theo, coach = (nodes(engine, "entity")[name] for name in ("Theo", "Coach T"))
    assert (theo.aliases, theo.entity_type, theo.evidence[0].quote) == (("Teddy",), "person", "Theo")
    assert {nodes(engine, "episode")["About Theo"].id} == outlined == set(claims(engine)[0].targets("part_of"))
    assert nodes(engine, "topic")["Running"].text == "Training."
    assert [(one.position, one.reason) for one in engine.memories.audit("s")[0].change.skipped] == [(1, "small talk")]

    engine.memories.merge("s", theo.id, [coach.id])
    engine.memories.edit("s", *outlined, title="My title")
    chat(engine, "s", "Coach T is tall", at=START + timedelta(minutes=9))
    reply = {"memories": [claim("Is tall", "is tall", who="coach t")], "episodes": [["S1", "Other", "Other."]]}
    maintain(engine, reply)
    assert (claims(engine)[-1].subject, claims(engine)[-1].targets("about")) == ("Theo", [theo.id])
    assert nodes(engine, "entity").keys() == {"Theo"} and nodes(engine, "episode").keys() == {"My title"}


def test_a_vague_start_claims_no_day_before_the_state_surely_held(engine):
    chat(engine, "s", "I took up pottery recently")
    maintain(engine, [claim("Does pottery", "took up pottery", state="habit/pottery", when="recently")])
    assert claims(engine)[0].start == START.date()
