"""Every profile-wide setting."""

from functools import partial
from typing import Any, ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from suzu_engine.errors import SuzuError
from suzu_engine.facade.config import KEY_NAMES
from suzu_engine.facade.vectors import Probe
from suzu_engine.models.encoder import uses_service
from suzu_engine.store.fields import Field
from suzu_engine.store.settings import Settings
from suzu_engine.store.store import Progress
from suzu_tui.keys import bind, every_binding, key_names, long_label
from suzu_tui.locales import t
from suzu_tui.screens.form import Entry, Form
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.tabs.base import Tab
from suzu_tui.text import safe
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
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("settings.filter", "/", show=True),
        bind("settings.test", "t", show=True),
        bind("settings.rebind", "K"),
        bind("settings.download", "D"),
        bind("settings.build", "B"),
    ]
    ANYWHERE = ("settings.test", "settings.rebind", "settings.download", "settings.build")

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

    def action_test(self) -> None:
        def answered(probe: Probe) -> None:
            self.workbench.notify(t("settings.works", model=probe.model, n=probe.dimensions, ms=probe.seconds * 1000))

        self._require_saved()
        self.workbench.job(t("settings.test.help"), lambda _: self.engine.vectors.test(), answered)

    def action_download(self) -> None:
        self._require_saved()
        app, model = self.workbench, self.workbench.settings.embedding.local_model
        app.require_writable()
        title = t("settings.download")
        start = partial(app.job, title, self.engine.vectors.download, lambda _: app.notify(t("settings.downloaded")))
        app.confirm(title, [safe(t("settings.download_note", model=model))], t("settings.start"), start)

    def action_build(self) -> None:
        self._require_saved()
        app, session, embedding = self.workbench, self.session, self.workbench.settings.embedding
        app.require_writable()
        title, remote = t("settings.build"), uses_service(embedding)

        def build(progress: Progress) -> int:
            self.engine.vectors.test()  # With no encoder, this says why.
            return self.engine.vectors.build(session, progress, send=remote)

        start = partial(app.job, title, build, lambda count: app.tell(t("settings.built", n=count)))
        if remote:
            app.confirm(title, [safe(t("settings.build_note", address=embedding.base_url))], t("settings.start"), start)
        else:
            start()

    def action_rebind(self) -> None:
        self.workbench.require_writable()
        field = self.engine.config.fields()["keymap"]
        keymap = self.form.value(field)

        def ask(binding: Binding | None) -> None:
            if binding:
                entry = Entry("keys", t("settings.keys"), keymap.get(binding.id, ""), hint=t("settings.keys_hint"))
                self.app.push_screen(Form(long_label(binding), [entry], action=t("form.keep")), partial(keep, binding))

        def keep(binding: Binding, values: Values | None) -> None:
            if values:
                edited = {**keymap, binding.id: values["keys"].replace(" ", "")}
                self.form.put(field, {action: keys for action, keys in edited.items() if keys})
                self.form.rows.select(field.key)

        def pick(bindings: dict[str, Binding]) -> None:
            options = [
                Option(binding, f"{long_label(binding)} ({name})", " ".join(key_names(binding, keymap)))
                for name, binding in bindings.items()
            ]
            self.app.push_screen(Picker(t("settings.rebind"), options), ask)

        self.fetch("bindings", every_binding, pick)

    def _require_saved(self) -> None:
        if any(key.startswith("embedding.") for key in self.form.draft):
            raise SuzuError(t("settings.save_first"))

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
        for action in values.get("keymap", ()):
            if action not in every_binding():
                raise SuzuError(t("settings.no_action", action=action))

    def _save(self, values: Values, base: Any) -> None:
        self.engine.config.set({key: value for key, value in values.items() if value is not None}, base)
        for key in values:
            if values[key] is None:
                self.engine.config.reset(key)
            self.workbench.overrides.pop(key, None)
