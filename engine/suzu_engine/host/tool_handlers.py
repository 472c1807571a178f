"""From each tool's arguments to the engine's operations, and back to a short text."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
from msgspec import UNSET, UnsetType

from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.host import tool_arguments as arguments
from suzu_engine.knowledge.memory import EntityType, name_key
from suzu_engine.text.cleaning import clean
from suzu_engine.text.display import one_line
from suzu_engine.text.size import estimate_tokens
from suzu_engine.text.times import find_periods
from suzu_engine.text.tokens import is_chinese

if TYPE_CHECKING:
    from suzu_engine.facade.tool_edits import Hidden
    from suzu_engine.knowledge.profile import Card, Cards, Portrait, Single

RECALL_TOKENS = 480

_STATUS_TOKENS = 8
_LISTED = 80
_SECTIONS: dict[str, Cards] = {"preferences": "preference", "assistantInstructions": "requirement"}


class Call(NamedTuple):
    engine: Engine
    session: str
    turn: str

    def storable(self, name: str, text: str) -> str:
        text, limit = clean(text), self.engine.config.current().max_text_bytes
        if len(text.encode()) > limit:
            raise SuzuError(f"{name} is longer than {limit:,} bytes. Say it more briefly.")
        return text

    def period(self, name: str, text: str) -> tuple[date, date]:
        for period in find_periods(text, self.engine.companion.now()):
            if period.start and period.end:
                return period.start, period.end
        raise SuzuError(f"{name} is not a date. Write it like 2026-03-04.")


def search(call: Call, given: arguments.Search) -> str:
    limit = None if given.limit is UNSET else given.limit
    return call.engine.recall.search(
        call.session, given.query, limit=limit, anchors=given.anchors, turn=call.turn, by_model=True
    ).text


def recall(call: Call, given: arguments.Recall) -> str:
    """Search counts characters. One is never more than a token, and English takes three to make one."""
    tokens = RECALL_TOKENS - _STATUS_TOKENS
    for budget in (tokens,) if is_chinese(given.cue) else (tokens * 5 // 2, tokens):
        result = call.engine.recall.search(call.session, given.cue, budget=budget, limit=given.limit, by_model=True)
        if estimate_tokens(result.text) <= tokens:
            break
    return f"status: {result.status}\n{result.text}"


def remember(call: Call, given: arguments.Remember) -> str:
    fields: dict[str, Any] = _given(pinned=given.pinned, recall_only=given.recall_only, subject=given.about)
    if given.fact_key.strip():
        fields["slot"] = name_key(given.fact_key)
    if given.roleplay is not UNSET:
        fields["world"] = "roleplay" if given.roleplay else "real"
    if given.ongoing_until is not UNSET:
        fields["ongoing_until"] = call.period("ongoing_until", given.ongoing_until)[1] if given.ongoing_until else None
    if given.occurred_start or given.occurred_end:
        start = call.period("occurred_start", given.occurred_start or given.occurred_end)[0]
        end = call.period("occurred_end", given.occurred_end or given.occurred_start)[1]
        start, end = _widened(start, end, given.occurred_precision)
        fields |= {"start": start} if "slot" in fields else {"kind": "event", "start": start, "end": end}
    facets: tuple[tuple[tuple[str, ...], EntityType | None], ...] = (
        ((given.topic_id, *given.topics), None),
        (given.people, "person"),
        (given.places, "place"),
        (given.objects, "object"),
    )
    memory = call.engine.companion.by_tool.remember(
        call.session,
        call.storable("summary", given.summary),
        fields | {"cues": tuple(map(clean, filter(str.strip, (*given.topics, *given.types))))},
        memory_id=given.id,
        excerpt=given.source_excerpt.strip(),
        mention=given.mention,
        supersedes=[former for former in given.supersedes if former],
        names=[(clean(name), kind) for names, kind in facets for name in names if name.strip()],
    )
    played = " It is kept as role-play, not as a real fact." if memory.world == "roleplay" else ""
    return f"Remembered as {memory.id}.{played}"


def forget(call: Call, given: arguments.Forget) -> str:
    by_tool = call.engine.companion.by_tool
    if given.mode == "delete":
        return _hidden(by_tool.delete(call.session, given.id, given.reason))
    if given.mode == "supersede":
        by_tool.supersede(call.session, given.id, given.superseded_by, given.reason)
    else:
        by_tool.handle(call.session, given.id, given.mode, given.reason)
    return f"Done: {given.mode} {given.id}."


def continuity(call: Call, given: arguments.Continuity) -> str:
    texts: dict[str, str] = {"persona": "", "situation": ""} if given.reset else {}
    _edit_profile(call, texts | _given(persona=given.base_persona, situation=given.current_state), reason=given.note)
    profile = call.engine.companion.profile(call.session)
    return _json({"base_persona": profile.text("persona"), "current_state": profile.text("situation")})


def archive(call: Call, given: arguments.Archive) -> str:
    engine, by_tool = call.engine, call.engine.companion.by_tool
    chosen = by_tool.companion_of(call.session, given.session_id) if given.session_id else call.session
    if given.action == "backfill":
        if not engine.store.is_on(chosen):
            raise SuzuError("Memory is off for that chat, and only the user can switch it on.")
        return _json({"added": engine.capture.backfill(chosen)})
    if given.action == "stats":
        engine.capture.drain()
        found = engine.sessions.status(chosen)
        return _json({"messages": found.messages, "pending": found.pending, "memories": found.memories})
    if not given.reason.strip() or not (given.all or given.before or given.session_id):
        raise SuzuError("A purge needs the user's request as reason, and one of before, session_id and all.")
    before = _moment(call, given.before) if given.before else None
    only = "" if given.all and not given.session_id else chosen
    return _hidden(by_tool.purge(call.session, given.reason, only=only, before=before))


def status(call: Call, given: arguments.Status) -> str:
    tiers, snapshot = call.engine.companion.tiers(call.session), call.engine.companion.snapshot(call.session)
    hottest = sorted((*tiers.pinned, *tiers.hot), key=lambda warm: -warm.heat)[: given.top]
    return _json(
        {
            "pinned": len(tiers.pinned),
            "hot": len(tiers.hot),
            "cold": tiers.cold,
            "cooled_to_summary": sum(warm.stage == "summary" for warm in tiers.hot),
            "top": [
                {
                    "id": warm.memory.id,
                    "tier": warm.tier,
                    "heat": warm.heat,
                    "text": one_line(warm.memory.text, _LISTED),
                }
                for warm in hottest
            ],
            "snapshot_tokens": {"used": snapshot.tokens, "left": snapshot.budget - snapshot.tokens},
        }
    )


def get_profile(call: Call, _: arguments.Arguments) -> str:
    profile = call.engine.companion.profile(call.session)
    relationship = {
        "role": profile.text("relationship"),
        "mission": profile.text("mission"),
        "guidance": profile.text("guidance"),
    }
    preset = profile.text("roleplay")
    return _json(
        {
            "userProfile": {
                "confirmed": _cards(profile.parts["confirmed"]),
                "inferred": _cards(profile.parts["observed"]),
            },
            **{section: _cards(profile.parts[part]) for section, part in _SECTIONS.items()},
            "assistantIdentity": _cards(profile.parts["identity"]),
            "relationship": relationship if any(relationship.values()) else None,
            "roleplayPreset": {"enabled": profile.roleplay_on, "text": preset} if preset else None,
            "moreBySearch": sum(profile.beyond.values()),
        }
    )


def update_profile(call: Call, given: arguments.UpdateProfile) -> str:
    companion, text = call.engine.companion, call.storable("text", given.text)
    part = None if given.section is UNSET else _SECTIONS[given.section]
    match given.action:
        case "upsert_item" | "remember_assistant_identity":
            part = "identity" if given.action == "remember_assistant_identity" else part
            if not (part and text.strip()):
                raise SuzuError(f"{given.action} needs text{'' if part else ' and section'}.")
            evidence = companion.by_tool.prompted_by(call.session, text)
            card = companion.set_card(
                call.session,
                part,
                text,
                category=given.category,
                card_id=given.item_id,
                actor="tool",
                evidence=evidence,
            )
            return f"Saved as {card.id}."
        case "remove_item":
            card = companion.remove_card(call.session, given.item_id, part=part, category=given.category, actor="tool")
            return f"Removed {card.id}."
        case "set_user_profile":
            texts = _needed("confirmed or inferred", _given(confirmed=given.confirmed, observed=given.inferred))
            _edit_profile(call, texts, evidence=companion.by_tool.prompted_by(call.session, texts.get("confirmed", "")))
        case "set_relationship":
            texts = _given(relationship=given.role, mission=given.mission, guidance=given.guidance)
            _edit_profile(call, _needed("role, mission or guidance", texts))
        case "clear_relationship":
            _edit_profile(call, {"relationship": "", "mission": "", "guidance": ""})
        case "set_roleplay_preset":
            _edit_profile(call, {"roleplay": text} if text.strip() else {}, roleplay_on=given.enabled)
        case "clear_roleplay_preset":
            _edit_profile(call, {"roleplay": ""})
    return "Saved."


def _edit_profile(call: Call, texts: Mapping[Any, str], **options: Any) -> None:
    checked: dict[Single | Portrait, str] = {part: call.storable("A text", text) for part, text in texts.items()}
    call.engine.companion.edit_profile(call.session, checked, actor="tool", **options)


def _given(**values: Any) -> dict[str, Any]:
    """What was left out stays as it is."""
    return {name: value for name, value in values.items() if not isinstance(value, UnsetType)}


def _needed(names: str, texts: dict[str, str]) -> dict[str, str]:
    if not texts:
        raise SuzuError(f"This action needs {names}.")
    return texts


def _widened(start: date, end: date, precision: str) -> tuple[date, date]:
    if precision == "year":
        return start.replace(month=1, day=1), end.replace(month=12, day=31)
    if precision == "month":
        return start.replace(day=1), (end.replace(day=1) + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return start, end


def _moment(call: Call, text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise SuzuError("before is not an ISO date or time. Write it like 2026-03-04.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=call.engine.config.current().zone)


def _hidden(hidden: Hidden) -> str:
    """It does not repeat what was hidden."""
    text = (
        f"Out of recall now: {len(hidden.memories)} memories and {hidden.messages} messages. Do not repeat their "
        "content. The user can undo this, or erase the stored text for good with `suzu forget` or in the workbench."
    )
    kept = [f"{memory.id} ({one_line(memory.text, _LISTED)})" for memory in hidden.kept[:5]]
    return f"{text} Still kept from the same messages: {'; '.join(kept)}" if kept else text


def _cards(cards: list[Card]) -> list[dict[str, str]]:
    return [
        {"id": card.memory.id, "text": card.text}
        | ({"category": card.category} if card.category else {})
        | ({"source": "user"} if card.memory.by_user else {})
        for card in cards
    ]


def _json(value: object) -> str:
    return orjson.dumps(value).decode()
