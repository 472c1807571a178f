from suzu_tui.locales import Strings

STRINGS: Strings = {
    "help": (
        "The map groups what is known around its topics and people; a line between two groups counts what they share. "
        "`Enter` puts a node in the middle, with labelled edges to its neighbours. "
        "`Esc` retraces your steps, and `M` is the map again.\n\n"
        "`@` person, place or thing   `#` topic   `●` state   `○` former state   `▲` event   `□` episode\n\n"
        "`Tab` moves to the side pane, where `Enter` on a quote opens the conversation. "
        "Episodes, topics and names appear with no model; maintenance adds states and events.",
        "全景图按主题和人物把已知内容分组，两组之间的连线标出共有的记忆数。"
        "`Enter` 把节点放到中央，并画出通往相邻节点的关系；`Esc` 沿原路返回，`M` 回到全景。\n\n"
        "`@` 人物、地点或事物   `#` 主题   `●` 状态   `○` 曾经的状态   `▲` 事件   `□` 经历\n\n"
        "`Tab` 移到侧栏，在原话上按 `Enter` 可打开当时的对话。"
        "经历、主题和名字无需模型即可出现；整理后会加入状态和事件。",
    ),
    "map": ("Map", "全景"),
    "map.help": ("Show the whole map", "回到全景图"),
    "focus": ("Focus", "聚焦"),
    "focus.help": ("Put the chosen node in the middle", "把所选节点放到中央"),
    "back": ("Back", "返回"),
    "back.help": ("Retrace a step, then clear the filters", "返回上一步，再按则清除筛选"),
    "find": ("Find", "查找"),
    "find.help": ("Find a node and focus it", "查找节点并聚焦"),
    "kind": ("Kind", "类型"),
    "kind.help": ("Filter the graph by kind", "按类型筛选图谱"),
    "category": ("Category", "类别"),
    "category.help": ("Filter the graph by category", "按类别筛选图谱"),
    "path": ("Path", "路径"),
    "path.help": ("Show the path from this node to another", "显示此节点到另一节点的路径"),
    "earlier": ("Earlier", "更早"),
    "earlier.help": ("Step back in time, to what was believed then", "回到更早，查看当时的认识"),
    "later": ("Later", "更晚"),
    "later.help": ("Step forward in time", "前进到更晚"),
    "day": ("Go to a day", "跳到某天"),
    "day.help": ("Show the graph as it was on a day", "查看某一天的图谱"),
    "up": ("Node above", "上方节点"),
    "down": ("Node below", "下方节点"),
    "left": ("Node to the left", "左侧节点"),
    "right": ("Node to the right", "右侧节点"),
    "page_down": ("More neighbours", "更多相邻节点"),
    "page_up": ("Earlier neighbours", "上一页相邻节点"),
    "detail": ("Detail", "详情"),
    "any": ("Everything", "全部"),
    "now": ("now", "现在"),
    "as_of": ("as of {day}", "截至 {day}"),
    "size": ("{nodes:,} {nodes:node|nodes}", "{nodes:,} 个节点"),
    "page": ("{first:,}–{last:,} of {count:,} · PgDn", "第 {first:,}–{last:,} 个，共 {count:,} 个 · PgDn"),
    "path_to": ("Path from {name} to…", "从 {name} 到…的路径"),
    "no_path": ("Nothing links these two, under the filters that are set.", "在当前筛选下，这两个节点之间没有路径。"),
    "empty": ("Nothing to draw yet. The graph grows as you chat.", "还没有可画的内容。图谱会随着聊天生长。"),
    "no_match": ("Nothing passes the filters. `Esc` clears them.", "没有符合筛选的内容。按 `Esc` 清除筛选。"),
    "about": ("about", "关于"),
    "part_of": ("part of", "属于"),
    "in_topic": ("topic", "主题"),
    "supersedes": ("replaces", "取代"),
    "corrects": ("corrects", "更正"),
    "contradicts": ("disputes", "矛盾"),
    "causes": ("causes", "导致"),
    "related": ("related", "相关"),
}
