"""Settings as a list that is edited in place, made from the engine's own description of each field."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import msgspec
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from suzu_engine.errors import Conflict, SuzuError
from suzu_engine.store.fields import Field, changed
from suzu_tui.calls import Calls
from suzu_tui.field_text import about, choice_label, label_of, problem_of
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.screens.form import Entry, Form
from suzu_tui.text import fit, safe, spread
from suzu_tui.widgets.inputs import LineInput
from suzu_tui.widgets.rows import RowList
from suzu_tui.widgets.text_pane import TextPane

Values = dict[str, Any]

_DESCRIBED_FROM = 135  # Columns, from which each row has room for its description.


@dataclass
class Draft:
    base: Any
    """The settings when editing began, by which a save notices a clash."""
    values: Values = field(default_factory=dict)


class CellInput(LineInput):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("form.keep", "enter", "submit", show=True),
        bind("form.give_up", "escape", show=True),
    ]

    def action_give_up(self) -> None:
        self.screen.set_focus(self.query_ancestor(SettingsForm).rows)


class SettingsForm(Calls, Widget):
    """`groups` holds the fields under their headings, and `save(values, base)` runs in a thread.

    Fields named in `long` are edited in a dialog. One with no attributes is a secret: it is masked and never read
    back, and the value None removes it. `check` raises SuzuError for what a field's own type would let through.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("form.edit", "e,space", show=True),
        bind("form.save", "ctrl+s,s", show=True),
        bind("form.revert", "z", show=True),
        bind("form.default", "d", show=True),
        bind("form.discard", "Z"),
    ]

    class Changed(Message):
        """The settings or the draft."""

    def __init__(
        self,
        groups: Mapping[str, Sequence[Field]],
        save: Callable[[Values, Any], object],
        *,
        long: Collection[str] = (),
        check: Callable[[Values], object] = lambda values: None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._fields = [each for fields in groups.values() for each in fields]
        headings = {each.key: heading for heading, fields in groups.items() for each in fields}
        self._save, self._long, self._check = save, long, check
        self._label_width = max(Content(label_of(each)).cell_length for each in self._fields) + 2
        self.rows: RowList[Field] = RowList(
            self._draw, key=lambda each: each.key, heading=lambda each: headings[each.key], classes="main"
        )
        self._about = TextPane(classes="about")
        self._about.can_focus = False
        self._input = CellInput()
        self._editing: Field | None = None
        self._current: Any = None
        self._owner = ""
        self._secrets: Collection[str] = ()

    @property
    def draft(self) -> Values:
        """What is edited and not saved, by key."""
        draft: Draft | None = self.workbench.drafts.get(self._owner)
        return draft.values if draft else {}

    def compose(self) -> ComposeResult:
        self._input.display = False
        self.rows.set_items(self._fields)
        yield self.rows
        yield self._about
        yield self._input

    def show(self, current: msgspec.Struct, owner: str, secrets: Collection[str] = ()) -> None:
        """`owner` names whose settings these are, so that each keeps its own draft. `secrets` are those saved."""
        self._current, self._owner, self._secrets = current, owner, secrets
        self._update()

    def clear(self) -> None:
        """Show no values, and take no edits, until the next `show`."""
        self._current, self._owner = None, ""
        self._update()

    def filter(self, text: str) -> None:
        wanted = text.strip().casefold()
        self.rows.empty = Content.styled(t("dialog.no_match"), "$muted")
        self.rows.set_items([each for each in self._fields if wanted in f"{each.key} {label_of(each)}".casefold()])
        self._update()

    def put(self, each: Field, value: Any) -> None:
        """Change a value in the draft."""
        draft = self.workbench.drafts.setdefault(self._owner, Draft(self._current))
        if each.attributes and each.key not in draft.values:
            draft.base = changed(draft.base, {each.key: each.value(self._current)})
        draft.values[each.key] = value
        if value == self._stored(each):
            self._forget(self._owner, [each.key])
        self._update()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("save", "discard", "revert"):
            return bool(self.draft) or (action == "save" and self._editing is not None)
        return True

    @on(RowList.Selected)
    def action_edit(self) -> None:
        if (each := self.rows.current) is None or self._current is None:
            return
        self.workbench.require_writable()
        value = self.value(each)
        if each.kind == "switch":
            self.put(each, not value)
        elif each.kind == "choice":
            self.put(each, each.choices[(each.choices.index(value) + 1) % len(each.choices)])
        elif each.key in self._long:
            entry = Entry("text", "", each.format(value), "text")
            form = Form(label_of(each), [entry], lambda got: [self._parsed(each, got["text"])], action=t("form.keep"))
            self.app.push_screen(form, lambda kept: self.put(each, kept[0]) if kept else None)
        else:
            self._edit_in_place(each, each.format("" if value is None else value))

    def action_revert(self) -> None:
        """The edit under the cursor or, failing that, the latest."""
        key = self.rows.current.key if self.rows.current else ""
        key = key if key in self.draft else list(self.draft)[-1]
        self._forget(self._owner, [key])
        self.rows.select(key)
        self._update()

    def action_default(self) -> None:
        self.workbench.require_writable()
        if (each := self.rows.current) and self._current is not None:
            self.put(each, each.default if each.attributes or each.key not in self._secrets else None)

    def action_discard(self) -> None:
        self._forget(self._owner, list(self.draft))
        self._update()

    def action_save(self) -> None:
        if (self._editing and not self._keep()) or not self.draft:
            return
        owner, values, base = self._owner, dict(self.draft), self.workbench.drafts[self._owner].base

        def saved(_: object) -> None:
            kept = self.workbench.drafts.get(owner)
            self._forget(owner, [key for key in values if kept and kept.values.get(key) == values[key]])
            if owner == self._owner:
                self._current = changed(
                    self._current, {key: values[key] for key in values if self._named(key).attributes}
                )
            self._update()
            self.workbench.tell(t("form.saved", n=len(values)))

        self.act(lambda: self._save(values, base), saved, self._refused)

    def on_descendant_blur(self) -> None:
        if self._editing and self.screen.focused is not self._input:
            self._editing, self._input.display, self._input.value = None, False, ""
            self._update()

    @on(Input.Changed)
    def _typed(self, event: Input.Changed) -> None:
        event.stop()
        self._explain()

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._keep()

    @on(RowList.Highlighted)
    def _explain(self) -> None:
        each = self._editing or self.rows.current
        problem = self._problem()
        self._input.set_class(bool(problem), "-invalid")
        self._about.show(*([safe(f"✗ {problem}", "bold $error")] if problem else []), *(about(each) if each else ()))

    def _edit_in_place(self, each: Field, text: str) -> None:
        self._editing = each
        self._input.password = not each.attributes
        self._input.value = safe(text).plain
        self._input.select_all()
        self._input.styles.offset = (self._label_width + 1, self.rows.cursor_line())
        self._input.styles.width = self.rows.size.width - self._label_width - 2
        self._input.display = True
        self.screen.set_focus(self._input, scroll_visible=False)

    def _keep(self) -> bool:
        if self._editing is None or self._problem():
            return False
        self.put(self._editing, self._parsed(self._editing, self._input.value))
        self.screen.set_focus(self.rows)
        return True

    def _parsed(self, each: Field, typed: str) -> Any:
        """The value that this text means, or SuzuError."""
        value = each.value(changed(self._current, {each.key: typed})) if each.attributes else typed.strip()
        self._check({each.key: value})
        return value

    def _problem(self) -> str:
        if self._editing:
            try:
                self._parsed(self._editing, self._input.value)
            except SuzuError as error:
                return problem_of(self._editing, error)
        return ""

    def _refused(self, error: Exception) -> None:
        if not isinstance(error, Conflict) or not self.draft:
            self.workbench.report(error)
            return
        self.workbench.confirm(t("form.clash_title"), [t("form.clash")], t("form.reload"), self._rebase)

    def _rebase(self) -> None:
        """Take what is stored now as the start of the draft, which stays."""
        if draft := self.workbench.drafts.get(self._owner):
            draft.base = self._current
        self.workbench.tell(t("form.reloaded"))

    def _forget(self, owner: str, keys: Sequence[str]) -> None:
        if draft := self.workbench.drafts.get(owner):
            draft.values = {key: value for key, value in draft.values.items() if key not in keys}
            if not draft.values:
                del self.workbench.drafts[owner]

    def _named(self, key: str) -> Field:
        return next(each for each in self._fields if each.key == key)

    def _stored(self, each: Field) -> Any:
        return each.value(self._current) if each.attributes else ""

    def value(self, each: Field) -> Any:
        return self.draft.get(each.key, self._stored(each))

    def _update(self) -> None:
        self.rows.redraw()
        self._explain()
        unsaved = Content.styled(t("form.unsaved", n=len(self.draft)), "bold $warning") if self.draft else None
        self.border_subtitle = unsaved
        self.post_message(self.Changed())
        self.refresh_bindings()

    def _draw(self, each: Field, width: int) -> Content:
        if self._current is None:
            return Content(label_of(each))
        label = fit(Content(label_of(each)), self._label_width)
        if each.key not in self.draft:
            line = label + self._shown(each, self._stored(each))
            if width >= _DESCRIBED_FROM:
                return fit(line, self._label_width + 40) + "  " + about(each)[0].stylize("$muted")
            return line
        was = self._shown(each, self._stored(each)).plain
        note = safe(t("form.was", value=was), "$warning").truncate(width // 3, ellipsis=True)
        return spread(label + self._shown(each, self.draft[each.key]).stylize("bold"), note, width)

    def _shown(self, each: Field, value: Any) -> Content:
        if not each.attributes:
            value = "••••••••" if value or (value == "" and each.key in self._secrets) else ""
        if each.kind == "switch":
            return (
                Content.styled(f"● {t('app.on')}", "$success")
                if value
                else Content.styled(f"○ {t('app.off')}", "$muted")
            )
        if each.kind == "choice":
            return Content.styled(choice_label(each, value), "$primary")
        if value in ("", {}, [], ()):
            return Content.styled(t("form.not_set"), "$muted")
        return safe(f"{value:,}" if each.kind == "number" else each.format(value), "$primary", line=True)
