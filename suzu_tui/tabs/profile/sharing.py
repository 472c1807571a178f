"""The same companion in another chat: attaching to its library, and detaching."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from suzu_engine.errors import SuzuError
from suzu_engine.facade.companion import Moved
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.screens.forget import name_of
from suzu_tui.screens.form import Entry, Form
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.tabs.pages import Page, PagedTab
from suzu_tui.text import heading, prose, safe
from suzu_tui.widgets.sessions import title_of
from suzu_tui.widgets.text_pane import Block, TextPane


class Shared(NamedTuple):
    attached: bool
    others: list[str]
    """The library's owner first."""


class SharingPage(Page[Shared]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("profile.attach", "a", show=True),
        bind("profile.detach", "d", show=True),
    ]

    def __init__(self, name: str, tab: PagedTab) -> None:
        super().__init__(name, tab)
        self._pane = TextPane(classes="pane main")
        self._pane.border_title = Content(t("profile.library"))

    def compose(self) -> ComposeResult:
        yield self._pane

    def load(self, session: str) -> Shared:
        return Shared(bool(self.engine.sessions.get(session).library), self.engine.companion.attached(session))

    def show(self, data: Shared) -> None:
        self._pane.show(*self._blocks(data))

    def clear(self) -> None:
        self._pane.show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.data and (self.data.attached if action == "detach" else not any(self.data)))

    def action_attach(self) -> None:
        app, session = self.workbench, self.session
        app.require_writable()
        known = app.main.profile.sessions if app.main.profile else ()
        others = [status for status in known if status.stored and status.id != session]
        if not others:
            raise SuzuError(t("profile.no_other"))

        def chosen(to: str | None) -> None:
            if to:
                work = partial(self.engine.companion.attach, session, to)
                start = partial(app.job, t("profile.attach"), work, partial(self._moved, "attached"))
                note = safe(t("profile.attach_note", this=name_of(app, session), other=name_of(app, to)))
                app.confirm(t("profile.attach"), [note], t("profile.attach"), start)

        options = [Option(each.id, title_of(each), t("forget.memories", n=each.memories), each.id) for each in others]
        app.push_screen(Picker(t("profile.attach.help"), options), chosen)

    def action_detach(self) -> None:
        app, session = self.workbench, self.session
        app.require_writable()

        def chosen(values: dict[str, Any] | None) -> None:
            if values:
                work = partial(self.engine.companion.detach, session, leave_copy=values["copy"])
                app.job(t("profile.detach"), work, partial(self._moved, "detached"))

        choices = {False: t("profile.take_along"), True: t("profile.leave_copy")}
        entry = Entry("copy", t("profile.the_others"), False, "choice", choices)
        form = Form(t("profile.detach"), [entry], action=t("profile.detach"), note=t("profile.detach_note"))
        app.push_screen(form, chosen)

    def _moved(self, said: str, moved: Moved) -> None:
        self.workbench.tell(t(f"profile.{said}", messages=moved.messages, memories=moved.memories))

    def _blocks(self, shared: Shared) -> Iterator[Block]:
        state = "guest" if shared.attached else "host" if shared.others else "alone"
        yield from (Content.styled(t(f"profile.{state}"), "bold"), "", prose(t(f"profile.{state}_note")))
        if shared.others:
            yield from ("", heading(t("profile.shared_with")))
            yield from (safe(f"• {name_of(self.workbench, other)}", line=True) for other in shared.others)
