"""Maintenance with the model that the real DSH lends."""

import json
import threading

import pytest

from suzu_engine.errors import Cancelled
from tests.dsh.model import Refuse, Say
from tests.dsh.rig import Dsh, until
from tests.maintenance.scripted import claim, claims, reply_text

BEES = reply_text([claim("The user keeps bees", "I keep bees", state="habit/bees", cues="apiary honey")])


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Dsh(tmp_path_factory.mktemp("dsh")) as dsh:
        yield dsh.install().start()


@pytest.fixture
def dsh(running):
    running.model.aside = lambda request: Say(BEES if "MESSAGES" in request.text else "They chatted.")
    running.model.asides.clear()
    return running


def begin(dsh, session):
    dsh.suzu("enable", session)
    dsh.say(session, "I keep bees")
    dsh.archived(session, 2)


def test_the_command_line_hands_the_job_to_dsh_and_the_chat_recalls_the_result(dsh):
    begin(dsh, "handed")
    outcome = json.loads(dsh.suzu("maintain", "--session", "handed", "--yes", "--json").stdout)
    assert (outcome["calls"], outcome["memories"]) == (1, 1)
    (request,) = dsh.model.asides
    assert (request["thinking"], request["max_tokens"], request.tools) == ({"type": "disabled"}, 32_768, [])
    today = dsh.engine.maintenance.spend(1, "handed")[0]
    assert (today.calls, today.output, today.estimated) == (1, 9, 0)
    assert "The user keeps bees" in dsh.call("handed", "My hobby?", "suzu_memory_search", query="apiary")


def test_a_compaction_has_the_tail_maintained_without_waiting_for_it(dsh):
    begin(dsh, "compacted")
    dsh.say("compacted", "We talked about the weather, at great length. " * 40)
    answer, compacted = dsh.model.aside, threading.Event()
    dsh.model.aside = lambda request: ("MESSAGES" not in request.text or compacted.wait(60)) and answer(request)
    dsh.command("compacted", "/compact")
    assert not claims(dsh.engine, session="compacted")
    compacted.set()
    until(lambda: claims(dsh.engine, session="compacted"))


def test_a_job_inside_dsh_is_cancelled_from_outside_and_resumed_by_its_command(dsh):
    begin(dsh, "cancelled")
    answer, released = dsh.model.aside, threading.Event()
    dsh.model.aside = lambda request: released.wait(60) and answer(request)

    def give_up(done, total):
        if dsh.model.asides:
            raise Cancelled("Stopped.")

    with pytest.raises(Cancelled):
        dsh.engine.maintenance.run("cancelled", give_up)
    until(lambda: dsh.engine.maintenance.status("cancelled").job is None)
    released.set()
    assert dsh.engine.maintenance.status("cancelled").pending == 2
    assert "1 new memory" in dsh.command("cancelled", "/suzu-memory-maintain")


def test_a_refusal_and_an_empty_balance_come_through_dsh(dsh):
    begin(dsh, "refused")
    dsh.model.aside = lambda request: Refuse(402, "Insufficient Balance")
    assert "balance is empty" in dsh.suzu("maintain", "--session", "refused", "--yes", check=False).stderr
    assert len(dsh.model.asides) == 1 and dsh.engine.maintenance.status("refused").paused
    nothing = Say(reply_text([]))
    dsh.model.aside = lambda request: Refuse(400, "Content Exists Risk") if "I keep bees" in request.text else nothing
    outcome = dsh.engine.maintenance.run("refused")
    assert (outcome.messages, outcome.set_aside) == (1, 1)
