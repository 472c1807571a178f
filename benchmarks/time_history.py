"""Import, export and the MCP server."""

import asyncio
import os
import time
from datetime import datetime
from itertools import count, islice

import orjson

from benchmarks import corpus
from benchmarks.harness import SESSION, SUZU, Result, once_ms, p95
from suzu_engine.engine import Engine

_LARGE_EXPORT_AT = 1_000_000
_LARGE_EXPORT_BYTES = 500_000_000


def measure(bench):
    yield from _imports(bench)
    for kind in ("jsonl", "markdown", "graphml"):
        arguments = "export", "--session", SESSION, "--format", kind
        yield bench.command(f"Export as {kind}", bench.data, *arguments, repeat=1)
    with Engine(bench.data) as engine:
        yield Result("Export as jsonl", "Python", once_ms(lambda: sum(map(len, engine.history.export(SESSION)))))
    yield from asyncio.run(_mcp(bench))


def _imports(bench):
    def imported(feature, source, data=None):
        data = data or _empty(bench)
        return bench.command(feature, data, "import", source, "--session", "new", "--yes", repeat=1)

    data = _empty(bench)
    yield imported("Import with the index", bench.chat_file, data)
    if bench.size >= _LARGE_EXPORT_AT:
        export = write_chatgpt(bench.scratch() / "conversations.json", size=_LARGE_EXPORT_BYTES)
        yield imported("Import a 500 MB ChatGPT export", export)
        return
    yield imported("Import again", bench.chat_file, data)
    export = write_chatgpt(bench.scratch() / "conversations.json", messages=bench.size)
    with Engine(data) as engine:
        yield Result("List a ChatGPT export's chats", "Python", once_ms(lambda: engine.history.survey(export)))


def _empty(bench):
    data = bench.scratch()
    bench.suzu(data, "config", "set", "embedding.localModel", "off")
    return data


def write_chatgpt(path, *, messages=10**9, size=10**12):
    """Conversations of 40 messages. With a size, replies are long and carry metadata, as in real exports."""
    lines = corpus.messages(min(messages, 3_000_000))
    with path.open("wb") as file:
        for number in count():
            mapping, parent = {}, None
            for index, line in enumerate(islice(lines, 40)):
                extra = islice(lines, 7) if line["role"] == "assistant" and messages == 10**9 else ()
                content = {"content_type": "text", "parts": [" ".join(each["text"] for each in (line, *extra))]}
                message = {
                    "author": {"role": line["role"], "name": None, "metadata": {}},
                    "create_time": datetime.fromisoformat(line["time"]).timestamp(),
                    "content": content,
                    "recipient": "all",
                    "metadata": {f"field_{field}": f"{number:032x}" for field in range(12)},
                }
                key = f"{number:024x}-{index:011x}"
                mapping[key], parent = {"id": key, "parent": parent, "children": [], "message": message}, key
            if not mapping or file.tell() >= size:
                break
            conversation = {
                "id": f"chat-{number}",
                "title": f"Chat {number}",
                "current_node": parent,
                "mapping": mapping,
            }
            file.write((b"," if number else b"[") + orjson.dumps(conversation))
        file.write(b"]")
    return path


async def _mcp(bench):
    from mcp import Client, StdioServerParameters

    arguments = ["--data", str(bench.data), "mcp", "--session", SESSION]
    queries = [query for language in corpus.LANGUAGES for query in corpus.queries(language, 50)]
    times, start = [], time.perf_counter()
    async with Client(StdioServerParameters(command=SUZU, args=arguments, env=dict(os.environ))) as client:
        for query in queries:
            result = await client.call_tool("suzu_memory_search", {"query": query})
            if result.is_error:
                raise RuntimeError(result.content[0].text)
            times.append(1000 * (time.perf_counter() - start))
            start = time.perf_counter()
    return [Result("Start and first search", "MCP", times[0]), Result("Search, p95", "MCP", p95(times[1:]))]
