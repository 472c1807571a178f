"""The queue: each claim beside its quote, and the messages that maintenance set aside."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content

from suzu_engine.custody.reports import Target
from suzu_engine.facade.memories import Detail, SetAside
from suzu_engine.knowledge.memory import Memory
from suzu_engine.maintenance.reports import Outcome
from suzu_engine.store.messages import Message
from suzu_tui.change_text import wording
from suzu_tui.formats import moment, speaker
from suzu_tui.keys import bind
from suzu_tui.locales import t, translated
from suzu_tui.memory_text import in_context, period, row, subject_of, tags
from suzu_tui.screens.forget import offer_erasure
from suzu_tui.tabs.memory_page import Listing, MemoryPage, memory_keys
from suzu_tui.tabs.pages import PagedTab
from suzu_tui.text import heading, prose, rule, safe, spread
from suzu_tui.widgets.text_pane import Block, TextPane

Item = Memory | SetAside

_NOT_FOUND = "Not found in the messages: "
_NEIGHBOUR = 240  # Characters shown of the messages on either side.
_QUOTES = 5


class Case(NamedTuple):
    item: Item | None
    detail: Detail | None
    around: dict[int, tuple[Message | None, Message | None]]
    """By a quoted message's position: the messages before and after it."""
    rival: Detail | None = None
    """What it would replace."""


class WaitingPage(MemoryPage[Item]):
    DEFAULT_CSS = """
    WaitingPage RowList.listed { width: 1fr; height: auto; min-height: 3; max-height: 40%; }
    WaitingPage Horizontal { height: 1fr; }
    WaitingPage TextPane { width: 1fr; }
    WaitingPage.-empty Horizontal { display: none; }
    WaitingPage.-empty RowList.listed { height: 1fr; max-height: 100%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("review.accept", "a", show=True),
        bind("review.retry", "t", show=True),
        bind("review.give_up", "r", show=True),
        bind("review.skip", "s", show=True),
        *memory_keys("reject", "correct", "merge", "undo"),
    ]

    def __init__(self, name: str, tab: PagedTab) -> None:
        super().__init__(name, tab)
        self._claim, self._quote = TextPane(classes="pane"), TextPane(classes="pane")
        self._case: Case | None = None

    def compose(self) -> ComposeResult:
        yield self.rows
        yield Horizontal(self._claim, self._quote)

    def read(self, session: str) -> Listing[Item]:
        memories = self.engine.memories
        return Listing([*memories.waiting(session), *memories.set_aside(session)], t("review.queue"))

    def key_of(self, item: Item) -> Hashable:
        return item.id if isinstance(item, Memory) else item.message.ref

    def draw(self, item: Item, width: int) -> Content:
        if isinstance(item, Memory):
            return row(item, Content.styled(t(f"review.{item.concern or 'held'}"), "$warning"), width)
        words = Content.assemble(("! ", "bold $warning"), safe(item.message.text, line=True))
        return spread(words, Content.styled(t("review.set_aside"), "$warning"), width)

    def clear(self) -> None:
        super().clear()
        self._present(Case(None, None, {}))

    def describe(self) -> None:
        session, item, memory = self.session, self.rows.current, self.current

        def read() -> Case:
            detail = self.detail_of(session, memory)
            quoted = [quote.message for quote in detail.quotes[-_QUOTES:]] if detail else []
            quoted += [item.message] if isinstance(item, SetAside) else []
            rival = self.detail_of(session, detail.replaces[0]) if detail and detail.replaces else None
            return Case(item, detail, {said.position: self._neighbours(session, said) for said in quoted}, rival)

        self.fetch("case", read, self._present)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("accept", "reject", "merge"):
            return bool(self.chosen)
        if action in ("retry", "give_up"):  # Of a mixed selection, `r` takes the claims.
            return bool(self._chosen_aside()) and not (action == "give_up" and self.chosen)
        if action in ("skip", "forget", "source"):
            return self.rows.current is not None
        return super().check_action(action, parameters)

    def action_accept(self) -> None:
        chosen = self.chosen
        work = partial(self.engine.memories.accept, self.session, [memory.id for memory in chosen])
        self.write(work, t("review.accepted", n=len(chosen)), chosen)

    def added(self, memory: Memory | None) -> None:
        """It is live at once, so it is shown among the rest."""
        if memory:
            self.workbench.tell(t("edit.added"))
            self.workbench.go_to(memory.id)

    def action_skip(self) -> None:
        self.rows.move_to((self.rows.index + 1) % len(self.rows.items))

    def action_give_up(self) -> None:
        aside = self._chosen_aside()
        work = partial(self.engine.maintenance.skip, self.session, [each.message.position for each in aside])
        self.write(work, t("review.given_up", n=len(aside)), aside)

    def action_retry(self) -> None:
        app, positions = self.workbench, [each.message.position for each in self._chosen_aside()]
        app.require_writable()

        def retried(outcome: Outcome) -> None:
            app.notify(t("review.retried", memories=outcome.memories, aside=outcome.set_aside))

        work = partial(self.engine.maintenance.retry, self.session, positions)
        start = partial(app.job, t("review.retry"), work, retried)
        app.confirm(t("review.retry"), [t("review.retry_note", n=len(positions))], t("review.retry"), start)

    def action_forget(self) -> None:
        refs = tuple(str(self.key_of(item)) for item in self.rows.chosen)
        offer_erasure(self.workbench, self.session, Target(refs=refs))

    def action_source(self) -> None:
        if isinstance(item := self.rows.current, SetAside):
            self.workbench.go_to(item.message.ref)
        else:
            super().action_source()

    def _chosen_aside(self) -> list[SetAside]:
        return [item for item in self.rows.chosen if isinstance(item, SetAside)]

    def _neighbours(self, session: str, said: Message) -> tuple[Message | None, Message | None]:
        positions = self.engine.transcript.positions(session, whole_library=True)
        place = int((positions == said.position).argmax())

        def at(index: int) -> Message | None:
            found = self.engine.transcript.read(session, positions[index : index + 1].tolist() if index >= 0 else ())
            return next((each for each in found if (each.session, each.thread) == (said.session, said.thread)), None)

        return at(place - 1), at(place + 1)

    def _present(self, case: Case) -> None:
        self.set_class(case.item is None, "-empty")
        if case == self._case:
            return
        self._case, item = case, case.item
        aside = isinstance(item, SetAside)
        self._claim.border_title = Content(t("review.set_aside_title" if aside else "review.claim"))
        self._quote.border_title = Content(t("review.message" if aside else "review.quote"))
        if isinstance(item, SetAside):
            reason = safe(translated("review", item.reason), "bold $warning")
            self._claim.show(reason, "", prose(t("review.set_aside_note"), "$muted"))
            self._quote.show(*self._among(case, item.message, safe(item.message.text)))
        else:
            self._claim.show(*(self._claim_blocks(case.detail) if case.detail else ()))
            self._quote.show(*(self._quote_blocks(case, case.detail) if case.detail else ()))

    def _claim_blocks(self, detail: Detail) -> Iterator[Block]:
        memory = detail.memory
        if detail.replaces:
            yield partial(wording, detail.replaces[0], memory)
            yield from (partial(wording, old, None) for old in detail.replaces[1:])
        else:
            yield safe(memory.text if memory.is_claim else memory.label, "bold")
        yield safe(tags(replace(memory, status="live")), "$secondary")
        yield safe(" · ".join(filter(None, (t("memory.about", name=subject_of(memory)), period(memory)))), "$muted")
        yield ""
        yield partial(rule, Content.styled(t("review.why"), "bold $warning"))
        if memory.note and memory.concern != "false_quote":
            yield safe(translated("review", memory.note))
        else:
            yield t(f"review.{memory.concern or 'held'}_why")
        if detail.replaces:
            yield Content.styled(t("review.would_replace"), "$muted")

    def _quote_blocks(self, case: Case, detail: Detail) -> Iterator[Block]:
        memory = detail.memory
        if memory.concern == "false_quote" and memory.note:
            yield Content.styled(f"✗ {t('review.not_found')}", "bold $error")
            yield safe(f"“{memory.note.removeprefix(_NOT_FOUND)}”")
            yield ""
        elif not detail.quotes:
            yield Content.styled(t("edit.no_source"), "$muted")
        for quote in reversed(detail.quotes[-_QUOTES:]):
            if quote.evidence.stance == "against":
                yield Content.styled(t("memory.quotes_against"), "bold $error")
            context = 60 if self.tab.has_class("-short") else 400
            yield from self._among(case, quote.message, in_context(quote.evidence, quote.message.text, context))
            yield ""
        if case.rival and case.rival.quotes:
            old = case.rival.quotes[-1]
            yield heading(t("review.rival"))
            yield from self._among(None, old.message, in_context(old.evidence, old.message.text))

    def _among(self, case: Case | None, said: Message, words: Content) -> Iterator[Block]:
        """On a short screen the message before gets one line, so that the quote stays in view."""
        before, after = case.around[said.position] if case else (None, None)

        def name(message: Message) -> str:
            return speaker(self.workbench.settings.speaker(message))

        def aside(message: Message) -> Content:
            return safe(f"{name(message)}: {message.text}", "$muted", line=True).truncate(_NEIGHBOUR, ellipsis=True)

        if before:
            line = aside(before)
            yield (lambda width: line.truncate(width, ellipsis=True)) if self.tab.has_class("-short") else line + "\n"
        yield safe(f"{name(said)}  {moment(said.time, self.workbench.zone)}", "bold $primary", line=True)
        yield words
        if after:
            yield Content.assemble("\n", aside(after))
