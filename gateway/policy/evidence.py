"""What the evidence says of one subject at one time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.policy.records import Evidence


@dataclass(frozen=True)
class Reading:
    subject: str
    # Each source's latest word, unless it has lapsed.
    items: tuple[Evidence, ...]

    @property
    def says(self) -> frozenset[bool]:
        """Empty when nothing is known; both when sources conflict."""
        return frozenset(item.holds for item in self.items)

    @property
    def conflicts(self) -> bool:
        return len(self.says) > 1


def read(subject: str, evidence: Sequence[Evidence], at: datetime) -> Reading:
    """A source's later word ends its earlier one, but never another source's: only a correction does that."""
    corrected = {item.replaces for item in evidence}
    begun = [
        item
        for item in evidence
        if item.subject == subject and item.id not in corrected and item.effective_at <= at
    ]
    latest: dict[str, datetime] = {}
    for item in begun:
        latest[item.source] = max(item.effective_at, latest.get(item.source, item.effective_at))
    standing = [
        item
        for item in begun
        if item.effective_at == latest[item.source] and (item.until is None or at < item.until)
    ]
    return Reading(subject, tuple(sorted(standing, key=lambda item: (item.effective_at, item.id))))
