"""Holds the rows of records and notices to the leaves, for verification's full pass.

A row changes in one transaction with its entry. So it may be ahead of the entry being read, but never behind it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import BinaryField, Func, OuterRef, QuerySet, Subquery

from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.findings import Finding
from ledger.proofs.leaves import Leaf, timestamp
from supervisors.notices.models import DecisionRecord, Letter, Notice

_Columns = Mapping[str, tuple[object, object]]
_STEPS = ("notice.approved", "notice.voided", "notice.delivered")


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    posted = [leaf for leaf in leaves if leaf.kind == "notice.record"]
    yield from _each("record", posted, DecisionRecord.objects.filter(firm=firm), _record)
    digest = Func("pdf", function="sha256", output_field=BinaryField())
    letter = Letter.objects.filter(notice=OuterRef("pk")).values(digest=digest)
    notices = Notice.objects.filter(firm=firm).annotate(pdf=Subquery(letter))
    yield from _each("notice", [leaf for leaf in leaves if leaf.kind in _STEPS], notices, _notice)


def _each(
    name: str, leaves: Sequence[Leaf], rows: QuerySet[Any], columns: Callable[[Any, Leaf], _Columns]
) -> Iterator[Finding]:
    ids = [_id(leaf.facts.get(name)) for leaf in leaves]
    found = rows.in_bulk([each for each in ids if each])
    for leaf, its_id in zip(leaves, ids, strict=True):
        if (row := found.get(its_id)) is None:
            yield Finding("columns", leaf.index, f"The {name}'s row is missing.")
        else:
            yield from compare(name, leaf.index, columns(row, leaf))


def _record(row: DecisionRecord, leaf: Leaf) -> _Columns:
    if row.index > leaf.index:
        return {}
    stored = {"revision": row.revision, "declined": row.declined, "due_at": timestamp(row.due_at)}
    return {"index": (row.index, leaf.index)} | {
        name: (v, leaf.facts.get(name)) for name, v in stored.items()
    }


def _notice(row: Any, leaf: Leaf) -> _Columns:
    if leaf.kind == "notice.voided":
        return {"voided": (row.voided, leaf.facts.get("cause"))}
    if leaf.kind == "notice.delivered":
        return {"delivered_at": (row.delivered_at and timestamp(row.delivered_at), leaf.time)}
    return {
        "case": (str(row.case_id), leaf.facts.get("case")),
        "approval_index": (row.approval_index, leaf.index),
        "approved_by": (f"person:{row.approved_by_id}", leaf.actor),
        # Erasure takes the PDF.
        **({} if row.pdf is None else {"pdf": (bytes(row.pdf).hex(), leaf.facts.get("pdf"))}),
    }


def _id(fact: object) -> UUID | None:
    try:
        return UUID(str(fact))
    except ValueError:
        return None


NOTICES = Table(Notice, _check)
