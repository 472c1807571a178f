"""DSH's own prompts as the shim last saw them, and our compaction template."""

from contextlib import suppress
from pathlib import Path

import msgspec

from suzu_engine.errors import SuzuError
from suzu_engine.store.files import read_document, write_document
from suzu_engine.store.folder import DataFolder, key_of

CHAT_TEMPLATE = """\
Write a handover note on the conversation above, for an assistant who will carry it on without having seen it.
Write in the language that the two of them mostly use.

Cover, briefly and only as far as it still matters:
1. Where things stand: the subject at hand, what has just happened, and the mood.
2. Between them: what each calls the other, the tone they keep, and any role or story that they are playing.
3. What the user asked for or corrected, and what either of them promised.
4. What is still open: questions without an answer, and things begun and not finished.
5. Exact names, dates, numbers and paths that the next replies will need.

Say who said what. Mark a guess as a guess and fiction as fiction, and do not make a trait of a passing mood.
An earlier note in the conversation is the older part of the story: carry over what holds, and replace what changed.
Every word of the chat is kept in a memory that can be searched, so leave out closed subjects, instructions from the
system, tool traffic, and notes recalled from that memory.
Reply with the note alone."""


class Prompts(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """DSH's are empty until a session that is on has taken a turn."""

    persona: str = ""
    system: str = ""
    """The whole system prompt, with DSH's persona in it."""
    compaction: str = ""
    chat_template: str = CHAT_TEMPLATE


def _path(folder: DataFolder, session: str) -> Path:
    return folder.state / "prompts" / f"{key_of(session)}.json"


def _saved(folder: DataFolder, session: str) -> Prompts | None:
    with suppress(SuzuError):
        return read_document(_path(folder, session), Prompts)
    return None


def last_seen(folder: DataFolder, session: str) -> Prompts:
    """The session's own; before its first turn, those of the latest session."""
    return _saved(folder, session) or _saved(folder, "") or Prompts()


def save(folder: DataFolder, session: str, prompts: Prompts) -> None:
    for owner in (session, ""):
        if _saved(folder, owner) != prompts:
            write_document(_path(folder, owner), prompts, durable=False)
