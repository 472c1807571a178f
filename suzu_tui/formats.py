"""Times and numbers as people read them. Nothing says "3 minutes ago", which would need repainting."""

from datetime import date, datetime, tzinfo

from suzu_tui.locales import t


def moment(time: datetime | None, zone: tzinfo) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M}" if time else t("app.undated")


def day(value: date) -> str:
    return f"{value:%Y-%m-%d} {t('app.weekdays').split()[value.weekday()]}"


def speaker(name: str) -> str:
    """The two default names are put into the workbench's language."""
    return t(f"app.speaker_{name.lower()}") if name in ("User", "Assistant") else name


def brief_time(time: datetime | None, now: datetime) -> str:
    """As short as `now`, which carries the zone, allows."""
    if time is None:
        return ""
    local = time.astimezone(now.tzinfo)
    if local.date() == now.date():
        return f"{local:%H:%M}"
    return f"{local:%m-%d}" if 0 <= (now - local).days < 300 else f"{local:%Y-%m}"


def brief_count(count: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{suffix}" if count < 999 * size else f"{count / size:,.0f}{suffix}"
    return f"{count:.0f}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
