"""The words and marks around what is recalled. Each character here is one less for the chat itself."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, tzinfo
from functools import lru_cache
from typing import Literal

from suzu_engine.knowledge.memory import Memory
from suzu_engine.text.display import one_line
from suzu_engine.text.times import Period

Language = Literal["zh", "en"]
Notice = Literal["matched", "ambiguous", "not_found", "nothing_new", "no_room"]

ROOMY = 600
"""A smaller budget gets the short notices."""
_LONGEST_LABEL = 5
_LONGEST_NAME = 40
_MOST_IN_LEGEND = 6

_NOTICES: dict[Language, dict[Notice, tuple[str, str]]] = {
    "en": {
        "matched": ("Past chat, verbatim; best day first.", "Past chat:"),
        "ambiguous": ("No sure match. If these past lines do not answer, say you do not remember.", "No sure match:"),
        "not_found": ("Nothing found in memory. Say you do not remember; do not guess.", "Nothing found."),
        "nothing_new": ("Nothing new beyond what this turn's searches have shown.", "Nothing new."),
        "no_room": ("The budget is too small for a result.", "Budget too small."),
    },
    "zh": {
        "matched": ("过往原话，最相关的日期在前。", "过往原话："),
        "ambiguous": ("没有确切匹配。以下原话若答不上，就说不记得，不要编造。", "没有确切匹配："),
        "not_found": ("记忆中没有找到。请如实说不记得，不要编造。", "没有找到。"),
        "nothing_new": ("除本轮已给出的内容外，没有新结果。", "没有新结果。"),
        "no_room": ("字数上限太小，放不下结果。", "字数上限太小。"),
    },
}
_WEEKDAYS = {
    "en": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "zh": tuple("周" + day for day in "一二三四五六日"),
}
_CHINESE = {
    "User": "用户",
    "AI": "助手",
    "undated": "日期不详",
    "current": "当前",
    "paused": "暂停",
    "former": "曾经",
    "corrected, not true": "已更正，不属实",
    "completed": "已完成",
    "cancelled": "已取消",
    "inferred": "推测",
    "entered by hand": "手动录入",
    "role-play": "角色扮演",
    "hypothetical": "假设",
    "from": "出处",
    "against": "反证",
    "planned for": "计划于",
    "noted": "记于",
    "No such reference:": "没有这个编号：",
}
_MARKS = {
    "current": "current",
    "paused": "paused",
    "superseded": "former",
    "corrected": "corrected, not true",
    "completed": "completed",
    "cancelled": "cancelled",
    "observed": "inferred",
    "manual": "entered by hand",
    "roleplay": "role-play",
    "hypothetical": "hypothetical",
}


def notice(kind: Notice, language: Language, budget: int) -> str:
    full, short = _NOTICES[language][kind]
    return full if budget >= ROOMY or (kind not in ("matched", "ambiguous") and len(full) <= budget) else short


def unknown_references(refs: Sequence[str], language: Language) -> str:
    return f" {_say('No such reference:', language)} {' '.join(refs)}" if refs else ""


@lru_cache(maxsize=4096)
def day_header(ordinal: int, language: Language) -> str:
    if not ordinal:
        return f"[{_say('undated', language)}]"
    day = date.fromordinal(ordinal)
    return f"[{day} {_WEEKDAYS[language][day.weekday()]}]"


@lru_cache(maxsize=64)
def speaker_labels(names: tuple[str, ...], language: Language, shorten: bool) -> Mapping[str, str]:
    """A short label for each name. `legend` explains those that were shortened."""
    plain = {name: one_line(name, _LONGEST_NAME) for name in names}
    starts = Counter(name[:3].casefold() for name in plain.values())
    shorten = shorten and len(plain) <= _MOST_IN_LEGEND
    labels = {}
    for name, shown in plain.items():
        if name.casefold() in ("user", "assistant"):
            labels[name] = _say("User" if name.casefold() == "user" else "AI", language)
        else:
            labels[name] = (
                shown[:3].strip()
                if shorten and len(shown) > _LONGEST_LABEL and starts[shown[:3].casefold()] == 1
                else shown
            )
    return labels


def legend(labels: Mapping[str, str]) -> str:
    names = ((label, one_line(name, _LONGEST_NAME)) for name, label in labels.items())
    return "".join(f" {label}={name}" for label, name in names if label != name and name.startswith(label))


def memory_line(memory: Memory, text: str, cited: Sequence[tuple[str, str]], language: Language, zone: tzinfo) -> str:
    """`cited` holds a stance and what to show for it: a reference, with the quote unless its message follows."""
    phase = memory.phase if memory.kind == "state" or memory.phase != "current" else ""
    marks = [_say(_MARKS[key], language) for key in (phase, memory.basis, memory.world) if key in _MARKS]
    if memory.start and memory.kind == "state":
        marks.append(f"{memory.start}~{memory.end or ''}")
    elif memory.start:
        marks.append(Period(memory.start, memory.end or memory.start).label)
    elif memory.learned and not cited:
        marks.append(f"{_say('noted', language)} {memory.learned.astimezone(zone).date()}")
    if memory.category == "goal" and memory.is_current and memory.ongoing_until:
        marks.append(f"{_say('planned for', language)} {memory.ongoing_until}")
    for stance, word in (("for", "from"), ("against", "against")):
        if shown := [what for side, what in cited if side == stance]:
            marks.append(f"{_say(word, language)} {' '.join(shown)}")
    return f"{memory.id} {text} ({'; '.join(marks)})" if marks else f"{memory.id} {text}"


def _say(english: str, language: Language) -> str:
    return _CHINESE[english] if language == "zh" else english
