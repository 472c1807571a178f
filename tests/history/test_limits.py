import copy
import io
import json
import sys
import zipfile

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from suzu_engine.capture.importers import records, survey
from suzu_engine.errors import SuzuError
from tests.history.sources import chatgpt, claude_message, deepseek_message, plain, write
from tests.support import suzu

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.dictionaries(st.text(max_size=4), JSON, max_size=3), max_size=4), st.integers(1, 9), st.booleans())
def test_values_are_the_same_wherever_the_buffer_ends(monkeypatch, values, chunk, as_array):
    monkeypatch.setattr(records, "_CHUNK", chunk)
    text = json.dumps(values, indent=1) if as_array else "\n".join(map(json.dumps, values))
    found = list(records.read_records(io.StringIO(text)))
    assert [record.value for record in found] == values
    assert as_array or [record.line for record in found] == list(range(1, len(values) + 1))


SAMPLES = [
    chatgpt("c", "question", "answer"),
    {"uuid": "c", "chat_messages": [claude_message("a", "b", "human", "question", 0)]},
    {"id": "c", "current_message_id": 1, "messages": [deepseek_message(1, None, ("REQUEST", "question"))]},
    {"messages": plain("question", id="m1", time="2026-03-04", speaker="Lin")},
    {"name": "Lin", "is_user": True, "mes": "question", "send_date": 1, "extra": {"type": "x"}, "swipes": ["a"]},
    {"kind": "turn", "session_id": "a", "seq": 1, "at": "2026-03-04", "speaker": "user", "text": "question"},
    {
        "records": [
            {"id": "a", "summary": "tea", "facets": {"people": [{"name": "Lin"}]}, "source_refs": [{"excerpt": "t"}]}
        ]
    },
    {"sessionId": "a", "view": {"document": {"preferences": [{"text": "tea", "evidenceSeqs": [1]}]}}},
    {"sessionId": "a", "personaMode": "custom", "persona": "Mira"},
]


@settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(SAMPLES), st.data())
def test_any_wrong_field_is_imported_or_refused_in_words(engine, tmp_path, sample, data):
    holder = record = json.loads(json.dumps(sample))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        holder = holder[key]
    holder[key] = copy.deepcopy(data.draw(JSON | st.just("\ud83d")))
    try:
        found = engine.history.survey(write(tmp_path / "x.json", record))
    except SuzuError:
        return
    [outcome] = engine.history.import_chats(found, "s").sessions
    assert outcome.added + outcome.known == sum(chat.messages for chat in found.chats)


def long_message(path):
    write(path, plain("x" * 2_000_001))


def endless_string(path):
    path.write_bytes('[{"title": "🍜'.encode() + b"x" * 40_000_000)


def many_values(path):
    path.write_bytes(b'{"mapping": [' + b'{"a":[]},' * 3_000_000 + b"{}]}")


def deep_nesting(path):
    path.write_bytes(b"[" * 200_000 + b"]" * 200_000)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", b" " * 60_000_000)


def log_bomb(path):
    path.mkdir()
    header, frame = zstandard.compress(b'{"type": "session", "id": "a"}\n'), zstandard.compress(b" " * 999_999 + b"\n")
    (path / "session.v4.jsonl.zstd").write_bytes(header + frame * 10_000)


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (long_message, "limit is 2,000,000"),
        (endless_string, "limit of 32,000,000 characters"),
        (many_values, "2,000,000 values"),
        (deep_nesting, "nested"),
        (zip_bomb, "250 times its size"),
        (log_bomb, "250 times its size"),
    ],
)
def test_what_is_past_a_limit_is_refused_within_500_mb_and_10_seconds(tmp_path, build, cause):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    build(tmp_path / "source")
    done = suzu(tmp_path / "data", "import", tmp_path / "source", "--yes", check=False, preexec_fn=cap)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


def test_too_many_chats_are_refused(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "MAX_CHATS", 2)
    with pytest.raises(SuzuError, match="limit of 2 chats"):
        engine.history.survey(write(tmp_path / "x.json", [chatgpt(key, "hi") for key in "abc"]))
