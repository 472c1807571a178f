import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.knowledge.change import ledger_log
from tests.custody.kit import CHAT, SECRET, maintained, stored, texts, traces
from tests.support import chat, suzu


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


def repaired(engine):
    """The findings, once repair has been seen to mend them all."""
    with Engine(engine.store.folder.root) as fresh:
        found = fresh.custody.verify()
        assert not found.ok
        assert fresh.custody.verify(repair=True).ok
        assert fresh.custody.verify().findings == []
    return " ".join(f"{finding.place}: {finding.text}" for finding in found.findings)


def aside(engine):
    return {path.name.rpartition("-")[0]: path.read_bytes() for path in engine.store.folder.damaged.rglob("*.bin")}


def test_a_line_cut_inside_a_character_is_kept_aside_and_the_next_has_its_own(engine):
    chat(engine, "s", "第一句", "第二句")
    edit(engine.store.library("s").messages.path, lambda log: log[: log.index("二".encode()) + 1])
    with Engine(engine.store.folder.root) as restarted:
        assert "line 3" in restarted.custody.verify().findings[0].place
        chat(restarted, "s", "第三句")
        assert texts(restarted) == ["第一句", "第三句"]
        verdict = restarted.custody.verify()
    assert aside(engine)["messages-line-3"].endswith("第二".encode()[:4])
    assert verdict.ok and "messages-line-3" in " ".join(verdict.notes)


def test_a_damaged_middle_line_is_reported_by_number_and_costs_nothing_else(engine):
    maintained(engine)
    data, memories = engine.store.folder.root, stored(engine)
    edit(engine.store.library("s").messages.path, lambda log: log.replace(b'"My locker', b"\xff\0y locker"))
    assert texts(Engine(data)) == [CHAT[0], CHAT[1], CHAT[3]]
    failed = suzu(data, "verify", check=False)
    assert failed.returncode == 1 and "messages.jsonl, line 4" in failed.stdout and "--repair" in failed.stderr
    assert "Repaired" in suzu(data, "verify", "--repair").stdout
    assert b"y locker word" in aside(engine)["messages-line-4"]
    assert (texts(engine), stored(engine)) == ([CHAT[0], CHAT[1], CHAT[3]], memories)
    engine.custody.forget("s", Target(matching=SECRET))
    assert traces(data, SECRET) == []


@pytest.mark.parametrize(
    ("change", "finding", "left"),
    [
        (lambda lines: [lines[0], lines[1][:-1] + b"\0" + lines[2], *lines[3:]], "line 2: is damaged", CHAT),
        (lambda lines: lines[1:], "does not give the format", CHAT),
        (lambda lines: [*lines, lines[1]], "line 6: is out of order", CHAT),
        (lambda lines: [*lines, lines[2].replace(b":1,", b":4,", 1)], "repeats the id", CHAT),
        (lambda lines: [*lines[:2], *lines[3:]], "gap of 1 message", (CHAT[0], *CHAT[2:])),
        (lambda lines: lines[:3], "ends 2 messages before", CHAT[:2]),
        (lambda lines: [], "missing or empty", ()),
    ],
)
def test_repair_keeps_every_whole_message_and_memory(engine, change, finding, left):
    maintained(engine)
    memories = stored(engine)
    edit(engine.store.library("s").messages.path, lambda log: b"".join(change(log.splitlines(keepends=True))))
    assert finding in repaired(engine)
    assert (texts(engine), stored(engine)) == (list(left), memories)
    assert chat(engine, "s", "next")[0].position >= len(CHAT)


@pytest.mark.parametrize(
    ("change", "finding", "left"),
    [
        (lambda log: log.replace(b'"two"', b'two"'), "line 3: is damaged", {"one", "three"}),
        (lambda log: b"".join(line for line in log.splitlines(True) if b"two" not in line), "gap", {"one", "three"}),
        (lambda log: log.replace(b'"number":1', b'"number":7'), "out of order", {"one", "two", "three"}),
        (lambda log: log + log.splitlines(True)[1], "repeats change 1", {"one", "two", "three"}),
    ],
)
def test_a_damaged_ledger_keeps_its_other_changes(engine, change, finding, left):
    chat(engine, "s")
    for text in ("one", "two", "three"):
        engine.memories.remember("s", text)
    edit(ledger_log(engine.store.library("s")).path, change)
    assert finding in repaired(engine)
    assert set(stored(engine)) == left


def test_a_quote_is_found_again_or_its_claim_goes_to_review(engine):
    maintained(engine)
    edit(
        engine.store.library("s").messages.path,
        lambda log: log.replace(b"I keep", b"So I keep").replace(b"My locker", b"My lock"),
    )
    assert "does not have the words" in repaired(engine)
    assert stored(engine)["Keeps two tortoises"].evidence[0].start == 3
    assert stored(engine)["The locker word is plumquartz"].status == "review"


def test_a_damaged_spend_record_keeps_its_other_calls(engine):
    maintained(engine)
    spent = engine.maintenance.spend()
    edit(next(engine.store.folder.state.glob("spend/*")), lambda log: log + b'{"id":')
    assert "spend" in repaired(engine)
    assert engine.maintenance.spend() == spent


def test_corrupt_settings_never_load_as_empty_and_repair_keeps_the_sound_part(engine):
    engine.config.set({"userName": "Lin", "dailyTokenLimit": 5})
    edit(engine.store.folder.config, lambda text: text[: text.index(b"dailyTokenLimit")])
    with pytest.raises(Damaged):
        engine.config.current()
    assert "config.json: is damaged" in repaired(engine)
    now = engine.config.current()
    assert (now.user_name, now.time_zone, now.automatic_maintenance) == ("Lin", "Asia/Shanghai", False)
    assert b"Lin" in aside(engine)["config"]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"\0\0")])
@pytest.mark.parametrize("name", ["sessions/*", "libraries/*/CURRENT"])
def test_a_lost_record_or_pointer_is_made_again(engine, spoil, name):
    chat(engine, "s", *CHAT)
    engine.custody.forget("s", Target(matching=SECRET))
    spoil(next(engine.store.folder.root.glob(name)))
    repaired(engine)
    assert engine.sessions.status("s").messages == 2


def test_erased_words_that_were_copied_back_by_hand_are_erased_again(engine, tmp_path):
    maintained(engine)
    shutil.copytree(engine.store.library("s").path, tmp_path / "old")
    engine.custody.forget("s", Target(matching=SECRET))
    shutil.copytree(tmp_path / "old", engine.store.library("s").path, dirs_exist_ok=True)
    assert "was erased" in repaired(engine)
    assert traces(engine.store.folder.root, SECRET) == []


def test_a_deleted_cache_is_no_fault_and_a_wrong_one_is(engine):
    maintained(engine)
    shutil.rmtree(engine.store.folder.cache)
    with Engine(engine.store.folder.root) as restarted:
        assert restarted.custody.verify().ok
        assert SECRET in restarted.recall.search("s", "locker").text
    edit(engine.store.library("s").cache / "catalog-1.bin", lambda rows: rows[:8] + bytes(8) + rows[16:])
    assert "catalog" in repaired(engine)
    engine.recall.search("s", "locker")
    for path in engine.store.library("s").cache.glob("words-*/postings/meta.json"):
        path.write_bytes(b"{")
    assert "index" in repaired(engine)


def test_repair_leaves_data_from_a_newer_version_alone(engine):
    chat(engine, "s", "hello")
    path = engine.store.library("s").messages.path
    path.write_bytes(newer := b'{"version":2}\nsomething else\n')
    for operation in (lambda: engine.custody.verify(True), lambda: engine.custody.forget("s", Target(everything=True))):
        with pytest.raises(SuzuError, match="Upgrade"):
            operation()
    assert path.read_bytes() == newer


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.randoms(use_true_random=True))
def test_after_any_damage_repair_leaves_a_sound_folder_with_every_untouched_message(random):
    with tempfile.TemporaryDirectory() as folder, Engine(folder) as engine:
        for message in chat(engine, "s", *(f"消息 {n}" for n in range(6))):
            engine.memories.remember(
                "s", "Claim", evidence=[{"position": message.position, "start": 0, "quote": message.text}]
            )
        library = engine.store.library("s")
        lines = library.messages.path.read_bytes().splitlines()[1:]
        for path in (library.messages.path, ledger_log(library).path):
            log = path.read_bytes()
            start = random.randrange(14, len(log))
            path.write_bytes(log[:start] + random.randbytes(random.randrange(9)) + log[start + random.randrange(150) :])
        damaged = library.messages.path.read_bytes()
        with Engine(folder) as restarted:
            assert restarted.custody.verify(repair=True).ok
            assert {f"消息 {n}" for n, line in enumerate(lines) if line in damaged} <= set(texts(restarted))
