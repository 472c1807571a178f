import re
import threading
import time

import pytest

from suzu_engine.errors import SuzuError
from suzu_engine.host.compaction import Entry, Material, summarize
from suzu_engine.host.early_compaction import Node, region
from suzu_engine.models.chat import Reply
from suzu_engine.models.http import ServiceError
from suzu_engine.store.sessions import CompactionPolicy, Session
from suzu_engine.store.settings import Settings
from suzu_engine.text.size import estimate_tokens

TOO_LONG = ServiceError("size", "The model", "scripted")


class Marks:
    """Summarises a text as the marks in it, so that loss and order show."""

    def __init__(self, fault=lambda request, abandoned: None):
        self.fault, self.requests, self.replays, self.running, self.most = fault, [], 0, set(), 0

    def replay(self, instruction, max_tokens, seconds, abandoned):
        self.replays += 1
        raise TOO_LONG

    def complete(self, request, abandoned):
        self.requests.append(request)
        self.running.add(request)
        self.most = max(self.most, len(self.running))
        time.sleep(0.01)
        self.running.discard(request)
        return self.fault(request, abandoned) or Reply(" ".join(re.findall(r"#\w+", request.user)) or "nothing")


def summary(model, count=12, window=6000, tokens=10**6, filler="字" * 1000, **settings):
    entries = [Entry("compact-checkpoint", "#before"), Entry("suzu-memory", "#injected"), Entry("system", "#prompt")]
    entries += [Entry(("user", "model")[number % 2], f"#{number} {filler}") for number in range(count)]
    material = Material(1, entries, "Summarise.", 500, tokens, window)
    return summarize(material, Session("s"), Settings(**settings), model, threading.Event())


WHOLE = " ".join(["#before", *(f"#{number}" for number in range(12))])


def test_pieces_fit_the_window_and_merge_in_order_on_the_earlier_summary():
    model = Marks()
    assert summary(model, compaction_concurrency=2) == WHOLE
    assert all(estimate_tokens(one.system + one.user) + one.max_tokens <= 5400 for one in model.requests)
    assert (model.replays, len(model.requests)) == (0, 4)
    assert model.most <= 2


def test_a_character_limit_cuts_even_one_long_message():
    model = Marks()
    assert summary(model, count=1, window=0, filler="x" * 20_000, compaction_batch_characters=4000) == "#before #0"
    assert all(request.user.count("x") <= 4001 for request in model.requests)


def test_after_an_overflow_only_the_failed_piece_is_split():
    def fault(request, abandoned):
        if "#4 字" in request.user and "#7 字" in request.user:
            raise TOO_LONG

    model = Marks(fault)
    assert summary(model, tokens=100) == WHOLE
    assert model.replays == 1
    assert [sum(f"#{number} 字" in one.user for one in model.requests) for number in (0, 4, 8)] == [1, 2, 1]


def test_any_other_failure_cancels_the_rest():
    def fault(request, abandoned):
        if "#0 " in request.user:
            raise ServiceError("server", "The model", "scripted")
        assert abandoned.wait(30)

    model = Marks(fault)
    with pytest.raises(ServiceError, match="scripted"):
        summary(model, count=100)
    assert len(model.requests) <= 4


@pytest.mark.parametrize("reply", [Reply("half", "length"), Reply(" "), Reply("字" * 4000)])
def test_a_cut_empty_or_unmergeable_summary_is_a_failure(reply):
    with pytest.raises(SuzuError, match="summar"):
        summary(Marks(lambda *_: reply))


def test_with_batching_off_an_overflow_is_a_failure():
    with pytest.raises(ServiceError):
        summary(Marks(), batched_compaction=False)


def nodes(*kinds):
    return [Node(seq, 100, kind) for seq, kind in enumerate(("system", *kinds))]


def test_the_policy_keeps_recent_whole_exchanges():
    chat = nodes(*["human", "other", "reply", "result", "reply"] * 4)
    policy = CompactionPolicy(enabled=True, threshold_ratio=0.2, retain_tokens=200)
    assert region(chat, 1900, 10_000, policy) is None
    assert region(chat, 2100, 10_000, policy) == (1, 15)


def test_what_is_kept_is_measured_by_the_providers_count():
    chat = nodes(*["human", "reply"] * 10)
    policy = CompactionPolicy(enabled=True, threshold_ratio=0.2, retain_tokens=800)
    assert region(chat, 2100, 10_000, policy) == (1, 12)
    assert region(chat, 8400, 10_000, policy) == (1, 18)


def test_a_summary_alone_is_not_compacted_again():
    policy = CompactionPolicy(enabled=True, threshold_ratio=0.05, retain_tokens=100)
    assert region(nodes("other", "human", "reply"), 9000, 10_000, policy) is None
