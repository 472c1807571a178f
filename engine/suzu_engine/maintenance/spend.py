"""Every call's tokens, in one log a day. A call is entered before it is made, so a crash cannot hide it."""

import secrets
from datetime import date, datetime

import msgspec
from msgspec.structs import replace

from suzu_engine.errors import SuzuError
from suzu_engine.maintenance.reports import DaySpend
from suzu_engine.maintenance.schedule import is_off_peak
from suzu_engine.models.chat import Usage
from suzu_engine.store.files import write_atomic
from suzu_engine.store.folder import key_of
from suzu_engine.store.log import HEADER, Log
from suzu_engine.store.settings import Settings
from suzu_engine.store.store import Store


class CapReached(SuzuError):
    pass


class Call(msgspec.Struct, frozen=True, omit_defaults=True):
    """A later line with the same id replaces the reservation with what was used."""

    id: str
    time: datetime
    session: str
    """The session's key."""
    usage: Usage
    cost: float
    estimated: bool = False


def cost_of(usage: Usage, settings: Settings, moment: datetime) -> float:
    prices = settings.prices
    per_million = usage.input * prices.input + usage.cached * prices.cached_input + usage.output * prices.output
    return per_million / 1e6 * (1 if is_off_peak(settings.off_peak_schedule, moment) else prices.peak_factor)


class Spend:
    def __init__(self, store: Store) -> None:
        self._store = store

    def today(self) -> date:
        return self._store.clock().astimezone(self._store.settings().zone).date()

    def calls(self, day: date) -> list[Call]:
        log = self._log(day)
        lines = log.lines() if log.path.exists() else ()
        return list({line.record.id: line.record for line in lines if line.record}.values())

    def on(self, day: date, session: str | None = None) -> DaySpend:
        calls = [call for call in self.calls(day) if session is None or call.session == key_of(session)]
        return DaySpend(
            day,
            calls=len(calls),
            input=sum(call.usage.input for call in calls),
            cached=sum(call.usage.cached for call in calls),
            output=sum(call.usage.output for call in calls),
            cost=sum(call.cost for call in calls),
            estimated=sum(call.estimated for call in calls),
        )

    def reserve(self, session: str, likely: Usage) -> Call:
        """Enter a call at the most it may use. Its `usage.output` is the output cap that keeps it within the day's."""
        settings = self._store.settings()
        now = self._store.clock().astimezone(settings.zone)
        with self._store.folder.locked("spend"):
            output = settings.analysis_max_tokens
            if limit := settings.daily_token_limit:
                spent = self.on(now.date()).total
                if spent + likely.input + min(likely.output, output) > limit:
                    raise CapReached(
                        f"The next call would pass the daily cap ({spent:,} of {limit:,} tokens used). "
                        "Go on tomorrow, or raise it with `suzu config set dailyTokenLimit`."
                    )
                output = min(output, limit - spent - likely.input)
            most = Usage(input=likely.input, output=output)
            call = Call(secrets.token_hex(6), now, key_of(session), most, cost_of(most, settings, now), estimated=True)
            self._append(call)
        return call

    def settle(self, call: Call, usage: Usage, *, estimated: bool = False) -> None:
        cost = cost_of(usage, self._store.settings(), call.time)
        with self._store.folder.locked("spend"):
            self._append(replace(call, usage=usage, cost=cost, estimated=estimated))

    def _log(self, day: date) -> Log[Call]:
        folder = self._store.folder
        return Log(folder.state / "spend" / f"{day}.jsonl", Call, folder.damaged)

    def _append(self, call: Call) -> None:
        log = self._log(call.time.date())
        if not log.path.exists():
            write_atomic(log.path, HEADER)
        log.append([call])
