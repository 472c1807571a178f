"""The profile's lists of memories: about the user, cards, and tiers."""

from collections import Counter
from functools import partial
from typing import Any, ClassVar, NamedTuple, cast

from textual.binding import BindingType
from textual.content import Content

from suzu_engine.errors import Conflict
from suzu_engine.knowledge.memory import CATEGORIES, USER, Memory
from suzu_engine.knowledge.profile import CARDS, Cards, category_of, part_of
from suzu_engine.knowledge.tiers import Warmth, has_tier
from suzu_engine.text.display import one_line
from suzu_tui.charts import meter
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.memory_text import period, row
from suzu_tui.screens.form import Entry, Form
from suzu_tui.screens.memory_form import text_entry
from suzu_tui.tabs.memory_page import Listing, MemoryPage, memory_keys

_ORDER = {category: place for place, category in enumerate((*CATEGORIES, None))}
_METER = 8


class AboutPage(MemoryPage[Memory]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *memory_keys("correct", "new", "pin", "reject", "undo"),
        bind("profile.former", "f", show=True),
    ]
    _with_former = True

    def read(self, session: str) -> Listing[Memory]:
        about = [
            memory
            for memory in self.engine.memories.find(session, kind="state")
            if (memory.subject, memory.world) == (USER, "real") and memory.section in (None, "preference")
            if memory.phase != "corrected" and (memory.is_current or self._with_former)
        ]
        about.sort(key=lambda memory: (memory.basis == "observed", _ORDER[memory.category], not memory.is_current))
        count = Counter(_standing(memory) if memory.is_current else "former" for memory in about)
        counts = (t(f"profile.n_{name}", n=count[name]) for name in ("confirmed", "observed", "former") if count[name])
        return Listing(about, " · ".join(counts))

    def heading(self, item: Memory) -> str:
        category = t(f"memory.{item.category or 'state'}").capitalize()
        return t("profile.observed_heading", category=category) if item.basis == "observed" else category

    def draw(self, item: Memory, width: int) -> Content:
        phase = "" if item.phase == "current" else t(f"memory.{item.phase}")
        dates = period(item) if width > (84 if phase else 70) else ""
        return row(item, Content.styled("  ".join(filter(None, (phase, dates))), "$muted"), width)

    def action_former(self) -> None:
        self._with_former = not self._with_former
        self.tab.reload()


def _standing(memory: Memory) -> str:
    return "observed" if memory.basis == "observed" else "confirmed"


class Filed(NamedTuple):
    memory: Memory
    heading: str


class CardsPage(MemoryPage[Filed]):
    BINDINGS: ClassVar[list[BindingType]] = memory_keys("correct", "new", "reject", "undo", "source")

    def read(self, session: str) -> Listing[Filed]:
        profile, states = self.engine.companion.profile(session), self.engine.memories.find(session, kind="state")
        seen = [Filed(card.memory, t(f"profile.{part}")) for part in CARDS for card in profile.parts[part]]
        in_view = {filed.memory.id for filed in seen}
        for part in filter(profile.beyond.get, CARDS):
            heading = t("profile.beyond", part=t(f"profile.{part}"), n=profile.beyond[part])
            seen += [Filed(each, heading) for each in states if part_of(each) == part and each.id not in in_view]
        return Listing(seen, t("profile.cards_caption", n=self.engine.config.current().max_items_per_section))

    def memory_of(self, item: Filed) -> Memory:
        return item.memory

    def heading(self, item: Filed) -> str:
        return item.heading

    def draw(self, item: Filed, width: int) -> Content:
        return row(item.memory, Content.styled(one_line(category_of(item.memory), 30), "$muted"), width)

    def action_new(self) -> None:
        self.workbench.require_writable()
        part = part_of(self.current) if self.current else None
        parts = Entry("part", t("edit.field_kind"), part, "choice", {name: t(f"profile.{name}") for name in CARDS})
        entries = [text_entry(""), parts, Entry("category", t("profile.label"), hint=t("profile.label_hint"))]
        add = partial(self.engine.companion.set_card, self.session)
        self.app.push_screen(Form(t("profile.new_card"), entries, lambda values: add(**values)), self.added)

    def action_correct(self) -> None:
        self.workbench.require_writable()
        session, card = self.session, self.current
        if card is None:
            return
        base = card

        def save(values: dict[str, Any]) -> None:
            nonlocal base
            seen, base = base, self.engine.memories.get(session, card.id)
            if seen.text != base.text:
                raise Conflict(t("edit.clash", text=one_line(base.text, 120)))
            part = cast(Cards, part_of(card))
            self.engine.companion.set_card(session, part, card_id=card.id, **values)

        entries = [text_entry(card.text), Entry("category", t("profile.label"), category_of(card))]
        self.app.push_screen(Form(t("profile.edit_card"), entries, save), self.saved)


class TiersPage(MemoryPage[Warmth]):
    BINDINGS: ClassVar[list[BindingType]] = memory_keys("pin", "ongoing", "recall_only", "correct", "undo")

    def read(self, session: str) -> Listing[Warmth]:
        report = self.engine.companion.tiers(session)
        warm = {each.memory.id for each in (*report.pinned, *report.hot)}
        rest = [memory for memory in self.engine.memories.find(session) if has_tier(memory) and memory.id not in warm]
        cold = [Warmth(memory, "cold", "cold") for memory in sorted(rest, key=lambda memory: not memory.recall_only)]
        caption = t("profile.tiers_caption", pinned=len(report.pinned), hot=len(report.hot), cold=len(cold))
        return Listing([*report.pinned, *report.hot, *cold], caption)

    def memory_of(self, item: Warmth) -> Memory:
        return item.memory

    def heading(self, item: Warmth) -> str:
        return t("profile.tier_recall_only" if item.memory.recall_only else f"profile.tier_{item.tier}")

    def draw(self, item: Warmth, width: int) -> Content:
        until = item.memory.ongoing_until
        note = Content.styled(t("profile.until", day=until) + " " if until else "", "$accent")
        if item.tier == "hot":
            facts = t(f"profile.stage_{item.stage}")
            facts += " · " + t("profile.mentions", n=item.mentions) if width > 84 else ""
            note += Content.assemble(
                ("" if until else f"{facts} ", "$muted"),
                meter(min(item.heat, 1), _METER, "$warning"),
                f" {item.heat:.2f}",
            )
        return row(item.memory, note, width)
