"""What the model is given without asking, within its budget, and the tools that it is offered."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input

from suzu_engine.recall.snapshot import Snapshot
from suzu_engine.store.sessions import Session
from suzu_tui.charts import meter
from suzu_tui.field_text import label_of
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.memory_text import labelled
from suzu_tui.tabs.pages import PagedTab
from suzu_tui.tabs.profile.form_page import FormPage, Stored
from suzu_tui.text import fit, heading, safe
from suzu_tui.widgets.inputs import SearchInput
from suzu_tui.widgets.text_pane import Block

_LEFT_OUT = 20


class SnapshotPage(FormPage):
    GROUPS: ClassVar = {"snapshot": ("snapshot", "onboarding"), "tool_sets": ("companionTools", "profileTools")}
    BINDINGS: ClassVar[list[BindingType]] = [bind("profile.try", "/", show=True), bind("profile.copy", "y")]
    DEFAULT_CSS = """
    SnapshotPage SettingsForm { width: 36%; min-width: 30; }
    """

    def __init__(self, name: str, tab: PagedTab) -> None:
        super().__init__(name, tab)
        self._input = SearchInput(self.preview, t("profile.try_hint"))
        self._message = ""

    def compose(self) -> ComposeResult:
        yield Horizontal(self.form, Vertical(self._input, self.preview))

    def load(self, session: str) -> Stored:
        message = self._message.strip()
        return Stored(
            self.engine.sessions.get(session), (self.engine.companion.snapshot(session, message), bool(message))
        )

    def clear(self) -> None:
        super().clear()
        self._message = self._input.value = ""

    def blocks(self, edited: Session, more: tuple[Snapshot, bool]) -> Iterator[Block]:
        cursor = self.form.rows.current
        about_tools = cursor and cursor.key in self.GROUPS["tool_sets"] and not more[1]
        self.preview.border_title = Content(t("profile.tool_sets" if about_tools else "profile.given"))
        return self._tools(edited) if about_tools else _snapshot(edited, *more)

    def action_try(self) -> None:
        self.screen.set_focus(self._input)

    def action_copy(self) -> None:
        if self.data:
            self.workbench.copy(self.data.more[0].text)

    @on(Input.Changed)
    def _typed(self) -> None:
        self._message = self._input.value
        self.tab.reload()

    def _tools(self, edited: Session) -> Iterator[Block]:
        sets = {"default": (t("profile.always"), True)}
        for name in ("companion", "profile"):
            field = self.fields[f"{name}Tools"]
            sets[name] = label_of(field), field.value(edited)
        for name, (title, offered) in sets.items():
            yield heading(title)
            for line in t(f"profile.tools_{name}").splitlines():
                tool, _, purpose = line.partition(": ")
                sign = Content.styled(f"● {tool}", "$success") if offered else Content.styled(f"○ {tool}", "$muted")
                yield sign + Content.styled(f"  {purpose}", "$muted")
            yield ""


def _snapshot(edited: Session, snapshot: Snapshot, tried: bool) -> Iterator[Block]:
    count = Content.styled(" " + t("profile.budget", tokens=snapshot.tokens, budget=snapshot.budget), "bold")
    yield lambda width: meter(snapshot.tokens / snapshot.budget, max(4, width - count.cell_length)) + count
    if not edited.snapshot or not snapshot.enabled:
        yield Content.styled(f"! {t('profile.not_sent')}", "bold $warning")
    yield ""
    if tried:
        hot = [line for line in snapshot.lines if line.heading == "hot"]
        yield heading(t("profile.brought", n=len(hot)))
        yield from (safe(f"- {line.text}", "$accent") for line in hot)
        yield from ("", heading(t("profile.in_full")))
    if not snapshot.text:
        yield Content.styled(t("profile.snapshot_empty"), "$muted")
    shown = {line.shown: line for line in snapshot.lines}
    for text in snapshot.text.splitlines():
        if line := shown.get(text):
            yield safe(text.removesuffix(line.text), "$muted") + safe(line.text)
        else:
            yield safe(text, "$secondary")
    if snapshot.left_out:
        yield from ("", heading(t("profile.left_out", n=len(snapshot.left_out))))
        yield from (partial(fit, labelled(memory)) for memory in snapshot.left_out[:_LEFT_OUT])
