"""The three ways of drawing a scene: the map, a node among its neighbours, and a path."""

import math
from collections import Counter

from textual.content import Content

from suzu_engine.knowledge.graph import Cluster, Neighbour
from suzu_engine.knowledge.memory import Memory
from suzu_tui.formats import brief_count
from suzu_tui.locales import t
from suzu_tui.memory_text import MARKS, labelled
from suzu_tui.tabs.graph.drawing import Drawing
from suzu_tui.tabs.graph.scenes import Scene
from suzu_tui.text import fit, wrap

_CLUSTER_WIDTH = 23
_GAP = 4
_STRONG = ("supersedes", "corrects", "contradicts", "causes")

Cell = tuple[int, int]


def draw(scene: Scene, width: int, height: int, page: int) -> Drawing:
    drawing = Drawing(width)
    if scene.centre is None:
        _draw_map(drawing, scene, height)
    elif not scene.place.goal:
        _draw_focus(drawing, scene, scene.centre, height, page)
    elif scene.neighbours:
        _draw_path(drawing, scene, scene.centre, height)
    return drawing


def _draw_map(drawing: Drawing, scene: Scene, height: int) -> None:
    """Clusters are boxes on a grid, the most closely tied side by side."""
    if not scene.clusters:
        return
    columns = max(1, min((drawing.width + _GAP) // (_CLUSTER_WIDTH + _GAP), 4, len(scene.clusters)))
    rows = math.ceil(len(scene.clusters) / columns)
    width = min((drawing.width + _GAP) // columns - _GAP, 48)
    in_view = max(1, min(rows, (height + 1) // 6, 4))
    largest = max(len(cluster.members) for cluster in scene.clusters)
    tall = max(3, min((height + 1) // in_view - 1, 2 * largest + 2, 12))
    left = (drawing.width + _GAP - columns * (width + _GAP)) // 2
    grid = _arranged(scene.clusters, columns)
    for (row, column), cluster in grid.items():
        _draw_cluster(drawing, scene, cluster, (left + column * (width + _GAP), row * (tall + 1)), width, tall)
    for (row, column), cluster in grid.items():
        x, y = left + column * (width + _GAP), row * (tall + 1)
        if (beside := grid.get((row, column + 1))) and (shared := cluster.ties.get(beside.centre.id)):
            drawing.across(x + width - 1, x + width + _GAP, y + tall // 2, "$muted")
            count = brief_count(shared)
            drawing.label(x + width + (_GAP - len(count)) // 2, y + tall // 2, Content.styled(count, "$muted"))
        if (below := grid.get((row + 1, column))) and (shared := cluster.ties.get(below.centre.id)):
            drawing.down(x + width - 3, y + tall - 1, y + tall + 1, "$muted")
            drawing.label(x + width - 2, y + tall, Content.styled(brief_count(shared), "$muted"))


def _arranged(clusters: list[Cluster], columns: int) -> dict[Cell, Cluster]:
    grid: dict[Cell, Cluster] = {}
    waiting = list(clusters)
    cells = [divmod(index, columns) for index in range(len(clusters))]
    for row, column in sorted(cells, key=lambda cell: (cell[0], abs(cell[1] - (columns - 1) // 2))):
        beside = (row, column - 1), (row, column + 1), (row - 1, column)
        near = [grid[cell].centre.id for cell in beside if cell in grid]
        # Only the largest few compete, so that the first screen still has what matters most.
        ties = [sum(cluster.ties.get(key, 0) ** 0.25 for key in near) for cluster in waiting[: 3 * columns]]
        grid[row, column] = waiting.pop(ties.index(max(ties)))
    return grid


def _draw_cluster(drawing: Drawing, scene: Scene, cluster: Cluster, corner: Cell, width: int, height: int) -> None:
    x, y = corner
    drawing.box(x, y, width, height, f"{MARKS[cluster.centre.kind][1]} 55%")
    title = labelled(cluster.centre).stylize("bold").truncate(width - 8, ellipsis=True)
    drawing.node(cluster.centre, x + 1, y, [Content.assemble(" ", title, " ")])
    row, shown = y + 1, cluster.members[: height - 2]
    for index, member in enumerate(shown):
        spare = y + height - 1 - row - (len(shown) - index)
        lines = _lines(labelled(member, scene.is_current(member)), width - 4, 1 + (spare > 0))
        drawing.node(member, x + 1, row, [" " + fit(line, width - 3) for line in lines])
        row += len(lines)
    counts = Counter(member.kind for member in cluster.members[height - 2 :])
    more = [(f"{sign}{brief_count(counts[kind])} ", style) for kind, (sign, style) in MARKS.items() if counts[kind]]
    if more:
        drawing.label(x + 1, y + height - 1, Content.assemble((" + ", "$muted"), *more).truncate(width - 5))


def _draw_focus(drawing: Drawing, scene: Scene, centre: Memory, height: int, page: int) -> None:
    """Neighbours fan out to both sides, a page at a time."""
    count = len(scene.neighbours)
    per_page = 2 * (height if count <= 2 * height else max(1, height - 1))
    drawing.pages = max(1, math.ceil(count / per_page))
    first = min(page, drawing.pages - 1) * per_page
    shown = scene.neighbours[first : first + per_page]
    if drawing.pages > 1:
        height -= 1
        note = Content.styled(t("graph.page", first=first + 1, last=first + len(shown), count=count), "$muted")
        drawing.label((drawing.width - note.cell_length) // 2, height, note)

    lines = _boxed_lines(scene, centre, max(12, drawing.width // (5 if shown else 2) - 2), max(1, min(4, height - 2)))
    width = lines[0].cell_length + 2
    left, middle = (drawing.width - width) // 2, (height - 1) // 2
    top = max(0, middle - (len(lines) + 1) // 2)
    drawing.box(left, top, width, len(lines) + 2, MARKS[centre.kind][1])
    drawing.node(centre, left + 1, top + 1, lines)
    half = len(shown) // 2
    _draw_side(drawing, scene, shown[:half], (left, middle), -1, height)
    _draw_side(drawing, scene, shown[half:], (left + width - 1, middle), 1, height)


def _draw_side(drawing: Drawing, scene: Scene, neighbours: list[Neighbour], port: Cell, way: int, height: int) -> None:
    """`way` is -1 for the left side and 1 for the right."""
    if not neighbours:
        return
    x, middle = port
    step = min(4, max(1, height // len(neighbours)))
    top = max(0, min(middle - (len(neighbours) - 1) * step // 2, height - len(neighbours) * step))
    trunk = x + way * (2 if drawing.width < 100 else 4)
    drawing.across(x, trunk, middle, "$muted")
    drawing.down(trunk, min(top, middle), max(top + (len(neighbours) - 1) * step, middle), "$muted")
    relations = [_relation(near) for near in neighbours]
    tip = trunk + way * (max(relation.cell_length for relation in relations) + 3)
    room = max(6, (drawing.width - tip - 2) if way > 0 else tip - 1)
    for index, (near, relation) in enumerate(zip(neighbours, relations, strict=True)):
        y = top + index * step
        drawing.across(trunk, tip, y, "$muted")
        drawing.label(min(trunk, tip) + 2, y, relation)
        arrow = Content.styled("▶" if near.outgoing == (way > 0) else "◀", "$muted")
        drawing.label(tip if near.outgoing else trunk + way, y, arrow)
        lines = _lines(labelled(near.memory, scene.is_current(near.memory)), room - 1, step - (step > 2))
        wide = max(line.cell_length for line in lines)
        drawing.node(
            near.memory, tip + 1 if way > 0 else tip - wide - 2, y, [" " + fit(line, wide + 1) for line in lines]
        )


def _draw_path(drawing: Drawing, scene: Scene, start: Memory, height: int) -> None:
    """Top to bottom, in boxes if there is room."""
    stops = [start, *(step.memory for step in scene.neighbours)]
    boxed = 4 * len(stops) - 1 <= height
    step, middle = 4 if boxed else 2, drawing.width // 2
    top = max(0, (height - step * len(stops) + 1) // 2) + boxed
    for index, memory in enumerate(stops):
        y = top + index * step
        [line] = _boxed_lines(scene, memory, drawing.width - 8, 1)
        x = middle - line.cell_length // 2
        if boxed:
            drawing.box(x - 1, y - 1, line.cell_length + 2, 3, MARKS[memory.kind][1])
        drawing.node(memory, x, y, [line])
        if index:
            near = scene.neighbours[index - 1]
            arrow = Content.styled("▼ " if near.outgoing else "▲ ", "$muted")
            drawing.down(middle, y - step + boxed, y - boxed, "$muted")
            drawing.label(middle, y - step // 2, arrow + _relation(near))


def _relation(near: Neighbour) -> Content:
    return Content.styled(t(f"graph.{near.relation}"), "bold $error" if near.relation in _STRONG else "$muted")


def _boxed_lines(scene: Scene, memory: Memory, width: int, most: int) -> list[Content]:
    lines = _lines(labelled(memory, scene.is_current(memory)).stylize("bold"), width, most)
    wide = max(line.cell_length for line in lines)
    return [" " + fit(line, wide + 1) for line in lines]


def _lines(label: Content, width: int, most: int) -> list[Content]:
    """A node's label, wrapped beside its mark and cut to a number of lines."""
    if most == 1:
        return [label.truncate(width, ellipsis=True)]
    lines = [line.rstrip() for line in wrap(label[2:], width - 2)]
    if len(lines) > most:
        lines[most - 1 :] = [lines[most - 1].truncate(width - 3) + "…"]
    return [(label[:2] if index == 0 else Content("  ")) + line for index, line in enumerate(lines)]
