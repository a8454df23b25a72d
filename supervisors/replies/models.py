import uuid

from django.db import models

from ledger.access.models import FirmOwned, Person
from ledger.outbox.models import Delivery
from supervisors.models import Case


class Answer(models.TextChoices):
    """Whether the customer has heard from a person. It is independent of whether the case is decided."""

    UNANSWERED = "unanswered", "Not answered"
    SENDING = "sending", "Reply on its way"
    FAILED = "failed", "Reply not delivered"
    ANSWERED = "answered", "Answered"


class Reply(FirmOwned):
    class Channel(models.TextChoices):
        WEBHOOK = "webhook"
        # The officer's word that they answered by other means.
        ELSEWHERE = "elsewhere"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")
    # The `reply.written` entry, which holds the message.
    index = models.BigIntegerField()
    channel = models.TextField(choices=Channel)
    delivery = models.OneToOneField(Delivery, models.PROTECT, null=True, related_name="+")
    # The `reply.delivered` entry.
    delivered_index = models.BigIntegerField(null=True)
    written_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    written_at = models.DateTimeField()
    # An adverse action notice, which keeps its own text and is sent on a topic of its own.
    is_notice = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(channel="webhook", delivery__isnull=False)
                | models.Q(channel="elsewhere", delivery=None),
                name="a_sent_reply_has_a_delivery",
            )
        ]
        indexes = [
            models.Index(fields=["firm", "index"], name="reply_in_order"),
            models.Index(fields=["firm", "delivered_index", "delivery"], name="reply_by_arrival"),
        ]

    @property
    def answer(self) -> Answer:
        if self.delivery is None or self.delivery.delivered_at:
            return Answer.ANSWERED
        return Answer.FAILED if self.delivery.status == Delivery.Status.FAILED else Answer.SENDING

    def is_superseded(self) -> bool:
        return Reply.objects.filter(case=self.case_id, index__gt=self.index).exists()
