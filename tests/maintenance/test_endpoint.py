"""`suzu maintain` against an OpenAI-compatible endpoint on loopback."""

import json
import subprocess
import threading

import pytest

from suzu_engine.errors import SuzuError
from tests.maintenance.endpoint import completion, serving
from tests.maintenance.scripted import claim, claims, reply_text
from tests.support import SUZU, chat, suzu

GOOD = completion({"content": reply_text([claim("Keeps bees", "I keep bees")])})


@pytest.fixture
def server(engine, monkeypatch):
    monkeypatch.setenv("TEST_MODEL_KEY", "key-for-tests")
    chat(engine, "s", "I keep bees", "Nice")
    with serving(lambda body: GOOD) as server:
        engine.config.set({"analysisBaseUrl": server.url, "analysisModel": "m", "analysisApiKeyEnv": "TEST_MODEL_KEY"})
        yield server


def run(engine, *args, **options):
    return suzu(engine.store.folder.root, "maintain", "--session", "s", *args, **options)


def test_the_cost_comes_first_and_nothing_is_sent_without_a_yes(engine, server):
    refused = run(engine, check=False)
    assert refused.returncode and "2 messages pending: 1 call" in refused.stderr and "--yes" in refused.stderr
    assert json.loads(run(engine, "--estimate", "--json").stdout)["batches"] == 1 and not server.bodies

    assert "1 new memory" in run(engine, "--yes").stdout
    (body,) = server.bodies
    assert (body["thinking"], body["max_tokens"], body["model"]) == ({"type": "disabled"}, 32_768, "m")
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert server.keys == ["Bearer key-for-tests"]
    assert json.loads(run(engine, "--status", "--json").stdout)["spentToday"] == 120


def test_thinking_that_uses_up_the_output_and_a_blank_reply_are_failures_on_the_bill(engine, server):
    answers = [completion({"content": None, "reasoning_content": "hm " * 99}, "length"), completion({"content": "   "})]
    server.answer = lambda body: answers.pop(0)
    with pytest.raises(SuzuError, match="was empty"):
        engine.maintenance.run("s")
    today = engine.maintenance.spend(1)[0]
    assert (today.calls, today.input, today.cached, today.output, today.estimated) == (2, 80, 120, 40, 0)
    assert engine.maintenance.status("s").pending == 2


def test_an_empty_balance_fails_in_one_line(engine, server):
    server.answer = lambda body: (402, {"error": {"message": "Insufficient Balance"}})
    failed = run(engine, "--yes", check=False)
    assert failed.returncode == 1 and "balance is empty" in failed.stderr.splitlines()[-1] and len(server.bodies) == 1
    assert "Paused" in run(engine, "--status").stdout


def test_parameters_that_a_server_refuses_are_dropped(engine, server):
    def strict(body):
        if "thinking" in body:
            return 400, {"error": {"message": "Unrecognized request argument supplied: thinking"}}
        if "max_tokens" in body:
            return 400, {"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'."}}
        return GOOD

    server.answer = strict
    assert engine.maintenance.run("s").memories == 1
    assert server.bodies[-1]["max_completion_tokens"] == 32_768


@pytest.mark.parametrize(
    "refusal",
    [
        (422, {"message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "thinking"]}]}}),
        (400, [{"error": {"message": 'Invalid JSON payload received. Unknown name "thinking"'}}]),
    ],
)
def test_thinking_is_dropped_however_the_refusal_is_laid_out(engine, server, refusal):
    server.answer = lambda body: refusal if "thinking" in body else GOOD
    assert "1 new memory" in run(engine, "--yes").stdout
    assert server.bodies[-1]["temperature"] == 0


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: 32768. This model supports at most 8192 completion tokens.",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "This model's maximum context length is 16000 tokens. However, you requested 34000 tokens.",
    ],
)
def test_an_output_cap_above_the_models_is_lowered(engine, server, message):
    server.answer = lambda body: (400, {"error": {"message": message}}) if body["max_tokens"] > 8192 else GOOD
    assert "1 new memory." in run(engine, "--yes").stdout
    assert server.bodies[-1]["max_tokens"] == 8192


def test_a_model_with_room_for_nothing_sets_nothing_aside(engine, server):
    server.answer = lambda body: (400, {"error": {"message": "The input is too long"}})
    assert "Lower analysisMaxTokens" in run(engine, "--yes", check=False).stderr
    status = engine.maintenance.status("s")
    assert (status.pending, status.set_aside, status.spent_today) == (2, 0, 0)


def test_other_servers_spellings_of_a_whole_reply(engine, server):
    parts = [
        {"type": "thinking", "thinking": []},
        {"type": "text", "text": GOOD[1]["choices"][0]["message"]["content"]},
    ]
    server.answer = lambda body: completion({"content": parts}, "eos")
    assert engine.maintenance.run("s").memories == 1


@pytest.mark.parametrize("status", [400, 401, 402, 429, 500])
def test_a_key_that_the_server_quotes_back_is_neither_shown_nor_stored(engine, server, status):
    server.answer = lambda body: (status, {"error": {"message": "Not with key-for-tests"}})
    failed = run(engine, "--yes", check=False)
    assert failed.returncode == 1 and f"HTTP {status}" in failed.stderr and "key-for-tests" not in failed.stderr
    files = (path for path in engine.store.folder.root.rglob("*") if path.is_file())
    assert not any(b"key-for-tests" in path.read_bytes() for path in files)
    assert engine.maintenance.status("s").pending == 2


def test_a_killed_run_leaves_its_call_on_record_and_no_job(engine, server):
    called, killed = threading.Event(), threading.Event()
    server.answer = lambda body: called.set() or (killed.wait(60) and GOOD)
    command = [SUZU, "--data", engine.store.folder.root, "maintain", "--session", "s", "--yes"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert called.wait(60)
        process.kill()
    killed.set()
    status = json.loads(run(engine, "--status", "--json").stdout)
    assert (status["job"], status["attempts"], status["pending"]) == (None, 1, 2) and status["spentToday"] > 32_768
    engine.maintenance.run("s")
    assert len(claims(engine)) == 1


def test_with_no_endpoint_and_no_dsh_it_says_what_to_do(engine):
    chat(engine, "s", "hello")
    failed = run(engine, "--yes", check=False)
    assert failed.returncode == 1 and "Start DSH" in failed.stderr and "analysisBaseUrl" in failed.stderr
