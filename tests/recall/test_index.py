import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled
from suzu_engine.recall import index
from tests.support import chat, suzu

SENTENCE = "the heron stood by the old mill all day"


def found(engine, query):
    return [hit.text for hit in engine.recall.search("s", query).hits]


def index_files(engine):
    return [path for path in engine.store.library("s").cache.glob("words-*/**/*") if path.is_file()]


@pytest.fixture
def indexed(engine):
    chat(engine, "s", "hello", SENTENCE, "bye")
    engine.recall.catch_up("s")
    return engine


def test_the_index_is_private_and_holds_no_text(indexed):
    files = index_files(indexed)
    assert files
    assert not any(b"heron stood" in path.read_bytes() for path in files)
    assert os.name == "nt" or {path.stat().st_mode & 0o777 for path in files} == {0o600}


def test_the_cache_may_be_deleted_under_a_running_engine(indexed):
    shutil.rmtree(indexed.store.folder.cache, ignore_errors=True)
    chat(indexed, "s", "a kingfisher too")
    assert found(indexed, "heron") == [SENTENCE]
    assert found(indexed, "kingfisher") == ["a kingfisher too"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"\xa5" * len(data),
        lambda data: bytes(len(data)),
    ],
)
def test_damage_to_any_file_of_the_index_is_mended(indexed, tmp_path, spoil):
    root = indexed.store.folder.root
    for number, path in enumerate(index_files(indexed)):
        copy = shutil.copytree(root, tmp_path / f"copy{number}")
        (copy / path.relative_to(root)).write_bytes(spoil(path.read_bytes()))
        with Engine(copy) as engine:
            assert found(engine, "heron") == [SENTENCE], path.name
            chat(engine, "s", "a kingfisher too")
            assert found(engine, "kingfisher") == ["a kingfisher too"], path.name
            assert index.check_index(engine.store.library("s")) is None


def test_an_index_of_another_archive_is_noticed(indexed, tmp_path):
    with Engine(tmp_path / "other") as other:
        other.config.set({"timeZone": "Asia/Shanghai"})
        other.store.update_session("t", lambda record: record)
        chat(other, "t", "one", "two", "a kingfisher")
        library = other.store.library("t")
        for folder in indexed.store.library("s").cache.glob("words-*"):
            shutil.copytree(folder, library.cache / folder.name)
        assert "index" in index.check_index(library)
        assert other.recall.search("t", "kingfisher").status == "matched"


def test_a_search_starts_again_when_an_erasure_comes_between(indexed, monkeypatch):
    erased = []

    def erase_first(session, query):
        if not erased:
            erased.append(suzu(indexed.store.folder.root, "forget", "--session", "s", "--matching", "heron", "--yes"))

    monkeypatch.setattr(indexed.vectors, "similar", erase_first)
    assert indexed.recall.search("s", "heron").status == "not_found"


def test_a_result_from_before_an_erasure_is_not_recorded_after_it(indexed, monkeypatch):
    search = indexed.recall._search

    def search_then_erase(*arguments):
        result = search(*arguments)
        suzu(indexed.store.folder.root, "forget", "--session", "s", "--matching", "heron", "--yes")
        return result

    monkeypatch.setattr(indexed.recall, "_search", search_then_erase)
    indexed.recall.search("s", "mill", by_model=True)
    assert not any(b"heron" in path.read_bytes() for path in indexed.store.folder.root.rglob("*") if path.is_file())


def test_a_search_does_not_wait_for_its_own_question_to_be_indexed(indexed):
    chat(indexed, "s", "Where was the heron?")
    with indexed.store.library("s").locked("cache"):
        assert indexed.recall.search("s", "heron", turn="id3:0").hits[0].text == SENTENCE
    chat(indexed, "s", "and the kingfisher?")
    assert indexed.recall.search("s", "where heron", turn="id4:0").hits[0].positions[-1] == 3


def test_a_read_only_search_finds_new_messages_and_writes_nothing(indexed):
    chat(indexed, "s", "a kingfisher too")
    root = indexed.store.folder.root

    def contents():
        return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}

    before = contents()
    with Engine(root, read_only=True) as engine:
        assert engine.recall.search("s", "kingfisher", by_model=True).status == "matched"
    assert contents() == before


def test_a_cancelled_build_resumes_and_equals_one_made_at_once(engine, monkeypatch):
    chat(engine, "s", *(f"note {number} about herons and {number % 7} mills" for number in range(50)))
    expected = engine.recall.search("s", "heron 3")
    engine.store.library("s").view(index.WordIndex).discard()
    monkeypatch.setattr(index, "_BATCH_MESSAGES", 10)

    def stop_at_twenty(done, total):
        if done == 20:
            raise Cancelled("Stopped.")

    with pytest.raises(Cancelled):
        engine.recall.catch_up("s", stop_at_twenty)
    steps = []
    engine.recall.catch_up("s", lambda done, total: steps.append(done))
    assert steps == [20, 30, 40, 50]
    assert engine.recall.search("s", "heron 3") == expected


WRITER = """
import sys
from suzu_engine.engine import Engine
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message

with Engine(sys.argv[1]) as engine:
    for number in range(12):
        word = f"{sys.argv[2]}_{number}"
        engine.store.library("s").view(Archive).append([Message(session="s", id=word, text=word, order=9)])
        assert engine.recall.search("s", word, limit=1).hits[0].text == word
"""


def test_processes_and_threads_write_and_search_at_once(indexed):
    root = indexed.store.folder.root
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, root, name]) for name in ("left", "right")]

    def keep_searching(_):
        while any(writer.poll() is None for writer in writers):
            assert found(indexed, "heron")[0] == SENTENCE

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(keep_searching, range(2)))
    assert [writer.returncode for writer in writers] == [0, 0]
    assert found(indexed, "left_11")[0] == "left_11"
    assert index.check_index(indexed.store.library("s")) is None
