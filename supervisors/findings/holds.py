"""Until it is closed, a finding holds the entries that it cites, and its own."""

from datetime import timedelta

from django.db.models import QuerySet

from ledger import clock
from ledger.access.models import Firm, Grant
from supervisors.findings.models import Finding

# Closing needs a grant, so a hold must not outlast the last one for ever. This leaves time to renew it.
OUTLASTS_GRANT = timedelta(days=90)


def holding(firm: Firm) -> QuerySet[Finding]:
    grants = Grant.objects.filter(firm=firm).exclude(ends_at__lte=clock.now() - OUTLASTS_GRANT)
    unclosed = Finding.objects.filter(firm=firm).exclude(status=Finding.Status.CLOSED)
    return unclosed.filter(authority__in=grants.values("authority"))


def held_by_findings(firm: Firm) -> dict[int, str]:
    return {
        index: f"{finding.authority.name}'s open finding {finding.reference}"
        for finding in holding(firm).select_related("authority")
        for index in (*finding.entries, finding.index, *finding.steps)
    }
