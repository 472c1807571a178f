"""Write docs/keys.md from the workbench's key bindings: `python -m scripts.key_reference`."""

from pathlib import Path

from suzu_tui.keys import every_binding, key_names, long_label
from suzu_tui.locales import set_language
from suzu_tui.tabs import TABS

PAGE = Path(__file__).parents[1] / "docs" / "keys.md"
HEADINGS = {
    "app": "Everywhere",
    "list": "Lists and text",
    "sessions": "Sessions",
    **{tab: tab.title() for tab in TABS},
    "pages": "Pages of Review and Profile",
    "edit": "Memories, in Graph, Review and Profile",
    "form": "Lists of settings",
    "dialog": "Dialogs",
    "importing": "Choosing chats to import",
    "forget": "Libraries whose chat is gone",
}
INTRODUCTION = """\
# Keys

<!-- Made by `python -m scripts.key_reference`. -->

In the workbench, `?` lists the keys of the pane in focus, and `:` runs any command by name, with or without a key.
`Tab` and `Shift+Tab` move between panes.
The full-width `？` `：` `、` `【` `】` `《` `》` act as `?` `:` `/` `[` `]` `<` `>`.

To change a key, press `K` in Settings, or give the action's id and its keys:

```sh
suzu config set keymap '{"app.sessions": "S", "archive.find": "/,ctrl+k"}'
```
"""


def page():
    set_language("en")
    tables = {area: [] for area in HEADINGS}
    for name, binding in every_binding().items():
        keys = " ".join(f"`{key}`" for key in key_names(binding, {})).replace("|", "\\|")
        tables.setdefault(name.partition(".")[0], []).append(f"| {keys} | {long_label(binding)} | `{name}` |\n")
    return INTRODUCTION + "".join(
        f"\n## {HEADINGS.get(area, area.title())}\n\n| Keys | Action | Id |\n| --- | --- | --- |\n{''.join(rows)}"
        for area, rows in tables.items()
        if rows
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
