import json
import subprocess
import sys

from suzu_engine.host import slow_work
from suzu_engine.knowledge.ledger import ledger_of
from tests.dsh.rig import has_ended, until
from tests.support import SUZU

HELLO = {"id": 1, "op": "hello", "args": {"version": 1, "profile": "", "config": {}}}

# Starts the engine as the shim does, says that it is up, and waits to be killed.
HOST = """
import subprocess, sys
engine = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
print(sys.argv[1], file=engine.stdin, flush=True)
print(engine.stdout.readline(), end="", flush=True)
sys.stdin.read()
"""


def test_no_engine_outlives_a_killed_host(engine):
    command = [sys.executable, "-c", HOST, json.dumps(HELLO), SUZU, "--data", engine.store.folder.root, "serve"]
    engine.sessions.enable("s")
    for _ in range(20):
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
            pid = json.loads(host.stdout.readline())["value"]["pid"]
            host.kill()
        until(lambda pid=pid: has_ended(pid), 10)
    assert engine.custody.verify().ok


def test_a_turn_does_not_wait_for_a_large_library_and_the_next_one_makes_up_for_it(engine, monkeypatch):
    monkeypatch.setattr(slow_work, "LARGE_LEDGER_BYTES", 0)
    engine.sessions.enable("s")
    engine.companion.set_card("s", "preference", "Likes oolong")
    served = slow_work.SlowWork(engine, lambda session: None)
    with ledger_of(engine.store.library("s")).mutex:  # As while it is being loaded.
        assert served.inject("s", "Hello.", [], first=False) is None
    assert "oolong" in until(lambda: served.inject("s", "Hello again.", [], first=False)).text


def test_bad_lines_and_another_version_are_answered_or_ignored(engine):
    command = [SUZU, "--data", engine.store.folder.root, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as served:

        def ask(request):
            served.stdin.write(b"\xff not json\n7\n" + json.dumps(request).encode() + b"\n")
            served.stdin.flush()
            return json.loads(served.stdout.readline())

        assert "suzu install" in ask({**HELLO, "args": {**HELLO["args"], "version": 2}})["error"]
        assert "lacks" in ask({"id": 2, "op": "dance"})["error"]
        call = {"session": "off", "name": "suzu_memory_search", "given": {"query": "x"}, "turn": ""}
        assert ask({"id": 3, "op": "tool", "args": call}) == {"re": 3, "error": "Memory is off for this session."}
    assert served.returncode == 0
