"""An OpenAI-compatible embeddings service."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from suzu_engine.models.encoder import HARMLESS
from suzu_engine.models.http import ServiceError, endpoint, post_json
from suzu_engine.store.settings import Embedding

if TYPE_CHECKING:
    from numpy.typing import NDArray

SERVICE = "The embeddings service"
QUERY_SECONDS = 1.5
"""How long a search waits before it goes on with words alone."""

_INPUTS = 10  # The lowest limit among the common providers.
_SHORTEST_CUT = 32


class _Item(msgspec.Struct):
    embedding: Annotated[list[float], msgspec.Meta(min_length=1, max_length=16384)]
    index: int | None = None


class _Reply(msgspec.Struct):
    data: list[_Item]


class RemoteEncoder:
    remote = True
    piece_bytes = 1400  # Fits the 512 tokens of the smallest hosted models.
    batch = _INPUTS

    def __init__(self, settings: Embedding, key: str) -> None:
        self.name = settings.model
        self._url = endpoint(settings.base_url, "embeddings")
        self.identity = f"{self._url} {settings.model} {settings.dimensions}"
        self._settings = settings
        self._key = key
        self._seconds = settings.timeout_ms / 1000
        self._inputs = _INPUTS

    def is_loaded(self) -> bool:
        return True

    def encode(self, texts: Sequence[str]) -> list[NDArray[Any] | None]:
        vectors: list[NDArray[Any] | None] = []
        while len(vectors) < len(texts):
            vectors += self._insist(texts[len(vectors) : len(vectors) + self._inputs])
        return vectors

    def encode_query(self, query: str) -> NDArray[Any]:
        return self._request([query], QUERY_SECONDS)[0]

    def _insist(self, texts: Sequence[str]) -> Sequence[NDArray[Any] | None]:
        """Ask for less until the service accepts, so that one bad text holds up no other."""
        try:
            if vectors := self._request(texts, self._seconds):
                return vectors
            self._inputs = 1
            return self.encode(texts)
        except ServiceError as error:
            # Not every service says that size is why it answered 400.
            if error.kind not in ("size", "content") and error.status not in (400, 422):
                raise
            if len(texts) > 1:
                half = (len(texts) + 1) // 2
                return [*self._insist(texts[:half]), *self._insist(texts[half:])]
            if error.kind == "content":
                return [None]
            # If a harmless text fails too, the settings are at fault, and no text may be marked as refused.
            self._request([HARMLESS], self._seconds)
            return self._insist([texts[0][: len(texts[0]) // 2]]) if len(texts[0]) >= _SHORTEST_CUT else [None]

    def _request(self, texts: Sequence[str], seconds: float) -> list[NDArray[Any]]:
        """Empty if the reply does not show which vector belongs to which text."""
        import numpy as np

        payload: dict[str, Any] = {"model": self.name, "input": list(texts), "encoding_format": "float"}
        if self._settings.dimensions:
            payload["dimensions"] = self._settings.dimensions
        try:
            reply = post_json(self._url, payload, key=self._key, seconds=seconds, service=SERVICE)
            items = msgspec.convert(reply, _Reply).data
        except msgspec.ValidationError as error:
            raise ServiceError("reply", SERVICE, str(error)) from None
        if len(texts) == 1 != len(items):
            raise ServiceError("reply", SERVICE, f"{len(items)} vectors for one text")
        indexes = {item.index for item in items}
        if len(items) != len(texts) or (len(items) > 1 and indexes not in ({None}, set(range(len(items))))):
            return []
        vectors = [np.array(item.embedding) for item in sorted(items, key=lambda item: item.index or 0)]
        if any(len(vector) != len(vectors[0]) or not 0 < np.abs(vector).max() < 1e30 for vector in vectors):
            raise ServiceError("reply", SERVICE, "vectors that are empty, not finite or of different lengths")
        return vectors
