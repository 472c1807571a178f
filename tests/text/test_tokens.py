import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.text.bm25 import score_texts
from suzu_engine.text.related import related_words
from suzu_engine.text.tokens import fold, is_chinese, terms, words


def holds(text, query):
    asked = [word for word in words(query) if word.text]
    return bool(asked) and all(set(word.terms) <= set(terms(text)) for word in asked)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我喜欢喝拿铁", "拿铁"),
        ("在臺北討論了記憶體", "台北 讨论"),
        ("在台北讨论", "臺北"),
        ("Ｗｉ－Ｆｉ密码", "wi-fi"),
        ("We went hiking", "go hike"),
        ("The children's café", "child cafe"),
        ("see src/app/user_id.py", "src\\app\\user_id.py"),
        ("see src/app/user_id.py", "user_id.py"),
        ("set MAX_ATTEMPTS in OutboxRelay", "outbox relay attempts"),
        ("OutboxRelay", "outboxrelay"),
        ("用gpt-4o写C++", "GPT-4o c++"),
        ("Привет, мир", "МИР"),
        ("東京でラーメンを食べた", "ラーメン"),
    ],
)
def test_a_text_holds_the_words_that_people_search_for(text, query):
    assert holds(text, query)


def test_an_identifier_is_more_than_its_parts():
    assert not holds("the user gave an id", "user_id")
    assert not holds("I write C", "C++")


def test_function_words_are_no_subject():
    assert words("的 是 什么 the what didn't") == []


def test_folding_and_language():
    assert fold("ＮＡＳ臺灣") == "nas台湾"
    assert is_chinese("我们用 ShardingSphere 分库分表")
    assert not is_chinese("We finally tried the 火锅 place on the corner")


def test_related_words_cross_languages_and_go_from_general_to_particular():
    def related(text):
        return {other.text for other in related_words(words(text)[0])}

    assert {"爸", "dad"} <= related("父亲")
    assert "violin" in related("instruments")
    assert "instrument" not in related("violin")


@pytest.mark.parametrize("others", [[], ["a dog"], ["my cat", "a dog"]])
def test_a_match_scores_above_zero_in_the_smallest_sets(others):
    scores = score_texts("cats", ["the cat", *others, ""])
    assert scores[0] > 0
    assert scores[-1] == 0


def test_nothing_to_score():
    assert score_texts("cat", []) == []
    assert score_texts("cat", ["", "the"]) == [0, 0]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters() | st.sampled_from("猫的臺 aB_/.'\ud83d"), max_size=40))
def test_any_text_holds_its_own_words(text):
    found = terms(text)
    assert all(term and term.encode().split() == [term.encode()] for term in found)
    assert all(set(word.terms) <= set(found) for word in words(text))
