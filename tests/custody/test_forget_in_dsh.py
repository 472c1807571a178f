"""Forgetting in the real DSH, from the slash command, while the engine has the library open."""

from tests.custody.kit import SECRET, texts, traces
from tests.dsh.rig import Call, Dsh


def test_a_word_forgotten_in_a_running_chat_is_nowhere_after_a_restart(tmp_path):
    with Dsh(tmp_path) as dsh:
        dsh.install().start()
        data = dsh.engine.store.folder.root
        dsh.engine.sessions.enable("s")
        dsh.say("s", f"My locker word is {SECRET}", f"Noted: {SECRET}.")
        request = dsh.say("s", "What was it?", Call("suzu_memory_search", {"query": "locker word"}), "There.")
        assert SECRET in request.tool_result
        dsh.archived("s", 4)
        dsh.suzu("backup")
        assert "To be erased: 2 messages" in str(dsh.command("s", f"/suzu-memory-forget {SECRET}"))
        assert "DSH's own log" in str(dsh.command("s", "/suzu-memory-forget --confirm"))
        assert traces(data, SECRET) == []

        dsh.stop()
        dsh.start()
        request = dsh.say("s", "And now?", Call("suzu_memory_search", {"query": "locker word"}), "Gone.")
        dsh.archived("s", 4)
        assert SECRET not in request.tool_result + dsh.suzu("status").stdout
        assert texts(dsh.engine) == ["What was it?", "There.", "And now?", "Gone."]
        assert traces(data, SECRET) == []
