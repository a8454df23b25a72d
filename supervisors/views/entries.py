"""The log, an entry at a time."""

from contextlib import suppress
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase

from gateway.engine.codes import Decision, Verdict
from gateway.traces import Trace
from ledger.access.authorise import Access, Permission, authorised
from ledger.checkpoints import latest_checkpoint
from ledger.comparing import keys_of
from ledger.lookups import first_since, kinds_in
from ledger.models import Checkpoint, Content, Entry, Log
from ledger.problems import Conflict
from ledger.proofs.receipts import Receipt
from ledger.rest.fields import Fields
from ledger.tree import Damaged, inclusion_proof
from reports import wording
from supervisors.findings.notes import notes_of
from supervisors.findings.steps import findings_of
from supervisors.models import Case
from supervisors.tallies.sums import Sums, total
from supervisors.turn_counts import Selection, wrongly_refused
from supervisors.views.downloads import attachment
from supervisors.views.evidence import Evidence
from supervisors.views.facts import Reader, label, leaf_of
from supervisors.views.pages import Unmasking, page
from supervisors.views.slices import Picker, pickers

PAGE_SIZE = 50
# The texts that a turn's evidence lays out. Any other is listed by name.
_IN_EVIDENCE = {
    "query",
    "response",
    "rewritten",
    "answer",
    "history",
    "fragment",
    "attempts",
    "frame",
    "edits",
}


@authorised(Permission.READ_LOG)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    """Paged by index, so that a page holds still while the log grows."""
    query, kinds = Fields(request.GET), kinds_in(access.firm)
    kind, selection = query.choice("kind", [*wording.entry_kind.words, *kinds]), Selection.read(query)
    decision, verdict = query.choice("decision", Decision), query.choice("verdict", Verdict)
    is_wrong, before = query.choice("wrongly_refused", ["yes"]), query.integer("before")
    wanted = Q(index__lt=before) if before is not None else Q()
    of_turns = bool(kind == "turn" or selection.labels or decision or verdict or is_wrong)
    if of_turns:
        wanted &= Q(**{name: code for name, code in (("decision", decision), ("verdict", verdict)) if code})
        if selection.query or decision or verdict:
            wanted &= _span_of(total(access.firm, selection.cut(access.firm)), decision, verdict)
        turns = selection.rows(access.firm).filter(wanted, wrongly_refused(access.firm) if is_wrong else Q())
        rows = access.all(Entry).filter(index__in=turns.order_by("-index").values("index")[: PAGE_SIZE + 1])
    else:
        rows = _recorded_within(access, selection).filter(wanted)
    found = list((rows.filter(kind=kind) if kind else rows).order_by("-index")[: PAGE_SIZE + 1])
    leaves = [(entry, leaf_of(entry)) for entry in found[:PAGE_SIZE]]
    reader = Reader.of(access.firm, (leaf for _, leaf in leaves))
    context = {
        "rows": [
            (entry, reader.headline(leaf), reader.actor(leaf)) if leaf else (entry, None, "")
            for entry, leaf in leaves
        ],
        "kinds": sorted({*kinds, kind} if kind else kinds, key=wording.entry_kind),
        "kind": kind,
        "selection": selection,
        "of_turns": of_turns,
        "pickers": [
            Picker("decision", "Outcome", list(wording.decision.words.items()), decision or ""),
            Picker("verdict", "First reply", list(wording.verdict.words.items()), verdict or ""),
            Picker("wrongly_refused", "Officer's verdict", [("yes", "Wrongly refused")], is_wrong or ""),
            *pickers(access, selection),
        ],
        "is_sliced": bool(selection.labels or decision or verdict or is_wrong),
        "is_newest": before is None,
        "older": found[PAGE_SIZE - 1].index if len(found) > PAGE_SIZE else None,
    }
    return page(request, "entries", context)


def _span_of(sums: Sums, *codes: str | None) -> Q:
    """Where to look. If the tally has no turn with one of these codes, a search would read the log to its end."""
    counts: dict[str | None, int] = {
        Decision.PASSTHROUGH: sums.passed_through,
        Decision.REPAIRED: sums.repaired,
        Decision.ESCALATED: sums.escalated,
        Verdict.FULL_REFUSAL: sums.refused,
    }
    return (Sums() if 0 in map(counts.get, codes) else sums).span


def _recorded_within(access: Access, selection: Selection) -> QuerySet[Entry]:
    limits = zip(("index__gte", "index__lt"), selection.bounds(access.firm), strict=True)
    return access.all(Entry).filter(**{name: first_since(access.firm, time) for name, time in limits if time})


@dataclass(frozen=True)
class Proof:
    """That an entry is in the latest checkpoint, checked now against its stored bytes."""

    checkpoint: Checkpoint
    # None if the tree is too damaged to give one.
    receipt: Receipt | None = None
    holds: bool = False

    @classmethod
    def of(cls, access: Access, entry: Entry) -> "Proof | None":
        signed = latest_checkpoint(access.firm)
        if signed is None or signed.size <= entry.index:
            return None
        with suppress(Damaged):
            receipt = Receipt(
                entry.index, inclusion_proof(access.firm, entry.index, signed.size), signed.note
            )
            return cls(
                signed, receipt, any(receipt.proves(bytes(entry.leaf), key) for key in keys_of(access.firm))
            )
        return cls(signed)


@authorised(Permission.READ_LOG)
def save_proof(request: HttpRequest, access: Access, index: int) -> HttpResponseBase:
    proof = Proof.of(access, access.get(Entry, index=index))
    if proof is None or proof.receipt is None:
        raise Conflict(
            "The log is too damaged to give this proof." if proof else "No checkpoint covers this entry yet."
        )
    return attachment(f"{access.firm.slug}-{index}.tlog-proof", str(proof.receipt).encode())


@authorised(Permission.READ_LOG)
def save_leaf(request: HttpRequest, access: Access, index: int) -> HttpResponseBase:
    return attachment(f"{access.firm.slug}-{index}.json", bytes(access.get(Entry, index=index).leaf))


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, index: int) -> HttpResponseBase:
    return _page(request, access, access.get(Entry, index=index), Unmasking())


@authorised(Permission.REVEAL)
def unmask(request: HttpRequest, access: Access, index: int) -> HttpResponseBase:
    entry = access.get(Entry, index=index)
    return _page(request, access, entry, Unmasking.asked(request, access, [index], "entry"))


def _page(request: HttpRequest, access: Access, entry: Entry, shown: Unmasking) -> HttpResponseBase:
    leaf, supervises = leaf_of(entry), access.may(Permission.SUPERVISE)
    reader = Reader.of(access.firm, [leaf])
    facts, texts = leaf.facts if leaf else {}, (shown.texts or {}).get(entry.index, {})
    evidence = Evidence(Trace(entry.index, facts, texts)) if leaf and leaf.kind == "turn" and texts else None
    turn, worded = facts.get("turn", entry.index), reader.facts(facts, kind=entry.kind)
    naming = Q(index=entry.index) | Q(entries__contains=[entry.index]) | Q(steps__contains=[entry.index])
    context = {
        "entry": entry,
        "leaf": leaf,
        "actor": leaf and reader.actor(leaf),
        "facts": [fact for fact in worded if not fact.parts],
        "groups": [fact for fact in worded if fact.parts],
        "sealed": ", ".join(label(name).lower() for name in (leaf.sealed if leaf else ())),
        "has_text": access.all(Content).filter(index=entry.index).exists(),
        "shown": shown,
        "evidence": evidence,
        "texts": [
            (label(name), text) for name, text in texts.items() if not (evidence and name in _IN_EVIDENCE)
        ],
        "case": access.all(Case).filter(index=turn).first() if type(turn) is int else None,
        "proof": Proof.of(access, entry),
        "findings": list(findings_of(access).filter(naming).order_by("index")),
        "supervises": supervises,
        "notes": list(notes_of(access).filter(entry=entry.index).order_by("index")) if supervises else [],
        "is_last": entry.index + 1 >= access.get(Log).size,
        "leaf_hash": bytes(entry.leaf_hash).hex(),
        "leaf_text": bytes(entry.leaf).decode(errors="replace"),
    }
    return page(request, "entry", context, shown.status)
