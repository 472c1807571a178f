"""What turns text into vectors, and which one the settings choose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from suzu_engine.errors import SuzuError
from suzu_engine.store.settings import Embedding
from suzu_engine.store.store import Store

if TYPE_CHECKING:
    from numpy.typing import NDArray

HARMLESS = "Hello, 你好"
"""For trying an encoder without sending anything of the user's."""


class NoEncoder(SuzuError):
    """Search is on words only. The message says why."""


class Encoder(Protocol):
    name: str
    identity: str
    """Vectors can be compared only if this is the same."""
    remote: bool
    piece_bytes: int
    """How much UTF-8 it reads of one text. Bytes follow tokens closely in both Chinese and English."""
    batch: int
    """How many messages to encode between two saves."""

    def is_loaded(self) -> bool:
        """Whether it can start on a text at once."""

    def encode(self, texts: Sequence[str]) -> list[NDArray[Any] | None]:
        """None for a text that it refuses."""

    def encode_query(self, query: str) -> NDArray[Any]: ...


def uses_service(settings: Embedding) -> bool:
    return bool(settings.enabled and settings.base_url and settings.model)


def encoder_for(store: Store) -> Encoder:
    """Quick: it loads no model and makes no request."""
    settings = store.settings().embedding
    if uses_service(settings):
        from suzu_engine.models.embeddings import RemoteEncoder

        return RemoteEncoder(settings, store.api_key("embedding"))
    from suzu_engine.models.encoder_local import LocalEncoder

    return LocalEncoder(settings.local_model)
