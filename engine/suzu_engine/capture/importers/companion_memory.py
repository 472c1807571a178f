"""The Companion Memory plugin's folder. Its memory was shared by all chats, so it becomes one session."""

from datetime import date, tzinfo
from typing import Any

from suzu_engine.capture.importers.chats import (
    SYSTEM,
    Card,
    Chat,
    Citation,
    Options,
    Unreadable,
    dsh_turn,
    keyword,
    shown,
    text_of,
)
from suzu_engine.capture.importers.dates import read_days, read_time
from suzu_engine.capture.importers.identity import card_id, fingerprint
from suzu_engine.knowledge.memory import CATEGORIES, EntityType, Link, Memory, name_key, named_id
from suzu_engine.knowledge.profile import Single, slot_for
from suzu_engine.knowledge.profile_edits import PART_FIELDS
from suzu_engine.store.messages import Role

NAME = "companion-memory"

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
_FACETS: dict[str, EntityType] = {"people": "person", "places": "place", "objects": "object"}
_CONTINUITY: dict[str, Single] = {"base_persona": "persona", "current_state": "situation"}


def add_row(chat: Chat, row: dict[str, Any], options: Options) -> None:
    """A line of `archive.jsonl`."""
    chat.session, chat.title = NAME, ""
    kind, speaker = keyword(row.get("kind"), "kind"), keyword(row.get("speaker"), "speaker")
    if kind in ("memory_card", "continuity_state"):
        chat.skipped["earlier versions of cards"] += 1
    elif kind != "turn":
        raise Unreadable(f"the kind {shown(kind)} is unknown. Upgrade Suzu")
    elif row.get("system_context") or row.get("surface_op") == "replace":
        chat.skipped[SYSTEM] += 1
    elif speaker not in _ROLES:
        raise Unreadable(f"the speaker {shown(speaker)} is neither user nor assistant")
    else:
        chat.origin, seq, time = chat.id or NAME, _seq(row["seq"]), read_time(row.get("at"))
        # The plugin kept no message ids, and DSH may use a `seq` again after a crash.
        message_id = f"~{fingerprint(chat.origin, seq, time)}"
        chat.add(dsh_turn(chat.origin, seq, _ROLES[speaker], text_of(row.get("text"), "text"), time, message_id))


def _seq(written: Any) -> int:
    if not (str(written).isdecimal() and int(written) < 2**53):
        raise Unreadable(f"the seq {shown(written)} is not a place in a chat")
    return int(written)


def read_document(chat: Chat, document: dict[str, Any], options: Options) -> None:
    """`records.json` or `state.json`."""
    chat.session, chat.key, chat.title = NAME, NAME, "Companion cards and continuity"
    chat.settings["companionTools"] = True
    for field, part in _CONTINUITY.items():
        if text := text_of((document.get("entity") or {}).get(field), field).strip():
            learned = read_time(document["entity"].get("updated_at"))
            fields = {"slot": slot_for(part), "learned": learned, **PART_FIELDS[part]}
            chat.cards.append(Card(Memory(id=card_id(NAME, part, text), kind="state", text=text, **fields), (), True))
    for record in document.get("records") or ():
        named = _named(record)
        chat.cards += [*map(Card, named), _card(record, named, options.zone)]


def _named(record: dict[str, Any]) -> list[Memory]:
    facets = record.get("facets") or {}
    topics = {text_of(topic, "topic") for topic in (record.get("topic_id"), *(facets.get("topics") or ()))}
    nodes = [
        Memory(id=named_id("topic", name), kind="topic", title=name, text="")
        for name in sorted(topics - {"", "general"})
    ]
    for facet, entity_type in _FACETS.items():
        for item in facets.get(facet) or ():
            if name := text_of(item.get("name") if isinstance(item, dict) else item, "name"):
                nodes.append(
                    Memory(id=named_id("entity", name), kind="entity", title=name, text="", entity_type=entity_type)
                )
    return nodes


def _card(record: dict[str, Any], named: list[Memory], zone: tzinfo | None) -> Card:
    facets = record.get("facets") or {}
    slot, types = (
        name_key(text_of(record.get("fact_key"), "fact_key")),
        [str(kind) for kind in facets.get("types") or ()],
    )
    start, end = _period(facets.get("occurred_time") or {}, zone)
    is_event = bool(start) and not slot
    links = [Link("about" if node.kind == "entity" else "in_topic", node.id) for node in named]
    if record.get("supersedes"):
        links.append(Link("supersedes", card_id(NAME, record["supersedes"])))
    memory = Memory(
        id=card_id(NAME, record["id"]),
        kind="event" if is_event else "state",
        text=text_of(record["summary"], "summary"),
        category=None if is_event else next((category for category in CATEGORIES if category in types), None),
        # The plugin never merged cards by this key, so two valid cards may share one and both still hold.
        cues=tuple(filter(None, (slot, *types, *(node.title for node in named)))),
        phase="superseded" if record.get("status") == "superseded" else "current",
        start=start,
        end=end if is_event else None,
        learned=read_time(record.get("created_at")),
        links=tuple(dict.fromkeys(links)),
        pinned=bool(record.get("pinned")) and record.get("status") != "superseded",
        recall_only=bool(record.get("recall_only")),
        ongoing_until=read_days(record.get("ongoing_until"), zone)[1],
    )
    excerpts = (text_of(source.get("excerpt"), "excerpt") for source in record.get("source_refs") or ())
    return Card(memory, tuple(Citation(quote=excerpt) for excerpt in excerpts if excerpt.strip()))


def _period(occurred: dict[str, Any], zone: tzinfo | None) -> tuple[date | None, date | None]:
    length = {"year": 4, "month": 7}.get(occurred.get("precision", ""))
    start, end = (
        str(occurred.get(first) or occurred.get(other) or "")[:length]
        for first, other in (("start", "end"), ("end", "start"))
    )
    return read_days(start, zone)[0], read_days(end, zone)[1]
