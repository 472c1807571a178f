import json
from datetime import UTC, datetime

import pytest

from suzu_engine.capture.importers.chats import BRANCHES, REASONING, SYSTEM, TOOLS, Options
from suzu_engine.capture.importers.source import INNER_ZIPS, OTHER_FILES
from suzu_engine.custody.reports import Target
from suzu_engine.errors import SuzuError
from tests.history.sources import (
    chatgpt,
    claude_message,
    deepseek_message,
    gpt_message,
    stored,
    texts,
    write,
    write_lines,
    write_zip,
)
from tests.support import suzu


def test_chatgpt_keeps_the_speech_of_the_live_branch(engine, tmp_path):
    spoken = {"content_type": "audio_transcription", "text": "Where is Dali?"}
    conversation = chatgpt(
        "c1",
        gpt_message("system", "Be kind"),
        gpt_message("user", "My custom instructions", kind="user_editable_context"),
        gpt_message("user", {"content_type": "image_asset_pointer"}, spoken, kind="multimodal_text", time=None),
        gpt_message("assistant", "search('Dali')", recipient="web"),
        gpt_message("tool", "results"),
        gpt_message("assistant", "Hmm", kind="thoughts"),
        gpt_message("assistant", "Looking", metadata={"is_thinking_preamble_message": True}),
        gpt_message("user", "hidden", metadata={"is_visually_hidden_from_conversation": True}),
        gpt_message("assistant", 'In \ue200entity\ue202["place","Yunnan"]\ue201.\ue200cite\ue202turn0\ue201'),
    )
    conversation["mapping"]["old"] = {"parent": "n2", "message": gpt_message("assistant", "Abandoned", time=2e9)}
    report = engine.history.import_chats(write(tmp_path / "x.json", [{"title": "No mapping"}, conversation]), "s")
    assert [(m.role, m.text, m.time) for m in stored(engine)] == [
        ("user", "Where is Dali?", None),
        ("assistant", "In Yunnan.", datetime(2026, 3, 4, 12, tzinfo=UTC)),
    ]
    assert report.failures == []
    assert {SYSTEM: 3, TOOLS: 2, REASONING: 2, BRANCHES: 1, "empty chats": 1}.items() <= report.skipped.items()


def test_chats_marked_not_to_be_remembered_need_asking_for(engine, tmp_path):
    path = write(tmp_path / "x.json", [chatgpt("a", "open"), chatgpt("b", "private", is_do_not_remember=True)])
    assert len(engine.history.survey(path).chats) == 1
    assert len(engine.history.survey(path, Options(private=True)).chats) == 2


def test_a_later_export_adds_only_what_is_new(engine, tmp_path):
    first = write(tmp_path / "conversations.json", [chatgpt("a", "hi", "plumquartz", "three"), chatgpt("b", "hi")])
    session = engine.history.import_chats(first).sessions[0].session
    engine.custody.forget(session, Target(matching="plumquartz"))
    members = {
        "export/conversations-000.json": [chatgpt("c", "newest"), chatgpt("b", "hi")],
        "export/conversations-001.json": [chatgpt("a", "hi", "plumquartz", "three", "four")],
        "export/export_manifest.json": {"files": []},
        "export/chat.html": b"<html>",
        "export/more.zip": b"PK",
        "__MACOSX/export/._conversations-000.json": b"\0\5\x16\7",
    }
    report = engine.history.import_chats(write_zip(tmp_path / "later.bin", members))
    [outcome] = report.sessions
    assert (outcome.session, outcome.added, outcome.known, outcome.erased) == (session, 2, 3, 1)
    assert texts(engine, session) == ["hi", "three", "four", "hi", "newest"]
    assert (report.failures, report.skipped) == ([], {OTHER_FILES: 3, INNER_ZIPS: 1})


def test_one_bad_conversation_fails_alone_and_the_command_says_so(engine, tmp_path):
    loop, broken = chatgpt("loop", "a", "b"), chatgpt("broken", "a", {"author": {"role": "user"}})
    loop["mapping"]["n0"]["parent"] = "n1"
    path = write(tmp_path / "x.json", [loop, chatgpt("good", "kept"), broken, None])
    done = suzu(engine.store.folder.root, "import", path, "--session", "s", "--yes", check=False)
    assert texts(engine) == ["kept"]
    assert done.returncode == 1
    assert all(words in done.stderr for words in ("chat 1 'About loop'", "'content' is missing", "chat 4", "3 chats"))
    assert "Session s: 1 message added" in done.stdout
    assert "suzu maintain --session s" in done.stdout
    assert "$0.01" in done.stdout


def test_a_cut_off_export_gives_its_whole_conversations_and_a_failure(engine, tmp_path):
    (tmp_path / "x.json").write_text(json.dumps([chatgpt("a", "kept"), chatgpt("b", "lost")])[:-40], encoding="utf-8")
    report = engine.history.import_chats(tmp_path / "x.json", "s")
    assert texts(engine) == ["kept"]
    assert "not valid JSON" in report.failures[0]


def test_chats_are_listed_chosen_and_confirmed(engine, tmp_path):
    path = write(tmp_path / "x.json", [chatgpt(key, f"said in {key}") for key in "abcd"])
    data = engine.store.folder.root
    listed = json.loads(suzu(data, "import", path, "--list", "--json").stdout)["chats"]
    assert [(chat["number"], chat["title"], chat["messages"]) for chat in listed][1] == (2, "About b", 1)
    assert "add --yes" in suzu(data, "import", path, check=False).stderr
    assert "from 1 to 4" in suzu(data, "import", path, "--chats", "5", "--yes", check=False).stderr
    assert engine.sessions.all() == []
    done = suzu(data, "import", path, "--chats", "1,3-4", "--session", "s", "--yes", "--json")
    assert json.loads(done.stdout)["sessions"][0]["maintenance"]["messages"] == 3
    assert texts(engine) == ["said in a", "said in c", "said in d"]
    assert engine.history.destinations(engine.history.survey(path)) != ["s"]


@pytest.mark.parametrize(("pointer", "reply"), [({}, "Newest"), ({"current_leaf_message_uuid": "a1"}, "First")])
def test_claude_follows_the_pointer_or_the_newest_leaf(engine, tmp_path, pointer, reply):
    messages = [
        claude_message("q", "00000000-unknown", "human", "Question", 0, attachments=[{"extracted_content": "file"}]),
        claude_message("a2", "q", "assistant", "Newest", 5),
        claude_message("a1", "q", "assistant", "First", 1),
    ]
    engine.history.import_chats(write(tmp_path / "x", {"uuid": "c", "chat_messages": messages, **pointer}), "s")
    assert texts(engine) == ["Question", reply]


def test_older_claude_exports_are_flat(engine, tmp_path):
    messages = [{"uuid": text, "sender": sender, "text": text} for sender, text in (("human", "Q"), ("assistant", "A"))]
    engine.history.import_chats(write(tmp_path / "x", [{"uuid": "c", "chat_messages": messages}]), "s")
    assert [(message.role, message.text) for message in stored(engine)] == [("user", "Q"), ("assistant", "A")]


@pytest.mark.parametrize(("pointer", "reply"), [(2, "昆明"), (99, "大理")])
def test_deepseek_orders_by_the_tree_and_drops_canned_text(engine, tmp_path, pointer, reply):
    messages = [
        deepseek_message(1, None, ("FILE", None), ("REQUEST", "去哪")),
        deepseek_message(2, 1, ("THINK", "想想"), ("RESPONSE", "昆明"), ("TIP", "AI生成")),
        deepseek_message(4, 1, ("TEMPLATE_RESPONSE", "服务器繁忙"), status="FAILED"),
        deepseek_message(6, 1, ("RESPONSE", "大理")),
    ]
    members = {
        "manifest.json": {"export_format_version": 3},
        "chat_session_index.json": [{"id": "c", "title": None, "message_count": 4}],
        "chat_sessions/c.json": {"id": "c", "title": None, "current_message_id": pointer, "messages": messages},
    }
    report = engine.history.import_chats(write_zip(tmp_path / "deepseek_data.zip", members), "s")
    assert (texts(engine), report.failures) == (["去哪", reply], [])


def test_older_deepseek_takes_the_newest_leaf(engine, tmp_path):
    def node(parent, kind, content, minute):
        time = f"2025-03-04T20:{minute:02}:00.123000+08:00"
        return {"parent": parent, "message": {"inserted_at": time, "fragments": [{"type": kind, "content": content}]}}

    mapping = {
        "root": {"parent": None, "message": None},
        "3": node("1", "RESPONSE", "新答", 1),
        "1": node("root", "REQUEST", "问", 0),
        "2": node("1", "RESPONSE", "旧答", 0),
    }
    engine.history.import_chats(write(tmp_path / "conversations.json", [{"id": "c", "mapping": mapping}]), "s")
    assert [(message.role, message.text) for message in stored(engine)] == [("user", "问"), ("assistant", "新答")]


def test_sillytavern_keeps_hidden_story_lines_and_stores_a_branchs_start_once(engine, tmp_path):
    def line(name, text, minute, **fields):
        return {
            "name": name,
            "is_user": name == "Lin",
            "send_date": f"June 19, 2023 2:{minute}pm",
            "mes": text,
            **fields,
        }

    start = [
        {"user_name": "unused", "character_name": "unused", "chat_metadata": {}},
        line("Mira", "<think>plan</think>The gate opens.", 20, swipes=["The gate sticks.", "other"], swipe_id=0),
        line("Lin", "I enter.", 21, is_system=True),
        line("SillyTavern System", "Type /help", 22, is_system=True, extra={"type": "generic"}),
    ]
    main = write_lines(tmp_path / "chats" / "a.jsonl", [*start, line("Mira", {"message": "A map."}, 23)])
    write_lines(tmp_path / "chats" / "b.jsonl", [*start, line("Mira", "A horse.", 24)])
    engine.history.import_chats(tmp_path / "chats", "s")
    assert [(m.speaker, m.role, m.text) for m in stored(engine)] == [
        ("Mira", "assistant", "The gate opens."),
        ("Lin", "user", "I enter."),
        ("Mira", "assistant", "A map."),
        ("Mira", "assistant", "A horse."),
    ]
    assert stored(engine)[0].time == datetime(2023, 6, 19, 6, 20, tzinfo=UTC)
    assert engine.history.survey(main, Options(hidden=False)).chats[0].messages == 2


def test_openai_request_logs_repeat_nothing_and_a_bad_line_fails_alone(engine, tmp_path):
    history = [
        {"role": "developer", "content": "Be brief"},
        {"role": "user", "content": [{"type": "text", "text": "Weather?"}, {"type": "image_url", "image_url": {}}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "sunny"},
        {"role": "assistant", "content": "Sunny."},
        {"role": "user", "content": "Thanks"},
    ]
    lines = [json.dumps({"id": f"request-{end}", "messages": history[:end]}) for end in (2, 4, 6)]
    (tmp_path / "log.jsonl").write_text("\n".join([lines[0], '{"messages": [', *lines[1:]]), encoding="utf-8")
    report = engine.history.import_chats(tmp_path / "log.jsonl", "s")
    assert texts(engine) == ["Weather?", "Sunny.", "Thanks"]
    assert [failure[:17] for failure in report.failures] == ["log.jsonl, line 2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no chat to import"),
        (b'{"settings": true}', "no chat to import"),
        (b'{"speaker": "Lin", "text": "hello"}', "line 1: the message has no role"),
        (b"Lin: hello\nMira: hi\n", "line 1: not valid JSON"),
        ('{"role": "user", "text": "你好"}'.encode("gbk"), "Save the file as UTF-8"),
        (b"PK\x03\x04 cut short", "unfinished ZIP"),
    ],
)
def test_what_is_no_chat_is_refused_with_the_cause(engine, tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(SuzuError, match=cause):
        engine.history.survey(tmp_path / "file")
