import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Memory
from suzu_engine.recall.vectors_build import MAX_PIECES, pieces_of
from suzu_engine.recall.vectors_file import VectorFile, shortlist
from suzu_engine.store.archive import Archive
from tests.embeddings_mock import embeddings_service, vector
from tests.support import START, chat, suzu

TEXTS = [f"note{number} about thing{number}" for number in range(35)]


@pytest.fixture
def service(engine):
    with embeddings_service() as service:
        engine.config.set({"embedding.baseUrl": service.url, "embedding.model": "A", "embedding.apiKey": "plum-quartz"})
        chat(engine, "s", *TEXTS)
        engine.store.update_session("s", lambda record: replace(record, enabled=True))
        yield service


def nearest(engine, query):
    return engine.vectors.similar("s", query).nearest(1)[0].tolist()


def stop_at(count):
    def progress(done, total):
        if done >= count:
            raise Cancelled

    return progress


def test_a_new_model_never_mixes_with_the_old_and_resumes_after_a_stop(engine, service):
    service.dimensions = {"A": 8, "B": 12, "C": 12}
    engine.vectors.keep_up("s")
    engine.config.set({"embedding.model": "B"})
    status = engine.vectors.status("s")
    assert status.state == "words" and "from A" in status.summary and "B has no vectors" in status.summary
    assert "note7 about" in engine.recall.search("s", "note7").text

    with pytest.raises(Cancelled):
        engine.vectors.keep_up("s", stop_at(20))
    assert engine.vectors.status("s").done == 20
    service.requests.clear()
    with Engine(engine.store.folder.root) as restarted:
        restarted.vectors.keep_up("s")
    assert sorted(service.texts()) == sorted(TEXTS[:15])
    assert nearest(engine, TEXTS[3]) == [3]

    engine.config.set({"embedding.model": "C"})
    with pytest.raises(Cancelled):
        engine.vectors.keep_up("s", stop_at(10))
    cosines = engine.vectors.similar("s", TEXTS[30]).of(np.arange(35))
    assert np.isnan(cosines[:25]).all()
    assert cosines[30] == pytest.approx(1, abs=0.001)


def test_a_model_that_changes_its_length_is_reported_and_can_be_rebuilt(engine, service):
    engine.vectors.keep_up("s")
    service.dimensions["A"] = 12
    assert engine.vectors.similar("s", "note1") is None
    assert "--again" in engine.vectors.status("s").summary
    suzu(engine.store.folder.root, "encoder", "build", "--again", "--yes")
    engine.vectors.test()
    assert nearest(engine, TEXTS[1]) == [1]
    assert engine.vectors.status("s").state == "ready"


def test_nothing_of_a_session_that_is_off_is_sent_without_a_command(engine, service):
    library = engine.store.session("s").library_key
    engine.store.update_session("off", lambda record: replace(record, library=library))
    chat(engine, "off", "private words")
    engine.vectors.keep_up("off")
    engine.vectors.build("off")
    assert engine.vectors.similar("off", "a query") is None
    assert not service.requests

    engine.vectors.keep_up("s")
    data = engine.store.folder.root
    suzu(data, "encoder", "build", "--yes")
    assert suzu(data, "encoder", "build", "--session", "off", check=False).returncode
    assert "private words" not in service.texts()
    suzu(data, "encoder", "build", "--session", "off", "--yes")
    assert "private words" in service.texts()


def test_switching_off_stops_a_build_between_requests(engine, service):
    def switch_off(request):
        engine.config.set({"enabled": False})
        return service.normal(request)

    service.respond = switch_off
    engine.vectors.keep_up("s")
    assert len(service.requests) == 1


def test_a_silent_service_is_given_up_on_and_then_left_alone(engine, service, clock):
    engine.vectors.keep_up("s")
    service.requests.clear()
    service.respond = lambda request: service.closing.wait() and service.normal(request)
    for _ in range(3):
        assert "note7 about" in engine.recall.search("s", "note7").text
    assert len(service.requests) <= 1
    assert "did not answer" in engine.vectors.status("s").summary
    service.respond = service.normal
    clock.advance(minutes=2)
    assert nearest(engine, TEXTS[7]) == [7]
    assert engine.vectors.status("s").state == "ready"


def test_a_refused_key_pauses_the_build_until_it_is_replaced(engine, service):
    service.respond = lambda _: (401, {"error": "bad key plum-quartz"})
    assert engine.vectors.keep_up("s") == engine.vectors.keep_up("s") == 900
    assert len(service.requests) == 1
    problem = engine.vectors.status("s").problem
    assert "API key" in problem and "plum" not in problem
    service.respond = service.normal
    engine.config.set({"embedding.apiKey": "another"})
    assert engine.vectors.keep_up("s") is None
    assert engine.vectors.status("s").state == "ready"


def test_an_explicit_build_retries_a_fault_but_not_an_empty_balance(engine, service):
    statuses = iter([503, 200, 402])
    service.respond = lambda request: (next(statuses), service.normal(request)[1])
    with pytest.raises(SuzuError, match="balance"):
        engine.vectors.build("s", send=True)
    assert engine.vectors.status("s").done == 10


def test_blank_and_refused_texts_are_tried_once_and_secrets_never(engine, service):
    secret = "export DEMO_API_KEY=sk-fake0000aaaa1111.bbbb2222"
    chat(engine, "s", " \n", "forbidden", secret)
    service.respond = lambda request: (
        (400, {"error": "Content Exists Risk"}) if "forbidden" in request["input"] else service.normal(request)
    )
    engine.vectors.keep_up("s")
    assert engine.vectors.build("s", send=True) == 0
    assert np.isnan(engine.vectors.similar("s", secret).of(np.array([35, 36, 37, -1, 99]))).tolist() == [1, 1, 0, 1, 1]
    assert all(text.strip() and "fake0000" not in text for text in service.texts())


def test_memories_follow_edits_and_drops(engine, service):
    ledger = ledger_of(engine.store.library("s"))
    memory = Memory(id="k1", kind="state", text="lives in Kunming", session="s")

    def cosines_after(**change):
        ledger.commit(Change(time=START, actor="user", action="edit", session="s", **change))
        engine.vectors.keep_up("s")
        return engine.vectors.similar("s", "lives in Kunming").memories()

    assert cosines_after(put=(memory, replace(memory, id="k2", status="review"))) == {"k1": pytest.approx(1, abs=0.001)}
    assert cosines_after(put=(replace(memory, text="plays cello"),))["k1"] < 0.5
    assert cosines_after(drop=("k1",)) == {}


def test_erasure_during_a_build_leaves_no_vector_and_sends_no_more(engine, service):
    def erase(request):
        service.respond = service.normal
        suzu(engine.store.folder.root, "forget", "--session", "s", "--matching", "thing3", "--yes")
        service.requests.clear()
        return service.normal(request)

    service.respond = erase
    engine.vectors.keep_up("s")
    assert service.texts() and not any("thing3" in text for text in service.texts())
    assert np.isnan(engine.vectors.similar("s", "note").of(np.array([2, 3, 34]))).tolist() == [False, True, True]


def test_two_builders_pay_once(engine, service):
    with Engine(engine.store.folder.root) as other, ThreadPoolExecutor() as pool:
        assert sum(pool.map(lambda one: one.vectors.build("s", send=True), (engine, other))) == 35
    assert sorted(service.texts()) == sorted(TEXTS)


@pytest.mark.parametrize("damaged", ["*.values", "*.signs", "header.json", None])
def test_a_cut_or_deleted_cache_is_built_again(engine, service, damaged):
    engine.vectors.keep_up("s")
    library = engine.store.library("s")
    if damaged:
        path = next(library.cache.glob(f"vectors*/*/{damaged}"))
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 3])
    else:
        shutil.rmtree(library.cache)
    assert engine.vectors.status("s").state != "ready"
    engine.vectors.keep_up("s")
    query = np.array(vector("A", "note5 thing30", 96))
    stored = np.array([vector("A", message.text, 96) for message in library.view(Archive).scan()])
    expected = stored @ query / np.linalg.norm(stored, axis=1) / np.linalg.norm(query)
    assert engine.vectors.similar("s", "note5 thing30").of(np.arange(35)) == pytest.approx(expected, abs=0.005)


def test_the_shortlist_holds_the_true_neighbours(tmp_path):
    random = np.random.default_rng(1)
    vectors = random.normal(size=(40_000, 100))
    query = random.normal(size=100).astype(np.float32)
    near = [0, 5, 32_767, 32_768, 39_999]
    vectors[near] += query
    file = VectorFile(tmp_path / "v", 100)
    file.append(range(1, 40_001), vectors)
    file.follow()
    rows = shortlist(file.distances(query), 500)
    assert set(near) <= set(rows) and len(rows) <= 1000


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab 。.\n猫😀", max_size=900), st.integers(20, 200))
def test_pieces_are_bounded_and_cover_a_text_that_fits(text, size):
    pieces = pieces_of(text, size)
    assert len(pieces) <= MAX_PIECES
    assert all(piece and piece in text and len(piece.encode()) <= size for piece in pieces)
    if len(text) * 4 <= MAX_PIECES * size // 3:
        assert "".join("".join(pieces).split()) == "".join(text.split())
