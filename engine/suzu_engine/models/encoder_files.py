"""Where a local encoder's files are, and the only code that downloads any."""

import hashlib
import io
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from suzu_engine.errors import SuzuError
from suzu_engine.models.encoder import NoEncoder
from suzu_engine.store.files import make_folder, write_atomic
from suzu_engine.store.store import Progress
from suzu_engine.text.display import one_line

POOLING = "1_Pooling/config.json"
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
_OPTIONAL = ("config.json", "special_tokens_map.json", POOLING)
_USUAL_GRAPHS = ("model_optimized.onnx", "model.onnx", "onnx/model.onnx")
_COMPLETE = "downloaded"
"""Written last, so that half a download is never taken for a model."""


def is_off(setting: str) -> bool:
    return setting.strip().lower() in ("", "off")


def is_hub_name(setting: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", setting, re.ASCII)) and not Path(setting).is_dir()


def folder_of(setting: str) -> Path:
    """Downloads are shared by every profile, and stay out of backups."""
    if not is_hub_name(setting):
        return Path(setting).expanduser().absolute()
    from platformdirs import user_cache_path

    models = os.environ.get("SUZU_MODELS") or user_cache_path("suzu", appauthor=False) / "models"
    return Path(models).expanduser() / setting.lower().replace("/", "--")


def needs_download(setting: str) -> bool:
    return is_hub_name(setting) and not (folder_of(setting) / _COMPLETE).exists()


def find_graph(setting: str) -> Path:
    """The ONNX file of a usable encoder, or NoEncoder."""
    if is_off(setting):
        raise NoEncoder("The local encoder is off. `suzu config reset embedding.localModel` switches it on.")
    if needs_download(setting):
        raise NoEncoder(f"The encoder {setting} is not downloaded. Run `suzu encoder download`.")
    folder = folder_of(setting)
    fix = "Run `suzu encoder download --again`." if is_hub_name(setting) else "Check embedding.localModel."
    if not folder.is_dir():
        raise NoEncoder(f"The encoder's folder {folder} does not exist. {fix}")
    graph = _graph_among(
        path.relative_to(folder).as_posix() for place in ("*.onnx", "onnx/*.onnx") for path in folder.glob(place)
    )
    missing = [name for name in _TOKENIZER if not (folder / name).is_file()]
    if not graph or missing:
        raise NoEncoder(f"The encoder's folder {folder} has no {missing[0] if graph else '.onnx file'}. {fix}")
    return folder / graph


def fingerprint(graph: Path) -> str:
    """Follows the weights, not the path: a moved model keeps its vectors, and a replaced one does not."""
    stat = graph.stat()
    return _sampled(graph, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=8)
def _sampled(graph: Path, size: int, modified: int) -> str:
    digest = hashlib.sha256(str(size).encode())
    with graph.open("rb") as file:
        for index in range(64):
            file.seek(size * index // 64)
            digest.update(file.read(4096))
    return digest.hexdigest()


def _graph_among(names: Iterable[str]) -> str | None:
    graphs = sorted(name for name in names if name.endswith(".onnx"))
    return next((name for name in (*_USUAL_GRAPHS, *graphs) if name in graphs), None)


def listed(name: str) -> dict[str, Any] | None:
    """fastembed's entry for a model that it knows."""
    from fastembed import TextEmbedding

    return next(
        (model for model in TextEmbedding.list_supported_models() if model["model"].lower() == name.lower()), None
    )


def download(name: str, progress: Progress, mirror: str = "", again: bool = False) -> None:
    """Fetch fastembed's build of a model, or else the ONNX export in the model's own repository."""
    from huggingface_hub import HfApi, constants
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": False, "name": None, "file": io.StringIO()})  # type: ignore[no-untyped-call]

        def update(self, n: float = 1) -> None:
            super().update(n)
            progress(int(self.n), int(self.total or 0))

    constants.HF_HUB_DISABLE_XET = True  # Xet transfers go round a mirror.
    hub = HfApi(endpoint=(mirror or os.environ.get("HF_ENDPOINT", "")).rstrip("/") or None, token=False)
    entry = listed(name)
    source = (entry and entry["sources"]["hf"]) or name
    folder = make_folder(folder_of(name))
    try:
        info = hub.model_info(source, timeout=20)
        offered = [file.rfilename for file in info.siblings or ()]
        graph = entry["model_file"] if entry else _graph_among(offered)
        if graph not in offered or not set(_TOKENIZER) <= set(offered):
            raise SuzuError(f"{source} has no ONNX export with a tokenizer. Set embedding.localModel to one that has.")
        extra = entry["additional_files"] if entry else [f"{graph}_data"]
        for file in (*_TOKENIZER, *_OPTIONAL, *extra, graph):
            if file in offered:
                hub.hf_hub_download(source, file, local_dir=folder, force_download=again, tqdm_class=Bar)
    except (OSError, ValueError, httpx.HTTPError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        status = getattr(getattr(error, "response", None), "status_code", None)
        raise SuzuError(
            f"{source} could not be downloaded from {hub.endpoint} "
            f"({f'HTTP {status}' if status else one_line(str(error), 100)}). "
            "Try `suzu encoder download --mirror URL`, or set embedding.localModel to a folder."
        ) from error
    write_atomic(folder / _COMPLETE, source.encode())
