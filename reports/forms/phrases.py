"""Numbers and times as a report writes them."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from reports.figures.facts import Json
from reports.figures.period import Period
from reports.figures.rates import FEWEST


def counted(n: int, one: str, many: str = "") -> str:
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def share(part: int, whole: int) -> str:
    """Halves round up. Neither 0% nor 100% is ever the result of rounding."""
    if not whole:
        return "–"
    shown = _percent((2000 * part + whole) // (2 * whole))
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(shown, shown) if 0 < part < whole else shown


def rated(rate: Json) -> list[str]:
    """The count, its n, the share and the interval."""
    count, n = rate["count"], rate["n"]
    if not n:
        return [f"{count:,}", "0", "–", "–"]
    stated = share(count, n) if n >= FEWEST else "Too few to say"
    return [f"{count:,}", f"{n:,}", stated, f"{_percent(rate['low'])} to {_percent(rate['high'])}"]


def bounded(rate: Json) -> str:
    return f"{rate['count']:,} of {rate['n']:,} (≤ {_percent(rate['high'])})" if rate["n"] else "No trials"


def _percent(thousandths: int) -> str:
    return f"{thousandths // 10}.{thousandths % 10}%"


def when(stamp: str, zone: str) -> str:
    if not _is_usual(stamp):
        return stamp
    local = _local(stamp, zone)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def _is_usual(stamp: str) -> bool:
    """A tampered leaf may name a year that has no local time."""
    return "1900" <= stamp < "3000"


def span(period: Period, zone: str) -> str:
    if not all(_is_usual(stamp) for stamp in (period.start, period.end) if stamp):
        return f"{period.start or '–'} to {period.end or '–'}"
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
