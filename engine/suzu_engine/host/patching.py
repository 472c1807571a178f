"""Adding and removing the shim's row. The text is spliced, so that every other byte of the user's file stays."""

import json
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from suzu_engine.errors import SuzuError
from suzu_engine.store.patch import ROW, SHIM_FOLDER, own_rows, parser

ENTRY = f"./{SHIM_FOLDER}/index.mjs"


def has_row(path: Path, text: str) -> bool:
    return _ours(_rows(path, text)) is not None


def with_row(path: Path, text: str) -> str:
    if has_row(path, text):
        return text
    patch = {"insert": [{"id": ROW, "name": ENTRY}]}
    return _added(path, text, patch, ["- insert:", f"    - id: {ROW}", f"      name: {ENTRY}"])


def with_settings(path: Path, text: str, config: dict[str, Any]) -> str:
    patch = {"id": ROW, "config": config}
    return _added(path, text, patch, [f"- id: {ROW}", f"  config: {json.dumps(config, ensure_ascii=False)}"], last=True)


def without_row(path: Path, text: str) -> str:
    """Settings given in the row stay behind in one of their own, so that `dataRoot` still finds the data."""
    rows = _rows(path, text)
    found = _ours(rows)
    if rows is None or found is None:
        return text
    patch, inserted, row = found
    before = own_rows(path, text)
    text = _cut(text, inserted, row) if len(inserted.value) > 1 else _cut(text, rows, patch)
    if any("config" in old for old in before) and not any("config" in kept for kept in own_rows(path, text)):
        config = next(old["config"] for old in reversed(before) if "config" in old)
        try:
            text = with_settings(path, text, json.loads(json.dumps(config)))
        except TypeError:
            raise SuzuError(f"The {ROW} row in {path} has settings that cannot be kept. Remove it by hand.") from None
    return text if _rows(path, text) is not None else f"{text}[]{_newline(text)}"


def _rows(path: Path, text: str) -> SequenceNode | None:
    """The file's list; None if it has only comments."""
    with parser(path) as yaml:
        root = yaml.compose(text)
    if isinstance(root, SequenceNode):
        return root
    if root is None or root.value == "":
        return None
    raise SuzuError(f"{path} should be a list of rows, and is not. Mend it, then try again.")


def _field(node: Node, name: str) -> Any:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)


def _is_ours(row: Node) -> bool:
    return getattr(_field(row, "id"), "value", None) == ROW


def _ours(rows: SequenceNode | None) -> tuple[Node, SequenceNode, Node] | None:
    """The patch that inserts our row, its list, and the row."""
    for patch in rows.value if rows else ():
        inserted = _field(patch, "insert")
        for row in inserted.value if isinstance(inserted, SequenceNode) else ():
            if _is_ours(row):
                return patch, inserted, row
    return None


def _added(path: Path, text: str, patch: dict[str, Any], lines: list[str], last: bool = False) -> str:
    """DSH applies patches in order, so our row goes before any of the user's that configure it."""
    rows = _rows(path, text)
    following = None if last or rows is None else next(filter(_is_ours, rows.value), None)
    if rows and rows.flow_style and rows.value:
        item = json.dumps(patch, ensure_ascii=False)
        start = following.start_mark.index if following else rows.value[-1].end_mark.index
        return text[:start] + (f"{item}, " if following else f", {item}") + text[start:]
    indent = ""
    if rows is None:
        start = end = len(text)
    elif not rows.value:
        start, end = rows.start_mark.index, rows.end_mark.index
        end = _line_end(text, end) if not text[end : _line_end(text, end)].strip() else end
    else:
        indent = " " * rows.start_mark.column
        start = end = _item_start(text, following) if following else _line_end(text, _end_of(rows))
    newline = _newline(text)
    lead = "" if text[:start].lstrip("\ufeff")[-1:] in ("", "\n") else newline
    return text[:start] + lead + "".join(indent + line + newline for line in lines) + text[end:]


def _cut(text: str, items: SequenceNode, item: Node) -> str:
    if not items.flow_style:
        return text[: _item_start(text, item)] + text[_line_end(text, _end_of(item)) :]
    start, end, place = item.start_mark.index, item.end_mark.index, items.value.index(item)
    if place + 1 < len(items.value):
        end = items.value[place + 1].start_mark.index
    elif place:
        start = items.value[place - 1].end_mark.index
    else:
        end = items.end_mark.index - 1
    return text[:start] + text[end:]


def _item_start(text: str, item: Node) -> int:
    """The start of the line with the item's dash."""
    dash = text.rindex("-", 0, item.start_mark.index)
    return text.rfind("\n", 0, dash) + 1 or int(text.startswith("\ufeff"))


def _end_of(node: Node) -> int:
    """Where its last value ends. A block's own end mark lies past any comments that follow it."""
    if isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        # An alias has the marks of its anchor, so the last child need not end last.
        children = [child for pair in node.value for child in pair] if isinstance(node, MappingNode) else node.value
        return max(map(_end_of, children))
    return int(node.end_mark.index)


def _line_end(text: str, index: int) -> int:
    return text.find("\n", index - 1) + 1 or len(text)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
