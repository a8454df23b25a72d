"""Numbers and times as a report writes them."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from reports.figures.certificates import Rate
from reports.figures.period import Period


def counted(n: int, one: str, many: str = "") -> str:
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def share(part: int, whole: int) -> str:
    """Neither 0% nor 100% is ever the result of rounding."""
    if not whole:
        return "–"
    shown = f"{part / whole:.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(shown, shown) if 0 < part < whole else shown


def bounded(rate: Rate) -> str:
    if rate.upper_bound is None:
        return "No trials"
    return f"{rate.count:,} of {rate.n:,} (≤ {max(rate.upper_bound, 0.001):.1%})"


def when(stamp: str, zone: str) -> str:
    try:
        local = _local(stamp, zone)
    except (OverflowError, ValueError):
        return stamp  # A tampered leaf may name a day that never was.
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def span(period: Period, zone: str) -> str:
    start = _local(period.start, zone) if period.start else None
    end = _local(period.end, zone) if period.end else None
    first = start and (_day(start) if start.time() == time() else _instant(start))
    last = end and (
        _day(end.date() - timedelta(days=1)) if end.time() == time() else f"before {_instant(end)}"
    )
    if first and last:
        return first if first == last else f"{first} to {last}"
    if first:
        return f"From {first}"
    return f"Up to {last}".replace("Up to before", "Before") if last else "The whole log"


def _local(stamp: str, zone: str) -> datetime:
    return datetime.fromisoformat(stamp).astimezone(ZoneInfo(zone))


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _instant(local: datetime) -> str:
    return f"{_day(local)}, {local:%H:%M:%S}".removesuffix(":00") + f" {local:%Z}"
