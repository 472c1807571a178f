"""Turning pending messages into memories with a chat model, and what that costs."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.knowledge.edits import Editor
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.maintenance import background
from suzu_engine.maintenance.batches import Backlog
from suzu_engine.maintenance.estimate import estimate
from suzu_engine.maintenance.jobs import CANCELLED, job
from suzu_engine.maintenance.reports import DaySpend, Estimate, Outcome, Status
from suzu_engine.maintenance.run import Run, first_piece
from suzu_engine.maintenance.schedule import mode_of, next_window
from suzu_engine.maintenance.spend import Spend
from suzu_engine.maintenance.state import MOST_ATTEMPTS, StateFile
from suzu_engine.models.chat import ChatModel
from suzu_engine.models.chat_endpoint import EndpointModel
from suzu_engine.store.archive import Archive
from suzu_engine.store.store import Progress, no_progress

if TYPE_CHECKING:
    from suzu_engine.engine import Engine


class Maintenance(Part):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._lent: Callable[[str], ChatModel] | None = None
        self._stopping = threading.Event()
        self._watch = background.Watch(self._store)
        self._spend = Spend(self._store)

    def status(self, session: str) -> Status:
        """The backlog, the job under way in any process, and what holds it up."""
        settings, file = self._store.settings(), StateFile(self._store, session)
        state, mode = file.read(), mode_of(settings)
        pending = attempts = set_aside = 0
        held = False
        if self._store.has_library(self._store.session(session).library_key):
            library = self._store.library(session)
            backlog = Backlog(library, session, settings)
            pending, set_aside = len(backlog), len(ledger_of(library).set_aside)
            attempts = file.attempts(backlog.start)
            held = mode in ("anytime", "off_peak") and background.is_held(backlog, state)
        running, now = file.job(), self._now()
        return Status(
            mode=mode,
            pending=pending,
            job=running,
            failure=state.failure,
            attempts=attempts,
            stuck=attempts >= MOST_ATTEMPTS and not running,
            paused=file.paused(),
            held=held,
            next_window=next_window(settings.off_peak_schedule, now) if mode == "off_peak" else None,
            spent_today=self._spend.on(self._spend.today()).total,
            daily_limit=settings.daily_token_limit,
            set_aside=set_aside,
        )

    def estimate(self, session: str) -> Estimate:
        """What `run` would send and cost. It errs high, and calls no model."""
        library, settings = self._library(session), self._store.settings()
        spent = self._spend.on(self._spend.today()).total
        return estimate(
            Backlog(library, session, settings), library.view(Archive), settings, self._store.clock(), spent
        )

    def spend(self, days: int = 14, session: str | None = None) -> list[DaySpend]:
        """Tokens and cost by day, ending today, for one session or for all."""
        today = self._spend.today()
        return [self._spend.on(today - timedelta(days=back), session) for back in reversed(range(days))]

    def run(self, session: str, progress: Progress = no_progress) -> Outcome:
        """Process all that is pending now, whatever the mode or the hour, within the daily cap.

        With no model here it has the running DSH do the work, and follows it. If it fails, finished batches are kept.
        """
        self._store.folder.require_writable()
        file, backlog = StateFile(self._store, session), self._backlog(session)
        if backlog.end == backlog.start and not file.read().retries:
            file.update(outcome=Outcome(), handed_over=False)
            return Outcome()
        if not self._store.settings().auto_extract:
            raise SuzuError("autoExtract is off, so no model may write memories. Run `suzu config set autoExtract on`.")
        model = self._model(session)
        if model is None:
            return self._hand_over(session, progress)
        self.allow(session)
        with job(self._store, session, progress, self._stopping, waits=True) as checked:
            outcome = self._work(session, model, checked, lambda _: True)
            file.update(outcome=outcome)
        return outcome

    def allow(self, session: str) -> None:
        """Agree to the cost of the present backlog, however large, and leave it to the background."""
        StateFile(self._store, session).update(allowed_to=len(self._library(session).view(Archive).rows()))

    def cancel(self, session: str) -> bool:
        """Stop the session's job, in whichever process it runs. False if there is none."""
        file = StateFile(self._store, session)
        if is_running := bool(file.job() or file.read().handed_over):
            file.update(cancelled=True)
        return is_running

    def retry(self, session: str, positions: Iterable[int] | None = None, progress: Progress = no_progress) -> Outcome:
        """Give the stuck batch new attempts, or send these set-aside messages again; then run."""
        file = StateFile(self._store, session)
        if positions is None:
            file.update(attempts=0)
        else:
            file.update(retries=self._set_aside(session, positions))
        return self.run(session, progress)

    def skip(self, session: str, positions: Iterable[int] | None = None) -> int:
        """Give up on the batch that fails, or on these set-aside messages, and say how many messages that is.

        They stay searchable, and `undo` sets them aside, to be retried.
        """
        editor = Editor(ledger_of(self._library(session)), session, "user", self._store.clock())
        if positions is not None:
            return len(editor.commit("skip", settled=self._set_aside(session, positions)).settled)
        file, backlog = StateFile(self._store, session), self._backlog(session)
        if not len(backlog) or not file.attempts(backlog.start):
            raise SuzuError("No batch of this session has failed, so there is nothing to skip.")
        piece = first_piece(self._library(session), backlog, file.read())
        editor.commit("skip", "The model could not process them.", mark=piece.mark, settled=tuple(piece.positions))
        file.clear_failure()
        return len(piece.positions)

    def lend(self, model_for: Callable[[str], ChatModel]) -> None:
        """Use this model for a session, unless an endpoint is configured."""
        self._lent = model_for

    def flush(self, session: str) -> None:
        """Have the next `run_due` take what is pending without waiting for a full batch. It returns at once."""
        if self._store.is_on(session):
            StateFile(self._store, session).update(flush_to=len(self._library(session).view(Archive).rows()))

    def run_due(self, sessions: Iterable[str] | None = None) -> None:
        """Do the background work that is due now. A failure is left in the session's `status`."""
        for session in [record.id for record in self._store.sessions()] if sessions is None else sessions:
            with suppress(SuzuError, OSError):
                if not self._stopping.is_set() and self._watch.has_work(session):
                    self._run_due(session)

    def stop(self) -> None:
        """End this process's jobs, for shutdown."""
        self._stopping.set()

    def _run_due(self, session: str) -> None:
        file = StateFile(self._store, session)
        with job(self._store, session, no_progress, self._stopping, waits=False) as checked:
            if model := self._model(session):
                self._work(
                    session,
                    model,
                    checked,
                    lambda backlog: background.may_work(self._store, session) and background.is_due(backlog, file),
                )

    def _work(self, session: str, model: ChatModel, progress: Progress, is_due: Callable[[Backlog], bool]) -> Outcome:
        return Run(self._store, session, model, partial(self._engine.recall.related, session), progress).work(is_due)

    def _backlog(self, session: str) -> Backlog:
        return Backlog(self._library(session), session, self._store.settings())

    def _model(self, session: str) -> ChatModel | None:
        settings = self._store.settings()
        if not settings.analysis_base_url:
            return self._lent(session) if self._lent else None
        if not settings.analysis_model:
            raise SuzuError("analysisBaseUrl is set without a model. Run `suzu config set analysisModel NAME`.")
        return EndpointModel(settings.analysis_base_url, settings.analysis_model, self._store.api_key("analysis"))

    def _hand_over(self, session: str, progress: Progress) -> Outcome:
        capture, file = self._engine.capture, StateFile(self._store, session)
        if not capture.serving():
            raise SuzuError(
                "There is no model to maintain with. Start DSH, or name an OpenAI-compatible endpoint with "
                "`suzu config set analysisBaseUrl URL`, analysisModel and analysisApiKeyEnv."
            )

        def follow() -> None:
            running = file.read().job
            progress(running.done, running.total) if running else progress(0, 0)

        file.update(handed_over=True, cancelled=False, outcome=None)
        try:
            capture.wait(capture.request("maintain", session), follow)
        except (Cancelled, KeyboardInterrupt):
            self.cancel(session)
            raise
        except SuzuError as error:
            file.update(handed_over=False)
            if str(error) == CANCELLED:
                raise Cancelled(CANCELLED) from None
            raise
        return file.read().outcome or Outcome()

    def _set_aside(self, session: str, positions: Iterable[int]) -> tuple[int, ...]:
        chosen, waiting = tuple(dict.fromkeys(positions)), ledger_of(self._library(session)).set_aside
        if not chosen or any(position not in waiting for position in chosen):
            raise SuzuError("That is not a set-aside message. `suzu review list` shows those that are.")
        return chosen
