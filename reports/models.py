import uuid

from django.db import models

from ledger.access.models import Authority, FirmOwned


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
    zone = models.TextField()
    # Whose it is. Null for the firm's own, and for the operator's.
    authority = models.ForeignKey(Authority, models.PROTECT, null=True, related_name="+")
    # The id of the schedule that delivers it. Only the schedule's own report on a period has a due time:
    # one sent by hand has none, nor has a later version.
    schedule = models.UUIDField(null=True)
    due_at = models.DateTimeField(null=True)
    supersedes = models.OneToOneField("self", models.PROTECT, null=True, related_name="+")
    # The id of the job that is making it, or that last tried.
    job = models.UUIDField()
    # The first `report.requested` entry.
    index = models.BigIntegerField()
    requested_by = models.TextField()
    requested_at = models.DateTimeField()
    issued_at = models.DateTimeField(null=True)
    error = models.TextField(default="")
    # Once issued: how many entries it covers, and whether they verified.
    size = models.BigIntegerField(null=True)
    verified = models.BooleanField(null=True)
    # The `report.issued` entry, each format's hash as it gives them, and the checkpoint at which the report ends.
    issued_index = models.BigIntegerField(null=True)
    sha256 = models.JSONField(default=dict)
    checkpoint = models.TextField(default="")
    # A cache, so that no page reads the log twice: the late turns among the entries before `late_counted_to`.
    late = models.BigIntegerField(default=0)
    late_counted_to = models.BigIntegerField(default=0)
    # The entries whose text it quotes, so that an erasure can list the reports that hold a copy.
    quoted = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["firm", "index"], name="one_report_a_request"),
            models.CheckConstraint(
                condition=models.Q(ends_at__gt=models.F("starts_at")), name="period_in_order"
            ),
            *(
                models.UniqueConstraint(
                    fields=["schedule", edge], name=f"one_report_{edge}", condition=~models.Q(due_at=None)
                )
                for edge in ("starts_at", "ends_at")
            ),
        ]
        indexes = [
            models.Index(fields=["schedule", "index"], name="report_by_schedule"),
            models.Index(fields=["job"], name="report_pending", condition=models.Q(status="pending")),
        ]

    def file_name(self, format: str) -> str:
        day = self.requested_at.astimezone(self.firm.zone).date()
        return f"{self.firm.slug}-report-{day}-{self.id.hex[:8]}.{format}"


class ReportFile(FirmOwned):
    """The issued bytes. Two renders of one PDF differ, so it is never made again."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="+")
    format = models.TextField()
    body = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "format"], name="one_file_a_format")]


class Attestation(FirmOwned):
    """Finds a `report.attested` entry, which holds the statement. A report's latest is the one that stands."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="+")
    index = models.BigIntegerField()
    qualified = models.BooleanField()
    attested_by = models.TextField()
    attested_at = models.DateTimeField()
