"""The backup file: a ZIP of the logs and settings with a manifest of checksums. Reading one trusts nothing in it."""

import errno
import hashlib
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Annotated, Literal

import msgspec

from suzu_engine.custody.holdings import BLOCK, Holdings, Logs, Meter
from suzu_engine.custody.reports import BackupInfo
from suzu_engine.custody.salvage import forgotten_by, salvage_document
from suzu_engine.errors import Damaged, SuzuError
from suzu_engine.store.files import encode_document, parse_document, patiently
from suzu_engine.store.folder import KEY, DataFolder, key_of
from suzu_engine.store.forgotten import Forgotten
from suzu_engine.store.library import ARCHIVE, LEDGER
from suzu_engine.store.sessions import Session, check_session_id

MANIFEST, CONFIG, FORGOTTEN = "manifest.json", "config.json", "forgotten.json"
MAX_FILES = 30_000
MAX_BAD_LINES = 100_000
MAX_EXPANSION = 200
"""How many times its own size a backup may unpack to, once that is over `_MODEST`."""
_MODEST = 1 << 30
_LARGEST = {MANIFEST: 32 << 20, FORGOTTEN: 256 << 20}
_LARGEST_SETTINGS = 1 << 20
_NAME = re.compile(
    rf"config\.json|forgotten\.json|sessions/{KEY.pattern}\.json|libraries/{KEY.pattern}/(messages|ledger)\.jsonl"
)
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)

Files = Mapping[str, Iterable[bytes]]


class Member(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class Manifest(msgspec.Struct, frozen=True):
    kind: Literal["suzu-backup"]
    created: Annotated[datetime, msgspec.Meta(tz=True)]
    files: dict[str, Member]


def write_backup(file: IO[bytes], files: Files, created: datetime) -> None:
    members = {}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in files.items():
            checksum, size = hashlib.sha256(), 0
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    checksum.update(piece)
                    size += member.write(piece)
            members[name] = Member(size, checksum.hexdigest())
        with archive.open(MANIFEST, "w") as member:
            member.write(encode_document(Manifest("suzu-backup", created, members)))


def stored_files(folder: DataFolder, libraries: Iterable[Logs]) -> dict[str, Iterable[bytes]]:
    """Byte for byte, so that damaged data can be backed up too. Records come after logs, so none is missing."""
    documents = (folder.config, folder.forgotten, *sorted(folder.sessions.glob("*.json")))
    names = {path.relative_to(folder.root).as_posix(): path for path in documents if path.exists()}
    files: dict[str, Iterable[bytes]] = {
        name: [patiently(path.read_bytes)] for name, path in names.items() if _NAME.fullmatch(name)
    }
    for logs in libraries:
        files |= library_files(logs.key, {name: logs.blocks(name) for name in logs.sizes})
    return files


def library_files(key: str, logs: Files) -> dict[str, Iterable[bytes]]:
    return {f"libraries/{key}/{name}": lines for name, lines in logs.items()}


class Backup:
    def __init__(self, path: Path, archive: zipfile.ZipFile, meter: Meter) -> None:
        self.path = path
        self._archive = archive
        self._meter = meter
        self._check_members()
        try:
            self.manifest = parse_document(archive.read(MANIFEST), Manifest, path)
        except Damaged:
            raise self._refusal("its manifest is damaged") from None
        self.size = sum(member.size for member in self.manifest.files.values())
        sizes = {info.filename: info.file_size for info in archive.infolist() if info.filename != MANIFEST}
        if sizes != {name: member.size for name, member in self.manifest.files.items()}:
            raise self._refusal("its files are not those that its manifest lists")

    @property
    def info(self) -> BackupInfo:
        sessions = sum(name.startswith("sessions/") for name in self.manifest.files)
        return BackupInfo(self.path, self.manifest.created, sessions, self.path.stat().st_size)

    def check(self) -> None:
        for name, member in self.manifest.files.items():
            checksum = hashlib.sha256()
            with self._archive.open(name) as file:
                while block := file.read(BLOCK):
                    checksum.update(block)
                    self._meter.add(len(block))
            if checksum.hexdigest() != member.sha256:
                raise self._refusal(f"{name} does not match its checksum")

    def require_room(self, folder: Path, besides: int) -> None:
        free = shutil.disk_usage(folder).free
        if self.size + besides > free:
            needed = (self.size + besides) >> 20
            raise SuzuError(f"This needs {needed:,} MB in {folder}, which has {free >> 20:,} MB free. Make room.")

    def document(self, name: str) -> bytes | None:
        return self._archive.read(name) if name in self.manifest.files else None

    def holdings(self) -> Holdings:
        keys = sorted({name.split("/")[1] for name in self.manifest.files if name.startswith("libraries/")})
        libraries = [self._logs(key) for key in keys]
        forgotten = Forgotten()
        if (data := self.document(FORGOTTEN)) is not None:
            try:
                forgotten = forgotten.plus(parse_document(data, Forgotten, self.path).marks)
            except Damaged:
                forgotten = forgotten_by(libraries)
        return Holdings({record.id: record for record in self._sessions()}, libraries, forgotten)

    def _sessions(self) -> Iterator[Session]:
        for name in (name for name in self.manifest.files if name.startswith("sessions/")):
            record, _ = salvage_document(self._archive.read(name), Session, f"{self.path}: {name}")
            if record and name == f"sessions/{key_of(record.id)}.json":
                with suppress(SuzuError):
                    check_session_id(record.id)
                    yield record

    def _logs(self, key: str) -> Logs:
        inside = f"libraries/{key}"
        sizes = {name: self.manifest.files.get(f"{inside}/{name}", Member(0, "")).size for name in (ARCHIVE, LEDGER)}
        return Logs(key, f"{self.path}: {inside}", sizes, partial(self._open, inside), self._meter, MAX_BAD_LINES)

    def _open(self, inside: str, name: str) -> IO[bytes]:
        return self._archive.open(f"{inside}/{name}")

    def _check_members(self) -> None:
        """`zipfile` unpacks no more than a member's stated size, so the stated sizes bound the work."""
        members = self._archive.infolist()
        names = {info.filename for info in members}
        if MANIFEST not in names:
            raise self._refusal("it has no manifest")
        if len(members) > MAX_FILES or len(names) != len(members):
            raise self._refusal(f"it has more than {MAX_FILES:,} files, or one name twice")
        for info in members:
            name = info.filename
            if name != MANIFEST and not _NAME.fullmatch(name):
                raise self._refusal(f"it holds {name[:60]!r}, which no backup does")
            if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self._refusal(f"{name} is encrypted, or packed in another way")
            if name.endswith(".json") and info.file_size > _LARGEST.get(name, _LARGEST_SETTINGS):
                raise self._refusal(f"{name} is too large")
        if sum(info.file_size for info in members) > max(_MODEST, MAX_EXPANSION * self.path.stat().st_size):
            raise self._refusal(f"it unpacks to more than {MAX_EXPANSION} times its size")

    def _refusal(self, cause: str) -> Damaged:
        return _refusal(self.path, cause)


@contextmanager
def open_backup(path: Path, meter: Meter) -> Iterator[Backup]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield Backup(path, archive, meter)
    except _UNREADABLE as error:
        raise _refusal(path, str(error) or "it is cut short") from error
    except OSError as error:
        if error.errno == errno.EINVAL and not error.filename:  # A damaged offset lies before the file's start.
            raise _refusal(path, "its table of contents is damaged") from error
        raise


def _refusal(path: Path, cause: str) -> Damaged:
    return Damaged(f"{path} is not a whole Suzu backup: {cause}. Nothing was changed. Use another copy.")
