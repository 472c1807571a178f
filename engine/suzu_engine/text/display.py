"""Stored text on its way to a terminal."""

import re

# Control characters could drive the terminal; direction overrides could disguise what is shown.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Safe to show, and of the same length, so that evidence offsets still hold."""
    return _UNSAFE.sub(lambda found: " " if found[0] == "\r" else "\ufffd", text)


def one_line(text: str, longest: int | None = None) -> str:
    line = " ".join(printable(text).split())
    return line if longest is None or len(line) <= longest else line[: longest - 1] + "…"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
