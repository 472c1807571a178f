"""The real DSH in a scratch home, with its telemetry off and only the model scripted."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
import zstandard
from deepseek_harness import DeepSeekHarness

from suzu_engine.engine import Engine
from tests.dsh.model import Call, Model, Say
from tests.support import SUZU

DSH = str(Path(sys.executable).with_name("dsh"))

# Every row that could reach beyond this machine.
_OUTWARD = [
    "plugin-package-inventory-deepseek",
    "session-log-deepseek",
    "session-telemetry-otel",
    "tool-web",
    "web-deepseek-api",
    "web-fetch-http",
    "web-search-deepseek",
]
_OUTWARD_IN_WEB = ["desktop-product-telemetry", "product-analytics"]


def until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Dsh:
    """`install()`, `start()`, then `say(session, text)`. As a context manager it stops everything on the way out."""

    def __init__(self, root, profile="sdk"):
        self.root, self.profile = Path(root), profile
        self.home, self.project = self.root / "home", self.root / "project"
        self.folder = self.home / "profiles" / profile
        self.data = self.folder / "suzu-memory"
        self.model = Model()
        self.pid = self._sdk = self._web = self._engine = None
        self._token = secrets.token_hex(8)
        (self.project / ".git").mkdir(parents=True, exist_ok=True)  # DSH looks for instructions up to here.
        self.env = {
            "PATH": os.pathsep.join([str(Path(DSH).parent), os.defpath]),
            "HOME": str(self.root),
            "TMPDIR": str(self.root),
            "DSH_HOME": str(self.home),
            "DSH_AGENTS_HOME": str(self.root / "agents"),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_BASE_URL": self.model.url,
            "DEEPSEEK_API_KEY": "scripted",
            "NO_PROXY": "127.0.0.1",
            "SUZU_MODELS": str(self.root / "models"),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.model.close()

    @property
    def engine(self):
        """A second process's view of the data, as the workbench has."""
        self._engine = self._engine or Engine(self.data, dsh_home=self.home)
        return self._engine

    def suzu(self, *args, check=True):
        command = [SUZU, "--profile", self.profile, *map(str, args)]
        done = subprocess.run(command, env=self.env, input="", capture_output=True, encoding="utf-8")
        assert not (check and done.returncode), done.stderr
        return done

    def install(self):
        self.suzu("install", "--no-encoder")
        return self

    def start(self, *rows, hook_ms=30_000, settings=None, wait=True):
        """`rows` are more patches. Hooks get a long deadline, so that a busy machine changes no result."""
        port = self.root / "port"
        port.unlink(missing_ok=True)
        config = {"portFile": str(port), "token": self._token}
        remote = {"id": "test-remote", "name": str(Path(__file__).with_name("remote.mjs")), "config": config}
        outward = _OUTWARD + (_OUTWARD_IN_WEB if self.profile == "web" else [])
        patches = [*({"id": row, "disabled": True} for row in outward), {"insert": [remote]}]
        installed = (self.folder / "suzu-shim").is_dir()
        if installed and hook_ms:
            patches.append({"id": "suzu-memory", "config": {"hookTimeoutMs": hook_ms, **(settings or {})}})
        patch = self.root / "test.patch.yml"
        patch.write_text(json.dumps([*patches, *rows]), encoding="utf-8")
        self._open = set()
        if self.profile == "web":
            serving = ["--no-open", "--host", "127.0.0.1", "--port", "0"]
            with (self.root / "web.log").open("wb") as log:
                command = [DSH, "--profile", "web", "--patch", patch, *serving]
                self._web = subprocess.Popen(
                    command, env=self.env, cwd=self.project, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
        else:
            self._sdk = DeepSeekHarness(
                dsh_home=str(self.home),
                cwd=str(self.project),
                patches=(str(patch),),
                env=self.env,
                model="deepseek-flash",
                initialize_timeout_seconds=120,
                shutdown_timeout_seconds=10,
            )
            self._sdk.start()
        until(port.exists, 120)
        self._port = int(port.read_text(encoding="utf-8"))
        until(lambda: self._remote("ready", web=self.profile == "web")["ready"])
        self.pid = self._remote("ready")["pid"]
        if installed and wait:
            until(self.engine.capture.serving)
        return self

    def stop(self):
        if self._sdk:
            self._sdk.close()
        if self._web:
            self._web.terminate()
            self._web.wait(60)
        self.pid = self._sdk = self._web = None

    def engines(self):
        """The processes that this DSH has started as its engine."""
        found = []
        for child in psutil.Process(self.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [child] if "serve" in child.cmdline() else []
        return found

    def say(self, session, text, *steps):
        """One whole turn, in which the model takes these steps. Returns the turn's last request."""
        self.model.planned[:] = [Say(step) if isinstance(step, str) else step for step in steps]
        stored = session not in self._open and self.log_path(session)
        if self._web:
            if not stored and session not in self._open:
                self._remote("create", session=session, cwd=str(self.project))
            ending = self._remote("say", session=session, text=text)
        else:
            chat = self._sdk.resume_session(session) if stored else self._sdk.start_session(session)
            ending = chat.run(text).finish_reason
        self._open.add(session)
        assert ending == "completed", self.events(session)[-1]
        return self.model.turns[-1]

    def call(self, session, text, tool, **arguments):
        """A turn in which the model calls a tool. Returns what the tool told it."""
        return self.say(session, text, Call(tool, arguments)).tool_result

    def command(self, session, line, kind="success"):
        result = self._remote("command", session=session, line=line)
        assert result and result["kind"] == kind, result
        return result.get("text")

    def fork(self, session, at_seq=None):
        """Under `web` only."""
        fork = self._remote("fork", session=session, atSeq=at_seq)
        self._open.add(fork)
        return fork

    def log_path(self, session):
        return next(self.home.glob(f"sessions/*/{session}/session.v*.jsonl.zstd"), None)

    def events(self, session):
        """DSH's own log, without its header."""
        if self.pid and session in self._open:
            self._remote("flush", session=session)
        with zstandard.ZstdDecompressor().stream_reader(
            self.log_path(session).open("rb"), read_across_frames=True
        ) as f:
            return [json.loads(line) for line in f.read().splitlines()[1:]]

    def archived(self, session, count):
        """The session's texts in the chat's order, once there are this many."""
        until(lambda: self.engine.sessions.status(session).messages >= count)
        transcript = self.engine.transcript
        return [message.text for message in transcript.read(session, transcript.positions(session))]

    def _remote(self, action, **arguments):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=120)
        try:
            connection.request("POST", f"/{action}", json.dumps(arguments), {"Authorization": self._token})
            reply = json.load(connection.getresponse())
        finally:
            connection.close()
        assert "error" not in reply, reply["error"]
        return reply.get("value")
