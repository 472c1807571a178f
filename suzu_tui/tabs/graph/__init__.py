"""The Graph tab."""

from suzu_tui.tabs.graph.tab import GraphTab

__all__ = ["GraphTab"]
