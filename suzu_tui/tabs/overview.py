"""How things stand for a session: its backlog, spend and failures, and the jobs that deal with them."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from itertools import islice
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content

from suzu_engine.errors import Cancelled
from suzu_engine.facade.capture import Health
from suzu_engine.facade.sessions import SessionStatus
from suzu_engine.facade.vectors import VectorStatus
from suzu_engine.knowledge.memory import Memory
from suzu_engine.maintenance.reports import DaySpend, Estimate, Failure, Outcome, Status
from suzu_tui import formats
from suzu_tui.charts import meter
from suzu_tui.keys import bind
from suzu_tui.locales import has, t
from suzu_tui.memory_text import mark, tags
from suzu_tui.screens.safekeeping import back_up, export_session, verify
from suzu_tui.tabs.base import Tab
from suzu_tui.text import labelled, prose, safe, spread
from suzu_tui.widgets.chart import DayChart
from suzu_tui.widgets.rows import RowList
from suzu_tui.widgets.sessions import lamp
from suzu_tui.widgets.text_pane import Block, TextPane

_DAYS = 60
_LATEST = 100
_LABEL = 12


class Standing(NamedTuple):
    session: SessionStatus
    health: Health
    maintenance: Status
    spend: list[DaySpend]
    activity: dict[date, int]
    latest: list[Memory]
    meaning: VectorStatus


class OverviewTab(Tab[Standing]):
    DEFAULT_CSS = """
    OverviewTab #top { height: 12; }
    OverviewTab.-narrow.-troubled #top { height: 16; }
    OverviewTab #maintenance { width: 3fr; }
    OverviewTab #counts { width: 2fr; }
    OverviewTab #charts { height: 1fr; max-height: 14; }
    OverviewTab DayChart { width: 1fr; height: 1fr; }
    OverviewTab.-short #latest { display: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("overview.maintain", "m", show=True),
        bind("overview.cancel", "c", show=True),
        bind("overview.retry", "r", show=True),
        bind("overview.skip", "s", show=True),
        bind("overview.switch", "space", "screen.switch", show=True),
        bind("overview.backup", "b", show=True),
        bind("overview.export", "e", show=True),
        bind("overview.verify", "v"),
    ]
    POLLS = True
    ANYWHERE = ("overview.maintain", "overview.backup", "overview.export", "overview.verify")

    def compose(self) -> ComposeResult:
        self._maintenance = TextPane(id="maintenance", classes="pane main")
        self._counts = TextPane(id="counts", classes="pane")
        self._activity = DayChart("overview.activity", "$primary")
        self._spend = DayChart("overview.spend", "$secondary")
        self._latest: RowList[Memory] = RowList(
            self._draw_memory, key=lambda memory: memory.id, id="latest", classes="pane"
        )
        self._latest.empty = prose(t("overview.no_memories"), "$muted")
        for pane in (self._maintenance, self._counts, self._latest):
            pane.border_title = Content(t(f"overview.{pane.id}"))
        yield Horizontal(self._maintenance, self._counts, id="top")
        yield Horizontal(self._activity, self._spend, id="charts")
        yield self._latest

    def load(self, session: str) -> Standing:
        engine = self.engine
        newest = islice((memory for memory in engine.memories.find(session) if memory.is_claim), _LATEST)
        return Standing(
            engine.sessions.status(session),
            engine.capture.health(),
            engine.maintenance.status(session),
            engine.maintenance.spend(_DAYS),
            engine.transcript.activity(session, 364),
            sorted(newest, key=lambda memory: memory.learned.timestamp() if memory.learned else 0, reverse=True),
            engine.vectors.status(session),
        )

    def show(self, data: Standing) -> None:
        self.set_class(bool(data.maintenance.failure or data.session.problem or data.health.problems), "-troubled")
        self._maintenance.show(*self._maintenance_lines(data), keep_place=True)
        self._counts.show(*self._count_lines(data), keep_place=True)
        self._counts.border_subtitle = safe(data.session.id, line=True)
        self._activity.show(data.activity)
        self._spend.show({day.day: day.total for day in data.spend})
        cost = sum(day.cost for day in data.spend)
        self._spend.border_subtitle = (
            Content(t("overview.cost_of_days", cost=formats.dollars(cost), n=_DAYS)) if cost else None
        )
        self._latest.set_items(data.latest)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        status = self.data.maintenance if self.data else None
        if action in ("retry", "skip"):
            return bool(status and not status.job and (status.stuck or status.set_aside))
        return {"cancel": bool(status and status.job), "maintain": not (status and status.job)}.get(action, True)

    def action_maintain(self) -> None:
        self.workbench.require_writable()
        session = self.session
        self.fetch("estimate", lambda: self.engine.maintenance.estimate(session), self._offer)

    def action_cancel(self) -> None:
        self.act(
            partial(self.engine.maintenance.cancel, self.session), lambda _: self.workbench.tell(t("dialog.stopping"))
        )

    def action_retry(self) -> None:
        session, positions = self.session, self._troubled()
        self._run(lambda: self.engine.maintenance.retry(session, positions()))

    def action_skip(self) -> None:
        session, positions = self.session, self._troubled()
        skip = partial(
            self.act,
            lambda: self.engine.maintenance.skip(session, positions()),
            lambda _: self.workbench.tell(t("overview.skipped")),
        )
        self.workbench.confirm(
            t("overview.skip.help"), [t("overview.skip_note")], t("overview.skip"), skip, danger=True
        )

    def action_backup(self) -> None:
        back_up(self.workbench)

    def action_export(self) -> None:
        export_session(self.workbench, self.session)

    def action_verify(self) -> None:
        verify(self.workbench)

    @on(RowList.Selected)
    def _open_memory(self, event: RowList.Selected) -> None:
        self.workbench.go_to(event.item.id)

    def _troubled(self) -> Callable[[], list[int] | None]:
        """For a thread to call: the set-aside messages, or None for the stuck batch, which comes first."""
        session, stuck = self.session, self.data and self.data.maintenance.stuck
        return lambda: None if stuck else [each.message.position for each in self.engine.memories.set_aside(session)]

    def _offer(self, estimate: Estimate) -> None:
        if not estimate.messages:
            self.workbench.tell(t("overview.nothing_pending"))
            return
        tokens = t("overview.tokens_in_out", input=estimate.input_tokens, output=estimate.output_tokens)
        lines = [
            labelled(
                t("overview.backlog"), t("overview.batches", n=estimate.messages, batches=estimate.batches), _LABEL
            ),
            labelled(t("overview.tokens"), tokens, _LABEL),
            labelled(t("overview.cost"), t("overview.about", cost=formats.dollars(estimate.cost)), _LABEL),
            *([labelled(t("overview.cap"), t("overview.days", n=estimate.days), _LABEL)] if estimate.days > 1 else []),
        ]
        start = partial(self._run, partial(self.engine.maintenance.run, self.session))
        note = Content.styled(t("overview.sends"), "$muted")
        self.workbench.confirm(t("overview.maintain"), [*lines, "", note], t("overview.start"), start)

    def _run(self, work: Callable[[], Outcome]) -> None:
        """In the background, so that it goes on in any tab or session. Its progress shows in the status."""
        app = self.workbench

        def finished(outcome: Outcome) -> None:
            app.notify(t("overview.outcome", n=outcome.messages, memories=outcome.memories, review=outcome.review))
            app.data_changed()

        def failed(error: Exception) -> None:
            if isinstance(error, Cancelled):
                app.tell(t("overview.cancelled"))
            else:
                app.tell("")
                app.report(error)
            app.data_changed()

        app.fetch(f"maintain {self.session}", work, finished, failed)
        app.tell(t("overview.started"))

    def _maintenance_lines(self, data: Standing) -> Iterator[Block]:
        status, today = data.maintenance, data.spend[-1]
        if job := status.job:
            count = t("overview.running", done=job.done, total=job.total)
            yield _row("now", Content.styled(count, "bold $primary"))
            yield lambda width: " " * _LABEL + meter(job.done / max(1, job.total), width - _LABEL)
        backlog = t("overview.pending", n=status.pending) if status.pending else t("overview.up_to_date")
        yield _row("backlog", Content.styled(backlog, "bold" if status.pending else "$success"))
        yield _row("mode", t(f"overview.mode_{status.mode}"))
        if status.mode == "off_peak":
            opens = status.next_window and formats.moment(status.next_window, self.workbench.zone)
            yield _row("window", t("overview.opens", time=opens) if opens else t("overview.open_now"))
        used, cap = status.spent_today, status.daily_limit
        spent = t("overview.of_cap" if cap else "overview.no_cap", used=used, cap=cap)
        yield _row("today", f"{spent} · {formats.dollars(today.cost)}" if today.cost else spent)
        if cap:
            style = "$warning" if used >= 0.9 * cap else "$secondary"
            yield (
                lambda width: (
                    " " * _LABEL
                    + spread(meter(used / cap, width - _LABEL - 5, style), Content(f"{used / cap:.0%}"), width - _LABEL)
                )
            )
        troubles = list(self._troubles(data))
        yield ""
        yield from troubles or [_row("failures", Content.styled(t("overview.none"), "$muted"))]

    def _troubles(self, data: Standing) -> Iterator[Block]:
        status = data.maintenance
        failure = status.paused or status.failure
        if failure and failure.kind == "cancelled":
            yield _row("cancelled", t("overview.cancelled_note"))
        elif failure:
            yield _row("failed", self._failure(failure), "bold $error")
        if status.stuck:
            yield _row("stuck", prose(t("overview.stuck_note", n=status.attempts)), "bold $error")
        elif status.paused:
            yield _row("paused", prose(t("overview.paused_note")), "bold $warning")
        elif status.held:
            yield _row("waiting", prose(t("overview.held_note")), "bold $warning")
        if status.set_aside:
            yield _row("set_aside", prose(t("overview.set_aside_note", n=status.set_aside)), "bold $warning")
        if data.meaning.problem:
            yield _row("encoder", prose(data.meaning.problem), "bold $warning")
        for problem in dict.fromkeys(filter(None, (data.session.problem, *data.health.problems))):
            yield _row("capture", prose(problem), "bold $error")

    def _failure(self, failure: Failure) -> Content:
        kind = t(f"overview.failure_{failure.kind}") if has(f"overview.failure_{failure.kind}") else ""
        when = formats.brief_time(failure.time, self.workbench.now())
        return Content.assemble((f"{when} ", "$muted"), (f"{kind} " if kind else "", "bold"), safe(failure.message))

    def _count_lines(self, data: Standing) -> Iterator[Block]:
        session, health = data.session, data.health
        state = "off" if not session.enabled else "on" if self.workbench.settings.enabled else "paused_all"
        yield _row("memory", lamp(state == "on", t(f"overview.{state}")))
        yield _row("messages", Content.styled(f"{session.messages:,}", "bold"))
        yield _row("memories", Content.styled(f"{session.memories:,}", "bold"))
        yield _row("to_review", Content.styled(f"{session.review:,}", "bold $warning" if session.review else "bold"))
        yield _row("last", formats.moment(session.last_activity, self.workbench.zone) if session.messages else "—")
        meaning = data.meaning
        yield _row("search", t(f"overview.search_{meaning.state}", share=meaning.done / max(1, meaning.total)))
        yield ""
        dsh = "alive" if health.dsh_running else "stopped" if health.installed else "not_installed"
        yield labelled("DSH", lamp(health.dsh_running, t(f"overview.{dsh}")), _LABEL)
        yield _row(
            "engine", lamp(health.engine_running, t("overview.alive" if health.engine_running else "overview.stopped"))
        )

    def _draw_memory(self, memory: Memory, width: int) -> Content:
        when = f"{memory.learned.astimezone(self.workbench.zone):%Y-%m-%d}" if memory.learned else " " * 10
        line = Content.assemble((when, "$muted"), "  ", mark(memory), " ", safe(memory.text, line=True))
        return spread(line, Content.styled(tags(memory) if width >= 100 else "", "$muted"), width)


def _row(name: str, value: Content | str, style: str = "$muted") -> Block:
    return labelled(t(f"overview.{name}"), value, _LABEL, style)
