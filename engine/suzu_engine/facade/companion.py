"""What keeps a companion itself: the profile, tiers, the snapshot, and sharing a library between chats."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Literal

import msgspec
from msgspec.structs import replace

from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.facade.tool_edits import ToolEdits
from suzu_engine.knowledge.change import Actor
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Memory, unique
from suzu_engine.knowledge.moving import Move
from suzu_engine.knowledge.profile import SINGLES, Cards, Portrait, Profile, Single, Standing
from suzu_engine.knowledge.profile_edits import ProfileEditor
from suzu_engine.knowledge.tiers import Tiers, Warmth
from suzu_engine.recall import snapshot
from suzu_engine.recall.snapshot import Line, Snapshot
from suzu_engine.recall.snapshot_labels import CHINESE, ENGLISH, Labels
from suzu_engine.recall.snapshot_updates import Injection, in_context, update
from suzu_engine.store.archive import Archive
from suzu_engine.store.folder import key_of
from suzu_engine.store.store import Progress, no_progress
from suzu_engine.text.size import estimate_tokens
from suzu_engine.text.tokens import is_chinese

_MESSAGE_ENDS = 1000  # Of a long paste, the start and the end say what it is about.
_ASKED = "asked"


class TierReport(msgspec.Struct, frozen=True):
    pinned: list[Warmth]
    hot: list[Warmth]
    """The hottest first."""
    cold: int
    """How many other live claims there are, history included and the profile's single texts not."""


class Moved(msgspec.Struct, frozen=True):
    messages: int
    memories: int


class Companion(Part):
    @cached_property
    def by_tool(self) -> ToolEdits:
        return ToolEdits(self._engine)

    def now(self) -> datetime:
        """In the user's zone, where days are counted."""
        return self._now()

    def profile(self, session: str) -> Profile:
        """The profile and continuity as the model sees them."""
        return self._library(session).view(Standing).profile(self._store.settings())

    def edit_profile(
        self,
        session: str,
        texts: Mapping[Single | Portrait, str],
        *,
        roleplay_on: bool | None = None,
        base: Profile | None = None,
        actor: Actor = "user",
        reason: str = "",
        evidence: tuple[Evidence, ...] = (),
    ) -> None:
        """Set some parts in one change; an empty text clears its part.

        With the `base` that an editor began from, a part changed elsewhere meanwhile raises Conflict.
        """
        profile = self._profile_editor(session, actor)
        current = self.profile(session)
        for part, text in texts.items():
            if base and current.text(part) not in (base.text(part), text):
                raise Conflict(f"The profile's {part} was changed elsewhere meanwhile. Reload, then save again.")
            if text.strip() != current.text(part):
                profile.set_text(part, text, evidence if part != "observed" else ())
        if roleplay_on is not None:
            profile.switch_roleplay(roleplay_on)
        draft = profile.editor.draft
        if any(memory != draft.seen[key] for key, memory in draft.after.items()):
            profile.editor.commit("profile", reason)

    def set_card(
        self,
        session: str,
        part: Cards,
        text: str,
        *,
        category: str = "",
        card_id: str = "",
        actor: Actor = "user",
        evidence: tuple[Evidence, ...] = (),
    ) -> Memory:
        """Correct the card with this id or category, which keeps its id, or else add one."""
        profile = self._profile_editor(session, actor)
        card = profile.set_card(part, text, category, card_id, evidence)
        profile.editor.commit("profile")
        return profile.editor.draft.ledger.require(card.id)

    def remove_card(
        self, session: str, card_id: str = "", *, part: Cards | None = None, category: str = "", actor: Actor = "user"
    ) -> Memory:
        """By its id, or by its part and category."""
        profile = self._profile_editor(session, actor)
        card = profile.find_card(part, card_id, category)
        if card is None:
            raise SuzuError("There is no such card. Read the profile for the ids.")
        profile.remove(card)
        profile.editor.commit("profile")
        return card

    def tiers(self, session: str) -> TierReport:
        """Pin, or set `recall_only` or `ongoing_until`, with `memories.edit`."""
        library = self._library(session)
        pinned = self.warmth(session, library.view(Standing).members("pinned"))
        hot = library.view(Tiers).hot(self.now())
        fixed = sum(len(library.view(Standing).members(part)) for part in SINGLES)
        return TierReport(pinned, hot, ledger_of(library).tally["live"] - len(pinned) - len(hot) - fixed)

    def warmth(self, session: str, memories: Iterable[Memory]) -> list[Warmth]:
        """The tier, stage and heat of each."""
        return self._library(session).view(Tiers).of(list(memories), self.now())

    def snapshot(self, session: str, message: str = "") -> Snapshot:
        """What a model with an empty context would be given with this message. It writes nothing."""
        lines, left_out, labels = self._compose(session, message)
        text = snapshot.render(labels.opening, lines, labels) if lines else ""
        enabled = self._store.is_on(session) and self._store.session(session).snapshot
        return Snapshot(text, estimate_tokens(text), snapshot.BUDGET, lines, left_out, enabled)

    def inject(
        self, session: str, message: str, receipts: Iterable[str] = (), *, first_turn: bool = False
    ) -> Injection | None:
        """What to add to this turn. `receipts` are those of the earlier additions that the model can still see."""
        if not self._store.is_on(session):
            return None
        record, library, receipts = self._store.session(session), self._library(session), list(receipts)
        ledger = ledger_of(library)
        may_ask = first_turn and record.onboarding and record.persona_mode == "dsh" and not receipts
        # The first message itself may have been captured already.
        if may_ask and not ledger.changes and len(library.view(Archive).rows()) <= 1:
            return Injection((CHINESE if is_chinese(message) else ENGLISH).onboarding, _ASKED)
        if not record.snapshot:
            return None
        lines, _, labels = self._compose(session, message, with_hot=not library.view(Tiers).busy)
        return update(lines, in_context(receipts), ledger, labels)

    def warm(self, session: str) -> None:
        """Build the views that `inject` reads, so that the first turn does not wait for them."""
        if self._store.is_on(session) and self._store.session(session).snapshot:
            self._compose(session, "记得 remember")

    def attached(self, session: str) -> list[str]:
        """The other sessions that share this one's library, its owner first."""
        key = self._store.session(session).library_key
        sharing = [other for other in self._store.sessions() if other.library_key == key and other.id != session]
        return [other.id for other in sorted(sharing, key=lambda other: bool(other.library))]

    def attach(self, session: str, to: str, progress: Progress = no_progress) -> Moved:
        """From now on the session reads and writes the library of `to`, and brings along what it had stored."""
        key, record = self._library(to).key, self._store.session(session)
        if session == to:
            raise SuzuError("A session cannot be attached to itself. Name the chat whose memory it should share.")
        if record.library_key == key:
            return Moved(0, 0)
        if record.library:
            raise SuzuError(f"Session {session!r} is attached elsewhere. Run `suzu detach` on it first.")
        if others := self.attached(session):
            raise SuzuError(
                f"Session {others[0]!r} is attached to {session!r}. Detach it first, or attach the other way."
            )
        self._store.update_session(session, lambda old: replace(old, visited=unique((*old.visited, key))))
        return self._move(session, key, "attach", progress)

    def detach(self, session: str, progress: Progress = no_progress, *, leave_copy: bool = False) -> Moved:
        """Back to its own library, with its own messages and memories. The others lose them, unless `leave_copy`."""
        if not self._store.session(session).library:
            others = self.attached(session)
            fix = f"The library is its own: detach {others[0]!r}." if others else "There is nothing to do."
            raise SuzuError(f"Session {session!r} is not attached to another. {fix}")
        return self._move(session, "", "detach", progress, leave_copy)

    def _move(
        self, session: str, key: str, action: Literal["attach", "detach"], progress: Progress, leave_copy: bool = False
    ) -> Moved:
        self._store.folder.require_writable()
        self._engine.capture.drain()
        with self._store.folder.locked("custody"):
            source, target = self._library(session), self._store.library_at(key or key_of(session))
            move = Move(session, source, target, action, self.now())
            sizes = source.messages.size(), ledger_of(source).end
            share = move.carry(progress)
            self._store.update_session(session, lambda record: replace(record, library=key))
            if sizes != (source.messages.size(), ledger_of(source).end):  # The chat went on meanwhile.
                share = move.carry(no_progress)
            if not leave_copy:
                move.withdraw(share)
        if share.positions:
            self._engine.recall.catch_up(session, progress)
        claims = sum(memory.is_claim and memory.status == "live" for memory in share.memories.values())
        return Moved(len(share.positions), claims)

    def _compose(self, session: str, message: str, with_hot: bool = True) -> tuple[list[Line], list[Memory], Labels]:
        library, profile = self._library(session), self.profile(session)
        if len(message) > 2 * _MESSAGE_ENDS:
            message = f"{message[:_MESSAGE_ENDS]}\n{message[-_MESSAGE_ENDS:]}"
        pinned = library.view(Standing).members("pinned", snapshot.MOST_PINNED)
        known = [*(card.memory for cards in profile.parts.values() for card in cards), *pinned]
        labels = CHINESE if is_chinese(" ".join([message, *(memory.text[:100] for memory in known)])) else ENGLISH
        lines, left_out = snapshot.standing_lines(profile, pinned, labels)
        if with_hot and message.strip():
            shown = {line.memory.id for line in lines}
            pool = [Warmth(memory, "pinned", "summary") for memory in left_out if memory.pinned]
            pool += [hot for hot in library.view(Tiers).hot(self.now()) if hot.memory.id not in shown]
            lines += snapshot.hot_lines(message, pool, ledger_of(library).hidden, labels)
        return snapshot.fit(lines, snapshot.BUDGET - estimate_tokens(labels.opening + "\n"), labels), left_out, labels

    def _profile_editor(self, session: str, actor: Actor) -> ProfileEditor:
        self._store.update_session(session, lambda record: record)
        library = self._library(session)
        editor = Editor(ledger_of(library), session, actor, self.now())
        return ProfileEditor(editor, library.view(Standing), by_user=actor == "user")
