import uuid

from django.db import models

from ledger import clock
from ledger.access.models import FirmOwned, Person


class Action(FirmOwned):
    """Something that the firm has undertaken to do. Its title, detail and note are sealed in its entries."""

    class Outcome(models.TextChoices):
        DONE = "done"
        DROPPED = "dropped"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # The `action.opened` entry.
    index = models.BigIntegerField()
    owner = models.ForeignKey(Person, models.PROTECT, related_name="+")
    due_at = models.DateTimeField()
    topic = models.TextField(default="")
    # The query string of the pattern that it was opened from: codes, dates and indexes only.
    pattern = models.TextField(default="")
    opened_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    opened_at = models.DateTimeField()
    outcome = models.TextField(choices=Outcome, default="")
    closed_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    closed_at = models.DateTimeField(null=True)
    close_index = models.BigIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["firm", "index"], name="one_action_an_entry"),
            models.CheckConstraint(
                condition=models.Q(outcome="", closed_at=None)
                | (~models.Q(outcome="") & models.Q(closed_at__isnull=False)),
                name="closed_with_an_outcome",
            ),
        ]

    @property
    def is_overdue(self) -> bool:
        return self.closed_at is None and self.due_at < clock.now()
