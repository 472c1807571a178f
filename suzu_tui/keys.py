"""Key bindings. One id gives a binding its label, its line in help, its palette entry and its name in the keymap."""

import importlib
import inspect
import pkgutil
from collections.abc import Mapping
from functools import cache

from textual.binding import Binding
from textual.keys import format_key

import suzu_tui
from suzu_tui.locales import has, t

# What a Chinese input method sends for these keys.
_FULL_WIDTH = {"?": "？", ":": "：", "/": "、", "[": "【", "]": "】", "<": "《", ">": "》"}
_NAMES = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn", "backspace": "Bksp", "delete": "Del"}
_ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}


def bind(id: str, keys: str, action: str = "", *, show: bool = False, priority: bool = False) -> Binding:
    """`bind("review.accept", "a")` runs `action_accept` and is labelled `t("review.accept")`.

    The string `review.accept.help`, if there is one, is the longer label for help and the palette. `show` puts the
    key in the bottom bar. With no `keys` the action is in the palette only, until the user gives it a key.
    """
    twins = [_FULL_WIDTH[key] for key in keys.split(",") if key in _FULL_WIDTH]
    every = ",".join([keys, *twins]) if keys else f"<{id}>"
    return Binding(every, action or id.rpartition(".")[2], id, show=show, priority=priority, id=id)


def bindings_of(owner: type) -> list[Binding]:
    """Those that `bind` made for a class and its bases."""
    declared = (binding for base in owner.__mro__ for binding in vars(base).get("BINDINGS", ()))
    found: dict[str, Binding] = {}
    for binding in declared:
        if isinstance(binding, Binding) and binding.id == binding.description:
            found.setdefault(binding.description, binding)
    return list(found.values())


@cache
def every_binding() -> dict[str, Binding]:
    """By id. It imports the whole workbench."""
    names = [found.name for found in pkgutil.walk_packages(suzu_tui.__path__, "suzu_tui.")]
    classes = (kind for name in names for _, kind in inspect.getmembers(importlib.import_module(name), inspect.isclass))
    return {binding.description: binding for kind in classes for binding in bindings_of(kind)}


def long_label(binding: Binding) -> str:
    longer = f"{binding.id}.help"
    return t(longer if has(longer) else binding.description)


def key_names(binding: Binding, keymap: Mapping[str, str]) -> list[str]:
    keys = keymap.get(binding.description) or binding.key
    hidden = {*_FULL_WIDTH.values(), f"<{binding.id}>"}
    return [key_name(key.strip()) for key in keys.split(",") if key not in hidden]


def key_name(key: str) -> str:
    if len(key) == 1:
        return key
    *modifiers, last = key.split("+")
    name = last if last == "enter" else format_key(last)
    name = _NAMES.get(last) or _ARROWS.get(last) or (name.title() if modifiers or len(name) > 1 else name)
    return "+".join([*map(str.title, modifiers), name])
