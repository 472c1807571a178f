"""A tab of several pages, between which Left and Right move. Only the page in view is loaded."""

from collections.abc import Hashable
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widget import Widget

from suzu_tui.calls import Calls
from suzu_tui.keys import bind
from suzu_tui.locales import t
from suzu_tui.tabs.base import Tab
from suzu_tui.widgets.bars import Bar, Part

D = TypeVar("D")


def loading() -> Content:
    return Content.styled(t("app.loading"), "$muted")


class Page(Calls, Widget, Generic[D]):
    """`load` and `show` are as a tab's. Its title is the string `<tab>.<page>`."""

    DEFAULT_CSS = "Page { height: 1fr; }"

    def __init__(self, name: str, tab: "PagedTab") -> None:
        super().__init__(name=name)
        self.tab = tab
        self.data: D | None = None

    @property
    def session(self) -> str:
        return self.tab.session

    def scope(self) -> Hashable:
        return self.session

    def load(self, session: str) -> D:
        raise NotImplementedError

    def show(self, data: D) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        """Show nothing of what was loaded before."""

    @property
    def unsaved(self) -> bool:
        return False


class PagedTab(Tab[tuple[Page[Any], Any]]):
    page: Page[Any]
    PAGES: ClassVar[dict[str, type[Page[Any]]]]
    DEFAULT_CSS = "PagedTab > Bar { padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("pages.next", "right,l", "turn(1)"),
        bind("pages.previous", "left,h", "turn(-1)"),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._bar = Bar()
        self.pages = {key: kind(key, self) for key, kind in self.PAGES.items()}
        self.page = next(iter(self.pages.values()))

    def compose(self) -> ComposeResult:
        yield self._bar
        for page in self.pages.values():
            page.display = page is self.page
            yield page

    def load(self, session: str) -> tuple[Page[Any], Any]:
        page = self.page
        return page, page.load(session)

    def show(self, data: tuple[Page[Any], Any]) -> None:
        page, loaded = data
        page.data = loaded
        page.show(loaded)
        self.draw_bar()

    def session_changed(self) -> None:
        for page in self.pages.values():
            page.data = None
            page.clear()

    def erased(self) -> None:
        for page in self.pages.values():
            if page is not self.page:
                page.data = None
                page.clear()

    def action_turn(self, step: int) -> None:
        names = list(self.pages)
        self.action_page(names[(names.index(self.page.name or "") + step) % len(names)])

    def action_page(self, name: str) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        self.page.display = False
        self.page = self.pages[name]
        self.page.display = True
        self.draw_bar()
        self.take_focus()
        self.reload()

    def draw_bar(self) -> None:
        parts: list[Part] = []
        for name, page in self.pages.items():
            title = Content.styled(
                t(f"{self.name}.{name}"), "bold underline $primary" if page is self.page else "$muted"
            )
            sign, draft = "▸" if page is self.page else " ", "*" if page.unsaved else " "
            text = Content.assemble((sign, "$primary"), title, (draft, "$warning"))
            parts.append((text, partial(self.action_page, name)))
        self._bar.show(parts, [(Content.styled("←→", "bold $accent"), partial(self.action_turn, 1))])
