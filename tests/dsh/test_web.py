"""Forks and subagents under the `web` profile, and the shim as a bundle."""

import json
import shutil
import subprocess

from suzu_engine.store.locations import bundled
from tests.dsh.model import Call, Say
from tests.dsh.rig import DSH, Dsh, until
from tests.maintenance.scripted import claim, claims, reply_text

SEARCH = "suzu_memory_search"


def test_a_fork_knows_the_map_and_neither_the_horse_nor_the_discarded_reply(tmp_path):
    with Dsh(tmp_path, "web") as dsh:
        dsh.install().start()
        dsh.engine.sessions.enable("tale")
        dsh.engine.sessions.configure("tale", {"personaMode": "custom", "persona": "You are a bard."})
        dsh.say("tale", "The knight finds a map.")
        dsh.say("tale", "What does he see next?", "A purple walrus.")
        dsh.say("tale", "The knight loses his horse.")
        found = [claim("The knight has a map", "finds a map"), claim("The horse is lost", "loses his horse", 5)]
        dsh.model.aside = lambda request: Say(reply_text(found))
        assert "2 new memories" in dsh.command("tale", "/suzu-memory-maintain")

        # DSH regenerates a reply by forking before its turn.
        fork = dsh.fork("tale", next(event["seq"] for event in dsh.events("tale") if event["type"] == "turn/end"))
        assert "You are a bard." in dsh.say(fork, "What does he see next?", "A green heron.").prompt
        assert dsh.archived(fork, 4)[2:] == ["What does he see next?", "A green heron."]
        assert dsh.engine.sessions.status(fork).pending == 2
        assert [memory.text for memory in claims(dsh.engine, session=fork)] == ["The knight has a map"]
        recalled = dsh.call(fork, "Remind me.", SEARCH, query="knight map horse walrus heron")
        assert "finds a map" in recalled
        assert "heron" in recalled
        assert "his horse" not in recalled
        assert "purple" not in recalled
        assert "green" not in dsh.call("tale", "Remind me.", SEARCH, query="heron")

        dsh.command("tale", "/suzu-memory-off")
        private = dsh.fork("tale")
        assert SEARCH not in dsh.say(private, "And here?").tools

        dsh.engine.config.set({"automaticMaintenance": False})
        dsh.engine.sessions.configure(fork, {"compaction.enabled": True, "compaction.thresholdRatio": 0.05})
        dsh.model.aside = lambda request: Say("A short note.")
        for _ in range(2):
            dsh.say(fork, "and so on, " * 11_000)
        assert "A short note." in dsh.say(fork, "Go on.").text

        dsh.command("tale", "/suzu-memory-on")
        assert SEARCH not in dsh.say(private, "Still between us?").tools
        assert not dsh.engine.sessions.status(private).stored
        dsh.say("tale", "Send a scout.", Call("subagent", {"description": "scout", "prompt": "Scout the marsh."}))
        scout = until(lambda: next((turn for turn in dsh.model.turns if "Scout the marsh." in turn.newest), None))
        assert SEARCH not in scout.tools
        assert len(dsh.engine.sessions.in_dsh()) == 3
        assert "Scout the marsh." not in dsh.archived("tale", 10)
        assert dsh.engine.capture.health().problems == ()


def test_a_regenerated_reply_keeps_its_persona_and_tools_while_the_library_is_copied(tmp_path):
    with Dsh(tmp_path, "web") as dsh:
        dsh.install().start()
        dsh.engine.sessions.enable("tale")
        dsh.engine.sessions.configure("tale", {"personaMode": "custom", "persona": "You are a bard."})
        dsh.say("tale", "The knight finds a map.", "Good.")
        with dsh.engine.store.folder.locked("custody"):  # The copy waits for this.
            fork = dsh.fork("tale")
            request = dsh.say(fork, "And then?", "A heron.")
            assert dsh.engine.capture.health().problems == ()
        assert "You are a bard." in request.prompt
        assert SEARCH in request.tools
        assert "finds a map" in dsh.call(fork, "Remind me.", SEARCH, query="knight map")
        assert dsh.archived(fork, 6)[:5] == ["The knight finds a map.", "Good.", "And then?", "A heron.", "Remind me."]
        dsh.engine.sessions.disable(fork)
        assert "bard" not in dsh.say(fork, "Off now.").prompt
        assert not dsh.engine.sessions.get(fork).enabled


def test_the_bundle_finds_suzu_on_the_path_and_takes_settings_from_its_row(tmp_path):
    with Dsh(tmp_path) as dsh:
        subprocess.run([DSH, "--profile", "sdk", "--dump-default-config"], env=dsh.env, check=True, capture_output=True)
        # What `dsh plugin add` does, without needing pnpm.
        shutil.copytree(bundled("plugin-shim"), dsh.folder / "node_modules" / "dsh-suzu-shim")
        package = json.loads((dsh.folder / "package.json").read_bytes())
        package["dsh"]["profile"]["bundles"].append("dsh-suzu-shim")
        (dsh.folder / "package.json").write_text(json.dumps(package), encoding="utf-8")
        row = "- id: suzu-memory\n  config:\n    dataRoot: ~/我的 记忆\n    userName: !!js \"'L' + 'in'\"\n"
        (dsh.folder / "cordis.patch.yml").write_text(row, encoding="utf-8")
        dsh.data = tmp_path / "我的 记忆"
        dsh.suzu("enable", "s")
        dsh.start()
        until(dsh.engine.capture.serving)
        dsh.say("s", "Hello.", "Hi.")
        assert dsh.archived("s", 2) == ["Hello.", "Hi."]
        assert dsh.suzu("config", "get", "userName").stdout == "Lin\n"
        assert "FAIL" not in dsh.suzu("doctor").stdout
