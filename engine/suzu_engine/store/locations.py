"""Finding the DSH home, the profile and the data folder."""

import os
from pathlib import Path
from typing import NamedTuple

from suzu_engine.errors import SuzuError

DATA_FOLDER = "suzu-memory"


class Location(NamedTuple):
    data: Path
    dsh_home: Path | None


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME") or "~/.dsh").expanduser()


def locate(data: Path | None = None, profile: str | None = None) -> Location:
    """What `--data`, `--profile` or neither means."""
    home = dsh_home()
    if data is not None:
        return Location(data, home)
    if profile is not None:
        return Location(home / "profiles" / profile / DATA_FOLDER, home)
    used = sorted(home.glob(f"profiles/*/{DATA_FOLDER}"))
    if len(used) > 1:
        raise SuzuError(
            f"Several profiles have memory: {', '.join(path.parent.name for path in used)}. Give --profile."
        )
    return Location(used[0] if used else home / DATA_FOLDER, home)


def bundled(name: str) -> Path:
    """A folder that ships with Suzu: inside the wheel, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "bundled" / name
    return inside if inside.is_dir() else package.parents[1] / name
