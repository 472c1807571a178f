"""Profile-wide settings. Their types, ranges and descriptions also drive the workbench and the docs."""

from datetime import tzinfo
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, field

from suzu_engine.store.messages import Message

_URL = r"^(https?://[^\s/@]+(/\S*)?)?$"
_VARIABLE = r"^([A-Za-z_][A-Za-z0-9_]*)?$"


def _number(low: float, high: float, description: str) -> Meta:
    return Meta(ge=low, le=high, description=description)


def _text(description: str, pattern: str | None = None) -> Meta:
    return Meta(max_length=2000, pattern=pattern, description=description)


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Asia/Shanghai") from None


class Group(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """Only what differs from the defaults is stored."""


class Window(Group, frozen=True):
    start: Annotated[str, Meta(pattern=r"^([01]\d|2[0-3]):[0-5]\d$")]
    end: Annotated[str, Meta(pattern=r"^(([01]\d|2[0-3]):[0-5]\d|24:00)$")]

    def __post_init__(self) -> None:
        if self.start == self.end:
            raise ValueError("a window cannot end when it starts; a whole day is 00:00-24:00")


class OffPeakSchedule(Group, frozen=True):
    time_zone: Annotated[str, _text("The zone in which the windows are read.")] = "Asia/Shanghai"
    weekends: Annotated[bool, Meta(description="Saturday and Sunday are off-peak all day.")] = True
    windows: Annotated[
        tuple[Window, ...], Meta(max_length=48, description="Daily off-peak hours, such as 12:00-14:00, 22:00-08:00.")
    ] = (Window("00:00", "09:00"), Window("12:00", "14:00"), Window("18:00", "24:00"))

    def __post_init__(self) -> None:
        _check_zone(self.time_zone)


class Embedding(Group, frozen=True):
    local_model: Annotated[str, _text("The local encoder: a hub name, a folder with an ONNX export, or off.")] = (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    enabled: Annotated[bool, Meta(description="Use the remote service, once its address and model are set.")] = True
    base_url: Annotated[str, _text("Address of an OpenAI-compatible embeddings service.", _URL)] = ""
    model: Annotated[str, _text("The service's model. With an address, it replaces the local encoder.")] = ""
    dimensions: Annotated[int, _number(0, 16384, "Vector length to ask for; 0 leaves it to the service.")] = 0
    api_key_env: Annotated[str, _text("Environment variable that holds the service's key.", _VARIABLE)] = ""
    timeout_ms: Annotated[int, _number(1000, 600_000, "Deadline of one background request.")] = 30_000


class Prices(Group, frozen=True):
    input: Annotated[float, _number(0, 1000, "Off-peak USD per million input tokens, for estimates.")] = 0.15
    cached_input: Annotated[float, _number(0, 1000, "Off-peak USD per million cached input tokens.")] = 0.003
    output: Annotated[float, _number(0, 1000, "Off-peak USD per million output tokens.")] = 0.6
    peak_factor: Annotated[float, _number(1, 100, "What prices are multiplied by outside off-peak hours.")] = 2.0


class Settings(Group, frozen=True):
    enabled: Annotated[bool, Meta(description="Master switch. Off pauses every session and keeps the data.")] = True
    time_zone: Annotated[str, _text("Your IANA time zone; empty follows the system.")] = ""
    user_name: Annotated[str, _text("What the user is called in memories and recall.")] = "User"
    memory_owner: Annotated[str, _text("What the assistant is called in memories and recall.")] = "Assistant"

    recall_limit: Annotated[int, _number(0, 100, "Most passages a search returns; 0 fills the budget.")] = 0
    recall_maximum_characters: Annotated[int, _number(200, 48_000, "The budget of one search result.")] = 4000
    embedding: Embedding = field(default_factory=Embedding)

    automatic_maintenance: Annotated[bool, Meta(description="Maintain in the background; off is manual mode.")] = True
    auto_extract: Annotated[bool, Meta(description="Off allows only tool and hand writes of memories.")] = True
    off_peak_only: Annotated[bool, Meta(description="Automatic maintenance waits for off-peak hours.")] = False
    off_peak_schedule: OffPeakSchedule = field(default_factory=OffPeakSchedule)
    daily_token_limit: Annotated[int, _number(0, 10**10, "Most maintenance tokens a day; 0 is no cap.")] = 500_000
    prices: Prices = field(default_factory=Prices)

    analysis_provider: Annotated[str, _text("DSH provider for maintenance; empty uses the session's.")] = ""
    analysis_model: Annotated[str, _text("Model for maintenance; empty uses the session's.")] = ""
    analysis_base_url: Annotated[str, _text("An OpenAI-compatible endpoint to use instead of DSH.", _URL)] = ""
    analysis_api_key_env: Annotated[str, _text("Environment variable that holds its key.", _VARIABLE)] = ""
    analysis_timeout_ms: Annotated[int, _number(1000, 600_000, "Deadline of one model call.")] = 180_000
    analysis_max_tokens: Annotated[int, _number(256, 64_000, "Output cap of one model call.")] = 32_768
    maximum_output_characters: Annotated[int, _number(1024, 2_000_000, "A longer reply is refused.")] = 262_144

    archive_batch_characters: Annotated[int, _number(100, 1_000_000, "Text that closes a batch.")] = 12_000
    archive_batch_messages: Annotated[int, _number(1, 1000, "Messages that close a batch.")] = 100
    archive_context_characters: Annotated[int, _number(0, 1_000_000, "Budget of each neighbouring turn.")] = 12_000
    archive_request_characters: Annotated[int, _number(8000, 2_000_000, "Cap of one whole request.")] = 64_000

    batched_compaction: Annotated[bool, Meta(description="Summarise in pieces what does not fit one call.")] = True
    compaction_batch_characters: Annotated[
        int, _number(0, 10_000_000, "Size of a piece, at least 4000; 0 follows the model's window.")
    ] = 0
    compaction_concurrency: Annotated[int, _number(1, 8, "Pieces summarised at once.")] = 3

    max_profile_characters: Annotated[int, _number(100, 4000, "Length of the profile that the model sees.")] = 300
    max_items_per_section: Annotated[int, _number(1, 20, "Preference or requirement cards that it sees.")] = 3
    max_text_bytes: Annotated[int, _number(256, 65_536, "Longest text that a tool may store.")] = 4096

    language: Annotated[Literal["auto", "zh", "en"], Meta(description="The workbench's language.")] = "auto"
    theme: Annotated[Literal["dark", "light"], Meta(description="The workbench's colours.")] = "dark"
    ascii: Annotated[bool, Meta(description="Draw the workbench with ASCII characters only.")] = False
    keymap: Annotated[dict[str, str], Meta(description="Workbench keys by action id, as JSON.")] = {}

    def __post_init__(self) -> None:
        if self.time_zone:
            _check_zone(self.time_zone)
        if 0 < self.compaction_batch_characters < 4000:
            raise ValueError("compactionBatchCharacters is 0 or at least 4000")

    def speaker(self, message: Message) -> str:
        return message.speaker or (self.user_name if message.role == "user" else self.memory_owner)

    @property
    def zone(self) -> tzinfo:
        if self.time_zone:
            return ZoneInfo(self.time_zone)
        from tzlocal import get_localzone

        return get_localzone()
