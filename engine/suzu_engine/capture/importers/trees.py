"""Conversations in which every edit and regeneration starts a branch."""

from collections.abc import Callable, Mapping
from typing import Any

from suzu_engine.capture.importers.chats import Unreadable

Node = dict[str, Any]


def live_branch(
    nodes: Mapping[str, Node], parent_field: str, current: object, age: Callable[[Node], float]
) -> list[str]:
    """The ids from the root to the current node, or else to the newest leaf. An unknown parent is the root."""
    parents = {key: str(node.get(parent_field)) for key, node in nodes.items()}
    key = str(current)
    if key not in nodes:
        inner = set(parents.values())
        # Reversed, so that of equally new leaves the last one written wins.
        leaves = [leaf for leaf in reversed(parents) if leaf not in inner]
        key = max(leaves or nodes, key=lambda leaf: age(nodes[leaf]), default="")
    branch: dict[str, None] = {}
    while key in nodes:
        if key in branch:
            raise Unreadable("its messages are each other's parents, so they have no order. Export it again")
        branch[key] = None
        key = parents[key]
    return list(reversed(branch))
