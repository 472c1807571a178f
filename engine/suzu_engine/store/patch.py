"""Reading how the shim is in a DSH profile: as a row in its patch files, or as a bundle."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from suzu_engine.errors import SuzuError

if TYPE_CHECKING:
    from ruamel.yaml import YAML

ROW = "suzu-memory"
PATCH_FILE = "cordis.patch.yml"
SHIM_FOLDER = "suzu-shim"
BUNDLE = "dsh-suzu-shim"

_CONFIG = re.compile(r"""config["']?\s*:""")


def bundles_of(profile: Path) -> list[str]:
    """The packages that `dsh plugin add` has put into a profile."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return list(json.loads((profile / "package.json").read_bytes())["dsh"]["profile"]["bundles"])
    return []


def has_shim(profile: Path) -> bool:
    """Whether the shim's files are there, whatever the state of its row."""
    return (profile / SHIM_FOLDER).is_dir() or BUNDLE in bundles_of(profile)


def read_patch(path: Path) -> str:
    """The text as it is, line ends and byte order mark included; empty if there is no file."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise SuzuError(f"{path} is not UTF-8, which DSH needs too. Save it as UTF-8.") from None


@contextmanager
def parser(path: Path) -> Iterator[YAML]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        yield YAML()
    except (YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', '')}, line {mark.line + 1}" if mark else type(error).__name__
        raise SuzuError(f"{path} is not valid YAML ({cause}). Mend it, then try again.") from None


def own_rows(path: Path, text: str) -> list[dict[str, Any]]:
    """The rows that insert or override ours, in the order in which DSH applies them."""
    with parser(path) as yaml:
        patches = yaml.load(text)
    rows: list[Any] = []
    for patch in patches if isinstance(patches, list) else ():
        inserted = patch.get("insert") if isinstance(patch, dict) else None
        rows += inserted if isinstance(inserted, list) else [patch]
    return [row for row in rows if isinstance(row, dict) and row.get("id") == ROW]


def layers(profile: Path) -> tuple[Path, Path]:
    """The patch files of a profile and of its home. The later one wins."""
    return profile / PATCH_FILE, profile.parents[1] / PATCH_FILE


def row_config(profile: Path) -> dict[str, Any]:
    """The settings in our row. As in DSH, a later `config` replaces an earlier one whole."""
    config: Any = None
    for path in layers(profile):
        text = read_patch(path)
        # Most rows have no settings, and the YAML library is slow to load.
        if ROW in text and _CONFIG.search(text):
            for row in own_rows(path, text):
                config = row.get("config", config)
    return config if isinstance(config, dict) else {}
