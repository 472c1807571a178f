"""The whole transcript. Only the messages near the screen are ever read."""

from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.cache import LRUCache
from textual.containers import Container
from textual.content import Content
from textual.widgets import Input

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.memory import Memory
from suzu_engine.store.messages import Message, position_of
from suzu_tui import formats
from suzu_tui.dates import days_named
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.memory_text import mark
from suzu_tui.screens.dialogs import Reader
from suzu_tui.screens.form import Entry, Form
from suzu_tui.tabs.base import Tab
from suzu_tui.text import highlighted, prose, safe, spread, wrap
from suzu_tui.widgets.inputs import SearchInput
from suzu_tui.widgets.rows import RowList

_REACH = 80  # Messages read on either side of the one in view.
_MOST_LINES = 12
_MOST_CHARACTERS = 2500


class Said(NamedTuple):
    message: Message
    cited_by: list[Memory]
    hidden: bool


class Transcript(NamedTuple):
    order: bytes
    """The positions in the chat's order, as bytes so that two loads compare quickly."""
    near: list[Said]

    @property
    def positions(self) -> NDArray[np.int32]:
        return np.frombuffer(self.order, np.int32)


class ArchiveTab(Tab[Transcript]):
    DEFAULT_CSS = """
    ArchiveTab #transcript { width: 1fr; }
    ArchiveTab #cited { width: 32%; }
    ArchiveTab.-narrow #cited { width: 1fr; height: 4; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("archive.find", "/", show=True),
        bind("archive.next", "n", "find_again(1)", show=True),
        bind("archive.previous", "N", "find_again(-1)", show=True),
        bind("archive.date", "t", show=True),
        bind("archive.cited", "c", show=True),
        bind("archive.copy", "y", show=True),
        bind("archive.erase", "d", show=True),
        bind("archive.shared", "a"),
        bind("archive.back", "escape,backspace"),
    ]

    def compose(self) -> ComposeResult:
        self._positions: NDArray[np.int32] = np.zeros(0, np.int32)
        self._said: LRUCache[int, Said | None] = LRUCache(2000)
        self._shared, self._shown_session = False, ""
        self._at: int | None = None
        """The position under the cursor; None to stay with the newest message."""
        self._reader: Reader | None = None
        self.rows: RowList[int] = RowList(self._draw, heading=self._day, id="transcript", classes="pane main")
        self.rows.border_title = Content(t("archive.title"))
        self.cited: RowList[Memory] = RowList(
            self._draw_memory, key=lambda memory: memory.id, id="cited", classes="pane"
        )
        self.cited.border_title = Content(t("archive.cited_title"))
        self.cited.empty = Content.styled(t("archive.not_cited"), "$muted")
        self._input = SearchInput(self.rows, t("archive.find_hint"))
        yield self._input
        yield Container(self.rows, self.cited, classes="split")

    @property
    def current(self) -> Said | None:
        return None if self.rows.current is None else self._said.get(int(self._positions[self.rows.current]))

    def session_changed(self) -> None:
        self._at, self._shared, self._shown_session = None, False, ""

    def erased(self) -> None:
        if self._reader and self._reader is self.app.screen:
            self._reader.close(None)

    def reload(self) -> None:
        """The load renews the messages near the cursor. Any others are read again when they are needed."""
        for position in self._said.keys() - set(_near(self._positions, self.rows.index)):
            self._said.discard(position)
        super().reload()

    def load(self, session: str) -> Transcript:
        positions = self.engine.transcript.positions(session, whole_library=self._shared).astype(np.int32)
        index = _index_of(positions, self._at)
        return Transcript(positions.tobytes(), self._read(session, _near(positions, index)))

    def show(self, data: Transcript) -> None:
        positions = data.positions
        moved = self._shown_session != self.session or not np.array_equal(positions, self._positions)
        if not moved and len(positions) and all(self._said.get(said.message.position) == said for said in data.near):
            return
        self._said.clear()
        for said in data.near:
            self._said[said.message.position] = said
        self._positions, self._shown_session = positions, self.session
        self.rows.empty = prose(t("archive.empty"), "$muted")
        self.rows.set_items(range(len(positions)), index=_index_of(positions, self._at))
        self._cursor_moved()

    def reveal(self, ref: str) -> None:
        if (position := position_of(ref)) is not None:
            self._go(position)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "find_again":
            return bool(self._input.value)
        return self.current is not None if action in ("copy", "erase", "cited") else True

    def action_find(self) -> None:
        self.screen.set_focus(self._input)

    def action_find_again(self, step: int, skip: int = 1) -> None:
        session, text = self.session, self._input.value.strip()
        if not text:
            return
        index = self.rows.index if step > 0 else len(self._positions) - 1 - self.rows.index
        order = np.roll(self._positions[::step], -(index + skip))
        self.rows.border_subtitle = Content(t("archive.finding"))

        def found(position: int | None) -> None:
            self._cursor_moved()
            if position is None:
                self.workbench.notify(t("archive.not_found", text=text), severity="warning", timeout=3)
            else:
                self._go(position)

        self.fetch("find", lambda: self.engine.transcript.find(session, text, order), found)

    def action_date(self) -> None:
        session, now = self.session, self.workbench.now()

        def find(values: dict[str, str]) -> list[int]:
            day, _ = days_named(values["date"], now)
            if day is None:
                raise SuzuError(t("archive.no_date"))
            position = self.engine.transcript.position_at(session, day)
            if position is None:
                raise SuzuError(t("archive.no_dates"))
            return [position]

        entry = Entry("date", t("archive.date"), hint=t("archive.date_hint"))
        form = Form(t("archive.date.help"), [entry], find, action=t("archive.go"))
        self.app.push_screen(form, lambda found: self._go(found[0]) if found else None)

    def action_cited(self) -> None:
        self.screen.set_focus(self.rows if self.cited.has_focus else self.cited)

    def action_copy(self) -> None:
        if self.current:
            self.workbench.copy(self.current.message.text)

    def action_erase(self) -> None:
        if self.current:
            self.workbench.main.forget(self.current.message.session, refs=(self.current.message.ref,))

    def action_shared(self) -> None:
        self._shared = not self._shared
        self.workbench.tell(t("archive.showing_shared" if self._shared else "archive.showing_own"))
        self.reload()

    def action_back(self) -> None:
        if self.cited.has_focus:
            self.screen.set_focus(self.rows)
        elif not self.workbench.main.go_back():
            self._input.value = ""

    @on(Input.Changed)
    def _typed(self) -> None:
        self.rows.redraw()
        self.refresh_bindings()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.action_find_again(1, skip=0)

    @on(RowList.Highlighted, "#transcript")
    def _cursor_moved(self) -> None:
        index, count = self.rows.index, len(self._positions)
        self._at = int(self._positions[index]) if index < count - 1 else None
        self.cited.set_items(sorted(self.current.cited_by if self.current else [], key=lambda each: not each.is_claim))
        self.rows.border_subtitle = Content(f"{index + 1:,} / {count:,}") if count else None
        # Read ahead, so that holding a key down never meets a gap.
        if any(position not in self._said for position in _near(self._positions, index, _REACH // 2)):
            self._fetch_near(index)
        self.refresh_bindings()

    @on(RowList.Selected, "#transcript")
    def _open_message(self) -> None:
        if said := self.current:
            message = said.message
            title = f"{self._speaker(message)} · {formats.moment(message.time, self.workbench.zone)}"
            self._reader = Reader(f"{title} · {message.ref}", [self._text(said)], copy=message.text)
            self.app.push_screen(self._reader)

    @on(RowList.Selected, "#cited")
    def _open_memory(self, event: RowList.Selected) -> None:
        self.workbench.go_to(event.item.id)

    def _go(self, position: int) -> None:
        if position in self._positions:
            # Read first: where the message goes on screen depends on how long its neighbours are.
            self._fetch_near(_index_of(self._positions, position), go_to=position)
            self.screen.set_focus(self.rows)
        elif not self._shared:  # It may be from another session of the same library.
            self._shared, self._at = True, position
            self.open(self.session, f"m{position}")
        else:
            self.workbench.notify(t("archive.gone"), severity="warning")

    def _read(self, session: str, positions: list[int]) -> list[Said]:
        messages = self.engine.transcript.read(session, positions)
        citing, hidden = self.engine.memories.citing, self.engine.transcript.hidden(session, positions)
        return [Said(each, citing(session, each.position), each.position in hidden) for each in messages]

    def _fetch_near(self, index: int, go_to: int | None = None) -> None:
        session, wanted = self.session, _near(self._positions, index)
        if session != self._shown_session:
            return

        def arrived(read: list[Said]) -> None:
            by_position = {said.message.position: said for said in read}
            for position in wanted:
                self._said[position] = by_position.get(position)
            self.rows.redraw()
            if go_to is not None:
                self.rows.move_to(_index_of(self._positions, go_to), centre=True)
            self._cursor_moved()

        self.fetch("page" if go_to is None else "jump", lambda: self._read(session, wanted), arrived)

    def _speaker(self, message: Message) -> str:
        return formats.speaker(self.workbench.settings.speaker(message))

    def _day(self, index: int) -> str:
        said = self._said.get(int(self._positions[index]))
        time = said.message.time if said else None
        return formats.day(time.astimezone(self.workbench.zone).date()) if time else ""

    def _text(self, said: Said, start: int = 0, end: int | None = None) -> Content:
        """Quoted words are underlined, and what is being looked for stands out."""
        text = safe(said.message.text[start:end])
        for memory in said.cited_by:
            for quote in memory.evidence:
                if quote.position == said.message.position and quote.end > start:
                    text = text.stylize("underline", max(0, quote.start - start), quote.end - start)
        return highlighted(text, [self._input.value.strip()])

    def _draw(self, index: int, width: int) -> list[Content]:
        position = int(self._positions[index])
        if (said := self._said.get(position)) is None:
            if position not in self._said:
                self._fetch_near(index)
            return [Content.styled("…", "$faint"), Content()]
        message = said.message
        name = safe(
            self._speaker(message),
            "bold $accent" if message.role == "user" else "bold $primary",
            line=True,
        )
        when = f"  {message.time.astimezone(self.workbench.zone):%H:%M}" if message.time else ""
        cited = t("archive.cited_count", n=len(said.cited_by)) + "  " if said.cited_by else ""
        head = spread(
            Content.assemble(name, (when, "$muted"), (f"  {t('archive.hidden')}" * said.hidden, "$warning")),
            Content.assemble((cited, "$secondary"), (message.ref, "$muted")),
            width,
        )
        # Of a long message, show the part with the match.
        match = message.text.lower().find(self._input.value.strip().lower())
        start = match - width // 2 if match > width * 2 else 0
        lines = wrap(("… " if start else "") + self._text(said, start, start + _MOST_CHARACTERS), width, "  ")
        if len(lines) > _MOST_LINES or len(message.text) > start + _MOST_CHARACTERS:
            lines = [*lines[: _MOST_LINES - 1], prose(t("archive.more", n=len(message.text)), "$muted")]
        return [head, *lines]

    def _draw_memory(self, memory: Memory, width: int) -> list[Content]:
        waiting = Content.styled(f" ({t('archive.in_review')})" if memory.status == "review" else "", "$warning")
        lines = wrap(safe(memory.text if memory.is_claim else memory.label, line=True) + waiting, width - 2)
        return [("  " if number else mark(memory) + " ") + line for number, line in enumerate(lines)]


def _index_of(positions: NDArray[np.int32], position: int | None) -> int:
    """The newest for None, and the nearest for one that has been erased."""
    return len(positions) - 1 if position is None or not len(positions) else int(abs(positions - position).argmin())


def _near(positions: NDArray[np.int32], index: int, reach: int = _REACH) -> list[int]:
    near: list[int] = positions[max(0, index - reach) : index + reach].tolist()
    return near
