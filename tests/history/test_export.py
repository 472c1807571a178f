import json
import stat
import sys

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from suzu_engine.custody.export_markdown import _block, _inline
from suzu_engine.custody.reports import Target
from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence
from tests.history.sources import plain, stored, texts, write_lines
from tests.support import chat, suzu

HOSTILE = "# Title\n<script>x</script> ![a](b) ````\n\x1b[2J\x9b\u2028\uffff]]> &amp;"


def exported(engine, session, kind="jsonl"):
    return "".join(engine.history.export(session, kind))


def test_jsonl_imports_back_the_same(engine, tmp_path):
    chat(engine, "s", "live 𰻞𰻞面🍜", HOSTILE, "ok", "ok")
    lines = [{"id": "m1", "role": "user", "speaker": "Lin", "time": "2020-03-04T21:15:00+05:30", "text": " early\n"}]
    engine.history.import_chats(write_lines(tmp_path / "in.jsonl", [*lines, *plain("undated")]), "s")
    engine.companion.by_tool.delete("s", "m2", "")
    first = suzu(engine.store.folder.root, "export", "--session", "s", "--format", "jsonl").stdout
    assert lines[0].items() <= json.loads(first.splitlines()[0]).items()
    assert len(first.splitlines()) == 6
    (tmp_path / "out.jsonl").write_text(first, encoding="utf-8")
    assert engine.history.import_chats(tmp_path / "out.jsonl", "s").sessions[0].added == 0
    engine.history.import_chats(tmp_path / "out.jsonl", "copy")
    assert exported(engine, "copy") == first
    assert len(ledger_of(engine.store.library("copy")).hidden) == 2


def test_an_old_export_does_not_bring_back_what_was_erased(engine, tmp_path):
    chat(engine, "s", "plumquartz", "kept")
    engine.history.export_to("s", "jsonl", tmp_path / "out.jsonl")
    engine.custody.forget("s", Target(matching="plumquartz"))
    engine.history.import_chats(tmp_path / "out.jsonl", "s")
    assert texts(engine) == ["kept"]


def test_exports_of_two_sessions_with_the_same_ids_join_without_loss(engine, tmp_path):
    for session in "ab":
        chat(engine, session, f"{session} one", f"{session} two")
        engine.history.export_to(session, "jsonl", tmp_path / "out" / session)
    for _ in range(2):
        engine.history.import_chats(tmp_path / "out", "s")
    assert texts(engine) == ["a one", "a two", "b one", "b two"]


def test_markdown_gives_memories_with_their_quotes(engine):
    chat(engine, "s", "我搬到昆明了。", "好的")
    engine.memories.remember("s", "住在昆明", evidence=(Evidence(0, 1, "搬到昆明"),))
    text = exported(engine, "s", "markdown")
    assert "住在昆明\n\nQuote: User, 2026-03-04, m0\n\n> 搬到昆明\n" in text
    assert "#### 2026-03-04\n\n**User** · 20:00 · m0\n\n> 我搬到昆明了。\n" in text


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text("ab1 \t\n\r#>-+=*_`~[]()<!&;:|.\\/", min_size=1, max_size=16).filter(str.strip) | st.just(HOSTILE))
def test_no_text_becomes_markup(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = f"# {_inline(text)}\n\n{_block(text, '> ')}{_block(text, '')}end"
    tokens = parser.parse(page)
    kinds = {token.type.split("_")[0] for token in tokens[3:]}
    assert kinds <= {"blockquote", "paragraph", "inline", "fence"}
    assert {child.type for token in tokens for child in token.children or ()} <= {"text", "hardbreak"}
    assert tokens[-2].content == "end"
    words = "".join(
        token.content if token.type == "fence" else "".join(c.content for c in token.children or ()) for token in tokens
    )
    assert text == HOSTILE or "".join(words.split()) == "".join(text.split()) * 3 + "end"


def test_graphml_opens_whatever_the_text(engine):
    chat(engine, "s", HOSTILE, "ok")
    memory = engine.memories.remember("s", HOSTILE, evidence=(Evidence(0, 0, "# Title"),))
    graph = nx.parse_graphml(exported(engine, "s", "graphml"))
    assert "<script>x</script>" in graph.nodes[memory.id]["text"]
    assert graph.nodes[memory.id]["quotes"] == "m0 (for): # Title"
    assert graph.edges[memory.id, "e0"]["relation"] == "part_of"


@pytest.mark.parametrize("kind", ["jsonl", "markdown", "graphml"])
def test_a_shared_library_exports_only_the_named_session(engine, kind):
    chat(engine, "s", "mine: tortoises")
    chat(engine, "other", "theirs: plumquartz")
    engine.companion.attach("other", "s")
    [theirs] = stored(engine, "other")
    engine.memories.remember("other", "Their plumquartz")
    engine.memories.remember("s", "My tortoises", evidence=(Evidence(theirs.position, 0, theirs.text),))
    text = exported(engine, "s", kind)
    assert "tortoises" in text
    assert "plumquartz" not in text


def test_a_file_is_private_and_outside_the_data_folder(engine, tmp_path):
    engine.store.update_session("empty", lambda record: record)
    engine.history.export_to("empty", "jsonl", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == b""
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600
    with pytest.raises(SuzuError, match="outlive an erasure"):
        engine.history.export_to("empty", "jsonl", engine.store.folder.config)
    with pytest.raises(SuzuError, match="Nothing is stored"):
        engine.history.export("mistyped")
