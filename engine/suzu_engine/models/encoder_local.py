"""An ONNX encoder on this machine, through fastembed. It never touches the network."""

from __future__ import annotations

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from suzu_engine.errors import SuzuError
from suzu_engine.models.encoder_files import POOLING, find_graph, fingerprint, folder_of, is_hub_name, listed
from suzu_engine.text.display import one_line

if TYPE_CHECKING:
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

_loading = threading.Lock()
_loaded: dict[tuple[str, Path, str], TextEmbedding] = {}
"""At most one, since each takes several hundred megabytes."""


class LocalEncoder:
    remote = False
    piece_bytes = 450  # The default model reads 128 tokens.
    batch = 128

    def __init__(self, setting: str) -> None:
        self.name = setting
        self._graph = find_graph(setting)
        self.identity = fingerprint(self._graph)
        self._key = setting, self._graph, self.identity

    def is_loaded(self) -> bool:
        return self._key in _loaded

    def encode(self, texts: Sequence[str]) -> list[NDArray[Any] | None]:
        return list(self._run(texts, query=False))

    def encode_query(self, query: str) -> NDArray[Any]:
        return self._run([query], query=True)[0]

    def _run(self, texts: Sequence[str], query: bool) -> list[NDArray[Any]]:
        try:
            with _loading:
                if not self.is_loaded():
                    _loaded.clear()
                    _loaded[self._key] = _load(*self._key)
                model = _loaded[self._key]
            return list(model.query_embed(texts) if query else model.passage_embed(texts, batch_size=16))
        except Exception as error:  # onnxruntime and tokenizers share no narrower base class.
            fix = "Run `suzu encoder download --again`." if is_hub_name(self.name) else "Check embedding.localModel."
            raise SuzuError(f"The encoder {self.name} cannot be run ({one_line(str(error), 160)}). {fix}") from error


def _load(setting: str, graph: Path, identity: str) -> TextEmbedding:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    folder = folder_of(setting)
    file = graph.relative_to(folder).as_posix()
    name = setting if is_hub_name(setting) and listed(setting) else f"local/{identity}/{file}"
    if not listed(name):
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
        TextEmbedding.add_custom_model(
            name,
            PoolingType.CLS if pooling.get("pooling_mode_cls_token") else PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=name),
            dim=0,  # Only reported back; the vectors tell their own length.
            model_file=file,
        )
    return TextEmbedding(
        name, cache_dir=str(folder), specific_model_path=str(folder), local_files_only=True, cuda=False
    )
