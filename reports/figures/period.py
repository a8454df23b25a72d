from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from ledger.proofs.leaves import timestamp


@dataclass(frozen=True)
class Period:
    """Half-open, in the leaves' own form of time, whose order as text is its order in time."""

    start: str | None = None
    end: str | None = None

    @classmethod
    def between(cls, start: datetime | None, end: datetime | None) -> "Period":
        return cls(timestamp(start) if start else None, timestamp(end) if end else None)

    def has_begun(self, time: str) -> bool:
        return self.start is None or time >= self.start

    def has_ended(self, time: str) -> bool:
        return self.end is not None and time >= self.end

    def __contains__(self, time: str) -> bool:
        return self.has_begun(time) and not self.has_ended(time)

    def cut(self, time: str) -> str:
        """`time`, or the period's end if that is earlier."""
        return min(time, self.end or time)

    def previous(self, zone: str) -> "Period | None":
        """As many calendar months or days as this one has, or else as long. An open period has none."""
        if self.start is None or self.end is None:
            return None
        start, end = datetime.fromisoformat(self.start), datetime.fromisoformat(self.end)
        try:
            first, last = start.astimezone(ZoneInfo(zone)), end.astimezone(ZoneInfo(zone))
            if not first.time() == last.time() == datetime.min.time():
                return Period.between(start - (end - start), start)
            if first.day == last.day == 1:
                year, month = divmod(2 * _months(first) - _months(last), 12)
                return Period.between(first.replace(year=year, month=month + 1), start)
            return Period.between(first - (last.date() - first.date()), start)
        except (OverflowError, ValueError):
            return None

    def as_json(self) -> dict[str, str | None]:
        return {"from": self.start, "to": self.end}


def _months(day: datetime) -> int:
    return 12 * day.year + day.month - 1
