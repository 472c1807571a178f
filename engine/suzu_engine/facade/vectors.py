"""Search by meaning: the encoder, and the vectors that it makes."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Literal

import msgspec

from suzu_engine.errors import Cancelled, Conflict, SuzuError, describe
from suzu_engine.facade.part import Part
from suzu_engine.models import encoder_files
from suzu_engine.models.encoder import HARMLESS, Encoder, NoEncoder, encoder_for, uses_service
from suzu_engine.store.files import write_atomic
from suzu_engine.store.store import Progress, no_progress
from suzu_engine.text.cleaning import clean

if TYPE_CHECKING:
    from suzu_engine.engine import Engine
    from suzu_engine.recall.vectors import Similarity, Space

_TOP_UP = 8
"""A search has the missing vectors made, locally, if they are this few."""
_PAUSE_SECONDS = 60.0
_RETRY_SECONDS = (1.0, 4.0, 15.0)


class VectorStatus(msgspec.Struct, frozen=True, rename="camel"):
    state: Literal["words", "building", "ready"]
    """`words` when search is on words only; `building` while some vectors are missing."""
    summary: str
    """One line that says so, with the cause and the fix."""
    model: str = ""
    remote: bool = False
    needs_download: bool = False
    done: int = 0
    total: int = 0
    """Messages and live memories, if a session was named."""
    problem: str = ""
    """The encoder's last failure, until it works again."""


class Probe(msgspec.Struct, frozen=True):
    model: str
    dimensions: int
    seconds: float


class Vectors(Part):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._paused: dict[tuple[str, object], float] = {}
        self._waits = True
        self._preparing = threading.Lock()

    def status(self, session: str | None = None) -> VectorStatus:
        """Whether search uses meaning, and if not, why. It loads no model and sends nothing."""
        try:
            encoder = encoder_for(self._store)
        except (SuzuError, OSError) as error:
            settings = self._store.settings().embedding
            remote = uses_service(settings)
            return VectorStatus(
                "words",
                f"Search is on words only. {describe(error)}",
                settings.model if remote else settings.local_model,
                remote,
                self.needs_download(),
            )
        if session is None:
            return VectorStatus(
                "ready", f"Search is on words and meaning ({encoder.name}).", encoder.name, encoder.remote
            )
        return self._session_status(session, encoder)

    def needs_download(self) -> bool:
        """The settings choose a model from the hub that is not here yet."""
        settings = self._store.settings().embedding
        return not uses_service(settings) and encoder_files.needs_download(settings.local_model)

    def download(self, progress: Progress = no_progress, *, mirror: str = "", again: bool = False) -> None:
        """Fetch the local encoder; `progress` counts bytes. Ask the user first: nothing else downloads."""
        name = self._store.settings().embedding.local_model
        if not encoder_files.is_hub_name(name):
            raise SuzuError(
                f"embedding.localModel is {name or 'off'}, not a hub name, so there is nothing to download. "
                "`suzu config reset embedding.localModel` chooses the default."
            )
        if again or encoder_files.needs_download(name):
            encoder_files.download(name, progress, mirror, again)

    def test(self) -> Probe:
        """Encode one fixed sentence, or raise the reason why that fails. It also loads a local model ahead of use."""
        encoder = encoder_for(self._store)
        started = time.perf_counter()
        vector = encoder.encode([HARMLESS])[0]
        if vector is None:
            raise SuzuError(f"{encoder.name} refused a harmless sentence. Check embedding.model.")
        self._paused.clear()
        return Probe(encoder.name, len(vector), time.perf_counter() - started)

    def build(self, session: str, progress: Progress = no_progress, *, send: bool = False) -> int:
        """Make the missing vectors and return how many texts that took; 0 with no encoder.

        A remote service is used only with `send`, which stands for the user's explicit command.
        """
        return self._build(session, progress, send=send)

    def discard(self, session: str) -> None:
        """Delete the library's vectors, of every model."""
        from suzu_engine.recall.vectors import discard_vectors

        discard_vectors(self._library(session))

    def keep_up(self, session: str, progress: Progress = no_progress) -> float | None:
        """`build` for a background thread: it sends only what sessions that are on have said.

        A failure goes to `status`, and the result is then the seconds after which to call again.
        """
        if wait := self._pause_left("build"):
            return wait
        try:
            self._build(session, progress, background=True)
        except Cancelled:
            raise
        except (SuzuError, OSError) as error:
            lasting = getattr(error, "kind", "") in ("key", "balance", "request", "reply")
            return self._pause("build", _PAUSE_SECONDS * (15 if lasting else 1))
        return None

    def similar(self, session: str, query: str) -> Similarity | None:
        """The query's similarity to the library, or None if this search must do with words."""
        from suzu_engine.recall.vectors import Similarity, space_of
        from suzu_engine.recall.vectors_build import pieces_of

        try:
            encoder = encoder_for(self._store)
        except (SuzuError, OSError):
            return None
        pieces = pieces_of(clean(query), encoder.piece_bytes)
        if not pieces or self._pause_left("search"):
            return None
        space = space_of(self._library(session), encoder)
        found = None
        with self._searching(space):
            if self._waits:
                _top_up(space, encoder)
            if (self._waits or encoder.is_loaded()) and (rows := space.rows()):
                found = Similarity(space, rows, encoder.encode_query(pieces[0]))
                _note(space, "search", None)
            if not (self._waits or encoder.remote):
                self._prepare_soon(space, encoder)
        return found

    def never_wait(self) -> None:
        """For a process that stays: searches leave loading and encoding to a thread, and use words meanwhile."""
        self._waits = False

    def _prepare_soon(self, space: Space, encoder: Encoder) -> None:
        def prepare() -> None:
            try:
                with self._searching(space):
                    _top_up(space, encoder)
                    if space.rows() and not encoder.is_loaded():
                        encoder.encode_query(HARMLESS)
            finally:
                self._preparing.release()

        needed = not encoder.is_loaded() or 0 < space.missing().size <= _TOP_UP
        if needed and self._preparing.acquire(blocking=False):
            threading.Thread(target=prepare, name="suzu_encoder", daemon=True).start()

    @contextmanager
    def _searching(self, space: Space) -> Iterator[None]:
        """A failure goes to `status`, and leaves searches on words for a while."""
        try:
            yield
        except Conflict:  # An erasure came between.
            return
        except (SuzuError, OSError) as error:
            if getattr(error, "kind", "") not in ("content", "size"):  # Those concern this query alone.
                _note(space, "search", error)
                self._pause("search", _PAUSE_SECONDS)

    def _build(self, session: str, progress: Progress, *, background: bool = False, send: bool = False) -> int:
        from suzu_engine.models.http import ServiceError
        from suzu_engine.recall.vectors import space_of
        from suzu_engine.recall.vectors_build import encode_batch, pending

        done = failures = 0
        # Settings, switch and library are read again for each batch: any of them may change during a long build.
        while not background or self._store.is_on(session):
            if uses_service(self._store.settings().embedding) and not (background or send):
                break
            try:
                encoder = encoder_for(self._store)
            except NoEncoder:
                break
            space = space_of(self._library(session), encoder)
            # Another session that shares the library has its own switch.
            sender = session if encoder.remote else None
            left = pending(space, sender).size
            progress(done, done + left)
            if not left:
                break
            try:
                done += encode_batch(space, encoder, sender, wait=0.5)
            except Conflict:  # Another process is at it, or an erasure came between.
                continue
            except SuzuError as error:
                _note(space, "build", error)
                if (
                    background
                    or not (isinstance(error, ServiceError) and error.retryable)
                    or failures == len(_RETRY_SECONDS)
                ):
                    raise
                time.sleep(min(error.retry_after or _RETRY_SECONDS[failures], _PAUSE_SECONDS))
                failures += 1
            else:
                failures = 0
                _note(space, "build", None)
                _note(space, "search", None)
        return done

    def _session_status(self, session: str, encoder: Encoder) -> VectorStatus:
        from suzu_engine.recall.vectors import other_models, space_of
        from suzu_engine.store.archive import Archive

        space = space_of(self._library(session), encoder)
        total = int(space.library.view(Archive).rows()["present"].sum()) + len(space.live())
        done = total - space.missing().size
        search_problem, build_problem = _noted(space, "search"), _noted(space, "build")
        problem = search_problem or (build_problem if done < total else "")
        advice = problem or (
            "They are built while DSH runs, or now by `suzu encoder build`."
            if self._store.is_on(session)
            else "The session is off, so only `suzu encoder build` makes them."
        )
        state: Literal["words", "building", "ready"]
        if search_problem:
            state, summary = "words", f"The last search was on words only. {problem}"
        elif done == total:
            state, summary = "ready", f"Search is on words and meaning ({encoder.name})."
        elif done:
            state, summary = "building", f"{done:,} of {total:,} vectors are built ({encoder.name}). {advice}"
        else:
            others = ", ".join(other_models(space))
            cause = f"the stored vectors are from {others}, and " if others else ""
            state, summary = "words", f"Search is on words only: {cause}{encoder.name} has no vectors yet. {advice}"
        return VectorStatus(state, summary, encoder.name, encoder.remote, False, done, total, problem)

    def _pause(self, job: str, seconds: float) -> float:
        self._paused[job, self._configuration()] = self._store.clock().timestamp() + seconds
        return seconds

    def _pause_left(self, job: str) -> float:
        until = self._paused.get((job, self._configuration()), 0) if self._paused else 0
        return max(0, until - self._store.clock().timestamp())

    def _configuration(self) -> object:
        """A new setting or key ends a pause at once."""
        return self._store.settings().embedding, self._store.saved_keys().get("embedding")


def _top_up(space: Space, encoder: Encoder) -> None:
    from suzu_engine.recall.vectors_build import encode_batch

    if not encoder.remote and 0 < space.missing().size <= _TOP_UP:
        with suppress(Conflict):
            encode_batch(space, encoder, None, wait=0)


def _note(space: Space, job: str, error: Exception | None) -> None:
    """Kept in the cache, where erasure reaches it: a service may quote what it was sent."""
    path = space.folder / f"{job}-problem.txt"
    with suppress(Conflict, OSError):
        if error:
            with space.library.locked("vectors", timeout=0.2):
                write_atomic(path, describe(error).encode(), durable=False)
        else:
            path.unlink(missing_ok=True)


def _noted(space: Space, job: str) -> str:
    try:
        return (space.folder / f"{job}-problem.txt").read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""
