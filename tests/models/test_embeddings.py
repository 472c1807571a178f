import numpy as np
import pytest

from suzu_engine.models.embeddings import RemoteEncoder
from suzu_engine.models.http import ServiceError, endpoint, post_json
from suzu_engine.store.settings import Embedding
from tests.embeddings_mock import embeddings_service, vector

TEXTS = [f"text {number}" for number in range(23)]


@pytest.fixture
def service():
    with embeddings_service() as service:
        yield service


def encode(service, texts, **settings):
    return RemoteEncoder(Embedding(base_url=service.url, model="a", **settings), "secret").encode(texts)


def assert_in_order(vectors):
    assert np.allclose(vectors, [vector("a", text, 96) for text in TEXTS])


def failure(service, status, body, seconds=20):
    service.respond = lambda _: (status, body)
    with pytest.raises(ServiceError) as caught:
        post_json(service.url, {}, key="plum-quartz", seconds=seconds, limit=10_000)
    return caught.value


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (401, "Incorrect key plum-***tz", "key"),
        (402, "", "balance"),
        (429, "insufficient_quota", "balance"),
        (429, "slow down", "rate"),
        (503, "plum-quartz is busy", "server"),
        (400, "Content Exists Risk", "content"),
        (400, "batch size is invalid", "size"),
        (413, "", "size"),
        (404, "no such model", "request"),
        (307, "", "request"),
    ],
)
def test_refusals_are_classified_and_never_show_the_key(service, status, message, kind):
    error = failure(service, status, {"error": {"message": message}})
    assert (error.kind, error.retryable) == (kind, kind in ("rate", "server"))
    assert error.retry_after == (7 if status == 429 else None)
    assert "plum" not in str(error)


@pytest.mark.parametrize(("body", "kind"), [(b"\n\n", "server"), (b"<html>", "reply"), (b"1" * 20_000, "reply")])
def test_a_success_without_usable_json_is_a_failure(service, body, kind):
    assert failure(service, 200, body).kind == kind


def test_keep_alive_bytes_do_not_extend_the_deadline(service):
    def trickle():
        while not service.closing.wait(0.02):
            yield b"\n"

    assert failure(service, 200, trickle(), seconds=0.3).kind == "timeout"


@pytest.mark.parametrize("base", ["https://x.test/v1", "https://x.test/v1/", "https://x.test/v1/embeddings"])
def test_an_address_may_be_pasted_whole(base):
    assert endpoint(base, "embeddings") == "https://x.test/v1/embeddings"


def test_requests_keep_to_what_every_provider_accepts(service):
    assert_in_order(encode(service, TEXTS))
    assert [len(request["input"]) for request in service.requests] == [10, 10, 3]
    assert service.requests[0] == {"model": "a", "input": TEXTS[:10], "encoding_format": "float"}
    assert set(service.keys) == {"Bearer secret"}
    assert len(encode(service, ["one"], dimensions=16)[0]) == 16


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[::-1],
        lambda data: [{"embedding": item["embedding"]} for item in data],
        lambda data: [item | {"index": 0} for item in data[::-1]],
        lambda data: data[:1],
    ],
    ids=["out of order", "no index", "all index 0", "only the first"],
)
def test_each_vector_reaches_its_own_text(service, spoil):
    service.respond = lambda request: (200, {"data": spoil(service.normal(request)[1]["data"])})
    assert_in_order(encode(service, TEXTS))


def test_a_size_error_halves_the_batch_and_then_the_text(service):
    def respond(request):
        large = len(request["input"]) > 3 or any(len(text) > 100 for text in request["input"])
        return (413, {}) if large else service.normal(request)

    service.respond = respond
    *vectors, long = encode(service, [*TEXTS, "word " * 64])
    assert_in_order(vectors)
    assert np.allclose(long, vector("a", "word " * 16, 96))


def test_a_wrong_model_is_not_blamed_on_the_texts(service):
    service.respond = lambda _: (400, {"error": "Model does not exist"})
    with pytest.raises(ServiceError, match="Model does not exist"):
        encode(service, TEXTS)
    assert len(service.requests) < 10


@pytest.mark.parametrize("reason", ["Content Exists Risk", "The parameter is invalid"])
def test_one_refused_text_holds_up_no_other(service, reason):
    service.respond = lambda request: (
        (400, {"error": reason}) if "text 17" in request["input"] else service.normal(request)
    )
    assert [index for index, found in enumerate(encode(service, TEXTS)) if found is None] == [17]


@pytest.mark.parametrize(
    "data", [None, [], [{"embedding": "AAAA"}], [{"embedding": [0, 0]}], [{"embedding": [1, None]}]]
)
def test_unusable_vectors_are_refused(service, data):
    service.respond = lambda _: (200, {"data": data})
    with pytest.raises(ServiceError, match="cannot be used"):
        encode(service, ["one"])
