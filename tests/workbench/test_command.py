"""The real `suzu-tui`, on a pseudo-terminal."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import SUZU

SUZU_TUI = Path(SUZU).with_name("suzu-tui")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["--demo", "--data", "x"], "Give one of"), (["--lang", "fr"], "'fr'"), (["--demo"], "needs a terminal")],
)
def test_a_wrong_start_names_the_cause(arguments, complaint):
    done = subprocess.run([SUZU_TUI, *arguments], input="", capture_output=True, encoding="utf-8")
    assert done.returncode and complaint in done.stderr and "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="There is no pseudo-terminal.")
@pytest.mark.parametrize("ending", ["quit", "hang up"])
def test_the_demo_copies_through_the_terminal_and_leaves_nothing_behind(tmp_path, monkeypatch, ending):
    from benchmarks.terminal import terminal

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with terminal("--demo", "--lang", "zh") as screen:
        screen.until("待整理")
        screen.send("6")
        screen.until("复制")  # The key bar offers it once a message is there.
        screen.send("y")
        screen.until("\x1b]52;c;")
        screen.send("q") if ending == "quit" else screen.process.send_signal(signal.SIGHUP)
        assert screen.wait() == (0 if ending == "quit" else 1)
    assert list(tmp_path.iterdir()) == []
