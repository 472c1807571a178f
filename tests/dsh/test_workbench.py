"""The workbench, open beside the real DSH."""

from tests.dsh.model import Say
from tests.workbench.driver import workbench


async def test_a_chat_is_listed_switched_on_followed_and_its_recalls_shown(dsh):
    async with workbench(dsh.engine) as ui:
        await ui.see("There are no sessions here yet", "● DSH  ● engine")
        dsh.say("chat", "我的猫叫糍粑", "好可爱的名字。")
        await ui.see("我的猫叫糍粑", "Memory is off for this chat")
        assert not dsh.engine.store.sessions()

        await ui.press("space", "6")
        await ui.see("好可爱的名字。")
        dsh.say("chat", "My sister lives in Leeds", "Noted.")
        await ui.see("My sister lives in Leeds", "4 / 4")

        await ui.press("2")
        dsh.call("chat", "Where does she live?", "suzu_memory_search", query="sister")
        await ui.see("What the model got", "My sister lives in Leeds")


async def test_compact_now_reaches_dsh(dsh):
    dsh.engine.config.set({"automaticMaintenance": False})
    dsh.engine.sessions.enable("long")
    dsh.model.aside = lambda request: Say("A short note.")
    dsh.say("long", "and so on, " * 400)
    async with workbench(dsh.engine) as ui:
        ui.app.main.open_session("long")
        await ui.press("5", "left", "left", "m", "y")
        await ui.see("Compacted")
    assert "compaction engine" in dsh.model.asides[-1].text
