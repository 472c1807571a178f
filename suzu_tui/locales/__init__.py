"""The workbench's words. Each module here holds `STRINGS`: by name, the English and the Chinese.

`t("recall.empty")` is the entry `empty` of the module `recall`. Strings are `str.format` templates, in which
`{n:hit|hits}` chooses by number.
"""

import importlib
import locale
import os
from functools import cache
from string import Formatter
from typing import Any, Literal

Language = Literal["en", "zh"]
Strings = dict[str, tuple[str, str]]

_language: Language = "en"


class _Plurals(Formatter):
    def format_field(self, value: Any, format_spec: str) -> Any:
        one, chooses, many = format_spec.partition("|")
        return (one if value == 1 else many) if chooses else super().format_field(value, format_spec)


def language() -> Language:
    return _language


def set_language(chosen: str) -> None:
    """`en`, `zh`, or `auto` to follow the locale."""
    global _language
    if chosen == "auto":
        named = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
        chosen = next(filter(None, named), None) or locale.getlocale()[0] or "en"
    # Windows names the locale "Chinese (Simplified)_China".
    _language = "zh" if chosen.lower().startswith(("zh", "chinese")) else "en"


@cache
def strings_of(area: str) -> Strings:
    strings: Strings = importlib.import_module(f"{__name__}.{area}").STRINGS
    return strings


def has(key: str) -> bool:
    area, _, name = key.partition(".")
    return name in strings_of(area)


def t(key: str, /, **values: object) -> str:
    """Plain text, never markup."""
    area, _, name = key.partition(".")
    template = strings_of(area)[name][_language == "zh"]
    return _Plurals().format(template, **values) if values else template


def translated(area: str, english: str) -> str:
    """One of the engine's fixed sentences in the workbench's language, if this area has it."""
    return next((t(f"{area}.{name}") for name, (known, _) in strings_of(area).items() if known == english), english)
