"""An embeddings service on loopback. Texts that share words get close vectors, and each model has its own."""

import json
import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


def vector(model, text, dimensions):
    words = re.findall(r"\w+", text) or [text]
    seeds = (zlib.crc32(f"{model} {word}".encode()) for word in words)
    return sum(np.random.default_rng(seed).normal(size=dimensions) for seed in seeds).tolist()


class Service(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.keys = []
        self.dimensions = {}
        self.closing = threading.Event()
        self.respond = self.normal
        """Returns a status and a body: JSON, bytes, or an iterator of bytes."""

    def normal(self, request):
        size = request.get("dimensions") or self.dimensions.get(request["model"], 96)
        vectors = [vector(request["model"], text, size) for text in request["input"]]
        return 200, {"data": [{"index": index, "embedding": found} for index, found in enumerate(vectors)]}

    def texts(self):
        return [text for request in self.requests for text in request["input"]]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        status, body = self.server.respond(request)
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Retry-After", "7") if status == 429 else None
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@contextmanager
def embeddings_service():
    with Service() as service:
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            service.closing.set()
            service.shutdown()
