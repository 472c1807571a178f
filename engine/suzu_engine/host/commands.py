"""The slash commands.

DSH logs their results, and may send its log to the provider. So no result quotes anything stored.
"""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from suzu_engine.custody.reports import Target
from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.host.status import overview, overview_lines
from suzu_engine.store.store import Progress

UNASKED_BATCHES = 3
"""A larger backlog shows its cost first."""
CONFIRM_SECONDS = 600

_FORGET_USAGE = "Give the words to forget, `--id REF` or `--all`. Nothing is erased until you confirm the preview."


class _Previewed(NamedTuple):
    target: Target
    lines: list[str]
    at: float


class Commands:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._previewed: dict[str, _Previewed] = {}

    def run(self, name: str, session: str, text: str, stop: threading.Event) -> str:
        def progress(done: int, total: int) -> None:
            if stop.is_set():
                raise Cancelled("Stopped. What was finished is kept.")

        commands: dict[str, Callable[[], list[str]]] = {
            "status": lambda: self._status(session),
            "on": lambda: self._on(session, progress),
            "off": lambda: self._off(session),
            "maintain": lambda: self._maintain(session, text.lower(), progress),
            "forget": lambda: self._forget(session, text, progress),
        }
        return "\n".join(commands[name]())

    def _status(self, session: str) -> list[str]:
        status = self._engine.sessions.status(session)
        switch = "Memory is on for this chat." if status.enabled else "Memory is off for this chat: /suzu-memory-on."
        return [
            f"{switch} Session: {session}",
            f"Messages: {status.messages:,}. Memories: {status.memories:,}. In review: {status.review:,}.",
            *([str(self._engine.maintenance.status(session))] if status.stored else []),
            *overview_lines(overview(self._engine)),
            *([f"! {status.problem}"] if status.problem else []),
            "Run `suzu-tui` in a terminal to see the graph and review memories.",
        ]

    def _on(self, session: str, progress: Progress) -> list[str]:
        added = self._engine.sessions.enable(session, progress)
        if not self._engine.config.current().enabled:
            return ["Memory is on for this chat, but the master switch is off. Run `suzu config set enabled true`."]
        earlier = f"Earlier messages taken in: {added:,}. {self._engine.maintenance.estimate(session)}"
        return ["Memory is on for this chat, from the next turn.", *([earlier] if added else [])]

    def _off(self, session: str) -> list[str]:
        self._engine.sessions.disable(session)
        return ["Memory is off for this chat, from the next turn. What is stored stays."]

    def _maintain(self, session: str, word: str, progress: Progress) -> list[str]:
        maintenance = self._engine.maintenance
        if word == "cancel":
            return ["The job is stopping." if maintenance.cancel(session) else "No job is running."]
        if word not in ("", "yes"):
            raise SuzuError("/suzu-memory-maintain takes nothing, `yes` or `cancel`.")
        self._require_stored(session)
        self._engine.capture.backfill(session)
        estimate = maintenance.estimate(session)
        if estimate.batches > UNASKED_BATCHES and word != "yes":
            return [str(estimate), "To send them: /suzu-memory-maintain yes. /suzu-memory-status shows the progress."]
        return [str(maintenance.run(session, progress))]

    def _forget(self, session: str, text: str, progress: Progress) -> list[str]:
        previewed = self._previewed.pop(session, None)
        if text == "--cancel":
            return ["Nothing was erased."]
        self._require_stored(session)
        if text != "--confirm":
            return self._preview(session, _target(text), progress)
        if previewed is None or time.monotonic() - previewed.at > CONFIRM_SECONDS:
            raise SuzuError(f"No preview is waiting. {_FORGET_USAGE}")
        custody = self._engine.custody
        if custody.preview(session, previewed.target, progress).describe()[0] != previewed.lines[0]:
            return ["What matches has changed since the preview.", *self._preview(session, previewed.target, progress)]
        return custody.forget(session, previewed.target, progress).describe(done=True)

    def _preview(self, session: str, target: Target, progress: Progress) -> list[str]:
        erasure = self._engine.custody.preview(session, target, progress)
        lines = erasure.describe()
        if erasure.is_empty:
            return lines
        self._previewed[session] = _Previewed(target, lines, time.monotonic())
        zone = self._engine.config.current().zone
        shown = [
            f"{message.ref} ({message.role}, {message.time.astimezone(zone):%Y-%m-%d %H:%M})"
            if message.time
            else message.ref
            for message in erasure.message_samples
        ] + [memory.id for memory in erasure.memory_samples]
        return [
            *lines,
            *([f"Among them: {', '.join(shown)}. `suzu forget` in a terminal shows their words."] if shown else []),
            "This cannot be undone. To erase: /suzu-memory-forget --confirm",
        ]

    def _require_stored(self, session: str) -> None:
        if not self._engine.sessions.status(session).stored:
            raise SuzuError("Nothing is stored for this chat. /suzu-memory-on switches its memory on.")


def _target(text: str) -> Target:
    flag, *rest = text.split() or [""]
    if flag == "--all" and not rest:
        return Target(everything=True)
    if flag == "--id" and rest:
        return Target(refs=tuple(rest))
    if not flag or flag.startswith("--"):
        raise SuzuError(_FORGET_USAGE)
    return Target(matching=text)
