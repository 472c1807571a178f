"""Text as search terms, in Chinese, English and whatever stands between them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from operator import add
from typing import NamedTuple

import Stemmer

from suzu_engine.text.word_lists import BASE_FORMS, LIGHT_WORDS, STOP_CHARACTERS, STOP_WORDS

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"
"""Scripts that are matched by characters and pairs of them: kana, Han and Hangul."""

LIGHT = 0.5
"""The weight of a word that frames a question more than it names its subject."""

_LETTERS = rf"[^\W_{UNSPACED}]+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({_LETTERS}(?:[-_./\\:@'’]{{1,3}}{_LETTERS})*(?:\+\+|#)?)")
_HAN = re.compile("[\u3400-\u9fff]+")
_PART = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")
_CLITIC = re.compile(r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))$", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_TERM = 120
_PREFIX = 4
# By the first letter of jieba's part of speech. Nouns, names and unknown words count in full.
_WEIGHTS = {"v": 0.8, "a": 0.8, "m": LIGHT, "q": LIGHT, "f": LIGHT, "d": LIGHT, "t": LIGHT, "r": 0.3, "c": 0.3}


class Word(NamedTuple):
    """One word of a query."""

    text: str
    terms: tuple[str, ...]
    """A text that holds the word has all of these."""
    pieces: tuple[str, ...]
    """A text that holds a part or a relative of it has some of these."""
    weight: float
    """Below 1 for a word that says little about the subject."""


def fold(text: str) -> str:
    """One spelling for what differs only in width, case or Traditional and Simplified script."""
    return _plain(text).casefold()


def terms(text: str) -> list[str]:
    """What a text can be found by, with repeats.

    Chinese gives characters and their pairs, since a cut depends on context and would hide words (喝拿铁 stays whole).
    """
    found: list[str] = []
    for run, token in _TOKEN.findall(_plain(text)):
        if run:
            found += [character for character in run if character not in STOP_CHARACTERS]
            found += map(add, run, run[1:])
        elif word := _spaced_word(token):
            found += word.terms
            found += word.pieces
    return found


def words(text: str) -> list[Word]:
    """The distinct words of a query that carry meaning. jieba cuts and tags the Chinese."""
    found: list[Word | None] = []
    for run, token in _TOKEN.findall(_plain(text)):
        found += _cut(run) if run else [_spaced_word(token)]
    return list({word.terms: word for word in found if word}.values())


def chinese_words(text: str) -> list[str]:
    """The Chinese in a text, cut as `words` would cut it."""
    return [word for run in _HAN.findall(_plain(text)) for word, _ in _tagged(run)]


def as_word(folded: str) -> Word | None:
    """A text that is known to be one word, uncut. None for a stop word."""
    return _unspaced_word(folded, 1.0) if _HAN.match(folded) else _spaced_word(folded)


def is_chinese(text: str) -> bool:
    """Whether it is written mainly in Chinese, where one character says as much as several letters."""
    return not text.isascii() and 6 * sum(map(len, _HAN.findall(text))) > len(text)


def _plain(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    return _simplifier()(text.replace("\0", " ")) if _HAN.search(text) else text


@cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def _cut(run: str) -> list[Word]:
    found = []
    before = ""
    for word, tag in _tagged(run):
        if word in STOP_WORDS or word in STOP_CHARACTERS:
            before = ""
            continue
        if before:  # The dictionary splits names and new words, so the pair across a cut may be the real word.
            found.append(Word("", (before[-1] + word[0],), (), LIGHT))
        found.append(_unspaced_word(word, LIGHT if word in LIGHT_WORDS else _WEIGHTS.get(tag[:1], 1.0)))
        before = word
    return found


def _tagged(run: str) -> Iterator[tuple[str, str]]:
    """jieba's words with their parts of speech. A compound such as 数据类型 gives the two words that it is made of."""
    import rjieba

    for word, tag in rjieba.tag(run):
        halves = [word[:2], word[2:]]
        if len(word) == 4 and set(halves) <= set(rjieba.cut_for_search(word)) and word not in STOP_WORDS:
            yield from ((half, tag) for half in halves)
        else:
            yield word, tag


def _unspaced_word(word: str, weight: float) -> Word:
    if len(word) == 1:
        return Word(word, (word,), (), weight)
    characters = tuple(character for character in word if character not in STOP_CHARACTERS)
    return Word(word, tuple(map(add, word, word[1:])), characters, weight)


@lru_cache(maxsize=50_000)
def _spaced_word(token: str) -> Word | None:
    """A plain word gives its stem; an identifier or a path stays whole, and gives its parts too."""
    if token.isascii() and token.isalpha() and token[1:].islower() and len(token) <= _LONGEST_TERM:
        return _plain_word(token.lower())
    token = _CLITIC.sub("", token[:_LONGEST_TERM]) if token.casefold() not in STOP_WORDS else ""
    if not token.isascii():
        token = _ACCENT.sub("", unicodedata.normalize("NFKD", token))
    whole = token.casefold()
    if not whole or whole in STOP_WORDS:
        return None
    parts = [part.casefold() for part in _PART.findall(token)]
    if len(parts) < 2 and whole.isalnum():
        return _plain_word(whole)
    term = _stem(whole) if whole.isalpha() else whole.replace("\\", "/")
    pieces = [_stem(part) for part in parts if part not in STOP_WORDS] + re.split(r"[/\\:@]+", whole)
    return Word(whole, (term,), tuple(piece for piece in dict.fromkeys(pieces) if piece != term), 1.0)


def _plain_word(word: str) -> Word | None:
    """Its first letters are a piece, which joins what stemming leaves apart (allergy, allergic)."""
    if word in STOP_WORDS:
        return None
    stem = _stem(word)
    pieces = (stem[:_PREFIX] + "*",) if len(stem) >= _PREFIX and stem.isalpha() else ()
    return Word(word, (stem,), pieces, LIGHT if word in LIGHT_WORDS or stem in LIGHT_WORDS else 1.0)


def _stem(word: str) -> str:
    # A stemmer is not safe to share between threads, and is cheap to make.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(BASE_FORMS.get(word, word))
    return stem
