"""Time expressions, and search by meaning if an encoder is given."""

import statistics
from itertools import islice

import numpy as np

from benchmarks import corpus
from benchmarks.harness import SESSION, Result, once_ms, p95, times_ms
from suzu_engine.engine import Engine
from suzu_engine.models.encoder import encoder_for
from suzu_engine.recall.vectors import message_key, space_of
from suzu_engine.text.times import find_periods

ENCODED = 1000


def measure(bench):
    texts = [message["text"] for message in islice(corpus.messages(bench.size), 5000)]
    times = times_ms(lambda text: find_periods(text, corpus.END), texts * 2)[len(texts) :]
    yield Result("Time expressions in a message, mean", "Python", 1000 * statistics.mean(times), "µs")
    if not bench.encoder:
        return
    data = bench.copy()
    with Engine(data) as engine:
        engine.config.set({"embedding.localModel": bench.encoder})
        yield Result("Load the encoder", "Python", once_ms(engine.vectors.test))
        encoder, vectors = encoder_for(engine.store), []
        spent = once_ms(lambda: vectors.extend(encoder.encode(texts[:ENCODED])))
        yield Result("Encode messages", "Python", 1000 * len(vectors) / spent, "a second")
        _fill(space_of(engine.store.library(SESSION), encoder), encoder, np.array(vectors))
        for language in corpus.LANGUAGES:
            queries = corpus.queries(language)
            engine.recall.search(SESSION, queries.pop())
            yield Result(f"Encode a query, {language}, p95", "Python", p95(times_ms(encoder.encode_query, queries)))
            times = times_ms(lambda query: engine.recall.search(SESSION, query), queries)
            yield Result(f"Search with the encoder, {language}, p95", "Python", p95(times))
        assert engine.vectors.status(SESSION).state == "ready"
    yield bench.command("Cold search with the encoder", data, "search", "--session", SESSION, queries[0])


def _fill(space, encoder, real):
    """Encoding a million messages would take hours, so the stored vectors are blends of real ones."""
    random = np.random.default_rng(1)
    positions, ids = space.missing()
    keys = [*map(message_key, positions.tolist()), *map(space.live().get, ids)]
    for start in range(0, len(keys), 20_000):
        chunk = keys[start : start + 20_000]
        first, second, third = (real[random.integers(len(real), size=len(chunk))] for _ in range(3))
        space.add(encoder, chunk, list(first + 0.7 * (second - third)))
