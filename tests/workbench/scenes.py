"""Each tab showing the sample profile, for the snapshots and the README's pictures."""

from contextlib import contextmanager

from suzu_tui.demo import MORNING_AFTER, open_demo

SESSIONS = {"en": "evenings", "zh": "xiaoling"}
# Keys; a dict is text to enter, by language.
SCENES = {
    "overview": ["1"],
    "recall": ["2", "/", {"en": "When is the Harbour Half?", "zh": "外婆的生日是哪天"}, "enter"],
    "graph": ["3"],
    "review": ["4", "j", "j", "j"],
    "profile": ["5"],
    "archive": ["6", "/", {"en": "Theo", "zh": "搬"}, "enter"],
    "settings": ["7"],
}


@contextmanager
def sample():
    """With the clock stopped, and no encoder that this machine may happen to have."""
    with open_demo() as engine:
        engine.store.clock = lambda: MORNING_AFTER
        engine.config.set({"embedding.localModel": "off"})
        yield engine


async def play(ui, tab, lang):
    ui.app.main.open_session(SESSIONS[lang])
    for step in SCENES[tab]:
        await (ui.paste(step[lang]) if isinstance(step, dict) else ui.press(step))
