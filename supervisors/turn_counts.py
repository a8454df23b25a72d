"""Counts turns for the screens, by slice or period. `Selection.rows` gives what was counted."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet

from gateway.models import Turn
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.rest.fields import Fields
from supervisors.models import Case, CaseVerdict
from supervisors.tallies.sums import DAY, Cut, Sums, sums_by

# What turns can be sliced by, and its column.
SLICES = {
    "vulnerable": "vulnerable",
    "topic": "topic",
    "product": "product",
    "channel": "channel",
    "assistant": "assistant__slug",
    "model": "model",
}
PERIODS = ("day", "month")
# Stands for an empty label in an address. Labels are trimmed, so none is a space.
UNLABELLED = " "


@dataclass(frozen=True)
class Selection:
    """Whole days in the firm's zone, both included, by when a turn took place; and a value for any slices."""

    first: date | None = None
    last: date | None = None
    labels: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, query: Fields) -> "Selection":
        first, last = _day(query, "from"), _day(query, "to")
        if first and last and last < first:
            query.refuse("to", "must not be before from")
        labels = {name: value for name in SLICES if (value := query.text(name, 512))}
        for name, value in labels.items():
            if not value.isprintable():
                query.refuse(name, "must be a label")
        return cls(first, last, labels)

    @property
    def query(self) -> dict[str, str]:
        """What `read` reads."""
        days = {"from": self.first, "to": self.last}
        return {name: day.isoformat() for name, day in days.items() if day} | dict(self.labels)

    def bounds(self, firm: Firm) -> tuple[datetime | None, datetime | None]:
        """Half-open."""
        start = datetime.combine(self.first, time(), firm.zone) if self.first else None
        end = datetime.combine(self.last + timedelta(days=1), time(), firm.zone) if self.last else None
        return start, end

    def narrowed(self, by: str, group: Any) -> "Selection":
        """To one of the groups that `count_turns` gave."""
        if by in SLICES:
            return replace(self, labels={**self.labels, by: group or UNLABELLED})
        last = group if by == "day" else (group + timedelta(days=31)).replace(day=1) - timedelta(days=1)
        return replace(self, first=max(group, self.first or group), last=min(last, self.last or last))

    def cut(self, firm: Firm) -> Cut:
        return Cut(*self.bounds(firm), {SLICES[name]: value.strip() for name, value in self.labels.items()})

    def rows(self, firm: Firm) -> QuerySet[Turn]:
        return self.cut(firm).rows(firm)


def _day(query: Fields, name: str) -> date | None:
    if not (value := query.text(name, 64)):
        return None
    try:
        if 1970 <= (day := date.fromisoformat(value)).year <= 9998:
            return day
    except ValueError:
        pass
    return query.refuse(name, "must be a date such as 2026-05-01")


@dataclass(frozen=True)
class Counts:
    turns: int = 0
    # The judge's class for the first reply. It says nothing of whether the refusal was right.
    refused: int = 0
    repaired: int = 0
    escalated: int = 0
    wrongly_refused: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.turns + other.turns,
            self.refused + other.refused,
            self.repaired + other.repaired,
            self.escalated + other.escalated,
            self.wrongly_refused + other.wrongly_refused,
        )


def wrongly_refused(firm: Firm) -> Q:
    """Only a person's verdict makes a refusal a wrong one, and only once any second review has agreed."""
    cases = Case.objects.filter(firm=firm, verdict=CaseVerdict.OVER_REFUSAL).exclude(
        review=Case.Review.PENDING
    )
    return Q(index__in=cases.values("index"))


def sum_turns(firm: Firm, selection: Selection, by: str) -> dict[Any, Sums]:
    """By one of `SLICES`, keyed by label, or one of `PERIODS`, keyed by first day. Empty groups are left out."""
    found: dict[Any, Sums] = defaultdict(Sums)
    for (key,), sums in sums_by(firm, selection.cut(firm), SLICES.get(by, DAY)).items():
        found[key.replace(day=1) if by == "month" else key] += sums
    return dict(found)


def count_turns(firm: Firm, selection: Selection, by: str) -> dict[Any, Counts]:
    """`sum_turns`, with officers' verdicts. Those can change, so they are counted from the cases each time."""
    with firm_scope(firm):
        turns = selection.rows(firm).filter(wrongly_refused(firm))
        if by in SLICES:
            wrong = Counter(dict(turns.values_list(SLICES[by]).annotate(Count("index"))))
        else:
            days = (at.astimezone(firm.zone).date() for at in turns.values_list("occurred_at", flat=True))
            wrong = Counter(day.replace(day=1) if by == "month" else day for day in days)
        return {
            key: Counts(sums.turns, sums.refused, sums.repaired, sums.escalated, wrong[key])
            for key, sums in sum_turns(firm, selection, by).items()
        }
