"""What can be done to a memory wherever it is shown, in a list or in the graph, and under the same keys."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.binding import BindingType
from textual.content import Content

from suzu_engine.custody.reports import Target
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.memory import ASSISTANT, USER, Memory
from suzu_engine.text.display import one_line
from suzu_tui.calls import Calls
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.memory_text import labelled
from suzu_tui.screens.forget import offer_erasure
from suzu_tui.screens.form import Entry, Form
from suzu_tui.screens.memory_form import correction_form
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.text import prose
from suzu_tui.widgets.text_pane import Block

PREVIEWED = 12
_OFFERED = 200
KEYS = {"correct": "e", "merge": "m", "split": "S", "undo": "z,u", "forget": "d", "source": "o", "copy": "y"}


def edit_bindings(keys: dict[str, str], *shown: str) -> list[BindingType]:
    """Those named are in the key bar, in that order."""
    return [bind(f"edit.{name}", keys[name], show=name in shown) for name in dict.fromkeys((*shown, *keys))]


class MemoryActions(Calls):
    """Mixed into a tab or page, which says what is under its cursor and gives `action_source`."""

    @property
    def _session(self) -> str:
        return str(self.scope())

    @property
    def current(self) -> Memory | None:
        raise NotImplementedError

    @property
    def chosen(self) -> list[Memory]:
        """What a key acts on."""
        return [self.current] if self.current else []

    def write(self, work: Callable[[], object], said: str) -> None:
        self.act(work, lambda _: self.workbench.tell(said))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        memory = self.current
        if action in ("correct", "forget", "source", "copy"):
            return memory is not None
        if action == "merge":
            return can_go(memory)
        if action == "split":
            return bool(memory and memory.status == "live" and memory.kind == "entity")
        return True

    def action_correct(self) -> None:
        self.workbench.require_writable()
        if memory := self.current:
            form = correction_form(self.engine, self._session, self.workbench.now(), memory)
            self.workbench.push_screen(form, self.saved)

    def saved(self, changed: object) -> None:
        if changed:
            self.workbench.tell(t("edit.saved"))

    def action_merge(self) -> None:
        """The chosen go into one that is then picked: one of themselves, or another."""
        self.workbench.require_writable()
        session, chosen, engine = self._session, self.chosen, self.engine
        first, ids = chosen[0], {memory.id for memory in chosen}

        def search(typed: str) -> list[Option]:
            found = engine.memories.find(session, typed, kind=None if first.is_claim else first.kind)
            if not typed and first.is_claim:
                found = [*engine.recall.related(session, first.text, PREVIEWED), *found]
            others = (other for other in found if other.id not in ids and other.is_claim == first.is_claim)
            own = [memory for memory in chosen if len(chosen) > 1 and memory.status == "live" and not typed]
            offered = list({memory.id: memory for memory in (*own, *others)}.values())[:_OFFERED]
            return [Option(memory, labelled(memory).plain, t(f"memory.{memory.kind}")) for memory in offered]

        def confirm(keep: Memory | None) -> None:
            if keep:
                others = [memory for memory in chosen if memory.id != keep.id]
                work = partial(engine.memories.merge, session, keep.id, [memory.id for memory in others])
                preview: list[Block] = [Content.styled(t("edit.stays"), "bold $secondary"), labelled(keep), ""]
                preview += [Content.styled(t("edit.goes"), "bold $secondary"), *some(others)]
                preview += ["", prose(t("edit.merge_effect"), "$muted")]
                merge = partial(self.merge, work, keep)
                self.workbench.confirm(t("edit.merge"), preview, t("edit.merge"), merge)

        self.workbench.push_screen(Picker(t("edit.merge_into", name=one_line(first.label, 24)), search), confirm)

    def merge(self, work: Callable[[], object], keep: Memory) -> None:
        self.write(work, t("edit.merged"))

    def action_split(self) -> None:
        self.workbench.require_writable()
        if entity := self.current:
            split = partial(self.engine.memories.split, self._session, entity.id)
            entry = Entry("name", t("edit.field_title"), next(iter(entity.aliases), ""))
            note = t("edit.split_note", names=", ".join(entity.aliases).replace("`", "'") or "—")
            form = Form(t("edit.split"), [entry], lambda values: split(values["name"]), note=note)
            self.workbench.push_screen(form, lambda done: self.workbench.tell(t("edit.split_done")) if done else None)

    def action_forget(self) -> None:
        offer_erasure(self.workbench, self._session, Target(refs=tuple(memory.id for memory in self.chosen)))

    def restored(self, memory_id: str) -> None:
        """An undo has put this memory back."""

    def action_undo(self) -> None:
        self.workbench.require_writable()
        session = self._session

        def undone(change: Change) -> None:
            self.workbench.tell(t("edit.undone", n=change.number))
            self.restored(next((memory.id for memory in change.put), ""))

        self.act(lambda: self.engine.memories.undo(session), undone)

    def action_copy(self) -> None:
        self.workbench.copy("\n".join(memory.text if memory.is_claim else memory.label for memory in self.chosen))


def can_go(memory: Memory | None) -> bool:
    """Whether it may be rejected, or merged into another."""
    return bool(memory and memory.status != "rejected" and memory.id not in (USER, ASSISTANT))


def some(memories: Sequence[Memory]) -> list[Block]:
    more = len(memories) - PREVIEWED
    return [*map(labelled, memories[:PREVIEWED]), *[t("edit.and_more", n=more)] * (more > 0)]
