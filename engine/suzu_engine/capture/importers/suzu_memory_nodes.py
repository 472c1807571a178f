"""The Suzu Memory plugin's nodes, edges and entities, as memories."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date, tzinfo
from typing import Any, get_args

from msgspec.structs import replace

from suzu_engine.capture.importers.chats import Card, Chat, Citation, text_of
from suzu_engine.capture.importers.dates import read_days, read_time
from suzu_engine.capture.importers.identity import card_id
from suzu_engine.knowledge.memory import (
    ASSISTANT,
    CATEGORIES,
    USER,
    Basis,
    EntityType,
    Link,
    Memory,
    Phase,
    Relation,
    World,
    named_id,
)

Row = dict[str, Any]
Tables = Callable[[str], Iterable[Row]]

RETIRED = "drafts, and memories that had been withdrawn"

_CONTAINERS = ("episode", "topic", "topic_or_episode")
_RELATIONS: dict[str, Relation] = {
    "supersedes": "supersedes",
    "completes": "supersedes",
    "cancels": "supersedes",
    "corrects": "corrects",
    "contradicts": "contradicts",
    "causes": "causes",
    "reason_for": "causes",
    "condition_for": "related",
    "scoped_exception_to": "related",
    "established_from": "related",
    "part_of_episode": "in_topic",
    "supports_topic": "in_topic",
}
_PHASES: dict[object, Phase] = {
    "paused": "paused",
    "interrupted": "paused",
    "completed": "completed",
    "cancelled": "cancelled",
    "ended": "superseded",
    "retired": "superseded",
}
_WORLDS: dict[object, World] = {"hypothetical": "hypothetical", "fictional": "roleplay", "roleplay": "roleplay"}
_BASES: dict[object, Basis] = {"observed": "observed", "inferred": "observed", "manual": "manual"}
_SUBJECTS = {"user": USER, "shared": USER, "agent": ASSISTANT}


def add_cards(chat: Chat, tables: Tables, turn_of_source: Mapping[str, str], zone: tzinfo | None) -> None:
    rows = [row for row in tables("memory_nodes") if row["kind"] != "utterance"]
    nodes = {row["id"]: row for row in rows if _counts(row)}
    chat.skipped[RETIRED] += len(rows) - len(nodes)
    ids = {key: _id(chat, row) for key, row in nodes.items()}
    bindings = list(tables("actor_entity_bindings"))
    names = {row["actor_key"]: row.get("display_name") for row in bindings}
    speakers = {row["entity_id"] for row in bindings if row["actor_role"] in _SUBJECTS}
    entities = {row["id"]: _entity(row) for row in tables("entities") if row["id"] not in speakers}

    links: defaultdict[str, list[Link]] = defaultdict(list)
    corrected = set()
    for edge in tables("memory_edges"):
        if edge["relation"] in _RELATIONS and edge["to_memory_id"] in ids:
            links[edge["from_memory_id"]].append(Link(_RELATIONS[edge["relation"]], ids[edge["to_memory_id"]]))
            if edge["relation"] == "corrects":
                corrected.add(edge["to_memory_id"])
    for row in tables("memory_entities"):
        if entity := entities.get(row["entity_id"]):
            links[row["memory_id"]].append(Link("about", entity.id))
    citations = _citations(tables, turn_of_source)

    chat.cards += map(Card, entities.values())
    for key, row in nodes.items():
        if row["kind"] in _CONTAINERS:
            # An episode here is a sitting of the chat. The plugin's are themes, and so become topics.
            chat.cards.append(Card(Memory(id=ids[key], kind="topic", title=_title(row), text=row["content"])))
        else:
            start, end = _period(row, zone)
            memory = _claim(ids[key], row, names, key in corrected)
            memory = replace(memory, start=start, end=end, links=tuple(dict.fromkeys(links[key])))
            chat.cards.append(Card(memory, tuple(citations[key]), memory.by_user))


def _counts(row: Row) -> bool:
    """A state that awaited review there was stored as archived, and yet was in use."""
    notes = row["metadata"]
    if notes.get("stateAnalysisDraft") or notes.get("eventSourceErased") or row["status"] == "deleted":
        return False
    return row["status"] != "archived" or (row.get("layer") == "provisional" and notes.get("provisional", True))


def _id(chat: Chat, row: Row) -> str:
    return named_id("topic", _title(row)) if row["kind"] in _CONTAINERS else card_id(chat.origin, row["id"])


def _title(row: Row) -> str:
    return text_of(row.get("title"), "title") or text_of(row["content"], "content")[:40]


def _entity(row: Row) -> Memory:
    name = text_of(row["canonical_name"], "canonical_name")
    return Memory(
        id=named_id("entity", name),
        kind="entity",
        title=name,
        text="",
        entity_type=row["kind"]
        if row["kind"] in get_args(EntityType)
        else "person"
        if row["kind"] == "agent"
        else None,
        aliases=tuple(map(str, json.loads(row.get("aliases_json") or "[]"))),
    )


def _citations(tables: Tables, turn_of_source: Mapping[str, str]) -> defaultdict[str, list[Citation]]:
    """Sources are linked directly, or through the node that stands for an utterance."""
    citations: defaultdict[str, list[Citation]] = defaultdict(list)
    for row in tables("memory_sources"):
        if turn := turn_of_source.get(row["source_id"]):
            against = str(row.get("relation")).startswith(("challeng", "oppos", "counter", "contradict"))
            citations[row["memory_id"]].append(Citation(turn, stance="against" if against else "for"))
    direct = {key: tuple(found) for key, found in citations.items()}
    for edge in tables("memory_edges"):
        if edge["relation"] in ("supported_by", "challenged_by"):
            for citation in direct.get(edge["to_memory_id"], ()):
                against = edge["relation"] == "challenged_by"
                citations[edge["from_memory_id"]].append(citation._replace(stance="against") if against else citation)
    return citations


def _claim(key: str, row: Row, names: Mapping[str, Any], corrected: bool) -> Memory:
    is_event = row["kind"] == "event"
    closed: Phase = "corrected" if corrected else "superseded"
    ends = _PHASES.get(None if is_event else row.get("state_phase"))
    subject = text_of(row.get("subject_key"), "subject_key")
    return Memory(
        id=key,
        kind="event" if is_event else "state",
        text=text_of(row["content"], "content"),
        title=text_of(row.get("title"), "title"),
        status="review" if row["status"] == "disputed" else "live",
        concern="conflict" if row["status"] == "disputed" else None,
        category=row["state_family"] if row.get("state_family") in CATEGORIES and not is_event else None,
        subject=_SUBJECTS.get(row.get("subject_role") or "user") or str(names.get(subject) or subject or "other"),
        slot="" if is_event else _slot(row),
        phase=closed if row["status"] == "superseded" and ends in (None, "paused") else ends or "current",
        basis=_BASES.get(row.get("evidence_mode"), "said"),
        world=_WORLDS.get(row.get("reality"), "real"),
        learned=read_time(row.get("known_at") or row.get("recorded_at")),
        by_user=row.get("evidence_mode") == "manual",
    )


def _period(row: Row, zone: tzinfo | None) -> tuple[date | None, date | None]:
    first, last = row.get("valid_from"), row.get("valid_to")
    if row["kind"] == "event":
        first = row.get("event_start") or row.get("event_date")
        last = row.get("event_end") or first
    return read_days(first, zone)[0], read_days(last, zone)[1]


def _slot(row: Row) -> str:
    """What was inferred, or holds in one scope only, stood beside the reported state and did not succeed it."""
    if not row.get("canonical_key"):
        return ""
    layer, scope = row.get("representation_layer"), str(row.get("state_scope_key") or "")
    parts = (
        row["canonical_key"],
        layer if layer in ("inferred", "established") else "",
        scope[6:14] if scope.startswith("scope:") else "",
    )
    return " ".join(filter(None, parts))
