"""Maintenance's own work around a model that answers at once."""

import json
import re
import statistics
import time
from contextlib import suppress
from itertools import pairwise

from benchmarks.harness import SESSION, Result, once_ms, p95, times_ms
from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled
from suzu_engine.models.chat import Reply

BATCHES = 6
CLAIMS = 40


class Quoting:
    """Quotes the start of each of the first messages, half of them as states that succeed one another."""

    def complete(self, request, abandoned):
        lines = re.findall(r'^(\d+) [^"]*(".*")$', request.user, re.MULTILINE)[::2][:CLAIMS]
        memories = [
            {"text": text[:80], "q": [[int(number), text[:30]]], "about": [text[:4]], "topic": text[:2]}
            | ({"state": f"habit/slot {index}"} if index % 2 else {})
            for index, (number, quoted) in enumerate(lines)
            if (text := json.loads(quoted))
        ]
        return Reply(json.dumps({"memories": memories}))


def measure(bench):
    data = bench.copy()
    with Engine(data) as engine:
        # A second session of the same library has a backlog, beside the prepared memories.
        engine.config.set({"dailyTokenLimit": 0})
        engine.companion.attach("backlog", SESSION)
        engine.history.import_chats(_head(bench), "backlog")
        maintenance = engine.maintenance
        maintenance.lend(lambda session: Quoting())
        engine.recall.warm("backlog")
        maintenance.status("backlog")
        yield Result("Maintenance status, p95", "Python", p95(times_ms(maintenance.status, ["backlog"] * 20)))
        yield Result("Maintenance estimate", "Python", once_ms(lambda: maintenance.estimate("backlog")))
        yield bench.command("Maintenance estimate", data, "maintain", "--session", "backlog", "--estimate")
        engine.sessions.enable(SESSION)
        maintenance.run_due()
        yield Result("Look for due maintenance", "Python", once_ms(maintenance.run_due))

        moments = {}

        def progress(done, total):
            moments.setdefault(done, time.perf_counter())
            if len(moments) > BATCHES:
                raise Cancelled("Enough batches.")

        with suppress(Cancelled):
            maintenance.run("backlog", progress)
        batch = statistics.median(later - earlier for earlier, later in pairwise(moments.values()))
        yield Result("One batch, without the model's time", "Python", 1000 * batch)


def _head(bench):
    path = bench.scratch() / "backlog.jsonl"
    with bench.chat_file.open("rb") as file:
        path.write_bytes(b"".join(file.readline() for _ in range(5000)))
    return path
