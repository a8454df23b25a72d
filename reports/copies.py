"""Issued reports quote customers. An erasure lists them, and they go when the firm's retention ends."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet

from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.append import Draft, append
from ledger.erasure.erase import Copies
from reports.models import Report, ReportFile


class ReportCopies(Copies):
    def documents_quoting(self, firm: Firm, indexes: Sequence[int]) -> list[str]:
        wanted = set(indexes)
        return [str(report.id) for report in _stored(firm) if not wanted.isdisjoint(report.quoted)]

    def expire_documents(self, firm: Firm, before: datetime, held: Sequence[int]) -> None:
        kept = set(held)
        for report in _stored(firm).filter(issued_at__lt=before):
            if kept.isdisjoint(report.quoted):
                ReportFile.objects.filter(report=report).delete()
                append(firm, SYSTEM, Draft("report.expired", {"report": str(report.id)}))


def _stored(firm: Firm) -> QuerySet[Report]:
    files = ReportFile.objects.filter(firm=firm)
    return Report.objects.filter(firm=firm, id__in=files.values("report")).order_by("index")
