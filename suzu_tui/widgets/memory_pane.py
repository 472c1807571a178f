"""One memory in full: what it says, its quotes for and against, and its versions. Enter follows a row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual import on
from textual.content import Content

from suzu_engine.facade.memories import Detail
from suzu_engine.knowledge.memory import ASSISTANT, USER, Memory
from suzu_tui.calls import Calls
from suzu_tui.change_text import other_changes
from suzu_tui.formats import moment, speaker
from suzu_tui.locales import t
from suzu_tui.memory_text import in_context, labelled, mark, period, tags
from suzu_tui.text import safe, stack, wrap
from suzu_tui.widgets.rows import RowList

_NEWEST_VERSIONS = 30


class Row(NamedTuple):
    heading: str
    content: Content
    ref: str = ""
    """The message or memory that it leads to."""


class MemoryPane(Calls, RowList[Row]):
    def __init__(self, *, tab: str = "", id: str | None = None, classes: str | None = None) -> None:
        """`tab` is where another memory opens."""
        super().__init__(
            lambda row, width: wrap(row.content, width), heading=lambda r: r.heading, id=id, classes=classes
        )
        self._tab = tab
        self._linked: Sequence[Memory] = ()
        self.detail: Detail | None = None

    def show(self, detail: Detail | None, linked: Sequence[Memory] = ()) -> None:
        if (detail, linked) != (self.detail, self._linked):
            same = detail and self.detail and detail.memory.id == self.detail.memory.id
            self.detail, self._linked = detail, linked
            self.set_items(list(self._rows(detail)) if detail else [], index=self.index if same else 0)

    @property
    def source(self) -> str:
        """The first message that a row leads to."""
        return next((row.ref for row in self.items if row.ref.startswith("m")), "")

    @on(RowList.Selected)
    def _follow_row(self, event: RowList.Selected) -> None:
        event.stop()
        if ref := event.item.ref or self.source:
            self.workbench.go_to(ref, "" if ref.startswith("m") else self._tab)

    def _rows(self, detail: Detail) -> Iterator[Row]:
        memory, zone = detail.memory, self.workbench.zone
        yield Row("", stack(self._summary(memory)))
        if memory.span:
            yield Row("", Content.styled(f"→ {t('memory.conversation')}", "$primary"), f"m{memory.span[0]}")
        for stance in ("for", "against"):
            for quote in detail.quotes:
                if quote.evidence.stance == stance:
                    said = quote.message
                    who = safe(
                        f"{moment(said.time, zone)}  {speaker(self.workbench.settings.speaker(said))}",
                        "$primary",
                        line=True,
                    )
                    yield Row(
                        t(f"memory.quotes_{stance}"), stack([who, in_context(quote.evidence, said.text)]), said.ref
                    )
        for old in detail.replaces:
            yield Row(t("memory.replaces"), Content.assemble(labelled(old), (f"  {period(old)}", "$muted")), old.id)
        earlier = [None, *(version.memory for version in detail.versions)]
        for (change, version), before in list(zip(detail.versions, earlier, strict=False))[
            : -_NEWEST_VERSIONS - 1 : -1
        ]:
            who = Content.styled(f"{moment(change.time, zone)}  {t(f'memory.actor_{change.actor}')}", "$muted")
            lines = [who, labelled(version) if version else Content(t("memory.dropped"))]
            if version and before:
                lines += ["  " + line for line in other_changes(before, version)]
            elif version and version.status != "live":
                lines[1] += f" ({t(f'memory.{version.status}')})"
            yield Row(t("memory.history"), stack(lines))
        for other in self._linked:
            yield Row(t("memory.linked"), labelled(other), other.id)

    def _summary(self, memory: Memory) -> Iterator[Content]:
        settings = self.workbench.settings
        yield Content.assemble(
            mark(memory), " ", safe(memory.text if memory.is_claim else speaker(memory.label), "bold")
        )
        yield Content.styled(tags(memory), "$secondary")
        if not memory.is_claim and memory.title and memory.text:
            yield safe(memory.text)
        subject = {USER: settings.user_name, ASSISTANT: settings.memory_owner}.get(memory.subject, memory.subject)
        learned = memory.learned and memory.learned.astimezone(settings.zone).date()
        facts = [
            t("memory.about", name=speaker(subject)) if memory.is_claim else "",
            t("memory.aliases", names=", ".join(memory.aliases)) if memory.aliases else "",
            period(memory),
            t("memory.ongoing", day=memory.ongoing_until) if memory.ongoing_until else "",
            t("memory.learned", time=learned) if learned and memory.kind != "episode" else "",
        ]
        if any(facts):
            yield safe(" · ".join(filter(None, facts)), "$muted")
