"""Four processes write to one data folder while one after another is killed with SIGKILL. POSIX only.

    python -m benchmarks.kill_run --kills 1000

They capture, remember, maintain (with a scripted model), search, back up and erase. After each kill, everything that
was acknowledged must be there exactly once, nothing erased may be anywhere, and nothing may be half done.
"""

import argparse
import json
import multiprocessing
import os
import random
import secrets
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import Conflict
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.store.archive import Archive
from tests.custody.kit import drop, traces
from tests.maintenance.scripted import Scripted, claim, numbered

WRITERS = 4
KILLS_PER_FOLDER = 50
PARTS = ("capture", "custody", "maintenance", "memories", "recall", "sessions", "vectors")
SESSIONS = ("one", "two")
# Writers start at once from a process that has the imports and no locks. A plain fork would inherit the checker's.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["filelock", "suzu_engine.engine", *(f"suzu_engine.facade.{part}" for part in PARTS)])
WEIGHTS = {"capture": 10, "remember": 4, "maintain": 3, "search": 2, "erase": 2, "backup": 0.3}


class Diary:
    """What the writers began and finished, kept outside the data folder. One short write is never torn by a kill."""

    def __init__(self, path):
        self.path = path
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def note(self, *entry):
        os.write(self._descriptor, json.dumps([os.getpid(), *entry]).encode() + b"\n")

    def entries(self):
        return [json.loads(line) for line in self.path.read_bytes().split(b"\n")[:-1]]

    def tokens(self, what):
        return {entry[2] for entry in self.entries() if entry[1] == what}


def one_claim_each(request):
    return [claim(f"Said {text}", text, number) for number, text in enumerate(numbered(request), 1)]


def write(data, diary_path, seed):
    engine, diary, rng, mine = Engine(data), Diary(diary_path), random.Random(seed), []
    Scripted(engine, one_claim_each)
    while True:
        (job,), session = rng.choices(list(WEIGHTS), WEIGHTS.values()), rng.choice(SESSIONS)
        token = f"tok{secrets.randbelow(10**12):012}"
        diary.note("began", job)
        with suppress(Conflict):
            if job == "capture":
                drop(data, session, int(token[3:]), token)
                diary.note("captured", token)
                engine.capture.drain()
                mine.append((session, token))
            elif job == "remember":
                engine.memories.remember(session, token)
                diary.note("remembered", token)
                mine.append((session, token))
            elif job == "maintain":
                engine.maintenance.retry(session)
            elif job == "search":
                engine.recall.search(session, "said", by_model=True)
            elif job == "backup":
                engine.custody.backup(data / "backups/latest.zip")
            elif mine:
                session, token = mine.pop(rng.randrange(len(mine)))
                diary.note("erasing", token)
                engine.custody.forget(session, Target(matching=token))
                diary.note("erased", token)


def start(data, diary, rng):
    writer = PROCESSES.Process(target=write, args=(data, diary.path, rng.random()))
    writer.start()
    return writer


def kill(writer):
    writer.kill()
    writer.join()
    assert writer.exitcode == -signal.SIGKILL, "a writer failed by itself"


def check(data, diary):
    captured, remembered, erased = map(diary.tokens, ("captured", "remembered", "erased"))
    messages, by_hand = Counter(), Counter()
    with Engine(data) as engine:
        problems = [None]
        while problems:  # An erasure in between leaves events for the next drain.
            engine.capture.drain((problems := []).append)
        with engine.store.folder.locked("custody"):
            for session in SESSIONS:
                library = engine.store.library(session)
                ledger = ledger_of(library)
                said = list(library.view(Archive).scan())
                claims = [memory for memory in ledger.all() if memory.is_claim]
                messages.update(message.text for message in said)
                by_hand.update(memory.text for memory in claims if memory.basis == "manual")
                extracted = Counter(found.quote for memory in claims for found in memory.evidence)
                maintained = Counter(old.text for old in said if old.position < ledger.marks.get(session, 0))
                assert extracted == maintained, "a batch or an erasure is half done"
            assert not (found := erased and traces(data, *erased)), f"erased words remain in {found}"
        doubtful = diary.tokens("erasing")
        assert max((messages + by_hand).values(), default=1) == 1, "something is stored twice"
        assert captured - doubtful <= set(messages) and remembered - doubtful <= set(by_hand), "something is lost"
        for session in SESSIONS:  # The next append is what moves a torn line aside.
            with suppress(Conflict):
                engine.store.library(session).view(Archive).append([])
        assert not (findings := engine.custody.verify().findings), findings


def run_folder(kills, rng, tally):
    with tempfile.TemporaryDirectory(prefix="suzu-kills-") as folder:
        data, diary = Path(folder, "data"), Diary(Path(folder, "diary"))
        with Engine(data) as engine:
            engine.config.set({"embedding.localModel": "off", "dailyTokenLimit": 0})
            for session in SESSIONS:
                engine.sessions.enable(session)
        writers = [start(data, diary, rng) for _ in range(WRITERS)]
        try:
            for _ in range(kills):
                time.sleep(rng.uniform(0, 0.1))
                victim = writers.pop(rng.randrange(WRITERS))
                kill(victim)
                jobs = [entry[2] for entry in diary.entries() if entry[:2] == [victim.pid, "began"]]
                tally[f"kills during {jobs[-1] if jobs else 'start-up'}"] += 1
                check(data, diary)
                writers.append(start(data, diary, rng))
        finally:
            for writer in writers:
                writer.kill()
                writer.join()
        check(data, diary)
        tally.update({what: len(diary.tokens(what)) for what in ("captured", "remembered", "erased")})


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, tally = random.Random(options.seed), Counter()
    for done in range(0, options.kills, KILLS_PER_FOLDER):
        run_folder(kills := min(KILLS_PER_FOLDER, options.kills - done), rng, tally)
        print(f"{done + kills} kills, no fault", flush=True)
    for what, count in sorted(tally.items()):
        print(f"{count:>8,} {what}")


if __name__ == "__main__":
    main()
