from suzu_tui.locales import Strings

STRINGS: Strings = {
    "help": (
        "These settings hold for every session of this profile; a session's own are under Profile.\n\n"
        "A value is checked as you type. Edits are a draft until you save them, and the draft stays while you look "
        "at other tabs. `suzu config` changes the same settings, by the name shown under the list.",
        "这些设置适用于本配置下的所有会话；单个会话的设置在“画像”页。\n\n"
        "输入时会即时校验。修改在保存前只是草稿，切换到其他标签页也不会丢失。"
        "也可以用 `suzu config` 修改，名称见列表下方。",
    ),
    "title": ("Settings for every session", "所有会话的设置"),
    "filter": ("Filter", "筛选"),
    "filter.help": ("Find a setting", "查找设置"),
    "filter_hint": ("/ to find a setting", "按 / 查找设置"),
    "secret": (
        "Kept apart from the settings, and never shown, logged, exported or backed up.",
        "单独存放；从不显示，也不写入日志、导出或备份。",
    ),
    "general": ("General", "常规"),
    "workbench": ("Workbench", "工作台"),
    "maintenance": ("Maintenance", "整理"),
    "analysis": ("Analysis model", "分析模型"),
    "recall": ("Recall", "回忆"),
    "meaning": ("Search by meaning", "语义搜索"),
    "profile": ("Profile and tools", "画像与工具"),
    "compaction": ("Compaction", "压缩"),
    "prices": ("Prices, for estimates", "价格（用于估算）"),
    "batches": ("Batches", "分批"),
}
