"""Files beside the logs that can hold a chat's words: set-aside, temporary and undelivered ones."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from suzu_engine.custody.phrase import Phrase
from suzu_engine.store.folder import KEY, DataFolder

_IN_USE_SECONDS = 60
"""A younger temporary file or inbox event may belong to a running process."""


def stray_files(folder: DataFolder, keys: set[str], phrases: list[Phrase], *, blind: bool) -> Iterator[Path]:
    """Those to delete, leaving alone any whose path names a session or library that is not among `keys`.

    Broken bytes cannot be searched by id, so when anything is erased they go `blind`: whatever they hold.
    """
    places = (folder.root, folder.sessions, folder.backups, *folder.libraries.glob("*/*/"))
    temporary = (path for place in places for path in place.glob(".*.tmp"))
    for path in (*folder.damaged.rglob("*"), *folder.inbox.rglob("*"), *temporary):
        named = set(KEY.findall(path.relative_to(folder.root).as_posix()))
        with suppress(FileNotFoundError):
            if not path.is_file() or (named and named.isdisjoint(keys)):
                continue
            if path.is_relative_to(folder.damaged):
                suspect = path.parent != folder.damaged  # The profile's own settings hold no chat.
            else:
                suspect = path.parent in places[1:] or time.time() - path.stat().st_mtime > _IN_USE_SECONDS
            if (blind and suspect) or any(phrase.is_in_file(path) for phrase in phrases):
                yield path
    # DSH's prompt and its answers to our requests are no chat text, but could quote some.
    for path in (*folder.state.glob("prompts/*"), *folder.state.glob("requests/*")):
        if any(phrase.is_in_file(path) for phrase in phrases):
            yield path


def cache_holds(cache: Path, phrases: list[Phrase]) -> bool:
    """A search leaves its query in the recall record, though no message has the words."""
    return any(phrase.is_in_file(path) for path in cache.rglob("*.json*") for phrase in phrases)
