"""Backing up, exporting and verifying: the questions before each job, and the word after it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from suzu_engine.custody.reports import Verdict
from suzu_tui.locales import t
from suzu_tui.screens.dialogs import Reader
from suzu_tui.screens.form import Entry, Form
from suzu_tui.text import prose, safe

if TYPE_CHECKING:
    from suzu_tui.app import Workbench


def back_up(app: Workbench) -> None:
    def start(values: dict[str, str] | None) -> None:
        if values is not None:
            path = Path(values["path"].strip()).expanduser() if values["path"].strip() else None
            app.job(
                t("overview.backup"),
                lambda progress: app.engine.custody.backup(path, progress),
                lambda made: app.notify(t("overview.backed_up", n=made.sessions, path=made.path), timeout=10),
            )

    app.require_writable()
    entry = Entry("path", t("overview.file"), hint=t("overview.backup_hint"))
    form = Form(t("overview.backup.help"), [entry], action=t("overview.backup"), note=t("overview.backup_note"))
    app.push_screen(form, start)


def export_session(app: Workbench, session: str) -> None:
    suffixes = {"markdown": ".md", "jsonl": ".jsonl", "graphml": ".graphml"}

    def start(values: dict[str, Any] | None) -> None:
        if values is None:
            return
        path = Path(values["path"].strip() or "suzu-export").expanduser().absolute()
        path = path if path.suffix else path.with_suffix(suffixes[values["format"]])
        export = partial(
            app.job,
            t("overview.export"),
            lambda _: app.engine.history.export_to(session, values["format"], path),
            lambda _: app.notify(t("overview.exported", path=path), timeout=10),
        )
        if path.exists():
            app.confirm(
                t("overview.export"),
                [safe(t("overview.exists", path=path))],
                t("overview.replace"),
                export,
                danger=True,
            )
        else:
            export()

    app.require_writable()
    entries = [
        Entry("path", t("overview.file"), hint="suzu-export"),
        Entry("format", t("overview.format"), "markdown", "choice", {name: name for name in suffixes}),
    ]
    app.push_screen(Form(t("overview.export.help"), entries, action=t("overview.export")), start)


def verify(app: Workbench) -> None:
    def checked(verdict: Verdict) -> None:
        if verdict.ok:
            app.tell(t("overview.sound"))
        else:
            findings = [safe(f"✗ {finding.place}: {finding.text}") for finding in verdict.findings]
            app.push_screen(Reader(t("overview.verify"), [*findings, "", prose(t("overview.repair"))]))

    app.job(t("overview.verify"), lambda progress: app.engine.custody.verify(progress=progress), checked)
