import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.store import catalog
from suzu_engine.store.archive import Archive
from suzu_engine.store.forgotten import Forgotten, mark
from suzu_engine.store.messages import Message
from suzu_engine.store.timeline import TimelineBuilder
from tests.support import START, chat

SEEDED = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def archive_of(engine):
    return engine.store.library("s").view(Archive)


def reopened(engine):
    return archive_of(Engine(engine.store.folder.root))


def texts(archive):
    return [message.text for message in archive.scan()]


def test_writers_with_their_own_views_store_each_message_once(engine):
    def write(_):
        archive = reopened(engine)
        return sum(len(archive.append([Message(session="s", id=str(n), text=str(n))])) for n in range(30))

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write, range(4))) == 30
    assert [(message.position, message.text) for message in archive_of(engine).scan()] == [
        (n, str(n)) for n in range(30)
    ]


def test_ids_are_found_in_the_sorted_part_and_among_the_newest(engine, monkeypatch):
    monkeypatch.setattr(catalog, "_ROWS_AT_ONCE", 10)
    for _ in range(12):
        chat(engine, "s", *"abcdefg")
    archive = archive_of(engine)
    assert [archive.find("s", f"id{n}") for n in range(85)] == [*range(84), None]
    assert archive.find("S", "id0") is None
    assert archive.find_all("s", ["id3", "id83", "id84"]) == {"id3": 3, "id83": 83}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda saved: b"",
        lambda saved: saved[:-7],
        lambda saved: bytes(64) + saved[64:],
        lambda saved: saved * 2,
        lambda saved: b"\xff" * len(saved),
    ],
)
def test_a_bad_catalog_is_built_again(engine, spoil):
    chat(engine, "s", "a", "b", "c")
    rows = archive_of(engine).rows()
    path = engine.store.library("s").cache / "catalog-1.bin"
    path.write_bytes(spoil(path.read_bytes()))
    assert reopened(engine).rows()["offset"].tolist() == rows["offset"].tolist()
    assert path.stat().st_size == rows.nbytes


@pytest.mark.parametrize("spoil", [lambda log: log[:-12], lambda log: log[:-12] + b"\xff\n"])
def test_the_position_of_a_damaged_last_message_is_never_given_to_another(engine, spoil):
    chat(engine, "s", "a", "quoted by a memory")
    archive = archive_of(engine)
    archive.rows()
    path = engine.store.library("s").messages.path
    path.write_bytes(spoil(path.read_bytes()))
    assert archive.append([Message(session="s", id="new", text="c")])[0].position == 2
    assert texts(archive) == texts(reopened(engine)) == ["a", "c"]
    assert archive.get(1) is None


def test_a_folder_from_a_newer_version_is_not_written_to(engine):
    chat(engine, "s", "a")
    archive = archive_of(engine)
    engine.store.folder.config.write_text('{"version": 2}', encoding="utf-8")
    with pytest.raises(SuzuError, match="Upgrade"):
        archive.append([Message(session="s", id="new", text="b")])
    assert texts(archive) == ["a"]


def test_a_read_only_disk_can_be_read_and_says_why_it_cannot_be_written(engine, monkeypatch):
    chat(engine, "s", "a")
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with Engine(engine.store.folder.root) as protected:
        assert texts(archive_of(protected)) == ["a"]
        with pytest.raises(SuzuError, match="cannot be written to"):
            chat(protected, "s", "b")


@SEEDED
@given(
    st.lists(
        st.tuples(
            st.integers(1, 3),
            st.integers(-1, 2),
            st.sampled_from([None, 0, 1, 300, -400]),
            st.integers(0, 20),
            st.integers(1, 30),
        ),
        max_size=12,
    )
)
def test_a_timeline_that_follows_equals_one_sorted_afresh(runs):
    made, order, now = [], 0, START
    for thread, step, minutes, presence, count in runs:
        for _ in range(count):
            order, now = order + step, now + timedelta(minutes=minutes or 0)
            time = np.nan if minutes is None else now.timestamp()
            made.append((1, len(made), 1, thread, 1, order, time, 1, True, presence > 0))
    rows, following = np.array(made, catalog.ROW), TimelineBuilder()
    for count in range(len(rows) + 1):
        timeline = following.follow(rows[:count])
    fresh = TimelineBuilder().follow(rows)
    assert [(part.dtype, part.tolist()) for part in timeline] == [(part.dtype, part.tolist()) for part in fresh]


@SEEDED
@given(st.sets(st.integers(0, 50)), st.lists(st.integers(0, 50)))
def test_the_forgotten_marks_behave_as_a_set(first, second):
    def packed(numbers):
        return b"".join(map(mark, numbers))

    earlier = Forgotten().plus(packed(first))
    both, new = earlier.plus(packed(second)), earlier.lacking(packed(second))
    assert {n for n in range(60) if mark(n) in both} == first | set(second)
    assert {n for n in range(60) if mark(n) in new} == set(second) - first
    assert len(both.marks) == 8 * len(first | set(second))


def test_a_newer_archive_closes_its_ledger_to_writing_too(engine):
    chat(engine, "s", "one")
    library = engine.store.library("s")
    library.messages.path.write_bytes(library.messages.path.read_bytes().replace(b'"version":1', b'"version":2'))
    with pytest.raises(SuzuError, match="Upgrade Suzu"):
        engine.memories.remember("s", "likes tea")
    assert b"tea" not in (library.path / "ledger.jsonl").read_bytes()


def test_a_read_only_folder_copies_only_the_caches_that_it_uses(engine, monkeypatch):
    chat(engine, "s", "I play the cello")
    engine.recall.catch_up("s")
    monkeypatch.setattr("suzu_engine.recall.index.describe", lambda *_: pytest.fail("It was indexed again."))
    with Engine(engine.store.folder.root, read_only=True) as reader:
        assert reader.sessions.status("s").messages == 1
        assert not list(reader.store.folder.cache.rglob("words-*"))
        assert "cello" in reader.recall.search("s", "cello").text
