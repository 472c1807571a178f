"""Generated chats of any size, with word frequencies like a language's. They measure speed, never quality."""

import itertools
import random
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib import resources

from bm25s.stopwords import STOPWORDS_EN_PLUS

LANGUAGES = ("zh", "en")
END = datetime(2026, 12, 1, tzinfo=UTC)
VOCABULARY = 60_000


@cache
def vocabulary(language):
    """Words, commonest first, and their cumulative weights."""
    if language == "zh":
        lines = resources.files("jieba").joinpath("dict.txt").read_text("utf-8").splitlines()
        counted = sorted(((int(count), word) for word, count, _ in map(str.split, lines)), reverse=True)[:VOCABULARY]
        return [word for _, word in counted], list(itertools.accumulate(count for count, _ in counted))
    # Real function words lead; invented words follow Zipf's law.
    rng = random.Random(0)
    syllables = [a + b + c for a in "bdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "st")]
    invented = dict.fromkeys("".join(rng.choices(syllables, k=rng.choice((2, 2, 3)))) for _ in range(2 * VOCABULARY))
    words = [*sorted(STOPWORDS_EN_PLUS, key=lambda word: (word not in ("the", "a", "my", "i"), len(word))), *invented]
    return words[:VOCABULARY], list(itertools.accumulate(1 / (rank + 8) for rank in range(VOCABULARY)))


def sentence(rng, language, length):
    words, weights = vocabulary(language)
    chosen = rng.choices(words, cum_weights=weights, k=length)
    if language == "zh":
        return "，".join("".join(chosen[start : start + 6]) for start in range(0, length, 6)) + rng.choice("。。。？")
    return " ".join(chosen).capitalize() + rng.choice("...?")


def messages(count, seed=1):
    """Plain-format messages over five years, in sittings of 20 that alternate between the languages."""
    rng = random.Random(seed)
    step = timedelta(days=5 * 365) / max(count // 20, 1)
    for index in range(count):
        sitting, turn = divmod(index, 20)
        user = turn % 2 == 0
        yield {
            "id": f"g{index}",
            "role": "user" if user else "assistant",
            "time": (END - step * (count // 20 - sitting) + min(step / 40, timedelta(minutes=1)) * turn).isoformat(),
            "text": sentence(rng, LANGUAGES[sitting % 2], rng.randint(4, 24) if user else rng.randint(10, 44)),
        }


def queries(language, count=200, seed=2):
    rng = random.Random(seed)
    return [sentence(rng, language, rng.randint(5, 12)) for _ in range(count)]
