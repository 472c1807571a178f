"""Writing to the profile and to continuity. These are ordinary edits of states, which the caller commits."""

from typing import Any

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.hiding import check_removable
from suzu_engine.knowledge.memory import ASSISTANT, Evidence, Memory, name_key, unique
from suzu_engine.knowledge.profile import (
    SINGLES,
    Cards,
    Part,
    Portrait,
    Single,
    Standing,
    category_of,
    is_summary,
    part_of,
    slot_for,
)

# What makes a new state belong to each part.
PART_FIELDS: dict[Part, dict[str, Any]] = {
    "persona": {"section": "persona", "subject": ASSISTANT, "category": "self_concept"},
    "situation": {"section": "situation", "subject": ASSISTANT, "category": "relationship"},
    "relationship": {"section": "relationship", "subject": ASSISTANT, "category": "relationship"},
    "mission": {"section": "mission", "subject": ASSISTANT, "category": "goal"},
    "guidance": {"section": "guidance", "subject": ASSISTANT, "category": "value"},
    "roleplay": {"section": "roleplay", "subject": ASSISTANT, "category": "identity", "world": "roleplay"},
    "identity": {"subject": ASSISTANT, "category": "identity"},
    "preference": {"section": "preference", "category": "preference"},
    "requirement": {"section": "requirement", "category": "preference"},
    "confirmed": {"category": "identity"},
    "observed": {"category": "identity", "basis": "observed"},
}


class ProfileEditor:
    def __init__(self, editor: Editor, standing: Standing, by_user: bool) -> None:
        self.editor = editor
        self._standing = standing
        self._by_user = by_user

    def set_text(self, part: Single | Portrait, text: str, evidence: tuple[Evidence, ...] = ()) -> None:
        """An empty text clears the part."""
        held = [memory for memory in self._standing.members(part) if part in SINGLES or is_summary(memory)]
        if text.strip():
            self._write(held[0] if held else None, part, text, slot_for(part), evidence)
        else:
            for memory in held:
                self.remove(memory)

    def switch_roleplay(self, on: bool) -> None:
        """A preset that is off keeps its text."""
        drafted = [memory for memory in self.editor.draft.after.values() if memory and memory.section == "roleplay"]
        preset = next(iter(drafted or self._standing.members("roleplay")), None)
        if preset and preset.is_current:
            self.editor.edit(preset.id, phase="current" if on else "paused")
        elif on:
            raise SuzuError("There is no role-play preset to switch on. Give its text.")

    def set_card(
        self, part: Cards, text: str, category: str = "", card_id: str = "", evidence: tuple[Evidence, ...] = ()
    ) -> Memory:
        """Correct the card with this id, or else the one of this category or wording; failing both, add one."""
        card = self.find_card(part, card_id, category) or next(
            (card for card in self._standing.members(part) if name_key(card.text) == name_key(text)), None
        )
        keeps_slot = not category or (card and name_key(category_of(card)) == name_key(category))
        slot = (card.slot if card else "") if keeps_slot else slot_for(part, name_key(category))
        return self._write(card, part, text, slot, evidence)

    def find_card(self, part: Cards | None, card_id: str, category: str = "") -> Memory | None:
        if card_id:
            card = self.editor.draft.get(card_id)
            if part_of(card) is None or part not in (None, part_of(card)):
                raise SuzuError(f"Memory {card.id} is not a {part or 'profile'} card. Read the profile for the ids.")
            return card
        cards = self._standing.members(part) if part and category else []
        return next((card for card in cards if name_key(category_of(card)) == name_key(category)), None)

    def remove(self, memory: Memory) -> None:
        if not self._by_user:
            check_removable(self.editor.draft.ledger, memory)
        self.editor.reject(memory.id)

    def _write(self, old: Memory | None, part: Part, text: str, slot: str, evidence: tuple[Evidence, ...]) -> Memory:
        if old is None:
            return self.editor.remember(text, slot=slot, evidence=evidence, **PART_FIELDS[part])
        if self._by_user or old.text == text.strip():
            evidence = unique((*old.evidence, *evidence))
        return self.editor.edit(old.id, text=text, slot=slot, evidence=evidence)
