"""Every chat in a file, folder or ZIP, as a stream."""

import io
import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from suzu_engine.capture.importers import session_memory, suzu_memory
from suzu_engine.capture.importers.chats import Chat, Options, Unreadable
from suzu_engine.capture.importers.files import File, open_files
from suzu_engine.capture.importers.formats import PLAIN, WRONG_SHAPE, detect, explain, read_conversations, read_lines
from suzu_engine.capture.importers.records import read_records
from suzu_engine.errors import SuzuError
from suzu_engine.store.folder import KEY
from suzu_engine.store.store import Progress

OTHER_FILES = "files that hold no chat"
INNER_ZIPS = "ZIPs inside the source (import each by itself)"
DSH_LOGS = "DSH logs without plugin data (`suzu enable` reads their chats)"
BACKUPS = "plugin backups (name one to import it)"

_SNIFF = 4096
_OWN_ARCHIVE = re.compile(rf"libraries/{KEY.pattern}/messages\.jsonl")


def read_source(source: Path, options: Options, progress: Progress) -> Iterator[Chat]:
    """Failures and skipped files come as chats too. A chat that has a problem voids its earlier pieces."""
    with open_files(source) as files:
        if any(_OWN_ARCHIVE.fullmatch(file.name) for file in files):
            raise SuzuError(f"{source} is a Suzu backup, not a chat export. Use `suzu restore`.")
        reader = _Reader(files, source, options)
        total, done = sum(file.size for file in files), 0
        # A profile's own file outranks what a DSH log holds of it, and a later log format outranks an earlier one.
        logs = sorted((file for file in files if session_memory.is_log(file)), key=lambda file: file.name, reverse=True)
        for file in [file for file in files if not session_memory.is_log(file)] + logs:
            for chat, offset in reader.read(file):
                yield chat
                progress(done + offset, total)
            done += file.size
            progress(done, total)


class _Reader:
    def __init__(self, files: list[File], source: Path, options: Options) -> None:
        self._files = {file.name: file for file in files}
        self._source = source
        self._options = options
        self._profiles: set[str] = set()

    def read(self, file: File) -> Iterator[tuple[Chat, int]]:
        """Each chat, and how far into the file it ends."""
        unfinished: set[str] = set()
        try:
            with file.open() as stream:
                for chat in self._chats(file, stream, unfinished):
                    if chat.format == session_memory.NAME:
                        self._profiles.add(chat.session)
                    yield chat, file.size if stream.closed else stream.tell()
        except (Unreadable, *WRONG_SHAPE) as error:
            problem = f"{file.name}, {explain(error)}."
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
            problem = f"{file.name} cannot be read ({error}). Check its permissions, or download it again."
        else:
            return
        for key in unfinished | {file.name}:
            yield Chat("", key, problem=problem), 0

    def _chats(self, file: File, stream: IO[bytes], unfinished: set[str]) -> Iterator[Chat]:
        named = file.path == self._source
        start = stream.read(_SNIFF)
        stream.seek(0)
        encoding = json.detect_encoding(start)
        expected = named or file.name.lower().endswith((".json", ".jsonl", ".ndjson"))
        if start.startswith(suzu_memory.SQLITE):
            if "/backups/" in f"/{file.name}":
                yield _skipped(file, BACKUPS)
            else:
                yield suzu_memory.read_database(file, self._files, self._options) or _skipped(file, OTHER_FILES)
        elif session_memory.is_log(file) and (profile := session_memory.read_log(file, stream)):
            if profile.session not in self._profiles:
                yield profile if profile.cards or profile.settings else _skipped(file, DSH_LOGS)
        elif "/._" in f"/{file.name}" or not (expected or start.decode(encoding, "ignore").lstrip()[:1] in ("{", "[")):
            yield _skipped(file, INNER_ZIPS if file.name.lower().endswith(".zip") else OTHER_FILES)
        else:
            stream.seek(0)
            yield from self._json_chats(file, io.TextIOWrapper(stream, encoding), expected, unfinished)

    def _json_chats(self, file: File, text: IO[str], expected: bool, unfinished: set[str]) -> Iterator[Chat]:
        """A file that is `expected` to be JSON fails if it is not; any other is just not a chat."""
        try:
            found, records = detect(read_records(text))
        except Unreadable:
            if expected:
                raise
            found, records = None, iter(())
        if found is None:
            seen = list(records)
            if file.path == self._source and any(_has_words(record.value) for record in seen):
                found, records = PLAIN, iter(seen)  # Its reader says what the first line lacks.
            elif expected and (bad := next((record for record in seen if record.problem), None)):
                raise Unreadable(f"line {bad.line}: {bad.problem}, or choose a chat in JSON or JSON Lines")
        if found is None:
            yield _skipped(file, OTHER_FILES)
        elif found.by_line:
            for chat in read_lines(file.name, records, found, self._options):
                unfinished.add(chat.key)
                yield chat
        else:
            yield from read_conversations(file.name, records, found, self._options)


def _has_words(value: object) -> bool:
    return isinstance(value, dict) and not {"role", "text", "content"}.isdisjoint(value)


def _skipped(file: File, reason: str) -> Chat:
    return Chat("", file.name, skipped=Counter({reason: 1}))
