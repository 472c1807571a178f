"""The snapshot's cost to a turn, in time and in tokens, and the tools."""

import json
import random
from datetime import timedelta

from benchmarks import corpus
from benchmarks.harness import SESSION, Result, once_ms, p95, times_ms
from suzu_engine.engine import Engine
from suzu_engine.host import tools
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message
from suzu_engine.text.size import estimate_tokens

TURNS = 100


class Chat:
    """Goes on where the generated chat ends, with the model storing a memory on every fifth turn."""

    def __init__(self, data, language):
        self.now = corpus.END
        self.engine = Engine(data, clock=lambda: self.now)
        self.engine.sessions.enable(SESSION)
        self.engine.sessions.configure(SESSION, {"companionTools": True, "profileTools": True})
        self.language, self.rng = language, random.Random(5)
        self.added, self.hook_ms, self.remember_ms, self.whole = [], [], [], 0

    def turn(self, number):
        self.now += timedelta(minutes=2)
        text = corpus.sentence(self.rng, self.language, self.rng.randint(6, 24))
        self.hook_ms.append(once_ms(lambda: self.inject(text)))
        self.whole += self.engine.companion.snapshot(SESSION, text).tokens
        reply = corpus.sentence(self.rng, self.language, 30)
        self.engine.store.library(SESSION).view(Archive).append(
            Message(session=SESSION, id=f"{role}{number}", role=role, time=self.now, text=said, order=10**9 + number)
            for role, said in (("user", text), ("assistant", reply))
        )
        if number % 5 == 0:
            self.remember_ms.append(
                once_ms(lambda: self.tool("memory_remember", summary=text[:60], source_excerpt=text[:30]))
            )

    def inject(self, text):
        if injection := self.engine.companion.inject(SESSION, text, [added.receipt for added in self.added]):
            self.added.append(injection)

    def tool(self, name, **arguments):
        return tools.call(self.engine, SESSION, name, arguments)


def measure(bench):
    for language in corpus.LANGUAGES:
        data = bench.copy()
        chat = Chat(data, language)
        with chat.engine as engine:
            warm = once_ms(lambda: engine.companion.warm(SESSION))
            for number in range(TURNS):
                chat.turn(number)
            tokens = [estimate_tokens(added.text) for added in chat.added]
            yield Result(f"Snapshot for a turn, p95, {language}", "Python", p95(chat.hook_ms))
            yield Result(f"First snapshot, {language}", "Python", tokens[0], "tokens")
            yield Result(f"Added over {TURNS} turns, {language}", "Python", sum(tokens), "tokens")
            yield Result(f"Added over {TURNS} turns, {language}", "a whole snapshot each turn", chat.whole, "tokens")
            if language == corpus.LANGUAGES[-1]:
                yield Result("Building the snapshot's views", "Python", warm)
                yield from _tools(chat)
    yield bench.command("Snapshot preview", data, "snapshot", "--session", SESSION, "hello", repeat=1)
    yield bench.command("Profile", data, "profile", "show", "--session", SESSION, repeat=1)
    yield bench.command("Attach a new chat", data, "attach", "--session", "new", "--to", SESSION, repeat=1)


def _tools(chat):
    default = tools.offered(chat.engine, "default")
    schema = [{"name": tool.name, "description": tool.description, "input_schema": tool.parameters} for tool in default]
    yield Result("Schema of the default tools", "Python", estimate_tokens(json.dumps(schema)), "tokens")
    yield Result("memory_remember, p95", "Python", p95(chat.remember_ms))
    for name in ("memory_status", "get_session_memory"):
        yield Result(f"{name}, p95", "Python", p95(times_ms(chat.tool, [name] * 20)))
    doomed = [memory.id for memory in chat.engine.memories.find(SESSION)[:10]]
    yield Result(
        "memory_forget, p95",
        "Python",
        p95(times_ms(lambda key: chat.tool("memory_forget", id=key, mode="delete"), doomed)),
    )
