"""The answer-then-judge benchmark's plumbing, against a scripted endpoint."""

import json

from click.testing import CliRunner

from benchmarks.answer_accuracy import JUDGE, main
from tests.maintenance.endpoint import completion, serving
from tests.maintenance.scripted import claim, reply_text


def scripted(body):
    first, last = body["messages"][0], body["messages"][-1]
    if "response_format" in body:
        return completion({"content": reply_text([claim("Keeps bees", "I keep bees")])})
    if first["content"] == JUDGE:
        case = json.loads(last["content"])
        return completion({"content": "CORRECT" if case["reference"] in case["answer"] else "WRONG"})
    if last["role"] == "tool":
        return completion({"content": last["content"]})
    function = {"name": "suzu_memory_search", "arguments": json.dumps({"query": last["content"]})}
    return completion({"tool_calls": [{"id": "1", "type": "function", "function": function}]}, "tool_calls")


def test_it_maintains_searches_judges_and_resumes_without_paying_again(tmp_path):
    chat = {
        "id": "c",
        "messages": [{"id": "1", "role": "user", "time": "2026-03-04T12:00:00", "text": "I keep bees"}],
        "questions": [
            {"question": "bees?", "answer": "keep bees", "category": 1, "evidence": ["1"]},
            {"question": "job?", "answer": "dentist", "category": 2, "evidence": ["1"]},
        ],
    }
    (tmp_path / "chats.jsonl").write_text(json.dumps(chat), encoding="utf-8")
    with serving(scripted) as server:
        args = [
            str(tmp_path / "chats.jsonl"),
            "--base-url",
            server.url,
            "--model",
            "m",
            "--keep",
            str(tmp_path / "kept"),
        ]
        for _ in range(2):
            total = CliRunner().invoke(main, args, catch_exceptions=False).output.splitlines()[-1]
            assert total.startswith("| All | 2 | 50.00% | 1.0 |") and total.endswith("| 200.0 | 40.0 |")
            assert len(server.bodies) == 1 + 2 * 3
