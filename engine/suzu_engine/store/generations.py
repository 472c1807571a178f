"""Which of a library's numbered folders is the live one."""

from pathlib import Path

from suzu_engine.errors import Conflict, Damaged
from suzu_engine.store.files import patiently

FIRST_GENERATION = "1"


class Stale(Conflict):
    """An erasure or a restore replaced the generation. Open the library again."""

    def __init__(self, text: str = "The library was rewritten meanwhile, by an erasure or a restore. Try again."):
        super().__init__(text)


def generations_in(folder: Path) -> list[int]:
    return sorted(int(path.name) for path in folder.glob("[0-9]*") if path.name.isdecimal())


def current_generation(home: Path) -> str | None:
    """The live generation of the library in this folder; None before its first write."""
    pointer = home / "CURRENT"
    try:
        generation = patiently(pointer.read_bytes).decode("utf-8-sig", "replace").strip()
    except FileNotFoundError:
        if any(str(number) != FIRST_GENERATION for number in generations_in(home)):
            raise Damaged(f"{pointer} is missing. Run `suzu verify --repair`.") from None
        return None
    if not generation.isdecimal():
        raise Damaged(f"{pointer} is damaged. Run `suzu verify --repair`.")
    return generation
