"""Profile-wide settings and API keys."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from suzu_engine.errors import SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.store.fields import Field, changed, field_named, fields_of
from suzu_engine.store.settings import Settings
from suzu_engine.store.store import Service

KEY_NAMES: dict[str, Service] = {"embedding.apiKey": "embedding", "analysisApiKey": "analysis"}


class Config(Part):
    def current(self) -> Settings:
        """The settings as they are stored now."""
        return self._store.settings()

    def fields(self) -> dict[str, Field]:
        """Every setting by its public name, with its kind, range and description."""
        return fields_of(Settings)

    def get(self, key: str) -> Any:
        """One setting's value. For an API key, only whether one is saved."""
        if service := KEY_NAMES.get(key):
            return "(saved)" if service in self._store.saved_keys() else ""
        return field_named(Settings, key).value(self.current())

    def check(self, values: Mapping[str, Any]) -> Settings:
        """What `set` would store, or the error that it would raise."""
        for name in KEY_NAMES.keys() & values.keys():
            key = values[name]
            if not (isinstance(key, str) and key.isascii() and key.strip().isprintable()):
                raise SuzuError(f"{name} holds characters that no API key has. Paste the key alone.")
        return changed(self.current(), _settings_in(values))

    def set(self, values: Mapping[str, Any], base: Settings | None = None) -> Settings:
        """Save all of the values or none. A blank API key keeps the saved one.

        With the `base` that an editor began from, a setting changed elsewhere meanwhile raises Conflict.
        """
        self.check(values)
        settings = self._store.update_settings(lambda current: changed(current, _settings_in(values), base))
        for name, service in KEY_NAMES.items():
            if key := values.get(name, "").strip():
                self._store.save_key(service, key)
        return settings

    def reset(self, key: str) -> None:
        """Put a setting back to its default, or remove a saved API key."""
        if service := KEY_NAMES.get(key):
            self._store.save_key(service, "")
        else:
            self.set({key: field_named(Settings, key).default})


def _settings_in(values: Mapping[str, Any]) -> dict[str, Any]:
    settings = {key: value for key, value in values.items() if key not in KEY_NAMES}
    # DSH runs in another working folder, where a relative path would name nothing.
    model = settings.get("embedding.localModel")
    if model and isinstance(model, str) and model != "off" and Path(model).expanduser().is_dir():
        settings["embedding.localModel"] = str(Path(model).expanduser().absolute())
    return settings
