"""A page of settings, beside a pane that shows what they come to."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import msgspec
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from suzu_engine.store.fields import Field, changed, fields_of
from suzu_engine.store.sessions import Session
from suzu_tui.locales import t
from suzu_tui.tabs.pages import Page, PagedTab, loading
from suzu_tui.widgets.rows import RowList
from suzu_tui.widgets.settings_form import SettingsForm, Values
from suzu_tui.widgets.text_pane import Block, TextPane


class Stored(NamedTuple):
    settings: msgspec.Struct
    more: Any = None
    """Whatever else the preview needs."""


class FormPage(Page[Stored]):
    """Each session has its own draft of each page. By default the settings are the session's."""

    SHAPE: ClassVar[type[msgspec.Struct]] = Session
    GROUPS: ClassVar[Mapping[str, Sequence[str]]]
    """The fields' keys, by the name of their heading."""
    LONG: ClassVar[Collection[str]] = ()
    DEFAULT_CSS = """
    FormPage SettingsForm { width: 50%; max-width: 64; }
    FormPage .preview { width: 1fr; }
    """

    def __init__(self, name: str, tab: PagedTab) -> None:
        super().__init__(name, tab)
        self.fields: dict[str, Field] = fields_of(self.SHAPE)
        groups = {t(f"profile.{heading}"): [self.fields[key] for key in keys] for heading, keys in self.GROUPS.items()}
        self.form = SettingsForm(groups, self.save, long=self.LONG, classes="pane")
        self.form.border_title = Content(t(f"profile.{name}"))
        self.preview = TextPane(classes="pane preview")
        self._previewed: object = None

    def compose(self) -> ComposeResult:
        yield Horizontal(self.form, self.preview)

    def save(self, values: Values, base: Any) -> None:
        """`base.id` is the session that was edited, which may no longer be the one in view."""
        self.engine.sessions.configure(base.id, values, base)

    def blocks(self, edited: Any, more: Any) -> Iterable[Block]:
        """The preview. `edited` is the settings with the draft in them."""
        raise NotImplementedError

    def show(self, data: Stored) -> None:
        self.form.show(data.settings, self._owner)

    def clear(self) -> None:
        self.form.clear()
        self.preview.show(loading())
        self._previewed = None

    @property
    def unsaved(self) -> bool:
        return self._owner in self.workbench.drafts

    @on(SettingsForm.Changed)
    @on(RowList.Highlighted)
    def _changed(self) -> None:
        self.tab.draw_bar()
        if self.data:
            edited, cursor = changed(self.data.settings, self.form.draft), self.form.rows.current
            if (edited, self.data.more, cursor) != self._previewed:
                self._previewed = edited, self.data.more, cursor
                self.preview.show(*self.blocks(edited, self.data.more))

    @property
    def _owner(self) -> str:
        return f"{self.name}:{self.session}"
