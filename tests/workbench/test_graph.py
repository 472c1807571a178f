import threading
from datetime import timedelta
from itertools import product

import networkx
import pytest
from rich.cells import cell_len

from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Link, Memory, named_id
from suzu_tui.tabs.graph.canvas import nearest
from suzu_tui.tabs.graph.layouts import draw
from suzu_tui.tabs.graph.scenes import Lens, Place, build_scene
from tests.support import START, chat
from tests.workbench.driver import workbench
from tests.workbench.scenes import sample

WEN = named_id("entity", "阿雯")


def store(engine, *memories):
    change = Change(time=START, actor="model", action="extract", session="s", put=memories)
    ledger_of(engine.store.library("s")).commit(change)


def node(key, kind, text="", **fields):
    return Memory(id=key, kind=kind, text=text, session="s", **{"learned": START, **fields})


@pytest.fixture
def moved(engine):
    june = START + timedelta(days=90)
    chat(engine, "s", "我住在青岛，阿雯是我同事", "好的")
    chat(engine, "s", "我搬到昆明了", "恭喜", at=june)
    store(
        engine,
        node(WEN, "entity", title="阿雯", entity_type="person"),
        node(named_id("entity", "廖雯"), "entity", title="廖雯"),
        node(
            "k1", "state", "住在青岛", category="condition", phase="superseded", evidence=(Evidence(0, 1, "住在青岛"),)
        ),
        node(
            "k2",
            "state",
            "住在昆明",
            category="condition",
            learned=june,
            evidence=(Evidence(2, 1, "搬到昆明"),),
            links=(Link("supersedes", "k1"),),
        ),
        node("k3", "state", "阿雯是同事[/bold]\x1b[2J", category="relationship", links=(Link("about", WEN),)),
    )
    return engine


async def find(ui, words, key="/"):
    await ui.press(key)
    await ui.type(words)
    await ui.press("enter")


def chosen(ui):
    return ui.tab.query_one("Canvas").current.id


async def test_finding_refocusing_and_retracing(moved):
    async with workbench(moved, "3", size=(120, 36)) as ui:
        await ui.see("Map", "@ User")
        await find(ui, "住在昆明")
        await ui.see("Map › 住在昆明", "replaces", "○ 住在青岛", "Evidence for", "History")
        await ui.press("left")
        neighbour = chosen(ui)
        assert neighbour != "k2"
        await ui.press("enter")
        assert ui.tab.data.centre.id == neighbour
        await ui.press("escape")
        assert (ui.tab.data.centre.id, chosen(ui)) == ("k2", neighbour)
        await ui.press("escape")
        assert ui.tab.data.centre is None


async def test_a_quote_leads_to_the_transcript(moved):
    async with workbench(moved, "3") as ui:
        await find(ui, "住在昆明")
        await ui.press("tab", "down", "enter")
        await ui.see("我搬到昆明了", "恭喜")
        assert ui.tab.name == "archive"


async def test_filters_narrow_the_neighbours_and_text_stays_text(moved):
    async with workbench(moved, "3", size=(140, 36)) as ui:
        await find(ui, "User")
        await ui.see("住在昆明", "阿雯是同事", "[/bold]")
        assert "\x1b" not in ui.text
        await find(ui, "relationship", "c")
        assert [near.memory.id for near in ui.tab.data.neighbours] == ["k3"]
        await find(ui, "event", "f")
        assert ui.tab.data.neighbours == []


async def test_stepping_back_shows_what_was_believed_then(moved):
    async with workbench(moved, "3", size=(120, 36)) as ui:
        await find(ui, "User")
        await ui.see("○ 住在青岛")
        await ui.press("<")
        await ui.see("as of 2026-03-04", "● 住在青岛")
        assert "住在昆明" not in ui.text
        await ui.press(">")
        await ui.see("● 住在昆明")


async def test_the_path_between_two_nodes(moved):
    async with workbench(moved, "3", size=(120, 36)) as ui:
        await find(ui, "住在昆明")
        await find(ui, "阿雯", "p")
        assert [step.memory.id for step in ui.tab.data.neighbours][::2] == ["k1", WEN]
        await ui.see("▼ replaces")


async def test_two_names_merge_split_and_undo(moved):
    async with workbench(moved, "3") as ui:
        await find(ui, "廖雯")
        await find(ui, "阿雯", "m")
        await ui.press("enter")
        assert ui.tab.data.centre.id == WEN
        assert moved.memories.get("s", WEN).aliases == ("廖雯",)
        await ui.press("S", "enter")
        assert moved.memories.get("s", WEN).aliases == ()
        await ui.press("z")
        assert moved.memories.get("s", WEN).aliases == ("廖雯",)


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_the_arrows_reach_every_node_from_every_other(size):
    with sample() as engine:
        async with workbench(engine, "3", size=size, lang="zh") as ui:
            canvas, graph = ui.tab.query_one("Canvas"), ui.tab.data.graph
            for centre in ("", *graph.memories):
                spots = draw(build_scene(graph, Place(centre), Lens()), *canvas.size, 0).spots
                moves = networkx.DiGraph()
                moves.add_nodes_from(range(len(spots)))
                for index, way in product(range(len(spots)), [(0, 1), (0, -1), (1, 0), (-1, 0)]):
                    if (target := nearest(spots, index, *way)) is not None:
                        moves.add_edge(index, target)
                assert networkx.is_strongly_connected(moves), centre


async def test_a_node_is_corrected_in_place_and_down_leaves_the_middle(moved):
    async with workbench(moved, "3", size=(120, 36)) as ui:
        await find(ui, "住在昆明")
        await ui.press("e", "end")
        await ui.paste("市区")
        await ui.press("ctrl+s")
        await ui.see("Map › 住在昆明市区")
        await find(ui, "User")
        await ui.press("down")
        assert chosen(ui) != "user"
        await ui.press("M")
        assert ui.tab.data.centre is None


async def test_a_hub_is_paged_and_its_chinese_labels_align(moved):
    store(
        moved, *(node(f"h{n}", "event", f"第{n}次和阿雯去吃饭" * 2, links=(Link("about", WEN),)) for n in range(5000))
    )
    async with workbench(moved, "3") as ui:
        await find(ui, "阿雯")
        await ui.see("1–22 of 5,002")
        rows = [line for line in ui.text.split("\n") if "▲" in line]
        assert len({cell_len(row[: row.index("about")]) for row in rows}) == 1
        await ui.press("pagedown")
        await ui.see("23–44 of 5,002")


async def test_a_name_typed_while_the_graph_loads_is_not_taken_for_commands(moved, monkeypatch):
    get, loaded = moved.graph.get, threading.Event()
    monkeypatch.setattr(moved.graph, "get", lambda session: loaded.wait(30) and get(session))
    async with workbench(moved) as ui:
        await ui.press(*"3/User", "enter", settle=False)
        loaded.set()
        await ui.see("Map › User")
