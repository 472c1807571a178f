"""Every chat in a file, folder or ZIP, as a stream."""

import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from suzu_engine.capture.importers.chats import Chat, Options, Unreadable
from suzu_engine.capture.importers.files import File, open_files
from suzu_engine.capture.importers.formats import detect, read_conversations, read_lines
from suzu_engine.capture.importers.records import read_records
from suzu_engine.store.store import Progress

OTHER_FILES = "files that hold no chat"
INNER_ZIPS = "ZIPs inside the source (import each by itself)"

_SNIFF = 4096


def read_source(source: Path, options: Options, progress: Progress) -> Iterator[Chat]:
    """Failures and skipped files come as chats too. A chat that has a problem voids its earlier pieces."""
    with open_files(source) as files:
        total, done = sum(file.size for file in files), 0
        for file in files:
            progress(done, total)
            for chat, offset in _read_file(file, options, named=file.path == source):
                yield chat
                progress(done + offset, total)
            done += file.size


def _read_file(file: File, options: Options, *, named: bool) -> Iterator[tuple[Chat, int]]:
    """Each chat, and how far into the file it ends."""
    unfinished: set[str] = set()
    try:
        with file.open() as stream:
            start = stream.read(_SNIFF)
            stream.seek(0)
            encoding = json.detect_encoding(start)
            expected = named or file.name.lower().endswith((".json", ".jsonl", ".ndjson"))
            if "/._" in f"/{file.name}" or not (expected or start.decode(encoding, "ignore").lstrip()[:1] == "{"):
                yield _skipped(file, INNER_ZIPS if file.name.lower().endswith(".zip") else OTHER_FILES), 0
                return
            text = io.TextIOWrapper(stream, encoding)
            found, records = detect(read_records(text))
            if found is None:
                bad = next((record for record in records if record.problem), None)
                if bad and expected:
                    raise Unreadable(f"line {bad.line}: {bad.problem}, or choose a JSON or JSON Lines chat")
                yield _skipped(file, OTHER_FILES), 0
                return
            for chat in (read_lines if found.by_line else read_conversations)(file.name, records, found, options):
                if found.by_line:
                    unfinished.add(chat.key)
                yield chat, stream.tell()
    except Unreadable as error:
        problem = f"{file.name}, {error}."
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        problem = f"{file.name} cannot be read ({error}). Check its permissions, or download it again."
    else:
        return
    for key in unfinished | {file.name}:
        yield Chat("", key, problem=problem), 0


def _skipped(file: File, reason: str) -> Chat:
    return Chat("", file.name, skipped=Counter({reason: 1}))
