"""One library's logs: what is wrong with them, and the same logs mended."""

from array import array
from collections.abc import Iterator
from itertools import groupby
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from suzu_engine.custody.cascade import Cascade, support
from suzu_engine.custody.holdings import Entry, Holdings, Logs
from suzu_engine.custody.reports import Finding
from suzu_engine.custody.salvage import salvage_records
from suzu_engine.custody.scrub import MOST_LOST_CHANGES, archive_lines, ledger_lines, reach_of
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.memory import Evidence, Memory
from suzu_engine.store.catalog import digest
from suzu_engine.store.forgotten import Forgotten
from suzu_engine.store.library import ARCHIVE, LEDGER
from suzu_engine.store.log import is_header
from suzu_engine.store.messages import MOST_LOST, Message, in_sequence, lost
from suzu_engine.text.display import counted
from suzu_engine.text.quotes import find_quote

T = TypeVar("T")

_MOST_FINDINGS = 100


class Checkup:
    def __init__(self, logs: Logs, holdings: Holdings) -> None:
        self.logs = logs
        self._holdings = holdings
        self.findings: list[Finding] = []
        self.aside: dict[str, list[tuple[int, bytes]]] = {ARCHIVE: [], LEDGER: []}
        """The lines that mending would not keep as they are, by number."""
        self.sessions: set[str] = set()
        self.messages = 0
        self._erased = bytearray()
        self._repeats: set[int] = set()
        self._moved: dict[Evidence, Evidence | None] = {}
        for name in logs.sizes:
            self._check_header(name)
        self.changes = self._read_ledger()
        self._read_archive()

    def files(self) -> dict[str, Iterator[bytes]]:
        changes = [replace(change, put=tuple(map(self._requoted, change.put))) for change in self.changes]
        changes = Cascade(self.logs.key, self._erased, Forgotten(), self._holdings.lineage).run(changes).changes
        messages = (self._mended(message) for _, message in self._salvaged(report=False) if message)
        return {ARCHIVE: archive_lines(messages, changes), LEDGER: ledger_lines(changes)}

    def _found(self, name: str, line: int, text: str) -> None:
        if len(self.findings) == _MOST_FINDINGS:
            self.findings.append(Finding(self.logs.place, "has more faults than are listed"))
        elif len(self.findings) < _MOST_FINDINGS:
            self.findings.append(Finding(f"{self.logs.place}/{name}" + (f", line {line}" if line else ""), text))

    def _set_aside(self, name: str, entry: Entry[T], text: str) -> None:
        self._found(name, entry.number, text)
        self.aside[name].append((entry.number, entry.raw))

    def _check_header(self, name: str) -> None:
        start = next(self.logs.blocks(name), b"")
        if not start:
            self._found(name, 0, "is missing or empty")
        elif not is_header(start.partition(b"\n")[0], name):
            self._found(name, 1, "does not give the format")

    def _read_ledger(self) -> list[Change]:
        numbered: list[tuple[int, Change]] = []
        for entry in self.logs.changes():
            if entry.record is None:
                self._set_aside(LEDGER, entry, "is damaged or cut off")
            whole = [entry.record] if entry.record else salvage_records(entry.raw, Change)
            numbered += [(entry.number, change) for change in whole]
        changes: list[Change] = []
        seen: dict[int, Change] = {}
        for index, (line, change) in enumerate(numbered):
            last = changes[-1].number if changes else 0
            following = numbered[index + 1][1].number if index + 1 < len(numbered) else 0
            if seen.get(change.number) == change:
                self._found(LEDGER, line, f"repeats change {change.number}")
                continue
            if not last < change.number <= last + MOST_LOST_CHANGES or last + 1 < following <= change.number:
                self._found(LEDGER, line, f"has the number {change.number}, out of order")
                change = replace(change, number=last + 1)
            elif change.number > last + 1 and not self.aside[LEDGER]:
                self._found(LEDGER, line, f"follows a gap of {counted(change.number - last - 1, 'change')}")
            changes.append(seen.setdefault(change.number, change))
        self.sessions |= {change.session for change in changes if change.put}
        return changes

    def _salvaged(self, *, report: bool) -> Iterator[tuple[Entry[Message], Message | None]]:
        def entries() -> Iterator[Entry[Message]]:
            for entry, _ in self.logs.messages():
                if entry.record:
                    yield entry
                    continue
                if report:
                    self._set_aside(ARCHIVE, entry, "is damaged or cut off")
                yield from (entry._replace(record=message) for message in salvage_records(entry.raw, Message))

        return in_sequence(entries(), lambda entry: entry.record)

    def _read_archive(self) -> None:
        quotes: dict[int, set[Evidence]] = {}
        for evidence in (found for change in self.changes for memory in change.put for found in memory.evidence):
            quotes.setdefault(evidence.position, set()).add(evidence)
        identities = array("Q")
        for entry, message in self._salvaged(report=True):
            if message is None:
                self._set_aside(ARCHIVE, entry, "is out of order")
                continue
            if gap := message.position - len(identities):
                if not self.aside[ARCHIVE]:
                    self._found(ARCHIVE, entry.number, f"follows a gap of {counted(gap, 'message')}")
                identities.extend([0] * gap)
            identities.append(0 if message.erased else digest(message.session, message.id))
            self._erased += bytes(gap + 1)
            self._check_message(entry.number, message, quotes.get(message.position, set()))
        count = len(identities)
        needed = max(map(reach_of, self.changes), default=0)
        if count < needed <= count + MOST_LOST:
            self._found(ARCHIVE, 0, f"ends {counted(needed - count, 'message')} before the ledger does")
        for position in (position for position in quotes if not 0 <= position < count + MOST_LOST):
            self._found(LEDGER, 0, f"quotes m{position}, which cannot exist")
            self._moved |= dict.fromkeys(quotes[position])
        self._find_repeats(np.frombuffer(identities, np.uint64))

    def _check_message(self, line: int, message: Message, quotes: set[Evidence]) -> None:
        if message.erased and not message.id:
            return  # It was lost, and its quotes are all that is left of it.
        if self._censored(message).erased:
            if quotes or not message.erased:
                self._found(ARCHIVE, line, f"{message.ref} was erased, yet its words are still stored")
                self._erased[-1] = 1
        else:
            self.messages += 1
            self.sessions.add(message.session)
            for evidence in (evidence for evidence in quotes if not evidence.is_in(message)):
                self._found(ARCHIVE, line, f"{message.ref} does not have the words that a memory quotes from it")
                span = find_quote(evidence.quote, message.text)
                self._moved[evidence] = span and replace(evidence, start=span[0], quote=message.text[slice(*span)])

    def _find_repeats(self, identities: np.ndarray) -> None:
        order = np.argsort(identities, kind="stable")
        ranked = identities[order]
        self._repeats = set(order[1:][(ranked[1:] == ranked[:-1]) & (ranked[1:] != 0)].tolist())
        for entry, message in self._salvaged(report=False) if self._repeats else ():
            if message and message.position in self._repeats:
                self._set_aside(ARCHIVE, entry, f"{message.ref} repeats the id of an earlier message")

    def _censored(self, message: Message) -> Message:
        forgotten = self._holdings.forgotten
        return forgotten.censor(message, self._holdings.lineage(message.session)) if forgotten else message

    def _mended(self, message: Message) -> Message:
        return lost(message.position) if message.position in self._repeats else self._censored(message)

    def _requoted(self, memory: Memory) -> Memory:
        """A claim whose every quote has failed waits in review, as it would have at first."""
        moved = (self._moved.get(evidence, evidence) for evidence in memory.evidence)
        after = replace(memory, evidence=tuple(filter(None, moved)))
        if memory.is_claim and memory.status == "live" and support(memory) and not support(after):
            return replace(after, status="review", concern="false_quote", note=support(memory)[0].quote)
        return after


def runs_of(lines: list[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Neighbouring lines joined, under the number of the first."""
    for _, run in groupby(enumerate(sorted(set(lines))), lambda item: item[1][0] - item[0]):
        numbered = [line for _, line in run]
        yield numbered[0][0], b"\n".join(raw for _, raw in numbered)
