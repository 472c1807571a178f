"""Reading and changing settings by their public, dotted names."""

import difflib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from suzu_engine.errors import Conflict, SuzuError

S = TypeVar("S", bound=msgspec.Struct)

Kind = Literal["switch", "number", "text", "choice", "windows", "json"]
_SWITCH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


class Field(NamedTuple):
    key: str
    attributes: tuple[str, ...]
    kind: Kind
    description: str
    default: Any
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def value(self, settings: msgspec.Struct) -> Any:
        value: Any = settings
        for attribute in self.attributes:
            value = getattr(value, attribute)
        return msgspec.to_builtins(value)

    def format(self, value: Any) -> str:
        """A value as a person types it."""
        if self.kind == "windows":
            return ", ".join(f"{window['start']}-{window['end']}" for window in value)
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def parse(self, typed: Any) -> Any:
        if not isinstance(typed, str) or self.kind == "text":
            return typed
        text = typed.strip()
        if self.kind == "switch":
            return _SWITCH.get(text.lower(), text)
        if self.kind == "choice":
            return text.lower()
        if self.kind == "windows" and not text.startswith("["):
            spans = (
                span.partition("-") for span in text.replace("，", ",").replace("：", ":").split(",") if span.strip()
            )
            return [{"start": start.strip().zfill(5), "end": end.strip().zfill(5)} for start, _, end in spans]
        try:
            return json.loads(text)
        except ValueError:
            return text


@cache
def fields_of(shape: type[msgspec.Struct]) -> dict[str, Field]:
    """Every described field of a struct and of the structs inside it."""
    return {field.key: field for field in _walk(inspect.type_info(shape), "", ())}


def _walk(struct: Any, prefix: str, attributes: tuple[str, ...]) -> Iterator[Field]:
    for field in struct.fields:
        key, path = prefix + field.encode_name, (*attributes, field.name)
        if isinstance(field.type, inspect.StructType):
            yield from _walk(field.type, key + ".", path)
        elif isinstance(field.type, inspect.Metadata):
            inner: Any = field.type.type
            default = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
            description = (field.type.extra_json_schema or {})["description"]
            kind = _KINDS.get(type(inner), "json")
            limits = (inner.ge, inner.le) if kind == "number" else None
            yield Field(
                key, path, kind, description, msgspec.to_builtins(default), limits, getattr(inner, "values", ())
            )


_KINDS: dict[type, Kind] = {
    inspect.BoolType: "switch",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "text",
    inspect.LiteralType: "choice",
    inspect.VarTupleType: "windows",
}


def field_named(shape: type[msgspec.Struct], key: str) -> Field:
    fields = {name.lower(): field for name, field in fields_of(shape).items()}
    if key.lower() not in fields:
        close = difflib.get_close_matches(key, list(fields_of(shape)), n=1)
        hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(fields_of(shape))}."
        raise SuzuError(f"There is no setting {key!r}. {hint}")
    return fields[key.lower()]


def changed(current: S, values: Mapping[str, Any], base: S | None = None) -> S:
    """`current` with new values, typed or native. With the `base` that an editor began from, a clash is refused."""
    for key, typed in values.items():
        field = field_named(type(current), key)
        value = field.parse(typed)
        if base is not None and field.value(current) not in (field.value(base), value):
            raise Conflict(f"{field.key} was changed elsewhere meanwhile. Reload, then save again.")
        document = group = msgspec.to_builtins(current)
        *groups, name = field.key.split(".")
        for part in groups:
            group = group.setdefault(part, {})
        group[name] = value
        try:
            current = msgspec.convert(document, type(current))
        except msgspec.ValidationError as error:
            raise SuzuError(f"Bad value for {field.key}: {_expected(field, error)}. {field.description}") from None
    return current


def _expected(field: Field, error: Exception) -> str:
    cause = str(error).partition(" - at ")[0]
    if not cause.startswith(("Expected", "Invalid")):
        return cause
    if field.limits:
        return f"give a number from {field.limits[0]:,} to {field.limits[1]:,}"
    if field.kind in ("choice", "switch"):
        return f"give one of {', '.join(field.choices or ('true', 'false'))}"
    return "it does not have the right form" if "regex" in cause else cause
