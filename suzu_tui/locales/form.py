from suzu_tui.locales import Strings

STRINGS: Strings = {
    "edit": ("Change", "修改"),
    "edit.help": ("Change this setting", "修改此项设置"),
    "save": ("Save", "保存"),
    "save.help": ("Save the edited settings", "保存已修改的设置"),
    "revert": ("Undo", "撤销"),
    "revert.help": ("Undo an unsaved edit", "撤销一项未保存的修改"),
    "default": ("Default", "默认值"),
    "default.help": ("Put this setting back to its default", "将此项恢复为默认值"),
    "discard": ("Discard every unsaved edit", "放弃所有未保存的修改"),
    "keep": ("Done", "完成"),
    "give_up": ("Cancel", "取消"),
    "saved": ("Saved {n} {n:setting|settings}", "已保存 {n} 项设置"),
    "unsaved": ("{n} unsaved", "{n} 项未保存"),
    "was": ("* was {value}", "* 原为 {value}"),
    "not_set": ("not set", "未设置"),
    "range": ("{low:,} to {high:,}", "{low:,} 至 {high:,}"),
    "by_default": ("default {value}", "默认 {value}"),
    "number": ("Give a number from {low:,} to {high:,}.", "请输入 {low:,} 至 {high:,} 之间的数。"),
    "whole_number": ("Give a whole number from {low:,} to {high:,}.", "请输入 {low:,} 至 {high:,} 之间的整数。"),
    "windows": (
        "Give spans of the day, such as 12:00-14:00, 22:00-08:00.",
        "请输入时段，如 12:00-14:00, 22:00-08:00。",
    ),
    "zone": ("Give a time zone such as Asia/Shanghai.", "请输入时区名称，如 Asia/Shanghai。"),
    "address": ("Give an address that starts with https:// or http://.", "请输入以 https:// 或 http:// 开头的地址。"),
    "variable": ("Give the variable's name, not the key.", "请输入环境变量的名称，而不是密钥本身。"),
    "refused": ("Not valid: {cause}", "无效：{cause}"),
    "clash_title": ("Changed elsewhere", "设置已在别处被修改"),
    "clash": (
        "Another program changed the same setting while you were editing, so nothing was saved. Your edits are kept."
        "\n\nReload to see the stored value beside each of them. Then save again to replace it, or undo your edit.",
        "在你编辑期间，另一个程序改动了同一项设置，因此这次没有保存。你的修改仍然保留。\n\n"
        "重新载入后，每项修改旁会显示现在存储的值。再次保存即可覆盖，也可以撤销你的修改。",
    ),
    "reload": ("Reload", "重新载入"),
    "reloaded": ("Reloaded; your edits are not saved yet", "已重新载入，你的修改尚未保存"),
}
