import uuid

from django.db import models

from ledger.access.models import FirmOwned


class Report(FirmOwned):
    class Status(models.TextChoices):
        PENDING = "pending"
        ISSUED = "issued"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    status = models.TextField(choices=Status, default=Status.PENDING)
    # The half-open period. A null leaves that side open.
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    # The `report.requested` entry.
    index = models.BigIntegerField()
    requested_by = models.TextField()
    requested_at = models.DateTimeField()
    issued_at = models.DateTimeField(null=True)
    error = models.TextField(default="")
    # Once issued: how many entries it covers, and whether they verified.
    size = models.BigIntegerField(null=True)
    verified = models.BooleanField(null=True)
    # The entries whose text it quotes, so that an erasure can list the reports that hold a copy.
    quoted = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["firm", "index"], name="one_report_a_request"),
            models.CheckConstraint(
                condition=models.Q(ends_at__gt=models.F("starts_at")), name="period_in_order"
            ),
        ]


class ReportFile(FirmOwned):
    """The issued bytes. Two renders of one PDF differ, so it is never made again."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="+")
    format = models.TextField()
    body = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "format"], name="one_file_a_format")]
