import uuid
from datetime import datetime, timedelta

from django.db import models

from ledger.access.models import Authority, FirmOwned, Person


class Sample(FirmOwned):
    """Turns drawn for review. The `sample.drawn` entry holds all that is needed to draw them again."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # The `sample.drawn` entry.
    index = models.BigIntegerField()
    # Null for the firm's own.
    authority = models.ForeignKey(Authority, models.PROTECT, null=True, related_name="+")
    seed = models.TextField()
    decisions = models.JSONField()
    # The half-open period in which the turns occurred. Null is unbounded.
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    # The turns lie among the log's first `size` entries, where `population` of them qualified.
    size = models.BigIntegerField()
    population = models.BigIntegerField()
    # How many were asked for of each decision, how many that gave in all, and how many have a verdict.
    each = models.IntegerField()
    drawn = models.IntegerField()
    reviewed = models.IntegerField(default=0)
    drawn_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    drawn_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "index"], name="one_sample_an_entry")]

    @property
    def last_moment(self) -> datetime | None:
        """For showing the period, whose end is the midnight after its last day."""
        return self.ends_at and self.ends_at - timedelta(microseconds=1)


class Item(FirmOwned):
    """One turn of a sample. Only a verdict makes it reviewed."""

    sample = models.ForeignKey(Sample, models.PROTECT, related_name="+", db_index=False)
    # From 1, in the order of the draw.
    position = models.IntegerField()
    # The turn's entry, and its decision.
    index = models.BigIntegerField()
    decision = models.TextField()
    verdict = models.TextField(default="")
    # What the firm had said by then. A later verdict could have been copied from this one, in the log.
    firms_verdict = models.TextField(default="")
    reviewed_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)
    # The `sample.reviewed` entry, which holds the note.
    review_index = models.BigIntegerField(null=True)

    class Meta:
        verbose_name = "sampled turn"
        constraints = [
            models.UniqueConstraint(fields=["sample", "position"], name="one_item_a_position"),
            models.CheckConstraint(
                condition=models.Q(verdict="", review_index=None)
                | (~models.Q(verdict="") & models.Q(review_index__isnull=False)),
                name="reviewed_in_an_entry",
            ),
        ]
        indexes = [models.Index(fields=["firm", "index"], name="item_by_turn")]
