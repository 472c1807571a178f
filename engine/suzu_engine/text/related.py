"""Other words for a word, in both languages: a little meaning for searches that have no encoder."""

from functools import cache, lru_cache
from importlib import resources

from suzu_engine.text.tokens import Word, as_word

_NARROWER = 0.8


@lru_cache(maxsize=2048)
def related_words(word: Word) -> tuple[Word, ...]:
    """Words that mean the same, and then, weighing less, examples of it and words that go with it."""
    found: dict[tuple[str, ...], Word] = {}
    for same, narrower in _groups().get(word.terms, ()):
        for weight, texts in ((1.0, same), (_NARROWER, narrower)):
            for other in filter(None, map(as_word, texts.split())):
                found.setdefault(other.terms, other._replace(weight=weight))
    return tuple(other for other in found.values() if other.terms != word.terms)


@cache
def _groups() -> dict[tuple[str, ...], list[tuple[str, str]]]:
    groups: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for line in resources.files(__package__).joinpath("related_words.txt").read_text("utf-8").splitlines():
        same, _, narrower = line.partition("#")[0].partition(">")
        for word in filter(None, map(as_word, same.split())):
            groups.setdefault(word.terms, []).append((same, narrower))
    return groups
