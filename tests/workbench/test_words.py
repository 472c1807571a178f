"""Strings, keys and text layout, without a screen."""

import pkgutil
import re
from pathlib import Path
from string import Formatter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.content import Content

import suzu_tui
from suzu_engine.store.fields import fields_of
from suzu_engine.store.sessions import Session
from suzu_engine.store.settings import Settings
from suzu_tui import formats, locales
from suzu_tui.keys import bindings_of, every_binding
from suzu_tui.locales.fields import CHINESE_DESCRIPTIONS
from suzu_tui.screens.main import MainScreen
from suzu_tui.tabs import TABS, tab_class
from suzu_tui.text import safe, wrap

AREAS = [module.name for module in pkgutil.iter_modules(locales.__path__)]


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("area", AREAS)
def test_both_languages_are_complete(area):
    for name, (english, chinese) in locales.strings_of(area).items():
        assert english and chinese, name
        assert placeholders(english) == placeholders(chinese), name
        assert english.count("`") % 2 == chinese.count("`") % 2 == 0, name
        assert len(re.sub("{.*?}", "", english).split()) < 3 or re.search("[\u4e00-\u9fff]", chinese), name


def test_every_string_in_use_exists():
    source = "".join(path.read_text("utf-8") for path in Path(suzu_tui.__file__).parent.rglob("*.py"))
    used = {
        *re.findall(r'(?<![\w`.])t\(\s*"(\w+\.[\w.]+)"', source),
        *every_binding(),
        *(f"{tab}.help" for tab in TABS),
    }
    assert len(used) > 200
    assert [key for key in used if not locales.has(key)] == []


def test_every_setting_has_a_label_and_a_chinese_description():
    for key, field in (fields_of(Settings) | fields_of(Session)).items():
        assert locales.has(f"fields.{key}") and key in CHINESE_DESCRIPTIONS, key
        assert all(locales.has(f"fields.{key}={choice}") for choice in field.choices), key


@pytest.mark.parametrize("tab", TABS)
def test_no_tab_takes_a_key_that_works_everywhere(tab):
    def keys(owner):
        return [key for binding in bindings_of(owner) for key in binding.key.split(",")]

    assert not set(keys(tab_class(tab))) & set(keys(MainScreen))


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_TW.UTF-8", "LC_ALL": "en_US.UTF-8"}, "en"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
    ],
)
def test_the_language_follows_the_locale(monkeypatch, variables, expected):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    locales.set_language("auto")
    assert locales.language() == expected


def test_english_counts_agree_with_their_nouns():
    locales.set_language("en")
    assert [locales.t("sessions.messages", n=n) for n in (1, 1200)] == ["1 message", "1,200 messages"]
    assert [formats.brief_count(n) for n in (999, 1000, 12_345, 999_900)] == ["999", "1k", "12.3k", "1M"]


def test_chinese_fills_its_lines_and_no_line_starts_with_a_stop():
    lines = wrap(Content("Lin 说我下个月要搬到昆明去住，那边的天气很好。"), 16)
    assert [line.plain for line in lines] == ["Lin 说我下个月要", "搬到昆明去住，那", "边的天气很好。"]
    assert [line.plain for line in wrap(Content("一二三四。五"), 8)] == ["一二三", "四。五"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text("ab 我们。，（“…\n\t\x1b[/]😀é", max_size=120), st.integers(4, 30))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = [line.plain for line in wrap(safe(text), width)]
    assert all(cell_len(line) <= width for line in lines)
    assert "".join("".join(lines).split()) == "".join(text.replace("\x1b", "\ufffd").split())
