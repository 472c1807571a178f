"""History in and out: importing other programs' chats, and exporting a session."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from suzu_engine.capture.importers.chats import Options
from suzu_engine.capture.importers.job import destinations, write_chats
from suzu_engine.capture.importers.source import read_source
from suzu_engine.capture.importers.survey import Survey, survey
from suzu_engine.capture.importers.writer import Outcome
from suzu_engine.errors import SuzuError
from suzu_engine.facade.part import Part
from suzu_engine.store.store import Progress, no_progress


@dataclass(frozen=True)
class ImportReport:
    sessions: list[Outcome]
    chats: int
    skipped: dict[str, int]
    """How much was left out on purpose, by reason."""
    failures: list[str]
    """One line for each chat or file that could not be read. The others were imported."""


class History(Part):
    def survey(
        self, source: str | os.PathLike[str], options: Options | None = None, progress: Progress = no_progress
    ) -> Survey:
        """List the chats in a file, folder or ZIP, and what cannot be read. Raises if there is no chat to take."""
        path, options = Path(source).expanduser(), options or Options()
        found = survey(path, options, read_source(path, options, progress), self._store.settings().zone)
        if not found.chats:
            raise SuzuError(f"Nothing was imported. {found.failures[0]}" if found.failures else f"No chat in {path}.")
        return found

    def destinations(self, found: Survey, session: str | None = None, chats: Iterable[int] | None = None) -> list[str]:
        """The sessions that `import_chats` would write to."""
        return list(dict.fromkeys(destinations(self._store, found.chosen(chats), session).values()))

    def import_chats(
        self,
        source: Survey | str | os.PathLike[str],
        session: str | None = None,
        chats: Iterable[int] | None = None,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import a source, or the chats with these numbers in its survey, and make them searchable."""
        self._store.folder.require_writable()
        found = source if isinstance(source, Survey) else self.survey(source)
        chosen = found.chosen(chats)
        sessions = destinations(self._store, chosen, session)
        outcomes = write_chats(self._store, read_source(found.source, found.options, progress), chosen, sessions, set())
        skipped = sum((chat.skipped for chat in chosen), Counter(found.skipped))
        return ImportReport(outcomes, len(chosen), dict(skipped.most_common()), found.failures)
