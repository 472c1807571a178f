from suzu_engine.store.fields import fields_of
from suzu_engine.store.settings import Settings
from tests.embeddings_mock import embeddings_service
from tests.support import chat
from tests.workbench.driver import workbench


async def find(ui, key):
    await ui.press("/", "escape", "/")
    await ui.paste(key)
    await ui.press("enter", "g")


async def put(ui, key, text):
    await find(ui, key)
    await ui.press("enter")
    await ui.paste(text)
    await ui.press("enter")


async def test_every_setting_is_listed(engine):
    async with workbench(engine, "7") as ui:
        assert {field.key for field in ui.tab.form.rows.items} == {
            *fields_of(Settings),
            "embedding.apiKey",
            "analysisApiKey",
        }


async def test_values_are_checked_in_place_and_saved_together(engine):
    async with workbench(engine, "7") as ui:
        await put(ui, "dailyTokenLimit", "lots")
        await ui.see("Daily token cap        lots", "✗ Give a whole number from 0 to 10,000,000,000")
        await ui.press("ctrl+s", "ctrl+u", *"900", "enter")
        await put(ui, "windows", "22：00-8:00")
        await find(ui, "offPeakOnly")
        await ui.press("space")
        await ui.see("3 unsaved")
        assert engine.config.get("dailyTokenLimit") == 500_000
        await ui.press("ctrl+s")
        await ui.see("Saved 3 settings")
    saved = engine.config.current()
    assert (saved.daily_token_limit, saved.off_peak_only) == (900, True)
    assert engine.config.get("offPeakSchedule.windows") == ({"start": "22:00", "end": "08:00"},)


async def test_a_draft_outlives_tabs_sessions_and_languages_and_quitting_asks(engine):
    chat(engine, "one", "Hello")
    chat(engine, "two", "Hello")
    async with workbench(engine, "7") as ui:
        await put(ui, "userName", "Lin")
        await ui.press("6", "}", "7")
        await ui.command("language")
        await ui.see("Lin", "1 项未保存")
        await ui.press("q", "enter")
        assert ui.app.is_running
        await ui.press("z")
        assert not ui.app.drafts


async def test_a_clash_keeps_the_draft_and_offers_a_reload(engine):
    async with workbench(engine, "7") as ui:
        await put(ui, "userName", "Lin")
        engine.config.set({"userName": "Mei", "memoryOwner": "Suzu"})
        await ui.press("ctrl+s")
        await ui.see("Changed elsewhere")
        assert engine.config.get("userName") == "Mei"
        await ui.press("enter")
        await ui.see("Lin", "was Mei")
        await ui.press("ctrl+s")
    assert (engine.config.get("userName"), engine.config.get("memoryOwner")) == ("Lin", "Suzu")


async def test_a_key_is_masked_tested_and_removed(engine):
    with embeddings_service() as service:
        async with workbench(engine, "7") as ui:
            await put(ui, "embedding.baseUrl", service.url)
            await put(ui, "embedding.model", "mock")
            await find(ui, "embedding.apiKey")
            await ui.press("enter")
            await ui.paste("made-up-key")
            assert "made-up" not in ui.text
            await ui.press("enter", "t")
            await ui.see("Save your edits first")
            await ui.press("ctrl+s", "t")
            await ui.see("mock works: 96 dimensions")
            assert service.keys == ["Bearer made-up-key"] and "made-up" not in ui.text
            await ui.press("enter", "enter", "ctrl+s")
            assert engine.config.get("embedding.apiKey")
            await ui.press("d", "ctrl+s")
    assert engine.config.get("embedding.apiKey") == ""


async def test_a_key_binding_is_changed_by_choosing_its_action(engine):
    async with workbench(engine, "7", "K") as ui:
        await ui.paste("app.theme")
        await ui.press("enter", "T", "enter", "ctrl+s", "T")
        assert ui.app.theme == "suzu-light"
        await put(ui, "keymap", '{"app.nothing": "x"}')
        await ui.see("there is no action app.nothing")
