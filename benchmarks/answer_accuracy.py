"""Accuracy and tokens when a model answers through the search tool, and a model judges the answer.

    python -m benchmarks.answer_accuracy FILE... --base-url URL --model NAME --key-env VARIABLE --keep FOLDER

FILE holds labelled chats (see benchmarks/labelled.py) whose questions have an "answer". Each chat is imported and
maintained, then each question is asked in an empty context with up to six searches. This calls a paid model many
times. With --keep, the memories and verdicts stay in FOLDER, and a stopped run goes on from where it was.
"""

import json
import re
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import click

from benchmarks import labelled
from suzu_engine.errors import SuzuError
from suzu_engine.host import tools
from suzu_engine.models.chat_endpoint import EndpointModel
from suzu_engine.models.http import ServiceError

TOOL = "suzu_memory_search"
MOST_SEARCHES = 6
SECONDS = 180
TRIES = 5

ANSWER = """\
You answer a question about earlier conversations that you cannot see. Search the memory first, and again in other \
words if that is not enough. Turn words such as "yesterday" into dates, using the date on which they were said. \
Reply with the answer alone, briefly, in the language of the question. If it was never discussed, say so. \
Today is {today}."""

JUDGE = """\
You mark an answer against a reference. It is correct if it conveys what the reference does, in any wording or \
length; dates are correct if they name the same day or period in any format. If the reference says that the matter \
was never discussed, only an answer that says so is correct. Reply with one word: CORRECT or WRONG."""


def complete(model, **fields):
    """The model's message and its usage, waiting out rate limits and outages."""
    attempt = 0
    while True:
        attempt += 1
        try:
            completion = model.post({"max_tokens": 1024, **fields}, SECONDS)
        except ServiceError as error:
            if not error.retryable or attempt == TRIES:
                raise
            time.sleep(error.retry_after or 2**attempt)
        else:
            return completion.choices[0].message, completion.counted


def answer(engine, model, chat, question, turn):
    tool = tools.TOOLS[TOOL]
    offer = {
        "type": "function",
        "function": {"name": TOOL, "description": tool.description, "parameters": tool.parameters},
    }
    messages = [
        {"role": "system", "content": ANSWER.format(today=chat.now.date())},
        {"role": "user", "content": question},
    ]
    usages, results = [], []
    while True:
        may_search = len(results) < MOST_SEARCHES
        message, usage = complete(model, messages=messages, tools=[offer], tool_choice="auto" if may_search else "none")
        usages.append(usage)
        if not (may_search and message.get("tool_calls")):
            break
        messages.append(message)
        for call in message["tool_calls"]:
            text = "No more searches."
            if len(results) < MOST_SEARCHES:
                results.append(text := search(engine, chat.session, call["function"]["arguments"], turn))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    counted = all(usages)
    return {
        "answer": message.get("content") or "",
        "searches": len(results),
        "characters": sum(map(len, results)),
        "input": sum(usage.input + usage.cached for usage in usages) if counted else None,
        "output": sum(usage.output for usage in usages) if counted else None,
    }


def search(engine, session, arguments, turn):
    try:
        return tools.call(engine, session, TOOL, json.loads(arguments), turn=turn)
    except (SuzuError, ValueError) as error:
        return f"Error: {error}"


def judge(model, question, given):
    """True, False, or None if the judge gave no verdict, which counts as wrong."""
    case = {"question": question["question"], "reference": question["answer"], "answer": given}
    messages = [{"role": "system", "content": JUDGE}, {"role": "user", "content": json.dumps(case, ensure_ascii=False)}]
    verdicts = set(
        re.findall(r"\b(CORRECT|WRONG)\b", (complete(model, messages=messages)[0].get("content") or "").upper())
    )
    return verdicts == {"CORRECT"} if len(verdicts) == 1 else None


def ask_all(engine, model, judging, chat, log, workers):
    """One row a question. Those already in the log are not paid for again."""
    done = {row["key"]: row for row in map(json.loads, log.read_bytes().splitlines())} if log.exists() else {}
    questions = {f"{chat.session}/{number}": question for number, question in enumerate(chat.questions)}

    def ask(key):
        question = questions[key]
        row = answer(engine, model, chat, question["question"], turn=key)
        verdict = judge(judging, question, row["answer"])
        return {"key": key, "category": str(question["category"]), "correct": verdict, **row}

    engine.store.clock = lambda: chat.now
    with ThreadPoolExecutor(workers) as pool, log.open("a", encoding="ascii") as file:
        for row in pool.map(ask, [key for key in questions if key not in done]):
            done[row["key"]] = row
            print(json.dumps(row), file=file, flush=True)
    return [done[key] for key in questions]


def table(rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row["category"]].append(row)
    yield "| Category | Questions | Accuracy | Searches | Characters returned | Input tokens | Output tokens |"
    yield "| --- | ---: | ---: | ---: | ---: | ---: | ---: |"
    for name, group in (*sorted(groups.items()), ("All", rows)):
        columns = [[row[field] for row in group] for field in ("searches", "characters", "input", "output")]
        means = ["not reported" if None in values else f"{mean(values):,.1f}" for values in columns]
        yield f"| {name} | {len(group)} | {mean(bool(row['correct']) for row in group):.2%} | {' | '.join(means)} |"
    if unjudged := sum(row["correct"] is None for row in rows):
        yield f"\n{unjudged} answers got no verdict, and count as wrong."


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--base-url", required=True, help="An OpenAI-compatible endpoint with tool calls.")
@click.option("--model", "name", required=True, help="Extracts and answers.")
@click.option("--judge-model", help="By default the same model.")
@click.option("--key-env", default="", help="The environment variable that holds the key.")
@click.option("--encoder", help="A local encoder; by default words only.")
@click.option("--budget", default=labelled.BUDGET, help="Characters of one search result.")
@click.option("--memories/--no-memories", default=True, help="Maintain each chat first, or search the archive alone.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path))
@click.option("--workers", default=4)
def main(files, base_url, name, judge_model, key_env, encoder, budget, memories, keep, workers):
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)) / ("maintained" if memories else "archive")
        with labelled.open_engine(folder, encoder) as engine:
            endpoint = {"analysisBaseUrl": base_url, "analysisModel": name, "analysisApiKeyEnv": key_env}
            engine.config.set({**endpoint, "dailyTokenLimit": 0, "recallMaximumCharacters": budget})
            model, judging = (
                EndpointModel(base_url, one, engine.store.api_key("analysis")) for one in (name, judge_model or name)
            )
            chats = list(labelled.load(engine, files, scratch))
            for chat in chats if memories else ():
                click.echo(f"{chat.session}: {engine.maintenance.run(chat.session)}")
                engine.vectors.build(chat.session)
            setup = re.sub(r"[^\w.-]+", "_", f"{name}-{judge_model or name}-{Path(encoder or 'words').name}-{budget}")
            log = folder.with_name(f"{folder.name}-{setup}.jsonl")
            rows = [row for chat in chats for row in ask_all(engine, model, judging, chat, log, workers)]
    click.echo("\n".join(table(rows)))


if __name__ == "__main__":
    main()
