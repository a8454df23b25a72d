import uuid

from django.db import models

from ledger.access.models import Firm, FirmOwned


class Retention(models.Model):
    """Counted from an entry's own time. A firm with no row has no duty, and nothing expires."""

    firm = models.OneToOneField(Firm, models.PROTECT, primary_key=True, related_name="+")
    # Erasure is refused for this long.
    keep_days = models.IntegerField(default=0)
    # Text and issued files are destroyed after this long.
    expire_days = models.IntegerField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(expire_days__gte=models.F("keep_days")), name="kept_then_expired"
            )
        ]


class Hold(FirmOwned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # The `hold.placed` entry, which holds the reason.
    index = models.BigIntegerField()
    # A keyed digest of the customer's id. Null holds all of the firm's text.
    customer = models.BinaryField(null=True)
    placed_at = models.DateTimeField()
    released_at = models.DateTimeField(null=True)
