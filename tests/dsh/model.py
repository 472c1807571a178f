"""A scripted model on loopback, in the Messages protocol that DSH speaks. It tests plumbing, not quality."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REASONING = "private musings"


@dataclass
class Say:
    text: str
    stop: str = "end_turn"


@dataclass
class Call:
    name: str
    arguments: dict


@dataclass
class Refuse:
    status: int
    message: str = "scripted refusal"


class Request(dict):
    """A request's body, as the provider gets it."""

    @property
    def tools(self):
        return [tool["name"] for tool in self.get("tools", ())]

    @property
    def text(self):
        """All of its messages."""
        return "\n".join(_texts(self["messages"]))

    @property
    def newest(self):
        """What follows the last reply."""
        replies = [index for index, message in enumerate(self["messages"]) if message["role"] == "assistant"]
        return "\n".join(_texts(self["messages"][replies[-1] + 1 if replies else 0 :]))

    @property
    def prompt(self):
        """The system prompt that holds: DSH may append a new one to the messages."""
        appended = [message for message in self["messages"] if message["role"] == "system" and any(_texts(message))]
        return "\n".join(_texts(appended[-1] if appended else self.get("system", "")))

    @property
    def tool_result(self):
        blocks = (block for message in self["messages"] for block in message["content"])
        return "\n".join(_texts([block for block in blocks if block["type"] == "tool_result"][-1]))


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    else:
        yield from _texts(value.get("text") or value.get("content") or [])


class Model:
    """Chat turns take their steps from `planned`. Other calls, such as summaries, go to `aside(request)`."""

    def __init__(self):
        self.requests, self.turns, self.asides, self.planned = [], [], [], []
        self.aside = lambda request: Say("A short note.")
        model = self

        class Handler(BaseHTTPRequestHandler):
            disable_nagle_algorithm = True

            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                status, kind, content = _response(model._answer(Request(json.loads(body))), len(body) // 4)
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("content-type", kind)
                    self.end_headers()
                    self.wfile.write(content.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        self.requests.append(request)
        # A chat turn has tools, and DSH's own output cap. Summaries replay the tools with a smaller one.
        if request.tools and request["max_tokens"] > 65_536:
            self.turns.append(request)
            return self.planned.pop(0) if self.planned else Say(f"Reply {len(self.turns)}.")
        self.asides.append(request)
        return self.aside(request)


def _response(step, tokens):
    if isinstance(step, Refuse):
        return step.status, "application/json", json.dumps({"error": {"message": step.message}})
    blocks = [({"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": REASONING})]
    if isinstance(step, Call):
        opening = {"type": "tool_use", "id": f"call{tokens}", "name": step.name, "input": {}}
        blocks.append((opening, {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}))
    else:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}))
    events = [{"type": "message_start", "message": {"usage": {"input_tokens": tokens}}}]
    for index, (opening, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": opening},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": "tool_use" if isinstance(step, Call) else step.stop}
    events += [{"type": "message_delta", "delta": ending, "usage": {"output_tokens": 9}}, {"type": "message_stop"}]
    return 200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
