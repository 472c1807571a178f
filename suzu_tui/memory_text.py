"""How a memory reads, wherever it is shown. Its kind has a shape as well as a colour."""

from textual.content import Content

from suzu_engine.knowledge.memory import ASSISTANT, USER, Evidence, Kind, Memory
from suzu_tui.formats import speaker
from suzu_tui.locales import t
from suzu_tui.text import safe, spread

MARKS: dict[Kind, tuple[str, str]] = {
    "entity": ("@", "$accent"),
    "topic": ("#", "$secondary"),
    "state": ("●", "$success"),
    "event": ("▲", "$warning"),
    "episode": ("□", "$primary"),
}
_FORMER = "○", "$muted"
_CONTEXT = 60  # Characters on each side of a quote.


def mark(memory: Memory, current: bool | None = None) -> Content:
    holds = memory.phase in ("current", "paused") if current is None else current
    return Content.styled(*(MARKS[memory.kind] if holds or memory.kind != "state" else _FORMER))


def labelled(memory: Memory, current: bool | None = None) -> Content:
    """Its mark and its shortest wording, on one line."""
    sign = mark(memory, current)
    day = f"{memory.start:%m-%d} " if memory.kind == "episode" and memory.start else ""
    name = speaker(memory.label) if memory.id in (USER, ASSISTANT) else memory.label
    words = safe(name, "$muted" if sign.plain == _FORMER[0] else "", line=True)
    return Content.assemble(sign, " ", (day, "$muted"), words)


def row(memory: Memory, note: Content, width: int) -> Content:
    """In a list, with a note at the right that gives way to the words."""
    pin = Content.styled("★ " * memory.pinned, "$accent")
    return spread(labelled(memory), (pin + note).truncate(width // 2, ellipsis=True), width)


def subject_of(memory: Memory) -> str:
    return speaker(memory.subject.title()) if memory.subject in (USER, ASSISTANT) else memory.subject


def tags(memory: Memory) -> str:
    """Its kind, and whatever about it is not the usual."""
    names: list[str | None] = [memory.kind, memory.category or memory.entity_type]
    names += [memory.status, memory.phase, memory.world]
    names += [memory.basis if memory.is_claim or memory.basis == "derived" else None]
    names += [
        "pinned" * memory.pinned,
        "recall_only" * memory.recall_only,
        "by_user" * (memory.by_user and memory.basis != "manual"),
    ]
    return _unusual(names)


def standing(memory: Memory) -> str:
    """Empty if it holds, now and in the real world."""
    return _unusual([memory.status, memory.phase, memory.world])


def _unusual(names: list[str | None]) -> str:
    return " · ".join(t(f"memory.{name}") for name in names if name and name not in ("live", "current", "real"))


def period(memory: Memory) -> str:
    start, end = memory.start, memory.end
    if start and end:
        return str(start) if start == end else t("memory.between", start=start, end=end)
    if start:
        return t("memory.since", start=start) if memory.kind == "state" else str(start)
    return t("memory.until", end=end) if end else ""


def in_context(evidence: Evidence, text: str, context: int = _CONTEXT) -> Content:
    """A quote picked out among the words around it."""
    start, end = max(0, evidence.start - context), evidence.end + context
    return Content.assemble(
        safe("…" * (start > 0) + text[start : evidence.start], "$muted"),
        safe(text[evidence.start : evidence.end], "bold on $found"),
        safe(text[evidence.end : end] + "…" * (end < len(text)), "$muted"),
    )
