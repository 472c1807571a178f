from suzu_tui.locales import Strings

STRINGS: Strings = {
    "help": (
        "Every message that is kept, in its original words. On the last message, the view follows the chat.\n\n"
        "Underlined words are quoted by a memory, and ◆ counts those memories. Finding matches the exact text, in "
        "any case; to search by meaning, use Recall.",
        "保存下来的每条消息，一字不改。停在最后一条时，视图会跟随对话更新。\n\n"
        "带下划线的文字被某条记忆引用，◆ 后是引用它的记忆数。查找按原文匹配，不分大小写；要按意思搜索，请用“回忆”页。",
    ),
    "title": ("Transcript", "对话原文"),
    "find": ("Find", "查找"),
    "find.help": ("Find text in the transcript", "在原文中查找"),
    "find_hint": ("/ to find text", "按 / 查找文字"),
    "next": ("Next", "下一处"),
    "next.help": ("Next match", "下一处匹配"),
    "previous": ("Previous", "上一处"),
    "previous.help": ("Previous match", "上一处匹配"),
    "finding": ("Finding…", "正在查找…"),
    "not_found": ("No message contains “{text}”.", "没有消息包含“{text}”。"),
    "date": ("Date", "日期"),
    "date.help": ("Jump to a date", "跳到某一天"),
    "date_hint": ("2026-03-04, March 2026, last week", "2026-03-04、去年三月、上周"),
    "go": ("Jump", "跳转"),
    "no_date": ("Give a date, such as 2026-03-04 or last week.", "请输入日期，如 2026-03-04 或“上周”。"),
    "no_dates": ("No message here has a date.", "这里的消息都没有日期。"),
    "cited": ("Memories", "相关记忆"),
    "cited.help": ("Go to the memories that cite this message", "查看引用这条消息的记忆"),
    "cited_title": ("Memories that cite it", "引用它的记忆"),
    "cited_count": ("◆ {n}", "◆ {n}"),
    "not_cited": ("No memory cites this message.", "没有记忆引用这条消息。"),
    "in_review": ("in review", "待审核"),
    "hidden": ("out of recall", "不参与回忆"),
    "copy": ("Copy", "复制"),
    "copy.help": ("Copy this message", "复制这条消息"),
    "erase": ("Forget", "遗忘"),
    "erase.help": ("Forget: erase this message for good, after a preview", "遗忘：预览后永久抹除这条消息"),
    "shared": ("Show or hide the other sessions of this library", "显示或隐藏同一记忆库中其他会话的消息"),
    "showing_shared": ("Showing every session of this library", "正在显示同一记忆库的所有会话"),
    "showing_own": ("Showing this session only", "只显示本会话"),
    "back": ("Back to where you came from", "返回来处"),
    "more": ("  … `Enter` shows all {n:,} characters", "  … 按 `Enter` 查看全部 {n:,} 字"),
    "gone": ("That message is no longer in the archive.", "那条消息已不在原文中。"),
    "empty": (
        "No messages yet. With the session switched on, they appear here as you chat.",
        "还没有消息。开启会话后，聊天内容会随时出现在这里。",
    ),
}
