"""The one way that stored files are replaced: stage them all, commit them together, then sweep."""

import itertools
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from suzu_engine.errors import SuzuError, describe
from suzu_engine.store import journal
from suzu_engine.store.files import encode_document, make_folder, replacing
from suzu_engine.store.generations import generations_in
from suzu_engine.store.library import LOCKS, create_library
from suzu_engine.store.store import Store


class Rewrite:
    def __init__(self, store: Store, locks: ExitStack) -> None:
        self._folder = store.folder
        self._locks = locks
        self._steps = journal.Journal()
        self._names = itertools.count()

    def hold(self, *names: str) -> None:
        """Take folder-wide locks until the end. They come after the libraries'."""
        for name in names:
            self._locks.enter_context(self._folder.locked(name))

    def hold_libraries(self, keys: Iterable[str]) -> None:
        keys = sorted(set(keys))
        _allow_open_files(len(keys) * len(LOCKS))
        self.hold(*(f"{key}.{name}" for name in LOCKS for key in keys))

    def file(self, target: Path) -> AbstractContextManager[IO[bytes]]:
        """A file to write, which becomes `target` at the commit."""
        staged = self._folder.stage / str(next(self._names))
        self._steps.moves.append((self._relative(staged), self._relative(target)))
        return replacing(staged)

    def write(self, target: Path, lines: Iterable[bytes]) -> None:
        with self.file(target) as file:
            file.writelines(lines)

    def document(self, target: Path, document: object) -> None:
        self.write(target, [encode_document(document)])

    def generation(self, key: str, logs: Mapping[str, Iterable[bytes]]) -> None:
        """A library's next generation. No number is used twice, so every running process notices."""
        home = self._folder.libraries / key
        if not generations_in(home):
            create_library(home)
        number = str(max(generations_in(home) + generations_in(self._folder.cache / key)) + 1)
        for name, lines in logs.items():
            self.write(home / number / name, lines)
        self.write(home / "CURRENT", [number.encode()])

    def delete(self, path: Path) -> None:
        self._steps.deletes.append(self._relative(path))

    def commit(self) -> None:
        if self._steps.moves or self._steps.deletes:
            self._folder.commit(self._steps)

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._folder.root).as_posix()


@contextmanager
def rewriting(store: Store) -> Iterator[Rewrite]:
    """Everything staged in the block takes effect when it ends, and nothing if it raises."""
    folder = store.folder
    folder.require_writable()
    with folder.locked("custody"):
        make_folder(folder.stage)
        try:
            with ExitStack() as locks:
                rewrite = Rewrite(store, locks)
                yield rewrite
                rewrite.commit()
        except BaseException:
            with suppress(OSError):
                journal.sweep(folder.root)
            raise
        store.release()
        try:
            journal.sweep(folder.root)
        except OSError as error:
            raise SuzuError(
                f"The change is made, but old files remain: {describe(error)} "
                "If DSH or the workbench has them open, close it. The next suzu command deletes them."
            ) from error


def _allow_open_files(count: int) -> None:
    """Each lock is an open file, and macOS allows a process 256 unless it asks."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count + 256:
            resource.setrlimit(resource.RLIMIT_NOFILE, (count + 256 if hard < 0 else min(count + 256, hard), hard))
