"""The two lines at the top: the session and what is alive, then the tabs."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from suzu_tui.calls import Calls
from suzu_tui.formats import brief_count
from suzu_tui.locales import t
from suzu_tui.tabs import TABS
from suzu_tui.text import safe
from suzu_tui.widgets.bars import Bar, Part
from suzu_tui.widgets.sessions import lamp, title_of

if TYPE_CHECKING:
    from suzu_engine.facade.capture import Health
    from suzu_engine.facade.sessions import SessionStatus


class TitleBar(Calls, Bar):
    def describe(self, status: SessionStatus | None, health: Health | None) -> None:
        app, main = self.workbench, self.workbench.main
        left: list[Part] = [(Content.styled(" Suzu ", "bold $background on $accent"), main.action_help)]
        if status:
            left += [
                (Content.assemble(("  0 ", "$muted"), safe(title_of(status), "bold", line=True)), main.action_sessions),
                (
                    Content.assemble("  ", lamp(status.enabled, t("app.on" if status.enabled else "app.off"))),
                    main.action_switch,
                ),
            ]
        right: list[Part] = [
            (Content.styled(f"{t(word)}  ", "bold $secondary"), None)
            for word, shown in (("app.demo", app.demo), ("app.read_only", app.read_only))
            if shown
        ]
        if not app.settings.enabled:
            right.append((Content.styled(f"{t('sessions.master_off')}  ", "bold $warning"), main.action_master))
        if health and health.problems:
            right.append((Content.styled(f"✗ {t('app.capture_broken')} ", "bold $error"), partial(self._tell, health)))
        elif health and not app.demo:
            right.append(
                (
                    Content.assemble(
                        lamp(health.dsh_running, "DSH"), "  ", lamp(health.engine_running, t("app.engine")), " "
                    ),
                    None,
                )
            )
        self.show(left, right)

    def _tell(self, health: Health) -> None:
        self.notify("\n".join(health.problems), severity="error", markup=False)


class TabBar(Calls, Bar):
    def mark(self, current: str, status: SessionStatus | None) -> None:
        width = self.app.size.width
        gap = " " if width >= 100 else ""
        parts: list[Part] = []
        for number, name in enumerate(TABS, 1):
            waiting = status.review if status and name == "review" else 0
            label = Content.assemble((f" {gap}{number} ", "$muted"), t(f"app.{name}"))
            text = Content.assemble(label, (f" ({brief_count(waiting)})" if waiting else "", "$warning"), f" {gap}")
            if name == current:
                text = text.stylize("bold $background on $primary")
            parts.append((text, partial(self.workbench.main.open_tab, name)))
        # Only the current tab keeps its trailing space if the line would otherwise be cut.
        if sum(text.cell_length for text, _ in parts) >= width:
            parts = [
                (text if name == current else text.rstrip(), go) for name, (text, go) in zip(TABS, parts, strict=True)
            ]
        self.show(parts)
