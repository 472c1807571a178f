"""Finding the DSH home, the profile and the data folder."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from suzu_engine.errors import SuzuError
from suzu_engine.store.patch import has_shim, row_config

DATA_FOLDER = "suzu-memory"


class Location(NamedTuple):
    data: Path
    dsh_home: Path | None
    profile: Path | None = None
    """The folder of the DSH profile that keeps its memory there."""


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def profiles(home: Path) -> list[Path]:
    folders = (path for path in home.glob("profiles/*") if path.is_dir())
    return sorted(path for path in folders if path.name != "node_modules" and not path.name.startswith("."))


def profile_named(home: Path, name: str) -> Path:
    if name in ("", ".", "..") or set(name) & set("/\\:\0"):
        raise SuzuError(f"{name!r} is not the name of a DSH profile. Give one such as web, or a folder with --data.")
    return home / "profiles" / name


def data_of(profile: Path) -> Path:
    """Where a profile keeps its memory. The shim reads `dataRoot` the same way."""
    root = row_config(profile).get("dataRoot") or DATA_FOLDER
    if not isinstance(root, str):
        raise SuzuError(
            f"dataRoot in the patch file of {profile} is not a plain path. Write it as one, or give --data."
        )
    return Path(os.path.normpath(profile / Path(root).expanduser()))


def keeps_memory_in(profile: Path, data: Path) -> bool:
    with suppress(SuzuError):  # --data must work however broken a profile is.
        return data_of(profile).resolve() == data.resolve()
    return False


def locate(data: Path | None = None, profile: str | None = None) -> Location:
    """What `--data`, `--profile` or neither means."""
    home = dsh_home()
    if data is not None:
        data = data.expanduser().absolute()
        if data.name == DATA_FOLDER and data.parent.parent.name == "profiles":
            home = data.parents[2]
        owners = [folder for folder in profiles(home) if keeps_memory_in(folder, data)]
        return Location(data, home, max(owners, key=has_shim, default=None))
    if profile is not None:
        folder = profile_named(home, profile)
        return Location(data_of(folder), home, folder)
    every = [Location(data_of(folder), home, folder) for folder in profiles(home)]
    installed = [found for found in every if found.profile and has_shim(found.profile)]
    used = installed or [found for found in every if found.data.is_dir()]
    if len({found.data for found in used}) > 1:
        names = ", ".join(found.profile.name for found in used if found.profile)
        raise SuzuError(f"Several DSH profiles have memory: {names}. Choose one with --profile NAME.")
    if used:
        return used[0]
    fallback = home / DATA_FOLDER
    return every[0] if len(every) == 1 and not fallback.is_dir() else Location(fallback, home)


def bundled(name: str) -> Path:
    """A folder that ships with Suzu: inside the wheel, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "bundled" / name
    return inside if inside.is_dir() else package.parents[1] / name
