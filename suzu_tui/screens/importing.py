"""Importing: a path, the chats to take, the session to add them to, and then the report."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.suggester import Suggester
from textual.widgets import Input

from suzu_engine.capture.importers.chats import Options
from suzu_engine.capture.importers.survey import ChatSummary, Survey
from suzu_engine.errors import Cancelled, SuzuError, describe
from suzu_engine.facade.history import ImportReport
from suzu_engine.maintenance.reports import Estimate
from suzu_engine.store.store import Progress
from suzu_tui.formats import dollars
from suzu_tui.keys import bind
from suzu_tui.locales import t, translated
from suzu_tui.screens.dialogs import Dialog, Notice
from suzu_tui.screens.forget import name_of
from suzu_tui.screens.form import Entry, Form
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.text import heading, prose, safe, spread
from suzu_tui.widgets.bars import Bar
from suzu_tui.widgets.inputs import LineInput, SearchInput
from suzu_tui.widgets.rows import RowList
from suzu_tui.widgets.sessions import title_of
from suzu_tui.widgets.text_pane import Block

if TYPE_CHECKING:
    from suzu_tui.app import Workbench

_FAILURES = 50
_SESSIONS = 20


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        start = os.path.expanduser(value)  # noqa: PTH111 - Path would drop a final slash.
        found = min(glob.iglob(glob.escape(start) + "*"), default="")  # noqa: PTH207
        return value + found[len(start) :] if found and found.isprintable() else None


class SourceForm(Form):
    def __init__(self, typed: dict[str, Any], problem: str) -> None:
        orders = {"": t("importing.ask"), **{order: t(f"importing.{order}") for order in ("dmy", "mdy", "ymd")}}
        entries = [
            Entry("path", t("importing.path"), hint=t("importing.path_hint")),
            Entry("date_order", t("importing.date_order"), "", "choice", orders),
            Entry("private", t("importing.private"), False, "switch"),
            Entry("hidden", t("importing.hidden"), True, "switch"),
        ]
        entries = [entry._replace(value=typed.get(entry.key, entry.value)) for entry in entries]
        super().__init__(t("app.import"), entries, _with_path, action=t("importing.read"), note=t("importing.note"))
        self._problem = problem

    def on_screen_resume(self) -> None:
        self.query_one(LineInput).suggester = PathSuggester()
        if self._problem:
            self._refused(SuzuError(self._problem))
            self._problem = ""
        super().on_screen_resume()


def _with_path(values: dict[str, Any]) -> dict[str, Any]:
    path = values["path"].strip().strip("'\"")  # A terminal quotes a file that is dropped on it.
    if not path:
        raise SuzuError(t("importing.no_path"))
    return values | {"path": path}


class ChatsDialog(Dialog[list[int]]):
    """It closes with the chosen chats' numbers. At first all are chosen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("importing.proceed", "enter", show=True, priority=True),
        bind("importing.toggle", "space", show=True, priority=True),
        bind("importing.all", "a", show=True),
        bind("importing.find", "/", show=True),
    ]
    AUTO_FOCUS = "RowList"

    def __init__(self, survey: Survey) -> None:
        super().__init__(t("importing.choose"), classes="-large")
        self._survey = survey
        self._chosen = {chat.number for chat in survey.chats}
        self._rows: RowList[ChatSummary] = RowList(
            self._draw, key=lambda chat: chat.number, empty=Content.styled(t("dialog.no_match"), "$muted")
        )
        self._search, self._total = SearchInput(self._rows, t("importing.find_hint")), Bar()

    def body(self) -> ComposeResult:
        yield from (self._search, self._rows, self._total)

    def on_mount(self) -> None:
        self._filter()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "cancel" or self.focused is not self._search

    @on(Input.Changed)
    def _filter(self) -> None:
        wanted = self._search.value.strip().casefold()
        self._rows.set_items([chat for chat in self._survey.chats if wanted in chat.title.casefold()], index=0)
        self._count()

    def action_find(self) -> None:
        self.set_focus(self._search)

    @on(RowList.Selected)
    def action_toggle(self) -> None:  # type: ignore[override]
        if chat := self._rows.current:
            self._chosen ^= {chat.number}
            self._rows.action_step(1)
            self._count()

    def action_all(self) -> None:
        """Of those that are listed."""
        listed = {chat.number for chat in self._rows.items}
        self._chosen = self._chosen - listed if listed <= self._chosen else self._chosen | listed
        self._count()

    def action_proceed(self) -> None:
        if not self._chosen:
            raise SuzuError(t("importing.none_chosen"))
        self.close(sorted(self._chosen))

    def _count(self) -> None:
        chats, failures = self._survey.chats, len(self._survey.failures)
        messages = sum(chats[number - 1].messages for number in self._chosen)
        total = t("importing.chosen", n=len(self._chosen), all=len(chats), messages=messages)
        failed = Content.styled(t("importing.unreadable", n=failures) if failures else "", "$warning")
        self._total.say(Content.styled(f" {total}", "bold"), failed)
        self._rows.redraw()

    def _draw(self, chat: ChatSummary, width: int) -> Content:
        taken = chat.number in self._chosen
        title = safe(chat.title, "" if taken else "$muted", line=True)
        facts = f"{t('forget.messages', n=chat.messages)}  {chat.last.date() if chat.last else ''!s:>10}"
        sign = ("✓ ", "bold $success") if taken else ("· ", "$muted")
        return spread(Content.assemble(sign, title), Content.styled(facts, "$muted"), width)


class Import:
    """The steps, each of which opens the next."""

    def __init__(self, app: Workbench) -> None:
        app.require_writable()
        self._app, self._history = app, app.engine.history

    def ask_for_source(self, typed: dict[str, Any] | None = None, problem: str = "") -> None:
        self._app.push_screen(SourceForm(typed or {}, problem), self._read)

    def _read(self, typed: dict[str, Any] | None) -> None:
        if not typed:
            return

        def read(progress: Progress) -> Survey | str:
            options = Options(typed["date_order"] or None, typed["private"], typed["hidden"])
            try:
                return self._history.survey(typed["path"], options, progress)
            except Cancelled:
                raise
            except (SuzuError, OSError) as error:
                return describe(error)

        def surveyed(found: Survey | str) -> None:
            if isinstance(found, str):
                self.ask_for_source(typed, found)
            else:
                self._app.push_screen(ChatsDialog(found), partial(self._ask_where, found))

        self._app.job(t("importing.reading"), read, surveyed)

    def _ask_where(self, survey: Survey, numbers: list[int] | None) -> None:
        if not numbers:
            return
        main = self._app.main
        known = sorted(main.profile.sessions if main.profile else (), key=lambda status: status.id != main.session)
        options = [Option("", t("importing.own"), also="new")]
        options += [Option(each.id, title_of(each), t("forget.messages", n=each.messages), each.id) for each in known]

        def chosen(session: str | None) -> None:
            if session is not None:
                where = partial(self._history.destinations, survey, session or None, numbers)
                self._app.fetch("destinations", where, partial(self._confirm, survey, numbers, session or None))

        self._app.push_screen(Picker(t("importing.where"), options), chosen)

    def _confirm(self, survey: Survey, numbers: list[int], session: str | None, sessions: list[str]) -> None:
        app, chats = self._app, survey.chosen(numbers)

        def work(progress: Progress) -> tuple[ImportReport, list[Estimate]]:
            report = self._history.import_chats(survey, session, numbers, progress)
            return report, [app.engine.maintenance.estimate(outcome.session) for outcome in report.sessions]

        where = name_of(app, sessions[0]) if len(sessions) == 1 else t("importing.sessions", n=len(sessions))
        what = t("importing.what", n=len(chats), messages=sum(chat.messages for chat in chats), where=where)
        start = partial(app.job, t("importing.importing"), work, lambda done: self._report(*done))
        blocks: list[Block] = [safe(what, "bold"), "", Content.styled(t("importing.effect"), "$muted")]
        app.confirm(t("app.import"), blocks, t("importing.import"), start)

    def _report(self, report: ImportReport, estimates: list[Estimate]) -> None:
        def visit(_: None) -> None:
            if report.sessions:
                self._app.main.open_session(report.sessions[0].session)

        self._app.push_screen(Notice(t("importing.done"), list(self._lines(report, estimates))), visit)

    def _lines(self, report: ImportReport, estimates: list[Estimate]) -> Iterator[Block]:
        for outcome in report.sessions[:_SESSIONS]:
            counts = {name: getattr(outcome, name) for name in ("added", "known", "erased", "memories", "review")}
            parts = [t(f"importing.{name}", n=count) for name, count in counts.items() if count or name == "added"]
            title = safe(f"✓ {name_of(self._app, outcome.session)}: ", "bold $success")
            yield title + t("forget.comma").join(parts)
            yield from [t("importing.settings", names=", ".join(outcome.settings))] * bool(outcome.settings)
            yield from [t("importing.was_on")] * outcome.was_on
        yield from [t("edit.and_more", n=len(report.sessions) - _SESSIONS)] * (len(report.sessions) > _SESSIONS)
        yield from (safe(note, "$warning") for note in report.notes)
        if pending := sum(estimate.messages for estimate in estimates):
            tokens = sum(estimate.input_tokens + estimate.output_tokens for estimate in estimates)
            cost = dollars(sum(estimate.cost for estimate in estimates))
            yield from ("", heading(t("importing.maintenance")))
            yield prose(t("importing.cost", n=pending, tokens=tokens, cost=cost))
        if report.failures:
            yield from ("", heading(t("importing.unreadable", n=len(report.failures))))
            yield from (safe(f"✗ {failure}", "$warning") for failure in report.failures[:_FAILURES])
        if report.skipped:
            yield from ("", heading(t("importing.skipped")))
            yield from (safe(f"{count:>7,}  {translated('importing', why)}") for why, count in report.skipped.items())
