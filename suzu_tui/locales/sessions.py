from suzu_tui.locales import Strings

STRINGS: Strings = {
    "help": (
        "A session is one DSH chat, or one imported chat. Its memory is off (○) until you switch it on (●). Switching "
        "on also reads what was said before; switching off keeps what is stored, and you can still browse it.\n\n"
        "Pending messages can already be searched, and wait for maintenance to draw memories from them. "
        "The master switch pauses every session at once.",
        "会话是一段 DSH 对话，或一段导入的对话。记忆默认关闭（○），需要你来开启（●）。开启时会补录之前说过的话；"
        "关闭后已存的内容仍然保留，也仍可浏览。\n\n"
        "待整理的消息已经可以搜索，只是还没从中提炼记忆。总开关可以一次暂停所有会话。",
    ),
    "switch": ("On/off", "开关"),
    "switch.help": ("Switch this session's memory on or off", "开启或关闭本会话的记忆"),
    "switch_on": ("Switch on", "开启"),
    "filter": ("Filter", "筛选"),
    "filter.help": ("Filter the sessions by title or id", "按标题或 ID 筛选会话"),
    "filter_hint": ("Title or id", "标题或 ID"),
    "master": ("Master switch", "总开关"),
    "forget": ("Forget", "遗忘"),
    "forget.help": (
        "Forget: erase a phrase, some days or this whole session",
        "遗忘：抹除一个词句、一段日期或整个会话",
    ),
    "orphans": ("Left behind", "遗留"),
    "orphans.help": ("Libraries whose DSH chat is gone", "查看 DSH 对话已不存在的记忆库"),
    "copy_id": ("Copy the session's id", "复制会话 ID"),
    "leave": ("Back to the tab", "返回标签页"),
    "go_to": ("Session: {title}", "会话：{title}"),
    "pending": ("{n} pending", "{n} 待整理"),
    "review": ("{n} to review", "{n} 待审核"),
    "messages": ("{n:,} {n:message|messages}", "{n:,} 条消息"),
    "nothing_kept": ("nothing kept", "尚无记录"),
    "none": ("No sessions yet.", "还没有会话。"),
    "master_on": ("Master switch on", "总开关已开"),
    "master_off": ("All paused", "已全部暂停"),
    "now_on": ("Memory is on for this session", "已开启本会话的记忆"),
    "backfilled": ("Memory is on; {n:,} earlier {n:message|messages} read", "已开启记忆，补录了 {n:,} 条消息"),
    "now_off": ("Memory is off; what is stored stays", "已关闭记忆，已存内容仍保留"),
    "paused": ("Every session is paused", "所有会话已暂停"),
    "resumed": ("Sessions that are on are remembered again", "已恢复各会话的记忆"),
    "not_stored": (
        "Memory is off for this chat, and Suzu has kept nothing of it.\n\n"
        "Press `Space` to switch it on. What was said so far is read from DSH's log, and can be searched at once.",
        "这段对话的记忆是关闭的，Suzu 没有保存其中任何内容。\n\n"
        "按 `Space` 开启。此前说过的话会从 DSH 的日志补录，随即就能搜索。",
    ),
    "welcome": ("Welcome to Suzu", "欢迎使用 Suzu"),
    "first_run": (
        "There are no sessions here yet. To remember a DSH chat:\n\n"
        "  1. Run `suzu install`, then restart DSH.\n"
        "  2. Chat. The session appears here by itself.\n"
        "  3. Press `Space` on it to switch its memory on.\n\n"
        "Or press `I` to import chats from DeepSeek, ChatGPT, Claude or SillyTavern.\n"
        "To look around first, run `suzu-tui --demo`. If chats do not appear, run `suzu doctor`.",
        "这里还没有会话。要记住 DSH 里的对话：\n\n"
        "  1. 运行 `suzu install`，然后重启 DSH。\n"
        "  2. 开始聊天，会话会自动出现在这里。\n"
        "  3. 在会话上按 `Space` 开启记忆。\n\n"
        "也可以按 `I` 导入 DeepSeek、ChatGPT、Claude 或 SillyTavern 的聊天记录。\n"
        "想先看看效果，请运行 `suzu-tui --demo`。如果对话没有出现，请运行 `suzu doctor`。",
    ),
    "folder": ("Data folder: {path}", "数据目录：{path}"),
}
