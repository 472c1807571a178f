"""Opening a library's memories, the graph, and changing a memory or a setting."""

import statistics

from benchmarks.harness import SESSION, SUZU, Result, once_ms, run, times_ms
from suzu_engine.engine import Engine


def measure(bench):
    data = bench.copy()
    for outline in data.glob("cache/*/*/outline-*"):
        outline.unlink()
    with Engine(data) as engine:
        yield Result("Open a library's memories", "Python", once_ms(lambda: engine.memories.find(SESSION)))
        ids = [memory.id for memory in engine.memories.find(SESSION, kind="state")[:50]]
        edits = times_ms(lambda key: engine.memories.edit(SESSION, key, text="Corrected"), ids)
        yield Result("Edit a memory", "Python", statistics.median(edits))
        yield Result("Undo", "Python", statistics.median(times_ms(lambda _: engine.memories.undo(SESSION), ids)))
        yield Result("Build the graph, first time", "Python", once_ms(lambda: engine.graph.get(SESSION)))
    with Engine(data) as engine:
        yield Result("Open the graph", "Python", once_ms(lambda: engine.graph.get(SESSION)))
    helps = [run(SUZU, "--help") for _ in range(5)]
    yield Result("--help", "command line", statistics.median(done.ms for done in helps), "ms", helps[0].peak_mb)
    yield bench.command("Change a setting", data, "config", "set", "recallLimit", "5")
    yield bench.command("Remember", data, "remember", "--session", SESSION, "Keeps two tortoises")
    yield bench.command("Edit a memory", data, "memory", "edit", "--session", SESSION, ids[0], "Corrected again")
    yield bench.command("List what waits for review", data, "review", "list", "--session", SESSION)
