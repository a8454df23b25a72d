"""Holds the table that finds turns to their leaves, for verification's full pass."""

from collections.abc import Iterator, Sequence

from django.db.models import Exists, F, OuterRef

from gateway.models import LABELS, Turn
from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.findings import Finding
from ledger.models import Content
from ledger.proofs.leaves import Leaf, timestamp


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    stored = Turn.objects.filter(firm=firm, index__range=(leaves[0].index, leaves[-1].index)).annotate(
        slug=F("assistant__slug"), has_text=Exists(Content.objects.filter(firm=firm, index=OuterRef("index")))
    )
    columns = "index", "slug", "occurred_at", "decision", "reason", *LABELS, "localised", "has_text"
    rows = {row["index"]: row for row in stored.values(*columns)}
    for leaf in leaves:
        if leaf.kind != "turn":
            continue
        if (row := rows.pop(leaf.index, None)) is None:
            yield Finding("columns", leaf.index, "The turn's row is missing.")
            continue
        facts, fragment = leaf.facts, leaf.facts.get("fragment")
        # Erasure clears the mark along with the fragment.
        localised = row["has_text"] and "fragment" in leaf.sealed and isinstance(fragment, dict)
        yield from compare(
            "turn",
            leaf.index,
            {
                "assistant": (row["slug"], facts.get("assistant")),
                "occurred_at": (timestamp(row["occurred_at"]), facts.get("occurred_at")),
                "decision": (row["decision"], facts.get("decision")),
                "reason": (row["reason"], facts.get("reason")),
                **{name: (row[name], facts.get(name) or "") for name in LABELS},
                "localised": (row["localised"], bool(localised and facts["fragment"].get("minimal"))),
            },
        )
    for index in rows:
        yield Finding("columns", index, "The entry has a turn's row, but is not a turn.")


TURNS = Table(Turn, _check)
