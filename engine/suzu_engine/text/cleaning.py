"""Cleaning, done once before text is stored: broken surrogates are repaired and secrets masked."""

import re

MASK = "[secret]"

# `\b` would not separate Chinese from Latin, so boundaries are spelled out.
_START = r"(?<![A-Za-z0-9_-])"
_VALUE = r"[A-Za-z0-9_+/=~-]+(?:\.[A-Za-z0-9_+/=~-]+)*"
_PREFIXED = re.compile(
    _START + rf"(?:(?:sk|rk|pk|gsk|xai|pplx|glpat|hf|npm|pypi|gh[pousr]|github_pat|xox[abprse]|whsec)[-_]"
    rf"|AIza|ya29\.|eyJ|AKIA|ASIA|LTAI|AKID){_VALUE}"
)
_LABELLED = re.compile(
    r"(?i)((?:api[ _-]?key|(?:access|secret|private|app)[ _-]?key|_key|token|secret|密钥|秘钥|密鑰|令牌)"
    r"[\"'`*]{0,3}(?:\s{0,3}(?:[:=：]|is\b|是|为|為)){0,2}\s{0,3}[\"'`*]{0,3}|(?:bearer|authorization: basic) {1,3})"
    rf"({_VALUE})"
)
_ASSIGNED_PASSWORD = re.compile(r"((?:PASSWORD|PASSWD|_PWD)=[\"']?)(?![$<{*])[!#-&(-~]{4,}")
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)")
# A pasted key may be cut off, so without its end line the mask takes the base64 that follows.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:(?:(?!-----)[\s!-~])*+-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_RANDOM_RUN = re.compile(r"[A-Za-z0-9+/]{8,}")
_HINT = re.compile(r"[A-Za-z0-9_+/=~.-]{12}|://|=")


def clean(text: str) -> str:
    """The text as it is archived. Cleaning twice changes nothing more."""
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if not _HINT.search(text) and "-----" not in text:
        return text
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _PREFIXED.sub(lambda found: MASK if _is_secret(found[0]) else found[0], text)
    text = _LABELLED.sub(lambda found: found[1] + MASK if _is_secret(found[2]) else found[0], text)
    text = _ASSIGNED_PASSWORD.sub(rf"\1{MASK}", text)
    return _URL_PASSWORD.sub(rf"\1{MASK}", text)


def _is_secret(value: str) -> bool:
    """Tells a key from a name such as `sk-learn-tutorial` or `hf_hub_download`."""
    return len(value) >= 12 and any(map(_is_random, _RANDOM_RUN.findall(value)))


def _is_random(run: str) -> bool:
    capitals = sum(map(str.isupper, run))
    return any(map(str.isdigit, run)) or (len(run) >= 16 and capitals > len(run) / 4) or len(run) >= 32
