"""Forgetting: say what, see what would go, confirm, erase, and learn which copies are out of reach."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.content import Content

from suzu_engine.custody.reports import Erasure, Target
from suzu_engine.errors import SuzuError
from suzu_tui.dates import days_named
from suzu_tui.formats import moment
from suzu_tui.locales import t
from suzu_tui.memory_text import labelled
from suzu_tui.screens.dialogs import Notice
from suzu_tui.screens.form import Entry, Form
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.text import fit, heading, highlighted, safe
from suzu_tui.widgets.sessions import title_of
from suzu_tui.widgets.text_pane import Block

if TYPE_CHECKING:
    from suzu_tui.app import Workbench

_WAYS = {"phrase": ("matching",), "days": ("since", "until"), "refs": ("refs",), "everything": ()}
_COUNTS = ("messages", "memories", "uncaptured", "labels", "stray_files", "backups")
_LEAD = 12  # Characters shown before the phrase in a message.


def ask_what_to_forget(app: Workbench, session: str) -> None:
    app.require_writable()

    def chosen(way: str | None) -> None:
        if way == "everything":
            offer_erasure(app, session, Target(everything=True))
        elif way:
            entries = [Entry(key, t(f"forget.{key}_label"), hint=t(f"forget.{key}_hint")) for key in _WAYS[way]]
            note = t(f"forget.{way}_note")
            form = Form(t(f"forget.{way}"), entries, partial(_target, app), action=t("forget.preview"), note=note)
            app.push_screen(form, lambda target: offer_erasure(app, session, target) if target else None)

    options = [Option(way, t(f"forget.{way}"), also=way) for way in _WAYS]
    app.push_screen(Picker(t("forget.what", title=name_of(app, session)), options), chosen)


def offer_erasure(app: Workbench, session: str, target: Target) -> None:
    app.require_writable()
    custody = app.engine.custody

    def erased(report: Erasure) -> None:
        app.push_screen(Notice(t("forget.done_title"), [*_totals(app, report, "erased"), *_out_of_reach(report)]))

    def previewed(report: Erasure) -> None:
        if report.is_empty:
            app.notify(t("forget.nothing"))
            return
        blocks = [*_subject(app, session, target), *_totals(app, report, "goes")]
        blocks += [*_samples(app, target, report), *_out_of_reach(report)]
        erase = partial(app.job, t("forget.erasing"), partial(custody.forget, session, target), erased)
        app.confirm(t("forget.confirm"), blocks, t("forget.erase"), erase, danger=True)

    app.job(t("forget.looking"), partial(custody.preview, session, target), previewed)


def name_of(app: Workbench, session: str) -> str:
    known = app.main.profile.sessions if app.main.profile else ()
    return next((title_of(status) for status in known if status.id == session), session)


def _target(app: Workbench, values: dict[str, Any]) -> Target:
    if not any(value.strip() for value in values.values()):
        raise SuzuError(t("forget.blank"))
    since, until = days_named(values.get("since", ""), app.now())[0], days_named(values.get("until", ""), app.now())[1]
    if since and until and until < since:
        raise SuzuError(t("forget.backwards", since=since, until=until))
    refs = tuple(re.findall(r"[^\s,，、]+", values.get("refs", "")))
    return Target(refs=refs, matching=values.get("matching", "").strip(), since=since, until=until)


def _subject(app: Workbench, session: str, target: Target) -> list[Block]:
    if target.refs:
        return []
    span = t("forget.of_days", since=target.since or t("forget.start"), until=target.until or t("forget.now"))
    what = t("forget.of_phrase", text=target.matching) if target.matching else span
    title = name_of(app, session)
    return [safe(t("forget.of_all", title=title) if target.everything else f"{title}: {what}", "bold")]


def _totals(app: Workbench, report: Erasure, verb: str) -> Iterator[Block]:
    counts = [t(f"forget.{name}", n=count) for name in _COUNTS if (count := getattr(report, name))]
    if counts:
        style = "bold $error" if verb == "goes" else "bold $success"
        yield safe(t(f"forget.{verb}", what=t("forget.comma").join(counts)), style)
    if report.trimmed:
        yield t("forget.trimmed", n=report.trimmed)
    if report.sessions:
        names = t("forget.comma").join(name_of(app, session) for session in report.sessions)
        yield safe(t("forget.others", names=names), "$warning")


def _samples(app: Workbench, target: Target, report: Erasure) -> Iterator[Block]:
    said = []
    for message in report.message_samples:
        start = max(0, message.text.lower().find(target.matching.lower()) - _LEAD)
        words = safe("…" * (start > 0) + message.text[start:], line=True)
        said.append(Content.styled(f"{moment(message.time, app.zone)}  ", "$muted") + words)
    kinds = (
        ("memories", report.memories, list(map(labelled, report.memory_samples))),
        ("messages", report.messages, said),
    )
    for name, count, lines in kinds:
        if lines:
            yield from ("", heading(t(f"forget.{name}", n=count)))
            yield from (partial(fit, highlighted(line, [target.matching])) for line in lines)
            yield from [Content.styled(t("edit.and_more", n=count - len(lines)), "$muted")] * (count > len(lines))


def _out_of_reach(report: Erasure) -> Iterator[Block]:
    yield from ("", heading(t("forget.out_of_reach")))
    for copy in report.out_of_reach:
        yield Content.assemble("• ", t(f"forget.copy_{copy.kind}"), safe(copy.place and f"\n  {copy.place}", "$muted"))
