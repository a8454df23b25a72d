"""Indexes only. The record, the catalogue and the notice are the sealed text of the entries that these name."""

import uuid

from django.db import models

from ledger.access.models import FirmOwned, Person
from supervisors.models import Case
from supervisors.replies.models import Answer, Reply


class State(models.TextChoices):
    NO_RECORD = "no_record"
    WAITING = "waiting"
    APPROVED = "approved"
    SENDING = "sending"
    FAILED = "failed"
    DELIVERED = "delivered"
    VOIDED = "voided"


class Cause(models.TextChoices):
    CATALOGUE = "catalogue"
    RECORD = "record"
    LINK = "link"
    OFFICER = "officer"
    CHECKS = "checks"


class CatalogueVersion(FirmOwned):
    """The latest is in force."""

    # Its `notice.catalogue` entry.
    index = models.BigIntegerField()
    version = models.TextField()
    digest = models.TextField()
    saved_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "version"], name="a_version_means_one_thing")]


class DecisionRecord(FirmOwned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # A keyed digest of the lender's own id. It outlives erasure, so that a replay restores nothing.
    key = models.BinaryField()
    # The `notice.record` entry of its latest revision.
    index = models.BigIntegerField()
    revision = models.IntegerField(default=0)
    declined = models.BooleanField()
    # The end of the thirtieth day, in the firm's zone.
    due_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "key"], name="one_record_an_application")]
        indexes = [models.Index(fields=["firm", "index"], name="record_by_entry")]


class Link(FirmOwned):
    """The decision that a case asks about."""

    case = models.OneToOneField(Case, models.PROTECT, related_name="+")
    record = models.ForeignKey(DecisionRecord, models.PROTECT, related_name="+")
    # By an officer, so that no later record takes its place.
    is_chosen = models.BooleanField(default=False)


class Notice(FirmOwned):
    """One that was approved. One that failed its checks is in the log only."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")
    record = models.ForeignKey(DecisionRecord, models.PROTECT, related_name="+")
    # Its `notice.written` entry, the two that it was written from, and its `notice.approved`.
    index = models.BigIntegerField()
    record_index = models.BigIntegerField()
    catalogue_index = models.BigIntegerField()
    approval_index = models.BigIntegerField()
    approved_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    approved_at = models.DateTimeField()
    voided = models.TextField(choices=Cause, default="")
    # Its latest sending, which is the case's answer like any other reply.
    reply = models.OneToOneField(Reply, models.PROTECT, null=True, related_name="+")
    delivered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["case"], condition=models.Q(voided="", delivered_at=None), name="one_pending_notice"
            )
        ]
        indexes = [models.Index(fields=["firm", "index"], name="notice_by_entry")]

    @property
    def state(self) -> State:
        # A message that was in flight when its approval was voided has still arrived.
        if self.delivered_at:
            return State.DELIVERED
        if self.voided:
            return State.VOIDED
        if self.reply is None:
            return State.APPROVED
        return State.FAILED if self.reply.answer == Answer.FAILED else State.SENDING

    def facts(self, **more: object) -> dict[str, object]:
        return {"case": str(self.case_id), "turn": self.case.index, "notice": str(self.id), **more}


class Letter(FirmOwned):
    """The PDF as it was approved, since two renderings differ. It goes when its notice's text does."""

    notice = models.OneToOneField(Notice, models.PROTECT, related_name="+")
    pdf = models.BinaryField()
