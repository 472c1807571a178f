"""A ledger without what was erased, and without what rested on it. It works from ids alone."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.memory import Evidence, Memory, name_key
from suzu_engine.store.forgotten import Forgotten, mark, memory_mark

HINTS: dict[str, Any] = {"cues": (), "aliases": (), "slot": "", "note": ""}
"""Fields that can be emptied while the memory stays."""

History = list[tuple[Change, Memory]]


def change_mark(library: str, change: Change) -> bytes:
    """Its reason and remarks go, and so does whatever it summarised."""
    return mark("change", library, change.number, change.time.timestamp())


def version_mark(library: str, change: Change, memory: Memory, hint: str = "") -> bytes:
    """One version of a memory goes, or one of its HINTS."""
    return mark("version", library, change.number, change.time.timestamp(), memory.id, hint)


def owner(change: Change, memory: Memory) -> str:
    return memory.session or change.session


def support(memory: Memory) -> list[Evidence]:
    return [evidence for evidence in memory.evidence if evidence.stance == "for"]


class Cascaded(NamedTuple):
    changes: list[Change]
    gone: list[Memory]
    """The last version of each memory that goes whole."""
    trimmed: set[str]
    remarks: int


class Cascade:
    def __init__(
        self, library: str, erased: bytearray, marks: Forgotten, lineage: Callable[[str], Sequence[str]]
    ) -> None:
        """`erased[position]` is 1 for each message that goes."""
        self._library = library
        self._erased = erased
        self._marks = marks
        self._lineage = lineage
        self._kept: dict[str, list[Memory | None]] = {}
        """Each memory's versions as they will be."""
        self._tainted: set[int] = set()
        """The changes whose author had the erased words in view, by `id()`: a damaged number may repeat."""

    def run(self, changes: list[Change]) -> Cascaded:
        histories: dict[str, History] = {}
        for change in changes:
            batch = change.mark and self._erased.find(1, change.mark.start, change.mark.end) >= 0
            if batch or change_mark(self._library, change) in self._marks:
                self._tainted.add(id(change))
            for memory in change.put:
                histories.setdefault(memory.id, []).append((change, memory))

        nodes = {key: history for key, history in histories.items() if history[-1][1].kind in ("entity", "topic")}
        for key, history in histories.items():
            if key not in nodes:
                self._keep(history, self._claim(history) if history[-1][1].is_claim else self._episode(history))
        touched, mentions = self._links_into_nodes(histories)
        for key, history in nodes.items():
            self._keep(history, self._node(history, touched.get(key), mentions.get(key)))

        gone = {key for key, versions in self._kept.items() if versions[-1] is None}
        gone |= {key for key, history in histories.items() if history[-1][1].proposal_for in gone}
        # An episode's id spells no name, and the outline has the same episode without its summary.
        unlinked = {key for key in gone if histories[key][-1][1].kind != "episode"}
        trimmed = {key for key, history in histories.items() if self._kept[key] != [old for _, old in history]} - gone
        versions = {key: iter(kept) for key, kept in self._kept.items()}
        rewritten, remarks = [], 0
        for change in changes:
            put = [next(versions[memory.id]) for memory in change.put]
            after = self._change(change, [_less(new, unlinked) for new in put if new and new.id not in gone], gone)
            remarks += after.put == change.put and (after.reason, after.skipped) != (change.reason, change.skipped)
            rewritten.append(after)
        return Cascaded(rewritten, [histories[key][-1][1] for key in histories if key in gone], trimmed, remarks)

    def _keep(self, history: History, versions: Iterable[Memory | None]) -> None:
        """Apply what was chosen by name, on top of what the evidence decided."""
        key = history[0][1].id
        sessions = {kin for change, memory in history for kin in self._lineage(owner(change, memory))}
        chosen = any(memory_mark(session, key) in self._marks for session in sessions)
        kept = self._kept[key] = list[Memory | None]()
        for (change, _), memory in zip(history, versions, strict=True):
            if chosen or memory is None or version_mark(self._library, change, memory) in self._marks:
                kept.append(None)
                continue
            hints = (name for name in HINTS if getattr(memory, name))
            blank = [name for name in hints if version_mark(self._library, change, memory, name) in self._marks]
            kept.append(replace(memory, **{name: HINTS[name] for name in blank}))

    def _claim(self, history: History) -> Iterable[Memory | None]:
        previous: Memory | None = None
        safe: Memory | None = None  # The last wording that owes nothing to the erased messages.
        spoiled = stands_alone = False
        for change, memory in history:
            after = self._without_quotes(memory)
            if previous is None or (memory.text, memory.title) != (previous.text, previous.title):
                if memory.evidence:
                    quotes = {name_key(evidence.quote) for evidence in after.evidence}
                    spoiled = not memory.by_user and any(name_key(old.quote) not in quotes for old in memory.evidence)
                else:
                    spoiled = change.actor == "model" and id(change) in self._tainted
                stands_alone |= not spoiled and (not memory.evidence or (not previous and memory.basis == "manual"))
            previous = memory
            left = support(after)
            if not left and not stands_alone and (spoiled or support(memory)):
                yield None
            elif not spoiled:
                yield (safe := after)
            elif safe and set(support(safe)) <= set(left):
                yield replace(after, text=safe.text, title=safe.title, cues=safe.cues)
            else:  # Nobody can say which words came from where, so what is still on record stands in for them.
                yield replace(after, text=left[0].quote, title="", cues=()) if left else None

    def _episode(self, history: History) -> Iterable[Memory | None]:
        """A summary cannot be unmixed."""
        spans = (memory.span for _, memory in history if memory.span)
        spoiled = any(self._erased.find(1, min(span), max(span) + 1) >= 0 for span in spans) or any(
            self._without_quotes(memory) != memory or (id(change) in self._tainted and not memory.span)
            for change, memory in history
        )
        return [None if spoiled else memory for _, memory in history]

    def _links_into_nodes(self, histories: dict[str, History]) -> tuple[dict[str, int], dict[str, list[Memory]]]:
        """For each node: the first change in which something erased pointed at it, and what still points at it."""
        touched: dict[str, int] = {}
        mentions: dict[str, list[Memory]] = {}
        for key, versions in self._kept.items():
            for (change, old), new in zip(histories[key], versions, strict=True):
                for link in old.links if new != old or versions[-1] is None else ():
                    touched[link.target] = min(change.number, touched.get(link.target, change.number))
            if last := versions[-1]:
                for link in last.links:
                    mentions.setdefault(link.target, []).append(last)
        return touched, mentions

    def _node(self, history: History, since: int | None, mentions: list[Memory] | None) -> Iterable[Memory | None]:
        """An entity or topic keeps its name while something else rests on it, and loses what was said of it since."""
        starts = [] if since is None else [since]
        for change, memory in history:
            if self._without_quotes(memory) != memory or (id(change) in self._tainted and not memory.by_user):
                starts.append(change.number)
        last = self._without_quotes(history[-1][1])
        if not starts:
            return [memory for _, memory in history]
        earlier = [memory for change, memory in history if change.number < min(starts)]
        if not (mentions or last.evidence or earlier):
            return [None] * len(history)
        sources = (last, *(mentions or ()))
        said = name_key("\n".join(evidence.quote for source in sources for evidence in source.evidence))
        text, names = (earlier[-1].text, earlier[-1].aliases) if earlier else ("", ())
        kept: list[Memory | None] = list(earlier)
        for index, (change, memory) in enumerate(history[len(earlier) :], len(earlier)):
            if change.actor == "user" and change.action == "edit" and index:
                before = history[index - 1][1]
                text = memory.text if memory.text != before.text else text
                names += tuple(alias for alias in memory.aliases if alias not in before.aliases)
            aliases = tuple(alias for alias in memory.aliases if alias in names or name_key(alias) in said)
            kept.append(replace(self._without_quotes(memory), text=text, aliases=aliases, cues=()))
        return kept

    def _without_quotes(self, memory: Memory) -> Memory:
        evidence = tuple(evidence for evidence in memory.evidence if not self._is_erased(evidence.position))
        return memory if evidence == memory.evidence else replace(memory, evidence=evidence, cues=(), note="")

    def _change(self, change: Change, put: list[Memory], gone: set[str]) -> Change:
        """It keeps its number and its progress mark, so that nothing is paid for twice."""

        def present(positions: Iterable[int]) -> tuple[int, ...]:
            return tuple(position for position in positions if not self._is_erased(position))

        after = replace(
            change,
            put=tuple(put),
            drop=tuple(key for key in change.drop if key not in gone),
            hide=present(change.hide),
            show=present(change.show),
            settled=present(change.settled),
            skipped=tuple(remark for remark in change.skipped if not self._is_erased(remark.position)),
            set_aside=tuple(remark for remark in change.set_aside if not self._is_erased(remark.position)),
        )
        if after == change and id(change) not in self._tainted:
            return change
        waiting = tuple(replace(remark, reason="") for remark in after.set_aside)
        return replace(after, reason="", skipped=(), set_aside=waiting)

    def _is_erased(self, position: int) -> bool:
        return 0 <= position < len(self._erased) and self._erased[position] == 1


def _less(memory: Memory, gone: set[str]) -> Memory:
    """A node's id is made from its name, and a note may quote the memory that it clashed with."""
    links = tuple(link for link in memory.links if link.target not in gone)
    if links == memory.links and memory.proposal_for not in gone:
        return memory
    return replace(
        memory, links=links, note="", proposal_for="" if memory.proposal_for in gone else memory.proposal_for
    )
