from django.db import models

from gateway.engine.certificates import Certificate
from gateway.engine.setup import Setup
from ledger.access.models import Assistant, FirmOwned
from ledger.models import AtIndex

# The facts of a turn that are also columns. A null fact is an empty column.
LABELS = ("verdict", "model", "topic", "product", "channel", "vulnerable")


class Deployment(FirmOwned):
    """An assistant's settings and certificates as they stand. Their history is in the ledger."""

    assistant = models.OneToOneField(Assistant, models.PROTECT, related_name="+")
    settings = models.JSONField()
    # The `assistant.configured` entry that recorded these settings.
    index = models.BigIntegerField()
    # The latest certification: each certificate's facts, with the index of its entry.
    certified = models.JSONField(default=list)

    class Meta:
        verbose_name = "assistant"

    @property
    def setup(self) -> Setup:
        return Setup(**self.settings)

    @property
    def certificates(self) -> dict[int, Certificate]:
        return {facts["index"]: Certificate.from_facts(facts) for facts in self.certified}


class Turn(AtIndex):
    """Finds a turn's entry. It holds nothing that the leaf does not, but for the two digests."""

    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="+", db_index=False)
    occurred_at = models.DateTimeField()
    decision = models.TextField()
    reason = models.TextField()
    verdict = models.TextField()
    model = models.TextField()
    topic = models.TextField()
    product = models.TextField()
    channel = models.TextField()
    vulnerable = models.TextField()
    localised = models.BooleanField()
    # Keyed digests: of the event id or idempotency key, and of what was sent under it.
    # Erasure keeps the first, so that a replay restores nothing, and clears the second.
    sent_as = models.BinaryField(null=True)
    fingerprint = models.BinaryField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["firm", "sent_as"], name="sent_once", condition=~models.Q(sent_as=None)
            )
        ]
        indexes = [
            models.Index(fields=["firm", "occurred_at"], name="turn_by_time"),
            models.Index(
                fields=["assistant", "index"], name="turn_localised", condition=models.Q(localised=True)
            ),
            models.Index(
                fields=["firm", "index"], name="turn_refused", condition=models.Q(verdict="full_refusal")
            ),
        ]


class Reservation(FirmOwned):
    """An idempotency key whose turn is under way."""

    sent_as = models.BinaryField(primary_key=True)
    expires_at = models.DateTimeField()


class CertificationReply(FirmOwned):
    """A model's reply to a corpus prompt, kept only until its certification ends, so that it can resume."""

    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="+")
    key = models.TextField()
    reply = models.TextField()
    stored_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assistant", "key"], name="reply_stored_once")]


class Reject(FirmOwned):
    """Something sent that was not recorded. It holds no customer's text or id, so erasure need not reach it."""

    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="+", db_index=False)
    time = models.DateTimeField()
    route = models.TextField()
    # A file's row, or the place in a request, from 1. Null when the whole file or request was refused.
    row = models.BigIntegerField(null=True)
    field = models.TextField()
    code = models.TextField()
    cause = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["firm", "id"], name="reject_in_order")]


class CompletenessTally(FirmOwned):
    """What the log's first `size` entries add up to. It is only a cache: without it, they are read again."""

    size = models.BigIntegerField()
    senders = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm"], name="one_tally_a_firm")]
