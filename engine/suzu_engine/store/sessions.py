"""What is stored about one session. Fields with a description are the user's to set."""

from typing import Annotated, Literal

from msgspec import Meta, field

from suzu_engine.errors import SuzuError
from suzu_engine.store.folder import key_of
from suzu_engine.store.settings import Group

MAX_SESSION_ID = 500

LibraryKey = Annotated[str, Meta(pattern=r"^([0-9a-f]{32})?\Z")]


def _prompt(description: str) -> Meta:
    return Meta(max_length=32_000, description=description)


class CompactionPolicy(Group, frozen=True):
    enabled: Annotated[bool, Meta(description="Compact this session earlier than DSH would.")] = False
    threshold_ratio: Annotated[
        float, Meta(ge=0.05, le=0.8, description="Share of the model's window at which to compact.")
    ] = 0.164
    retain_tokens: Annotated[int, Meta(ge=0, le=1_000_000, description="Recent context kept as it is.")] = 64_000
    max_tokens: Annotated[int, Meta(ge=512, le=8192, description="Cap of the summary.")] = 6000


class Session(Group, frozen=True):
    id: str
    enabled: bool = False
    title: str = ""
    library: LibraryKey = ""
    """The key of the library that it is attached to; empty for its own."""
    visited: tuple[LibraryKey, ...] = ()
    """The keys of the libraries that it was ever attached to, which hold copies of its messages."""
    parent: str = ""
    """The session that it was forked from."""
    imported: bool = False
    """It began as an import, so DSH is not expected to know it."""
    kept: bool = False
    """The user chose to keep it, though DSH no longer has it."""
    revision: int = 0

    persona_mode: Annotated[Literal["dsh", "custom"], Meta(description="DSH's persona, or this session's.")] = "dsh"
    persona: Annotated[str, _prompt("This session's persona.")] = ""
    compaction_mode: Annotated[
        Literal["dsh", "chat", "custom"], Meta(description="Compaction prompt: DSH's, the chat template, or custom.")
    ] = "dsh"
    compaction_prompt: Annotated[str, _prompt("The custom compaction prompt.")] = ""
    compaction: CompactionPolicy = field(default_factory=CompactionPolicy)
    snapshot: Annotated[bool, Meta(description="Give the model the profile, pinned and hot memories.")] = True
    onboarding: Annotated[bool, Meta(description="Allow one question about role and style in a new chat.")] = True
    companion_tools: Annotated[bool, Meta(description="Offer the companion tool set.")] = False
    profile_tools: Annotated[bool, Meta(description="Offer the profile tool set.")] = False

    @property
    def library_key(self) -> str:
        return self.library or key_of(self.id)


def check_session_id(session: str) -> None:
    if not session.strip() or len(session) > MAX_SESSION_ID or not session.isprintable():
        raise SuzuError(f"A session id is 1 to {MAX_SESSION_ID} printable characters. `suzu status` lists the ids.")
