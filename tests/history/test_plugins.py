"""The data of the Suzu Memory, Session Memory and Companion Memory plugins."""

import json
import shutil
import sqlite3
from datetime import date

import pytest

from suzu_engine.custody.reports import Target
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.store.archive import Archive
from tests.history.sources import dsh_said, texts, write, write_dsh_log, write_lines

LONG = "Nothing much today. " * 20 + "I keep two tortoises on the balcony. " + "That is all. " * 5
SAID = {8: ("user", "我住在青岛。"), 9: ("assistant", "记住了"), 20: ("user", "我搬到昆明了。"), 30: ("user", LONG)}


@pytest.fixture
def home(engine, tmp_path):
    engine.dsh_home = tmp_path / "dsh"
    write_dsh_log(engine.dsh_home, "chat-1", [dsh_said(seq, *said) for seq, said in SAID.items()])
    return engine.dsh_home


def memories(engine, session):
    """By label, once every quote is known to stand in the archive."""
    library = engine.store.library(session)
    found = ledger_of(library).all()
    assert all(span.is_in(library.view(Archive).get(span.position)) for memory in found for span in memory.evidence)
    return {memory.label: memory for memory in found}


def files_in(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def holds(engine, word):
    return any(word.encode() in data for data, _ in files_in(engine.store.folder.root).values())


def event(seq, text=None, piece=None, status="archived", **notes):
    role, external = SAID.get(seq, ("user",))[0], f"dsh:chat-1:{seq}:uuid-{seq}"
    notes["eventSource"] = {"spaceId": "chat-1", "commitSequence": seq + 1}
    if piece:
        notes["suzuMemoryFragment"] = {"parentEventId": external, "index": piece, "count": 2}
    return {
        "id": f"input-{seq}-{piece}",
        "external_id": external + (":fragment:2" if piece == 2 else ""),
        "actor_role": "companion" if role == "assistant" else role,
        "occurred_at": f"2026-03-04T12:00:{seq:02}.000Z",
        "content_json": json.dumps({"text": text or SAID[seq][1]}),
        "status": status,
        "metadata_json": json.dumps(notes),
    }


def node(key, content, kind="fact", status="active", notes=None, **fields):
    return {
        "id": key,
        "kind": kind,
        "content": content,
        "status": status,
        "metadata_json": json.dumps(notes or {}),
    } | fields


@pytest.fixture
def suzu_plugin(engine):
    """In the folder that Suzu shares with it, and still open, with its rows in the write-ahead log."""
    residence = {"canonical_key": "residence", "state_family": "condition", "subject_role": "user"}
    cited = {"old": "8-None", "new": "20-None", "pets": "30-1", "draft": "20-None", "echo": "9-None", "move": "20-None"}
    tables = {
        "memory_input_events": [
            event(30, LONG[100:], 2, "pending"),
            event(30, LONG[:100], 1, "pending"),
            *map(event, (8, 9, 20)),
            event(40, "withdrawn", eventSourceErased=True),
        ],
        "source_records": [
            {"id": key, "metadata_json": json.dumps({"inputEventIds": [f"input-{key}"]})} for key in set(cited.values())
        ],
        "memory_nodes": [
            node(
                "old",
                "住在青岛",
                status="superseded",
                valid_from="2025-01-01",
                valid_to="2026-03-03T17:00:00Z",
                **residence,
            ),
            node("new", "住在昆明", valid_from="2026-03-03T17:00:00.000Z", **residence),
            node("move", "搬家", kind="event", event_date="2026-03"),
            node("pets", "Keeps two tortoises", status="archived", layer="provisional", notes={"provisional": True}),
            node("draft", "A draft", notes={"stateAnalysisDraft": True}),
            node("gone", "Deleted", status="deleted"),
            node("echo", "Has a good memory"),
            node("hand", "Allergic to nuts", evidence_mode="manual"),
            node("theme", "从青岛到昆明", kind="episode", title="迁居"),
        ],
        "memory_sources": [
            {"memory_id": key, "source_id": source, "relation": "evidence"} for key, source in cited.items()
        ],
        "memory_edges": [
            {"from_memory_id": "new", "to_memory_id": "old", "relation": "supersedes"},
            {"from_memory_id": "move", "to_memory_id": "theme", "relation": "part_of_episode"},
        ],
        "entities": [{"id": "e", "kind": "place", "canonical_name": "昆明", "aliases_json": '["春城"]'}],
        "memory_entities": [{"memory_id": "new", "entity_id": "e"}],
    }
    root = engine.store.folder.root
    settings = {"memoryEnabled": True, "personaMode": "custom", "persona": "You are Mira.", "compactionMode": "chat"}
    write(root / "session-settings" / "dsh-0a.json", {"version": 1, "sessionId": "chat-1", **settings})
    (root / "agents/dsh-0a/memory/backups").mkdir(parents=True)
    connection = sqlite3.connect(root / "agents/dsh-0a/memory/memory.db", isolation_level=None)
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
    for table, rows in tables.items():
        columns = sorted({name for row in rows for name in row})
        connection.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        values = [[row.get(name) for name in columns] for row in rows]
        connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", values)
    connection.execute("VACUUM INTO ?", [str(root / "agents/dsh-0a/memory/backups/old.db")])
    yield root
    connection.close()


def test_suzu_plugin_gives_messages_memories_and_settings_untouched(engine, suzu_plugin):
    before = files_in(suzu_plugin / "agents")
    report = engine.history.import_chats(suzu_plugin)
    [outcome] = report.sessions
    assert (outcome.session, outcome.added, outcome.memories, outcome.review) == ("chat-1", 4, 6, 1)
    assert (report.failures, files_in(suzu_plugin / "agents")) == ([], before)
    assert texts(engine, "chat-1") == [text for _, text in SAID.values()]
    found = memories(engine, "chat-1")
    assert (found["住在青岛"].phase, found["住在昆明"].phase) == ("superseded", "current")
    assert found["住在昆明"].start == date(2026, 3, 4)
    assert (found["搬家"].start, found["搬家"].end) == (date(2026, 3, 1), date(2026, 3, 31))
    assert found["搬家"].targets("in_topic") == [found["迁居"].id]
    assert found["昆明"].aliases == ("春城",)
    assert found["Keeps two tortoises"].evidence[0].quote == "I keep two tortoises on the balcony."
    assert (found["Has a good memory"].status, found["Allergic to nuts"].by_user) == ("review", True)
    record = engine.sessions.get("chat-1")
    assert (record.persona, record.compaction_mode, record.enabled, outcome.was_on) == (
        "You are Mira.",
        "chat",
        False,
        True,
    )
    assert engine.sessions.status("chat-1").pending == 1
    engine.memories.edit("chat-1", found["住在昆明"].id, text="住在昆明市")
    engine.sessions.configure("chat-1", {"persona": "Mine"})
    [again] = engine.history.import_chats(suzu_plugin).sessions
    assert (again.added, again.memories, again.settings, engine.sessions.get("chat-1").persona) == (0, 0, [], "Mine")


def test_suzu_plugin_reads_from_a_zip_and_backfill_adds_no_copy(engine, suzu_plugin, home, tmp_path):
    engine.history.import_chats(shutil.make_archive(tmp_path / "old", "zip", suzu_plugin / "agents"))
    assert engine.sessions.enable("chat-1") == 0
    assert len(texts(engine, "chat-1")) == 4


@pytest.mark.parametrize("target", [None, "elsewhere"])
def test_what_was_erased_before_the_import_brings_no_memory(engine, suzu_plugin, home, tmp_path, target):
    source = shutil.move(suzu_plugin / "agents", tmp_path / "agents")
    engine.sessions.enable("chat-1")
    engine.custody.forget("chat-1", Target(matching="青岛"))
    [outcome] = engine.history.import_chats(source, target).sessions
    assert "住在昆明" in memories(engine, outcome.session)
    assert not holds(engine, "青岛")


def test_erased_memories_and_personas_do_not_return(engine, suzu_plugin, tmp_path):
    for name in ("agents", "session-settings"):
        shutil.move(suzu_plugin / name, tmp_path / "old" / name)
    engine.history.import_chats(tmp_path / "old")
    for word in ("nuts", "Mira"):
        engine.custody.forget("chat-1", Target(matching=word))
    engine.history.import_chats(tmp_path / "old")
    assert not holds(engine, "nuts")
    assert not holds(engine, "Mira")


def card(text, category="", source="user", *seqs):
    return {"id": text, "category": category, "text": text, "source": source, "evidenceSeqs": seqs}


def profile_file(folder, document, **fields):
    record = {"format": 2, "sessionId": "chat-1", "view": {"document": document, "memoryActivity": []}, **fields}
    return write(folder / "mindspace-session-memory" / "v1" / "0a.json", record)


def shown(engine):
    return {
        part: [card.text for card in cards] for part, cards in engine.companion.profile("chat-1").parts.items() if cards
    }


def test_session_memory_fills_the_profile_and_cites_dshs_log(engine, home):
    document = {
        "version": 2,
        "updatedAt": 1772625600000,
        "userProfile": {"confirmed": "A nurse", "inferred": "Keeps two tortoises", "evidenceSeqs": [30]},
        "preferences": [card("Likes tea", "drinks"), card("Likes opera", "music", "extracted", 8)],
        "assistantInstructions": [card("Be brief", "style")],
        "relationship": {"role": "Friend", "mission": "Listen", "guidance": ""},
        "roleplayPreset": {"enabled": False, "text": "A lighthouse keeper"},
    }
    policy = {"enabled": True, "thresholdRatio": 0.2, "retainTokens": 8192, "maxTokens": 6000, "updatedAt": 1}
    engine.history.import_chats(profile_file(home, document, compactionPolicy=policy))
    assert shown(engine) == {
        "confirmed": ["A nurse"],
        "observed": ["Keeps two tortoises"],
        "preference": ["Likes tea"],
        "requirement": ["Be brief"],
        "relationship": ["Friend"],
        "mission": ["Listen"],
        "roleplay": ["A lighthouse keeper"],
    }
    found = memories(engine, "chat-1")
    assert (found["A nurse"].evidence, found["Likes opera"].concern) == ((), "unsupported")
    record = engine.sessions.get("chat-1")
    assert (record.compaction.threshold_ratio, record.profile_tools, record.imported) == (0.2, True, False)
    assert not engine.companion.profile("chat-1").roleplay_on
    assert engine.sessions.enable("chat-1") == 3


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (
            {"version": 1, "userFacts": [card("A nurse")], "preferences": [card("Tea"), card("Rain")]},
            {"confirmed": 1, "preference": 2},
        ),
        (
            {"version": 3, "assistantRequirements": [card("Brief", "a")], "relationship": {"status": "Friend"}},
            {"requirement": 1, "relationship": 1},
        ),
        (
            {"version": 4, "people": [{"name": "", "information": "A nurse"}], "memories": [card("Met in May")]},
            {"confirmed": 1},
        ),
        (
            {
                "version": 5,
                "activeMode": "chat",
                "chat": {"assistantSetting": "Mira"},
                "work": {"assistantSetting": "Coder"},
            },
            {"persona": 1},
        ),
    ],
)
def test_every_version_of_the_profile(engine, tmp_path, document, expected):
    engine.history.import_chats(profile_file(tmp_path, document))
    assert {part: len(cards) for part, cards in shown(engine).items()} == expected


def test_older_profiles_come_from_the_log_unless_there_is_a_file(engine, tmp_path):
    def changed(kind, **data):
        return {"type": kind, "seq": 50, "time": 1772625700000, "data": data}

    events = [
        dsh_said(30, "user", LONG),
        changed("session-memory/change", document={"version": 2, "preferences": [card("Outdated")]}),
        changed("memory/set", slot="preferences", id="a", category="pets", text="Likes tortoises", evidenceSeq=30),
        changed("memory/set", slot="instructions", id="b", category="style", text="Removed"),
        changed("memory/remove", slot="instructions", id="b"),
        changed("memory/relationship", role="Friend"),
    ]
    write_dsh_log(tmp_path / "old", "chat-1", events, version=2)
    write_dsh_log(tmp_path / "old", "chat-2", events[:1])
    [outcome] = engine.history.import_chats(tmp_path / "old").sessions
    assert (outcome.added, shown(engine)) == (1, {"preference": ["Likes tortoises"], "relationship": ["Friend"]})
    profile_file(tmp_path / "old", {"version": 2, "preferences": [card("From the file")]})
    assert [chat.memories for chat in engine.history.survey(tmp_path / "old").chats] == [1]


@pytest.fixture
def companion(tmp_path):
    def record(key, summary, excerpt, **fields):
        return {
            "id": key,
            "summary": summary,
            "created_at": "2026-03-04T12:01:00Z",
            "source_refs": [{"excerpt": excerpt}],
            **fields,
        }

    turn = {"kind": "turn", "session_id": "chat-1", "at": "2026-03-04T12:00:00Z"}
    rows = [
        *({**turn, "seq": seq, "speaker": role, "text": text.strip()} for seq, (role, text) in SAID.items()),
        {**turn, "seq": 31, "speaker": "user", "text": "Current runtime context.", "system_context": True},
        {**turn, "seq": 32, "speaker": "user", "text": "A summary", "surface_op": "replace"},
        {**turn, "session_id": "chat-2", "seq": 8, "speaker": "user", "text": "Another chat"},
        {"kind": "memory_card", "memory_id": "a", "summary": "An earlier version"},
    ]
    trip = {"occurred_time": {"start": "2026-03-04", "precision": "month"}, "places": [{"name": "昆明"}]}
    records = [
        record("a", "住在青岛", "我住在青岛", status="superseded"),
        record("b", "搬去昆明", "“我搬到 昆明了”", supersedes="a", pinned=True, facets=trip),
        record("c", "Is a dentist", "I fix teeth", recall_only=True),
    ]
    folder = tmp_path / "companion-memory"
    write_lines(folder / "archive.jsonl", rows)
    write(folder / "records.json", {"version": 1, "records": records})
    write(folder / "state.json", {"version": 1, "entity": {"base_persona": "Mira", "current_state": ""}})
    return folder


def test_companion_becomes_one_session_whose_excerpts_are_checked(engine, companion):
    before = files_in(companion)
    [outcome] = engine.history.import_chats(companion).sessions
    assert (outcome.session, outcome.added, outcome.memories, outcome.review) == ("companion-memory", 5, 4, 1)
    found = memories(engine, outcome.session)
    moved = found["搬去昆明"]
    assert (moved.pinned, moved.evidence[0].quote, moved.end) == (True, "我搬到昆明了", date(2026, 3, 31))
    assert (moved.targets("about"), found["住在青岛"].phase) == ([found["昆明"].id], "superseded")
    assert (found["Is a dentist"].concern, found["Is a dentist"].evidence) == ("false_quote", ())
    assert engine.companion.profile(outcome.session).text("persona") == "Mira"
    [again] = engine.history.import_chats(companion).sessions
    assert (again.added, again.memories, files_in(companion)) == (0, 0, before)


def test_companion_turns_join_their_own_dsh_chat_once_and_stay_erased(engine, companion, home):
    engine.sessions.enable("chat-1")
    engine.custody.forget("chat-1", Target(matching="青岛"))
    assert engine.history.import_chats(companion, "chat-1").sessions[0].added == 1
    assert engine.history.import_chats(companion, "other").sessions[0].erased == 1
    assert not holds(engine, "青岛")


def test_a_torn_line_in_the_companions_archive_fails_alone(engine, companion):
    with (companion / "archive.jsonl").open("a", encoding="utf-8") as file:
        file.write('{"kind": "turn", "te')
    report = engine.history.import_chats(companion)
    assert (report.sessions[0].added, len(report.failures)) == (5, 1)
