"""A chat model behind an OpenAI-compatible endpoint."""

import threading
from typing import Any, NamedTuple

import msgspec

from suzu_engine.models.chat import Finish, Reply, Request, Usage
from suzu_engine.models.http import ServiceError, endpoint, post_json

# Servers differ in which of these they accept. The least widely known comes first.
_OPTIONAL = ("thinking", "response_format", "temperature")
_LOWEST_CAP = 4096
# Servers have many words for an ordinary end (stop, eos, end_turn), so only the other ends are listed.
_FINISHES: dict[str, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "content_filter": "filtered",
    "sensitive": "filtered",
    "insufficient_system_resource": "interrupted",
    "network_error": "interrupted",
    "error": "interrupted",
    "abort": "interrupted",
    "aborted": "interrupted",
}


class _Details(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_cache_hit_tokens: int | None = None
    prompt_tokens_details: _Details | None = None


class _Choice(msgspec.Struct):
    message: dict[str, Any]
    finish_reason: str | None = None

    @property
    def text(self) -> str:
        """The content is a string, or a list of parts of which some may be reasoning."""
        content = self.message.get("content")
        parts = content if isinstance(content, list) else [{"text": content}]
        return "".join(part["text"] for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str))


class Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None

    @property
    def counted(self) -> Usage | None:
        if not (usage := self.usage) or not usage.prompt_tokens:
            return None
        details = usage.prompt_tokens_details or _Details()
        cached = max(0, min(usage.prompt_cache_hit_tokens or details.cached_tokens or 0, usage.prompt_tokens))
        return Usage(max(usage.prompt_tokens - cached, 0), cached, max(usage.completion_tokens or 0, 0))


class _Dialect(NamedTuple):
    """What a server's refusals have shown it to accept."""

    refused: frozenset[str] = frozenset()
    cap_name: str = "max_tokens"
    highest_cap: int | None = None

    def worded(self, fields: dict[str, Any]) -> dict[str, Any]:
        payload = {name: value for name, value in fields.items() if name not in self.refused}
        if cap := payload.pop("max_tokens", None):
            payload[self.cap_name] = min(cap, self.highest_cap or cap)
        return payload

    def after(self, error: ServiceError, payload: dict[str, Any]) -> "_Dialect | None":
        """What to try after a refusal, or None if no parameter can be the cause."""
        if error.status not in (400, 422) or error.kind not in ("request", "size"):
            return None
        said, optional = str(error), [name for name in _OPTIONAL if name in payload]
        if named := [name for name in optional if name in said]:
            return self._replace(refused=self.refused.union(named))
        if "max_completion_tokens" in said and "max_tokens" in payload:
            return self._replace(cap_name="max_completion_tokens")
        cap = payload.get(self.cap_name, 0)
        if error.kind == "size" or self.cap_name in said:
            return self._replace(highest_cap=max(cap // 2, _LOWEST_CAP)) if cap > _LOWEST_CAP else None
        # Not every server names the parameter where the message can be read.
        return self._replace(refused=self.refused.union(optional[:1])) if optional else None


class EndpointModel:
    def __init__(self, base_url: str, model: str, key: str) -> None:
        self._url = endpoint(base_url, "chat/completions")
        self._model = model
        self._key = key
        self._dialect = _Dialect()

    def complete(self, request: Request, abandoned: threading.Event) -> Reply:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        shape = {"response_format": {"type": "json_object"}} if request.wants_json else {}
        completion = self.post({"messages": messages, "max_tokens": request.max_tokens, **shape}, request.seconds)
        choice = completion.choices[0]
        finish = _FINISHES.get((choice.finish_reason or "").lower(), "stop")
        return Reply(choice.text, "filtered" if choice.message.get("refusal") else finish, completion.counted)

    def post(self, fields: dict[str, Any], seconds: float) -> Completion:
        """One completion with at least one choice."""
        fields = {"model": self._model, "temperature": 0, "thinking": {"type": "disabled"}, **fields}
        answer = self._accepted(fields, seconds, self._dialect)
        try:
            completion = msgspec.convert(answer, Completion, strict=False)
        except msgspec.ValidationError:
            completion = Completion([])
        if not completion.choices:
            raise ServiceError("reply", "The model endpoint", "no chat completion in it")
        return completion

    def _accepted(self, fields: dict[str, Any], seconds: float, dialect: _Dialect) -> Any:
        """A refusal is free of charge, so the parameters are adjusted until the server takes them."""
        payload = dialect.worded(fields)
        try:
            answer = post_json(self._url, payload, key=self._key, seconds=seconds)
        except ServiceError as error:
            if (adjusted := dialect.after(error, payload)) is None:
                raise
            return self._accepted(fields, seconds, adjusted)
        self._dialect = dialect
        return answer
