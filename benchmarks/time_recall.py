"""Search beside bm25s and rank-bm25, which get the same texts, and each query as ready-made tokens."""

import statistics
import time

import bm25s
from rank_bm25 import BM25Okapi

from benchmarks import corpus
from benchmarks.harness import SESSION, Result, once_ms, p95, times_ms
from suzu_engine.engine import Engine
from suzu_engine.recall.index import WordIndex
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message
from suzu_engine.text.tokens import terms

_ROUNDS = 3
_RANK_BM25_MESSAGES = 100_000
"""Beyond this it needs gigabytes, and minutes for a few queries."""


def measure(bench):
    yield bench.command("Cold search", bench.data, "search", "--session", SESSION, "--json", corpus.queries("zh")[0])
    with Engine(bench.data) as engine:
        yield from _beside_peers(engine, bench.size)
    with Engine(bench.copy()) as engine:
        yield from _additions(engine)
    with Engine(bench.copy()) as engine:
        library = engine.store.library(SESSION)
        library.view(WordIndex).discard()
        yield Result("Rebuild the word index", "Python", once_ms(lambda: engine.recall.catch_up(SESSION)) / 1000, "s")


def _tokens(text):
    """Stems and pairs of Chinese characters. Leaving out Suzu's smaller pieces only makes the peers faster."""
    return [term for term in terms(text) if len(term) > 1 and not term.endswith("*")]


def _beside_peers(engine, size):
    vocabulary = {}
    documents = [
        [vocabulary.setdefault(term, len(vocabulary)) for term in _tokens(message.text)]
        for message in engine.store.library(SESSION).view(Archive).scan()
    ]
    peer = bm25s.BM25()
    peer.index(bm25s.tokenization.Tokenized(documents, vocabulary), show_progress=False)
    okapi = BM25Okapi(documents) if size <= _RANK_BM25_MESSAGES else None
    del documents
    engine.recall.warm(SESSION)

    for language in corpus.LANGUAGES:
        ours, theirs = [], []
        for seed in range(_ROUNDS):  # New queries each round, so that no cache answers them.
            for query in corpus.queries(language, 70 if size > _RANK_BM25_MESSAGES else 200, seed):
                tokens = _tokens(query)
                if not tokens:
                    continue
                start = time.perf_counter()
                engine.recall.search(SESSION, query, now=corpus.END)
                middle = time.perf_counter()
                peer.retrieve([tokens], k=10, show_progress=False)
                ours.append(1000 * (middle - start))
                theirs.append(1000 * (time.perf_counter() - middle))
        yield Result(f"Whole search, {language}, p50", "Python", statistics.median(ours))
        yield Result(f"Whole search, {language}, p95", "Python", p95(ours))
        yield Result(f"Bare query, {language}, p95", "bm25s", p95(theirs))
        yield Result(f"Whole search over bm25s's bare query, {language}, p95", "Python", p95(ours) / p95(theirs), "")
        if okapi:
            coded = [[vocabulary.get(term, -1) for term in _tokens(query)] for query in corpus.queries(language, 20)]
            yield Result(f"Bare query, {language}, p95", "rank-bm25", p95(times_ms(okapi.get_scores, coded)))


def _additions(engine):
    engine.recall.warm(SESSION)
    archive = engine.store.library(SESSION).view(Archive)

    def add(numbered):
        number, text = numbered
        archive.append([Message(session=SESSION, id=f"new{number}", time=corpus.END, text=text, order=number)])
        engine.recall.catch_up(SESSION)

    times = times_ms(add, enumerate(corpus.queries("zh", 50) + corpus.queries("en", 50)))
    yield Result("Add and index one message, p50", "Python", statistics.median(times))
    yield Result("Add and index one message, p95", "Python", p95(times))
