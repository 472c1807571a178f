import errno
import json
from datetime import date, timedelta
from pathlib import Path

import pytest
from msgspec.structs import replace

from suzu_engine.custody.phrase import Phrase
from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.recall.search import Search
from suzu_engine.store.archive import Archive
from suzu_engine.store.folder import key_of
from suzu_engine.store.generations import Stale
from suzu_engine.store.messages import Message
from tests.custody.kit import CHAT, REPLY, SECRET, drop, maintained, stored, texts, traces
from tests.maintenance.scripted import Scripted, claim, maintain
from tests.support import START, chat, suzu

WORD = Target(matching=SECRET)


@pytest.fixture
def data(engine):
    return engine.store.folder.root


def test_no_byte_of_a_forgotten_word_stays_nor_of_what_rested_on_it(engine, data):
    maintained(engine)
    engine.custody.backup()
    assert len(traces(data, SECRET)) >= 4
    report = engine.custody.forget("s", WORD)
    assert (report.messages, report.backups, report.message_samples) == (2, 1, [])
    assert traces(data, SECRET, "lockercue", "purple crystal", "locker") == []
    assert texts(engine) == list(CHAT[:2])
    assert "Keeps two tortoises" in stored(engine)
    assert "tortoises" in engine.recall.search("s", "tortoises").text
    assert engine.sessions.status("s").pending == 0
    assert engine.custody.verify().ok


def test_the_preview_shows_a_memorys_source_words_and_their_echo_and_changes_nothing(engine, data):
    maintained(engine)
    target = Target(refs=(stored(engine)["The locker word is plumquartz"].id,))
    before = traces(data, SECRET)
    preview = engine.custody.preview("s", target)
    assert [message.text for message in preview.message_samples] == list(CHAT[2:])
    assert preview.memory_samples[0].text == "The locker word is plumquartz"
    assert SECRET not in " ".join(preview.describe())
    assert traces(data, SECRET) == before
    assert engine.custody.forget("s", target) == replace(preview, message_samples=[], memory_samples=[])
    assert traces(data, "locker", SECRET) == []
    engine.custody.forget("s", Target(refs=(stored(engine)["Keeps two tortoises"].id,)))
    assert texts(engine) == ["How lovely."]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("plum quartz", "ＰＬＵＭ\n  Ｑuartz!"),
        ("储物柜", "我的儲物櫃"),
        ("乾", "乾隆"),
        ("昆明🍜", json.dumps(json.dumps("在昆明🍜"))),
        ('a "b"', json.dumps('a "b"')),
        ("cafe", "cafe\u0301"),
        ("STRASSE", "Straße"),
        (".*[", "a.*[b"),
    ],
)
def test_a_phrase_is_found_in_any_spelling(phrase, text):
    assert Phrase(phrase).is_in(text)
    assert not Phrase(phrase).is_in("something else 别的")


def test_words_that_are_not_in_any_message_are_found_too(engine, data):
    chat(engine, "s", "hello")
    engine.store.library("s").view(Archive).append([Message(session="s", id="x", speaker="Plumquartz", text="hi")])
    engine.store.update_session("s", lambda old: replace(old, title="On plumquartz", persona="Kind.\nSays plumquartz."))
    edited = engine.memories.remember("s", "Likes plumquartz")
    engine.memories.edit("s", edited.id, text="Likes jade")
    engine.memories.remember("s", "Likes tea", reason="unlike plumquartz")
    engine.memories.remember("s", "Likes stones", cues=["plumquartz"], slot="plumquartz taste")
    backup = engine.custody.backup(data.parent / "elsewhere.zip").path
    engine.custody.forget("s", WORD)
    for _ in range(2):
        assert traces(data, SECRET) == []
        assert texts(engine) == ["hello", "hi"]
        assert set(stored(engine)) == {"Likes jade", "Likes tea", "Likes stones"}
        assert (engine.sessions.get("s").title, engine.sessions.get("s").persona) == ("", "Kind.\n")
        engine.custody.restore(backup)


def test_a_query_in_the_recall_record_is_erased(engine, data):
    chat(engine, "s", "hello")
    engine.recall.search("s", SECRET, by_model=True)
    assert traces(data, SECRET)
    engine.custody.forget("s", WORD)
    assert traces(data, SECRET) == []


def test_a_memory_with_other_evidence_stays_without_the_erased_detail(engine, data):
    chat(engine, "s", "I have a dog", "ok", "My dog is called Zorblax", "ok", "I swim", "ok", "I swim at Quuxpool")
    dog = claim("Has a dog called Zorblax", "I have a dog")
    dog["q"].append([3, "My dog is called Zorblax"])
    maintain(engine, [dog, claim("Swims", "I swim", 5)])
    report = engine.custody.forget("s", Target(refs=("m2",)))
    assert (report.messages, report.trimmed) == (1, 1)
    assert traces(data, "Zorblax") == []
    assert [evidence.position for evidence in stored(engine)["I have a dog"].evidence] == [0]
    assert "Swims" in stored(engine)


def test_forgetting_an_entity_takes_its_name_but_not_words_that_contain_it(engine):
    chat(engine, "s", "Al is my neighbour", "ok", "He also lent me a ladder", "ok", "I also like tea", "Does Al?")
    about = [
        claim("Al is a neighbour", "Al is my neighbour", about=["Al"]),
        claim("Was lent a ladder", "lent me a ladder", 3, about=["Al"]),
    ]
    maintain(engine, {"memories": about, "entities": [["Al", "person"]]})
    engine.custody.forget("s", Target(refs=(stored(engine)["Al"].id,)))
    assert texts(engine) == ["ok", "ok", "I also like tea"]
    assert stored(engine) == {}


def test_a_range_of_days_is_counted_in_the_users_zone(engine):
    for hours, text in ((3, "4 March, 23:00"), (4, "5 March, 00:00"), (27, "5 March, 23:00"), (28, "6 March")):
        chat(engine, "s", text, at=START + timedelta(hours=hours))
    chat(engine, "s", "undated", at=None)
    engine.memories.remember("s", "Entered on 5 March")
    engine.custody.forget("s", Target(since=date(2026, 3, 5), until=date(2026, 3, 5)))
    assert (texts(engine), stored(engine)) == (["4 March, 23:00", "6 March", "undated"], {})
    engine.custody.forget("s", Target(since=date(2026, 3, 6)))
    assert texts(engine) == ["4 March, 23:00", "undated"]


def test_a_whole_session_goes_and_a_neighbour_with_the_same_words_stays(engine, data):
    maintained(engine)
    engine.memories.remember("s", "By hand")
    engine.store.update_session("s", lambda old: replace(old, title="A title", persona="A persona", enabled=True))
    chat(engine, "S", "plumquartz elsewhere")
    engine.custody.forget("s", Target(everything=True))
    assert traces(data, "tortoises", "locker", "By hand", "A title", "A persona", "pets") == []
    assert (engine.sessions.status("s").messages, engine.sessions.get("s").enabled) == (0, True)
    assert texts(engine, "S") == ["plumquartz elsewhere"]


def test_a_whole_session_takes_the_memories_whose_messages_were_lost(engine, data):
    maintained(engine)
    engine.store.library("s").messages.path.write_bytes(b"\0")
    assert engine.custody.verify(repair=True).ok
    engine.custody.forget("s", Target(everything=True))
    assert traces(data, SECRET, "tortoises", "pets") == []


def test_backups_on_another_disk_are_reached(engine, data, monkeypatch):
    chat(engine, "s", *CHAT)
    engine.custody.backup()
    rename = Path.replace

    def across_disks(source, target):
        if target.parent.name == "backups" != source.parent.name:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", across_disks)
    assert engine.custody.forget("s", WORD).backups == 1
    assert traces(data, SECRET) == []


def test_in_a_shared_library_a_whole_session_is_only_that_one_and_a_word_is_everywhere(engine, data):
    maintained(engine)
    for session in ("visitor", "guest"):
        chat(engine, session, f"{session} speaks", f"{session} says plumquartz")
        engine.memories.remember(session, f"{session} by hand")
        engine.companion.attach(session, "s")
    engine.custody.forget("visitor", Target(everything=True))
    assert traces(data, "visitor s", "visitor by") == []
    assert {*CHAT, "guest speaks"} <= set(texts(engine)) and "guest by hand" in stored(engine)
    assert engine.custody.forget("s", WORD).sessions == ["guest"]
    assert traces(data, SECRET) == []
    engine.companion.detach("guest")
    assert engine.custody.verify().ok


def test_set_aside_temporary_and_undelivered_files_are_reached(engine, data):
    chat(engine, "s", "我的暗号是梅晶")
    chat(engine, "other", "hello")
    engine.sessions.enable("s")
    drop(data, "s", 7, "梅晶, not yet drained")
    ours = [
        f"inbox/{key_of('s')}-9.tmp",
        f"damaged/inbox/{key_of('s')}-1.json",
        "damaged/inbox/nameless",
        "backups/.x.tmp",
    ]
    theirs = f"damaged/inbox/{key_of('other')}-1.json"
    for name in (*ours, theirs):
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text(json.dumps("梅晶"), encoding="utf-8")
    with engine.store.library("s").messages.path.open("ab") as log:
        log.write('{"position":1,"text":"梅晶'.encode())
    engine.custody.forget("s", Target(matching="梅晶"))
    assert traces(data, "梅晶", json.dumps("梅晶")) == [theirs]


def test_it_does_not_return_through_import_or_another_library(engine, data, tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text("".join(json.dumps({"role": "user", "text": text}) + "\n" for text in CHAT), encoding="utf-8")
    chat(engine, "home", "hello")
    engine.history.import_chats(path, "s")
    engine.custody.forget("s", WORD)
    engine.history.import_chats(path, "s")
    engine.store.update_session("s", lambda old: replace(old, library=key_of("home")))
    engine.history.import_chats(path, "s")
    assert texts(engine) == ["hello", *CHAT[:2]]
    assert traces(data, SECRET) == []


def test_it_does_not_return_through_a_model_call_in_flight(engine, data):
    def erase_meanwhile(request):
        Engine(data).custody.forget("s", WORD)
        return REPLY

    chat(engine, "s", *CHAT)
    Scripted(engine, erase_meanwhile, [])
    engine.maintenance.run("s")
    assert traces(data, SECRET) == []


def test_it_does_not_return_through_a_search_in_flight(engine, data, monkeypatch):
    chat(engine, "s", *CHAT)
    run = Search.result

    def erase_meanwhile(search, *args):
        result = run(search, *args)
        Engine(data).custody.forget("s", WORD)
        return result

    monkeypatch.setattr(Search, "result", erase_meanwhile)
    engine.recall.search("s", "locker word", by_model=True)
    assert traces(data, SECRET) == []


def test_a_handle_from_before_an_erasure_can_neither_write_nor_read(engine, data):
    chat(engine, "s", *CHAT)
    archive = Engine(data).store.library("s").view(Archive)
    engine.custody.forget("s", WORD)
    for operation in (lambda: archive.append([Message(session="s", id="new", text="x")]), lambda: archive.get(2)):
        with pytest.raises(Stale):
            operation()


def test_a_cancelled_erasure_changes_nothing(engine, data):
    def cancel_once_staging(done, total):
        if any((data / "pending").iterdir()):
            raise Cancelled

    chat(engine, "s", *CHAT)
    with pytest.raises(Cancelled):
        engine.custody.forget("s", WORD, cancel_once_staging)
    assert texts(engine) == list(CHAT)
    assert not (data / "pending").exists()


def test_the_copies_out_of_reach_are_named(engine, data, tmp_path):
    chat(engine, "s", *CHAT)
    engine.custody.backup(tmp_path / "mine.zip")
    (data / "agents").mkdir()
    (data / "backups").mkdir()
    (data / "backups/notes.txt").write_text("not a backup", encoding="utf-8")
    copies = {(copy.kind, copy.place) for copy in engine.custody.forget("s", WORD).out_of_reach}
    assert copies == {
        ("dsh_log", ""),
        ("backup", str(tmp_path / "mine.zip")),
        ("backup", str(data / "backups/notes.txt")),
        ("original_plugin", str(data / "agents")),
        ("provider", ""),
    }


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (Target(), "in one way"),
        (Target(matching="a", everything=True), "in one way"),
        (Target(matching=" \u3000"), "spaces"),
        (Target(refs=("m0", "m99")), "m99"),
        (Target(refs=("knothing",)), "knothing"),
        (Target(since=date(2026, 2, 1), until=date(2026, 1, 1)), "before it starts"),
    ],
)
def test_a_bad_target_erases_nothing(engine, target, cause):
    chat(engine, "s", *CHAT)
    with pytest.raises(SuzuError, match=cause):
        engine.custody.forget("s", target)
    assert texts(engine) == list(CHAT)


def test_the_command_previews_and_needs_a_yes(engine, data):
    chat(engine, "s", *CHAT)
    asked = suzu(data, "forget", "--session", "s", "--matching", SECRET, check=False)
    assert asked.returncode == 1 and "m2 user: My locker word" in asked.stderr and "--yes" in asked.stderr
    assert texts(engine) == list(CHAT)
    done = suzu(data, "forget", "--session", "s", "--matching", SECRET, "--yes")
    assert "Erased: 2 messages" in done.stdout and "DSH's own log" in done.stdout and "backups" in done.stdout
    assert traces(data, SECRET) == []


@pytest.mark.parametrize("phrase", ["暗号是 blue pot", "暗号是blue  pot", "暗 号是blue pot"])
def test_spaces_beside_chinese_make_no_difference_to_a_phrase(phrase):
    assert all(map(Phrase(phrase).is_in, ["我的暗号是blue pot", "暗号\n是 blue pot。"]))
    assert not Phrase(phrase).is_in("暗号是bluepot")


def test_a_phrase_that_the_terminal_garbled_is_refused_and_not_reported_as_absent(engine):
    chat(engine, "s", "我的暗号是紫水晶")
    with pytest.raises(SuzuError, match="UTF-8"):
        engine.custody.forget("s", Target(matching="紫水晶".encode("gbk").decode(errors="surrogateescape")))
