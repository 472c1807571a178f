"""What erasure, backup, restore and verification are asked, and what they answer."""

from datetime import date, datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from suzu_engine.knowledge.memory import Memory
from suzu_engine.store.messages import Message
from suzu_engine.text.display import counted

SAMPLES = 20


class Target(Struct, frozen=True, kw_only=True):
    """What to forget: references, a phrase, a range of days or everything. Give one of the four."""

    refs: tuple[str, ...] = ()
    """Messages such as `m41`, and memories by id. A memory takes the messages that it came from."""
    matching: str = ""
    """Every message and memory that contains this, in any case, width or Chinese script."""
    since: date | None = None
    until: date | None = None
    """Both days are included, in the profile's time zone."""
    everything: bool = False


class Copy(Struct, frozen=True):
    """A place that may hold the same words, and that erasure does not reach."""

    kind: Literal["dsh_log", "backup", "original_plugin", "settings", "provider"]
    place: str = ""

    def describe(self) -> str:
        return f"{_COPIES[self.kind]}: {self.place}" if self.place else _COPIES[self.kind]


_COPIES = {
    "dsh_log": "DSH's own log of the chat, which its model still sees",
    "backup": "a backup that Suzu cannot rewrite (restoring it here leaves the erased words out)",
    "original_plugin": "the original plugin's files",
    "settings": "a setting or a session id that spells it",
    "provider": "exports, files that you imported, backups kept elsewhere, and what model providers were sent",
}


class Erasure(Struct, kw_only=True, rename="camel"):
    """What goes, or has gone."""

    messages: int = 0
    memories: int = 0
    trimmed: int = 0
    """Memories that stay on other evidence, less the quotes and wording that came from what is erased."""
    uncaptured: int = 0
    """Messages that only DSH's log or a backup holds. They will never be taken in."""
    labels: int = 0
    """Titles, personas, prompts, speakers' names and remarks in the audit trail."""
    backups: int = 0
    stray_files: int = 0
    """Damaged lines and set-aside, temporary or cached files that may hold the words."""
    sessions: list[str] = field(default_factory=list)
    """Other sessions that lose messages: forks, and those attached to the same library."""
    message_samples: list[Message] = field(default_factory=list)
    memory_samples: list[Memory] = field(default_factory=list)
    """The first few of each. Only a preview has them."""
    out_of_reach: list[Copy] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not any(count for count, *_ in self._parts()) and not self.trimmed

    def describe(self, done: bool = False) -> list[str]:
        """In English, with none of the erased words."""
        if self.is_empty:
            return ["Nothing stored matches, so there is nothing to erase."]
        parts = [counted(*part) for part in self._parts() if part[0]]
        lines = [f"{'Erased' if done else 'To be erased'}: {', '.join(parts)}."] if parts else []
        if self.trimmed:
            memories = counted(self.trimmed, "memory", "memories")
            lines.append(f"Kept on other evidence, without what came from the erased words: {memories}.")
        if self.sessions:
            lines.append(f"Forks and attached sessions that are affected: {', '.join(self.sessions)}.")
        return [*lines, "Out of Suzu's reach:", *(f"- {copy.describe()}" for copy in self.out_of_reach)]

    def _parts(self) -> list[tuple[int, str, str]]:
        return [
            (self.messages, "message", "messages"),
            (self.memories, "memory", "memories"),
            (self.uncaptured, "message not in the archive", "messages not in the archive"),
            (self.labels, "title, name or remark", "titles, names or remarks"),
            (self.stray_files, "set-aside or cached item", "set-aside or cached items"),
            (self.backups, "backup's copy", "backups' copies"),
        ]


class BackupInfo(Struct, frozen=True):
    path: Path
    created: datetime
    sessions: int
    size: int
    """Of the file, in bytes."""


class Restored(Struct, frozen=True):
    backup: BackupInfo
    kept: Path | None
    """A backup of what was replaced; None if there was nothing."""
    notes: list[str]


class Finding(Struct, frozen=True):
    place: str
    """A path inside the data folder, with the line if there is one."""
    text: str
    repaired: bool = False


class Verdict(Struct, frozen=True):
    findings: list[Finding]
    notes: list[str]
    """Worth knowing, though nothing is wrong."""
    messages: int
    changes: int

    @property
    def ok(self) -> bool:
        return all(finding.repaired for finding in self.findings)
