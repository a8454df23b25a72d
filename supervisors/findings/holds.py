"""Until it is closed, a finding holds the entries that it cites, and its own."""

from ledger.access.models import Firm
from supervisors.findings.models import Finding


def held_by_findings(firm: Firm) -> dict[int, str]:
    unclosed = Finding.objects.filter(firm=firm).exclude(status=Finding.Status.CLOSED)
    return {
        index: f"{finding.authority.name}'s open finding {finding.reference}"
        for finding in unclosed.select_related("authority")
        for index in (*finding.entries, finding.index, *finding.steps)
    }
