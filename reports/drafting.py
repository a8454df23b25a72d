"""Takes a snapshot of a firm's log, renders it and has the result checked. Nothing here stores a report."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from uuid import UUID

from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.checkpoints import covering_checkpoint, head_of
from ledger.models import Checkpoint, Entry, Log
from ledger.problems import Unavailable
from ledger.proofs.leaves import timestamp
from ledger.proofs.merkle import Frontier, leaf_hash
from ledger.proofs.notes import NoteError, TreeHead, VerifierKey
from ledger.reading import leaves, texts_of
from ledger.verification import MAX_FINDINGS, verify_and_record
from ledger.verifier.report import check_drafted
from reports.excerpts import QUOTED, excerpts_of
from reports.figures.completeness import predecessor
from reports.figures.counting import Figures, figures_of
from reports.figures.period import Period
from reports.forms import FORMS
from reports.snapshot import Fault, Integrity, Snapshot, Subject

# An issued report outwaits a signer that is restarting. Someone is waiting for a running one.
ISSUED_WAIT_S, RUNNING_WAIT_S = 30.0, 3.0
# A text may run to megabytes.
_TEXTS_AT_ONCE = 100


@dataclass(frozen=True)
class Drafted:
    snapshot: Snapshot
    files: dict[str, bytes]


def draft(
    firm: Firm,
    actor: str,
    period: Period,
    formats: Collection[str],
    id: UUID | None,
    zone: str | None = None,
    supersedes: UUID | None = None,
) -> Drafted:
    """Call it outside a transaction. With no `id` it is the running report.

    `zone` is the firm's unless given. `supersedes` is an issued report that this one replaces.
    """
    snapshot = _snapshot(firm, actor, period, id, zone or firm.time_zone, supersedes)
    # The verifier reads what a report claims from its JSON. The PDF is first, so that no other is held meanwhile.
    wanted = sorted({*formats, "json"}, reverse=True)
    files = {format: FORMS[format].render(snapshot) for format in wanted}
    result = check_drafted(files, partial(_leaves, firm, snapshot.integrity.size), partial(_texts, firm))
    if not result.ok:
        faults = " ".join(finding.worded for finding in result.findings)
        raise Unavailable(f"The report failed its second check. {faults}", code="report_unsound")
    return Drafted(snapshot, {format: files[format] for format in formats})


def _snapshot(
    firm: Firm, actor: str, period: Period, id: UUID | None, zone: str, supersedes: UUID | None
) -> Snapshot:
    try:
        checkpoint, head = _signed_head(firm, ISSUED_WAIT_S if id else RUNNING_WAIT_S)
        unsigned = None
    except Unavailable as problem:
        checkpoint, head, unsigned = None, head_of(firm), problem
    # After the checkpoint, so that every entry of the report is among those verified.
    verification = verify_and_record(firm, actor)
    if unsigned and verification.ok and id:
        raise unsigned
    size = checkpoint.size if checkpoint else verification.size
    tree = Frontier()
    # In a broken log, an entry's stored kind may not be its leaf's.
    earlier = _issued(firm, size) if verification.ok else (leaf for _, leaf in _leaves(firm, size))
    figures = figures_of(_hashed(_leaves(firm, size), tree), period, zone, predecessor(earlier, period))
    findings = tuple(Fault(**asdict(finding)) for finding in verification.findings)
    if checkpoint and not findings and not _signs(checkpoint, head, tree):
        findings = (
            Fault("checkpoint", 0, "The entries read for this report are not those that were signed."),
        )
    return Snapshot(
        id=str(id) if id else None,
        firm=Subject(firm.slug, firm.name, firm.fictional),
        period=period,
        zone=zone,
        supersedes=str(supersedes) if supersedes else None,
        made_at=timestamp(clock.now()),
        integrity=Integrity(
            origin=head.origin,
            size=size,
            key=head.verifier_key,
            checkpoint=checkpoint.note if checkpoint else None,
            findings=findings,
            findings_cut_short=len(findings) >= MAX_FINDINGS,
        ),
        figures=figures,
        excerpts=_excerpts(firm, figures),
    )


def _signed_head(firm: Firm, wait_s: float) -> tuple[Checkpoint, Log]:
    """With the key that was in force at the checkpoint. A later key would make a sound log look forged."""
    while True:
        before, checkpoint, head = head_of(firm), covering_checkpoint(firm, wait_s), head_of(firm)
        if before.verifier_key == head.verifier_key:
            return checkpoint, head


def _leaves(firm: Firm, size: int) -> Iterator[tuple[int, bytes]]:
    return chain.from_iterable(leaves(firm, 0, size))


def _hashed(read: Iterator[tuple[int, bytes]], tree: Frontier) -> Iterator[tuple[int, bytes]]:
    for index, leaf in read:
        tree.add(leaf_hash(leaf))
        yield index, leaf


def _signs(checkpoint: Checkpoint, head: Log, tree: Frontier) -> bool:
    """Verification read the log earlier. This ties the very bytes that were counted to the signature."""
    try:
        signed = TreeHead.parse(VerifierKey.parse(head.verifier_key).open(checkpoint.note))
    except NoteError:
        return False
    return signed == TreeHead(head.origin, tree.size, tree.root)


def _issued(firm: Firm, size: int) -> Iterator[bytes]:
    with firm_scope(firm):
        rows = Entry.objects.filter(firm=firm, kind="report.issued", index__lt=size).order_by("index")
        return map(bytes, list(rows.values_list("leaf", flat=True)))


def _excerpts(firm: Firm, figures: Figures) -> dict[int, dict[str, str]]:
    fields = {item["index"]: QUOTED[name] for name, listed in figures.lists.items() for item in listed}
    return {index: excerpts_of(texts, fields[index]) for index, texts in _texts(firm, fields)}


def _texts(firm: Firm, wanted: Collection[int]) -> Iterator[tuple[int, dict[str, str]]]:
    indexes = sorted(wanted)
    for at in range(0, len(indexes), _TEXTS_AT_ONCE):
        yield from texts_of(firm, indexes[at : at + _TEXTS_AT_ONCE]).items()
