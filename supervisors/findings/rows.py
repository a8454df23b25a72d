"""Holds the table of findings to the leaves, for verification's full pass: a changed row could lift a hold."""

from collections.abc import Iterator, Sequence

from ledger import findings as verification
from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.lookups import leaves_at
from ledger.proofs.leaves import Leaf, timestamp
from supervisors.findings.models import Finding


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[verification.Finding]:
    first = leaves[0].index
    within = Finding.objects.filter(firm=firm, index__range=(first, leaves[-1].index))
    rows = {row.index: row for row in within.select_related("authority")}
    for leaf in leaves:
        if leaf.kind == "finding.raised" and leaf.index not in rows:
            yield verification.Finding("columns", leaf.index, "The finding's row is missing.")
    for index, row in rows.items():
        facts = leaves[index - first].facts
        last = leaves_at(firm, f"finding.{row.status}", row.steps[-1:]).values()
        is_logged = any(step.facts.get("finding") == str(row.id) for step in last)
        columns = {
            "id": (str(row.id), facts.get("finding")),
            "authority": (row.authority.slug, facts.get("authority")),
            "entries": (row.entries, facts.get("entries")),
            "due_at": (timestamp(row.due_at), facts.get("due_at")),
            "status": (bool(row.steps) or row.status != Finding.Status.OPEN, is_logged),
        }
        yield from compare("finding", index, columns)


FINDINGS = Table(Finding, _check)
