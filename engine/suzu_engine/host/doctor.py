"""Checking each link from DSH to the archive, and saying how to mend it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from suzu_engine.capture.inbox import set_aside_folder
from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError, describe
from suzu_engine.host import install
from suzu_engine.store.files import make_folder
from suzu_engine.store.locations import Location, profiles
from suzu_engine.store.patch import BUNDLE, ROW, SHIM_FOLDER, bundles_of, layers, own_rows, read_patch, row_config

TESTED_DSH = "0.2"
_START_SECONDS = 60

Level = Literal["ok", "note", "fail"]
Findings = Iterator[tuple[Level, str]]


class Check(NamedTuple):
    link: str
    level: Level
    text: str


def examine(engine: Engine, location: Location) -> Iterator[Check]:
    checks: dict[str, Callable[[], Findings]] = {
        "DSH": lambda: _dsh(location),
        "shim": lambda: _shim(location),
        "engine": lambda: _engine(engine, location),
        "data": lambda: _data(engine),
        "inbox": lambda: _inbox(engine),
        "sessions": lambda: _sessions(engine),
        "search": lambda: _search(engine),
    }
    for link, check in checks.items():
        try:
            yield from (Check(link, level, text) for level, text in check())
        except (SuzuError, OSError, subprocess.SubprocessError) as error:
            yield Check(link, "fail", describe(error))


def _output(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_START_SECONDS,
    )


def _dsh(location: Location) -> Findings:
    home = location.dsh_home
    if home is None or not profiles(home):
        yield "fail", f"There is no DSH profile in {home}. Start DSH once, or set DSH_HOME to its home."
        return
    command = shutil.which("dsh")
    version = command and re.search(r"\d+\.\d+\.\S+", _output(command, "--version").stdout)
    if not version:
        yield "ok", f"Its home is {home}. No `dsh` on PATH tells its version; Suzu is made for {TESTED_DSH}."
    elif version[0].startswith(f"{TESTED_DSH}."):
        yield "ok", f"Version {version[0]}, with its home in {home}."
    else:
        yield "note", f"Version {version[0]}; Suzu is made for {TESTED_DSH}. If capture stops, upgrade the older one."


def _shim(location: Location) -> Findings:
    profile = location.profile
    if profile is None or not install.has_row(profile):
        yield "fail", "It is not in a DSH profile that keeps its memory here. Run `suzu install`."
        return
    rows = [row for path in layers(profile) for row in own_rows(path, read_patch(path))]
    if next((row["disabled"] for row in reversed(rows) if "disabled" in row), False):
        yield "fail", f"The {ROW} row of profile {profile.name} is disabled. Enable it in DSH or in its patch file."
    elif "dataRoot" not in row_config(profile) and any("dataRoot" in (row.get("config") or ()) for row in rows):
        fix = "Put all its settings in one row, or your memory stays out of sight."
        yield "fail", f"A later {ROW} row of profile {profile.name} replaces the one with dataRoot. {fix}"
    elif BUNDLE not in bundles_of(profile) and install.outdated(profile):
        yield "fail", "Its files are missing, or not those of this Suzu. Run `suzu install`, then restart DSH."
    else:
        yield "ok", f"It is in profile {profile.name}."


def _engine(engine: Engine, location: Location) -> Findings:
    health = engine.capture.health()
    yield from (("fail", problem) for problem in health.problems)
    if health.engine_running:
        yield "ok", "It is running inside DSH."
    elif location.profile and install.has_row(location.profile):
        yield _starts(location.profile)


def _starts(profile: Path) -> tuple[Level, str]:
    pointer = profile / SHIM_FOLDER / install.POINTER
    named = row_config(profile).get("python")
    fix = "Mend `python` in the patch row." if named else "Run `suzu install` from the environment that has Suzu."
    try:
        python = named or (json.loads(pointer.read_bytes())["python"] if pointer.exists() else None)
        command = (str(python), "-P", "-c", "import suzu_engine.host.serve") if python else ("suzu", "--version")
        started = _output(*command)
    except (OSError, ValueError, KeyError, TypeError) as error:
        return "fail", f"The shim cannot start it ({error}). {fix}"
    if started.returncode:
        cause = started.stderr.strip().rpartition("\n")[2]
        return "fail", f"It fails to start ({cause}). {fix}"
    return "ok", "It starts. DSH is not running it now; if DSH is running, restart it."


def _data(engine: Engine) -> Findings:
    folder = engine.store.folder
    if not engine.config.current().enabled:
        yield "note", "The master switch is off. Run `suzu config set enabled true`."
    for place in (folder.root, folder.inbox, folder.state):
        with tempfile.TemporaryFile(dir=make_folder(place), buffering=0) as file:
            file.write(bytes(4096))
    if os.name == "posix" and folder.root.stat().st_mode & 0o077:
        yield "fail", f"Other users can look into it. Run `chmod 700 {folder.root}`."
    else:
        yield "ok", f"{folder.root} is writable and private."


def _inbox(engine: Engine) -> Findings:
    failures: list[str] = []
    engine.capture.drain(failures.append)
    yield from (("fail", f"Messages cannot leave it. {failure}") for failure in dict.fromkeys(failures))
    if count := engine.capture.health().set_aside:
        place = set_aside_folder(engine.store.folder)
        yield (
            "note",
            f"Files that could not be read: {count}, in {place}. Backfill covers them, so you may delete them.",
        )
    elif not failures:
        yield "ok", "Nothing is stuck in it."


def _sessions(engine: Engine) -> Findings:
    statuses = engine.sessions.all()
    on = [status for status in statuses if status.enabled]
    for status in statuses:
        if status.problem:
            yield "fail" if status.stored or not status.in_dsh else "note", f"{status.id}: {status.problem}"
        elif status.enabled and status.pending:
            work = engine.maintenance.status(status.id)
            if work.paused or work.stuck or work.held:
                yield "note" if work.held else "fail", f"{status.id}: {' '.join(str(work).split())}"
    if on:
        yield "ok", f"Memory is on for {len(on)} of {len(statuses)}."
    else:
        yield "note", "Memory is on for none. Type /suzu-memory-on in a chat, or run `suzu enable ID`."


def _search(engine: Engine) -> Findings:
    status = engine.vectors.status()
    yield "note" if status.state == "words" else "ok", status.summary
