"""When automatic maintenance may call the model."""

from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from suzu_engine.store.settings import OffPeakSchedule, Settings

Mode = Literal["anytime", "off_peak", "manual", "off"]

_SATURDAY = 5
_MINUTES_AHEAD = 8 * 24 * 60


def mode_of(settings: Settings) -> Mode:
    if not settings.auto_extract:
        return "off"
    if not settings.automatic_maintenance:
        return "manual"
    return "off_peak" if settings.off_peak_only else "anytime"


def is_off_peak(schedule: OffPeakSchedule, moment: datetime) -> bool:
    """By the wall clock of the schedule's zone. A window that ends before it starts runs across midnight."""
    local = moment.astimezone(ZoneInfo(schedule.time_zone))
    if schedule.weekends and local.weekday() >= _SATURDAY:
        return True
    clock = f"{local.hour:02}:{local.minute:02}"
    return any(
        window.start <= clock < window.end if window.start < window.end else not window.end <= clock < window.start
        for window in schedule.windows
    )


def next_window(schedule: OffPeakSchedule, now: datetime) -> datetime | None:
    """When off-peak hours next begin. None if they are on now, or if the schedule has none."""
    if is_off_peak(schedule, now) or not (schedule.windows or schedule.weekends):
        return None
    # Stepping through real minutes is right on days when the clock skips or repeats an hour.
    start = now.astimezone(UTC).replace(second=0, microsecond=0)
    moments = (start + timedelta(minutes=minute) for minute in range(1, _MINUTES_AHEAD))
    return next((moment.astimezone(now.tzinfo) for moment in moments if is_off_peak(schedule, moment)), None)
