"""Fit the ranker's weights on labelled chats, and check them by cross-validation.

    python -m benchmarks.fit_ranker --encoder NAME|DIR [--data DIR] [--write] FILE...

The loss is a softmax over each question's candidates. Every chat is scored, through real packing, by weights that
were fitted without it. Sessions already in `--data` are used as they are.
"""

import json
import tempfile
from collections import Counter, defaultdict
from functools import partial
from importlib import resources
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import numpy as np

from benchmarks import labelled
from suzu_engine.recall.layout import Shown
from suzu_engine.recall.search import Request, Search

FOLDS = 5
PENALTY = 0.002


class Example(NamedTuple):
    chat: labelled.Chat
    question: dict
    search: Search
    fold: int


def examples_of(engine, chats):
    for number, chat in enumerate(chats):
        engine.vectors.build(chat.session)
        library, settings = engine.store.library(chat.session), engine.store.settings()
        for question in chat.questions:
            if question["evidence"]:
                request = Request(question["question"], (), chat.now, labelled.BUDGET, 0)
                search = Search(library, settings, request, partial(engine.vectors.similar, chat.session))
                yield Example(chat, question, search, number % FOLDS)


def fit(examples, names):
    """Newton's method. A file counts by the square root of its size, so that the largest does not decide alone."""
    sizes = Counter(example.chat.source for example in examples)
    problems = []
    for chat, question, search, _ in examples:
        gold = np.isin(search.candidates.positions, [chat.positions[key] for key in question["evidence"]])
        if gold.any():
            features = np.array([search.features.get(name, np.zeros(len(gold))) for name in names], float).T
            problems.append((features, gold / len(question["evidence"]) / sizes[chat.source] ** 0.5))
    total = sum(target.sum() for _, target in problems)
    weights = np.zeros(len(names))
    for step in range(16):
        gradient, hessian = total * PENALTY * weights, total * PENALTY * np.eye(len(names))
        for features, target in problems:
            scores = features @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = features - chances @ features
            gradient -= target @ centred
            hessian += target.sum() * (centred.T * chances) @ centred
        weights -= min(0.15 * (step + 1), 1) * np.linalg.solve(hessian, gradient)  # Full steps overshoot at first.
    return {name: round(weight, 2) for name, weight in zip(names, weights.tolist(), strict=True)}


def cross_validate(examples, names):
    shares = defaultdict(list)
    for fold in range(FOLDS):
        weights = fit([example for example in examples if example.fold != fold], names)
        for chat, question, search, _ in (example for example in examples if example.fold == fold):
            result = search.result(Shown(), weights)
            shares[chat.source].append(chat.recall(question, result.text))
    return {source: round(100 * mean(values), 1) for source, values in shares.items()}


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--encoder", required=True, help="The local encoder for the weights with meaning.")
@click.option("--data", type=click.Path(file_okay=False), help="A data folder to keep and reuse.")
@click.option("--write", is_flag=True, help="Replace the weights that Suzu uses.")
def main(files, encoder, data, write):
    fitted = {}
    with tempfile.TemporaryDirectory() as scratch:
        for mode, model in (("words", None), ("meaning", encoder)):
            with labelled.open_engine(data or Path(scratch, "data"), model) as engine:
                examples = list(examples_of(engine, labelled.load(engine, files, scratch)))
                names = sorted({name for example in examples for name in example.search.features})
                fitted[mode] = fit(examples, names)
                click.echo(f"{mode}: evidence recall when held out, %: {cross_validate(examples, names)}")
    text = json.dumps(fitted, indent=2, sort_keys=True) + "\n"
    if write:
        Path(str(resources.files("suzu_engine.recall") / "weights.json")).write_text(text, "ascii")
    else:
        click.echo(text)


if __name__ == "__main__":
    main()
