import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from suzu_engine.host import tools
from suzu_engine.host.mcp import build_server
from tests.support import SUZU, chat, suzu


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_gets_the_same_tools_on_one_library(engine, mode):
    chat(engine, "s", "我常去的书店叫半山灯火🍜", "好名字")
    chat(engine, "other", "另一家书店叫 plumquartz")
    arguments = ["--data", str(engine.store.folder.root), "mcp", "--session", "s"]
    environment = {"DSH_HOME": os.environ["DSH_HOME"], "PYTHONIOENCODING": "gbk"}
    async with Client(StdioServerParameters(command=SUZU, args=arguments, env=environment), mode=mode) as client:
        listed = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert listed == {tool.name: tool.parameters for tool in tools.offered(engine, "s")}
        for _ in range(2):
            found = (await client.call_tool("suzu_memory_search", {"query": "书店"})).content[0].text
            assert found == engine.recall.search("s", "书店").text
        assert "半山灯火🍜" in found
        assert "plumquartz" not in found
        invented = await client.call_tool("memory_remember", {"summary": "是牙医", "source_excerpt": "我是牙医"})
        assert invented.is_error
        assert "source_excerpt" in invented.content[0].text
        assert (await client.call_tool("suzu_memory_search", {"query": 7})).is_error
        assert not (
            await client.call_tool("memory_remember", {"summary": "常去半山灯火", "source_excerpt": "半山灯火"})
        ).is_error
    status = engine.sessions.status("s")
    assert (status.memories, status.enabled) == (1, False)


async def test_read_only_offers_and_allows_no_write(engine):
    chat(engine, "s", "I keep two tortoises")
    async with Client(build_server(engine, "s", read_only=True)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["suzu_memory_search"]
        result = await client.call_tool("memory_remember", {"summary": "Tortoises", "source_excerpt": "two tortoises"})
    assert result.is_error
    assert engine.sessions.status("s").memories == 0


def test_an_unknown_session_and_a_missing_extra_are_named(tmp_path):
    assert "Nothing is stored" in suzu(tmp_path, "mcp", "--session", "s", check=False).stderr
    script = "import sys; sys.modules['mcp'] = None; from suzu_engine.cli.main import main; main()"
    command = [sys.executable, "-c", script, "--data", tmp_path, "mcp", "--session", "s"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (1, "")
    assert "[mcp]" in done.stderr
