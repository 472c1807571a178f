"""Reading a query: its words, and what it says about who spoke, when, and what kind of answer it wants."""

import re
import threading
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Role
from suzu_engine.store.settings import Settings
from suzu_engine.text.times import Period, chinese, english, find_periods, without_periods
from suzu_engine.text.times.parts import compiled
from suzu_engine.text.tokens import LIGHT, UNSPACED, Word, fold, is_chinese, words

MAX_QUERY_CHARACTERS = 2000
_MOST_SPEAKERS = 100
_DATE_WORD_WEIGHT = 0.4
_GUESS_WEIGHT = 0.3
_ROLE_WORDS = ("user", "assistant", "用户", "助手")

# "Do you remember" says nothing about who said the thing that is looked for.
_OPENING = re.compile(
    r"\b(?:(?:do|can|could|would) you (?:still |please )?)?(?:remember|recall|remind me|tell me)\b"
    r"|[你您]?(?:还|是否|能否|能)?(?:记得|记不记得|告诉我|提醒我)"
)
_USER = re.compile(r"\b(?:i|my|me|mine|user(?:'s)?)\b(?![-_./]\w)|我(?!们)|用户")
_USERS_OWN = re.compile(r"\bmy\b|\buser's|(?:我|用户)[的家爸妈哥姐弟妹爷奶外姥儿女老男朋同室]")
_ASSISTANT = re.compile(r"\b(?:you|your|assistant(?:'s)?)\b(?![-_./]\w)|[你您](?!们)|助手")
_ADVICE = re.compile(
    r"\b(?:you|assistant)\b.{0,25}\b(?:suggest|recommend|advi[cs]e|gave|give|wr[io]te|list|provid)"
    r"|[你您手](?:给我|向我|帮我|之前|曾经|上次|当时)*(?:推荐|建议|写|列)"
)
_WHEN = re.compile(
    r"\bwhen\b|\bwh(?:at|ich) (?:day|date|month|year|time)\b|how long"
    r"|时候|哪[天年]|几[月号点]|多久|日期|时间|何时"
)
_AMOUNT = re.compile(
    r"\bhow (?:many|much|old|long|far|often|big)\b|\b(?:price|cost|number|version)\b|多[少大久远长高重]|几|费用|价"
)
_NAME = re.compile(r"\b(?:who|where|which|name[ds]?|called|title)\b|谁|叫什么|叫啥|名字|哪[家里儿个位部本]|姓")
_LATEST = re.compile(
    r"\b(?:now|current(?:ly)?|latest|these days|still|most recent(?:ly)?|final(?:ly)?|ended? up|anymore)\b"
    r"|现在|目前|如今|最新|最[后终]|到底|后来"
)
_EARLIEST = re.compile(
    r"\b(?:original(?:ly)?|initial(?:ly)?|first|used? to|former(?:ly)?|previously)\b"
    r"|最[初早]|原[本来定先]|起初|一开始|本来|第一次|以前"
)


class Question(NamedTuple):
    folded: str
    own_words: str
    """The question as its speaker would put it, for the encoder: people do not call themselves by name."""
    words: list[Word]
    """Its subject. Speakers' names and dates are matched apart, and so count for little or nothing here."""
    periods: list[Period]
    speakers: list[int]
    """The catalog's digests of the speakers whom it names, in the order named."""
    names: list[str]
    """The same, folded."""
    role: Role | None
    about_user: bool
    """It asks about the user in person ("where do I live"), not about someone or something of theirs."""
    order: Literal[-1, 0, 1]
    """1 if it asks how things stand now, -1 if how they first stood."""
    wants_time: bool
    wants_amount: bool
    wants_name: bool
    browses: bool
    """It is only a time, and asks for whatever was said then."""


class Speakers:
    """The names under which a library's messages were said. Get one with `library.view(Speakers)`."""

    def __init__(self, library: Library) -> None:
        self._archive = library.view(Archive)
        self._mutex = threading.Lock()
        self._known = 0
        self._names: dict[int, str] = {}

    def names(self) -> dict[int, str]:
        """By the catalog's digest. Of a crowd, only the first and most talkative are known."""
        rows = self._archive.rows()
        with self._mutex:
            if len(rows) > self._known:
                present = self._known + np.flatnonzero(rows["present"][self._known :])
                digests, firsts, counts = np.unique(rows["speaker"][present], return_index=True, return_counts=True)
                for place in np.argsort(-counts)[: _MOST_SPEAKERS - len(self._names)]:
                    if message := self._archive.get(int(present[firsts[place]])):
                        self._names = {**self._names, int(digests[place]): message.speaker}
                self._known = len(rows)
            return self._names


def read_question(text: str, now: datetime, speakers: Mapping[int, str], settings: Settings) -> Question:
    found = find_periods(text, now, query=True)
    periods = [period for period in found if period.start or period.end]
    folded = fold(text)
    rest = without_periods(text, found)
    plain = _OPENING.sub(" ", fold(rest) if found else folded)

    named = _named(plain, speakers)
    role = _role(plain, settings)
    mentions = [name for _, name in named] + list(_ROLE_WORDS)
    if role:
        mentions.append(_folded_name(settings.user_name if role == "user" else settings.memory_owner))
    asked = words(rest)
    subject = _without(asked, mentions, plain)
    browses = bool(periods or any(period.kind == "latest" for period in found)) and all(
        w.weight <= LIGHT for w in subject
    )
    # "User" may be the subject too (the user table), which only the archive can confirm.
    guesses = [word._replace(text="", weight=_GUESS_WEIGHT, pieces=()) for word in asked if word.text in _ROLE_WORDS]
    # A date's own words may stand in a message (中秋, 2027), and a query that is only a name means the name.
    dated = [word for period in periods for word in words(text[slice(*period.span)])]
    subject = [] if browses else subject + guesses if subject else words(text)
    subject += [word._replace(weight=_DATE_WORD_WEIGHT, pieces=()) for word in dated if word.text and not browses]

    kinds = {period.kind for period in found}
    earliest = bool(_EARLIEST.search(folded))
    latest = "latest" in kinds or bool(_LATEST.search(folded))
    return Question(
        folded=folded,
        own_words=_in_first_person(text, [name for _, name in named]),
        words=subject,
        periods=periods,
        speakers=[digest for digest, _ in named],
        names=[name for _, name in named],
        role=role,
        about_user=role == "user" and not _USERS_OWN.search(plain),
        order=0 if earliest == latest else 1 if latest else -1,
        wants_time=bool(_WHEN.search(folded)),
        wants_amount=bool(_AMOUNT.search(folded)),
        wants_name=bool(_NAME.search(folded)),
        browses=browses,
    )


def prepare_time_rules() -> None:
    """A rule is otherwise compiled by the first question that needs it, which costs more than the rest of a search."""
    for pattern, _ in (*chinese.RULES.all, *english.RULES.all):
        compiled(pattern)


def find_name(name: str, folded: str) -> int:
    """Where a name stands in a folded text, or -1. In a spaced script it must be a whole word."""
    if not name or name not in folded:
        return -1
    letter = rf"[^\W{UNSPACED}]"
    before, after = (
        f"(?{side}{letter})" if re.match(letter, edge) else "" for side, edge in (("<!", name[0]), ("!", name[-1]))
    )
    found = re.search(before + re.escape(name) + after, folded)
    return found.start() if found else -1


@lru_cache(maxsize=512)
def _folded_name(name: str) -> str:
    return fold(name).strip()


def _named(folded: str, speakers: Mapping[int, str]) -> list[tuple[int, str]]:
    """A speaker is named in full or by the first part of the name."""
    found = []
    for digest, speaker in speakers.items():
        full = _folded_name(speaker)
        for name in dict.fromkeys((full, full.partition(" ")[0])):
            if len(name) > 1 and name not in ("user", "assistant") and (place := find_name(name, folded)) >= 0:
                found.append((place, digest, name))
                break
    return [(digest, name) for _, digest, name in sorted(found)]


def _role(folded: str, settings: Settings) -> Role | None:
    """Whoever is mentioned first is taken to have said it, unless it asks for the assistant's advice."""
    if _ADVICE.search(folded):
        return "assistant"
    places: list[tuple[int, Role]] = []
    sides: list[tuple[Role, re.Pattern[str], str]] = [
        ("user", _USER, settings.user_name),
        ("assistant", _ASSISTANT, settings.memory_owner),
    ]
    for role, pattern, name in sides:
        if found := pattern.search(folded):
            places.append((found.start(), role))
        if (place := find_name(_folded_name(name), folded)) >= 0:
            places.append((place, role))
    return min(places)[1] if places else None


def _in_first_person(text: str, names: list[str]) -> str:
    for name in (*names, "the user", "用户"):
        if name.isascii():
            pattern = rf"\b{re.escape(name)}(['’]s)?\b"
            text = re.sub(pattern, lambda found: "my" if found[1] else "I", text, flags=re.IGNORECASE)
        else:
            text = text.replace(name, "我" if is_chinese(name) else "I")
    return text


def _without(subject: list[Word], names: list[str], folded: str) -> list[Word]:
    present = [name for name in names if name in folded]
    if not present:
        return subject
    spelled = {word.terms for name in present for word in words(name)}
    edges = {character for name in present if not name.isascii() for character in (name[0], name[-1])}
    return [word for word in subject if word.terms not in spelled and (word.text or edges.isdisjoint(word.terms[0]))]
