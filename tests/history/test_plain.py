import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.capture.importers import writer
from suzu_engine.capture.importers.chats import Options, Unreadable
from suzu_engine.capture.importers.dates import read_time
from suzu_engine.custody.reports import Target
from suzu_engine.errors import Cancelled, SuzuError
from tests.embeddings_mock import embeddings_service
from tests.history.sources import plain, stored, texts, write, write_lines
from tests.support import chat


@pytest.fixture
def take(engine, tmp_path):
    def take(lines, name="chat.jsonl", session="s"):
        return engine.history.import_chats(write_lines(tmp_path / name, lines), session).sessions[0]

    return take


def test_import_is_searchable_and_leaves_the_session_off(engine, take):
    line = {"id": "m1", "role": "user", "speaker": "Lin", "time": "2026-03-04T21:15:00+08:00", "text": "我搬到昆明了"}
    take([line])
    [message] = stored(engine)
    assert (message.speaker, message.time) == ("Lin", datetime(2026, 3, 4, 13, 15, tzinfo=UTC))
    assert "我搬到昆明了" in engine.recall.search("s", "昆明").text
    assert not engine.sessions.get("s").enabled


def test_import_sends_nothing_to_a_configured_service(engine, take):
    with embeddings_service() as service:
        engine.config.set({"embedding.baseUrl": service.url, "embedding.model": "A"})
        engine.config.set({"analysisBaseUrl": service.url, "analysisModel": "B"})
        engine.sessions.enable("s")
        assert take(plain("private", "words")).added == 2
        assert service.requests == []


def test_a_time_without_a_zone_is_the_profiles_and_a_missing_one_stays_unknown(engine, take):
    lines = [{"role": "user", "content": "one", "time": "2026-03-04 21:15"}, {"role": "user", "content": "two"}]
    take(lines)
    assert [message.time for message in stored(engine)] == [datetime(2026, 3, 4, 13, 15, tzinfo=UTC), None]
    engine.config.set({"timeZone": "Europe/Oslo"})
    assert take(lines).added == 0


@pytest.mark.parametrize("fields", [{}, {"time": "2026-03-04"}, {"time": "2026-03-04T12:30:00Z"}, {"id": "m1"}])
def test_repeats_are_kept_and_a_grown_renamed_file_adds_only_its_end(engine, take, fields):
    said = ["ok", "ok", "ok", "ok", *(f"line {number}" for number in range(10)), "ok", "ok"]
    for length in (3, 12, 16):
        outcome = take(plain(*said[:length], **fields), f"{length}.jsonl")
    assert (outcome.added, outcome.known) == (4, 12)
    assert texts(engine) == said
    assert len({message.thread for message in stored(engine)}) == 1


def test_different_files_with_the_same_ids_or_opening_lose_nothing(engine, take):
    chats = [("hi", "hello", "tea?", "ok"), ("hi", "hello", "coffee?", "ok"), ("bye", "ok")]
    files = [[{**line, "id": f"m{index}"} for index, line in enumerate(plain(*said))] for said in chats]
    assert [take(lines).added for lines in files] == [4, 4, 2]
    assert texts(engine) == [text for said in chats for text in said]
    assert [take(lines).added for lines in files] == [0, 0, 0]


def test_erased_messages_do_not_return_even_from_an_edited_file(engine, take):
    lines = plain(*(f"line {number}" for number in range(12)), "my word is plumquartz", "noted")
    take(lines)
    engine.custody.forget("s", Target(matching="plumquartz"))
    outcome = take([*lines[:10], *lines[11:], *plain("more")], "other.jsonl")
    assert (outcome.added, outcome.erased) == (1, 1)
    assert texts(engine)[-2:] == ["noted", "more"]
    assert not any(
        b"plumquartz" in path.read_bytes() for path in engine.store.folder.root.rglob("*.*") if path.is_file()
    )


def test_without_a_session_the_same_source_finds_its_earlier_one(take):
    first = take(plain("hi", "hello"), session=None)
    assert take(plain("hi", "hello", "more"), "renamed.txt", session=None).session == first.session
    assert take(plain("hi", "who is it?"), session=None).session != first.session
    take(plain("named", "chat"), session="mine")
    assert take(plain("named", "chat"), session=None).session == "mine"


def test_conversations_keep_their_own_order_beside_the_live_chat(engine, take):
    chat(engine, "s", "live one", "live two")
    take([{"role": "user", "text": f"{name}{index}", "conversation_id": name} for index in range(2) for name in "ab"])
    assert texts(engine) == ["a0", "a1", "b0", "b1", "live one", "live two"]


def test_a_stopped_import_is_finished_by_the_next(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_BATCH_MESSAGES", 300)
    said = [f"line {number % 7}" for number in range(2500)]
    path = write_lines(tmp_path / "long.jsonl", plain(*said))

    def stop(done, total):
        raise Cancelled("stopped")

    with pytest.raises(Cancelled):
        engine.history.import_chats(path, "s", progress=stop)
    assert 0 < len(texts(engine)) < len(said)
    engine.history.import_chats(path, "s")
    assert texts(engine) == said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(engine, tmp_path, encoding):
    body = '\r\n{"Role": " Human ", "Text": "一\u2028二\x85三"}\r\n\r\n{"role": "AI", "content": "half \\ud83d!"}'
    (tmp_path / "chat").write_bytes(body.encode(encoding))
    engine.history.import_chats(tmp_path / "chat", "s")
    assert [(m.role, m.text) for m in stored(engine)] == [("user", "一\u2028二\x85三"), ("assistant", "half \ufffd!")]


def test_an_array_reads_like_lines_and_secrets_are_masked(engine, tmp_path):
    path = write(tmp_path / "chat.json", plain("DEMO_API_KEY=sk-fake0000aaaa1111", "ok"))
    assert [engine.history.import_chats(path, "s").sessions[0].added for _ in range(2)] == [2, 0]
    assert texts(engine) == ["DEMO_API_KEY=[secret]", "ok"]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('{"role": "user", "text": "cut', "not valid JSON"),
        ('{"role": "narrator", "text": "x"}', "'narrator'"),
        ('{"text": "x"}', "no role"),
        ('{"role": "user"}', 'no "text"'),
        ('{"role": "user", "text": {"a": 1}}', "an object"),
        ('{"role": "user", "text": "x", "time": "01/02/2024"}', "'01/02/2024' could be 2024-01-02 or 2024-02-01"),
        ('{"role": "user", "text": "x", "time": "soon"}', "'soon'"),
        ('{"role": "user", "text": "x", "suzu": {"version": 2}}', "Upgrade Suzu"),
        ('"words"', "'words'"),
    ],
)
@pytest.mark.parametrize("before", [0, 1500])
def test_a_bad_line_is_named_and_nothing_is_imported(engine, tmp_path, line, named, before):
    good = json.dumps(plain("fine")[0]) + "\n"
    (tmp_path / "chat.jsonl").write_text(good * before + line + "\n" + good, encoding="utf-8")
    with pytest.raises(SuzuError, match=f"chat.jsonl, line {before + 1}: ") as error:
        engine.history.import_chats(tmp_path / "chat.jsonl", "s")
    assert named in str(error.value)
    assert engine.sessions.all() == []


def test_the_date_order_settles_an_ambiguous_date(engine, tmp_path):
    path = write_lines(tmp_path / "chat.jsonl", plain("x", time="01/02/2024"))
    assert engine.history.survey(path, Options("dmy")).chats[0].first.month == 2
    assert engine.history.survey(path, Options("mdy")).chats[0].first.month == 1


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024-06-05T14:56:50.682Z", "2024-06-05T14:56:50.682000+00:00"),
        ("2024/6/5 14:56", "2024-06-05T14:56:00"),
        ("2024.06.05", "2024-06-05T00:00:00"),
        ("20240605145650", "2024-06-05T14:56:50"),
        (20240605, "2024-06-05T00:00:00"),
        ("2024年6月5日 星期三 下午2:56", "2024-06-05T14:56:00"),
        ("２０２４年６月５日 上午12点05分", "2024-06-05T00:05:00"),
        ("2024年6月5日 晚上11:30", "2024-06-05T23:30:00"),
        ("June 5, 2024 2:56pm", "2024-06-05T14:56:00"),
        ("5 Jun 24", "2024-06-05T00:00:00"),
        ("25/06/2024 14:56", "2024-06-25T14:56:00"),
        ("6/25/2024, 2:56:50 PM", "2024-06-25T14:56:50"),
        ("Wed, 05 Jun 2024 14:56:50 GMT", "2024-06-05T14:56:50+00:00"),
        ("Wed Jun 05 2024 14:56:50 GMT+0800 (中国标准时间)", "2024-06-05T14:56:50+08:00"),
        ("2024-06-05 14:56 UTC+8", "2024-06-05T14:56:00+08:00"),
        ("2024-07-12@01h31m37s023ms", "2024-07-12T01:31:37.023000"),
        ("2024-6-5 @14h 56m 50s 682ms", "2024-06-05T14:56:50.682000"),
        (1717599410, "2024-06-05T14:56:50+00:00"),
        ("1717599410000", "2024-06-05T14:56:50+00:00"),
        (1717599410.5, "2024-06-05T14:56:50.500000+00:00"),
    ],
)
def test_spellings_of_a_time(written, meant):
    assert read_time(written).isoformat() == meant


@pytest.mark.parametrize(
    "written",
    [
        "June 5",
        "14:56",
        "2024年6月5日 晚上12点",
        "2024-06",
        "05/06/07",
        "04/03/2026 21:16",
        "04.03.2026 21:16",
        "2024-13-05",
        "2024-06-05 14:56 CST",
        7,
        True,
    ],
)
def test_a_time_that_would_need_a_guess_is_refused(written):
    with pytest.raises(Unreadable):
        read_time(written)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.one_of(st.text("0123456789-/.: TZ+年月日点@hmsapJun", max_size=24), st.floats(), st.integers()))
def test_any_time_is_read_or_refused(written):
    try:
        time = read_time(written)
    except Unreadable:
        return
    assert time is None or (1900 <= datetime.fromisoformat(time.isoformat()).year <= 2200 and time.timestamp() < 1e10)


@pytest.mark.parametrize("session", ["s", None])
@pytest.mark.parametrize("target", [Target(matching="quartz"), Target(refs=("m1",))])
def test_an_erased_line_stays_out_when_an_undated_file_is_edited_before_it(engine, take, session, target):
    secret = "quartz" if target.matching else "My locker word is plumquartz"
    first = take(plain("helo", secret, "ok"), session=session).session
    engine.custody.forget(first, target)
    again = take(plain("hello", secret, "ok"), session=session)
    assert again.erased == 1 and "quartz" not in "".join(engine.history.export(again.session))
    assert take(plain("hello", secret), session="chosen").added == 2


def test_erasing_an_undated_chat_keeps_no_small_talk_out_of_the_next(engine, take):
    take(plain("I moved to Kunming", "thank you"))
    engine.custody.forget("s", Target(everything=True))
    assert take(plain("I play the cello", "thank you")).added == 2


def test_a_backup_is_told_from_an_export(engine, take, tmp_path):
    take(plain("one"))
    engine.custody.backup(tmp_path / "backup.zip")
    with pytest.raises(SuzuError, match="suzu restore"):
        engine.history.survey(tmp_path / "backup.zip")
