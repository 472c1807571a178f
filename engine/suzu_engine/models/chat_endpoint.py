"""A chat model behind an OpenAI-compatible endpoint."""

import threading
from typing import Any, Literal

import msgspec

from suzu_engine.models.chat import Reply, Request, Usage
from suzu_engine.models.http import ServiceError, endpoint, post_json

# Servers differ in which of these they accept. One that refuses a parameter names it.
_OPTIONAL = ("thinking", "response_format", "temperature")
_FINISHES: dict[str | None, Literal["stop", "length", "filtered"]] = {
    None: "stop",
    "stop": "stop",
    "length": "length",
    "content_filter": "filtered",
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


class EndpointModel:
    def __init__(self, base_url: str, model: str, key: str) -> None:
        self._url = endpoint(base_url, "chat/completions")
        self._model = model
        self._key = key
        self._refused: set[str] = set()

    def complete(self, request: Request, abandoned: threading.Event) -> Reply:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        shape = {"response_format": {"type": "json_object"}} if request.wants_json else {}
        completion = self.post({"messages": messages, "max_tokens": request.max_tokens, **shape}, request.seconds)
        choice = completion.choices[0]
        content = choice.message.get("content")
        finish = "filtered" if choice.message.get("refusal") else _FINISHES.get(choice.finish_reason)
        return Reply(content if isinstance(content, str) else "", finish or "interrupted", completion.counted)

    def post(self, fields: dict[str, Any], seconds: float) -> Completion:
        """One completion with at least one choice. A parameter that the server refuses, free of charge, is dropped."""
        payload = {"model": self._model, "temperature": 0, "thinking": {"type": "disabled"}, **fields}
        if "max_tokens" in self._refused and "max_tokens" in payload:
            payload["max_completion_tokens"] = payload["max_tokens"]
        payload = {name: value for name, value in payload.items() if name not in self._refused}
        try:
            answer = post_json(self._url, payload, key=self._key, seconds=seconds)
        except ServiceError as error:
            refused = {name for name in _OPTIONAL if name in str(error)}
            if "max_completion_tokens" in str(error):
                refused.add("max_tokens")
            if error.kind != "request" or not refused & payload.keys():
                raise
            self._refused |= refused
            return self.post(fields, seconds)
        try:
            completion = msgspec.convert(answer, Completion, strict=False)
        except msgspec.ValidationError:
            completion = Completion([])
        if not completion.choices:
            raise ServiceError("reply", "The model endpoint", "no chat completion in it")
        return completion
