"""An open data folder: its settings, sessions, keys and libraries."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.store.files import read_document, stamp_of, write_document
from suzu_engine.store.folder import KEY, DataFolder, key_of
from suzu_engine.store.forgotten import title_is_forgotten
from suzu_engine.store.generations import current_generation
from suzu_engine.store.library import Library, create_library
from suzu_engine.store.sessions import Session, check_session_id
from suzu_engine.store.settings import Settings
from suzu_engine.text.cleaning import clean

T = TypeVar("T")

Clock = Callable[[], datetime]
Progress = Callable[[int, int], None]
"""Told (done, total) as a long job goes on. It may raise Cancelled."""
Service = Literal["embedding", "analysis"]

OPEN_LIBRARIES = 8


def system_clock() -> datetime:
    return datetime.now(UTC)


def no_progress(done: int, total: int) -> None:
    """The default for callers that show none."""


class Store:
    def __init__(self, root: Path, *, read_only: bool = False, clock: Clock = system_clock) -> None:
        self.folder = DataFolder(root, read_only=read_only)
        self.clock = clock
        self._documents: dict[Path, tuple[object, Any]] = {}
        self._libraries: OrderedDict[str, Library] = OrderedDict()
        self._mutex = threading.Lock()

    def settings(self) -> Settings:
        return self._document(self.folder.config, Settings) or Settings()

    def update_settings(self, change: Callable[[Settings], Settings]) -> Settings:
        self.folder.require_writable()
        with self.folder.locked("settings"):
            settings = change(read_document(self.folder.config, Settings) or Settings())
            write_document(self.folder.config, settings)
        return settings

    def api_key(self, service: Service) -> str:
        """The key to send to a service: from its environment variable if one is named, else the saved one."""
        settings = self.settings()
        variable = settings.embedding.api_key_env if service == "embedding" else settings.analysis_api_key_env
        if variable and not os.environ.get(variable):
            raise SuzuError(f"The {service} key should be in ${variable}, which is not set. Set it and start again.")
        return os.environ[variable].strip() if variable else self.saved_keys().get(service, "")

    def saved_keys(self) -> dict[str, str]:
        return read_document(self.folder.keys, dict[str, str]) or {}

    def save_key(self, service: Service, key: str) -> None:
        """An empty key removes the saved one."""
        self.folder.require_writable()
        with self.folder.locked("settings"):
            keys = {**self.saved_keys(), service: key}
            write_document(self.folder.keys, {name: value for name, value in keys.items() if value})

    def session_path(self, session: str) -> Path:
        check_session_id(session)
        return self.folder.sessions / f"{key_of(session)}.json"

    def find_session(self, session: str) -> Session | None:
        return self._document(self.session_path(session), Session)

    def session(self, session: str) -> Session:
        """A session that nothing is stored about is off, with the defaults."""
        return self.find_session(session) or Session(session)

    def sessions(self) -> list[Session]:
        return [
            found for path in sorted(self.folder.sessions.glob("*.json")) if (found := self._document(path, Session))
        ]

    def update_session(self, session: str, change: Callable[[Session], Session]) -> Session:
        """Create or change a session's record. An unchanged one is not written."""
        self.folder.require_writable()
        with self.folder.locked("sessions"):
            before = read_document(self.session_path(session), Session)
            after = change(before or Session(session))
            if after.title and title_is_forgotten(self.folder, session):
                after = replace(after, title=before.title if before else "")
            if after != before:
                after = replace(after, revision=after.revision + 1, title=clean(after.title))
                write_document(self.session_path(session), after)
        return after

    def is_on(self, session: str) -> bool:
        return self.settings().enabled and self.session(session).enabled

    def library(self, session: str) -> Library:
        """The live generation of the session's library. Ask again for each operation."""
        return self.library_at(self.session(session).library_key)

    def library_at(self, key: str) -> Library:
        home = self.folder.libraries / key
        generation = current_generation(home)
        if generation is None:
            home = self.folder.cache / "empty" / key if self.folder.read_only else home
            with self.folder.locked(f"{key}.append"):
                generation = current_generation(home) or create_library(home)
        with self._mutex:
            library = self._libraries.pop(key, None)
            if library is None or (library.home, library.generation) != (home, generation):
                if library:
                    library.release()
                library = Library(self.folder, key, generation, home)
            self._libraries[key] = library
            if len(self._libraries) > OPEN_LIBRARIES:
                self._libraries.popitem(last=False)
        return library

    def peek(self, key: str) -> Library | None:
        """A library for a quick look. It creates nothing, and pushes none that is in use out of memory."""
        home = self.folder.libraries / key
        generation = current_generation(home)
        if generation is None:
            return None
        library = self._libraries.get(key)
        if library and (library.home, library.generation) == (home, generation):
            return library
        return Library(self.folder, key, generation, home)

    def has_library(self, key: str) -> bool:
        return (self.folder.libraries / key).is_dir()

    def library_keys(self) -> list[str]:
        return sorted(path.name for path in self.folder.libraries.glob("*/") if KEY.fullmatch(path.name))

    def release(self) -> None:
        """Let go of every open library, and of the files that its views have mapped."""
        with self._mutex:
            for library in self._libraries.values():
                library.release()
            self._libraries.clear()

    def close(self) -> None:
        self.release()
        self.folder.close()

    def _document(self, path: Path, shape: type[T]) -> T | None:
        """Read a document again only when its file has changed."""
        if (stamp := stamp_of(path)) is None:
            return None
        known = self._documents.get(path)
        if known is None or known[0] != stamp:
            known = self._documents[path] = stamp, read_document(path, shape)
        document: T | None = known[1]
        return document
