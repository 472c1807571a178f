import json
import shutil
import socket
import threading

import pytest

from suzu_engine.engine import Engine
from suzu_engine.errors import Cancelled, SuzuError
from suzu_engine.models import encoder_local
from suzu_engine.models.encoder_files import folder_of
from tests.embeddings_mock import embeddings_service
from tests.support import chat, suzu

MODEL = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """A real download, stopped once on the way."""
    folder = tmp_path_factory.mktemp("models")
    with pytest.MonkeyPatch.context() as patch, Engine(folder / "data") as engine:
        patch.setenv("SUZU_MODELS", str(folder))
        engine.config.set({"embedding.localModel": MODEL})

        def stop(done, total):
            if done > 5_000_000:
                raise Cancelled

        with pytest.raises(Cancelled):
            engine.vectors.download(stop)
        assert engine.vectors.status().needs_download
        seen = []
        engine.vectors.download(lambda *counts: seen.append(counts))
        assert seen[-1][0] == seen[-1][1] > 5_000_000
    return folder


@pytest.fixture
def local(engine, models, monkeypatch):
    monkeypatch.setenv("SUZU_MODELS", str(models))
    engine.config.set({"embedding.localModel": MODEL})
    return engine


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network."))


def test_a_paraphrase_is_found_without_the_network(local, offline):
    texts = [f"Invoice {number} was filed with the accountant." for number in range(20)]
    chat(local, "s", *texts, "Paperwork is dull. " * 60 + "\nOur kitten sleeps on the radiator all day.")
    assert local.vectors.build("s") == 21
    assert local.vectors.similar("s", "where does the cat nap").nearest(1)[0].tolist() == [20]
    assert local.vectors.status("s").state == "ready"


def test_a_search_encodes_the_few_messages_that_are_new(local):
    chat(local, "s", "Taxes are due", "I play the cello")
    assert local.vectors.similar("s", "musical instrument").nearest(1)[0].tolist() == [1]


def test_a_moved_model_keeps_its_vectors_and_a_broken_one_leaves_words(local, tmp_path):
    chat(local, "s", "I play the cello")
    local.vectors.build("s")
    copy = shutil.copytree(folder_of(MODEL), tmp_path / "my model")
    local.config.set({"embedding.localModel": str(copy)})
    assert local.vectors.build("s") == 0
    assert local.vectors.test().dimensions == 384

    (copy / "onnx/model.onnx").write_bytes(b"version https://git-lfs.github.com/spec/v1")
    assert local.vectors.similar("s", "music") is None
    assert "cannot be run" in local.vectors.status("s").summary
    with pytest.raises(SuzuError, match="cannot be run"):
        local.vectors.build("s")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("off", "is off"), (MODEL, "suzu encoder download"), ("{}/gone", "does not exist"), ("{}", "no .onnx file")],
)
def test_status_says_why_search_is_on_words_only(engine, tmp_path, monkeypatch, offline, setting, cause):
    monkeypatch.setenv("SUZU_MODELS", str(tmp_path / "none"))
    engine.config.set({"embedding.localModel": setting.format(tmp_path)})
    chat(engine, "s", "hello")
    assert engine.vectors.build("s") == 0
    assert engine.vectors.similar("s", "hello") is None
    status = engine.vectors.status("s")
    assert status.state == "words"
    assert "words only" in status.summary and cause in status.summary


def test_a_download_needs_consent_and_a_failed_one_names_the_mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("SUZU_MODELS", str(tmp_path / "models"))
    data = tmp_path / "data"
    with embeddings_service() as mirror:
        monkeypatch.setenv("HF_ENDPOINT", mirror.url)
        assert "--yes" in suzu(data, "encoder", "download", check=False).stderr
        assert not (tmp_path / "models").exists()
        failed = suzu(data, "encoder", "download", "--yes", check=False)
    assert failed.returncode == 1
    assert mirror.url in failed.stderr and len(failed.stderr.splitlines()) == 1
    assert json.loads(suzu(data, "encoder", "status", "--json").stdout)["needsDownload"]


def test_a_process_that_stays_searches_on_words_while_the_encoder_loads(local, monkeypatch):
    chat(local, "s", "Taxes are due", "I play the cello")
    release, load = threading.Event(), encoder_local._load
    monkeypatch.setattr(encoder_local, "_loaded", {})
    monkeypatch.setattr(encoder_local, "_load", lambda *key: release.wait(60) and load(*key))
    local.vectors.never_wait()
    assert "cello" in local.recall.search("s", "cello").text
    assert local.vectors.similar("s", "musical instrument") is None
    [loading] = [thread for thread in threading.enumerate() if thread.name == "suzu_encoder"]
    release.set()
    loading.join()
    assert local.vectors.similar("s", "musical instrument").nearest(1)[0].tolist() == [1]
