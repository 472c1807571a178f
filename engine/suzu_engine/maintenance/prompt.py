"""The part of an extraction request that varies: what is known, then the messages."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

import orjson

from suzu_engine.knowledge.memory import Memory, episode_id
from suzu_engine.maintenance.batches import Batch, Sitting
from suzu_engine.maintenance.instructions import INSTRUCTIONS
from suzu_engine.maintenance.known import Known
from suzu_engine.store.messages import Message
from suzu_engine.store.settings import Settings
from suzu_engine.text.display import one_line

_LONGEST_CLAIM = 300
_LONGEST_NAME = 60


class Prompt(NamedTuple):
    text: str
    batch: Batch
    labels: dict[str, str]
    """Memory ids by the short labels that the model saw."""


def prompt_for(batch: Batch, known: Known, settings: Settings) -> Prompt | None:
    """The fullest request within the cap, or None if the messages alone are too long.

    The neighbouring turns are trimmed first, then what is known.
    """
    room = settings.archive_request_characters - len(INSTRUCTIONS)
    context = settings.archive_context_characters
    while True:
        prompt = _written(batch, known, context, settings)
        if len(prompt.text) <= room:
            return prompt
        if context:
            context = context // 2 if context > 200 else 0
        elif any(known):
            known = known.halved()
        else:
            return None


def _written(batch: Batch, known: Known, context: int, settings: Settings) -> Prompt:
    claims = {f"K{number}": claim for number, claim in enumerate(known.claims, 1)}
    parts = {
        "KNOWN": [f"{label} {_claim(claim)}" for label, claim in claims.items()],
        "ENTITIES": [_quoted([[entity.title, *entity.aliases] for entity in known.entities])] if known.entities else [],
        "TOPICS": [_quoted([topic.title for topic in known.topics])] if known.topics else [],
        "BEFORE": _context(batch.before, context, settings, step=-1),
        "MESSAGES": list(_messages(batch, known, settings)),
        "AFTER": _context(batch.after, context, settings, step=1),
    }
    text = "\n\n".join("\n".join((name, *lines)) for name, lines in parts.items() if lines)
    return Prompt(text, batch, {label: claim.id for label, claim in claims.items()})


def _quoted(value: object) -> str:
    """As JSON, so that no text can pass for a heading or for someone else's line."""
    return orjson.dumps(value).decode()


def _claim(claim: Memory) -> str:
    since = claim.start or (claim.learned.date() if claim.learned else None)
    notes = (
        one_line(claim.subject, _LONGEST_NAME),
        f"{claim.category or 'state'}/{one_line(claim.slot, _LONGEST_NAME)}" if claim.kind == "state" else "event",
        f"{since}..{claim.end}" if since and claim.end and claim.end != since else str(since or ""),
        f"due {claim.ongoing_until}" if claim.ongoing_until else "",
        claim.world if claim.world != "real" else "",
        claim.phase if claim.phase != "current" else "",
    )
    return f"({', '.join(filter(None, notes))}) {_quoted(one_line(claim.text, _LONGEST_CLAIM))}"


def _line(message: Message, text: str, settings: Settings) -> str:
    name = one_line(settings.speaker(message), _LONGEST_NAME)
    role = " (assistant)" if message.role == "assistant" and name.casefold() != "assistant" else ""
    return f"{name}{role}: {_quoted(text)}"


def _messages(batch: Batch, known: Known, settings: Settings) -> Iterator[str]:
    so_far = {episode.id: episode.text for episode in known.episodes}
    number = 0
    for index, sitting in enumerate(batch.sittings, 1):
        summary = one_line(so_far.get(episode_id(sitting.span[0]), ""), 2 * _LONGEST_CLAIM)
        yield f"# S{index} {_day(sitting, settings.zone)}" + (f", so far: {_quoted(summary)}" if summary else "")
        for message in sitting.messages:
            number += 1
            yield f"{number} {_line(message, message.text, settings)}"


def _day(sitting: Sitting, zone: tzinfo) -> str:
    time = next((message.time for message in sitting.messages if message.time), None)
    return time.astimezone(zone).strftime("%Y-%m-%d") if time else "undated"


def _context(messages: list[Message], budget: int, settings: Settings, step: int) -> list[str]:
    """As much of a neighbouring turn as the budget allows, keeping the end that is nearest the batch."""
    lines = []
    for message in messages[::step]:
        if budget > 0:
            lines.append(_line(message, message.text[:budget] if step > 0 else message.text[-budget:], settings))
        budget -= len(message.text)
    return lines[::step]
