"""Reading the model's reply. One that is not whole and well-formed is refused, never taken for "nothing to keep"."""

import json
import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.memory import World
from suzu_engine.text.cleaning import clean

Operation = Literal["same", "replaces", "corrects", "against", "done", "cancelled", "paused", "resumed"]
Text = Annotated[str, Meta(max_length=4000)]
Name = Annotated[str, Meta(max_length=200)]

_MOST_ITEMS = 2000
_MOST_STARTS = 20  # Prose before the object may hold braces of its own.
# Some chat templates write the opening tag themselves, so the reply has only the closing one.
_THINKING = re.compile(r"\A(?:\s*<(think|thinking)>.*?(</\1>|\Z)|.*?^</think>$)", re.DOTALL | re.MULTILINE)
_OBJECT = re.compile(r'\{\s*"(?:memories|entities|episodes|topics|skipped)"|(?:\A\s*|(?<=```json\n))\{\s*"')
_NO_OPERATION = ("new", "add", "none")


class BadReply(SuzuError):
    """Its message never holds any of the reply, since it is stored outside the library."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"The model's reply {fault}, so nothing was stored. Try again, or set another analysisModel.")


class Claim(msgspec.Struct, frozen=True):
    text: Text = ""
    quotes: Annotated[list[tuple[int, str]], Meta(max_length=100)] = msgspec.field(name="q", default_factory=list)
    who: Name = ""
    state: Name = ""
    when: Name = ""
    past: bool = False
    id: Name = ""
    op: Operation | None = None
    of: Name = ""
    because: Name = ""
    about: Annotated[list[Name], Meta(max_length=50)] | Name = []
    topic: Name = ""
    cues: list[Name] | Text = ""
    world: World = "real"
    observed: bool = False
    sensitive: bool = False
    requirement: bool = False

    def __post_init__(self) -> None:
        if not self.text.strip() and not (self.op and self.of):
            raise ValueError("a memory needs text, or op and of")


class Extraction(msgspec.Struct, frozen=True):
    memories: Annotated[list[Claim], Meta(max_length=_MOST_ITEMS)]
    entities: Annotated[list[Annotated[list[Name], Meta(min_length=1)]], Meta(max_length=_MOST_ITEMS)] = []
    episodes: list[tuple[Name, Name, Text]] = []
    topics: list[tuple[Name, Text]] = []
    skipped: dict[Name, list[int]] = {}


def parse_reply(text: str) -> Extraction:
    """The reply's one JSON object, which prose, a code fence or leading reasoning may surround."""
    text = _THINKING.sub("", text)
    if not text.strip():
        raise BadReply("was empty")
    found: list[Any] = []
    end = 0
    try:
        while len(found) < _MOST_STARTS and (start := _OBJECT.search(text, end)):
            fields, end = json.JSONDecoder(strict=False).raw_decode(text, text.index("{", start.start()))
            found.append(_tidied(fields))
    except (ValueError, RecursionError):
        raise BadReply("was cut off or was not valid JSON") from None
    if not found or any(fields != found[0] for fields in found):
        raise BadReply("did not hold one JSON object of memories")
    try:
        return msgspec.convert(_respelled(found[0]), Extraction, strict=False)
    except msgspec.ValidationError:
        raise BadReply("did not have the shape that was asked for") from None


def _respelled(reply: dict[str, Any]) -> dict[str, Any]:
    """Slips that leave no doubt about the meaning. At temperature 0, asking again would only repeat them."""
    reply = {name: value for name, value in reply.items() if value or name == "memories"}
    claims = reply.get("memories")
    for claim in claims if isinstance(claims, list) else ():
        if isinstance(claim, dict):
            for name in claim.keys() & {"op", "world"}:
                claim[name] = str(claim[name]).casefold().replace("-", "")
            if claim.get("op") in _NO_OPERATION:
                del claim["op"]
            if str(claim.get("state")).casefold() == "event":  # As KNOWN shows it.
                del claim["state"]
            claim["q"] = _pairs(claim.get("q", []))
    return reply


def _pairs(quotes: Any) -> Any:
    """One pair may lack its outer brackets, and a quote its number, which is only a hint."""
    match quotes:
        case str():
            return [[0, quotes]]
        case [int(), str()]:
            return [quotes]
        case list():
            return [[0, quote] if isinstance(quote, str) else quote for quote in quotes]
    return quotes


def _tidied(value: Any) -> Any:
    """Models write null or "" for a field that they were told to omit, and can write half an emoji."""
    if isinstance(value, dict):
        return {clean(name): _tidied(item) for name, item in value.items() if item not in (None, "")}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    return clean(value) if isinstance(value, str) else value
