"""What a backlog will cost, without reading all of it."""

import math
from datetime import datetime

from suzu_engine.maintenance.batches import Backlog
from suzu_engine.maintenance.instructions import INSTRUCTIONS
from suzu_engine.maintenance.reports import Estimate
from suzu_engine.maintenance.spend import cost_of
from suzu_engine.models.chat import Usage
from suzu_engine.store.archive import Archive
from suzu_engine.store.settings import Settings
from suzu_engine.text.size import estimate_tokens

_SAMPLE = 200
# From a model's replies to a Chinese and an English chat, rounded up.
_TOKENS_A_LINE = 6
_KNOWN_TOKENS = 3500
_OUTPUT_A_MESSAGE = 40
_OUTPUT_SHARE = 0.5
_LEAST_OUTPUT = 200


def likely_output(messages: float, tokens: float) -> int:
    """For a batch of this many messages, which hold this many tokens."""
    return _LEAST_OUTPUT + round(messages * _OUTPUT_A_MESSAGE + tokens * _OUTPUT_SHARE)


def estimate(backlog: Backlog, archive: Archive, settings: Settings, now: datetime, spent_today: int) -> Estimate:
    if not len(backlog):
        return Estimate()
    sample = "".join(said.text for said in archive.read(backlog.positions[:: len(backlog) // _SAMPLE + 1].tolist()))
    tokens = backlog.characters() * estimate_tokens(sample) / max(len(sample), 1)
    batches = sum(1 for _ in backlog.cuts())
    fixed = estimate_tokens(INSTRUCTIONS)
    usage = Usage(
        input=round(tokens) + len(backlog) * _TOKENS_A_LINE + (batches - 1) * _KNOWN_TOKENS + fixed,
        cached=(batches - 1) * fixed,
        output=batches * likely_output(len(backlog) / batches, tokens / batches),
    )
    limit = settings.daily_token_limit
    days = math.ceil((min(spent_today, limit) + usage.total) / limit) if limit else 1
    cost = cost_of(usage, settings, now)
    return Estimate(len(backlog), batches, usage.input + usage.cached, usage.output, cost, days)
