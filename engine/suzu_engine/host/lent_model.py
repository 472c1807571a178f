"""DSH's model, lent through the shim, so that Suzu needs no key of its own."""

import threading
from typing import Any, Literal

from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.host.wire import Wire
from suzu_engine.models.chat import Reply, Request, Usage
from suzu_engine.models.http import Failure, ServiceError, classify
from suzu_engine.text.cleaning import clean
from suzu_engine.text.display import one_line

_SERVICE = "DSH's model"
_FINISHES: dict[str, Literal["stop", "length"]] = {"stop": "stop", "max-tokens": "length"}
_CODES: dict[str, Failure] = {
    "CONTEXT_WINDOW_EXCEEDED": "size",
    "QUOTA": "balance",
    "ACCOUNT_QUOTA": "balance",
    "AUTH": "key",
    "INVALID_CREDENTIAL": "key",
    "MISSING_CREDENTIAL": "key",
    "NO_ADAPTER": "request",
}


class LentModel:
    def __init__(self, wire: Wire, route: tuple[str, str] = ("", ""), job: int = 0) -> None:
        """`route` is a provider and a model; DSH's defaults fill in blanks. A compaction's `job` has its own."""
        self._wire = wire
        self._target = {"route": route, "job": job}

    def complete(self, request: Request, abandoned: threading.Event) -> Reply:
        return self._call(
            request.seconds, abandoned, system=request.system, user=request.user, maxTokens=request.max_tokens
        )

    def replay(self, instruction: str, max_tokens: int, seconds: float, abandoned: threading.Event) -> Reply:
        """DSH's own compaction request with this instruction last, so that the provider's cache serves the rest."""
        return self._call(seconds, abandoned, instruction=instruction, maxTokens=max_tokens)

    def _call(self, seconds: float, abandoned: threading.Event, **request: Any) -> Reply:
        try:
            answer = self._wire.ask("model", seconds, abandoned, **self._target, **request)
        except TimeoutError:
            raise ServiceError("timeout", _SERVICE, f"{seconds:g} s") from None
        except Cancelled:
            return Reply("", "interrupted")
        except SuzuError as error:
            raise ServiceError("request", _SERVICE, str(error)) from None
        failure = answer.get("failure")
        if failure and failure.get("code") != "EMPTY_RESPONSE":
            raise _refusal(failure)
        used = answer.get("usage")
        usage = used and Usage(used["inputTokens"], used.get("cacheReadTokens", 0), used["outputTokens"])
        return Reply(answer["text"], _FINISHES.get(answer["finish"], "interrupted"), usage)


def _refusal(failure: dict[str, Any]) -> ServiceError:
    code, status, message = failure.get("code", ""), failure.get("status", 0), failure.get("message", "")
    kind = _CODES.get(code) or (classify(status, message) if status else "network")
    # A refused key is often quoted back in part.
    detail = code if kind == "key" else one_line(clean(message), 200)
    return ServiceError(kind, _SERVICE, detail, status=status)
