import json

import pytest

from suzu_engine.engine import Engine
from suzu_engine.errors import Conflict, SuzuError
from tests.support import suzu


def test_values_are_read_as_people_type_them(engine):
    engine.config.set({"OFFPEAKONLY": "On", "offPeakSchedule.windows": "22：00-8:00，12:00-14:00", "recallLimit": " 5"})
    settings = engine.config.current()
    assert settings.off_peak_only and settings.recall_limit == 5
    assert engine.config.get("offPeakSchedule.windows")[0] == {"start": "22:00", "end": "08:00"}


def test_every_default_survives_being_typed_back(engine):
    before = engine.config.current()
    typed = {key: field.format(field.value(before)) for key, field in engine.config.fields().items()}
    assert engine.config.set(typed) == before


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("compactionConcurrency", "9", "1 to 8"),
        ("timeZone", "Mars/Olympus", "not a time zone"),
        ("timeZone", "../../etc/passwd", "not a time zone"),
        ("offPeakSchedule.windows", "25:00-26:00", "right form"),
        ("analysisBaseUrl", "ftp://somewhere", "right form"),
        ("recalLimit", "5", "Did you mean recallLimit"),
    ],
)
def test_a_bad_value_names_its_cause_and_saves_nothing(engine, key, value, cause):
    before = engine.config.current()
    with pytest.raises(SuzuError, match=cause):
        engine.config.set({"userName": "Lin", key: value})
    assert engine.config.current() == before


def test_only_a_clash_on_the_same_setting_is_a_conflict(engine):
    base = engine.config.current()
    with Engine(engine.store.folder.root) as other:
        other.config.set({"userName": "Lin"})
    assert engine.config.set({"recallLimit": 3}, base).user_name == "Lin"
    with pytest.raises(Conflict, match="userName"):
        engine.config.set({"userName": "Wen"}, base)


def test_a_key_is_kept_apart_and_never_read_back(engine):
    data = engine.store.folder.root
    suzu(data, "config", "set", "embedding.apiKey", stdin="plumquartz\n")
    engine.config.set({"embedding.apiKey": "", "embedding.model": "m"})
    assert engine.store.api_key("embedding") == "plumquartz"
    seen = suzu(data, "config", "get").stdout + suzu(data, "config", "get", "embedding.apiKey").stdout
    assert "plumquartz" not in seen + (data / "config.json").read_text(encoding="utf-8")
    engine.config.reset("embedding.apiKey")
    assert engine.store.api_key("embedding") == ""


def test_a_file_saved_on_windows_reads_the_same(engine):
    engine.store.folder.config.write_bytes(
        json.dumps({"userName": "林"}, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert engine.config.get("userName") == "林"


def test_a_failure_is_one_line(tmp_path):
    for args in (["config", "set", "nonsense", "1"], ["nonsense"], ["memory", "list", "--session", "nobody"]):
        done = suzu(tmp_path, *args, check=False)
        assert done.returncode and not done.stdout and done.stderr.count("\n") == 1
