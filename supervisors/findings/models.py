import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models

from ledger import clock
from ledger.access.models import Authority, FirmOwned, Person
from reports.wording import case_reference


class Finding(FirmOwned):
    """What an authority puts to a firm. Its words are sealed in its entries. An answered one is still a hold."""

    class Status(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        CLOSED = "closed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # The `finding.raised` entry.
    index = models.BigIntegerField()
    authority = models.ForeignKey(Authority, models.PROTECT, related_name="+")
    # The entries that it cites.
    entries = ArrayField(models.BigIntegerField())
    # Its `finding.answered` entries, in order, and last its `finding.closed`.
    steps = ArrayField(models.BigIntegerField(), default=list)
    status = models.TextField(choices=Status, default=Status.OPEN)
    raised_at = models.DateTimeField()
    due_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "index"], name="one_finding_an_entry")]

    @property
    def reference(self) -> str:
        return case_reference(self.id)

    @property
    def is_overdue(self) -> bool:
        return self.status == self.Status.OPEN and self.due_at < clock.now()


class Note(FirmOwned):
    """An authority's working note. Its text is a column because the firm can read whatever the log seals."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # The `note.written` entry.
    index = models.BigIntegerField()
    authority = models.ForeignKey(Authority, models.PROTECT, related_name="+")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+")
    written_at = models.DateTimeField()
    # The entry that it is about, if any. The note may quote it, so `body` is destroyed with that entry's text.
    entry = models.BigIntegerField(null=True)
    body = models.BinaryField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "index"], name="one_note_an_entry")]

    @property
    def text(self) -> str | None:
        return None if self.body is None else bytes(self.body).decode(errors="surrogatepass")
