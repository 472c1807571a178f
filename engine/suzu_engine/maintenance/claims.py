"""Turning a sound reply into new versions of memories."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime

from msgspec.structs import replace

from suzu_engine.knowledge.change import Remark
from suzu_engine.knowledge.draft import Draft
from suzu_engine.knowledge.memory import (
    ASSISTANT,
    CATEGORIES,
    USER,
    Concern,
    Evidence,
    Link,
    Memory,
    Phase,
    Relation,
    name_key,
    new_id,
    unique,
)
from suzu_engine.knowledge.succession import order_of
from suzu_engine.maintenance.checks import Quotes, doubt_about, find_days, find_quotes, said_at
from suzu_engine.maintenance.nodes import Nodes
from suzu_engine.maintenance.prompt import Prompt
from suzu_engine.maintenance.reply import Claim, Extraction
from suzu_engine.maintenance.stored import Stored
from suzu_engine.store.archive import Archive
from suzu_engine.store.messages import time_at
from suzu_engine.store.settings import Settings

_PHASES: dict[str | None, Phase] = {
    "done": "completed",
    "cancelled": "cancelled",
    "paused": "paused",
    "resumed": "current",
}
_OVER = ("completed", "cancelled")
_RELATIONS: dict[str | None, Relation] = {"replaces": "supersedes", "corrects": "corrects"}
_MOST_CUES = 8
_MOST_EVIDENCE = 40  # The first half and the latest half: a habit told daily must not grow the ledger quadratically.
_CUE_BREAK = re.compile(r"[,，、;；]")


class Claims:
    """Applies a reply to a draft of the ledger as it is now, so an edit made during the call is respected."""

    def __init__(
        self, draft: Draft, archive: Archive, prompt: Prompt, extraction: Extraction, session: str, settings: Settings
    ) -> None:
        self.tally: Counter[str] = Counter()
        """Counts of `quotes` given, and of those `verified`."""
        self.skipped: list[Remark] = []
        self._draft = draft
        self._archive = archive
        self._batch = prompt.batch
        self._labels = dict(prompt.labels)
        self._session = session
        self._zone = settings.zone
        self._nodes = Nodes(draft, prompt.batch, extraction, session, settings)
        self._stored = Stored(draft)
        for claim in extraction.memories:
            self._take(claim)
        messages = dict(enumerate(prompt.batch.messages, 1))
        self.skipped += [
            Remark(messages[number].position, reason)
            for reason, numbers in extraction.skipped.items()
            for number in numbers
            if number in messages
        ]

    def _take(self, claim: Claim) -> None:
        quotes = find_quotes(claim, self._batch)
        self.tally.update(quotes=len(claim.quotes), verified=len(claim.quotes) - len(quotes.missing))
        target = self._labelled(claim.of) if claim.op else None
        if target and claim.text and (claim.world != target.world or self._is_about_another(claim, target)):
            target = None
        if (claim.quotes and not any(quotes)) or not (target or claim.text):
            return  # It belongs to a neighbouring batch, or to a memory that has gone.
        if claim.op in _RELATIONS and not claim.text:
            claim = replace(claim, op="against")  # The old one is in doubt, and nothing is offered in its place.
        memory = self._memory(claim, quotes, target)
        if target is None and (target := self._stored.twin(memory)):
            claim = replace(claim, op="same")
        doubt = doubt_about(memory, claim, quotes)
        if target and claim.op in ("same", "against") and doubt and doubt[0] == "unsupported":
            self._skip(memory, "only the assistant's word on a known memory")
        elif self._stored.is_overruled(memory):
            self._skip(memory, "the user rejected or edited this before")
        elif doubt:
            self._hold(claim, memory, target, *doubt)
        elif target and claim.op not in _RELATIONS and not self._has_come_back(claim, memory, target):
            self._revise(claim, memory, target, quotes)
        elif clash := self._clash(claim, memory, target):
            self._hold(claim, memory, *clash)
        elif target and claim.op == "corrects":
            self._correct(claim, memory, target)
        else:
            self._add(claim, memory, target)

    def _labelled(self, label: str) -> Memory | None:
        memory = self._draft.find(self._labels[label]) if label in self._labels else None
        return memory if memory and memory.status == "live" else None

    def _is_about_another(self, claim: Claim, target: Memory) -> bool:
        """An aunt's habit is no evidence for the user's. Only a correction can move a fact to another person."""
        return bool(claim.who) and claim.op != "corrects" and self._nodes.subject(claim.who) != target.subject

    def _memory(self, claim: Claim, quotes: Quotes, target: Memory | None) -> Memory:
        """The claim as a memory of its own. What it does not say, it takes from the memory that it bears on."""
        learned = said_at(quotes.found, self._zone)
        base = target or Memory(id="", kind="event", text="", subject=self._speaker(quotes), world=claim.world)
        category, _, slot = (part.strip() for part in claim.state.partition("/"))
        category = category.casefold().replace(" ", "_").replace("-", "_")
        cues = _CUE_BREAK.split(claim.cues) if isinstance(claim.cues, str) else claim.cues
        memory = Memory(
            id=new_id(),
            kind="state" if claim.state else base.kind,
            text=claim.text.strip() or base.text,
            session=self._session,
            category=category if category in CATEGORIES else base.category,
            subject=self._nodes.subject(claim.who) if claim.who else base.subject,
            slot=base.slot or name_key(slot),
            basis="observed" if claim.observed else "said",
            world=base.world,
            learned=learned,
            evidence=tuple(evidence for evidence, _ in quotes.found),
            cues=tuple(filter(None, map(str.strip, cues if len(cues) > 1 else "".join(cues).split())))[:_MOST_CUES],
            section=base.section,
        )
        if claim.requirement and memory.kind == "state" and memory.world == "real":
            memory = replace(memory, section="requirement", subject=USER)
        is_plan = memory.kind == "state" and memory.category == "goal" and not (claim.past or claim.op in _PHASES)
        days = find_days(claim.when, quotes.found, self._zone, is_plan=is_plan)
        start, end = days.start, days.end
        if memory.kind == "event":
            return replace(memory, start=start, end=end)
        if claim.past:
            return replace(memory, start=start, end=end, phase="superseded")
        if not is_plan:
            memory = replace(memory, learned=said_at(quotes.found, self._zone, start))
        today = memory.learned.date() if memory.learned else None
        if today and end and (end >= today if memory.category == "goal" else start and start > today):
            return replace(memory, start=today, ongoing_until=end)
        return replace(memory, start=days.since or today)

    def _speaker(self, quotes: Quotes) -> str:
        """Whom a claim is about when the model names nobody."""
        people = (message.speaker for _, message in quotes.found if message.role == "user")
        return self._nodes.subject(next(people, ""))

    def _has_come_back(self, claim: Claim, memory: Memory, target: Memory) -> bool:
        """It is said to hold at a time when another state lies between, so it is a period of its own."""
        if claim.op != "same" or claim.past:
            return False
        early, late = sorted((order_of(memory), order_of(target)))
        return any(early < order_of(rival) < late for rival in self._stored.rivals(target))

    def _clash(self, claim: Claim, memory: Memory, target: Memory | None) -> tuple[Memory, Concern, str] | None:
        """The memory that keeps a new claim from going live, and why."""
        if standing := self._stored.like_overruled(memory):
            return standing, "user_edit", "It is much like something that you rejected or edited."
        is_former = claim.past or (claim.op == "corrects" and target and not target.is_current)
        rivals = [] if is_former else [rival for rival in self._stored.rivals(memory) if rival.is_current]
        for rival in filter(None, (target, *rivals)):
            is_history = claim.op != "corrects" and order_of(memory) < order_of(rival)
            if _is_guarded(rival) and not is_history:
                return rival, "user_edit", "It would replace what you wrote or confirmed."
            if memory.basis == "observed" and rival.basis != "observed":
                return rival, "conflict", "An observation would replace what was said outright."
            if rival != target and not self._can_order(memory, rival):
                return rival, "conflict", "Nothing shows which of the two came later."
        return None

    def _can_order(self, one: Memory, other: Memory) -> bool:
        if not (one.evidence and other.evidence):
            return True
        first, second = self._archive.rows()[[order_of(one)[2], order_of(other)[2]]]
        if one.learned and other.learned and order_of(one)[:2] != order_of(other)[:2]:
            return True
        return bool(first["thread"] == second["thread"] and first["order"] != second["order"])

    def _linked(self, claim: Claim, memory: Memory) -> Memory:
        return replace(memory, links=unique((*memory.links, *self._nodes.links(claim, memory))))

    def _put(self, claim: Claim, memory: Memory, *others: Memory) -> None:
        self._stored.put(*others, self._linked(claim, memory))
        if claim.id:
            self._labels.setdefault(claim.id, memory.id)
        if (cause := self._labelled(claim.because)) and cause.id != memory.id:
            self._draft.put(replace(cause, links=unique((*cause.links, Link("causes", memory.id)))))

    def _skip(self, memory: Memory, reason: str) -> None:
        self.skipped += [Remark(evidence.position, reason) for evidence in memory.evidence[:1]]

    def _hold(self, claim: Claim, memory: Memory, target: Memory | None, concern: Concern, note: str) -> None:
        """Leave the claim for the user, in a form that does the right thing if accepted."""
        memory = replace(memory, status="review", concern=concern, note=note)
        if target and target.status == "live":
            proposal = replace(memory, proposal_for=target.id, phase=target.phase, start=target.start, end=target.end)
            if claim.op == "same":
                memory = proposal
            elif phase := _PHASES.get(claim.op):
                memory = replace(proposal, phase=phase, end=_end_of(target, phase, memory))
            elif claim.op == "against":
                memory = replace(proposal, text=target.text, evidence=_opposed(memory.evidence))
            else:
                memory = replace(memory, links=(Link(_RELATIONS.get(claim.op, "contradicts"), target.id),))
        if not self._stored.is_waiting(memory):
            self._stored.put(self._linked(claim, memory))

    def _revise(self, claim: Claim, memory: Memory, target: Memory, quotes: Quotes) -> None:
        """More evidence for or against a memory, or a new phase of it."""
        # The assistant repeating a memory is no further evidence for it.
        evidence = [one for one, said in quotes.found if said.role == "user" or target.subject == ASSISTANT]
        if claim.op == "against":
            evidence = list(_opposed(evidence))
        cited = {(old.position, old.stance) for old in target.evidence}
        every = (*target.evidence, *(one for one in evidence if (one.position, one.stance) not in cited))
        half = _MOST_EVIDENCE // 2
        revised = replace(target, evidence=every[:half] + every[half:][-half:])
        if claim.op == "same":
            revised = _supplemented(revised, memory, claim)
        elif (phase := _PHASES.get(claim.op)) and target.kind == "state" and not self._is_stale(memory, target):
            if _is_guarded(target) and phase != target.phase:
                self._hold(claim, memory, target, "user_edit", "It would change what you wrote or confirmed.")
                return
            due = None if phase in _OVER else target.ongoing_until
            revised = replace(revised, phase=phase, end=_end_of(target, phase, memory), ongoing_until=due)
        self._put(claim, revised)

    def _is_stale(self, memory: Memory, target: Memory) -> bool:
        """Backfilled news of a phase must not undo what was said later."""
        times = self._archive.rows()["time"][[evidence.position for evidence in target.evidence]]
        return memory.learned is not None and bool((times > memory.learned.timestamp()).any())

    def _correct(self, claim: Claim, memory: Memory, target: Memory) -> None:
        """The memory keeps its id. What was wrong stays beside it as history, with the correction against it."""
        wrong = replace(
            target,
            id=new_id(),
            phase="corrected",
            pinned=False,
            evidence=target.evidence + _opposed(memory.evidence),
            links=tuple(link for link in target.links if link.relation in ("about", "in_topic", "part_of")),
        )
        kept = tuple(link for link in target.links if link.relation not in ("about", "part_of"))
        keeps_days = not claim.when or not memory.start or memory.ongoing_until
        right = replace(
            memory,
            id=target.id,
            phase=target.phase,
            learned=memory.learned if target.is_current else target.learned,  # A former state keeps its place.
            start=target.start if keeps_days else memory.start,
            end=target.end if keeps_days else memory.end,
            ongoing_until=memory.ongoing_until or target.ongoing_until,
            links=(*kept, Link("corrects", wrong.id)),
            pinned=target.pinned,
            recall_only=target.recall_only,
        )
        self._put(claim, right, wrong)

    def _add(self, claim: Claim, memory: Memory, target: Memory | None) -> None:
        others = []
        if target and "event" in (target.kind, memory.kind):
            memory = replace(memory, links=(Link("related", target.id),))
        elif target and not target.slot:
            memory = replace(memory, slot=memory.slot or target.id)
            others.append(replace(target, slot=memory.slot))
        if not claim.past and (
            earlier := [one for one in self._stored.rivals(memory) if order_of(one) < order_of(memory)]
        ):
            previous = earlier[-1]
            memory = replace(memory, pinned=previous.pinned and previous.is_current, recall_only=previous.recall_only)
            others += self._parted(replace(previous, pinned=False) if memory.pinned else previous, memory.learned)
        self._put(claim, memory, *others)

    def _parted(self, state: Memory, interrupted: datetime | None) -> list[Memory]:
        """A current state that was said again after a backfilled rival held twice: before the rival, and since."""
        times = self._archive.rows()["time"]
        since = [
            evidence
            for evidence in state.evidence
            if interrupted and evidence.stance == "for" and times[evidence.position] > interrupted.timestamp()
        ]
        if not state.is_current or len(since) in (0, len(state.evidence)):
            return [state]
        again = time_at(min(times[evidence.position] for evidence in since), self._zone)
        first = replace(state, id=new_id(), evidence=tuple(one for one in state.evidence if one not in since))
        return [first, replace(state, evidence=tuple(since), start=again.date(), learned=again)]


def _opposed(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    return tuple(replace(one, stance="against") for one in evidence)


def _end_of(state: Memory, phase: Phase, news: Memory) -> date | None:
    return max(filter(None, (news.start, state.start)), default=None) if phase in _OVER else None


def _is_guarded(memory: Memory) -> bool:
    """The user worded it, or it is a part of the profile that only the user and the tools fill."""
    return memory.by_user or memory.section not in (None, "preference", "requirement")


def _supplemented(target: Memory, memory: Memory, claim: Claim) -> Memory:
    """A repeat may add detail, show that it held earlier, or confirm an observation."""
    if _is_guarded(target):
        return target
    is_weaker = memory.basis == "observed" and target.basis != "observed"
    starts = (
        (target.start, memory.start) if target.kind == "state" and not claim.past else (target.start or memory.start,)
    )
    return replace(
        target,
        text=target.text if is_weaker else memory.text,
        basis=target.basis if is_weaker or not claim.text else memory.basis,
        cues=unique((*target.cues, *memory.cues))[:_MOST_CUES],
        start=min(filter(None, starts), default=None),
        end=target.end or (memory.end if target.kind == "event" and not target.start else None),
        learned=target.learned if claim.past else min(filter(None, (target.learned, memory.learned)), default=None),
        ongoing_until=memory.ongoing_until or target.ongoing_until,
    )
