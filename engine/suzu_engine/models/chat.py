"""A chat model, whether DSH lends it or an endpoint serves it."""

import threading
from typing import Literal, NamedTuple, Protocol

import msgspec

Finish = Literal["stop", "length", "filtered", "interrupted"]


class Usage(msgspec.Struct, frozen=True, omit_defaults=True):
    """Tokens, as the provider counted them."""

    input: int = 0
    """Not counting `cached`."""
    cached: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.cached + self.output


class Request(NamedTuple):
    system: str
    user: str
    max_tokens: int
    seconds: float
    """The deadline of the whole call."""
    wants_json: bool = False


class Reply(NamedTuple):
    text: str
    """What the model said, without its reasoning."""
    finish: Finish = "stop"
    usage: Usage | None = None


class ChatModel(Protocol):
    def complete(self, request: Request, abandoned: threading.Event) -> Reply:
        """One call with thinking off, and no retry. It raises `models.http.ServiceError`.

        `abandoned` is set once nobody waits for the reply, so a model that can stop early should.
        """
