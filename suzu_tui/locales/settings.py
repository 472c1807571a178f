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
    "filter": ("Find", "查找"),
    "filter.help": ("Find a setting", "查找设置"),
    "filter_hint": ("/ to find a setting", "按 / 查找设置"),
    "secret": (
        "Kept apart from the settings, and never shown, logged, exported or backed up.",
        "单独存放；从不显示，也不写入日志、导出或备份。",
    ),
    "test": ("Test", "测试"),
    "test.help": ("Test the connection to the encoder", "测试与编码器的连接"),
    "works": ("{model} works: {n:,} dimensions, in {ms:,.0f} ms.", "{model} 可用：{n:,} 维，用时 {ms:,.0f} 毫秒。"),
    "save_first": ("This uses the saved settings. Save your edits first.", "此操作使用已保存的设置，请先保存修改。"),
    "download": ("Download the local encoder", "下载本地编码器"),
    "download_note": (
        "This downloads {model}, so that search can go by meaning on this machine. None of your text is sent.",
        "将下载 {model}，以便在本机按语义搜索。不会发送你的任何文字。",
    ),
    "downloaded": ("The encoder is here. B makes this session's vectors.", "编码器已就绪。按 B 为本会话生成向量。"),
    "build": ("Make this session's missing vectors", "为本会话补齐向量"),
    "build_note": ("This sends the session's text to {address}.", "这会把本会话的文字发送到 {address}。"),
    "built": ("Made vectors for {n:,} {n:text|texts}", "已为 {n:,} 段文字生成向量"),
    "start": ("Start", "开始"),
    "rebind": ("Change a key", "修改按键"),
    "keys": ("Keys", "按键"),
    "keys_hint": ("Such as x, or ctrl+k,f5. Empty for the default.", "如 x 或 ctrl+k,f5；留空恢复默认"),
    "no_action": ("there is no action {action}; K lists them", "没有名为 {action} 的动作；按 K 查看列表"),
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
