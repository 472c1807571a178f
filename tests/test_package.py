"""The package as users get it: the wheel, the generated pages and the links between pages."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from scripts.references import pages
from tests.support import SUZU, chat

ROOT = Path(__file__).parents[1]
HEAVY = {"fastembed", "httpx", "jieba", "networkx", "numpy", "rjieba", "tantivy", "textual"}


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8", **options).stdout


def test_the_wheel_brings_the_shim_and_the_sample_profile(tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    site, profile = tmp_path / "site", tmp_path / "dsh-home" / "profiles" / "web"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    profile.mkdir(parents=True)
    (profile / "package.json").write_text("{}", encoding="utf-8")
    outside = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}

    run(sys.executable, "-m", "suzu_engine", "install", "--no-encoder", **outside)
    assert (profile / "suzu-shim" / "index.mjs").is_file()

    demo = (
        "import suzu_tui.demo as demo\n"
        "with demo.open_demo(read_only=False) as engine:\n"
        "    print(demo.__file__, engine.recall.search('evenings', 'tortoises').status)"
    )
    assert run(sys.executable, "-c", demo, **outside).split() == [str(site / "suzu_tui" / "demo.py"), "matched"]
    assert (site / "suzu_tui" / "workbench.tcss").is_file()


@pytest.mark.parametrize("args", [["--help"], ["status"], ["config", "get"]])
def test_quick_commands_import_nothing_heavy(engine, args):
    chat(engine, "s", "hello")
    engine.sessions.all()
    command = [sys.executable, "-X", "importtime", SUZU, "--data", engine.store.folder.root, *args]
    imports = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stderr
    assert {line.rpartition("|")[2].strip() for line in imports.splitlines()} & HEAVY == set()


def test_the_shell_completes_commands_and_options():
    def completions(words):
        shell = {"_SUZU_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(len(words.split()) - 1)}
        return run(SUZU, env={**os.environ, **shell}).split()

    assert completions("suzu sea") == ["plain,search"]
    assert completions("suzu search --bud") == ["plain,--budget"]


def test_generated_pages_are_current():
    stale = [path.name for path, text in pages() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run `make docs`."


def test_links_between_pages_lead_somewhere():
    links = [
        page.parent / target
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
