"""Each tool's arguments. One struct gives both the schema that the model reads and the check that DSH does not make."""

from functools import cache
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType

from suzu_engine.errors import SuzuError
from suzu_engine.text.display import one_line

Id = Annotated[str, Meta(max_length=100)]
Name = Annotated[str, Meta(max_length=200)]
Names = Annotated[tuple[Name, ...], Meta(max_length=16)]
Text = Annotated[str, Meta(max_length=65_536)]
"""What is stored is also held to `maxTextBytes`."""
Query = Annotated[str, Meta(min_length=1, max_length=2000)]
Reason = Annotated[str, Meta(max_length=1000)]


def _about(description: str) -> Meta:
    return Meta(description=description)


class Arguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Search(Arguments, frozen=True):
    query: Query
    limit: Annotated[int, Meta(ge=1, le=10)] | UnsetType = UNSET
    anchors: Annotated[tuple[Id, ...], Meta(max_length=3, description="Ids from a result, to follow up")] = ()


class Remember(Arguments, frozen=True):
    summary: Text
    source_excerpt: Annotated[str, Meta(max_length=2000, description="The user's exact words")] = ""
    id: Annotated[Id, _about("To update")] = ""
    fact_key: Annotated[Name, _about("Same key replaces")] = ""
    topic_id: Name = ""
    types: Names = ()
    places: Names = ()
    people: Names = ()
    objects: Names = ()
    topics: Names = ()
    occurred_start: Name = ""
    occurred_end: Name = ""
    occurred_precision: Name = ""
    pinned: bool | UnsetType = UNSET
    recall_only: bool | UnsetType = UNSET
    ongoing_until: Name | UnsetType = UNSET
    supersedes: Names = ()
    mention: bool = False
    about: Literal["user", "assistant"] | UnsetType = UNSET
    roleplay: bool | UnsetType = UNSET


class Forget(Arguments, frozen=True):
    id: Id
    mode: Literal["delete", "supersede", "recall_only", "unpin", "allow_normal"]
    superseded_by: Id = ""
    reason: Reason = ""


class Recall(Arguments, frozen=True):
    cue: Query
    limit: Annotated[int, Meta(ge=1, le=3)] = 3


class Continuity(Arguments, frozen=True):
    base_persona: Annotated[Text, _about("Who you lastingly are")] | UnsetType = UNSET
    current_state: Annotated[Text, _about("How things stand between you and the user")] | UnsetType = UNSET
    note: Annotated[Reason, _about("Why it changed")] = ""
    reset: Annotated[bool, _about("Clear both; only if the user asks")] = False


class Archive(Arguments, frozen=True):
    action: Literal["stats", "backfill", "purge"]
    session_id: Annotated[str, Meta(max_length=500, description="A chat that shares this memory")] = ""
    before: Annotated[Name, _about("Purge what was said before this ISO date or time")] = ""
    all: Annotated[bool, _about("Purge everything")] = False
    reason: Annotated[Reason, _about("For purge: what the user asked for")] = ""
    limit_per_session: Annotated[int, Meta(ge=1, description="Not needed: backfill takes all that is missing")] = 1


class Status(Arguments, frozen=True):
    top: Annotated[int, Meta(ge=1, le=20)] = 8


class UpdateProfile(Arguments, frozen=True):
    action: Literal[
        "set_user_profile",
        "upsert_item",
        "remove_item",
        "set_relationship",
        "clear_relationship",
        "remember_assistant_identity",
        "set_roleplay_preset",
        "clear_roleplay_preset",
    ]
    section: Literal["preferences", "assistantInstructions"] | UnsetType = UNSET
    category: Annotated[Name, _about("A card's subject; the card of the same category is replaced")] = ""
    text: Text = ""
    item_id: Id = ""
    confirmed: Annotated[Text, _about("What the user has said about their real self")] | UnsetType = UNSET
    inferred: Annotated[Text, _about("What you observe; never guess at anything sensitive")] | UnsetType = UNSET
    role: Text | UnsetType = UNSET
    mission: Text | UnsetType = UNSET
    guidance: Text | UnsetType = UNSET
    enabled: Annotated[bool, _about("Whether the role-play preset is in force")] = True


A = TypeVar("A", bound=Arguments)

# Every request pays for the schema, so limits that a model hardly ever meets are checked and not shown.
_SHOWN = ("type", "enum", "description", "minimum", "maximum", "items")


@cache
def schema_of(shape: type[Arguments]) -> dict[str, Any]:
    full = msgspec.json.schema(shape)["$defs"][shape.__name__]
    schema = {"type": "object", "properties": {name: _brief(field) for name, field in full["properties"].items()}}
    return schema | ({"required": full["required"]} if full["required"] else {})


def _brief(field: dict[str, Any]) -> dict[str, Any]:
    return {"type": "string"} | {
        key: _brief(field[key]) if key == "items" else field[key] for key in _SHOWN if key in field
    }


def parse(shape: type[A], arguments: object) -> A:
    """Null means left out, one string may stand for a list of one, and "3" for 3. Anything else is refused."""
    fields = schema_of(shape)["properties"]
    if isinstance(arguments, dict):
        arguments = {
            name: [value] if isinstance(value, str) and fields.get(name, {}).get("type") == "array" else value
            for name, value in arguments.items()
            if value is not None
        }
    try:
        return msgspec.convert({} if arguments is None else arguments, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = one_line(str(error).replace("$.", ""), 200)
        raise SuzuError(f"Bad arguments: {cause}. The parameters are: {', '.join(fields) or 'none'}.") from None
