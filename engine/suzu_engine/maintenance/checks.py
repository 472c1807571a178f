"""What code establishes about a claim: where its quotes stand, when it happened, and whether it may go live."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from suzu_engine.knowledge.memory import ASSISTANT, USER, Concern, Evidence, Memory
from suzu_engine.maintenance.batches import Batch
from suzu_engine.maintenance.reply import Claim
from suzu_engine.store.messages import Message
from suzu_engine.text.quotes import find_quote
from suzu_engine.text.times import Period, find_periods

_SHORTEST_STRAY = 5  # A shorter quote would be found in some other message by chance.
# A backstop for a model that does not own up to a guess.
_SENSITIVE = re.compile(
    r"\b(depress(ion|ed)|anxiety disorder|bipolar|adhd|autis\w+|ptsd|diabet\w+|cancer|hiv|pregnan\w+|alcoholi\w+"
    r"|addict\w*|eating disorder|gay|lesbian|bisexual|homosexual|trans(gender)?|queer|lgbtq?|muslim|christian|catholic"
    r"|jewish|buddhist|hindu|atheist|democrat|republican|communist|criminal record|undocumented|bankrupt\w*|in debt)\b"
    r"|抑郁|焦虑症|躁郁|双相|自闭|多动症|糖尿病|癌|艾滋|怀孕|酗酒|成瘾|厌食|同性恋|双性恋|跨性别|穆斯林|基督|天主教|佛教"
    r"|党员|前科|破产|负债",
    re.IGNORECASE,
)
# They date a message's news, though in a query they name no period.
_THIS_MOMENT = re.compile(
    r"此刻|此时|现在|現在|刚刚|刚才|剛剛|剛才|这会儿|^刚$|\b(right now|just now)\b|^just$", re.IGNORECASE
)
_NAMES_ASSISTANT = re.compile(r"(?<!你)叫你|你(就|以后)?叫(?!我)|你的名字|\bcall you\b|\byour name\b", re.IGNORECASE)
_NAMES_SELF = re.compile(r"叫我|我叫|我是|我的名字|\b(call me|my name|i am|i['’]m)\b", re.IGNORECASE)


class Quoted(NamedTuple):
    evidence: Evidence
    message: Message


class Quotes(NamedTuple):
    found: list[Quoted]
    """In the chat's order."""
    missing: list[str]
    """Those that nobody said. A quote from a neighbouring turn is in neither list."""


class Days(NamedTuple):
    start: date | None = None
    end: date | None = None
    is_vague: bool = False

    @property
    def since(self) -> date | None:
        """A state's start. "Recently" names no day, so it is the one by which the state surely held."""
        return self.end if self.is_vague else self.start


def find_quotes(claim: Claim, batch: Batch) -> Quotes:
    """Look in the message that the model numbered, then in the others, since models miscount."""
    messages = batch.messages
    found: dict[tuple[int, int], Quoted] = {}
    missing = []
    for number, quote in claim.quotes:
        nearest = sorted(range(len(messages)), key=lambda index: abs(index + 1 - number))
        for index in nearest:
            message = messages[index]
            may_hold = number in (0, index + 1) or len(quote) >= _SHORTEST_STRAY
            if may_hold and (span := find_quote(quote, message.text)):
                evidence = Evidence(message.position, span[0], message.text[span[0] : span[1]])
                found[index, span[0]] = Quoted(evidence, message)
                break
        else:
            if not any(find_quote(quote, message.text) for message in (*batch.before, *batch.after)):
                missing.append(quote)
    return Quotes([found[place] for place in sorted(found)], missing)


def said_at(quoted: Sequence[Quoted], zone: tzinfo, since: date | None = None) -> datetime | None:
    """When it was first said. Words from before a state began, such as viewing the flat, only lead up to it."""
    times = [message.time.astimezone(zone) for _, message in quoted if message.time]
    return min([time for time in times if since and time.date() >= since] or times, default=None)


def find_days(when: str, quoted: Sequence[Quoted], zone: tzinfo, *, is_plan: bool) -> Days:
    """The days that the time words name, counted from when their message was sent, in the user's zone."""
    dated = [(message.text, message.time.astimezone(zone)) for _, message in quoted if message.time]
    if when.casefold() == "now":
        day = max((time.date() for _, time in dated), default=None)
        return Days(day, day)
    for text, time in dated:
        span = find_quote(when, text)
        period = _period_at(span, find_periods(text, time, ahead=is_plan)) if span else None
        if span and period and period.start and period.start > time.date() and not is_plan:
            # A bare "Saturday" is read as the next one, but only a plan lies ahead.
            past = _period_at(span, find_periods(text, time, query=True))
            period = past if past and past.start == period.start - timedelta(weeks=1) else period
        if period and (period.start or is_plan):
            return _days_of(period)
        if span and _THIS_MOMENT.search(when):
            return Days(time.date(), time.date())
    return Days()


def _period_at(span: tuple[int, int], periods: Sequence[Period]) -> Period | None:
    return next((one for one in periods if one.span[0] < span[1] and span[0] < one.span[1] and not one.negated), None)


def _days_of(period: Period) -> Days:
    """A search allows a day either side of "two days ago". A memory takes the speaker's word."""
    if period.start and period.end and (period.kind, period.precision) == ("approximate", "day"):
        day = period.start + (period.end - period.start) // 2
        return Days(day, day)
    return Days(period.start, period.end, period.kind == "vague")


def doubt_about(memory: Memory, claim: Claim, quotes: Quotes) -> tuple[Concern, str] | None:
    """Why the evidence does not carry the claim, if it does not."""
    if quotes.missing:
        return "false_quote", "Not found in the messages: " + " | ".join(quotes.missing)[:1000]
    if not quotes.found:
        return "unsupported", "The model gave no quote."
    said = [quoted for quoted in quotes.found if quoted.message.role == "user"]
    if not said and memory.subject != ASSISTANT and memory.world != "roleplay":
        return "unsupported", "Only the assistant said this."
    if memory.subject == USER and memory.category == "identity" and _names_the_assistant(said):
        return "unsupported", "The quote is about the assistant, not the user."
    if memory.world == "real" and memory.subject != ASSISTANT and _is_sensitive_guess(memory, claim, said):
        return "sensitive_guess", "A sensitive matter that nobody stated."
    return None


def _names_the_assistant(said: Sequence[Quoted]) -> bool:
    words = " ".join(evidence.quote for evidence, _ in said)
    return bool(_NAMES_ASSISTANT.search(words)) and not _NAMES_SELF.search(words)


def _is_sensitive_guess(memory: Memory, claim: Claim, said: Sequence[Quoted]) -> bool:
    named = bool(_SENSITIVE.search(claim.text))
    if claim.observed:
        return claim.sensitive or named
    is_diagnosis = named and memory.category in ("identity", "condition", "disposition", "self_concept")
    return is_diagnosis and not any(_SENSITIVE.search(message.text) for _, message in said)
