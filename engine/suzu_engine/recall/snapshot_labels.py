"""The snapshot's own words, in the chat's language, so that they do not pull the reply into another."""

from typing import NamedTuple


class Labels(NamedTuple):
    opening: str
    update: str
    onboarding: str
    withdrawn: str
    outdated: str
    quote: str
    headings: dict[str, str]
    marks: dict[str, str]


ENGLISH = Labels(
    opening=(
        "[Suzu memory] Notes kept from earlier talk; the user did not just write them. Draw on them where they fit, "
        "without reciting them. A later note replaces an earlier one with the same id. "
        "For more, use suzu_memory_search."
    ),
    update="[Suzu memory]",
    onboarding=(
        "[Suzu memory] Nothing is known about this user yet. Answer their message first. Then, only if it suits the "
        "moment, ask one short optional question: what role, purpose or style they want from you. Never ask it again."
    ),
    withdrawn="Withdrawn, so do not use or bring up:",
    outdated="No longer so:",
    quote="Said: ",
    headings={
        "persona": "Who you are:",
        "identity": "Your names and traits:",
        "situation": "How things stand:",
        "relationship": "Your role with the user:",
        "mission": "What this chat is for:",
        "guidance": "How to go about it:",
        "roleplay": "Role-play preset (fiction, not fact):",
        "requirement": "The user asks of you:",
        "pinned": "Pinned:",
        "confirmed": "The user has confirmed:",
        "preference": "The user's preferences:",
        "observed": "Observed, not confirmed:",
        "hot": "Related:",
    },
    marks={
        "roleplay": "role-play",
        "hypothetical": "hypothetical",
        "paused": "paused",
        "due": "planned for",
        "observed": "unconfirmed",
        "assistant": "about you",
    },
)

CHINESE = Labels(
    opening=(
        "[Suzu memory] 以下是从以往对话中留下的记录，不是用户刚说的话。合适时自然运用，不要复述。"
        "编号相同时以较新的一条为准。其余内容用 suzu_memory_search 查找。"
    ),
    update="[Suzu memory]",
    onboarding=(
        "[Suzu memory] 目前对这位用户还一无所知。先回应用户的消息；之后若时机合适，可以简短地问一句，"
        "对方可以不答：希望你担任什么角色、用来做什么、用什么风格。以后不要再问。"
    ),
    withdrawn="已撤回，不要再使用或提起：",
    outdated="已不再成立：",
    quote="原话：",
    headings={
        "persona": "你的基础人格：",
        "identity": "你的称呼与特点：",
        "situation": "当前相处状态：",
        "relationship": "你与用户的关系：",
        "mission": "本会话的使命：",
        "guidance": "相处方式：",
        "roleplay": "扮演预设（虚构，不是事实）：",
        "requirement": "用户对你的要求：",
        "pinned": "置顶记忆：",
        "confirmed": "用户已确认：",
        "preference": "用户偏好：",
        "observed": "观察所得，未经确认：",
        "hot": "相关记忆：",
    },
    marks={
        "roleplay": "扮演",
        "hypothetical": "假设",
        "paused": "暂停",
        "due": "原定",
        "observed": "未确认",
        "assistant": "关于你",
    },
)
