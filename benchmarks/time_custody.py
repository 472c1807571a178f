"""The archive's basic operations, and erasure, backup, restore and verification."""

import statistics

from benchmarks import corpus
from benchmarks.harness import SESSION, Result, once_ms, times_ms
from suzu_engine.engine import Engine
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message

PHRASE = "梅晶 plumquartz"


def measure(bench):
    data = bench.copy()
    with Engine(data) as engine:
        library = engine.store.library(SESSION)
        yield Result("Open the archive", "Python", once_ms(lambda: library.view(Archive).rows()))
        archive = library.view(Archive)
        yield Result("First sort of the timeline", "Python", once_ms(archive.timeline))

        def append(number):
            archive.append([Message(session=SESSION, id=f"new{number}", time=corpus.END, text=PHRASE, order=number)])
            archive.timeline()

        yield Result("Append a message, durably", "Python", statistics.median(times_ms(append, range(100))))

    backup = bench.scratch() / "backup.zip"
    yield bench.command("Verify", data, "verify", repeat=1)
    yield bench.command("Back up", data, "backup", backup, repeat=1)
    yield bench.command("Forget a phrase", data, "forget", "--session", SESSION, "--matching", PHRASE, "-y", repeat=1)
    yield bench.command("Forget a message", data, "forget", "--session", SESSION, "--id", "m2", "-y", repeat=1)
    yield bench.command("Restore", bench.scratch() / "data", "restore", backup, "-y", repeat=1)
