from datetime import datetime

from django.contrib.postgres.search import SearchVectorField
from django.db import models

from gateway.policy.records import Effect, Mark, Precedent, Standing
from gateway.policy.scopes import DIMENSIONS
from ledger.access.models import FirmOwned


class IndexedDecision(FirmOwned):
    """One decision of a case. A case that is reopened and decided again has two."""

    case = models.UUIDField()
    # The turn's entry.
    index = models.BigIntegerField()
    # The situation. Empty is unknown.
    topic = models.TextField()
    product = models.TextField()
    channel = models.TextField()
    jurisdiction = models.TextField()
    customer_group = models.TextField()
    vulnerable = models.TextField()
    effect = models.TextField()
    occurred_at = models.DateTimeField()
    decided_at = models.DateTimeField()
    withdrawn_at = models.DateTimeField(null=True)
    bulk = models.UUIDField(null=True)
    # Pairs of a standing and when it was recorded.
    marks = models.JSONField(default=list)
    # The question's stems. They are the customer's text, so erasure clears them.
    words = SearchVectorField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["firm", "case"], name="one_decision_stands", condition=models.Q(withdrawn_at=None)
            )
        ]
        # None is on `words`: under row-level security Postgres will not use a GIN index for `@@`.
        indexes = [
            models.Index(fields=["firm", "topic", "decided_at", "index"], name="precedent_by_topic"),
            models.Index(fields=["firm", "decided_at", "index"], name="precedent_by_time"),
            models.Index(fields=["firm", "index"], name="precedent_by_turn"),
        ]

    def precedent(self, cutoff: datetime | None = None) -> Precedent:
        """With the marks that had been recorded by the cutoff, or else all of them."""
        marks = (Mark(Standing(standing), datetime.fromisoformat(at)) for standing, at in self.marks)
        return Precedent(
            id=str(self.case),
            situation={name: label for name in DIMENSIONS if (label := getattr(self, name))},
            effect=Effect(self.effect),
            occurred_at=self.occurred_at,
            decided_at=self.decided_at,
            marks=tuple(mark for mark in marks if cutoff is None or mark.recorded_at <= cutoff),
            bulk=str(self.bulk) if self.bulk else None,
        )
