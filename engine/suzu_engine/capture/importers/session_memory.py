"""The Session Memory plugin's profile, versions 1 to 5: in its own file, or earlier among a DSH log's events."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO, Any

from suzu_engine.capture.events import HUMAN, MALFORMED, messages_in
from suzu_engine.capture.importers.chats import (
    Card,
    Chat,
    Citation,
    Options,
    Turn,
    Unreadable,
    dsh_turn,
    keyword,
    text_of,
    turn_id,
)
from suzu_engine.capture.importers.dates import read_time
from suzu_engine.capture.importers.files import MAX_EXPANSION, File, expands_too_far
from suzu_engine.capture.importers.identity import card_id
from suzu_engine.capture.importers.records import MAX_RECORD_CHARACTERS
from suzu_engine.knowledge.memory import Memory, name_key
from suzu_engine.knowledge.profile import CARDS, Part, slot_for
from suzu_engine.knowledge.profile_edits import PART_FIELDS

NAME = "session-memory"

_NEWEST_VERSION = 5
_LOG = re.compile(r"(.*/)?session(\.v\d+)?\.jsonl(\.zstd)?")
_WANTED = re.compile(rb'"(session-memory/change|mindspace-compaction/policy|memory/\w+|user/message)"')
_LISTS: dict[str, Part] = {
    "preferences": "preference",
    "assistantInstructions": "requirement",
    "assistantRequirements": "requirement",
}
_POLICY = ("enabled", "thresholdRatio", "retainTokens", "maxTokens")


def read_file(chat: Chat, record: dict[str, Any], options: Options) -> None:
    _describe(chat, record["sessionId"], record["view"]["document"], record.get("compactionPolicy"))


def is_log(file: File) -> bool:
    return bool(_LOG.fullmatch(file.name))


def read_log(file: File, stream: IO[bytes]) -> Chat | None:
    """The profile as the log leaves it, with the messages that it cites. None if this is not a DSH log."""
    lines = _lines(file, stream)
    try:
        header = json.loads(next(lines, b""))
        session = header["id"] if header["type"] == "session" else None
    except MALFORMED:
        return None
    if not isinstance(session, str):
        return None
    document: dict[str, Any] = {}
    earliest: dict[str, Any] = {}
    policy = None
    said: dict[str, Turn] = {}
    for line in filter(_WANTED.search, lines):
        event = json.loads(line)
        kind, data = event.get("type"), event.get("data")
        if kind == HUMAN:
            with suppress(*MALFORMED):  # Older logs lay messages out otherwise; what cites them goes to review.
                for message in messages_in(session, event)[:1]:
                    turn = dsh_turn(session, message.order, "user", message.text, message.time, message.id)
                    said[turn.id] = turn
        elif kind == "mindspace-compaction/policy":
            policy = data.get("policy", data)
        elif kind == "session-memory/change":
            document = data["document"]
        elif kind in ("memory/set", "memory/remove", "memory/relationship"):
            document = _replayed(earliest, kind, data) | {"updatedAt": event.get("time")}
    chat = Chat(NAME, file.name)
    if document or policy:
        _describe(chat, session, document, policy)
    cited = {citation.turn for card in chat.cards for citation in card.citations}
    chat.turns = [turn for key, turn in said.items() if key in cited]
    return chat


def _lines(file: File, stream: IO[bytes]) -> Iterator[bytes]:
    """Whole lines only, since DSH may be writing."""
    from zstandard import ZstdDecompressor, ZstdError

    if file.name.endswith(".zstd"):
        reader: Any = ZstdDecompressor().stream_reader(stream, read_across_frames=True, closefd=False)
        stream = io.BufferedReader(reader)
    expanded = 0
    try:
        while line := stream.readline(MAX_RECORD_CHARACTERS):
            expanded += len(line)
            if len(line) == MAX_RECORD_CHARACTERS or expands_too_far(file.size, expanded):
                raise Unreadable(
                    f"it is past the limit of {MAX_RECORD_CHARACTERS:,} bytes a line or {MAX_EXPANSION} times its size"
                )
            if line.endswith(b"\n"):
                yield line
    except ZstdError as error:
        raise Unreadable(f"its compression is damaged ({error}). See whether DSH opens the chat") from None


def _replayed(document: dict[str, Any], kind: str, data: dict[str, Any]) -> dict[str, Any]:
    """The first release logged single cards, where later ones log the whole document."""
    if kind == "memory/relationship":
        document["relationship"] = {**data, "guidance": data.get("personaText")}
    else:
        name = "preferences" if data["slot"] == "preferences" else "assistantInstructions"
        document[name] = [card for card in document.get(name, ()) if card["id"] != data["id"]]
        if kind == "memory/set":
            seqs = [data["evidenceSeq"]] if data.get("evidenceSeq") is not None else []
            document[name].append({**data, "evidenceSeqs": seqs})
    return document


def _describe(chat: Chat, session: str, document: dict[str, Any], policy: dict[str, Any] | None) -> None:
    if int(document.get("version", 1)) > _NEWEST_VERSION:
        raise Unreadable(f"the profile has version {document['version']}, and Suzu reads 1 to 5. Upgrade Suzu")
    chat.session = chat.origin = session
    chat.title = f"Profile of {session}"
    profile = _Profile(chat, read_time(document.get("updatedAt")))
    if "activeMode" in document:
        for mode in ("chat", "work"):
            profile.read(document.get(mode) or {}, mode, active=mode == document["activeMode"])
        bridge = document.get("bridge") or {}
        chat.skipped["hand-over notes between modes"] += bool(bridge.get("transitionNote")) + len(
            bridge.get("pendingWrites") or ()
        )
    else:
        profile.read(document)
    chat.settings = {f"compaction.{name}": policy[name] for name in _POLICY if policy and name in policy}
    if chat.cards:
        chat.settings["profileTools"] = True


class _Profile:
    def __init__(self, chat: Chat, learned: datetime | None) -> None:
        self._chat = chat
        self._learned = learned
        self._mode = ""
        self._active = True

    def read(self, document: dict[str, Any], mode: str = "", *, active: bool = True) -> None:
        """What belongs to the mode that was not active stays searchable, and out of the profile."""
        self._mode, self._active = mode, active
        portrait = document.get("userProfile") or {}
        self._part("confirmed", portrait.get("confirmed"), portrait, vouched=True)
        self._part("observed", portrait.get("inferred") or portrait.get("pendingConfirmation"), portrait, vouched=False)
        for name, part in _LISTS.items():
            for card in document.get(name) or ():
                self._part(part, card.get("text"), card)
        for fact in document.get("userFacts") or ():
            self._add(fact.get("text"), fact, category="identity")
        for fact in document.get("memories") or ():
            self._add(fact.get("text"), fact, cues=(text_of(fact.get("category"), "category"),))
        for person in document.get("people") or ():
            name = text_of(person.get("name"), "name")
            for field, category in (
                ("information", "identity"),
                ("preference", "preference"),
                ("relationship", "relationship"),
            ):
                if text := text_of(person.get(field), field).strip():
                    self._add(f"{name}: {text}" if name else text, person, category=category, subject=name or "user")
        relationship, preset = document.get("relationship") or {}, document.get("roleplayPreset") or {}
        self._part("relationship", relationship.get("role") or relationship.get("status"))
        self._part("mission", relationship.get("mission"))
        self._part("guidance", relationship.get("guidance") or relationship.get("context"))
        self._part("roleplay", preset.get("text"), phase="current" if preset.get("enabled") else "paused")
        self._part("persona", document.get("assistantSetting"))
        self._part("situation", document.get("assistantState"))

    def _part(self, part: Part, text: object, item: dict[str, Any] | None = None, **fields: Any) -> None:
        category = name_key(text_of((item or {}).get("category"), "category"))
        # Cards of one part without a category all hold at once, so they have no slot to succeed one another in.
        slot = slot_for(part, category) if self._active and (category or part not in CARDS) else ""
        self._add(text, item, slot=slot, **PART_FIELDS[part], **fields)

    def _add(self, text: object, item: dict[str, Any] | None, vouched: bool | None = None, **fields: Any) -> None:
        """What has no `item` was only ever set on purpose, and never extracted."""
        if not (text := text_of(text, "text").strip()):
            return
        origin = self._chat.origin
        memory = Memory(
            id=card_id(NAME, origin, self._mode, fields.get("slot"), text),
            kind="state",
            text=text,
            learned=self._learned,
            recall_only=not self._active,
            **fields,
        )
        # DSH renumbers events when it converts a log, and the two halves of the portrait share one list.
        seqs = (item or {}).get("evidenceSeqs") or ()
        citations = tuple(Citation(turn_id(origin, int(seq)), doubtful=True) for seq in seqs)
        if vouched is None:
            vouched = item is None or keyword(item.get("source", "" if citations else "user"), "source") == "user"
        self._chat.cards.append(Card(memory, citations, vouched))
