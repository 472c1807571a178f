"""Getting chats out of DSH, and asking the engine inside DSH for what only it can do."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from suzu_engine.capture import backfill, inbox, prompts, requests, row
from suzu_engine.capture.dsh_log import Unreadable
from suzu_engine.capture.hosts import running_hosts
from suzu_engine.capture.listing import DshSession, Listing
from suzu_engine.capture.prompts import Prompts
from suzu_engine.capture.requests import Outcome
from suzu_engine.errors import SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.store.generations import Stale
from suzu_engine.store.locations import keeps_memory_in, profiles
from suzu_engine.store.messages import Message
from suzu_engine.store.patch import has_shim, row_config
from suzu_engine.store.sessions import Session
from suzu_engine.store.store import Progress, no_progress

OVERDUE_SECONDS = 10
"""Capture takes milliseconds, so an event that is this old is stuck."""


class Health(msgspec.Struct, frozen=True, rename="camel"):
    installed: bool
    """The shim is in a DSH profile that keeps its memory here."""
    dsh_running: bool
    engine_running: bool
    waiting: int
    """Events in the inbox."""
    set_aside: int
    """Inbox files that could not be understood. Backfill takes their messages from DSH's log."""
    problems: tuple[str, ...]
    """Why capture is broken, each with its fix."""


class Capture(Part):
    @cached_property
    def listing(self) -> Listing:
        """DSH's own sessions."""
        return Listing(self._engine.dsh_home, self._store.folder.cache)

    def drain(self, failed: Callable[[str], None] = lambda problem: None) -> set[str]:
        """Archive the events in the inbox, and name the sessions that gained messages.

        Events that cannot be stored now stay for later, and `failed` is told why.
        """
        return set() if self._store.folder.read_only else inbox.drain(self._store, failed)

    def backfill(self, session: str, progress: Progress = no_progress) -> int:
        """Archive what DSH's log holds and the library lacks, if the session is on. Returns how many messages."""
        self._store.folder.require_writable()
        log = self.listing.find(session) if self._store.is_on(session) else None
        if log is None:
            return 0
        self.inherit(session)
        with suppress(Stale):
            return backfill.backfill(self._store, log, progress)
        return backfill.backfill(self._store, log, progress)

    def logged(self, session: str) -> Iterator[Message]:
        """The messages in DSH's log, as far as it can be read, without capturing them."""
        log = self.listing.find(session)
        with suppress(Unreadable):
            for batch, _ in backfill.batches(log) if log else ():
                yield from batch

    def log_path(self, session: str) -> Path | None:
        """Where DSH keeps its own copy of the chat."""
        log = self.listing.find(session)
        return Path(log.cursor.path) if log else None

    def behind(self) -> list[str]:
        """The sessions that are on and whose logs have grown since they were last backfilled."""
        found = []
        for log in self.listing.all().values():
            with suppress(SuzuError):  # Status names a damaged session.
                if self._store.is_on(log.id) and backfill.has_news(self._store, log):
                    found.append(log.id)
        return found

    def inherit(self, session: str) -> None:
        """Give a fork, once, what its parent knew at the fork point, and the parent's settings."""
        log = self.listing.find(session)
        record = self._store.session(session)
        if log is None or not log.inherited or record.parent:
            return
        if parent := next(filter(None, map(self._store.find_session, self.listing.ancestors(log))), None):
            self._inherit(log, parent)

    def _inherit(self, log: DshSession, parent: Session) -> None:
        from suzu_engine.capture import forks

        def adopted(record: Session) -> Session:
            fresh = replace(record, revision=0, enabled=False) == Session(record.id)
            settings = {field.attributes[0] for field in self._engine.sessions.fields().values()} if fresh else ()
            return replace(record, parent=parent.id, **{name: getattr(parent, name) for name in settings})

        with self._store.folder.locked("custody"):
            if not self._store.update_session(log.id, adopted).library and self._store.has_library(parent.library_key):
                forks.inherit(self._store.library(parent.id), parent.id, self._store.library(log.id), log)

    def health(self) -> Health:
        """Whether DSH and its engine are alive, and what is wrong. It is cheap enough to poll."""
        folder = self._store.folder
        hosts = running_hosts(folder)
        problems = [problem for host in hosts for problem in host.problems] + row.row_problems(folder)
        events = inbox.waiting(folder)
        with suppress(FileNotFoundError):
            if events and not problems and time.time() - events[0].stat().st_mtime > OVERDUE_SECONDS:
                problems.append(f"{len(events)} messages wait in the inbox. Run `suzu doctor` to see why.")
        return Health(
            installed=bool(hosts) or self._installed(),
            dsh_running=bool(hosts),
            engine_running=any(host.engine for host in hosts),
            waiting=len(events),
            set_aside=len(list(inbox.set_aside_folder(folder).glob("*"))),
            problems=tuple(dict.fromkeys(problems)),
        )

    def _installed(self) -> bool:
        home, data = self._engine.dsh_home, self._store.folder.root
        return bool(home and any(has_shim(profile) and keeps_memory_in(profile, data) for profile in profiles(home)))

    def serving(self) -> bool:
        """Whether an engine inside DSH is there to take a request."""
        return any(host.engine for host in running_hosts(self._store.folder))

    def request(self, kind: requests.Kind, session: str) -> str:
        """Ask the engine inside DSH for something. Returns an id for `outcome` and `wait`."""
        if not self.serving():
            raise SuzuError("This needs DSH to be running with Suzu in it. Start DSH, or run `suzu doctor`.")
        return requests.ask(self._store.folder, kind, session)

    def outcome(self, request: str) -> Outcome:
        outcome = requests.outcome(self._store.folder, request)
        if outcome.state == "running" and all(
            host.engine != outcome.engine for host in running_hosts(self._store.folder)
        ):
            return Outcome("failed", "DSH stopped before it had finished. Start it and try again.")
        return outcome

    def wait(self, request: str, tick: Callable[[], None] = lambda: None) -> str:
        """What the engine said when it had finished; SuzuError if it failed. `tick` may raise Cancelled."""
        while (outcome := self.outcome(request)).state != "done":
            if outcome.state == "failed":
                raise SuzuError(outcome.message)
            tick()
            time.sleep(0.1)
        return outcome.message

    def compact(self, session: str) -> str:
        """Have DSH compact a chat that it has open, now."""
        return self.wait(self.request("compact", session))

    def prompts(self, session: str) -> Prompts:
        """DSH's persona, system prompt and compaction template as last seen, and our chat template."""
        return prompts.last_seen(self._store.folder, session)

    def adopt_row(self, profile: Path, launched: Mapping[str, Any] | None = None) -> None:
        """Apply the settings that were edited in the profile's patch row since the last look.

        `launched` is the row as DSH worked it out, with its expressions and any `--patch` files.
        """
        config = self._engine.config

        def put(name: str, value: Any) -> None:
            config.set({name: value})

        def withdraw(name: str, digest: str) -> None:
            if row.digest(config.get(name)) == digest:
                config.reset(name)

        written = row.settings_in(row_config(profile))
        row.adopt(self._store.folder, profile.name, written, put, withdraw)
        if launched is not None:
            extra = {name: value for name, value in row.settings_in(launched).items() if written.get(name) != value}
            row.adopt(self._store.folder, f"{profile.name}/launched", extra, put, withdraw)
