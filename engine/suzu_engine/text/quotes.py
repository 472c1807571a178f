"""Finding a model's quote in the words that were really said."""

import re
import unicodedata

_ALIKE = str.maketrans("“”„‘’「」『』。、—–", '"""\'\'"""".,--')
_EDGES = " \t\n\"'.,!?;:…。，！？；：“”‘’「」"
_UNSEEN = re.compile(r"[\s*`]")


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote stands in the text. Only spacing, case, width and the style of punctuation may differ."""
    core = quote.strip(_EDGES)
    if not any(map(str.isalnum, core)):
        return None
    for wanted in (quote.strip(), core):
        if (start := text.find(wanted)) >= 0:
            return start, start + len(wanted)
    wanted, _ = _folded(core)
    folded, origins = _folded(text)
    start = folded.find(wanted)
    return (origins[start], origins[start + len(wanted) - 1] + 1) if start >= 0 else None


def _folded(text: str) -> tuple[str, list[int]]:
    """The text in its plainest spelling, and where each of its characters came from."""
    pieces = [_UNSEEN.sub("", unicodedata.normalize("NFKC", letter).casefold().translate(_ALIKE)) for letter in text]
    return "".join(pieces), [index for index, piece in enumerate(pieces) for _ in piece]
