"""Choosing what a session's own policy compacts, sooner than DSH would."""

from typing import Literal

import msgspec

from suzu_engine.store.sessions import CompactionPolicy


class Node(msgspec.Struct, frozen=True, array_like=True):
    """One message that the model can see."""

    seq: int
    tokens: int
    kind: Literal["system", "human", "reply", "result", "other"]


def region(nodes: list[Node], total: int, window: int, policy: CompactionPolicy) -> tuple[int, int] | None:
    """The first and last `seq` to compact, once the context has passed the policy's threshold."""
    threshold = window * policy.threshold_ratio
    if total < threshold or not nodes:
        return None
    # DSH counts a Chinese character as a quarter of a token; the total is the provider's own count.
    scale = max(1.0, total / max(1, sum(node.tokens for node in nodes)))
    retained = min(policy.retain_tokens, threshold / 2)
    first = int(nodes[0].kind == "system")
    cut, kept = len(nodes), 0.0
    while cut > first and (kept < retained or not _starts_exchange(nodes, cut)):
        cut -= 1
        kept += nodes[cut].tokens * scale
    # If the prompt and tools alone pass the threshold, compacting a few lines on every turn would not help.
    worthwhile = sum(node.tokens for node in nodes[first:cut]) * scale >= threshold / 4
    said = any(node.kind in ("human", "reply") for node in nodes[first:cut])
    return (nodes[first].seq, nodes[cut - 1].seq) if worthwhile and said else None


def _starts_exchange(nodes: list[Node], index: int) -> bool:
    """A cut here parts no tool call from its result, and no question from its answer."""
    if index == len(nodes) or nodes[index].kind == "human":
        return True
    return nodes[index].kind == "reply" and nodes[index - 1].kind == "result"
