"""One run over a session's backlog: a call and a change for each batch, and what to do when a call fails."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.knowledge.change import Mark, Remark
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.maintenance.batches import Backlog, read_batch
from suzu_engine.maintenance.calls import call_model, likely_usage
from suzu_engine.maintenance.claims import Claims
from suzu_engine.maintenance.instructions import INSTRUCTIONS
from suzu_engine.maintenance.known import NOTHING_KNOWN, Related, known_for
from suzu_engine.maintenance.prompt import Prompt, prompt_for
from suzu_engine.maintenance.reply import BadReply, Extraction, parse_reply
from suzu_engine.maintenance.reports import Job, Outcome
from suzu_engine.maintenance.spend import Spend
from suzu_engine.maintenance.state import MOST_ATTEMPTS, Narrowing, State, StateFile
from suzu_engine.models.chat import ChatModel, Usage
from suzu_engine.models.http import ServiceError
from suzu_engine.store.archive import Archive
from suzu_engine.store.generations import Stale
from suzu_engine.store.library import Library
from suzu_engine.store.store import Progress, Store

TOO_LONG = "It is too long for one request. Raise archiveRequestCharacters and retry it, or skip it."
REFUSED = "The model's provider refused its content."
_TRIES_A_RUN = 2
_COMMITS = 5


class Stuck(SuzuError):
    def __init__(self) -> None:
        super().__init__(
            f"The next batch has failed {MOST_ATTEMPTS} times, and is not sent again by itself. "
            "Use `suzu maintain --retry` or `--skip`."
        )


class NoRoom(SuzuError):
    def __init__(self) -> None:
        super().__init__(
            "The model's provider found even one short message too large. "
            "Lower analysisMaxTokens, or set another analysisModel."
        )


class CutOff(BadReply):
    def __init__(self) -> None:
        super().__init__("ran into the output cap (analysisMaxTokens)")


class Piece(NamedTuple):
    """The messages of one call."""

    library: Library
    positions: list[int]
    mark: Mark | None
    """None for a set-aside message that is sent again."""
    narrowing: Narrowing | None = None

    @property
    def is_bare(self) -> bool:
        return self.narrowing is not None and self.narrowing.bare


def first_piece(library: Library, backlog: Backlog, state: State) -> Piece:
    narrowing = state.narrowing_of(backlog)
    count = backlog.cut(most=narrowing.most if narrowing else None)
    return Piece(library, backlog.positions[:count].tolist(), backlog.mark(count), narrowing)


class Run:
    """The caller holds the library's maintenance lock. No other lock is held over a call."""

    def __init__(self, store: Store, session: str, model: ChatModel, related: Related, progress: Progress) -> None:
        self._store = store
        self._session = session
        self._model = model
        self._related = related
        self._progress = progress
        self._state = StateFile(store, session)
        self._spend = Spend(store)
        self._tally: Counter[str] = Counter()
        self._job = Job(0, 0)
        self._bad_replies = 0

    def work(self, is_due: Callable[[Backlog], bool]) -> Outcome:
        """Do batches for as long as one is due."""
        while piece := self._next(is_due):
            try:
                self._process(piece)
            except Stale:
                continue  # An erasure came between. The reply may hold what was erased, so it is dropped.
        return Outcome(**self._tally)

    def _next(self, is_due: Callable[[Backlog], bool]) -> Piece | None:
        library = self._store.library(self._session)
        ledger, state = ledger_of(library), self._state.read()
        backlog = Backlog(library, self._session, self._store.settings())
        present = library.view(Archive).rows()["present"]
        retries = [
            one for one in state.retries if one in ledger.set_aside and one not in ledger.hidden and present[one]
        ]
        done = self._tally["messages"] + self._tally["set_aside"]
        self._job = Job(done, done + len(backlog) + len(retries))
        self._state.update(job=self._job, retries=tuple(retries))
        self._report()
        if retries:
            return Piece(library, retries[:1], None, Narrowing(0, 1, bare=ledger.set_aside[retries[0]] == REFUSED))
        if not len(backlog):
            if backlog.end > backlog.start:
                self._commit(library, "skip", "The messages are hidden.", mark=backlog.mark(0))
            return None
        if not is_due(backlog):
            return None
        return first_piece(library, backlog, state)

    def _report(self) -> None:
        self._progress(self._job.done, self._job.total)

    def _process(self, piece: Piece) -> None:
        prompt = self._prompt(piece)
        if prompt is None:
            self._narrow(piece, TOO_LONG)
            return
        try:
            extraction = self._extract(piece, prompt)
        except ServiceError as error:
            if error.kind not in ("content", "size"):
                raise
            if error.kind == "size" and piece.is_bare and len(prompt.text) < len(INSTRUCTIONS):
                raise NoRoom from error  # Or every message would be set aside in turn.
            self._narrow(piece, REFUSED if error.kind == "content" else TOO_LONG, may_be_known=True)
        except BadReply as error:
            if isinstance(error, CutOff) and len(piece.positions) > 1:
                self._narrow(piece, "")
            self._bad_replies += 1
            if self._bad_replies >= _TRIES_A_RUN:
                raise
        else:
            self._store_reply(piece, prompt, extraction)

    def _prompt(self, piece: Piece) -> Prompt | None:
        ledger = ledger_of(piece.library)
        with ledger.mutex:
            withheld = ledger.hidden | {one.position for change in ledger.changes for one in change.set_aside}
        batch = read_batch(piece.library, piece.positions, withheld)
        if piece.narrowing:
            batch = batch._replace(before=[], after=[])
        known = NOTHING_KNOWN if piece.is_bare else known_for(batch, ledger, self._related)
        return prompt_for(batch, known, self._store.settings())

    def _extract(self, piece: Piece, prompt: Prompt) -> Extraction:
        settings = self._store.settings()
        attempts = self._state.attempts(piece.mark.start) if piece.mark else 0
        if attempts >= MOST_ATTEMPTS:
            raise Stuck
        call = self._spend.reserve(self._session, likely_usage(prompt))
        # Counted first, so that a call which takes the process down with it is not made for ever.
        if piece.mark:
            self._state.update(attempts=attempts + 1, attempted=self._state.batch_key(piece.mark.start))
        else:
            self._state.update(retries=self._state.read().retries[1:])
        self._tally["calls"] += 1
        try:
            reply = call_model(
                self._model, prompt, settings.analysis_timeout_ms / 1000, self._spend, call, self._report
            )
            self._tally["tokens"] += (reply.usage or Usage()).total
            if reply.finish == "filtered":
                raise ServiceError("content", "The model", "its reply was filtered")
        except SuzuError as error:
            # An outage, a pause or a cancellation says nothing about the batch.
            if piece.mark and not (isinstance(error, ServiceError) and error.kind in ("timeout", "request", "reply")):
                self._state.update(attempts=attempts)
            raise
        if reply.finish == "length":
            raise CutOff
        if reply.finish == "interrupted":
            raise BadReply("was broken off by the provider")
        if len(reply.text) > settings.maximum_output_characters:
            raise BadReply("was longer than maximumOutputCharacters")
        return parse_reply(reply.text)

    def _narrow(self, piece: Piece, reason: str, *, may_be_known: bool = False) -> None:
        """Halve the batch, until the one message at fault can be set aside."""
        count, until = len(piece.positions), piece.positions[-1] + 1
        if count > 1:
            self._state.update(narrowing=Narrowing(until, math.ceil(count / 2)))
        elif may_be_known and piece.mark and not piece.is_bare:
            self._state.update(narrowing=Narrowing(until, 1, bare=True))
        else:
            self._commit(piece.library, "set_aside", reason, mark=piece.mark, set_aside=(Remark(until - 1, reason),))
            self._state.update(retries=tuple(one for one in self._state.read().retries if one != until - 1))
            self._tally["set_aside"] += 1

    def _commit(self, library: Library, action: str, reason: str, **effects: Any) -> None:
        Editor(ledger_of(library), self._session, "model", self._store.clock()).commit(action, reason, **effects)

    def _store_reply(self, piece: Piece, prompt: Prompt, extraction: Extraction) -> None:
        """Commit the reply and the progress as one change. If an edit wins the race, it is applied again, unpaid."""
        for tries_left in reversed(range(_COMMITS)):
            if self._store.library(self._session).path != piece.library.path:
                return
            ledger = ledger_of(piece.library)
            is_overtaken = piece.mark and piece.mark.start != ledger.marks.get(self._session, 0)
            if is_overtaken or not ledger.hidden.isdisjoint(piece.positions):
                return
            editor = Editor(ledger, self._session, "model", self._store.clock())
            archive = piece.library.view(Archive)
            claims = Claims(editor.draft, archive, prompt, extraction, self._session, self._store.settings())
            try:
                change = editor.commit(
                    "extract",
                    f"{len(piece.positions)} messages, m{piece.positions[0]} to m{piece.positions[-1]}",
                    mark=piece.mark,
                    skipped=tuple(claims.skipped),
                    settled=() if piece.mark else tuple(piece.positions),
                )
                break
            except Conflict:
                if not tries_left:
                    raise
        new = Counter(one.status for one in change.put if one.is_claim and editor.draft.seen[one.id] is None)
        self._tally.update(claims.tally)
        self._tally.update(batches=1, messages=len(piece.positions), memories=new["live"], review=new["review"])
        self._bad_replies = 0
        self._state.clear_failure()
        self._state.resume()
