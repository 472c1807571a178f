"""A memory before and after a change."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from textual.content import Content

from suzu_engine.knowledge.memory import Memory
from suzu_tui.locales import t
from suzu_tui.memory_text import subject_of
from suzu_tui.text import safe, wrap

_WORD = re.compile(r"[A-Za-z0-9]+|.", re.S)
_MOST_COMPARED = 600  # Words. Comparing takes time by their square.
_NAMED = ("status", "phase", "category", "entity_type", "world", "basis")
_PLAIN = ("title", "subject", "start", "end", "aliases", "pinned", "recall_only", "ongoing_until")
_COUNTED = ("evidence", "links")


def wording(before: Memory | None, after: Memory | None, width: int) -> list[Content]:
    """The old words under a minus and the new under a plus, with what differs picked out."""
    old, new = (_words(memory) if memory else "" for memory in (before, after))
    if old == new:
        return wrap(safe(new), width, "  ")
    minus, plus = safe(old, "$error"), safe(new, "$success")
    sides = _WORD.findall(old), _WORD.findall(new)
    if old and new and max(map(len, sides)) <= _MOST_COMPARED:
        old_at, new_at = ([0, *accumulate(map(len, words))] for words in sides)
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, *sides).get_opcodes():
            if kind != "equal":
                minus = minus.stylize("bold underline", old_at[old_start], old_at[old_end])
                plus = plus.stylize("bold underline", new_at[new_start], new_at[new_end])
    return [*_signed("- ", minus, "$error", width), *_signed("+ ", plus, "$success", width)]


def other_changes(before: Memory, after: Memory) -> Iterator[Content]:
    """A line for each field, other than the wording, that differs."""
    for name in (*_NAMED, *_PLAIN, *_COUNTED):
        old, new = _value(before, name), _value(after, name)
        if old != new and (name != "title" or after.is_claim):
            yield Content.assemble((f"{t(f'edit.field_{name}')}: ", "$muted"), safe(f"{old} → {new}", line=True))


def _words(memory: Memory) -> str:
    return memory.text if memory.is_claim else ": ".join(filter(None, (memory.title, memory.text)))


def _signed(sign: str, text: Content, style: str, width: int) -> list[Content]:
    lines = wrap(text, width - len(sign)) if text else []
    return [Content.assemble(("  " if row else sign, f"bold {style}"), line) for row, line in enumerate(lines)]


def _value(memory: Memory, name: str) -> str:
    value = subject_of(memory) if name == "subject" else getattr(memory, name)
    if name in _COUNTED:
        return str(len(value))
    if isinstance(value, bool):
        return t("app.on" if value else "app.off")
    if not value:
        return "—"
    return t(f"memory.{value}") if name in _NAMED else ", ".join(value) if name == "aliases" else str(value)
