"""Writing a memory by hand, or correcting one."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, get_args

from rich.cells import cell_len

from suzu_engine.engine import Engine
from suzu_engine.errors import Conflict
from suzu_engine.knowledge.memory import ASSISTANT, CATEGORIES, USER, EntityType, Memory, Phase, World, name_key
from suzu_engine.text.display import one_line
from suzu_tui.dates import days_named
from suzu_tui.locales import t
from suzu_tui.memory_text import subject_of
from suzu_tui.screens.form import Entry, Form

_ONE_LINE = 56  # Cells. Up to here a text is edited on a line, where Enter saves.


def text_entry(text: str) -> Entry:
    return Entry("text", t("edit.field_text"), text, "text" if "\n" in text or cell_len(text) > _ONE_LINE else "line")


def new_memory_form(engine: Engine, session: str, now: datetime, category: str | None = None) -> Form:
    """It closes with the memory."""
    blank = Memory(id="", kind="state", text="")
    entries = [
        text_entry("")._replace(hint=t("edit.text_hint")),
        _choice("kind", "state", ("state", "event")),
        _choice("category", category or "identity", CATEGORIES),
        *_circumstances(blank),
        Entry("pinned", t("edit.field_pinned"), False, "switch"),
    ]

    def save(values: dict[str, Any]) -> Memory:
        fields = _parsed(values, now)
        if fields["kind"] == "event":
            del fields["category"]
        return engine.memories.remember(session, **fields)

    return Form(t("edit.new.help"), entries, save)


def correction_form(engine: Engine, session: str, now: datetime, memory: Memory) -> Form:
    """Only what is edited is saved. After a clash the form stays, and saving again goes ahead."""
    entries, base = _entries(memory), memory

    def save(values: dict[str, Any]) -> bool:
        nonlocal base
        fields = _parsed({entry.key: values[entry.key] for entry in entries if values[entry.key] != entry.value}, now)
        if not fields and memory.status != "review":
            return False
        try:
            if fields:
                engine.memories.edit(session, memory.id, base=base, reason=values["reason"], **fields)
            else:
                engine.memories.accept(session, [memory.id], reason=values["reason"])
        except Conflict:
            base = engine.memories.get(session, memory.id)
            raise Conflict(t("edit.clash", text=one_line(base.text or base.title, 120))) from None
        return True

    reason = Entry("reason", t("edit.field_reason"), hint=t("edit.reason_hint"))
    action = t("edit.save_and_accept") if memory.status == "review" else ""
    return Form(t("edit.correct.help"), [*entries, reason], save, action=action)


def _entries(memory: Memory) -> list[Entry]:
    entries = [text_entry(memory.text)]
    if memory.kind == "state":
        entries += [_choice("category", memory.category, CATEGORIES), _choice("phase", memory.phase, get_args(Phase))]
    if memory.is_claim:
        return entries + _circumstances(memory)
    entries.insert(0, Entry("title", t("edit.field_title"), memory.title))
    if memory.kind == "entity":
        entries.append(_choice("entity_type", memory.entity_type, get_args(EntityType)))
    if memory.kind != "episode":
        entries.append(Entry("aliases", t("edit.field_aliases"), ", ".join(memory.aliases)))
    return entries


def _circumstances(memory: Memory) -> list[Entry]:
    return [
        Entry("subject", t("edit.field_subject"), subject_of(memory)),
        _choice("world", memory.world, get_args(World)),
        Entry("start", t("edit.field_start"), str(memory.start or ""), hint=t("edit.date_hint")),
        Entry("end", t("edit.field_end"), str(memory.end or "")),
    ]


def _choice(name: str, value: str | None, values: Iterable[str]) -> Entry:
    labels: dict[str | None, str] = {None: "—"} if value is None else {}
    return Entry(name, t(f"edit.field_{name}"), value, "choice", labels | {key: t(f"memory.{key}") for key in values})


def _parsed(values: dict[str, Any], now: datetime) -> dict[str, Any]:
    fields = dict(values)
    for side, name in enumerate(("start", "end")):
        if name in fields:
            fields[name] = days_named(fields[name], now)[side]
    if "aliases" in fields:
        fields["aliases"] = tuple(filter(None, map(str.strip, re.split("[,，、]", fields["aliases"]))))
    if "subject" in fields:
        speakers = {name_key(name): who for who in (USER, ASSISTANT) for name in (who, t(f"app.speaker_{who}"))}
        fields["subject"] = speakers.get(name_key(fields["subject"]), fields["subject"].strip() or USER)
    return fields
