from suzu_tui.locales import Strings

STRINGS: Strings = {
    "down": ("Down", "下移"),
    "up": ("Up", "上移"),
    "page_down": ("Down a page", "下翻一页"),
    "page_up": ("Up a page", "上翻一页"),
    "first": ("To the start", "到开头"),
    "last": ("To the end", "到末尾"),
    "choose": ("Open", "打开"),
    "mark": ("Select, to act on several", "选中，以便批量操作"),
    "search_done": ("Done", "完成"),
    "search_clear": ("Clear", "清除"),
    "search_down": ("Down, while typing", "输入时下移"),
    "search_up": ("Up, while typing", "输入时上移"),
}
