import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suzu_engine.text.cleaning import clean
from suzu_engine.text.display import printable
from suzu_engine.text.quotes import find_quote

BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("部署用 export DEMO_API_KEY=sk-fake0000aaaa1111.bbbb2222 就行", "部署用 export DEMO_API_KEY=[secret] 就行"),
        ("密钥是sk-0a1b2c3d4e5f6a7b8c9d。", "密钥是[secret]。"),
        ("我的密钥是 0a1b2c3d4e5f6a7b8c9d", "我的密钥是 [secret]"),
        ('{"token": "fake1234fake5678"}', '{"token": "[secret]"}'),
        ("Authorization: Bearer fake1234.fake5678fake", "Authorization: Bearer [secret]"),
        ("use ghp_" + "a1B2" * 9 + ".", "use [secret]."),
        ("postgres://app:hunter2@db/main", "postgres://app:[secret]@db/main"),
        ("DB_PASSWORD=hunter2! ok", "DB_PASSWORD=[secret] ok"),
        (f"key:\n{BEGIN}\nMIIfake0000000000000000\nAb==\n{END}\nthanks", "key:\n[secret]\nthanks"),
        (f"{BEGIN}\nMIIfake0000000000000000\n后面没了", "[secret]\n后面没了"),
        ("aws_secret_access_key = fakeXUtnFEMI/K7MDENG/bPxRfiCYFAKE", "aws_secret_access_key = [secret]"),
        ("api_key=mysecret2024", "api_key=[secret]"),
        ("bot 123456789:AAfake" + "a1B2" * 7, "bot [secret]"),
        ("我的key是" + "0a1b" * 8 + ".Fake1234Fake5678", "我的key是[secret]"),
        ("https://hooks.slack.com/services/T0/B0/" + "x" * 24, "https://hooks.slack.com/services/[secret]"),
        ("https://example.com/?key=fake1234fake5678&q=1", "https://example.com/?key=[secret]&q=1"),
        ("postgres://app:p@ss!w0rd@db/main", "postgres://app:[secret]@db/main"),
        ('{"password": "Tr0ub&dor"}', '{"password": "[secret]"}'),
        ("password: hunter2Abc!", "password: [secret]"),
        (r"{\"api_key\": \"fake1234fake5678\"}", r"{\"api_key\": \"[secret]\"}"),
        (r"keys:\nsk-fake1234fake5678", r"keys:\n[secret]"),
        ("half an emoji \ud83d", "half an emoji \ufffd"),
    ],
)
def test_secrets_are_masked_whole(text, cleaned):
    assert clean(text) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password again",
        "今天吃了𰻞𰻞面🍜",
        "call hf_hub_download from sk-learn-tutorial",
        "the token is internationalization",
        "commit 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b fixed task-1234567890abc",
        "the secret is persistence2024, said secretary2024report.docx of tokenizer2024model",
        "ASIAN2024GAMES, npm-package-20240101 and primary_key=customer_identifier1",
        "a secret /home/lin/projects2024/notes.txt at http://localhost:8080?mail=lin@example.com",
        "password: required, or password=read_file2(path)",
        "PASSWORD=$FROM_VAULT at https://example.com:8080/a@b",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert clean(text) == text


PIECES = st.sampled_from(
    ["sk-", "token: ", "a1b2c3d4e5f6", "://u:p@", "PASSWORD=", "password:", '"', BEGIN, END, " ", "\n", "\ud83d", "猫"]
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES | st.text(max_size=5)).map("".join))
def test_cleaned_text_is_stable_and_can_be_stored_and_shown(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned == cleaned.encode().decode()
    assert len(printable(cleaned)) == len(cleaned) and "\x1b" not in printable(cleaned)


def test_a_quote_may_differ_in_form_but_not_in_words():
    text = "我搬到**昆明**了，住在ＮＡＳ 街"
    start, end = find_quote("“搬到昆明了,住在nas街。”", text)
    assert text[start:end] == "搬到**昆明**了，住在ＮＡＳ 街"
    assert find_quote("搬到青岛", text) is None
    assert find_quote("，", text) is None
