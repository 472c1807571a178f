"""The closed word classes of Chinese and English that search treats specially."""

STOP_CHARACTERS = frozenset(
    "的了是在我你您他她它们这那哪吗呢吧啊呀嘛哦嗯么啥和与或及就都也还又很着过得地把被给让对从为有个些不没什怎之其而"
)

_STOP_WORDS = """
a an the and or but nor so if then than as of to in on at by for from with without about into onto over under up out off
i me my mine myself we us our ours you your yours he him his she her hers it its they them their theirs themselves
himself herself itself yourself this that these those there here what which who whom whose when where why how
am is are was were be been being do does did done doing have has had having would shall should could might must can
not no yes very too also just really some any each both such own other ever yet still again
can't won't can’t won’t cannot s t
什么 怎么 怎样 怎么样 如何 为什么 为何 为啥 哪里 哪儿 哪个 哪些 哪家 哪种 哪位 哪天 哪年 多少 多久
多大 几点 几个 几次 谁 几 多
我们 你们 他们 她们 它们 咱们 自己 这个 那个 这些 那些 这里 那里 这样 那样 这次 那次 那天 那家
那会儿 那阵 时候 当时 一下 一些 一个
是不是 有没有 是否 还是 或者 以及 而且 但是 因为 所以 如果 就是 没有 不是 可以 能不能 已经 曾经 曾
到底 究竟 分别 各自 关于 对于
来着 回事 怎么回事 什么样 干什么 记得 请问 的话 会 能 要 去 来 到 说 做 跟 时 里 中
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_LIGHT_WORDS = """
kind type sort thing way time many much long often go get make take give come say tell mention talk discuss share ask
think feel know want like likely use will one name call happen recent recently current currently now first last latest
before after during while since ago between around through more most all new remember remind chat conversation previous
earlier participate describe consider plan start
聊 谈 讲 干 聊天 讨论 发生
提到 提过 说过 聊过 聊到 告诉 分享 事情 东西 情况 名字 叫 用 现在 目前 最近 最后 最初 最终 原来
原本 以前 之前 之后 后来 当初 平时
结果 原因 方式 办法 内容 问题 时间 期间 经过 一次 第一次
"""
LIGHT_WORDS = frozenset(_LIGHT_WORDS.split())
"""They frame a question more than they name its subject."""

# Each base form, then the forms that a stemmer cannot lead back to it.
_IRREGULAR = """
become became|begin began begun|bite bitten|blow blew blown|break broke broken|bring brought|build built|burn burnt
buy bought|catch caught|choose chose chosen|come came|dig dug|draw drew drawn|dream dreamt|drink drank drunk
drive drove driven|eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown
forget forgot forgotten|forgive forgave forgiven|freeze froze frozen|get got gotten|give gave given|go went gone goes
grow grew grown|hang hung|hear heard|hide hid hidden|hold held|keep kept|know knew known|lead led|learn learnt
leave left|lend lent|lose lost|make made|mean meant|meet met|pay paid|ride rode ridden|run ran|say said|see saw seen
seek sought|sell sold|send sent|shake shook shaken|shoot shot|show shown|sing sang sung|sit sat|sleep slept
speak spoke spoken|spend spent|stand stood|steal stole stolen|stick stuck|swim swam swum|take took taken|teach taught
tear tore torn|tell told|think thought|throw threw thrown|understand understood|wake woke woken|wear wore worn|win won
write wrote written|child children|man men|woman women|person people|foot feet|tooth teeth|mouse mice|wife wives
knife knives|shelf shelves|favorite favourite favourites fav fave|color colour colours|theater theatre|center centre
"""
BASE_FORMS = {
    form: entry.split()[0] for entry in _IRREGULAR.strip().replace("\n", "|").split("|") for form in entry.split()[1:]
}
