"""Keeps the index in step with the cases. Call these under the head lock, with the entry that records the step."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.contrib.postgres.search import SearchVector
from django.db.models import QuerySet, Value

from gateway.policy.records import Mark, Precedent, Standing
from gateway.policy.scopes import DIMENSIONS
from gateway.precedents.models import IndexedDecision
from gateway.precedents.words import LANGUAGE, searchable
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.erasure.erase import Copies
from ledger.problems import Conflict


@dataclass(frozen=True)
class Decided:
    # Its id is the case's, and it and `bulk` are UUIDs.
    precedent: Precedent
    # The turn's entry, and its question: empty if it has been erased.
    index: int
    question: str


def add(firm: Firm, decisions: Sequence[Decided]) -> None:
    """An earlier decision of the same case must have been withdrawn."""
    with firm_scope(firm):
        IndexedDecision.objects.bulk_create([_row(firm, decided) for decided in decisions], batch_size=1000)


def withdraw(firm: Firm, case: UUID | str, at: datetime) -> None:
    """The case was reopened. Its decision, if it was a precedent, is still found at an earlier cutoff."""
    with firm_scope(firm):
        _standing(firm, case).update(withdrawn_at=at)


def mark(firm: Firm, case: UUID | str, standing: Standing, at: datetime) -> Precedent:
    with firm_scope(firm):
        row = _standing(firm, case).select_for_update().first()
        if row is None:
            raise Conflict("This case has no decision that stands as a precedent.", code="not_a_precedent")
        row.marks += _stored([Mark(standing, at)])
        row.save(update_fields=["marks"])
        return row.precedent()


def precedent_of(firm: Firm, case: UUID | str) -> Precedent | None:
    """The case's decision as it stands now."""
    with firm_scope(firm):
        row = _standing(firm, case).first()
    return row.precedent() if row else None


class PrecedentCopies(Copies):
    def forget_entries(self, firm: Firm, indexes: Sequence[int]) -> None:
        IndexedDecision.objects.filter(firm=firm, index__in=indexes).update(words=None)


def _standing(firm: Firm, case: UUID | str) -> QuerySet[IndexedDecision]:
    return IndexedDecision.objects.filter(firm=firm, case=case, withdrawn_at=None).defer("words")


def _stored(marks: Sequence[Mark]) -> list[list[str]]:
    return [[mark.standing.value, mark.recorded_at.isoformat()] for mark in marks]


def _row(firm: Firm, decided: Decided) -> IndexedDecision:
    precedent, question = decided.precedent, searchable(decided.question)
    return IndexedDecision(
        firm=firm,
        case=precedent.id,
        index=decided.index,
        effect=precedent.effect,
        occurred_at=precedent.occurred_at,
        decided_at=precedent.decided_at,
        bulk=precedent.bulk,
        marks=_stored(precedent.marks),
        words=SearchVector(Value(question), config=LANGUAGE) if question else None,
        **{name: precedent.situation.get(name, "") for name in DIMENSIONS},
    )
