"""What the timing modules share. Each has `measure(bench)`, which yields Results for one size."""

import importlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import orjson
import psutil

from benchmarks import corpus
from suzu_engine.engine import Engine
from suzu_engine.knowledge.change import Change, Mark
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import CATEGORIES, Evidence, Link, Memory, named_id

SESSION = "big"
SUZU = str(Path(sys.executable).with_name("suzu"))


class Result(NamedTuple):
    feature: str
    interface: str
    """DSH, command line, workbench, MCP, Python, or a peer's name."""
    value: float
    unit: str = "ms"
    peak_mb: float | None = None


class Run(NamedTuple):
    ms: float
    peak_mb: float
    stdout: str


def times_ms(call, inputs):
    """How long `call` takes for each input."""
    times = []
    for item in inputs:
        start = time.perf_counter()
        call(item)
        times.append(1000 * (time.perf_counter() - start))
    return times


def once_ms(call):
    return times_ms(lambda _: call(), [None])[0]


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def run(*command, stdin=b""):
    """A whole process: its wall time and its peak resident memory, sampled every 5 ms."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdin=given, stdout=out, stderr=errors)
        while process.poll() is None:
            try:
                peak = max(peak, process.memory_info().rss)
            except psutil.NoSuchProcess:
                break
            time.sleep(0.005)
        ms = 1000 * (time.perf_counter() - start)
        out.seek(0)
        errors.seek(0)
        if process.wait():
            raise subprocess.SubprocessError(errors.read().decode())
        return Run(ms, peak / 2**20, out.read(2**24).decode(errors="replace"))


@dataclass
class Bench:
    size: int
    """Messages in session SESSION, which also has a fifth as many memories, 20,000 at the most."""
    folder: Path
    encoder: str | None = None
    """A local encoder to time as well. The prepared data folder has it off."""

    @cached_property
    def chat_file(self):
        path = self.folder / "chat.jsonl"
        if not path.exists():
            with path.open("wb") as file:
                file.writelines(orjson.dumps(message) + b"\n" for message in corpus.messages(self.size))
        return path

    @cached_property
    def data(self):
        """The prepared data folder. A module that changes much takes `copy()`."""
        data = self.folder / "data"
        if not (self.folder / "ready").exists():
            shutil.rmtree(data, ignore_errors=True)
            self.suzu(data, "config", "set", "embedding.localModel", "off")
            self.suzu(data, "config", "set", "timeZone", "Asia/Shanghai")
            self.suzu(data, "import", self.chat_file, "--session", SESSION, "--yes")
            with Engine(data) as engine:
                _add_memories(engine, self.size, min(self.size // 5, 20_000))
                engine.recall.search(SESSION, "warm")
                engine.sessions.status(SESSION)
            (self.folder / "ready").touch()
        return data

    def scratch(self):
        """An empty folder, removed when the module has run."""
        (self.folder / "scratch").mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self.folder / "scratch"))

    def copy(self):
        return Path(shutil.copytree(self.data, self.scratch() / "data"))

    def suzu(self, data, *args, stdin=b""):
        return run(SUZU, "--data", data, *args, stdin=stdin)

    def command(self, feature, data, *args, repeat=3):
        """The median of some runs of a `suzu` command."""
        runs = [self.suzu(data, *args) for _ in range(repeat)]
        return Result(
            feature, "command line", statistics.median(r.ms for r in runs), "ms", max(r.peak_mb for r in runs)
        )


def measure(area, bench):
    results = []
    for result in importlib.import_module(f"benchmarks.time_{area}").measure(bench):
        print(f"{bench.size:>9,}  {result.feature} ({result.interface}): {cell(result)}", file=sys.stderr)
        results.append(result)
    return results


def cell(result):
    if result is None:
        return ""
    value = f"{result.value:,.0f}" if result.value >= 100 else f"{result.value:.3g}"
    return f"{value} {result.unit}".strip() + (f", {result.peak_mb:,.0f} MB" if result.peak_mb else "")


def isolate(folder):
    """Keep the user's own DSH out of the measurements, and let modules be compiled once, as installed ones are."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["DSH_HOME"] = str(folder / "dsh-home")


def _add_memories(engine, messages, count):
    """Claims that quote the archive, linked to entities and topics; the first entity is a hub."""
    rng = random.Random(3)
    ledger = ledger_of(engine.store.library(SESSION))
    named = [
        Memory(id=named_id(kind, f"{name} {index}"), kind=kind, title=f"{name} {index}", text="", session=SESSION)
        for index in range(count // 20 + 2)
        for kind, name in [
            ("topic" if index % 3 == 2 else "entity", corpus.sentence(rng, corpus.LANGUAGES[index % 2], 1)[:-1])
        ]
    ]
    ledger.commit(Change(time=corpus.END, actor="model", action="extract", session=SESSION, put=tuple(named)))
    cited = engine.transcript.read(SESSION, sorted(rng.sample(range(0, messages, 2), count - len(named))))
    mark = 0
    for start in range(0, len(cited), 20):
        claims = []
        for message in cited[start : start + 20]:
            targets = {named[0] if rng.random() < 0.27 else rng.choice(named), rng.choice(named)}
            state = rng.random() < 0.5
            claims.append(
                Memory(
                    id=f"k{message.position:08x}",
                    kind="state" if state else "event",
                    text=message.text[:80],
                    session=SESSION,
                    status="review" if rng.random() < 0.01 else "live",
                    category=rng.choice(CATEGORIES) if state else None,
                    start=message.time.date(),
                    learned=message.time,
                    evidence=(Evidence(message.position, 0, message.text[:40]),),
                    links=tuple(Link("about" if to.kind == "entity" else "in_topic", to.id) for to in targets),
                )
            )
        end = claims[-1].evidence[0].position + 1
        moment = claims[-1].learned + timedelta(hours=1)
        ledger.commit(
            Change(
                time=moment, actor="model", action="extract", session=SESSION, put=tuple(claims), mark=Mark(mark, end)
            )
        )
        mark = end
