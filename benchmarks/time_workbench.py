"""The real `suzu-tui` on a pseudo-terminal of 200x50, with 200 sessions: from a key's bytes to the screen's."""

import statistics
import time
from datetime import datetime, timedelta
from itertools import cycle, islice

from benchmarks import corpus
from benchmarks.harness import SESSION, Result, p95
from benchmarks.terminal import terminal
from suzu_engine.engine import Engine
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message

SESSIONS = 200
UP, DOWN, RIGHT, LEFT, PAGE_UP, PAGE_DOWN = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[5~", "\x1b[6~"
# Each key changes the screen. By tab: its digit, and the keys to go round.
KEYS = {
    "Overview": ("1", ["\t", "\t", DOWN, UP, "\t", "\t"]),
    "Recall": ("2", [DOWN, DOWN, DOWN, UP, UP, UP]),
    "Graph": ("3", [DOWN, RIGHT, UP, LEFT]),
    "Review": ("4", [DOWN, DOWN, DOWN, UP, UP]),
    "Profile": ("5", [DOWN, DOWN, DOWN, UP, UP]),
    "Archive": ("6", [PAGE_UP, PAGE_UP, UP, UP, DOWN, PAGE_DOWN]),
    "Settings": ("7", [DOWN, DOWN, DOWN, UP, UP]),
}
IDLE_SECONDS = 11


def add_sessions(data):
    """Small ones, all older than the big one, which therefore opens first."""
    with Engine(data) as engine:
        for number in range(1, SESSIONS):
            session, said = f"small-{number}", corpus.messages(21, seed=number)
            engine.sessions.enable(session)
            engine.store.library(session).view(Archive).append(
                Message(
                    session=session,
                    id=message["id"],
                    role=message["role"],
                    text=message["text"],
                    time=datetime.fromisoformat(message["time"]) - timedelta(days=2000 + number),
                    order=order,
                )
                for order, message in enumerate(said)
            )
        engine.sessions.all()
        return engine.sessions.status(SESSION)


def measure(bench):
    data = bench.copy()
    big = add_sessions(data)
    starts = []
    for _ in range(3):
        start = time.perf_counter()
        with terminal("--data", data, "--lang", "en") as screen:
            starts.append((screen.until("Overview", start), screen.until("Backlog", start)))
    yield Result("First frame", "workbench", statistics.median(first for first, _ in starts))
    yield Result("Usable, with the Overview loaded", "workbench", statistics.median(usable for _, usable in starts))

    with terminal("--data", data, "--lang", "en") as screen:
        screen.until("Backlog")
        screen.rest()
        for name, (digit, keys) in KEYS.items():
            if name != "Overview":
                start = screen.send(digit)
                yield Result(f"{name} tab, first opened", "workbench", 1000 * (screen.rest() - start))
            if name == "Recall":
                screen.repaint("/")
                typed = [screen.repaint(letter) for letter in corpus.queries("zh", 1)[0] + corpus.queries("en", 1)[0]]
                yield Result("Recall tab, letter to repaint, p95", "workbench", p95(list(filter(None, typed))))
                screen.repaint("\r")
            times = [screen.repaint(key) for key in islice(cycle(keys), 36)]
            yield Result(f"{name} tab, key to repaint, p95", "workbench", p95(list(filter(None, times))))

        for name, opening, keys in (
            ("Review tab, accept or reject", "4", "ar"),
            ("Review tab, every memory", RIGHT, [DOWN, DOWN, PAGE_DOWN, UP, PAGE_UP]),
            ("Review tab, audit trail", RIGHT, [DOWN, DOWN, DOWN, UP]),
        ):
            screen.send(opening)
            screen.rest()
            presses = min(big.review, 36) if keys == "ar" else 36  # A small library's queue runs out.
            times = [screen.repaint(key) for key in islice(cycle(keys), presses)]
            yield Result(f"{name}, key to repaint, p95", "workbench", p95(list(filter(None, times))))

        times = [screen.repaint(digit) for digit in "1234567" * 4]
        yield Result("Change of tab, p95", "workbench", p95(times))
        for name, digit, marks in (
            ("Overview", "1", ("21 messages", f"{big.pending:,} message" if big.pending else "up to date")),
            ("Archive", "6", ("21 / 21", f"/ {big.messages:,}")),
        ):
            screen.repaint(digit)
            times = []
            for key, mark in islice(cycle(zip("}{", marks, strict=True)), 20):
                times.append(screen.until(mark, screen.send(key)))
                screen.drawn(0.05)
            yield Result(f"Change of session in the {name}, p95", "workbench", p95(times[2:]))

        screen.repaint("1")
        screen.rest()
        used = sum(screen.process.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        share = 100 * (sum(screen.process.cpu_times()[:2]) - used) / IDLE_SECONDS
        yield Result("Drawn while idle", "workbench", len(screen.read(0)), "bytes")
        yield Result("Idle", "workbench", share, "% of a core", screen.process.memory_info().rss / 2**20)
