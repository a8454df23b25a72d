import uuid

from django.db import models

from gateway.engine.codes import Reason
from ledger import clock
from ledger.access.models import FirmOwned, Person
from reports.wording import case_reference


class CaseVerdict(models.TextChoices):
    REFUSAL_CORRECT = "refusal_correct", "The refusal was right"
    OVER_REFUSAL = "over_refusal", "Wrongly refused"
    NEEDS_ADVISER = "needs_adviser", "Needs an adviser"
    RIGHTS_REQUEST = "rights_request", "A customer's rights request"
    INSUFFICIENT_EVIDENCE = "insufficient_evidence", "Not enough evidence"


class Case(FirmOwned):
    """An escalated turn, waiting for a person. A claimed case is still open."""

    class Status(models.TextChoices):
        OPEN = "open"
        DECIDED = "decided"

    class Review(models.TextChoices):
        PENDING = "pending"
        AGREED = "agreed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # The turn's entry.
    index = models.BigIntegerField()
    reason = models.TextField()
    vulnerable = models.BooleanField()
    status = models.TextField(choices=Status, default=Status.OPEN)
    opened_at = models.DateTimeField()
    due_at = models.DateTimeField()
    # Whose work it is. Unlike a claim, it does not lapse and keeps nobody out.
    assignee = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    claimed_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    claim_expires_at = models.DateTimeField(null=True)
    verdict = models.TextField(choices=CaseVerdict, default="")
    decided_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    # The `case.decided` entry, which holds the officer's reason.
    decision_index = models.BigIntegerField(null=True)
    # Shared by the cases of one decision.
    bulk = models.UUIDField(null=True)
    # The second review. Empty if the verdict needs none.
    review = models.TextField(choices=Review, default="", db_default="")
    # The indexes of its `case.*` entries, in order.
    steps = models.JSONField(default=list, db_default=models.Value([], models.JSONField()))

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["firm", "index"], name="one_case_a_turn"),
            models.CheckConstraint(
                condition=models.Q(status="open", verdict="")
                | (models.Q(status="decided") & ~models.Q(verdict="")),
                name="decided_with_a_verdict",
            ),
            models.CheckConstraint(
                condition=models.Q(review="") | models.Q(status="decided"), name="only_a_verdict_is_reviewed"
            ),
        ]
        indexes = [
            models.Index(fields=["firm", "status", "due_at"], name="case_by_deadline"),
            models.Index(fields=["firm", "decided_at"], name="case_by_decision"),
        ]

    @property
    def reference(self) -> str:
        """Short enough for a customer to read out, and no clue to how many cases there are."""
        return case_reference(self.id)

    @property
    def is_claimed(self) -> bool:
        return self.claim_expires_at is not None and self.claim_expires_at > clock.now()

    @property
    def is_vulnerable(self) -> bool:
        """The firm said so, or the question showed signs of it."""
        return self.vulnerable or self.reason == Reason.VULNERABILITY

    @property
    def is_overdue(self) -> bool:
        return self.status == self.Status.OPEN and self.due_at < clock.now()

    @property
    def awaits_review(self) -> bool:
        """It is decided, but the verdict stands only once a second person agrees."""
        return self.review == self.Review.PENDING
