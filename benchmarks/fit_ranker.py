"""Fit the ranker's weights on labelled chats, and check them by cross-validation.

    python -m benchmarks.fit_ranker --encoder NAME|DIR [--data DIR] [--write] FILE...

The loss is a softmax over each question's candidates. Every chat is scored, through real packing, by weights that
were fitted without it. The status is a logistic fit of answerable against never-discussed questions, to which
never_discussed.json and en-assistant.jsonl add; the ranker never sees those.
Sessions already in `--data` are used as they are.
"""

import json
import tempfile
from collections import Counter, defaultdict
from functools import partial
from importlib import resources
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import numpy as np

from benchmarks import labelled
from suzu_engine.recall.layout import Shown
from suzu_engine.recall.question import Speakers
from suzu_engine.recall.ranking import rank
from suzu_engine.recall.search import Request, Search
from suzu_engine.recall.status import signs
from suzu_engine.text.tokens import is_chinese

FOLDS = 5
PENALTY = 0.002
STATUS_CHAT = Path(__file__).with_name("en-assistant.jsonl")
CAUTION = {True: 2.2, False: 1.1}
"""How much worse it is to claim a memory that is not there than to doubt one that is, by whether the chat is Chinese.

Set so that each language doubts two thirds of what was never discussed, and is sure of 60% of what was.
"""


class Example(NamedTuple):
    chat: labelled.Chat
    question: dict
    search: Search
    fold: int


def examples_of(engine, chats):
    added = json.loads(Path(__file__).with_name("never_discussed.json").read_bytes())
    for number, chat in enumerate(chats):
        engine.vectors.build(chat.session)
        library, settings = engine.store.library(chat.session), engine.store.settings()
        names = cycle(sorted(library.view(Speakers).names().values()))
        unasked = [{"question": text.format(next(names)), "evidence": []} for text in added.get(chat.source, ())]
        for question in chat.questions + unasked:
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


def fit_status(examples, weights):
    """Each file counts the same, and within it the two kinds of question count the same, but for CAUTION."""
    examples = [example for example in examples if len(example.search.candidates.positions)]
    groups = [(example.chat.source, bool(example.question["evidence"])) for example in examples]
    sizes = Counter(groups)
    chats = {example.chat.source: example.chat for example in examples}
    chinese = {source: is_chinese("".join(chat.texts.values())) for source, chat in chats.items()}
    costs = {(source, real): 1 if real else CAUTION[chinese[source]] for source, real in sizes}
    shares = np.array([costs[group] / sizes[group] * ((group[0], False) in sizes) for group in groups])
    found = [signs(search.features, rank(search.features, weights), search.matcher) for _, _, search, _ in examples]
    table = np.array([list(row.values()) for row in found], float)
    discussed = np.array([real for _, real in groups])
    odds = np.zeros(table.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-table @ odds))
        gradient = table.T @ (shares * (chances - discussed)) + PENALTY * odds
        hessian = (table.T * shares * chances * (1 - chances)) @ table + PENALTY * np.eye(len(odds))
        odds -= np.linalg.solve(hessian, gradient)
    for group in sorted(sizes):
        sure = mean((table @ odds > 0)[[other == group for other in groups]].tolist())
        click.echo(
            f"status: {group[0]}, {sizes[group]} {'answerable' if group[1] else 'never discussed'}: {sure:.0%} sure"
        )
    return {name: round(weight, 2) for name, weight in zip(found[0], odds.tolist(), strict=True)}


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
                every = list(examples_of(engine, labelled.load(engine, [*files, STATUS_CHAT], scratch)))
                examples = [one for one in every if one.question["evidence"] and one.chat.source != STATUS_CHAT.stem]
                names = sorted({name for example in examples for name in example.search.features})
                fitted[mode] = fit(examples, names)
                click.echo(f"{mode}: evidence recall when held out, %: {cross_validate(examples, names)}")
                if not model:
                    fitted["status"] = fit_status(every, fitted[mode])
    text = json.dumps(fitted, indent=2, sort_keys=True) + "\n"
    if write:
        Path(str(resources.files("suzu_engine.recall") / "weights.json")).write_text(text, "ascii")
    else:
        click.echo(text)


if __name__ == "__main__":
    main()
