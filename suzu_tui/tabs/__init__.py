"""The seven tabs. Each is the class `<Name>Tab` of the module of its name, imported when first needed."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from suzu_tui.tabs.base import Tab

TABS = ("overview", "recall", "graph", "review", "profile", "archive", "settings")


def tab_class(name: str) -> type[Tab[Any]]:
    found: type[Tab[Any]] = getattr(importlib.import_module(f"{__name__}.{name}"), f"{name.title()}Tab")
    return found
