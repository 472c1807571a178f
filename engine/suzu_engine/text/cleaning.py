"""Cleaning, done once before text is stored: broken surrogates are repaired and secrets masked."""

import re

MASK = "[secret]"

# `\b` would not separate Chinese from Latin, so boundaries are spelled out. Pasted JSON may have `\n` before a key.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"
_VALUE = r"[A-Za-z0-9_+/=~-]+(?:\.[A-Za-z0-9_+/=~-]+)*"
_VENDORS = "sk|rk|pk|gsk|xai|pplx|glpat|hf|npm|pypi|gh[pousr]|github_pat|xox[abprse]|xapp|whsec|tvly|nvapi|r8|jina"
_PREFIXED = re.compile(
    _START + rf"(?:(?:(?:{_VENDORS}|GOCSPX|dop_v1|shpat|ntn)[-_]|AIza|ya29\.|eyJ|LTAI|AKID|SG\.(?=[\w-]{{22}}\.)"
    rf"|\d{{8,10}}:AA|[0-9a-f]{{32}}\.(?=[A-Za-z0-9]{{16}})){_VALUE}|A[KS]IA[A-Z0-9]{{16}})"
)
_WEBHOOK = re.compile(
    r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|open-apis/bot/v2/hook/)[A-Za-z0-9_/-]{20,}"
)
_QUOTE = r"(?:\\?[\"']|[`*]){0,3}"
_IS = r"(?:[:=：]|is\b|是|为|為)"
# A label ends its word, so that `secret` neither splits `secretary` nor hides the end of `secret_access_key`.
_LABELLED = re.compile(
    r"(?i)((?:(?:api|access|secret|private|app|account)[ _-]?key|key(?=[=：是为為])|_key|token|secret)"
    r"(?![a-z0-9_-])|密钥|秘钥|密鑰|令牌|bearer(?= )|authorization: basic(?= ))"
    rf"({_QUOTE}(?:\s{{0,3}}{_IS}){{0,2}}\s{{0,3}}{_QUOTE})"
    rf"(?=[A-Za-z0-9_+/=~.-]{{12}})({_VALUE})"
)
_ASSIGNED_PASSWORD = re.compile(r"((?:PASSWORD|PASSWD|_PASS|_PWD)=[\"']?)(?![$<{*])[!#-&(-~]{4,}")
# In code and settings a password may have any shape. Quotes, or a digit, tell it from the name of a variable.
_QUOTED_PASSWORD = re.compile(
    r"(?i)((?:password|passwd|secret_key)\\?[\"']? ?[:=] ?\\?([\"']))(?![$<{*])[!#-&(-~]{6,200}?(?=\\?\2)"
)
_BARE = r"[A-Za-z0-9!#$%*+./?@^_~-]"
_BARE_PASSWORD = re.compile(rf"((?i:password|passwd)(?:=|: ?))(?![$*])(?={_BARE}{{0,60}}\d){_BARE}{{6,}}+(?![(\[])")
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}:)(?!\d{1,5}[?#])[!#-&(-+\-.0-~]{1,200}(?=@)")
# A pasted key may be cut off, so without its end line the mask takes the base64 that follows.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:(?:(?!-----)[\s!-~])*+-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_RUN = re.compile(r"[A-Za-z0-9+/]{8,}")
_NUMBERED_WORD = re.compile(r"(?:[A-Z]?[a-z]*/)*[A-Za-z][a-z]{4,}\d{1,4}(?:[a-z]{3,})?(?:/[a-z]*)*|(?:19|20)\d{6}")
_HINT = re.compile(r"[A-Za-z0-9_+/=~.-]{12}|=|://|-----|(?i:passw|_key)")


def mend_surrogates(text: str) -> str:
    """Join the halves of a character, and replace a lone half, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def clean(text: str) -> str:
    """The text as it is archived. Cleaning twice changes nothing more."""
    text = mend_surrogates(text)
    if not _HINT.search(text):
        return text
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _PREFIXED.sub(lambda found: MASK if _is_secret(found[0]) else found[0], text)
    text = _LABELLED.sub(_mask_labelled, text)
    for pattern in (_WEBHOOK, _ASSIGNED_PASSWORD, _QUOTED_PASSWORD, _BARE_PASSWORD, _URL_PASSWORD):
        text = pattern.sub(rf"\1{MASK}", text)
    return text


def _mask_labelled(found: re.Match[str]) -> str:
    label, link, value = found.groups()
    assigned = ("=" in link or ":" in link) and label.lower() not in ("key", "_key")
    return label + link + MASK if _is_secret(value, assigned=assigned) else found[0]


def _is_secret(value: str, *, assigned: bool = False) -> bool:
    """Tells a key from a name such as `sk-learn-tutorial`, and from `projects2024` unless it is plainly assigned."""
    runs = (run for run in _RUN.findall(value) if assigned or not _NUMBERED_WORD.fullmatch(run))
    return len(value) >= 12 and any(map(_is_random, runs))


def _is_random(run: str) -> bool:
    capitals = sum(map(str.isupper, run))
    return any(map(str.isdigit, run)) or (len(run) >= 16 and capitals > len(run) / 4) or len(run) >= 32
