"""Money, attempts, refusals, cancelling and other writers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.maintenance.state import MOST_ATTEMPTS
from suzu_engine.models.chat import Reply, Usage
from suzu_engine.models.http import ServiceError
from tests.maintenance.scripted import Scripted, claim, claims, maintain, numbered
from tests.support import chat


def refusal(kind, status=400):
    return ServiceError(kind, "The model", "it quotes plumquartz", status=status)


class Slow:
    """An answer that waits to be released."""

    def __init__(self, answer=()):
        self.answer, self.called, self.release = list(answer), threading.Event(), threading.Event()

    def __call__(self, request):
        self.called.set()
        assert self.release.wait(60)
        return self.answer


@pytest.fixture
def due(engine):
    engine.sessions.enable("s")
    chat(engine, "s", "I keep bees", "Nice")
    engine.maintenance.flush("s")


@pytest.fixture
def other(engine, clock):
    with Engine(engine.store.folder.root, clock=clock) as other:
        yield other


def test_one_refused_message_is_set_aside_and_not_sent_again(engine):
    chat(engine, "s", *(f"about {'plumquartz' if number == 17 else number}" for number in range(1, 31)))
    model = Scripted(engine, lambda request: refusal("content") if "plumquartz" in request else [])
    outcome = engine.maintenance.run("s")
    assert (outcome.messages, outcome.set_aside) == (29, 1) and outcome.calls <= 12
    assert [one.message.text for one in engine.memories.set_aside("s")] == ["about plumquartz"]
    assert "plumquartz" in engine.recall.search("s", "plumquartz").text
    assert engine.maintenance.spend(1)[0].total == outcome.tokens

    chat(engine, "s", "more", "talk")
    calls = len(model.sent)
    engine.maintenance.run("s")
    assert len(model.sent) == calls + 1 and "plumquartz" not in model.sent[-1]
    assert engine.maintenance.retry("s", [16]).set_aside == 1
    assert engine.maintenance.skip("s", [16]) == 1 and engine.sessions.status("s").review == 0
    with pytest.raises(SuzuError, match="not a set-aside"):
        engine.maintenance.skip("s", [16])


def test_a_refused_memory_does_not_set_innocent_messages_aside(engine):
    chat(engine, "s", "plumquartz", "ok")
    maintain(engine, [claim("plumquartz", "plumquartz", state="identity/word")])
    chat(engine, "s", "hello", "hi")
    Scripted(engine, lambda request: Reply("", "filtered") if "plumquartz" in request else [])
    outcome = engine.maintenance.run("s")
    assert (outcome.messages, outcome.set_aside) == (2, 0)


def test_attempts_survive_restarts_and_end_until_a_retry(engine, due, clock):
    calls = 0
    for _ in range(6):
        with Engine(engine.store.folder.root, clock=clock) as restarted:
            model = Scripted(restarted, "{broken")
            restarted.maintenance.run_due()
            restarted.maintenance.run_due()
            assert len(model.sent) <= 2
            calls += len(model.sent)
        clock.advance(days=1)
    assert calls == MOST_ATTEMPTS and engine.maintenance.status("s").stuck
    model = Scripted(engine)
    with pytest.raises(SuzuError, match="--retry"):
        engine.maintenance.run("s")
    assert not model.sent and "reply" in engine.maintenance.status("s").failure.message
    assert engine.maintenance.retry("s").messages == 2 and not engine.maintenance.status("s").stuck


def test_a_failing_batch_can_be_skipped_and_the_rest_goes_on(engine):
    engine.config.set({"archiveBatchMessages": 2})
    chat(engine, "s", "a", "b", "c", "d")
    with pytest.raises(SuzuError, match="nothing to skip"):
        engine.maintenance.skip("s")
    model = Scripted(engine, "{", "{", [])
    with pytest.raises(SuzuError):
        engine.maintenance.run("s")
    assert engine.maintenance.skip("s") == 2
    engine.maintenance.run("s")
    assert numbered(model.sent[-1]) == ["c", "d"]
    engine.memories.undo("s")
    assert engine.maintenance.retry("s", [0, 1]).messages == 2 and not engine.memories.set_aside("s")


def test_a_damaged_state_file_does_not_stop_maintenance(engine, due):
    (path,) = (engine.store.folder.state / "maintenance").glob("*.json")
    path.write_bytes(b"{")
    assert maintain(engine, []).messages == 2


@pytest.mark.parametrize(("kind", "status", "words"), [("balance", 402, "balance is empty"), ("key", 401, "API key")])
def test_a_bad_key_or_an_empty_balance_pauses_every_session_at_once(engine, due, clock, kind, status, words):
    engine.sessions.enable("t")
    chat(engine, "t", "hello")
    engine.maintenance.flush("t")
    model = Scripted(engine, refusal(kind, status), [])
    engine.maintenance.run_due()
    clock.advance(days=1)
    engine.maintenance.run_due()
    assert len(model.sent) == 1 and words in engine.maintenance.status("t").paused.message
    assert not any(b"plumquartz" in path.read_bytes() for path in engine.store.folder.state.rglob("*.*"))
    engine.maintenance.run("s")
    engine.maintenance.run_due()
    assert engine.maintenance.status("t").paused is None and engine.maintenance.status("t").pending == 0


def test_an_outage_costs_nothing_backs_off_and_never_sticks(engine, due, clock):
    model = Scripted(engine, refusal("server", 503))
    for _ in range(10):
        engine.maintenance.run_due()
        engine.maintenance.run_due()
        clock.advance(hours=1)
    assert len(model.sent) == 10 and sum(day.total for day in engine.maintenance.spend()) == 0
    model.answers = [[]]
    engine.maintenance.run_due()
    assert engine.maintenance.status("s").pending == 0


def test_a_timeout_stays_on_the_bill_and_counts_as_an_attempt(engine, due):
    model = Scripted(engine, refusal("timeout", 0))
    engine.maintenance.run_due()
    status = engine.maintenance.status("s")
    assert status.attempts == 1 and status.spent_today > model.requests[0].max_tokens


def test_the_daily_cap_holds_and_the_next_day_goes_on(engine, clock):
    engine.config.set({"archiveBatchMessages": 2, "dailyTokenLimit": 10_000})
    engine.sessions.enable("s")
    chat(engine, "s", *"abcdefgh")
    engine.maintenance.flush("s")
    model = Scripted(engine, Reply('{"memories":[]}', usage=Usage(input=2000, cached=1000, output=1500)))
    with pytest.raises(SuzuError, match="daily cap"):
        engine.maintenance.run("s")
    engine.maintenance.run_due()
    assert len(model.sent) == 2 and model.requests[1].max_tokens < 5500
    assert engine.maintenance.status("s").failure.kind == "cap"
    clock.advance(hours=4)
    engine.maintenance.run_due()
    assert [day.total for day in engine.maintenance.spend(3, "s")] == [0, 9000, 9000]
    assert engine.maintenance.spend(1)[0].cost == pytest.approx(2 * (2000 * 0.15 + 1000 * 0.003 + 1500 * 0.6) / 1e6)
    assert engine.maintenance.spend(1, "another")[0].calls == 0


def test_another_process_sees_progress_cancels_and_resumes(engine, other):
    engine.config.set({"archiveBatchMessages": 2})
    chat(engine, "s", *"abcdef")
    slow = Slow()
    Scripted(engine, [], slow)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(engine.maintenance.run, "s")
        assert slow.called.wait(60)
        job = other.maintenance.status("s").job
        assert (job.done, job.total) == (2, 6) and other.maintenance.cancel("s")
        with pytest.raises(Cancelled):
            running.result(60)
    assert other.maintenance.spend(1)[0].total < 10_000  # The cancelled call's reservation is released.
    slow.release.set()
    status = other.maintenance.status("s")
    assert (status.job, status.pending, status.attempts) == (None, 4, 0) and not other.maintenance.cancel("s")
    assert maintain(other, []).messages == 4


def test_a_second_run_waits_for_the_first_and_pays_for_nothing_twice(engine, other, due):
    slow, second, waits = Slow(), Scripted(other), threading.Event()
    Scripted(engine, slow)
    with ThreadPoolExecutor() as pool:
        pool.submit(engine.maintenance.run_due)
        assert slow.called.wait(60)
        other.maintenance.run_due()
        waiting = pool.submit(other.maintenance.run, "s", lambda done, total: waits.set())
        assert waits.wait(60)
        slow.release.set()
        assert waiting.result(60).calls == 0
    assert not second.sent and other.maintenance.status("s").failure is None


def test_appends_edits_and_search_go_on_during_a_slow_call(engine, other):
    chat(engine, "s", *(f"fact {number}" for number in range(20)), roles=("user",))
    maintain(engine, [claim(f"Fact {n}", f"fact {n}", n + 1, state=f"identity/{n}") for n in range(20)])
    engine.sessions.enable("s")
    chat(engine, "s", "I keep bees")
    engine.maintenance.flush("s")
    slow = Slow([claim("Keeps bees", "keep bees"), claim("Overwritten", "I keep", op="corrects", of="K1")])
    Scripted(engine, slow, [])
    with ThreadPoolExecutor() as pool:
        running = pool.submit(engine.maintenance.run_due)
        assert slow.called.wait(60)
        appending = pool.submit(lambda: [chat(other, "s", f"new {number}") for number in range(200)])
        for memory in claims(other):
            other.memories.edit("s", memory.id, text=f"Edited {memory.text}")
        appending.result(60)
        assert "keep bees" in engine.recall.search("s", "bees").text
        slow.release.set()
        running.result(60)
    assert {memory.text for memory in claims(engine)} == {"Keeps bees", *(f"Edited Fact {n}" for n in range(20))}
    assert [memory.concern for memory in claims(engine, "review")] == ["user_edit"]
    assert engine.sessions.status("s").messages == 221


def test_a_reply_in_flight_during_an_erasure_is_discarded(engine, other):
    chat(engine, "s", "my word is plumquartz", "ok", "I keep bees")

    def erase_meanwhile(request):
        other.custody.forget("s", Target(matching="plumquartz"))
        return [claim("Word: plumquartz", "I keep bees", 3)]

    model = Scripted(engine, erase_meanwhile, [])
    engine.maintenance.run("s")
    assert numbered(model.sent[1]) == ["ok", "I keep bees"]
    assert not any(b"plumquartz" in path.read_bytes() for path in engine.store.folder.root.rglob("*") if path.is_file())


def test_read_only_data_is_never_maintained(engine, due):
    with Engine(engine.store.folder.root, read_only=True) as browsing:
        model = Scripted(browsing)
        with pytest.raises(SuzuError, match="read-only"):
            browsing.maintenance.run("s")
        browsing.maintenance.run_due()
        assert not model.sent and browsing.maintenance.status("s").pending == 2
