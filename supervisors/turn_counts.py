"""Counts turns for the screens. Every count comes from `count_turns`, and `Selection.rows` gives what it counted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Count, DateField, F, Max, Q, QuerySet
from django.db.models.functions import Trunc

from gateway.engine.codes import Decision, Verdict
from gateway.models import Turn
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.rest.fields import Fields
from supervisors.models import Case, CaseVerdict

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

    def rows(self, firm: Firm) -> QuerySet[Turn]:
        start, end = self.bounds(firm)
        times = {name: at for name, at in (("occurred_at__gte", start), ("occurred_at__lt", end)) if at}
        labels = {SLICES[name]: value.strip() for name, value in self.labels.items()}
        return Turn.objects.filter(firm=firm, **times, **labels)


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
    latest: datetime | None = None

    @property
    def passed_through(self) -> int:
        return self.turns - self.repaired - self.escalated

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.turns + other.turns,
            self.refused + other.refused,
            self.repaired + other.repaired,
            self.escalated + other.escalated,
            self.wrongly_refused + other.wrongly_refused,
            max(filter(None, (self.latest, other.latest)), default=None),
        )


def wrongly_refused(firm: Firm) -> Q:
    """Only a person's verdict makes a refusal a wrong one, and only once any second review has agreed."""
    cases = Case.objects.filter(firm=firm, verdict=CaseVerdict.OVER_REFUSAL).exclude(
        review=Case.Review.PENDING
    )
    return Q(index__in=cases.values("index"))


def count_turns(firm: Firm, selection: Selection, by: str) -> dict[Any, Counts]:
    """By one of `SLICES`, keyed by label, or one of `PERIODS`, keyed by first day. Empty groups are left out."""
    group = F(SLICES[by]) if by in SLICES else Trunc("occurred_at", by, DateField(), tzinfo=firm.zone)
    groups = selection.rows(firm).annotate(group=group).values("group")
    with firm_scope(firm):
        wrong = dict(groups.filter(wrongly_refused(firm)).values_list("group").annotate(Count("index")))
        rows = groups.annotate(
            turns=Count("index"),
            refused=Count("index", filter=Q(verdict=Verdict.FULL_REFUSAL)),
            repaired=Count("index", filter=Q(decision=Decision.REPAIRED)),
            escalated=Count("index", filter=Q(decision=Decision.ESCALATED)),
            latest=Max("occurred_at"),
        )
        counted: dict[Any, dict[str, Any]] = {row["group"]: dict(row) for row in rows}
    return {
        key: Counts(wrongly_refused=wrong.get(row.pop("group"), 0), **row) for key, row in counted.items()
    }
