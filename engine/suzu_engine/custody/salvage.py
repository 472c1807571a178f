"""What can still be read from a damaged file."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from suzu_engine.custody.holdings import Logs
from suzu_engine.errors import Damaged
from suzu_engine.store.files import parse_document
from suzu_engine.store.forgotten import Forgotten, message_mark
from suzu_engine.store.log import decode

T = TypeVar("T")

_FIELD = re.compile(r'"(\w+)"\s*:\s*')
# Quotes inside a string are escaped, so these can only be the start of a record. Evidence has no `session`.
_RECORD = re.compile(rb'\{"position":\d+,"session":|\{"number":\d+,"time":')


def salvage_document(data: bytes, shape: type[T], name: str, **known: Any) -> tuple[T | None, bool]:
    """The document, and whether it was whole. If not, it has the sound fields that come before the damage."""
    with suppress(Damaged):
        return parse_document(data, shape, name), True
    fields: dict[str, Any] = dict(known)
    text, end = data.decode(errors="replace"), 0
    with suppress(ValueError, RecursionError):
        while found := _FIELD.search(text, end):
            value, end = json.JSONDecoder().raw_decode(text, found.end())
            with suppress(ValueError, msgspec.ValidationError):
                msgspec.convert({**fields, found[1]: value}, shape)
                fields[found[1]] = value
    try:
        return msgspec.convert(fields, shape), False
    except msgspec.ValidationError:
        return None, False


def salvage_records(raw: bytes, shape: type[T]) -> Iterator[T]:
    """The whole records in a damaged line. A damaged line break joins two good ones."""
    starts = [found.start() for found in _RECORD.finditer(raw)]
    for start, end in zip(starts, [*starts[1:], len(raw)], strict=False):
        if (record := decode(raw[start : raw.rfind(b"}", start, end) + 1], shape)) is not None:
            yield record


def forgotten_by(libraries: Iterable[Logs]) -> Forgotten:
    """The record of erased messages, made again from their tombstones."""
    marks = bytearray()
    for logs in libraries:
        for _, message in logs.messages():
            if message and message.erased and message.id:
                marks += message_mark(message.session, message.id)
    return Forgotten().plus(marks)
