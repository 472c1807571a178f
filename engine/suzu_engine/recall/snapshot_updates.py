"""What to add to a model's context, given what is in it already.

Each addition carries a receipt, which the host keeps beside it and hands back for as long as the model can see it.
So nothing is stored here, and a restart, a fork, a timeout or a compaction cannot put the two out of step.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from suzu_engine.knowledge.ledger import Ledger
from suzu_engine.knowledge.lookup import by_target
from suzu_engine.knowledge.memory import Memory
from suzu_engine.knowledge.profile import part_of
from suzu_engine.recall.snapshot import BUDGET, Line, cut_to, digest_of, fit, line_of, render
from suzu_engine.recall.snapshot_labels import Labels
from suzu_engine.text.size import estimate_tokens

_MOST_RETRACTIONS = 100
_CORRECTION = 200
_RETRACTED = "-"


class Injection(NamedTuple):
    text: str
    receipt: str
    """Ids and digests, with none of the text."""


def in_context(receipts: Iterable[str]) -> dict[str, str]:
    """By id, the digest of what the model was last told."""
    told = dict(entry.rpartition("=")[::2] for receipt in receipts for entry in receipt.split())
    return {key: digest for key, digest in told.items() if key and digest != _RETRACTED}


def update(wanted: Sequence[Line], told: Mapping[str, str], ledger: Ledger, labels: Labels) -> Injection | None:
    """Corrections of what the model was told, then the wanted lines that it lacks. Any overflow comes next turn."""
    lines = {line.memory.id: line for line in wanted if told.get(line.memory.id) != digest_of(line.memory)}

    def correction(memory: Memory) -> Line:
        if memory.id in lines:
            return lines.pop(memory.id)
        return cut_to(line_of(memory, part_of(memory) or "hot", labels), _CORRECTION)

    corrections: list[Line] = []
    withdrawn: list[str] = []
    outdated: list[str] = []
    for key, digest in told.items():
        memory = ledger.memories.get(key)
        if memory is None or memory.status != "live" or memory.recall_only:
            withdrawn.append(key)
        elif not memory.is_current or (memory.section == "roleplay" and memory.phase == "paused"):
            outdated.append(key)
        elif digest != digest_of(memory):
            corrections.append(correction(memory))
    withdrawn = withdrawn[:_MOST_RETRACTIONS]
    outdated = outdated[: _MOST_RETRACTIONS - len(withdrawn)]
    corrections += [correction(memory) for memory in _successors(outdated, ledger) if memory.id not in told]

    retractions = [(labels.withdrawn, withdrawn), (labels.outdated, outdated)]
    opening = "\n".join(
        [labels.update if told else labels.opening, *(" ".join((label, *keys)) for label, keys in retractions if keys)]
    )
    given = fit([*corrections, *lines.values()], BUDGET - estimate_tokens(opening), labels)
    receipt = [f"{key}={_RETRACTED}" for key in (*withdrawn, *outdated)]
    receipt += [f"{line.memory.id}={digest_of(line.memory)}" for line in given]
    return Injection(render(opening, given, labels), " ".join(receipt)) if receipt else None


def _successors(outdated: list[str], ledger: Ledger) -> list[Memory]:
    """What holds instead, so that the model is not left knowing only that it was wrong."""
    found = {
        memory.id: memory
        for key in outdated
        for memory in ledger.having(by_target, key)
        if key in (*memory.targets("supersedes"), *memory.targets("corrects"))
        if memory.is_current and not memory.recall_only
    }
    return list(found.values())
