from django.db import models

from ledger.access.models import Assistant, Firm

# The columns of a turn that the tally can be sliced by, beside the day and the assistant.
LABELS = ("vulnerable", "topic", "reason", "product", "channel", "model")
# Each turn is counted once in every grain, and a question is put to the first that has its labels.
# A row's `grain` is a place in this list, so a change to it needs a migration that sets each mark's size to 0.
GRAINS: tuple[tuple[str, ...], ...] = (
    (),
    ("vulnerable",),
    ("product",),
    ("channel",),
    ("model",),
    ("topic", "reason", "model"),
    ("vulnerable", "topic", "product", "channel", "model"),
)


class Mark(models.Model):
    """The tally holds the turns among the log's first `size` entries. At 0, its rows mean nothing."""

    firm = models.OneToOneField(Firm, models.PROTECT, primary_key=True, related_name="+")
    size = models.BigIntegerField(default=0)
    # The zone of its days.
    zone = models.TextField(default="")
    # Goes up with each change, so that a reader can tell that the rows held still.
    version = models.BigIntegerField(default=0)

    def size_for(self, firm: Firm) -> int:
        """A firm that has changed its zone starts again."""
        return max(self.size, 0) if self.zone == firm.time_zone else 0


class Tally(models.Model):
    """One day's turns of one assistant that have these labels. A label outside the row's grain is empty."""

    pk = models.CompositePrimaryKey("firm_id", "grain", "day", "key")
    firm = models.ForeignKey(Firm, models.PROTECT, related_name="+", db_index=False)
    grain = models.SmallIntegerField()
    day = models.DateField()
    # A digest of the assistant and the labels, which together could be too long for an index.
    key = models.BinaryField()
    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="+", db_index=False)
    vulnerable = models.TextField()
    topic = models.TextField()
    reason = models.TextField()
    product = models.TextField()
    channel = models.TextField()
    model = models.TextField()
    turns = models.BigIntegerField()
    refused = models.BigIntegerField()
    repaired = models.BigIntegerField()
    escalated = models.BigIntegerField()
    earliest = models.DateTimeField()
    latest = models.DateTimeField()
    first_index = models.BigIntegerField()
    last_index = models.BigIntegerField()
