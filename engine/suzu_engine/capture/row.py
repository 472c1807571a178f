"""Settings given in the shim's patch row. Of the row and `suzu config`, the one edited last wins."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.store.files import read_document, write_document
from suzu_engine.store.folder import DataFolder, key_of

SHIM_SETTINGS = ("dataRoot", "python", "hookTimeoutMs")
# The original plugin's settings for passes and pages that Suzu does not have.
_WITHOUT_EFFECT = (
    "consoleEnabled",
    "historyBatchSize",
    "maximumConsolidationRuns",
    "maximumInputBatches",
    "maximumMaintenanceTasks",
    "maximumStateRequests",
)
_GROUPS = ("embedding", "offPeakSchedule", "prices")


class _Adopted(msgspec.Struct):
    values: dict[str, str] = {}
    """A digest of each value as last seen, since one of them may be an API key."""
    problems: list[str] = []


def settings_in(config: Mapping[str, Any]) -> dict[str, Any]:
    """A row's settings by their dotted names, less any expression that only DSH can work out."""

    def flattened() -> Iterator[tuple[str, Any]]:
        for name, value in config.items():
            if name in _GROUPS and isinstance(value, Mapping):
                yield from ((f"{name}.{inner}", each) for inner, each in value.items())
            elif name not in SHIM_SETTINGS + _WITHOUT_EFFECT:
                yield str(name), value

    settings = {}
    for name, value in flattened():
        with suppress(TypeError, ValueError):
            if value is not None:
                settings[name] = json.loads(json.dumps(value))
    return settings


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def adopt(
    folder: DataFolder,
    source: str,
    settings: Mapping[str, Any],
    put: Callable[[str, Any], None],
    withdraw: Callable[[str, str], None],
) -> None:
    """`put` what changed in the row since last time; `withdraw` what left it, given the digest that it had."""
    path = folder.state / "rows" / f"{key_of(source)}.json"

    def saved() -> _Adopted:
        with suppress(Damaged):
            return read_document(path, _Adopted) or _Adopted()
        return _Adopted()

    wanted = _Adopted({name: digest(value) for name, value in settings.items()})
    if saved() == wanted:
        return
    with folder.locked("row"):
        before = saved()
        for name in before.values.keys() - settings.keys():
            with suppress(SuzuError):
                withdraw(name, before.values[name])
        for name, value in settings.items():
            try:
                if before.values.get(name) != wanted.values[name]:
                    put(name, value)
            except SuzuError as error:
                del wanted.values[name]
                wanted.problems.append(f"The patch row's {name} is not used. {error}")
        if wanted != before:
            write_document(path, wanted)


def row_problems(folder: DataFolder) -> list[str]:
    problems = []
    for path in sorted(folder.state.glob("rows/*.json")):
        with suppress(SuzuError):
            problems += (read_document(path, _Adopted) or _Adopted()).problems
    return problems
