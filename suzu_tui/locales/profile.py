from suzu_tui.locales import Strings

STRINGS: Strings = {
    "help": (
        "Who you are to this session, and who it is to you. `←` and `→` move between the pages.\n\n"
        "You, Cards and Tiers list memories: a change there is saved at once, and `z` undoes it. What you said "
        "or confirmed is kept apart from what the model only observed.\n\n"
        "Continuity, Snapshot, Persona and Compaction are settings: an edit is a draft, marked *, until `Ctrl+S` "
        "saves it, and it outlives a change of page, tab or session. `Tab` goes to the text beside them, to scroll it.",
        "在这个会话里，你是谁，它又是谁。用 `←` `→` 切换页面。\n\n"
        "“关于你”“卡片”“冷热”列出的是记忆：修改立即保存，按 `z` 撤销。"
        "你说过或确认过的，与模型仅凭观察得出的分开存放。\n\n"
        "“延续”“快照”“人设”“压缩”是设置：修改先存为草稿（标 *），按 `Ctrl+S` 才保存；切换页面、标签或会话都不会丢失。"
        "按 `Tab` 可移到旁边的文字并滚动。",
    ),
    "about": ("You", "关于你"),
    "about.help": ("See what is known about you", "查看关于你的记忆"),
    "cards": ("Cards", "卡片"),
    "cards.help": ("Cards: preferences, requirements, the assistant's names", "卡片：偏好、要求和助手的称呼"),
    "continuity": ("Continuity", "延续"),
    "continuity.help": ("Relationship, mission, role-play and continuity", "关系、使命、角色扮演与延续"),
    "tiers": ("Tiers", "冷热"),
    "tiers.help": ("Tiers: pinned, hot and cold memories", "冷热：置顶记忆、热记忆和冷记忆"),
    "snapshot": ("Snapshot", "快照"),
    "snapshot.help": ("Preview the snapshot, and choose the tool sets", "预览快照，选择工具集"),
    "persona": ("Persona", "人设"),
    "persona.help": ("Set this session's persona", "设置本会话的人设"),
    "compaction": ("Compaction", "压缩"),
    "compaction.help": ("Compaction: prompt, policy, compact now", "压缩：提示词、策略、立即压缩"),
    "sharing": ("Sharing", "共享"),
    "sharing.help": ("Share a library: attach or detach this session", "共享记忆库：接入或分离本会话"),
    # You
    "former": ("Former", "曾经"),
    "former.help": ("Show or hide what no longer holds", "显示或隐藏已成过去的内容"),
    "observed_heading": ("Only observed: {category}", "仅为观察：{category}"),
    "n_confirmed": ("{n:,} confirmed", "已确认 {n:,}"),
    "n_observed": ("{n:,} observed", "仅观察 {n:,}"),
    "n_former": ("{n:,} former", "曾经 {n:,}"),
    "about_empty": (
        "Nothing is known about you yet. Maintenance draws it from the chat, and `n` adds a fact by hand.",
        "还没有关于你的记忆。整理会从对话中提炼，也可以按 `n` 手动添加。",
    ),
    # Cards
    "preference": ("Preferences", "偏好"),
    "requirement": ("Requirements", "对助手的要求"),
    "identity": ("The assistant", "助手的称呼与特点"),
    "beyond": ("{part}: {n:,} more, found only by search", "{part}：另有 {n:,} 张，仅搜索可见"),
    "cards_caption": ("The model sees the first {n} of each kind", "每类的前 {n} 张会交给模型"),
    "cards_empty": (
        "No cards yet. `n` adds a preference, or a requirement such as “keep replies short”.",
        "还没有卡片。按 `n` 添加一条偏好，或一条要求，如“回复简短些”。",
    ),
    "new_card": ("Add a card", "添加卡片"),
    "edit_card": ("Correct this card", "更正这张卡片"),
    "label": ("Label", "标签"),
    "label_hint": ("optional; it replaces a card of the same label", "可选；会取代同标签的卡片"),
    # Continuity
    "together": ("Between you", "你们之间"),
    "portrait": ("You, in a few words", "几句话说说你"),
    "in_full": ("In full", "全文"),
    "unwritten": ("Nothing yet. `e` writes it.", "还没有内容。按 `e` 填写。"),
    "roleplay_off": ("Switched off, so the model does not see it.", "已关闭，模型看不到。"),
    # Tiers
    "tiers_caption": ("{pinned:,} pinned · {hot:,} hot · {cold:,} cold", "置顶 {pinned:,} · 热 {hot:,} · 冷 {cold:,}"),
    "tiers_empty": ("No memories yet. `n` adds one by hand.", "还没有记忆。按 `n` 手动添加。"),
    "tier_pinned": ("Pinned: always in the snapshot", "置顶：总在快照里"),
    "tier_hot": ("Hot: given when your message bears on them", "热：与你的消息相关时交给模型"),
    "tier_recall_only": ("Recall-only: never in the snapshot", "仅供回忆：从不进入快照"),
    "tier_cold": ("Cold: only by search, unless the profile has them", "冷：不在画像中的，只有搜索才能找到"),
    "stage_detail": ("detail", "详细"),
    "stage_summary": ("summary", "概要"),
    "mentions": ("{n} {n:mention|mentions}", "提到 {n} 次"),
    "until": ("until {day}", "持续至 {day}"),
    # Snapshot and tools
    "try": ("Try a message", "试一条消息"),
    "try.help": ("Try a message, to see the hot memories that it brings", "试一条消息，看它会带出哪些热记忆"),
    "try_hint": ("/ to try a message", "按 / 试一条消息"),
    "copy": ("Copy the snapshot", "复制快照"),
    "given": ("What the model is given", "交给模型的内容"),
    "budget": ("{tokens:,} / {budget:,} tokens", "{tokens:,} / {budget:,} token"),
    "not_sent": ("Not sent: the snapshot or the session is off.", "不会发送：快照或会话已关闭。"),
    "snapshot_empty": (
        "Nothing yet. The profile, cards, continuity and pinned memories will be here.",
        "暂无内容。画像、卡片、延续和置顶记忆会出现在这里。",
    ),
    "brought": ("This message brings {n} hot {n:memory|memories}", "这条消息带出 {n} 条热记忆"),
    "left_out": ("Past the budget: {n:,}", "超出预算：{n:,} 条"),
    "tool_sets": ("Tool sets", "工具集"),
    "always": ("Always offered", "始终提供"),
    "tools_default": (
        "suzu_memory_search: search the past\nmemory_remember: keep a fact\nmemory_forget: hide one, undoably",
        "suzu_memory_search: 搜索往事\nmemory_remember: 记下一件事\nmemory_forget: 隐藏记忆，可撤销",
    ),
    "tools_companion": (
        "memory_recall: a few items for a cue\nmemory_continuity: how things stand\n"
        "memory_archive: count, backfill or purge\nmemory_status: counts and tiers",
        "memory_recall: 按线索取几条记忆\nmemory_continuity: 人设与近况\n"
        "memory_archive: 统计、补录或清空原文\nmemory_status: 数量与冷热",
    ),
    "tools_profile": (
        "get_session_memory: read the profile\nupdate_session_memory: change it",
        "get_session_memory: 读取画像\nupdate_session_memory: 修改画像",
    ),
    # Persona and compaction
    "next_request": ("From the next request", "从下一次请求起生效"),
    "prompt": ("Prompt", "提示词"),
    "policy": ("Policy", "策略"),
    "start_from": ("Start from…", "以…为底稿"),
    "start_from.help": ("Write your own, from a text that exists", "以现成的文字为底稿来写"),
    "persona_dsh": ("DSH's persona", "DSH 的人设"),
    "persona_custom": ("This session's", "本会话的人设"),
    "compaction_dsh": ("DSH's prompt", "DSH 的提示词"),
    "compaction_chat": ("Chat template", "聊天模板"),
    "compaction_custom": ("Your prompt", "你的提示词"),
    "whole_prompt": ("DSH's whole prompt", "DSH 的完整提示词"),
    "in_use": ("in use", "使用中"),
    "unused": (
        "Your text is not used until the first setting says custom.",
        "第一项设为“自定义”后，你的文字才会生效。",
    ),
    "blank": ("Blank, so DSH's is used.", "内容为空，因此仍用 DSH 的。"),
    "not_seen": (
        "DSH's own text shows here once a session that is on has taken a turn.",
        "已开启的会话聊过一轮后，这里才会显示 DSH 自己的文字。",
    ),
    "limits": ("What DSH does not allow", "DSH 不允许插件做的事"),
    "persona_limits": (
        "A plugin can replace only the persona, and not under a preset that supplies the whole prompt, such as "
        "`minimal`.",
        "插件只能替换人设部分；在 `minimal` 这类自带完整提示词的预设下，人设也无法替换。",
    ),
    "compaction_limits": (
        "• Its own compaction cannot be delayed or switched off. A policy can only act sooner.\n"
        "• A chat can be compacted on request only while DSH has it open, between turns.\n"
        "• Compact now keeps the newest message, whatever the policy says.",
        "• 无法推迟或关闭 DSH 自己的压缩，策略只能让压缩提前。\n"
        "• 只有 DSH 正打开着、且不在回复中的对话，才能立即压缩。\n"
        "• 立即压缩只保留最新一条消息，不受策略影响。",
    ),
    "policy_on": (
        "At {share:.1%} of the model's window, older talk becomes a summary of at most {cap:,} tokens. Up to {kept:,} "
        "recent tokens stay as they are, and never more than half the threshold.",
        "上下文达到模型窗口的 {share:.1%} 时，较早的对话会压缩成至多 {cap:,} token 的摘要。近期至多 {kept:,} token "
        "原样保留，且不超过阈值的一半。",
    ),
    "policy_off": ("Off: DSH decides when to compact.", "已关闭：由 DSH 决定何时压缩。"),
    "compact": ("Compact now", "立即压缩"),
    "compact_note": (
        "DSH replaces this chat's context with a summary, and keeps only the newest message as it is. That costs a "
        "model call. Suzu's archive keeps every word.",
        "DSH 会用一份摘要替换这个对话的上下文，只原样保留最新一条消息。这需要调用模型。Suzu 的原文不受影响。",
    ),
    "save_first": ("Save or undo the edits on this page first.", "请先保存或撤销本页的修改。"),
    "needs_dsh": (
        "Only DSH can compact a chat. Start it, open this chat there, and try again.",
        "只有 DSH 能压缩对话。请启动 DSH 并打开这个对话，然后重试。",
    ),
    # Sharing
    "library": ("This session's library", "本会话的记忆库"),
    "alone": ("It has a library of its own.", "它有自己独立的记忆库。"),
    "alone_note": (
        "To have the same companion in a new chat, switch that chat on, come here in it, and press `a` to attach it "
        "to the old one. Both then read and write one memory.",
        "想在新对话里遇到同一个伙伴：先开启新对话的记忆，切换到它，在这里按 `a` 接入旧对话。之后两者读写同一份记忆。",
    ),
    "host": ("Other sessions are attached to its library.", "有其他会话接入了它的记忆库。"),
    "host_note": (
        "They all read and write one memory. To detach one, go to that session.",
        "它们读写同一份记忆。要分离其中一个，请切换到那个会话。",
    ),
    "guest": ("It is attached to another session's library.", "它已接入另一个会话的记忆库。"),
    "guest_note": (
        "They read and write one memory. The persona, compaction and tools stay each session's own. `d` detaches it.",
        "它们读写同一份记忆；人设、压缩和工具仍各自独立。按 `d` 分离。",
    ),
    "shared_with": ("Shared with", "共享的会话"),
    "attach": ("Attach", "接入"),
    "attach.help": ("Attach to another session's library", "接入另一个会话的记忆库"),
    "no_other": ("No other session has a library yet.", "还没有其他会话有记忆库。"),
    "attach_note": (
        "“{this}” will read and write the library of “{other}”, and brings along what it has stored. Each can then "
        "recall what was said in the other. You can detach it again.",
        "“{this}”将读写“{other}”的记忆库，并带上自己已存的内容。此后双方都能回忆起对方说过的话。之后可以再分离。",
    ),
    "attached": (
        "Attached: {messages:,} {messages:message|messages}, {memories:,} {memories:memory|memories}",
        "已接入：{messages:,} 条消息，{memories:,} 条记忆",
    ),
    "detach": ("Detach", "分离"),
    "detach.help": ("Detach, back to its own library", "分离，回到自己的记忆库"),
    "detach_note": (
        "This session goes back to its own library, with its own messages and memories.",
        "本会话将带着自己的消息和记忆，回到自己的记忆库。",
    ),
    "the_others": ("The other sessions", "其他会话"),
    "take_along": ("lose them", "不再拥有这些"),
    "leave_copy": ("keep a copy", "保留一份副本"),
    "detached": (
        "Detached: {messages:,} {messages:message|messages}, {memories:,} {memories:memory|memories}",
        "已分离：{messages:,} 条消息，{memories:,} 条记忆",
    ),
}
