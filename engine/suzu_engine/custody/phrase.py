"""Finding words however they are spelled."""

import re
import unicodedata
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from suzu_engine.errors import SuzuError
from suzu_engine.text.cleaning import mend_surrogates
from suzu_engine.text.tokens import fold

MAX_PHRASE_CHARACTERS = 10_000
_ESCAPE = re.compile(r"\\{1,4}(?:u([0-9a-fA-F]{4})|([nrt])|([\"/]))")
_UNSPACED = "\u2e80-\u2fdf\u3001-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_PART = re.compile(rf"(?P<unspaced>[{_UNSPACED}])|[^\s{_UNSPACED}]+")
_BLOCK = 1 << 20
_OVERLAP = 12 * MAX_PHRASE_CHARACTERS  # The longest escaped spelling of a phrase.


class Phrase:
    """It ignores case, width, spacing, Chinese script and JSON escapes."""

    def __init__(self, text: str, *, whole_word: bool = False) -> None:
        text = text.strip()
        if not text or len(text) > MAX_PHRASE_CHARACTERS:
            raise SuzuError(f"The text to forget is 1 to {MAX_PHRASE_CHARACTERS:,} characters, not all of them spaces.")
        if mend_surrogates(text) != text:  # It could match nothing, and the words would seem to be gone.
            raise SuzuError("The text to forget arrived garbled. Set the terminal and its locale to UTF-8.")
        self._exact = _pattern(text, whole_word)
        self._plain = _pattern(_plain(text), whole_word)
        # Converting the script depends on the neighbouring characters, so it only adds to the other two.
        self._folded = None if text.isascii() else _pattern(fold(_plain(text)), whole_word)

    def is_in(self, text: str) -> bool:
        return self._is_in(text) or ("\\" in text and self._is_in(_unescaped(text)))

    def is_in_bytes(self, data: bytes) -> bool:
        return self.is_in(data.decode(errors="replace"))

    def is_in_file(self, path: Path) -> bool:
        with suppress(FileNotFoundError), path.open("rb") as file:
            before = b""
            while block := file.read(_BLOCK):
                if self.is_in_bytes(before + block):
                    return True
                before = block[-_OVERLAP:]
        return False

    def removed_from(self, text: str) -> str:
        """The text less the lines that hold the phrase; nothing, if the phrase runs across lines."""
        rest = "".join(line for line in text.splitlines(keepends=True) if not self.is_in(line))
        return "" if self.is_in(rest) else rest

    def _is_in(self, text: str) -> bool:
        plain = _plain(text)
        if self._exact.search(text) or self._plain.search(plain):
            return True
        return bool(self._folded and self._folded.search(fold(plain)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _pattern(text: str, whole_word: bool) -> re.Pattern[str]:
    pattern = _any_spacing(text)
    if whole_word:  # Chinese has no spaces, so only Latin letters and digits make a boundary.
        before, after = (edge.isascii() and edge.isalnum() for edge in (text[0], text[-1]))
        pattern = "(?<![A-Za-z0-9])" * before + pattern + "(?![A-Za-z0-9])" * after
    return re.compile(pattern)


def _any_spacing(text: str) -> str:
    """Spaces part Latin words, but beside a Chinese character people put them in or leave them out at will."""
    parts = list(_PART.finditer(text))
    pattern = re.escape(parts[0][0] if parts else text)
    for before, part in pairwise(parts):
        pattern += (r"\s*" if before["unspaced"] or part["unspaced"] else r"\s+") + re.escape(part[0])
    return pattern


def _unescaped(text: str) -> str:
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[3] or " ", text)
    return mend_surrogates(text)
