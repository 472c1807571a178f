"""Stands between the code and the disk, and calls back before each write, fsync, rename and delete."""

import builtins
import errno
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest


class Disk:
    """`before(step, tear)` may raise. For a write, `tear()` puts a seeded part of it on the disk first."""

    def __init__(self, root, random, before):
        self._root, self._random, self._before = root, random, before
        self._busy = False
        self.steps = 0
        self._synced = {}
        """By inode: how much of a file that has been written to would survive a power cut."""

    @contextmanager
    def watching(self):
        with pytest.MonkeyPatch.context() as patch:
            for owner, name in ((os, "fdopen"), (Path, "open"), (builtins, "open")):
                patch.setattr(owner, name, self._opener(getattr(owner, name)))
            for name in ("replace", "unlink"):
                patch.setattr(os, name, self._guarded(getattr(os, name)))
            patch.setattr(os, "fsync", self._guarded(lambda handle: self._synced.pop(os.fstat(handle).st_ino, None)))
            yield self

    def copy_as_killed(self, target):
        shutil.copytree(self._root, target, ignore=shutil.ignore_patterns("locks"))

    def copy_as_powered_off(self, target):
        """Without the bytes that were never synced. False if there are none."""
        files = [path for path in self._root.rglob("*") if path.is_file()]
        cuts = {path: self._synced.get(path.stat().st_ino, path.stat().st_size) for path in files}
        cuts = {path: size for path, size in cuts.items() if size < path.stat().st_size and path.suffix != ".tmp"}
        if cuts:
            self.copy_as_killed(target)
            for path, size in cuts.items():
                os.truncate(target / path.relative_to(self._root), size)
        return bool(cuts)

    def step(self, tear=lambda: None):
        if not self._busy:
            self._busy = True
            try:
                self.steps += 1
                self._before(self.steps, tear)
            finally:
                self._busy = False

    def write(self, file, data):
        status = os.fstat(file.fileno())
        self._synced[status.st_ino] = min(self._synced.get(status.st_ino, status.st_size), status.st_size)
        done = 0

        def tear():
            nonlocal done
            done = file.write(data[: self._random.randrange(len(data) + 1)])
            file.flush()

        self.step(tear)
        file.write(data[done:])
        file.flush()
        return len(data)

    def _guarded(self, call):
        def guarded(*args, **options):
            if not str(args[0]).endswith(".lock") and (
                call.__name__ != "unlink" or options or os.path.lexists(args[0])
            ):
                self.step()
            return call(*args, **options)

        return guarded

    def _opener(self, call):
        def opener(*args, **options):
            file = call(*args, **options)
            return _File(file, self) if file.writable() and "b" in file.mode and not self._busy else file

        return opener


class _File:
    def __init__(self, file, disk):
        self._file, self._disk = file, disk

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()

    def write(self, data):
        return self._disk.write(self._file, bytes(data))

    def writelines(self, lines):
        self.write(b"".join(lines))


def disk_full():
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
