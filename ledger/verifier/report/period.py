"""A half-open period, and the one before it."""

from dataclasses import dataclass
from datetime import datetime, time, tzinfo

from .entries import written


@dataclass(frozen=True)
class Period:
    start: str | None
    to: str | None

    def precedes_start(self, moment: str) -> bool:
        return self.start is not None and moment < self.start

    def precedes_to(self, moment: str) -> bool:
        return self.to is None or moment < self.to

    def __contains__(self, moment: str) -> bool:
        return self.precedes_to(moment) and not self.precedes_start(moment)

    def end(self, now: str) -> str:
        return min(now, self.to or now)

    def previous(self, zone: tzinfo) -> "Period | None":
        if self.start is None or self.to is None:
            return None
        start, to = datetime.fromisoformat(self.start), datetime.fromisoformat(self.to)
        try:
            return Period(written(_by_calendar(start, to, zone) or start - (to - start)), self.start)
        except (OverflowError, ValueError):
            return None


def _by_calendar(start: datetime, to: datetime, zone: tzinfo) -> datetime | None:
    first, last = start.astimezone(zone), to.astimezone(zone)
    if not first.time() == last.time() == time():
        return None
    if first.day == last.day == 1:
        months = first.year * 12 + first.month - 1
        year, month = divmod(2 * months - (last.year * 12 + last.month - 1), 12)
        return datetime(year, month + 1, 1, tzinfo=zone)
    return datetime.combine(first.date() - (last.date() - first.date()), time(), zone)
