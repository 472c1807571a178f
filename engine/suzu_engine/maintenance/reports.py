"""What maintenance tells its callers."""

from datetime import date, datetime

import msgspec

from suzu_engine.maintenance.schedule import Mode
from suzu_engine.text.display import counted


class Report(msgspec.Struct, frozen=True, rename="camel"):
    """`str()` of an estimate, an outcome or a status is what a command prints."""


class Estimate(Report, frozen=True):
    messages: int = 0
    batches: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    """USD, at the prices that hold now."""
    days: int = 0
    """How many days the daily cap spreads it over; 1 if it can finish today."""

    def __str__(self) -> str:
        if not self.messages:
            return "Nothing is pending."
        cost = f"${self.cost:,.2f}" if self.cost >= 0.01 else "under $0.01"
        spread = f" The daily cap spreads this over {self.days:,} days." if self.days > 1 else ""
        return (
            f"{counted(self.messages, 'message')} pending: {counted(self.batches, 'call')}, about "
            f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out, {cost}.{spread}"
        )


class Outcome(Report, frozen=True):
    messages: int = 0
    batches: int = 0
    calls: int = 0
    memories: int = 0
    """New live states and events."""
    review: int = 0
    set_aside: int = 0
    tokens: int = 0
    quotes: int = 0
    verified: int = 0
    """The quotes that code found in the messages."""

    def __str__(self) -> str:
        if not (self.messages or self.set_aside):
            return "Nothing is pending."
        waiting = self.review + self.set_aside
        return (
            f"Maintained {counted(self.messages, 'message')} in {counted(self.calls, 'call')} "
            f"({self.tokens:,} tokens): {counted(self.memories, 'new memory', 'new memories')}"
        ) + (f", and {waiting:,} for `suzu review list`." if waiting else ".")


class Job(Report, frozen=True):
    """A run under way, counted in messages."""

    done: int
    total: int


class Failure(Report, frozen=True):
    kind: str
    """A `models.http.Failure`, or `cap`, `cancelled` or `other`."""
    message: str
    time: datetime


class Status(Report, frozen=True):
    mode: Mode
    pending: int
    job: Job | None
    failure: Failure | None
    """Why the session's last call or run failed, until a batch succeeds."""
    attempts: int
    """Failed calls on the first pending batch."""
    stuck: bool
    """The attempts are used up: nothing more is sent until `retry` or `skip`."""
    paused: Failure | None
    """A bad key or an empty balance has stopped the background work of every session, until a run by hand."""
    held: bool
    """The backlog is so large that the background waits for `run` or `allow`, after a look at the estimate."""
    next_window: datetime | None
    """In off-peak mode, when work may next start; None if it may now."""
    spent_today: int
    """Tokens, over all sessions."""
    daily_limit: int
    set_aside: int

    def __str__(self) -> str:
        cap = f" of {self.daily_limit:,}" if self.daily_limit else ""
        lines = (
            f"Mode: {self.mode.replace('_', '-')}. Pending: {self.pending:,}. Tokens today: {self.spent_today:,}{cap}.",
            self.job and f"Running: {self.job.done:,} of {self.job.total:,} messages.",
            self.next_window and f"Off-peak hours begin at {self.next_window:%Y-%m-%d %H:%M %Z}.",
            self.held and "The backlog is large, and waits for `suzu maintain`, now or with --later.",
            self.paused and f"Paused: {self.paused.message} Then run `suzu maintain`.",
            self.failure and self.failure != self.paused and f"Last failure: {self.failure.message}",
            self.stuck and f"Stuck after {self.attempts} attempts. Use `suzu maintain --retry` or `--skip`.",
            self.set_aside and f"{counted(self.set_aside, 'message')} set aside: see `suzu review list`.",
        )
        return "\n".join(line for line in lines if line)


class DaySpend(Report, frozen=True):
    day: date
    calls: int = 0
    input: int = 0
    cached: int = 0
    output: int = 0
    cost: float = 0
    estimated: int = 0
    """How many of the calls had no count from the provider."""

    @property
    def total(self) -> int:
        return self.input + self.cached + self.output
