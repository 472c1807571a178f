"""How the whole is doing, in the same words for `suzu status` and the slash command."""

from typing import NamedTuple

from suzu_engine.engine import Engine
from suzu_engine.facade.capture import Health


class Overview(NamedTuple):
    data: str
    enabled: bool
    """The master switch."""
    capture: Health
    search: str


def overview(engine: Engine) -> Overview:
    enabled = engine.config.current().enabled
    return Overview(str(engine.store.folder.root), enabled, engine.capture.health(), engine.vectors.status().summary)


def overview_lines(state: Overview) -> list[str]:
    health = state.capture
    if not state.enabled:
        capture = "The master switch is off, so every session is paused. Run `suzu config set enabled true`."
    elif health.dsh_running:
        capture = "DSH and the engine are running." if health.engine_running else "DSH is running, without the engine."
    elif health.installed:
        capture = "DSH is not running with Suzu in it."
    else:
        capture = "Suzu is not installed in DSH, so no chat is captured live. Run `suzu install`."
    return [capture, state.search, *(f"! {problem}" for problem in health.problems)]
