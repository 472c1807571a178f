"""Replies as models really send them."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from suzu_engine.errors import SuzuError
from suzu_engine.maintenance.reply import BadReply, parse_reply
from suzu_engine.models.chat import Reply
from tests.maintenance.scripted import USAGE, Scripted, claim, claims, maintain, reply_text
from tests.support import chat

GOOD = reply_text([claim("Uses ```json fences``` and {braces}", "I use fences")])


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Here is {{the}} result:\n```json\n{GOOD}\n```\nAnything else?",
        "<think>{x}</think>" + GOOD,
        '<think>Perhaps {"memories": []}?</think>\n' + GOOD,
        "\ufeff" + json.dumps(json.loads(GOOD) | {"entities": None, "note": "extra"}, indent=2),
        'Perhaps {"memories": []}?\n</think>\n\n' + GOOD,
        json.dumps({"reasoning": "One fact."} | json.loads(GOOD) | {"skipped": [], "topics": {}}),
    ],
)
def test_wrapped_json_is_read(engine, reply):
    chat(engine, "s", "I use fences")
    assert maintain(engine, reply).calls == 1
    assert [memory.text for memory in claims(engine)] == ["Uses ```json fences``` and {braces}"]


@pytest.mark.parametrize(
    "reply",
    [
        GOOD[:30],
        "I found nothing.",
        "{}",
        '{"topics": []}',
        '{"memories": "none"}',
        '{"memories": []} or rather ' + GOOD,
        "<think>" + GOOD,
        '{"memories":' + "[" * 100_000,
        reply_text([claim("Sound", "I use fences"), {"q": [[1, "I use"]]}]),
        reply_text([claim("Unknown world", "I use fences", world="dream")]),
        Reply(GOOD, "length", USAGE),
        Reply(GOOD, "interrupted", USAGE),
        Reply("", "length", USAGE),
        Reply("     ", "stop", USAGE),
        Reply(GOOD + " " * 300_000, "stop", USAGE),
    ],
    ids=range(15),
)
def test_a_bad_reply_is_a_visible_failure_that_writes_nothing_and_is_on_the_bill(engine, reply):
    chat(engine, "s", "I use fences")
    model = Scripted(engine, reply)
    with pytest.raises(SuzuError, match="nothing was stored"):
        engine.maintenance.run("s")
    status, today = engine.maintenance.status("s"), engine.maintenance.spend(1)[0]
    assert (status.pending, status.attempts, engine.memories.audit("s")) == (1, 2, [])
    assert "nothing was stored" in status.failure.message
    assert (len(model.requests), today.calls, today.total) == (2, 2, 2 * USAGE.total)


@pytest.mark.parametrize(
    "slip",
    [{"q": [1, "I use fences"]}, {"q": "I use"}, {"q": ["use"]}, {"op": "new"}, {"world": "Real"}, {"state": "event"}],
)
def test_a_slip_of_spelling_does_not_cost_the_batch(engine, slip):
    chat(engine, "s", "I use fences")
    assert maintain(engine, [claim("Used fences", "I use fences") | slip]).calls == 1
    assert [(memory.kind, len(memory.evidence)) for memory in claims(engine)] == [("event", 1)]


def test_one_bad_reply_is_tried_again_at_once(engine):
    chat(engine, "s", "I use fences")
    Scripted(engine, "oops", GOOD)
    assert engine.maintenance.run("s").memories == 1
    assert engine.maintenance.status("s").failure is None


def test_half_an_emoji_and_a_secret_in_a_reply_are_cleaned(engine):
    chat(engine, "s", "I use fences")
    maintain(engine, '{"memories":[{"text":"a \\ud83d sk-fake0000aaaa1111bbbb2222","q":[[1,"fences"]]}]}')
    assert "sk-fake" not in claims(engine)[0].text.encode().decode()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, len(GOOD) - 1), st.text(max_size=5))
def test_no_cut_off_reply_passes(length, prose):
    with pytest.raises(BadReply):
        parse_reply(prose + GOOD[:length])


NAMES = st.sampled_from(["", "Bo", "user", "assistant", " ", "York"])
LABELS = st.sampled_from(["K1", "K2", "K3", "N1", "K99"])
CLAIMS = st.fixed_dictionaries(
    {
        "text": st.sampled_from(["", "In York", "In Leeds", "Bo runs"]),
        "q": st.lists(st.tuples(st.integers(-1, 4), st.sampled_from(["York", "Leeds today", "", "nope!"])), max_size=2),
        "op": st.sampled_from([None, "same", "replaces", "corrects", "against", "done", "paused", "resumed"]),
        "of": LABELS,
    },
    optional={
        "who": NAMES,
        "about": st.lists(NAMES, max_size=2),
        "topic": NAMES,
        "state": st.sampled_from(["condition/home", "goal/home", "odd", "/"]),
        "when": st.sampled_from(["now", "today", "last year", "next week", "?"]),
        "past": st.booleans(),
        "id": LABELS,
        "because": LABELS,
        "world": st.sampled_from(["real", "roleplay"]),
    },
).filter(lambda fields: fields["text"] or fields["op"])


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(CLAIMS, max_size=8))
def test_any_sound_reply_leaves_true_evidence_and_one_current_state_a_slot(engine, reply):
    chat(engine, "s", "York last year, Leeds next week", "York?", "Leeds today")
    maintain(engine, reply)
    live = claims(engine)
    for memory in live:
        assert memory.text and memory.evidence
        assert not (memory.start and memory.end and memory.end < memory.start)
        assert all(one.is_in(*engine.transcript.read("s", [one.position])) for one in memory.evidence)
    slots = [(one.subject, one.world, one.slot) for one in live if one.is_current and one.kind == "state" and one.slot]
    assert len(slots) == len(set(slots))
