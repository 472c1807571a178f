"""The audit trail: every change with its before, after, reason and source."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content

from suzu_engine.facade.memories import AuditEntry, Edit
from suzu_engine.knowledge.change import Change
from suzu_tui.change_text import other_changes, wording
from suzu_tui.formats import moment
from suzu_tui.keys import bind
from suzu_tui.locales import has, t, translated
from suzu_tui.tabs.pages import Page, PagedTab, loading
from suzu_tui.text import fit, prose, safe, spread, wrap
from suzu_tui.widgets.rows import RowList
from suzu_tui.widgets.text_pane import Block

_PAGE = 200
_PREVIEWED = 8

Line = Edit | tuple[Content, str]
"""An edit, or words and the message that they lead to."""


class AuditPage(Page[list[AuditEntry]]):
    DEFAULT_CSS = """
    AuditPage RowList { width: 1fr; height: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("review.undo_chosen", "z,u", show=True),
        bind("review.source", "o", show=True),
    ]

    def __init__(self, name: str, tab: PagedTab) -> None:
        super().__init__(name, tab)
        self._rows: RowList[AuditEntry] = RowList(
            self._draw, key=lambda entry: entry.change.number, classes="pane main"
        )
        self._rows.border_title = Content(t("review.changes"))
        self._side: RowList[Line] = RowList(_draw_line, key=id, classes="pane")
        self._limit = _PAGE

    def compose(self) -> ComposeResult:
        yield Container(self._rows, self._side, classes="split")

    def load(self, session: str) -> list[AuditEntry]:
        return self.engine.memories.audit(session, limit=self._limit)

    def show(self, data: list[AuditEntry]) -> None:
        self._rows.empty = Content.styled(t("review.audit_empty"), "$muted")
        self._rows.set_items(data, index=None if self._rows.index else 0)

    def clear(self) -> None:
        self._limit, self._rows.empty = _PAGE, loading()
        self._rows.set_items([])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        entry = self._rows.current
        return bool(entry and (_source(entry) if action == "source" else not entry.undone))

    @on(RowList.Highlighted)
    def _moved(self, event: RowList.Highlighted) -> None:
        if event.rows is not self._rows:
            return
        entry = self._rows.current
        self._side.border_title = Content(t("review.change", n=entry.change.number) if entry else "")
        self._side.set_items(list(self._lines(entry)) if entry else [], index=0)
        self.refresh_bindings()
        if self._rows.index >= self._limit - _PAGE // 4:
            self._limit *= 2
            self.tab.reload()

    @on(RowList.Selected)
    def _follow(self, event: RowList.Selected) -> None:
        item = event.item
        if event.rows is self._rows:
            self.screen.set_focus(self._side)
        elif ref := (item.after.id if item.after else "") if isinstance(item, Edit) else item[1]:
            self.workbench.go_to(ref)

    def action_source(self) -> None:
        if entry := self._rows.current:
            self.workbench.go_to(_source(entry))

    def action_undo_chosen(self) -> None:
        app, entry = self.workbench, self._rows.current
        app.require_writable()
        if entry is None:
            return
        number, edits = entry.change.number, entry.edits
        preview: list[Block] = [t("review.undo_note", action=_action(entry.change)), ""]
        preview += [partial(_draw_line, Edit(edit.after, edit.before)) for edit in edits[:_PREVIEWED]]
        preview += [t("edit.and_more", n=len(edits) - _PREVIEWED)] * (len(edits) > _PREVIEWED)
        work = partial(self.engine.memories.undo, self.session, number)
        undo = partial(self.act, work, lambda _: app.tell(t("edit.undone", n=number)))
        app.confirm(t("review.undo_title", n=number), preview, t("edit.undo"), undo)

    def _draw(self, entry: AuditEntry, width: int) -> Content:
        change = entry.change
        first = next((edit.after or edit.before for edit in entry.edits), None)
        about = t("review.change", n=change.undoes) if change.undoes else first.label if first else change.reason
        more = f"+{len(entry.edits) - 1:,}" if len(entry.edits) > 1 else ""
        line = Content.assemble(
            (f"{moment(change.time, self.workbench.zone)[5:]}  ", "$muted"),
            fit(safe(_action(change), "$accent" if change.actor == "user" else "$secondary", line=True), 12),
            safe(translated("review", about) or "—", "strike $muted" if entry.undone else "", line=True),
        )
        return spread(line, Content.styled(t("review.is_undone") if entry.undone else more, "$muted"), width)

    def _lines(self, entry: AuditEntry) -> Iterator[Line]:
        change = entry.change
        who = t("review.by", actor=t(f"memory.actor_{change.actor}"))
        head = [_action(change), who, moment(change.time, self.workbench.zone), t("review.is_undone") * entry.undone]
        yield safe(" · ".join(filter(None, head)), "bold"), ""
        if change.reason:
            yield Content.assemble((f"{t('edit.field_reason')}: ", "$muted"), _reason(change.reason)), ""
        if source := _source(entry):
            yield Content.styled(f"→ {t('memory.conversation')} ({source})", "$primary"), source
        yield from entry.edits
        for name, positions in (("hid", change.hide), ("showed", change.show), ("settled", change.settled)):
            if positions:
                yield prose(t(f"review.{name}", n=len(positions))), f"m{positions[0]}"
        for name, remarks in (("aside", change.set_aside), ("left_out", change.skipped)):
            for remark in remarks:
                ref = f"m{remark.position}"
                yield Content.assemble((t(f"review.{name}", ref=ref) + " ", "$muted"), _reason(remark.reason)), ref


def _reason(reason: str) -> Content:
    return safe(translated("review", reason))


def _action(change: Change) -> str:
    key = f"review.did_{change.action}"
    return t(key) if has(key) else change.action


def _source(entry: AuditEntry) -> str:
    """The first message that the change quoted anew, or else one that it concerns."""
    change = entry.change
    for before, after in ((edit.before, edit.after) for edit in entry.edits):
        if fresh := [span for span in after.evidence if not before or span not in before.evidence] if after else []:
            return f"m{fresh[0].position}"
    quoted = (span.position for memory in change.put for span in memory.evidence)
    others = (*(remark.position for remark in change.set_aside), *change.hide[:1], *change.settled[:1])
    position = next(quoted, next(iter(others), None))
    return "" if position is None else f"m{position}"


def _draw_line(line: Line, width: int) -> list[Content]:
    if not isinstance(line, Edit):
        return wrap(line[0], width)
    before, after = line.before, line.after
    notes = list(other_changes(before, after)) if before and after else []
    if after and not before and after.evidence:
        notes.append(safe(f"“{after.evidence[0].quote}”", "$muted", line=True))
    return [*wording(before, after, width), *(part for note in notes for part in wrap(note, width, "    "))]
