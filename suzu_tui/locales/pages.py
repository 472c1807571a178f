from suzu_tui.locales import Strings

STRINGS: Strings = {
    "next": ("Next page of this tab", "下一页"),
    "previous": ("Previous page of this tab", "上一页"),
}
