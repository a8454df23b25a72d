import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models

from ledger.access.models import FirmOwned


class PolicyDraft(FirmOwned):
    """Finds a draft's entries, which say what it holds and who wrote it."""

    class Status(models.TextChoices):
        OPEN = "open"
        APPROVED = "approved"
        DISCARDED = "discarded"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Its first `policy.drafted` entry, and then all of them, in order.
    index = models.BigIntegerField()
    revisions = ArrayField(models.BigIntegerField())
    status = models.TextField(choices=Status, default=Status.OPEN)
    # Its `policy.approved` or `policy.discarded` entry.
    closed_index = models.BigIntegerField(null=True)

    class Meta:
        verbose_name = "draft"
        constraints = [
            models.UniqueConstraint(fields=["firm", "index"], name="one_draft_an_entry"),
            models.CheckConstraint(
                condition=models.Q(status="open", closed_index=None)
                | (~models.Q(status="open") & models.Q(closed_index__isnull=False)),
                name="draft_closed_by_an_entry",
            ),
        ]


class Reliance(FirmOwned):
    """An officer's word that a decision rested on a precedent. Both are named by their cases' ids."""

    # The `case.decided` entry.
    index = models.BigIntegerField()
    case = models.UUIDField()
    precedent = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "precedent", "index"], name="relied_on_once")]
