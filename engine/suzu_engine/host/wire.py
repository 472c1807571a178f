"""JSON lines to and from the shim. Either side may ask, and may withdraw what it asked."""

import itertools
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any

from suzu_engine.errors import Cancelled, SuzuError, describe

PROTOCOL = 1

Handler = Callable[[str, dict[str, Any], threading.Event], Any]
"""Given the operation, its arguments, and an event that is set if the shim stops waiting."""


def take_stdio() -> tuple[IO[bytes], IO[bytes]]:
    """The pipes to the shim, as bytes and out of every library's reach.

    A stray print would break the protocol, and on Windows loading a DLL hangs while a thread reads descriptor 0.
    """
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    return incoming, outgoing


class Wire:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._asked: dict[int, Future[Any]] = {}
        self._answering: dict[int, threading.Event] = {}

    def tell(self, operation: str, **arguments: Any) -> None:
        self._send({"op": operation, "args": arguments})

    def ask(self, operation: str, seconds: float, abandoned: threading.Event, **arguments: Any) -> Any:
        """The shim's answer. Raises TimeoutError, Cancelled once `abandoned` is set, or SuzuError with its refusal."""
        number, deadline = next(self._ids), time.monotonic() + seconds
        answer = self._asked[number] = Future()
        try:
            self._send({"id": number, "op": operation, "args": arguments})
            while not abandoned.is_set():
                try:
                    return answer.result(0.1)
                except TimeoutError:
                    if time.monotonic() > deadline:
                        raise
            raise Cancelled("Stopped. What was finished is kept.")
        finally:
            del self._asked[number]
            if not answer.done():
                self._send({"cancel": number})

    def listen(self, handle: Handler) -> None:
        """Until the shim closes the pipe. Each request has a thread, so that none waits for another."""
        for line in self._incoming:
            try:
                message = dict(json.loads(line))
            except (ValueError, TypeError, RecursionError):
                print("suzu serve: a line on stdin is not a JSON object, and was ignored.", file=sys.stderr)
                continue
            if "op" in message:
                withdrawn = threading.Event()
                if "id" in message:
                    self._answering[message["id"]] = withdrawn
                threading.Thread(target=self._answer, args=(handle, message, withdrawn), daemon=True).start()
            elif event := self._answering.get(message.get("cancel", 0)):
                event.set()
            elif answer := self._asked.get(message.get("re", 0)):
                if "error" in message:
                    answer.set_exception(SuzuError(message["error"]))
                else:
                    answer.set_result(message.get("value"))

    def _answer(self, handle: Handler, request: dict[str, Any], withdrawn: threading.Event) -> None:
        try:
            reply = {"value": handle(request["op"], request.get("args", {}), withdrawn)}
        except Exception as error:  # noqa: BLE001 - the shim is told, and the chat goes on
            reply = {"error": describe(error)}
        if "id" in request:
            self._answering.pop(request["id"], None)
            self._send({"re": request["id"], **reply})

    def _send(self, message: dict[str, Any]) -> None:
        line = json.dumps(message).encode() + b"\n"
        with self._writing, suppress(OSError):  # The shim is gone, which `listen` is about to see.
            self._outgoing.write(line)
            self._outgoing.flush()
