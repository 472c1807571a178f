"""One POST to an OpenAI-compatible service, with a total deadline and failures that say what to do."""

import re
import threading
import time
from concurrent.futures import Future
from functools import cache
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

import orjson

from suzu_engine.errors import SuzuError
from suzu_engine.text.cleaning import clean
from suzu_engine.text.display import one_line

if TYPE_CHECKING:
    import httpx

Failure = Literal["key", "balance", "rate", "server", "network", "timeout", "size", "content", "request", "reply"]

MAX_REPLY_BYTES = 32_000_000

_ADVICE: dict[Failure, tuple[str, str]] = {
    "key": ("refused the API key", "Check the key."),
    "balance": ("says the balance is empty", "Top up the account."),
    "rate": ("is limiting requests", "Try again later."),
    "server": ("failed", "Try again later."),
    "network": ("could not be reached", "Check its address and the network."),
    "timeout": ("did not answer in time", "Try again later, or raise the timeout."),
    "size": ("found the request too large", "Send less at once."),
    "content": ("refused the content", "Its moderation will refuse the same text again."),
    "request": ("refused the request", "Check its address and the model's name."),
    "reply": ("sent a reply that cannot be used", "Check its address and the model's name."),
}
_NO_BALANCE = re.compile(r"insufficient[ _](balance|quota)|arrearage|余额不足", re.IGNORECASE)
_MODERATED = re.compile(r"content exists risk|content[ _](filter|policy)|data_?inspection_?failed", re.IGNORECASE)
_TOO_LARGE = re.compile(
    r"too (long|large|many)|context[ _]length|batch size|input length|(less|larger|more) than \d+", re.IGNORECASE
)


class ServiceError(SuzuError):
    def __init__(
        self, kind: Failure, service: str, detail: str, *, status: int = 0, retry_after: float | None = None
    ) -> None:
        cause, fix = _ADVICE[kind]
        super().__init__(f"{service} {cause} ({detail}). {fix}")
        self.kind = kind
        self.status = status
        self.retry_after = retry_after

    @property
    def retryable(self) -> bool:
        return self.kind in ("rate", "server", "network", "timeout")


def endpoint(base_url: str, path: str) -> str:
    """The address of `path`, whether the user gave the base or pasted the whole of it."""
    parts = urlsplit(base_url)
    return parts._replace(path=f"{parts.path.rstrip('/').removesuffix(f'/{path}')}/{path}").geturl()


def post_json(
    url: str,
    payload: Any,
    *,
    key: str,
    seconds: float,
    service: str = "The model endpoint",
    limit: int = MAX_REPLY_BYTES,
) -> Any:
    """The parsed reply, or ServiceError. It never retries: only the caller knows what another try costs."""
    if not (key.isascii() and key.isprintable()):
        raise ServiceError("key", service, "it holds characters that no key has")
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(_exchange(url, orjson.dumps(payload), key, seconds, service, limit))
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.set_exception(error)

    # Socket timeouts cover neither name lookup nor a reply that trickles in, so the wait is timed from outside.
    threading.Thread(target=run, name="suzu-http", daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise ServiceError("timeout", service, f"{seconds:g} s") from None


@cache
def _client() -> "httpx.Client":
    """Shared, to keep connections open. It follows no redirect, which could take the text elsewhere."""
    import httpx

    return httpx.Client()


def _exchange(url: str, content: bytes, key: str, seconds: float, service: str, limit: int) -> Any:
    import httpx

    deadline = time.monotonic() + seconds
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    body = bytearray()
    try:
        with _client().stream("POST", url, content=content, headers=headers, timeout=seconds) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > limit:
                    raise ServiceError("reply", service, f"over {limit:,} bytes")
    except httpx.TimeoutException:
        raise TimeoutError from None
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, ValueError) as error:  # The last two: a bad proxy setting.
        raise ServiceError("network", service, _shown(str(error) or type(error).__name__, key)) from None
    if not response.is_success:
        raise _refusal(response, body.decode(errors="replace"), key, service)
    if not body.strip():  # Under load, DeepSeek sends blank lines and may then close.
        raise ServiceError("server", service, "an empty reply")
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        raise ServiceError("reply", service, "not JSON") from None


def classify(status: int, text: str) -> Failure:
    """What a refusal means, from its HTTP status (0 if unknown) and what it says."""
    if status == 402 or _NO_BALANCE.search(text):
        return "balance"
    if status in (401, 403):
        return "key"
    if status == 429:
        return "rate"
    if status >= 500 or status == 408:
        return "server"
    if _MODERATED.search(text):
        return "content"
    return "size" if status == 413 or _TOO_LARGE.search(text) else "request"


def _refusal(response: "httpx.Response", body: str, key: str, service: str) -> ServiceError:
    status = response.status_code
    kind = classify(status, body)
    # A refused key is often quoted back in part, which no masking could recognise.
    reason = "" if kind == "key" else _shown(_reason(body), key)
    wait = response.headers.get("Retry-After", "")
    return ServiceError(
        kind,
        service,
        f"HTTP {status}: {reason}" if reason else f"HTTP {status}",
        status=status,
        retry_after=float(wait) if wait.isdecimal() else None,
    )


def _reason(body: str) -> str:
    """The message in `{"error": {"message"}}`, `{"error"}` or `{"message"}`."""
    try:
        found = orjson.loads(body)
    except orjson.JSONDecodeError:
        return ""
    for name in ("error", "message"):
        found = found.get(name, found) if isinstance(found, dict) else found
    return found if isinstance(found, str) else ""


def _shown(text: str, key: str) -> str:
    return one_line(clean(text.replace(key, "[key]") if key else text))[:200]
