"""What the model would get for a search, and what it really got lately."""

import re
from contextlib import suppress
from functools import partial
from typing import ClassVar, NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Input

from suzu_engine.errors import SuzuError
from suzu_engine.knowledge.memory import Memory
from suzu_engine.models.encoder import uses_service
from suzu_engine.recall.results import Hit, Recalled, Result
from suzu_tui import formats
from suzu_tui.charts import meter
from suzu_tui.keys import bind
from suzu_tui.locales import has, t
from suzu_tui.memory_text import mark, standing
from suzu_tui.tabs.base import Tab
from suzu_tui.text import highlighted, labelled, prose, safe, spread, wrap
from suzu_tui.widgets.inputs import SearchInput
from suzu_tui.widgets.rows import RowList
from suzu_tui.widgets.text_pane import Block, TextPane

_PAUSE_SECONDS = 0.4
_STATUS = {"matched": ("✓", "$success"), "ambiguous": ("?", "$warning"), "not_found": ("✗", "$muted")}


class Answer(NamedTuple):
    query: str
    result: Result
    words: list[str]
    """The query's, to pick out in the hits."""
    memories: dict[str, Memory]
    """Those among the hits, as they stand now."""


class Recalls(NamedTuple):
    typed: Answer | None
    recent: list[tuple[Recalled, Answer]]


class RecallTab(Tab[Recalls]):
    DEFAULT_CSS = """
    RecallTab #lists, RecallTab #details { width: 1fr; height: 1fr; }
    RecallTab.-narrow #lists { height: 3fr; }
    RecallTab.-narrow #details { height: 2fr; }
    RecallTab #recent { height: auto; max-height: 30%; min-height: 3; }
    RecallTab #why { height: 7; }
    RecallTab.-narrow #why { display: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("recall.search", "/", show=True),
        bind("recall.conversation", "o", show=True),
        bind("recall.memory", "m", show=True),
        bind("recall.copy", "y", show=True),
        bind("recall.clear", "escape", show=True),
    ]
    POLLS = True  # A search goes by words alone until the encoder has loaded.

    def compose(self) -> ComposeResult:
        self._query = ""
        self._answer: Answer | None = None
        self.hits: RowList[Hit] = RowList(
            self._draw_hit,
            key=lambda hit: hit.ref,
            heading=lambda hit: t(f"recall.kind_{hit.kind}"),
            id="hits",
            classes="pane main",
        )
        self.recent: RowList[tuple[Recalled, Answer]] = RowList(
            self._draw_recalled, key=lambda pair: (pair[0].time, pair[0].query), id="recent", classes="pane"
        )
        self.recent.border_title = Content(t("recall.recent"))
        self.recent.display = False
        self._why, self._text = TextPane(id="why", classes="pane"), TextPane(id="text", classes="pane")
        self._why.border_title, self._why.can_focus = Content(t("recall.why")), False
        self._input = SearchInput(self.hits, t("recall.search_hint"))
        yield self._input
        with Container(classes="split"):
            yield Vertical(self.recent, self.hits, id="lists")
            yield Vertical(self._why, self._text, id="details")

    @property
    def _remote(self) -> bool:
        return uses_service(self.workbench.settings.embedding)

    def session_changed(self) -> None:
        self._answer = None
        session = self.session
        if not self._remote:
            self.fetch("warm", lambda: self.engine.recall.warm(session), failed=lambda _: None)  # A search will say.

    def load(self, session: str) -> Recalls:
        if query := self._query:
            last = self.data.typed if self.data else None
            # With a remote encoder, every change of a file would cost a request.
            if self._remote and last and last.query == query and self.edition == self.edition_of(session):
                return Recalls(self._answer_to(session, query, last.result), [])
            return Recalls(self._answer_to(session, query, self.engine.recall.search(session, query)), [])
        recent = self.engine.recall.recent(session)
        return Recalls(None, [(each, self._answer_to(session, each.query, each.result)) for each in recent])

    def _answer_to(self, session: str, query: str, result: Result) -> Answer:
        from suzu_engine.text.tokens import words

        memories = {}
        for hit in result.hits:
            if hit.kind == "memory":
                with suppress(SuzuError):  # Merged into another since.
                    memories[hit.ref] = self.engine.memories.get(session, hit.ref)
        return Answer(query, result, [part for word in words(query) for part in (word.text, *word.pieces)], memories)

    def show(self, data: Recalls) -> None:
        if self.recent.has_focus and not data.recent:
            self.screen.set_focus(self.hits)
        self.recent.display = bool(data.recent)
        # On the newest, stay with the newest: it is what was recalled for the last reply.
        self.recent.set_items(data.recent, index=None if self.recent.index else 0)
        self._show_answer()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        hit = self.hits.current
        allowed = {
            "conversation": hit is not None and hit.position is not None,
            "memory": hit is not None and hit.kind == "memory",
            "copy": self._answer is not None,
            "clear": bool(self._query),
        }
        return allowed.get(action, True)

    def action_search(self) -> None:
        self.screen.set_focus(self._input)
        self._input.select_all()

    def action_clear(self) -> None:
        self._input.value = ""

    def action_copy(self) -> None:
        if self._answer:
            self.workbench.copy(self._answer.result.text)

    @on(RowList.Selected, "#hits")
    def action_conversation(self) -> None:
        if hit := self.hits.current:
            self.workbench.go_to(hit.ref if hit.position is None else f"m{hit.position}")

    def action_memory(self) -> None:
        if hit := self.hits.current:
            self.workbench.go_to(hit.ref)

    def on_key(self, event: events.Key) -> None:
        """A Chinese character is no command, so it begins a search."""
        if event.character and event.character.isalpha() and not event.character.isascii():
            self.screen.set_focus(self._input)
            self._input.value = event.character
            self._input.action_end()

    @on(Input.Changed)
    def _typed(self) -> None:
        """Each search is a request to a remote encoder, if there is one, so that waits for a pause in the typing."""
        search = partial(self._search, self._input.value)
        if self._remote:
            self.set_timer(_PAUSE_SECONDS, search)
        else:
            search()

    def _search(self, typed: str) -> None:
        if typed == self._input.value and typed.strip() != self._query:
            self._query = typed.strip()
            self.reload()
            self.set_timer(_PAUSE_SECONDS, self._say_if_slow)

    def _say_if_slow(self) -> None:
        """The first search may have an index to build."""
        if self._query and not (self.data and self.data.typed):
            self.hits.border_subtitle = Content(t("recall.searching"))

    @on(RowList.Selected, "#recent")
    def _open_recalled(self) -> None:
        self.screen.set_focus(self.hits)

    @on(RowList.Highlighted, "#recent")
    def _show_answer(self) -> None:
        typed = self.data.typed if self.data else None
        before, answer = self._answer, typed or (self.recent.current[1] if self.recent.current else None)
        self._answer = answer
        same = before is not None and answer is not None and before.query == answer.query
        self.hits.empty = prose(t("recall.nothing" if answer else "recall.start"), "$muted")
        self.hits.set_items(answer.result.hits if answer else (), index=None if same else 0)
        self.hits.border_title = Content(t("recall.hits"))
        self.hits.border_subtitle = answer and _status(answer.result)
        self._text.border_title = Content(t("recall.got" if answer and not typed else "recall.would_get"))
        budget = self.workbench.settings.recall_maximum_characters
        self._text.border_subtitle = answer and Content(t("recall.used", n=len(answer.result.text), budget=budget))
        self._show_hit()

    @on(RowList.Highlighted, "#hits")
    def _show_hit(self) -> None:
        hit, answer = self.hits.current, self._answer
        self._why.show(*(_reason(reason) for reason in (hit.why if hit else ())))
        lines = answer.result.text.split("\n") if answer else []
        own = _line_of(hit, lines) if hit else None
        self._text.show(
            *(safe(line, "bold on $cursor-blurred" if number == own else "") for number, line in enumerate(lines))
        )
        if own is not None and (self.hits.index or own > 2):
            self._text.jump(max(0, own - 1))
        self.refresh_bindings()

    def _draw_hit(self, hit: Hit, width: int) -> list[Content]:
        best = max(each.score for each in self.hits.items if each.kind == hit.kind) or 1
        when = f"{hit.time.astimezone(self.workbench.zone):%Y-%m-%d}" if hit.time else ""
        memory = self._answer.memories.get(hit.ref) if self._answer else None
        source = Content.assemble(
            meter(max(0, hit.score / best), 5),
            " ",
            safe(" ".join(filter(None, (when, formats.speaker(hit.speaker)))), "$muted", line=True),
            (f" {standing(memory)}" if memory else "", "bold $warning"),
        )
        why = Content.styled(" · ".join(_reason_name(reason) for reason in hit.why), "$secondary")
        words = self._answer.words if self._answer else []
        text = highlighted(safe(hit.text, line=True), words)
        lines = wrap(mark(memory) + " " + text if memory else text, width)
        room = 1 if self.has_class("-short") else 3
        first = next((number for number, line in enumerate(lines) if line.spans), 0)
        first = max(0, min(first, len(lines) - room))
        return [spread(source, why.truncate(width * 2 // 3, ellipsis=True), width), *lines[first : first + room]]

    def _draw_recalled(self, pair: tuple[Recalled, Answer], width: int) -> Content:
        recalled = pair[0]
        when = Content.styled(formats.moment(recalled.time, self.workbench.zone)[5:] + "  ", "$muted")
        return spread(when + safe(recalled.query, line=True), _status(recalled.result), width)


def _status(result: Result) -> Content:
    glyph, style = _STATUS[result.status]
    return Content.styled(f"{glyph} {t(f'recall.{result.status}', n=len(result.hits))}", style)


def _reason_name(reason: str) -> str:
    return t(f"recall.by_{reason}") if has(f"recall.by_{reason}") else reason


def _reason(reason: str) -> Block:
    more = t(f"recall.by_{reason}.more") if has(f"recall.by_{reason}.more") else ""
    return labelled(_reason_name(reason), more, 9, "bold $secondary")


def _line_of(hit: Hit, lines: list[str]) -> int | None:
    """Where a hit is in the text that the model reads."""
    opening, named = hit.text.strip().partition("\n")[0][:40], re.compile(rf"\b{re.escape(hit.ref)}\b")
    by_text = (number for number, line in enumerate(lines) if opening and opening in line)
    return next(by_text, next((number for number, line in enumerate(lines) if named.search(line)), None))
