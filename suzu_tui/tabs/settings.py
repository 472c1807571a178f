"""Every profile-wide setting."""

from typing import Any, ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from suzu_engine.facade.config import KEY_NAMES
from suzu_engine.store.fields import Field
from suzu_engine.store.settings import Settings
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.tabs.base import Tab
from suzu_tui.widgets.inputs import SearchInput
from suzu_tui.widgets.settings_form import SettingsForm, Values

# A setting goes under the first heading with a prefix of its name, and any other under the last.
_GROUPS = {
    "general": ("enabled", "timeZone", "userName", "memoryOwner"),
    "workbench": ("language", "theme", "ascii", "keymap"),
    "maintenance": ("auto", "offPeak", "daily"),
    "analysis": ("analysis", "maximumOutput"),
    "recall": ("recall",),
    "meaning": ("embedding.",),
    "profile": ("max",),
    "compaction": ("batchedCompaction", "compaction"),
    "prices": ("prices.",),
    "batches": ("",),
}


class Stored(NamedTuple):
    settings: Settings
    secrets: list[str]


class SettingsTab(Tab[Stored]):
    NEEDS_SESSION = False
    BINDINGS: ClassVar[list[BindingType]] = [bind("settings.filter", "/", show=True)]

    def compose(self) -> ComposeResult:
        self.form = SettingsForm(self._groups(), self._save, check=self._check, classes="pane")
        self.form.border_title = Content(t("settings.title"))
        self._filter = SearchInput(self.form.rows, t("settings.filter_hint"))
        yield self._filter
        yield self.form

    def load(self, session: str) -> Stored:
        config = self.engine.config
        return Stored(config.current(), [name for name in KEY_NAMES if config.get(name)])

    def show(self, data: Stored) -> None:
        self.form.show(data.settings, "settings", data.secrets)

    def action_filter(self) -> None:
        self.screen.set_focus(self._filter)

    @on(Input.Changed)
    def _filtered(self) -> None:
        self.form.filter(self._filter.value)

    def _groups(self) -> dict[str, list[Field]]:
        groups: dict[str, list[Field]] = {name: [] for name in _GROUPS}
        for key, field in self.engine.config.fields().items():
            fields = groups[next(name for name, prefixes in _GROUPS.items() if key.startswith(prefixes))]
            if (secret := key.removesuffix("Env")) in KEY_NAMES:
                fields.append(Field(secret, (), "text", t("settings.secret"), ""))
            fields.append(field)
        return {t(f"settings.{name}"): fields for name, fields in groups.items()}

    def _check(self, values: Values) -> None:
        self.engine.config.check(values)

    def _save(self, values: Values, base: Any) -> None:
        self.engine.config.set({key: value for key, value in values.items() if value is not None}, base)
        for key in values:
            if values[key] is None:
                self.engine.config.reset(key)
            self.workbench.overrides.pop(key, None)
