"""Holds samples to the leaves, for verification's full pass: a changed row could swap a turn or a verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.findings import Finding
from ledger.proofs.leaves import Leaf
from supervisors.sampling.models import Item, Sample


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    span = leaves[0].index, leaves[-1].index
    samples = {
        s.index: s for s in Sample.objects.filter(firm=firm, index__range=span).select_related("authority")
    }
    items = Item.objects.filter(firm=firm)
    drawn = defaultdict(list)
    for sample_id, index in (
        items.filter(sample__in=samples.values()).order_by("position").values_list("sample", "index")
    ):
        drawn[sample_id].append(index)
    reviews = {item.review_index: item for item in items.filter(review_index__range=span)}
    for leaf in leaves:
        stored: dict[str, object]
        if sample := samples.get(leaf.index):
            stored = {name: getattr(sample, name) for name in ("seed", "decisions", "size", "population")}
            stored |= {"sample": str(sample.id), "entries": drawn[sample.id]}
            stored["authority"] = sample.authority.slug if sample.authority else None
        elif item := reviews.get(leaf.index):
            stored = {"sample": str(item.sample_id), "turn": item.index, "verdict": item.verdict}
        else:
            if leaf.kind in ("sample.drawn", "sample.reviewed"):
                yield Finding("columns", leaf.index, "The sample's row is missing.")
            continue
        yield from compare(
            "sample", leaf.index, {name: (stored[name], leaf.facts.get(name)) for name in stored}
        )


SAMPLES = Table(Sample, _check)
