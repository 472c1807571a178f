import json
import subprocess

import pytest
from ruamel.yaml import YAML

from suzu_engine.engine import Engine
from suzu_engine.errors import SuzuError
from suzu_engine.host.install import install, uninstall
from suzu_engine.store.locations import locate
from tests.support import SUZU, chat

PATCHES = {
    "fresh": "# Your rows go here.\n[]\n",
    "rows": "# mine\n- id: a   # why\n  config:\n    text: |\n      two\n      lines\n# the end\n",
    "indented": "---\n  - {id: a, disabled: true}\n...\n",
    "windows": "\ufeff# 我的\r\n- id: a\r\n\r\n",
    "json": '[\n  {"id": "a", "disabled": true}\n]\n',
    "expression": "- id: a\n  config:\n    key: !!js process.env.KEY\n",
    "anchor": "- id: a\n  config: &shared\n    x: 1\n- id: b\n  config: *shared\n",
    "configured": "- id: a\n- id: suzu-memory\n  config:\n    userName: 林\n",
    "configured json": '[{"id": "suzu-memory", "config": {"userName": "Lin"}}]',
}


@pytest.fixture
def profile(tmp_path):
    folder = tmp_path / "dsh-home" / "profiles" / "web"
    folder.mkdir(parents=True)
    return folder


def write(profile, text):
    (profile / "cordis.patch.yml").write_bytes(text.encode())


def read(profile):
    return (profile / "cordis.patch.yml").read_bytes().decode()


def run(*args):
    return subprocess.run([SUZU, *map(str, args)], input="", capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("text", PATCHES.values(), ids=PATCHES)
def test_the_users_file_comes_back_byte_for_byte(profile, text):
    write(profile, text)
    assert install(profile)
    installed = read(profile)
    rows = YAML().load(installed)
    ours = rows.index({"insert": [{"id": "suzu-memory", "name": "./suzu-shim/index.mjs"}]})
    assert len(rows) == len(YAML().load(text)) + 1
    assert all(row.get("id") != "suzu-memory" for row in rows[:ours])
    assert not install(profile)
    assert read(profile) == installed
    assert uninstall(profile)
    assert read(profile) == text
    assert not uninstall(profile)


@pytest.mark.parametrize("text", ["", "# only a comment", "- id: a", "[] # none\n", "---\n"])
def test_odd_files_stay_valid(profile, text):
    write(profile, text)
    install(profile)
    assert "insert" in YAML().load(read(profile))[-1]
    uninstall(profile)
    assert YAML().load(read(profile)) == (YAML().load(text) or [])


@pytest.mark.parametrize("text", ["- id: [a\n", "id: a\n"])
def test_a_broken_file_is_named_and_left_alone(profile, text):
    write(profile, text)
    with pytest.raises(SuzuError, match=r"cordis\.patch\.yml"):
        install(profile)
    assert read(profile) == text


def test_data_root_is_followed_before_and_after_uninstall(profile):
    write(profile, "- insert:\n  - id: other\n  - id: suzu-memory\n    config:\n      dataRoot: ../../记忆\n")
    assert locate().data == locate(profile="web").data == profile.parents[1] / "记忆"
    uninstall(profile)
    assert YAML().load(read(profile))[0] == {"insert": [{"id": "other"}]}
    assert locate().data == profile.parents[1] / "记忆"


def test_what_was_imported_before_install_stays_in_sight(tmp_path):
    with Engine.open() as engine:
        chat(engine, "s", "early")
    assert run("--profile", "web", "install").returncode == 0
    assert json.loads(run("status", "--json").stdout)["sessions"][0]["messages"] == 1


def test_a_data_folder_is_the_same_however_it_is_spelled(profile, tmp_path):
    for spelling in (profile / ".." / ".." / "kept", profile.parents[1] / "kept", profile / ".." / ".." / "kept"):
        assert run("--data", spelling, "install").returncode == 0
        assert locate(spelling).profile == profile
    write(profile, read(profile) + "- id: suzu-memory\n  config: {offPeakOnly: true}\n")
    assert "replaces the one with dataRoot" in run("doctor").stdout


def test_a_bundle_counts_as_installed(profile):
    (profile.parent / "sdk").mkdir()
    (profile / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": ["dsh-suzu-shim"]}}}), "utf-8")
    with Engine.open() as engine:
        assert engine.store.folder.root.parent == profile
        assert engine.capture.health().installed


def test_several_profiles_need_a_choice(profile):
    (profile.parent / "sdk").mkdir()
    (profile.parent / "node_modules").mkdir()
    assert "several profiles: sdk, web." in run("install").stderr
    assert "no profile 'wbe'" in run("--profile", "wbe", "install").stderr
    install(profile)
    assert locate().profile == profile
    install(profile.parent / "sdk")
    with pytest.raises(SuzuError, match="--profile"):
        locate()


def test_the_latest_edit_of_a_setting_wins(profile):
    def name_after(config):
        write(profile, f"- id: suzu-memory\n  config: {config}\n")
        with Engine.open() as engine:
            return engine.config.get("userName")

    assert name_after("{userName: Row}") == "Row"
    run("config", "set", "userName", "Command")
    assert name_after("{userName: Row, recallLimit: 5}") == "Command"
    assert name_after("{userName: Again}") == "Again"
    assert run("config", "get", "recallLimit").stdout == "0\n"
    assert name_after("{}") == "User"


def test_a_key_in_the_row_stays_out_of_the_settings_and_a_bad_value_is_named(profile):
    config = "{embedding: {apiKey: opensesame, model: m}, recallLimit: many, consoleEnabled: true, timeZone: !!js x}"
    write(profile, f"- id: suzu-memory\n  config: {config}\n")
    with Engine.open() as engine:
        assert (engine.store.api_key("embedding"), engine.config.get("embedding.model")) == ("opensesame", "m")
        files = [path for path in engine.store.folder.root.rglob("*.json") if b"opensesame" in path.read_bytes()]
        assert [path.name for path in files] == ["keys.json"]
        [problem] = engine.capture.health().problems
        assert "recallLimit" in problem


def test_doctor_finds_each_broken_link(profile):
    def failures():
        done = run("doctor", "--json")
        found = {
            check["link"]: check["text"] for check in json.loads(done.stdout)["checks"] if check["level"] == "fail"
        }
        assert done.returncode == bool(found)
        return found

    assert "suzu install" in failures()["shim"]
    install(profile)
    assert failures() == {}
    (profile / "suzu-shim" / "engine.json").write_text(json.dumps({"python": str(profile / "gone")}), "utf-8")
    (profile / "suzu-shim" / "chat.mjs").unlink()
    (profile / "suzu-memory").chmod(0o755)
    assert set(failures()) == {"shim", "engine", "data"}
