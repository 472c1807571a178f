import pytest

from tests.embeddings_mock import embeddings_service
from tests.support import chat
from tests.workbench.driver import workbench


@pytest.fixture(autouse=True)
def session(engine):
    filler = [f"Small talk number {number}" for number in range(30)]
    chat(engine, "s", *filler, "那家店叫半山灶屋", "听起来不错。", *filler, "My cat is called Mochi")


async def test_search_as_you_type_shows_what_the_model_would_get_and_why(engine):
    async with workbench(engine, "2", "/", size=(170, 44)) as ui:
        await ui.type("cat")
        await ui.see("My cat is called Mochi", "It has the words that were searched for.")
        await ui.press("enter", "y")
        assert ui.app.clipboard == engine.recall.search("s", "cat").text
        assert engine.recall.recent("s") == []


async def test_one_key_goes_to_the_conversation_and_escape_comes_back(engine):
    async with workbench(engine, "2", lang="zh") as ui:
        await ui.type("半山灶屋")
        await ui.press("enter", "enter")
        assert ui.tab.current.message.text == "那家店叫半山灶屋"
        await ui.see("Small talk number 29", "听起来不错。")
        await ui.press("escape")
        assert ui.tab.hits.current.position == 30


async def test_what_the_model_recalled_appears_as_it_happens(engine):
    async with workbench(engine, "2") as ui:
        await ui.see("Press / and ask")
        engine.recall.search("s", "zeppelin", by_model=True)
        await ui.see("zeppelin", "not found", "What the model got")
        engine.recall.search("s", "name of the cat", by_model=True)
        await ui.see("name of the cat", "My cat is called Mochi")
        await ui.press("shift+tab", "down")
        await ui.see("Nothing was found")


async def test_browsing_sends_nothing_to_a_remote_encoder_until_a_search_is_typed(engine):
    with embeddings_service() as service:
        engine.config.set({"embedding.baseUrl": service.url, "embedding.model": "mock"})
        engine.vectors.build("s", send=True)
        service.requests.clear()
        async with workbench(engine, *"1345672", "/") as ui:
            assert service.requests == []
            await ui.paste("my cat")
            await ui.see("My cat is called Mochi")
            ui.app.data_changed()
            await ui.settle()
    assert service.texts() == ["my cat"]


async def test_a_memory_that_no_longer_holds_says_so(engine):
    engine.memories.remember("s", "The user lives in Qingdao", phase="superseded")
    engine.memories.remember("s", "The user lives in Kunming")
    async with workbench(engine, "2", "/", size=(170, 44)) as ui:
        await ui.paste("where did the user live before, Qingdao or Kunming")
        await ui.see("○ The user lives in Qingdao", "● The user lives in Kunming", " former")
