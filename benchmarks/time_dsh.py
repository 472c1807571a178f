"""Inside the real DSH, with a scripted model: what memory adds to a turn, capture, the tool, and upkeep."""

import itertools
import json
import random
import statistics
import subprocess
import time

import psutil

from benchmarks import corpus
from benchmarks.harness import SESSION, SUZU, Result, once_ms, p95
from suzu_engine.engine import Engine
from suzu_engine.host.install import install
from suzu_engine.store.store import OPEN_LIBRARIES
from tests.capture.logs import Log, drop, human, milliseconds, title
from tests.dsh.model import Call
from tests.dsh.rig import Dsh, until

TURNS = 100
SESSIONS = 200


def measure(bench):
    yield from _in_dsh(bench)
    yield from _status(bench)
    if bench.size <= 1000:  # These do not depend on the library's size.
        yield from _upkeep(bench)


def _sentences(seed):
    rng = random.Random(seed)
    return (corpus.sentence(rng, language, 8) for language in itertools.cycle(corpus.LANGUAGES))


def _in_dsh(bench):
    with Dsh(bench.scratch()) as dsh:
        dsh.data = bench.copy()
        install(dsh.folder, dsh.data)
        dsh.engine.config.set({"automaticMaintenance": False})
        dsh.engine.sessions.enable(SESSION)
        dsh.start(hook_ms=None)
        said = _sentences(1)
        for session in ("off", SESSION):
            dsh.say(session, next(said))
        yield Result("Prompt hooks, library cold", "DSH", _spans(dsh, SESSION, "turn/start", "step/start")[0])
        engine = psutil.Process(dsh.engines()[0].pid)
        until(lambda: engine.cpu_percent(0.5) < 5, 300)

        turns = {SESSION: [], "off": []}
        for text in itertools.islice(said, TURNS):
            for session, times in turns.items():
                times.append(once_ms(lambda session=session, text=text: dsh.say(session, text)))
                # Indexing that ran on into the next turn would be charged to the session that is off.
                until(lambda: not dsh.engine.capture.health().waiting)
                dsh.engine.recall.catch_up(SESSION)
                time.sleep(0.05)
        added = [on - off for on, off in zip(turns[SESSION], turns["off"], strict=True)]
        yield Result("Turn with memory off, median", "DSH", statistics.median(turns["off"]))
        yield Result("Added to a turn by memory, median", "DSH", statistics.median(added))
        yield Result("Added to a turn by memory, p95 on less p95 off", "DSH", p95(turns[SESSION]) - p95(turns["off"]))
        on, off = (_spans(dsh, session, "turn/start", "step/start")[1:] for session in turns)
        yield Result("Prompt hooks, median on less median off", "DSH", statistics.median(on) - statistics.median(off))
        yield Result("Prompt hooks, p95 on less median off", "DSH", p95(on) - statistics.median(off))

        for query in itertools.islice(said, 30):
            dsh.say(SESSION, "Look it up.", Call("suzu_memory_search", {"query": query}))
        calls = _spans(dsh, SESSION, "tool/call", "tool/result")
        yield Result("Search tool, median", "DSH", statistics.median(calls))
        yield Result("Search tool, p95", "DSH", p95(calls))

        yield Result("Event dropped to searchable, p95", "DSH", p95(list(_captures(dsh.engine))))
        time.sleep(3)
        engine.cpu_percent()
        time.sleep(10)
        yield Result("Idle engine", "DSH", engine.cpu_percent(), "% of a core", engine.memory_info().rss / 2**20)


def _spans(dsh, session, first, last):
    """Milliseconds from each event of one type to the next of another, by DSH's own log."""
    events = [event for event in dsh.events(session) if event["type"] in (first, last)]
    pairs = itertools.pairwise(events)
    return [end["time"] - start["time"] for start, end in pairs if (start["type"], end["type"]) == (first, last)]


def _event(text, number):
    event = human(text, seq=10**6 + number, time=milliseconds(number))
    event["data"]["id"] = f"dropped-{number}"
    return event


def _captures(reader):
    """The engine in DSH archives and indexes; this process only searches."""
    reader.recall.warm(SESSION)
    for number in range(40):
        word = f"quartz{number}plum"
        start = time.perf_counter()
        drop(reader, SESSION, _event(f"The word is {word}.", number))
        while word not in reader.recall.search(SESSION, word).text:
            time.sleep(0.005)
        yield 1000 * (time.perf_counter() - start)
        time.sleep(0.1)


def _status(bench):
    home = bench.scratch()
    data = home / "profiles" / "web" / "suzu-memory"
    data.parent.mkdir(parents=True)
    bench.copy().rename(data)
    said = _sentences(2)
    with Engine(data, dsh_home=home) as engine:
        for number in range(SESSIONS):
            Log(home, f"chat-{number}").add(title(next(said))).turns(*itertools.islice(said, 20))
            engine.sessions.enable(f"chat-{number}")
    bench.suzu(data, "status")
    yield bench.command(f"Status with {SESSIONS} DSH sessions", data, "status", repeat=5)
    yield bench.command("Switch a session off", data, "disable", SESSION)


def _upkeep(bench):
    """10,000 turns over 200 sessions, played to the engine as the shim would play them."""
    data, said = bench.scratch(), _sentences(3)
    command = [SUZU, "--data", data, "serve"]
    with Engine(data) as engine, psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as served:

        def ask(operation, **arguments):
            served.stdin.write(json.dumps({"id": 1, "op": operation, "args": arguments}).encode() + b"\n")
            served.stdin.flush()
            return json.loads(served.stdout.readline())["value"]

        engine.config.set({"automaticMaintenance": False, "embedding.localModel": "off"})
        ask("hello", version=1, profile="", config={})
        for turn in range(10_000):
            # Each session has two sittings of 25 turns, so every library is closed and opened again.
            session, text = f"chat-{turn // 25 % SESSIONS}", next(said)
            if turn % 25 == 0:
                engine.sessions.enable(session)
                ask("plan", session=session)
            ask("inject", session=session, text=text, receipts=[], first=False)
            drop(engine, session, _event(text, turn))
            if turn % 25 == 24:
                ask("tool", session=session, name="suzu_memory_search", given={"query": text}, turn=str(turn))
            if turn + 1 in (1000, 10_000):
                feature = f"Engine after {turn + 1:,} turns, {OPEN_LIBRARIES} of {SESSIONS} sessions open"
                yield Result(feature, "DSH", served.memory_info().rss / 2**20, "MB")
