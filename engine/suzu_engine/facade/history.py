"""History in and out: importing other programs' chats, and exporting a session."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from suzu_engine.capture.importers.chats import Options
from suzu_engine.errors import Cancelled, SuzuError, describe
from suzu_engine.facade.part import Part
from suzu_engine.store.files import replacing
from suzu_engine.store.store import Progress, no_progress

if TYPE_CHECKING:
    from suzu_engine.capture.importers.survey import Survey
    from suzu_engine.capture.importers.writer import Outcome

ExportFormat = Literal["jsonl", "markdown", "graphml"]

_WHOLE = 1000
# Roughly how an import's time divides among archiving, indexing and vectors.
_WITH_ENCODER, _WITHOUT_ENCODER = (20, 40, 940), (300, 700, 0)


@dataclass(frozen=True)
class ImportReport:
    sessions: list[Outcome]
    chats: int
    skipped: dict[str, int]
    """How much was left out on purpose, by reason."""
    failures: list[str]
    """One line for each chat or file that could not be read. The others were imported."""
    notes: list[str]
    """What went wrong without harm to the import, such as an encoder that failed."""


class History(Part):
    def survey(
        self, source: str | os.PathLike[str], options: Options | None = None, progress: Progress = no_progress
    ) -> Survey:
        """List the chats in a file, folder or ZIP, and what cannot be read. Raises if there is no chat to take."""
        from suzu_engine.capture.importers.source import read_source
        from suzu_engine.capture.importers.survey import survey

        path, options = Path(source).expanduser(), options or Options()
        zone = options.zone or self._store.settings().zone
        options = options._replace(zone=zone)
        return survey(path, options, read_source(path, options, progress), zone)

    def destinations(self, found: Survey, session: str | None = None, chats: Iterable[int] | None = None) -> list[str]:
        """The sessions that `import_chats` would write to."""
        from suzu_engine.capture.importers.destinations import destinations

        return list(dict.fromkeys(destinations(self._store, found.chosen(chats), session).values()))

    def import_chats(
        self,
        source: Survey | str | os.PathLike[str],
        session: str | None = None,
        chats: Iterable[int] | None = None,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import a source, or the chats with these numbers in its survey, and make them searchable.

        No switch changes and nothing is sent anywhere. After a stop, the same call adds what is missing.
        """
        from suzu_engine.capture.importers.destinations import destinations
        from suzu_engine.capture.importers.job import write_chats
        from suzu_engine.capture.importers.source import read_source

        self._store.folder.require_writable()
        found = self.survey(source) if isinstance(source, str | os.PathLike) else source
        chosen = found.chosen(chats)
        sessions = destinations(self._store, chosen, session)
        encoder = self._engine.vectors.status()
        local = encoder.state == "ready" and not encoder.remote
        archiving, indexing, encoding = _WITH_ENCODER if local else _WITHOUT_ENCODER
        read = read_source(found.source, found.options, _stage(progress, 0, archiving))
        outcomes = write_chats(self._store, self._engine.capture.listing, read, chosen, sessions, found.zone)
        notes: list[str] = []
        for index, outcome in enumerate(outcomes):
            share = indexing / len(outcomes)
            self._engine.recall.catch_up(outcome.session, _stage(progress, archiving + index * share, share))
        try:
            for index, outcome in enumerate(outcomes):
                share = encoding / len(outcomes)
                self._engine.vectors.build(
                    outcome.session, _stage(progress, archiving + indexing + index * share, share)
                )
        except Cancelled:
            raise
        except SuzuError as error:
            notes.append(f"Search is on words only for now. {describe(error)}")
        skipped = sum((chat.skipped for chat in chosen), Counter(found.skipped))
        return ImportReport(outcomes, len(chosen), dict(skipped.most_common()), found.failures, notes)

    def export(self, session: str, kind: ExportFormat = "jsonl") -> Iterator[str]:
        """The session as text, in pieces to write one after another. Of a shared library, only its own part."""
        from suzu_engine.custody import export

        library = self._library(session)
        if kind == "jsonl":
            return export.as_jsonl(library, session)
        if kind == "markdown":
            from suzu_engine.custody.export_markdown import as_markdown

            return as_markdown(library, session, self._engine.sessions.status(session).title, self._store.settings())
        if kind == "graphml":
            from suzu_engine.custody.export_graphml import as_graphml

            return as_graphml(library, session, self._engine.graph.get(session), self._store.settings())
        raise SuzuError(f"There is no export format {kind!r}. Choose jsonl, markdown or graphml.")

    def export_to(self, session: str, kind: ExportFormat, path: str | os.PathLike[str]) -> None:
        """Write an export to a file that only its owner can read. The file appears whole or not at all."""
        pieces, target = self.export(session, kind), Path(path).expanduser().resolve()
        if target.is_relative_to(self._store.folder.root.resolve()):
            raise SuzuError("An export inside the data folder would outlive an erasure. Choose another place.")
        if target.exists() and not target.is_file():
            raise SuzuError(f"{target} is not a plain file. Give a file name.")
        with replacing(target) as file:
            file.writelines(piece.encode() for piece in pieces)


def _stage(progress: Progress, start: float, share: float) -> Progress:
    """One stage's progress as its share of the whole."""
    return lambda done, total: progress(round(start + share * min(done / max(total, 1), 1)), _WHOLE)
