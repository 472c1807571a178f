"""The names and nouns in a text, found by rule."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from suzu_engine.text.word_lists import BASE_FORMS, LIGHT_WORDS, STOP_CHARACTERS, STOP_WORDS

Sort = Literal["person", "place", "name", "noun"]

_HAN_RUN = re.compile("[\u4e00-\u9fff]{2,200}")
_NICKNAME = re.compile("[老小阿].|.[姐哥姨叔妈爸总]")
_BEFORE_PLACE = "在去到回来从离"
_COMMON_IDF = 7.0  # In jieba's table, words such as 时间 and 公司 lie below this.

# Capitals mid-sentence, or a hyphenated or mixed-case name amid Chinese.
_NAME = re.compile(
    r"(?:(?<=[a-z,;] )|(?<=[\u4e00-\u9fff，] )|(?<=[\u4e00-\u9fff，]))"
    r"[A-Z][A-Za-z]{2,20}(?: [A-Z][a-z]{1,20}){0,2}(?![A-Za-z])"
    r"|(?<=[\u4e00-\u9fff] )[a-z]{2,20}(?:-[a-z]{2,20}){1,3}"
)
_PHRASE = re.compile(r"\b(?i:an?|the|my|our|your|his|her|their|some|of|about|for|new)(?=((?: [a-z]{2,20}\b){1,3}))")
_VAGUE_WORDS = """
lot bit day week weekend month year today yesterday tomorrow morning night moment stuff part one couple others best
great good big little same next whole awesome amazing nice cool sure fun real something anything everything photo
picture pic image chance idea reminder sense feeling world life person experience help support sharing monday tuesday
wednesday thursday friday saturday sunday january february march april june july august september october november
december thanks well yeah
有点 小时 分钟 地方 谢谢 感觉 样子 意思 事儿 差点 钟头 全程 晚安 讲话
"""
_VAGUE = frozenset(_VAGUE_WORDS.split())


class Keyword(NamedTuple):
    word: str
    start: int
    sort: Sort


def keywords(text: str) -> Iterator[Keyword]:
    for run in _HAN_RUN.finditer(text):
        yield from _chinese(run[0], run.start())
    for name in _NAME.finditer(text):
        shouted = name[0].isupper() and len(name[0]) > 5  # More often a keyword in pasted code than an acronym.
        if not shouted and not _is_vague(name[0].lower()):
            yield Keyword(name[0], name.start(), "name")
    for phrase in _PHRASE.finditer(text):
        yield from _head_noun(phrase[1], phrase.start(1))


def _chinese(run: str, start: int) -> Iterator[Keyword]:
    import rjieba

    before = "。"
    for word, tag in rjieba.tag(run):
        if (
            len(word) > 1
            and (tag[0] == "n" or tag == "vn")
            and STOP_CHARACTERS.isdisjoint(word)
            and not _is_vague(word)
        ):
            rarity = _rarities().get(word)
            # The tagger calls many plain nouns names, so a name also has to look like one.
            if _looks_like_person(word, tag, rarity):
                yield Keyword(word, start, "person")
            elif tag == "ns" and before in _BEFORE_PLACE:
                yield Keyword(word, start, "place")
            elif rarity is None or rarity > _COMMON_IDF:
                yield Keyword(word, start, "noun")
        start, before = start + len(word), word[-1]


def _looks_like_person(word: str, tag: str, rarity: float | None) -> bool:
    if _NICKNAME.fullmatch(word):
        return rarity is None or tag.startswith(("nr", "nz"))
    return tag == "nr" and rarity is None and len(word) <= 3


def _head_noun(phrase: str, start: int) -> Iterator[Keyword]:
    """The last word of what follows an article, before a verb or a small word ends the phrase."""
    head = None
    for word in phrase.split():
        verb = word.endswith(("ed", "ly")) or word in BASE_FORMS or (head and word.endswith("ing"))
        if word in STOP_WORDS or (head and (verb or word in LIGHT_WORDS or head.word.endswith("s"))):
            break
        head = None if verb else Keyword(word, start + 1, "noun")
        start += len(word) + 1
    if head and len(head.word) > 2 and not _is_vague(head.word) and not _is_vague(head.word.removesuffix("s")):
        yield head


def _is_vague(word: str) -> bool:
    return word in _VAGUE or word in STOP_WORDS or word in LIGHT_WORDS


@cache
def _rarities() -> dict[str, float]:
    """jieba's IDF table. Importing `jieba.analyse` for it would take two seconds, for models that go unused."""
    spec = find_spec("jieba")
    assert spec and spec.origin
    with (Path(spec.origin).parent / "analyse" / "idf.txt").open(encoding="utf-8") as table:
        return {word: float(rarity) for word, rarity in map(str.split, table)}
