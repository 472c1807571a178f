"""A session to read: its memories with their quotes, then every message. Stored text never becomes markup."""

import re
from collections.abc import Iterator

from suzu_engine.custody.export import Share
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import ASSISTANT, USER, Memory
from suzu_engine.store.archive import Archive
from suzu_engine.store.library import Library
from suzu_engine.store.messages import Message
from suzu_engine.store.settings import Settings
from suzu_engine.text.display import one_line, printable

_INLINE = r"[\\`*_\[\]<~|$]|&(?=#?\w+;)|://|==|%%|\{[{%]"
_MARKUP = re.compile(rf"{_INLINE}|^(?:[^\S\n]|[-+#>=:]|\d+[.)](?:\s|$))", re.MULTILINE)
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>~|$&#{]|:(?=//)|=(?==)|%(?=%)|^[-+=:]|(?<=\d)[.)](?=\s|$)")
_BACKTICKS = re.compile("`{3,}")


def as_markdown(library: Library, session: str, title: str, settings: Settings) -> Iterator[str]:
    share, ledger = Share(library, session), ledger_of(library)
    pages = _Pages(library, share, settings)
    own = [memory for memory in ledger.all() if share.has_memory(memory) and memory.status != "rejected"]
    live = [memory for memory in own if memory.status == "live"]
    sections = {
        "What holds now": [memory for memory in live if memory.kind == "state" and memory.is_current],
        "What held before": [memory for memory in live if memory.kind == "state" and not memory.is_current],
        "Events": sorted((memory for memory in live if memory.kind == "event"), key=lambda event: str(event.start)),
        "Waiting for review": [memory for memory in own if memory.status == "review" and memory.is_claim],
    }
    count = sum(map(len, sections.values()))
    yield f"# {_inline(title or session)}\n\n"
    yield f"Session {_inline(session)}. Messages: {share.count:,}. Memories: {count:,}. "
    yield f"Times are in {_inline(str(settings.zone))}.\n\n"
    if count:
        yield "## Memories\n\n"
    for heading, memories in sections.items():
        if memories:
            yield f"### {heading}\n\n"
            yield from map(pages.memory, memories)
    yield "## Messages\n\n"
    for batch in share.batches():
        yield "".join(pages.message(message, message.position in ledger.hidden) for message in batch)


class _Pages:
    def __init__(self, library: Library, share: Share, settings: Settings) -> None:
        self._archive = library.view(Archive)
        self._share = share
        self._settings = settings
        self._zone = settings.zone
        self._names = {USER: settings.user_name, ASSISTANT: settings.memory_owner}
        self._speakers: dict[str, str] = {}
        self._thread: str | None = None
        self._threads = 0
        self._day = ""

    def memory(self, memory: Memory) -> str:
        days = " to ".join(map(str, dict.fromkeys(filter(None, (memory.start, memory.end)))))
        tags = (
            self._names.get(memory.subject, memory.subject),
            (memory.section or memory.category or memory.kind).replace("_", " "),
            days if memory.start else days and f"until {days}",
            memory.phase if memory.phase != "current" else "",
            memory.world if memory.world != "real" else "",
            "written by the user" if memory.by_user else memory.basis if memory.basis != "said" else "",
            "pinned" if memory.pinned else "",
            memory.id,
        )
        parts = [f"#### {_inline(' · '.join(filter(None, tags)))}\n\n", _block(memory.text, "")]
        for evidence in self._share.evidence(memory):
            if source := self._archive.get(evidence.position):
                said = f", {source.time.astimezone(self._zone):%Y-%m-%d}" if source.time else ""
                stance = "Against" if evidence.stance == "against" else "Quote"
                parts += [f"{stance}: {self._speaker(source)}{said}, {source.ref}\n\n", _block(evidence.quote, "> ")]
        return "".join(parts)

    def message(self, message: Message, hidden: bool) -> str:
        day, _, time = (message.time.astimezone(self._zone).isoformat()[:16] if message.time else "").partition("T")
        headings = ""
        if message.thread != self._thread:
            self._thread, self._threads, self._day = message.thread, self._threads + 1, ""
            headings += f"### Conversation {self._threads}\n\n"
        if day and day != self._day:
            self._day = day
            headings += f"#### {day}\n\n"
        notes = " · ".join(filter(None, (time, message.ref, "hidden from recall" if hidden else "")))
        return f"{headings}**{self._speaker(message)}** · {notes}\n\n{_block(message.text, '> ')}"

    def _speaker(self, message: Message) -> str:
        name = self._settings.speaker(message)
        if name not in self._speakers:
            self._speakers[name] = _inline(name)
        return self._speakers[name]


def _inline(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", one_line(text))


def _block(text: str, prefix: str) -> str:
    """Plain words flow as prose. Anything that a renderer might act on is fenced, so it too stays as it was written."""
    text = printable(text.replace("\r\n", "\n")).strip("\n")
    if _MARKUP.search(text):
        fence = "`" + max(_BACKTICKS.findall(text), key=len, default="``")
        return f"{fence}text\n{text}\n{fence}\n\n"
    return prefix + text.replace("\n", f"  \n{prefix}") + "\n\n"
