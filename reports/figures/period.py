from dataclasses import dataclass
from datetime import datetime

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

    def as_json(self) -> dict[str, str | None]:
        return {"from": self.start, "to": self.end}
