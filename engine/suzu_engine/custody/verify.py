"""Checking the whole data folder, and repairing it. Repair keeps every byte that it removes, under damaged/."""

import os
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from suzu_engine.custody.backups import all_logs
from suzu_engine.custody.checkup import Checkup, runs_of
from suzu_engine.custody.holdings import Holdings, Logs, Meter
from suzu_engine.custody.reports import Finding, Verdict
from suzu_engine.custody.rewrite import Rewrite, rewriting
from suzu_engine.custody.salvage import forgotten_by, salvage_document
from suzu_engine.errors import Damaged
from suzu_engine.store.catalog import CATALOG, ROW, Catalog
from suzu_engine.store.files import read_document
from suzu_engine.store.folder import key_of
from suzu_engine.store.forgotten import Forgotten
from suzu_engine.store.generations import current_generation, generations_in
from suzu_engine.store.library import ARCHIVE, Library
from suzu_engine.store.log import HEADER, aside_name, decode, is_header
from suzu_engine.store.sessions import Session
from suzu_engine.store.settings import Settings
from suzu_engine.store.store import Progress, Store

T = TypeVar("T")

IndexCheck = Callable[[Library], str | None]


def verify(store: Store, check_index: IndexCheck, progress: Progress, *, repair: bool) -> Verdict:
    def check_caches(library: Library) -> str | None:
        return _check_catalog(library) or (check_index(library) or "").rstrip(".")

    with store.folder.locked("custody"):
        verdict = _Round(store, None, check_caches, Meter(progress)).run()
    if verdict.ok or not repair:
        return verdict
    with rewriting(store) as rewrite:
        rewrite.hold_libraries(store.library_keys())
        rewrite.hold("sessions", "settings", "spend")
        # Caches are checked under locks that are now held, so what was found in them stands.
        faulty = {finding.place: finding.text for finding in verdict.findings}
        found = _Round(store, rewrite, lambda library: faulty.get(_cache_of(library)), Meter(progress)).run()
    after = verify(store, check_index, progress, repair=False)
    repaired = [replace(finding, repaired=True) for finding in verdict.findings if finding not in after.findings]
    return replace(after, findings=repaired + after.findings, notes=list(dict.fromkeys(found.notes + after.notes)))


class _Round:
    """With no `rewrite` it only looks."""

    def __init__(self, store: Store, rewrite: Rewrite | None, check_caches: IndexCheck, meter: Meter) -> None:
        self._store = store
        self._folder = store.folder
        self._rewrite = rewrite
        self._check_caches = check_caches
        self._meter = meter
        self._findings: list[Finding] = []
        self._notes: list[str] = []

    def run(self) -> Verdict:
        libraries = all_logs(self._store, self._meter, locked=bool(self._rewrite))
        self._meter.total = sum(logs.size for logs in libraries)
        self._settings()
        self._spend()
        records, damaged = self._sessions()
        holdings = Holdings(records, libraries, self._forgotten(libraries))
        homes: dict[str, str] = {}
        messages = changes = 0
        for logs in libraries:
            checkup = self._library(logs, holdings)
            messages, changes = messages + checkup.messages, changes + len(checkup.changes)
            for session in checkup.sessions - {""}:
                if session not in homes or logs.key == key_of(session):
                    homes[session] = logs.key
        self._rebuild_sessions(records, damaged, homes)
        for path in sorted(self._folder.damaged.rglob("*")):
            if path.is_file():
                self._notes.append(f"Damaged bytes are kept in {path}. Delete it when you no longer need it.")
        return Verdict(self._findings, self._notes, messages, changes)

    def _settings(self) -> None:
        folder = self._folder
        settings, whole = self._document(folder.config, Settings)
        if not whole and self._rewrite:
            # The lost part may have held a cap or a schedule, and the defaults must not spend in its place.
            self._rewrite.document(folder.config, replace(settings or Settings(), automatic_maintenance=False))
            self._notes.append("Check `suzu config get`, then set automaticMaintenance, which is now off.")
        keys, whole = self._document(folder.keys, dict[str, str])
        if not whole and self._rewrite:
            self._rewrite.document(folder.keys, keys or {})
        for path in sorted(folder.state.rglob("*.json")):
            if not self._document(path, dict[str, Any])[1] and self._rewrite:
                self._rewrite.delete(path)

    def _spend(self) -> None:
        with nullcontext() if self._rewrite else self._folder.locked("spend"):
            for path in sorted(self._folder.state.glob("spend/*.jsonl")):
                lines = [line for line in path.read_bytes().split(b"\n") if line.strip()]
                sound = [line for line in lines if is_header(line, path) or decode(line, dict) is not None]
                if sound != lines or not lines:
                    self._set_aside(path, "has a damaged line")
                    if self._rewrite:
                        self._rewrite.write(
                            path, [HEADER, *(line + b"\n" for line in sound if not is_header(line, path))]
                        )

    def _forgotten(self, libraries: list[Logs]) -> Forgotten:
        forgotten, whole = self._document(self._folder.forgotten, Forgotten)
        if whole:
            return forgotten or Forgotten()
        forgotten = forgotten_by(libraries)
        if self._rewrite:
            self._rewrite.document(self._folder.forgotten, forgotten)
        return forgotten

    def _sessions(self) -> tuple[dict[str, Session], set[Path]]:
        records, damaged = {}, set()
        for path in sorted(self._folder.sessions.glob("*.json")):
            record, whole = self._document(path, Session)
            if record and whole and path.stem != key_of(record.id):
                self._set_aside(path, "is named for another session")
            elif record and whole:
                records[record.id] = record
                continue
            damaged.add(path)
        return records, damaged

    def _rebuild_sessions(self, records: dict[str, Session], damaged: set[Path], homes: dict[str, str]) -> None:
        """A lost record is made again from its sound fields and from where its messages are. It is switched off."""
        names = {self._folder.sessions / f"{key_of(name)}.json": name for name in homes.keys() - records.keys()}
        for path in sorted(damaged | names.keys()):
            if path not in damaged:
                self._found(path, "is missing, though its session has messages or memories")
            if not self._rewrite:
                continue
            known = {"id": names[path]} if path in names else {}
            record, _ = salvage_document(path.read_bytes() if path in damaged else b"", Session, str(path), **known)
            if record and key_of(record.id) != path.stem:
                record = Session(names[path]) if path in names else None
            if record is None:
                self._rewrite.delete(path)
                continue
            home = record.library or homes.get(record.id, "")
            self._rewrite.document(path, replace(record, enabled=False, library="" if home == path.stem else home))
            self._notes.append(f"Session {record.id} is off. Check its settings, then `suzu enable` it.")

    def _library(self, logs: Logs, holdings: Holdings) -> Checkup:
        home = self._folder.libraries / logs.key
        try:
            generation = current_generation(home)
        except Damaged:
            generation = ""
        before = len(self._findings)
        checkup = Checkup(logs, holdings)
        if generation is None and not checkup.sessions:  # It was cut off while being made, and the next use makes it.
            return checkup
        self._findings += checkup.findings
        if not generation or int(generation) not in generations_in(home):
            self._found(home / "CURRENT", "does not name a generation")
        elif not checkup.findings:
            library = Library(self._folder, logs.key, generation, home)
            for index in (self._folder.root / _cache_of(library)).glob("words-*"):
                library.cached(index.name)  # A read-only folder is checked in a copy.
            if problem := self._check_caches(library):
                self._findings.append(Finding(_cache_of(library), problem))
        if self._rewrite and len(self._findings) > before:
            for name, lines in checkup.aside.items():
                for number, raw in runs_of(lines):
                    self._rewrite.write(self._folder.damaged / logs.key / aside_name(name, number), [raw])
            self._rewrite.generation(logs.key, checkup.files())
            if checkup.aside[ARCHIVE]:
                self._notes.append(
                    "Backfill, or importing its file again, brings back a message whose line was damaged."
                )
        return checkup

    def _document(self, path: Path, shape: type[T]) -> tuple[T | None, bool]:
        """The document or what is left of it, and whether it was whole."""
        try:
            return read_document(path, shape), True
        except Damaged as error:
            self._set_aside(path, f"is damaged: {error.__cause__}")
            return salvage_document(path.read_bytes(), shape, str(path))

    def _set_aside(self, path: Path, text: str) -> None:
        self._found(path, text)
        if self._rewrite:
            copy = self._folder.damaged / path.relative_to(self._folder.root)
            self._rewrite.write(copy.with_name(f"{path.stem}-{os.urandom(4).hex()}.bin"), [path.read_bytes()])

    def _found(self, path: Path, text: str) -> None:
        self._findings.append(Finding(path.relative_to(self._folder.root).as_posix(), text))


def _cache_of(library: Library) -> str:
    return f"cache/{library.key}/{library.generation}"


def _check_catalog(library: Library) -> str | None:
    saved = Catalog(library.messages, library.cached(CATALOG)).rows
    if not len(saved):
        return None
    with tempfile.TemporaryDirectory(prefix="suzu-") as scratch:
        fresh = Catalog(library.messages, Path(scratch) / CATALOG)
        fresh.follow()
    rows = fresh.rows[: len(saved)]
    same = all(np.array_equal(saved[name], rows[name], equal_nan=name == "time") for name in ROW.names or ())
    return None if same else "the catalog does not match the archive"
