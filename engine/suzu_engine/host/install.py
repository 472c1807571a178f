"""Putting the shim into a DSH profile and taking it out, with no package manager or network."""

import json
import shutil
import sys
from pathlib import Path

from suzu_engine.errors import SuzuError
from suzu_engine.host import patching
from suzu_engine.store.files import write_atomic
from suzu_engine.store.locations import DATA_FOLDER, bundled, data_of, keeps_memory_in
from suzu_engine.store.patch import (
    BUNDLE,
    PATCH_FILE,
    SHIM_FOLDER,
    bundles_of,
    layers,
    own_rows,
    read_patch,
    row_config,
)

ORIGINAL_PLUGIN = "dsh-suzu-memory"
POINTER = "engine.json"
"""Beside the shim: the Python that has the engine. It is not in the row, where any other `config` would replace it."""


def shim_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(bundled("plugin-shim").glob("*.mjs"))}


def has_row(profile: Path) -> bool:
    return BUNDLE in bundles_of(profile) or any(patching.has_row(path, read_patch(path)) for path in layers(profile))


def install(profile: Path, data: Path | None = None) -> bool:
    """Returns whether anything changed. With `data`, the profile keeps its memory in that folder."""
    if ORIGINAL_PLUGIN in bundles_of(profile):
        raise SuzuError(
            f"Profile {profile.name} has the {ORIGINAL_PLUGIN} plugin, whose row and tool have the same names as ours. "
            "Remove it in DSH first; its data stays, and `suzu import` reads it."
        )
    path = profile / PATCH_FILE
    before = read_patch(path)
    text = before if has_row(profile) else patching.with_row(path, before)
    data = data or _used_before_install(profile)
    if data and not keeps_memory_in(profile, data):
        if row_config(profile):
            raise SuzuError(f"The row in {path} has settings already. Set dataRoot there, and install without --data.")
        text = patching.with_settings(path, text, {"dataRoot": str(data)})
    files = {**shim_files(), POINTER: json.dumps({"python": sys.executable}).encode()}
    stale = {name: content for name, content in files.items() if _read(profile / SHIM_FOLDER / name) != content}
    for name, content in stale.items():
        write_atomic(profile / SHIM_FOLDER / name, content)
    # The row comes last: a running DSH loads it at once.
    return _save(path, before, text) or bool(stale)


def uninstall(profile: Path) -> bool:
    """Returns whether there was anything to remove. The data stays."""
    if BUNDLE in bundles_of(profile):
        raise SuzuError(f"The shim was added as a bundle. Run `dsh plugin --profile {profile.name} remove {BUNDLE}`.")
    path = profile / PATCH_FILE
    before = read_patch(path)
    changed = _save(path, before, patching.without_row(path, before))
    if copied := (profile / SHIM_FOLDER).is_dir():
        shutil.rmtree(profile / SHIM_FOLDER)
    return changed or copied


def outdated(profile: Path) -> bool:
    return any(_read(profile / SHIM_FOLDER / name) != content for name, content in shim_files().items())


def _used_before_install(profile: Path) -> Path | None:
    """What was imported before there was a profile must not drop out of sight."""
    fallback = profile.parents[1] / DATA_FOLDER
    unused = not row_config(profile) and not any(data_of(profile).glob("sessions/*"))
    return fallback if unused and any(fallback.glob("sessions/*")) else None


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _save(path: Path, before: str, text: str) -> bool:
    if text == before:
        return False
    own_rows(path, text)  # Never write what DSH could not parse.
    target = path.resolve()  # People link this file into their dotfiles.
    mode = target.stat().st_mode if target.exists() else None
    write_atomic(target, text.encode())
    if mode is not None:
        target.chmod(mode)
    return True
