"""Policies, their drafts and their evidence over REST."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway.policy.adviser import Abstention
from gateway.policy.clauses import codes_of
from gateway.policy.records import Effect, Evidence, EvidenceKind, Version
from gateway.policy.rulings import in_force
from gateway.rulebook import drafts, evidence
from gateway.rulebook.book import APPROVED, RECORDED, Book, book_of
from gateway.rulebook.models import PolicyDraft
from ledger.access.authorise import Access, Permission, authorised
from ledger.models import Entry
from ledger.proofs.leaves import timestamp
from ledger.reading import texts_of
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import (
    BOOLEAN,
    INTEGER,
    PAGING,
    STRING,
    TIME,
    documented,
    list_of,
    one_of,
    page_of,
    record,
)
from supervisors.policy.replay import Change, replay

_OBJECT, _STRINGS = {"type": "object"}, list_of(STRING)
CLAUSE = record(
    {"id": STRING, "effect": one_of(Effect), "scope": _OBJECT, "exceptions": list_of(_OBJECT)}
    | {"requires": _STRINGS, "unless": _STRINGS}
)
_VERSION = record(
    {"id": STRING, "policy": STRING, "version": INTEGER, "index": INTEGER, "clauses": list_of(CLAUSE)}
    | {"effective_at": TIME, "recorded_at": TIME, "backdated": BOOLEAN, "in_force": BOOLEAN},
    {"document": STRING},
)
_LISTED = {"id": STRING, "index": INTEGER, "status": one_of(PolicyDraft.Status)}
_DRAFT = record(_LISTED | {"policy": STRING, "authors": _STRINGS, "digest": STRING, "document": STRING})
_ITEM = {
    "type": one_of(EvidenceKind),
    "subject": STRING,
    "holds": BOOLEAN,
    "issuer": STRING,
    "effective_at": STRING,
}
_MORE = dict.fromkeys(("until", "replaces", "note"), STRING)
_EVIDENCE = record({"id": STRING, "index": INTEGER, "recorded_at": TIME, **_ITEM}, _MORE)
_SUBJECT = record({"subject": STRING, "conflicts": BOOLEAN, "evidence": _STRINGS}, {"holds": BOOLEAN})
RULING = {"effect": one_of(Effect), "clause": STRING, "abstention": one_of(Abstention)}
_CHANGED = record(
    {"change": one_of(Change), "index": INTEGER, "labels": _OBJECT}, {"policy": record({}, RULING)}
)
_REPLAY = record(
    {"turns": INTEGER, "verdicts": INTEGER, "complete": BOOLEAN}
    | {"totals": _OBJECT, "slices": _OBJECT, "changes": list_of(_CHANGED)}
)


def _versions(access: Access, book: Book, versions: list[Version]) -> list[dict[str, Any]]:
    texts, current = (
        drafts.documents_of(access.firm, book, versions),
        in_force(book.records.versions, book.now),
    )
    return [
        {
            **{
                name: book.leaves[v.id].facts[name]
                for name in ("policy", "version", "effective_at", "backdated")
            },
            "id": v.id,
            "index": book.leaves[v.id].index,
            "recorded_at": timestamp(v.recorded_at),
            "in_force": v in current,
            "clauses": [codes_of(clause) for clause in v.clauses],
            "document": texts[v.id][0] if v.id in texts else None,
        }
        for v in versions
    ]


def _items(access: Access, book: Book, items: list[Evidence]) -> list[dict[str, Any]]:
    leaves = [book.leaves[item.id] for item in items]
    notes = texts_of(access.firm, [leaf.index for leaf in leaves])
    return [
        {name: leaf.facts.get(name) for name in evidence.FIELDS}
        | {"id": leaf.facts["evidence"], "index": leaf.index, "recorded_at": leaf.time}
        | notes.get(leaf.index, {})
        for leaf in leaves
    ]


def _page_of(request: Request, access: Access, kind: str, shown: list[dict[str, Any]]) -> Response:
    by_index = {row["index"]: row for row in shown}
    rows = access.all(Entry).filter(kind=kind, index__in=by_index)
    return page(request, rows, lambda entry: by_index[entry.index])


@documented("policy_versions", {200: page_of(_VERSION)}, query=PAGING)
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def version_list(request: Request, access: Access) -> Response:
    """Every approved version of every policy."""
    book = book_of(access.firm)
    return _page_of(request, access, APPROVED, _versions(access, book, list(book.records.versions)))


def _listed(row: PolicyDraft) -> dict[str, Any]:
    return {"id": str(row.id), "index": row.index, "status": row.status}


def _draft(proposal: drafts.Proposal) -> dict[str, Any]:
    said = {"policy": proposal.document.policy, "authors": proposal.authors}
    return _listed(proposal.row) | said | {"digest": proposal.digest, "document": proposal.text}


@documented(
    "policy_drafts",
    {200: page_of(record(_LISTED))},
    query={"status": one_of(PolicyDraft.Status), **PAGING},
    methods=["GET"],
)
@documented("draft_policy", {201: _DRAFT}, record({"document": STRING}), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def draft_list(request: Request, access: Access) -> Response:
    """`document` is the policy's YAML."""
    if request.method != "POST":
        status = Fields(request.query_params).choice("status", PolicyDraft.Status)
        rows = access.all(PolicyDraft)
        return page(request, rows.filter(status=status) if status else rows, _listed)
    access.require(Permission.WORK_CASES)
    return Response(_draft(drafts.save_draft(access, Fields(request.data).words("document"))), status=201)


@documented("policy_draft", {200: _DRAFT})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def draft_detail(request: Request, access: Access, id: UUID) -> Response:
    return Response(_draft(drafts.proposal_of(access, id)))


@documented("revise_policy_draft", {200: _DRAFT}, record({"document": STRING}, {"digest": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def revise(request: Request, access: Access, id: UUID) -> Response:
    """With the `digest` of the text that you started from, someone else's revision is a 409 and is not lost."""
    row, body = access.get(PolicyDraft, id=id), Fields(request.data)
    return Response(
        _draft(drafts.save_draft(access, body.words("document"), row.id, body.text("digest") or None))
    )


@documented("approve_policy_draft", {201: _VERSION}, record({"digest": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def approve(request: Request, access: Access, id: UUID) -> Response:
    """`digest` is that of the text which you read. None of its authors may approve it."""
    row = access.get(PolicyDraft, id=id)
    approved = drafts.approve(access, row.id, Fields(request.data).words("digest"))
    book = book_of(access.firm)
    version = drafts.find_version(book, approved.policy, approved.number)
    return Response(_versions(access, book, [version])[0], status=201)


@documented("discard_policy_draft", {200: _DRAFT})
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def discard(request: Request, access: Access, id: UUID) -> Response:
    return Response(_draft(drafts.discard(access, id)))


@documented("replay_policy_draft", {200: _REPLAY})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def replay_draft(request: Request, access: Access, id: UUID) -> Response:
    """The past outcomes that approving it now would change."""
    book = book_of(access.firm)
    found = replay(access, book, drafts.proposal_of(access, id).as_version(book, book.now))
    changes = [
        {"change": c.change, "index": c.index, "labels": c.situation, "policy": c.stance and asdict(c.stance)}
        for c in found.changes
    ]
    read = {"turns": found.turns, "verdicts": found.verdicts, "complete": found.complete}
    return Response(read | {"totals": found.totals, "slices": found.slices, "changes": changes})


@documented("policy_evidence", {200: page_of(_EVIDENCE)}, query=PAGING, methods=["GET"])
@documented("record_policy_evidence", {201: _EVIDENCE}, record(_ITEM, _MORE), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def evidence_list(request: Request, access: Access) -> Response:
    """`effective_at` and `until` are dates or RFC 3339 times. `replaces` is the id of an item to correct."""
    if request.method != "POST":
        book = book_of(access.firm)
        return _page_of(request, access, RECORDED, _items(access, book, list(book.records.evidence)))
    access.require(Permission.WORK_CASES)
    item = evidence.record_evidence(access, Fields(request.data).source)
    return Response(_items(access, book_of(access.firm), [item])[0], status=201)


@documented("policy_subjects", {200: record({"subjects": list_of(_SUBJECT)})})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def subject_list(request: Request, access: Access) -> Response:
    """What the evidence says today. `holds` is null when it conflicts, or when there is none."""
    book = book_of(access.firm)
    subjects = [
        {"subject": r.subject, "conflicts": r.conflicts, "evidence": [item.id for item in r.items]}
        | {"holds": r.items[0].holds if len(r.says) == 1 else None}
        for r in evidence.readings_of(book, book.now)
    ]
    return Response({"subjects": subjects})


firm_routes = [
    path("policies", version_list),
    path("policy-drafts", draft_list),
    path("policy-drafts/<uuid:id>", draft_detail),
    path("policy-drafts/<uuid:id>/revise", revise),
    path("policy-drafts/<uuid:id>/approve", approve),
    path("policy-drafts/<uuid:id>/discard", discard),
    path("policy-drafts/<uuid:id>/replay", replay_draft),
    path("policy-evidence", evidence_list),
    path("policy-evidence/subjects", subject_list),
]
