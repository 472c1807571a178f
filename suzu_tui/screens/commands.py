"""The command palette and help, both made from the key bindings that are in reach."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.dom import DOMNode

from suzu_tui.keys import bindings_of, key_names, long_label
from suzu_tui.locales import t
from suzu_tui.screens.dialogs import Reader
from suzu_tui.screens.picker import Option, Picker
from suzu_tui.text import heading, labelled, prose
from suzu_tui.widgets.sessions import title_of
from suzu_tui.widgets.text_pane import Block

if TYPE_CHECKING:
    from suzu_tui.screens.main import MainScreen

_KEY_COLUMN = 18
_NOT_COMMANDS = ("app.palette", "app.quit_now", "app.interrupt")
_MOVES = ("up", "down", "left", "right", "page")


def _in_reach(screen: MainScreen) -> Iterator[tuple[DOMNode, Binding]]:
    """From the focused widget outwards."""
    for node in (screen.focused or screen.tab or screen).ancestors_with_self:
        for binding in bindings_of(type(node)):
            if node.check_action(binding.action.partition("(")[0], ()):
                yield node, binding


def _area(binding: Binding) -> str:
    return binding.description.partition(".")[0]


def palette(screen: MainScreen) -> Picker:
    app = screen.workbench
    options: dict[str, Option] = {}
    for node, binding in _in_reach(screen):
        if _area(binding) != "list" and binding.id not in _NOT_COMMANDS and not binding.key.startswith(_MOVES):
            option = _option(screen, binding, partial(app.run_action, binding.action, node))
            options.setdefault(option.label, option)
    for name, kind in list(screen.stage.kinds.items()):
        for binding in bindings_of(kind):
            if binding.id in kind.ANYWHERE and long_label(binding) not in options:
                run = partial(screen.open_tab, name, action=binding.action)
                options[long_label(binding)] = _option(screen, binding, run)._replace(note=t(f"app.{name}"))
    sessions = [
        Option(partial(screen.open_session, status.id), t("sessions.go_to", title=title_of(status)), also=status.id)
        for status in (screen.profile.sessions if screen.profile else ())
    ]
    return Picker(t("app.palette"), [*options.values(), *sessions])


def _option(screen: MainScreen, binding: Binding, run: object) -> Option:
    keys = key_names(binding, screen.workbench.settings.keymap)
    # The id is English, so a command can be found without switching the input method.
    return Option(run, long_label(binding), keys[0] if keys else "", binding.description.replace("_", " "))


def help_screen(screen: MainScreen) -> Reader:
    in_sessions = screen.sessions.has_focus_within or screen.tab is None
    subject = "sessions" if in_sessions else screen.tab_name
    groups: dict[str, dict[str, Block]] = {"here": {}, "list": {}, "app": {}}
    for _, binding in _in_reach(screen):
        keys = " ".join(key_names(binding, screen.workbench.settings.keymap))
        if keys:
            line = labelled(keys, long_label(binding), _KEY_COLUMN, "bold $accent")
            groups.get(_area(binding), groups["here"]).setdefault(binding.description, line)
    blocks: list[Block] = [prose(t(f"{subject}.help"))]
    for name, lines in groups.items():
        if lines:
            blocks += ["", heading(t(f"app.keys_{name}")), *lines.values()]
    blocks += ["", prose(t("app.more_keys"), "$muted")]
    return Reader(t("app.help_on", subject=t(f"app.{subject}")), blocks)
