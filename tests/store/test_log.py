import codecs
import stat
import tempfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.store import files
from suzu_engine.store.generations import Stale
from suzu_engine.store.library import create_library
from suzu_engine.store.log import HEADER, Log, encode
from suzu_engine.store.messages import Message, in_sequence

SEEDED = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def new_log(folder):
    create_library(folder / "library")
    return Log(folder / "library/1/messages.jsonl", Message, folder / "damaged")


def said(*texts):
    return [Message(position=index, session="s", id=str(index), text=text) for index, text in enumerate(texts)]


def records(log):
    return [line.record for line in log.lines()]


@SEEDED
@given(st.lists(st.text(), max_size=5))
def test_any_text_comes_back_by_line_and_by_offset(texts):
    with tempfile.TemporaryDirectory() as folder:
        log, messages = new_log(Path(folder)), said(*texts, "a\u2028b\x85c\r\n")
        log.append(messages)
        assert records(log) == log.read(line.offset for line in log.lines()) == messages


@SEEDED
@given(st.data())
def test_a_cut_at_any_byte_keeps_each_whole_line_and_the_rest_aside(data):
    with tempfile.TemporaryDirectory() as folder:
        log, messages = new_log(Path(folder)), said("我搬到昆明了", "🍜" * 3000, "ok")
        whole = HEADER + b"".join(map(encode, messages))
        cut = whole[: data.draw(st.integers(len(HEADER), len(whole)))]
        log.path.write_bytes(cut)
        intact = [message for message in messages if encode(message).rstrip() in cut]
        assert records(log) == intact
        log.append(said("next"))
        assert records(log) == intact + said("next")
        aside = b"".join(path.read_bytes() for path in Path(folder).glob("damaged/*"))
        assert (HEADER + b"".join(map(encode, intact)) + aside).rstrip() == cut.rstrip()


def test_a_reader_never_joins_a_torn_tail_to_what_replaces_it(tmp_path):
    log, (first, torn) = new_log(tmp_path), said("first", "x" * 50_000)
    log.path.write_bytes(HEADER + encode(first) + encode(torn)[:-100])
    reader = log.lines()
    assert next(reader).record == first
    log.append(said("first", "y" * 50_000)[1:])
    assert list(reader) == []


def test_a_log_saved_by_an_editor_reads_the_same(tmp_path):
    log, messages = new_log(tmp_path), said("一", "two")
    log.append(messages)
    log.path.write_bytes(codecs.BOM_UTF8 + log.path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert records(log) == messages
    log.append(said("three"))
    assert records(log) == messages + said("three")


@pytest.mark.parametrize("bad", [{"time": datetime.fromisoformat("2026-01-01")}, {"order": 2**63}, {"id": "\ud83d"}])
def test_what_could_not_be_read_back_is_refused(tmp_path, bad):
    log = new_log(tmp_path)
    with pytest.raises(SuzuError, match="cannot be stored"):
        log.append([*said("good"), Message(**{"session": "s", "id": "x", **bad})])
    assert log.path.read_bytes() == HEADER


def test_a_newer_format_is_neither_read_nor_written(tmp_path):
    log = new_log(tmp_path)
    log.path.write_bytes(newer := b'{"version":2}\n{"half')
    for operation in (lambda: records(log), lambda: log.append(said("x"))):
        with pytest.raises(SuzuError, match="Upgrade"):
            operation()
    assert log.path.read_bytes() == newer


def test_a_missing_or_emptied_log_is_damage_and_a_replaced_one_is_stale(tmp_path):
    log = new_log(tmp_path)
    for spoil in (lambda: log.path.write_bytes(b""), log.path.unlink):
        spoil()
        with pytest.raises(Damaged, match="missing or empty"):
            log.append(said("x"))
    (tmp_path / "library/CURRENT").write_text("2", encoding="utf-8")
    with pytest.raises(Stale):
        records(log)


@SEEDED
@given(st.integers(0, 8), st.integers(-5, 10**7))
def test_one_damaged_position_hides_no_other_message(index, wrong):
    messages = said(*"abcdefghij")
    lines = [Message(position=wrong, session="s", id="bad") if old.position == index else old for old in messages]
    kept = [message for _, message in in_sequence(lines, lambda line: line) if message and message.id != "bad"]
    assert kept == [message for message in messages if message.position != index]


def test_files_and_folders_are_private(tmp_path):
    files.write_atomic(tmp_path / "a/b/file", b"x")
    assert [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("a", "a/b", "a/b/file")] == [
        0o700,
        0o700,
        0o600,
    ]


def test_a_rename_waits_for_a_reader_as_windows_needs(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 3, Path.replace

    def in_use(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", in_use)
    monkeypatch.setattr(files, "_SHARING_SECONDS", 30)
    files.write_atomic(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]
