"""The chat model's own writes. Each is one change in the tool's name, and none overrides the user."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.knowledge import hiding
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.lookup import by_text
from suzu_engine.knowledge.memory import ASSISTANT, USER, EntityType, Evidence, Link, Memory, Named, name_key, unique
from suzu_engine.knowledge.mentions import speaks_of
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import Message, position_of
from suzu_engine.text.cleaning import clean
from suzu_engine.text.quotes import find_quote

Handling = Literal["recall_only", "unpin", "allow_normal"]

_HANDLING: dict[Handling, dict[str, bool]] = {
    "recall_only": {"recall_only": True, "pinned": False},
    "unpin": {"pinned": False},
    "allow_normal": {"recall_only": False},
}
_NEWEST = 12
_QUOTED_WHOLE = 300
_MOST_CUES = 40


class Hidden(NamedTuple):
    memories: list[Memory]
    messages: int
    kept: list[Memory]
    """Memories that quote the hidden messages and stay."""


class ToolEdits(Part):
    """Reached as `engine.companion.by_tool`."""

    def evidence_for(self, session: str, excerpt: str, subject: str = USER) -> Evidence:
        """Where an excerpt was really said. The assistant's words support claims about the assistant only."""
        excerpt = clean(excerpt)
        if sum(map(str.isalnum, excerpt)) < 2:
            raise SuzuError("source_excerpt is too short to show anything. Quote the words that support the memory.")
        self._engine.capture.drain()
        hidden = ledger_of(self._library(session)).hidden
        wrong_speaker = False
        for look in (self._newest, lambda session: self._matching(session, excerpt)):
            for message in look(session):
                if message.position not in hidden and (span := find_quote(excerpt, message.text)):
                    if message.role == "user" or subject == ASSISTANT:
                        return Evidence(message.position, span[0], message.text[slice(*span)])
                    wrong_speaker = True
        if wrong_speaker:
            raise SuzuError("source_excerpt is the assistant's, and only the user's own words can support this.")
        raise SuzuError("source_excerpt is in no message of this chat. Copy the exact words of one message.")

    def prompted_by(self, session: str, text: str) -> tuple[Evidence, ...]:
        """The user's latest message, if it speaks of the text; for the writes that take no excerpt."""
        self._engine.capture.drain()
        said = next((message for message in self._newest(session) if message.role == "user"), None)
        if said is None or said.position in ledger_of(self._library(session)).hidden:
            return ()
        quote = said.text[:_QUOTED_WHOLE]
        about = Memory(id="", kind="state", text=text)
        return (Evidence(said.position, 0, quote),) if speaks_of(quote, about) else ()

    def remember(
        self,
        session: str,
        text: str,
        fields: Mapping[str, Any],
        *,
        memory_id: str = "",
        excerpt: str = "",
        mention: bool = False,
        supersedes: Sequence[str] = (),
        names: Sequence[tuple[str, EntityType | None]] = (),
    ) -> Memory:
        """Add a memory, or update the one with this id or wording. `names` are entities, and topics where untyped."""
        editor = self._editor(session)
        old = editor.draft.get(memory_id) if memory_id else None
        if old and not (old.is_claim and old.status == "live"):
            raise SuzuError(f"Memory {old.id} is not a live fact or event, so it cannot be updated. Leave out id.")
        if not excerpt and (old is None or name_key(old.text) != name_key(text)):
            raise SuzuError("source_excerpt is needed for a new or reworded memory. Quote the user's exact words.")
        subject = fields.get("subject", old.subject if old else USER)
        evidence: tuple[Evidence, ...] = (self.evidence_for(session, excerpt, subject),) if excerpt else ()
        if evidence and (settled := hiding.overruled(editor.draft.ledger, text, evidence[0])):
            raise SuzuError(
                f"The user has settled what these words mean ({settled.id}); only the user can change that."
            )
        if mention and not evidence:
            evidence = self.prompted_by(session, text)
        fields = dict(fields)
        if old is None:
            # Unless the model says otherwise, what is told under a role-play preset is part of the play.
            fields.setdefault("world", "roleplay" if self._engine.companion.profile(session).roleplay_on else "real")
            old = self._same_claim(editor, text, subject, fields["world"])
        links = tuple(_link_to(editor, session, name, entity_type) for name, entity_type in names)
        cues = (*fields.pop("cues", ()), *(name for name, entity_type in names if entity_type))
        if old is None:
            memory = editor.remember(text, evidence=evidence, links=links, cues=cues[:_MOST_CUES], **fields)
        else:
            self._check_flags(editor, old, fields)
            fields.pop("kind", None)
            same = name_key(old.text) == name_key(text)
            memory = editor.edit(
                old.id,
                text=old.text if same else text,
                evidence=unique((*old.evidence, *evidence)) if same else evidence,
                links=unique((*old.links, *links)),
                cues=unique((*cues, *old.cues))[:_MOST_CUES],
                **fields,
            )
        for former in supersedes:
            editor.supersede(former, memory.id)
        if editor.draft.after != {memory.id: old}:
            editor.commit("remember" if old is None else "edit")
        return editor.draft.ledger.require(memory.id)

    def handle(self, session: str, memory_id: str, handling: Handling, reason: str = "") -> None:
        editor = self._editor(session)
        self._check_flags(editor, editor.draft.get(memory_id), _HANDLING[handling])
        editor.edit(memory_id, **_HANDLING[handling])
        editor.commit(handling, reason)

    def supersede(self, session: str, memory_id: str, successor_id: str = "", reason: str = "") -> None:
        editor = self._editor(session)
        if not successor_id:  # With nothing in its place, it would simply leave the snapshot.
            self._check_flags(editor, editor.draft.get(memory_id), {"pinned": False})
        editor.supersede(memory_id, successor_id)
        editor.commit("supersede", reason)

    def delete(self, session: str, ref: str, reason: str = "") -> Hidden:
        """Take a memory or a message out of recall, with the words that it came from and the answers to them."""
        self._engine.capture.drain()
        ledger, archive = ledger_of(self._library(session)), self._library(session).view(Archive)
        if (position := position_of(ref)) is not None:
            if archive.get(position) is None:
                raise SuzuError(f"This session has no message {ref}. Search for it, and use the id that is shown.")
            positions = hiding.with_replies(archive, [position])
            return self._hide(session, "delete", reason, hiding.resting_on(ledger, positions), positions)
        memory = ledger.require(ref)
        if not memory.is_claim:
            raise SuzuError(f"Memory {ref} is a {memory.kind}. Delete the facts or messages that it gathers.")
        hiding.check_removable(ledger, memory)
        # Asking to forget something usually says it once more.
        request = [span.position for span in self.prompted_by(session, memory.text)]
        positions = hiding.with_replies(archive, [*hiding.sources_of(ledger, memory), *request])
        return self._hide(session, "delete", reason, [memory], positions)

    def purge(self, session: str, reason: str, *, only: str = "", before: datetime | None = None) -> Hidden:
        """The same for the library's messages, or for one session's, up to a moment."""
        self._engine.capture.drain()
        ledger, archive = ledger_of(self._library(session)), self._library(session).view(Archive)
        rows = archive.rows()
        chosen = archive.positions(self.companion_of(session, only)) if only else np.flatnonzero(rows["present"])
        if before:
            chosen = chosen[rows["time"][chosen] < before.timestamp()]
        positions = set(chosen.tolist())
        memories = hiding.resting_on(ledger, positions)
        memories += [
            memory
            for memory in ledger.live()
            if memory.is_claim and not memory.evidence and only in ("", memory.session)
            if before is None or (memory.learned and memory.learned < before)
        ]
        return self._hide(session, "purge", reason, memories, positions)

    def companion_of(self, session: str, other: str) -> str:
        """A tool may name only a session that shares its library."""
        if self._store.session(other).library_key != self._library(session).key:
            raise SuzuError("session_id names a chat that does not share this one's memory. Leave it out.")
        return other

    def _hide(self, session: str, action: str, reason: str, memories: list[Memory], positions: set[int]) -> Hidden:
        ledger = ledger_of(self._library(session))
        memories = [memory for memory in memories if not hiding.is_users(ledger, memory)]
        hide = tuple(sorted(positions - ledger.hidden))
        put = hiding.withdrawn(ledger, memories, positions)
        if hide or put:
            # Not through the editor, which would bring back what these had superseded.
            now = self._store.clock()
            change = Change(time=now, actor="tool", action=action, session=session, reason=reason, put=put, hide=hide)
            ledger.commit(change, {memory.id: memory for memory in memories})
        with ledger.mutex:
            citing = {key: ledger.memories[key] for at in hide for key in ledger.citations.get(at, ())}
        return Hidden(memories, len(hide), [kept for kept in citing.values() if kept.is_claim and kept.is_current])

    def _check_flags(self, editor: Editor, memory: Memory, fields: Mapping[str, Any]) -> None:
        ledger = editor.draft.ledger
        for flag in ("pinned", "recall_only"):
            lifts = fields.get(flag) is False or (flag == "pinned" and fields.get("recall_only"))
            if lifts and getattr(memory, flag) and hiding.set_by_user(ledger, memory, flag):
                raise SuzuError(f"The user made memory {memory.id} {flag}, so only the user can change that.")

    def _same_claim(self, editor: Editor, text: str, subject: str, world: str) -> Memory | None:
        twins = editor.draft.having(by_text, text.strip().casefold())
        return next(
            (twin for twin in twins if twin.is_current and (twin.subject, twin.world) == (subject, world)), None
        )

    def _newest(self, session: str) -> list[Message]:
        positions = self._engine.transcript.positions(session)[: -_NEWEST - 1 : -1]
        return self._engine.transcript.read(session, positions.tolist())

    def _matching(self, session: str, excerpt: str) -> list[Message]:
        hits = self._engine.recall.search(session, excerpt[:500], budget=12_000, limit=20).hits
        return self._engine.transcript.read(session, dict.fromkeys(at for hit in hits for at in hit.positions))

    def _editor(self, session: str) -> Editor:
        return Editor(ledger_of(self._library(session)), session, "tool", self._now())


def _link_to(editor: Editor, session: str, name: str, entity_type: EntityType | None) -> Link:
    kind: Named = "entity" if entity_type else "topic"
    node = Memory(id=editor.draft.id_named(kind, name), kind=kind, title=name.strip(), text="", session=session)
    known = editor.draft.find(node.id)
    if known is None or (known.status == "rejected" and not known.by_user):
        editor.draft.put(replace(node, entity_type=entity_type))
    return Link("about" if entity_type else "in_topic", node.id)
