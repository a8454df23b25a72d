import hashlib
import uuid

from django.db import models

from ledger import clock
from ledger.access.models import Authority, FirmOwned
from ledger.outbox import topics


class Webhook(FirmOwned):
    """An endpoint. A removed one keeps its row, without its secrets, for the deliveries that name it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Set for a supervisor's own endpoint, which the firm can neither see nor change.
    authority = models.ForeignKey(Authority, models.PROTECT, null=True, related_name="+")
    url = models.TextField()
    topics = models.JSONField(default=list)
    enabled = models.BooleanField(default=True)
    # It switched itself off, by answering 410.
    gone = models.BooleanField(default=False)
    # Both are encrypted. The one before a rotation signs too, until its time is up.
    secret = models.TextField()
    old_secret = models.TextField(default="")
    old_secret_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField()
    removed_at = models.DateTimeField(null=True)

    @property
    def secret_version(self) -> str:
        """Changes with each rotation, and says nothing of the secret."""
        return hashlib.sha256(self.secret.encode()).hexdigest()[:16]

    @property
    def is_rotating(self) -> bool:
        return self.old_secret_until is not None and self.old_secret_until > clock.now()


class Delivery(FirmOwned):
    """One message to one endpoint or one mailbox."""

    class Channel(models.TextChoices):
        WEBHOOK = "webhook"
        MAIL = "mail"

    class Status(models.TextChoices):
        SENDING = "sending"
        DELIVERED = "delivered"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Set when it is an authority's business, and hidden from the firm.
    authority = models.ForeignKey(Authority, models.PROTECT, null=True, related_name="+")
    topic = models.TextField()
    # The id of what it is about, and any other ids that its topic needs. Never customer text.
    subject = models.TextField()
    arguments = models.JSONField(default=dict)
    channel = models.TextField(choices=Channel)
    webhook = models.ForeignKey(Webhook, models.PROTECT, null=True, related_name="+")
    recipient = models.TextField(default="")
    status = models.TextField(choices=Status, default=Status.SENDING)
    attempts = models.IntegerField(default=0)
    # How many of them came before the last replay, which starts the retries afresh.
    earlier_attempts = models.IntegerField(default=0)
    # Why the last attempt failed, in plain words.
    error = models.TextField(default="")
    created_at = models.DateTimeField()
    due_at = models.DateTimeField()
    # A worker's claim. If the worker dies, another takes over when it lapses.
    held_until = models.DateTimeField(null=True)
    # The first time that it arrived. A replay does not undo that.
    delivered_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(channel="webhook", webhook__isnull=False, recipient="")
                | (models.Q(channel="mail", webhook=None) & ~models.Q(recipient="")),
                name="delivery_has_one_destination",
            )
        ]
        indexes = [
            models.Index(fields=["due_at"], name="delivery_due", condition=models.Q(status="sending")),
            models.Index(fields=["firm", "subject"], name="delivery_by_subject"),
            models.Index(fields=["firm", "-created_at", "-id"], name="delivery_by_time"),
            models.Index(fields=["webhook", "status"], name="delivery_by_status"),
        ]

    @property
    def label(self) -> str:
        return topics.label_of(self.topic)

    @property
    def is_waiting(self) -> bool:
        """For a retry."""
        return self.status == self.Status.SENDING and self.due_at > clock.now()

    @property
    def message_id(self) -> str:
        """The same at every attempt and replay, so that a receiver can drop repeats."""
        return f"msg_{self.id.hex}"


class Attempt(FirmOwned):
    """Written before the message leaves, so that one whose worker died is on record too."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="history")
    number = models.IntegerField()
    started_at = models.DateTimeField()
    # Null until it ends.
    accepted = models.BooleanField(null=True)
    # The HTTP or SMTP status, if there was one. Nothing else of an answer is kept.
    status = models.IntegerField(null=True)
    error = models.TextField(default="")
    duration_ms = models.IntegerField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["delivery", "number"], name="attempt_numbered_once")]
