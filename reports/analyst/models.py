import uuid

from django.db import models

from gateway.llm import is_scripted
from ledger.access.models import Authority, FirmOwned, Person


class Analyst(FirmOwned):
    """A firm's settings. With no row, or no model, the analyst is off."""

    # The `analyst.configured` entry.
    index = models.BigIntegerField()
    model = models.CharField(max_length=200)
    api_base = models.CharField(max_length=2000)
    native_tools = models.BooleanField()
    excerpts = models.BooleanField()
    deadline_s = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm"], name="one_analyst_a_firm")]

    @property
    def scripted(self) -> bool:
        return is_scripted(self.model)


class Question(FirmOwned):
    """An index of a question's entries, which hold its words. Its id is also its job's."""

    class Status(models.TextChoices):
        RUNNING = "running"
        ANSWERED = "answered"
        FAILED = "failed"

    class Note(models.TextChoices):
        DRAFT = "draft"
        APPROVED = "approved"
        DISCARDED = "discarded"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # The `analyst.asked` entry.
    index = models.BigIntegerField()
    asked_at = models.DateTimeField()
    asker = models.ForeignKey(Person, models.PROTECT, related_name="+")
    authority = models.ForeignKey(Authority, models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200)
    # The `analyst.configured` entry under which it was asked.
    configured = models.BigIntegerField()
    status = models.CharField(max_length=16, choices=Status, default=Status.RUNNING)
    # The `analyst.answered` or `analyst.failed` entry.
    outcome = models.BigIntegerField(null=True)
    standing = models.CharField(max_length=16, default="")
    error = models.TextField(default="")
    # The turns whose questions the model read, and so may have quoted.
    quoted = models.JSONField(default=list)
    note = models.CharField(max_length=16, choices=Note, default="")
    reviewer = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "index"], name="one_question_an_entry")]

    @property
    def scripted(self) -> bool:
        return is_scripted(self.model)
