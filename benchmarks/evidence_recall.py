"""Evidence recall on labelled chats, beside bm25s: python -m benchmarks.evidence_recall [--encoder NAME|DIR] FILE...

It is the mean share of a question's evidence messages whose text stands in the result. It is not answer accuracy.
bm25s gets the same terms, and fills the budget in rank order, a line for each message.
"""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import bm25s
import click

from benchmarks import labelled
from suzu_engine.store.archive import Archive
from suzu_engine.text.tokens import terms


def peer_search(messages, budget):
    lines = [f"[{message.time and message.time.date()}] {message.speaker}: {message.text}" for message in messages]
    peer = bm25s.BM25()
    peer.index([terms(f"{one.speaker}: {one.text}") for one in messages], show_progress=False)

    def search(query):
        text = ""
        scores = peer.get_scores(terms(query) or [""])
        for index in (-scores).argsort(kind="stable"):
            if scores[index] > 0 and len(text) + len(lines[index]) < budget:
                text += lines[index] + "\n"
        return text

    return search


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--encoder", help="A local encoder; words only without it.")
@click.option("--budget", default=labelled.BUDGET, show_default=True)
@click.option("--data", type=click.Path(file_okay=False), help="A data folder to keep and reuse, as for fit_ranker.")
def main(files, encoder, budget, data):
    figures = defaultdict(lambda: defaultdict(list))
    with (
        tempfile.TemporaryDirectory() as scratch,
        labelled.open_engine(data or Path(scratch, "data"), encoder) as engine,
    ):
        for chat in labelled.load(engine, files, scratch):
            engine.vectors.build(chat.session)
            peer = peer_search(list(engine.store.library(chat.session).view(Archive).scan()), budget)
            row = figures[chat.source]
            for question in chat.questions:
                result = engine.recall.search(chat.session, question["question"], budget=budget, now=chat.now)
                if not question["evidence"]:
                    row["abstained"].append(result.status != "matched")
                    continue
                share = chat.recall(question, result.text)
                row["recall"].append(share)
                row["bm25s"].append(chat.recall(question, peer(question["question"])))
                row["matched"].append(result.status == "matched")
                row[f"[{question['category']}]"].append(share)
    for source, row in figures.items():
        click.echo("  ".join([source, *(f"{name} {100 * mean(values):.1f}" for name, values in row.items())]))


if __name__ == "__main__":
    main()
