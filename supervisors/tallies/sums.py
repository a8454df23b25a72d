"""Exact, current counts of turns: whole days from the tally, and whatever it lacks from the turns themselves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Count, Max, Min, Q, QuerySet, Sum

from gateway.engine.codes import Decision, Verdict
from gateway.models import Turn
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Log
from supervisors.tallies.days import day_of, midnight
from supervisors.tallies.models import GRAINS, LABELS, Mark, Tally

T = TypeVar("T")

DAY = "day"
# A read that a fold cuts across is made again, this many times in all, and then made without the tally.
_TRIES = 3
# Both are in the order of the fields of `Sums`.
_OF_TALLY = (
    *map(Sum, ("turns", "refused", "repaired", "escalated")),
    *(Min("earliest"), Max("latest"), Min("first_index"), Max("last_index")),
)
_OF_TURNS = (
    Count("index"),
    Count("index", filter=Q(verdict=Verdict.FULL_REFUSAL)),
    Count("index", filter=Q(decision=Decision.REPAIRED)),
    Count("index", filter=Q(decision=Decision.ESCALATED)),
    *(Min("occurred_at"), Max("occurred_at"), Min("index"), Max("index")),
)


@dataclass(frozen=True)
class Cut:
    """The turns that took place from `start` and before `end`, and have these values in their columns."""

    start: datetime | None = None
    end: datetime | None = None
    labels: Mapping[str, str] = field(default_factory=dict)

    def __and__(self, other: "Cut") -> "Cut":
        """Where both give a label, they must give the same."""
        start, end = _either(max, self.start, other.start), _either(min, self.end, other.end)
        return Cut(start, end, {**self.labels, **other.labels})

    @property
    def condition(self) -> Q:
        times = {"occurred_at__gte": self.start, "occurred_at__lt": self.end}
        return Q(**{name: at for name, at in times.items() if at}, **self.labels)

    def rows(self, firm: Firm) -> QuerySet[Turn]:
        return Turn.objects.filter(self.condition, firm=firm)


@dataclass(frozen=True)
class Sums:
    turns: int = 0
    refused: int = 0
    repaired: int = 0
    escalated: int = 0
    earliest: datetime | None = None
    latest: datetime | None = None
    first_index: int | None = None
    last_index: int | None = None

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.turns + other.turns,
            self.refused + other.refused,
            self.repaired + other.repaired,
            self.escalated + other.escalated,
            _either(min, self.earliest, other.earliest),
            _either(max, self.latest, other.latest),
            _either(min, self.first_index, other.first_index),
            _either(max, self.last_index, other.last_index),
        )

    @property
    def passed_through(self) -> int:
        return self.turns - self.repaired - self.escalated

    @property
    def span(self) -> Q:
        """The run of entries that holds them. Without it, a list of old turns is looked for from the log's end."""
        return Q(index__range=(self.first_index, self.last_index)) if self.turns else Q(index__in=[])


def sums_by(firm: Firm, cut: Cut, *by: str) -> dict[tuple[Any, ...], Sums]:
    """Keyed by the values of `by`: columns of a turn, or `DAY`. Empty groups are left out."""
    with firm_scope(firm):
        size, parts = _tallied(firm, cut, by)
        turns = cut.rows(firm).filter(index__lt=Log.objects.get(firm=firm).size)
        parts += _counted(firm, turns.filter(index__gte=size), by)
        for edge in _edges(firm, cut) if size else ():
            parts += _counted(firm, turns.filter(edge.condition, index__lt=size), by)
    found: dict[tuple[Any, ...], Sums] = defaultdict(Sums)
    for key, sums in parts:
        found[key] += sums
    return dict(found)


def total(firm: Firm, cut: Cut) -> Sums:
    return sums_by(firm, cut).get((), Sums())


_Parts = list[tuple[tuple[Any, ...], Sums]]


def _tallied(firm: Firm, cut: Cut, by: Sequence[str]) -> tuple[int, _Parts]:
    """How many entries the tally was used for, and its sums for the whole days."""
    wanted = set(LABELS) & {*cut.labels, *by}
    grain = next((number for number, labels in enumerate(GRAINS) if wanted <= set(labels)), None)
    first, end = _whole_days(firm, cut)
    if grain is None or (first and end and first >= end):
        return 0, []
    days = {name: day for name, day in (("day__gte", first), ("day__lt", end)) if day}
    rows, marks = (
        Tally.objects.filter(firm=firm, grain=grain, **days, **cut.labels),
        Mark.objects.filter(firm=firm),
    )
    for _ in range(_TRIES):
        if (mark := marks.first()) is None or not mark.size_for(firm):
            break
        parts = _grouped(rows, by, _OF_TALLY)
        if marks.filter(version=mark.version).exists():
            return mark.size, parts
    return 0, []


def _whole_days(firm: Firm, cut: Cut) -> tuple[date | None, date | None]:
    """Half-open."""
    first, end = (at.astimezone(firm.zone).date() if at else None for at in (cut.start, cut.end))
    if first and cut.start and midnight(first, firm.zone) < cut.start:
        first += timedelta(days=1)
    return first, end


def _edges(firm: Firm, cut: Cut) -> Iterator[Cut]:
    """The parts of days at its ends."""
    first, end = _whole_days(firm, cut)
    if first and cut.start and cut.start < (at := midnight(first, firm.zone)):
        yield Cut(end=at)
    if end and cut.end and (at := midnight(end, firm.zone)) < cut.end:
        yield Cut(start=at)


def _counted(firm: Firm, turns: QuerySet[Turn], by: Sequence[str]) -> _Parts:
    return _grouped(turns.annotate(day=day_of(turns, firm.zone)) if DAY in by else turns, by, _OF_TURNS)


def _grouped(rows: QuerySet[Any], by: Sequence[str], sums: Sequence[Any]) -> _Parts:
    named = {f"sum_{number}": each for number, each in enumerate(sums)}
    # The firm gives a group even when `by` is empty.
    found = rows.values_list("firm", *by).annotate(**named)
    return [(row[1 : len(by) + 1], Sums(*row[len(by) + 1 :])) for row in found]


def _either(pick: Any, one: T | None, other: T | None) -> T | None:
    return one if other is None else other if one is None else pick(one, other)
