"""`suzu-tui` on a pseudo-terminal of 200x50."""

import fcntl
import os
import pty
import select
import struct
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.harness import SUZU


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self.descriptor = process, descriptor

    def read(self, seconds):
        return os.read(self.descriptor, 1 << 20) if select.select([self.descriptor], [], [], seconds)[0] else b""

    def until(self, text, start=0):
        """Milliseconds from `start` until the text has been drawn."""
        seen = b""
        while text.encode() not in seen:
            chunk = self.read(120)
            if not chunk:
                raise TimeoutError(f"The workbench never showed {text!r}.")
            seen = seen[-200:] + chunk
        return 1000 * (time.perf_counter() - start)

    def send(self, keys):
        start = time.perf_counter()
        os.write(self.descriptor, keys.encode())
        return start

    def repaint(self, keys):
        """Milliseconds until the whole of the next frame has arrived; None if the key changed nothing."""
        start = self.send(keys)
        end = self.drawn(0.002) if self.read(3) else None
        self.drawn(0.05)
        return end and 1000 * (end - start)

    def drawn(self, quiet):
        """When the last byte came, once none has for `quiet` seconds."""
        last = time.perf_counter()
        while self.read(quiet):
            last = time.perf_counter()
        return last

    def wait(self):
        """Its exit code. A full terminal would block it, so this goes on reading."""
        while self.process.poll() is None:
            self.read(0.02)
        return self.process.wait()

    def rest(self):
        """Wait until the workbench has nothing left to do. Returns when it last drew."""
        last, used = time.perf_counter(), -1
        while used != (used := sum(self.process.cpu_times()[:2])):
            if self.read(0.15):
                last, used = self.drawn(0.15), -1
        return last


@contextmanager
def terminal(*arguments):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", "COLUMNS": "200", "LINES": "50"}
    command = [Path(SUZU).with_name("suzu-tui"), *arguments]
    process = psutil.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    try:
        yield Terminal(process, ours)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
