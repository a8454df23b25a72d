"""Policies and evidence for tests, made through the real code."""

from gateway.rulebook import drafts
from gateway.rulebook.evidence import record_evidence

PENSION = "How does my pension grow?"
TAXED = "How does my pension grow after tax?"
ANYTHING = "{id: anything, effect: permit}"


def document(*clauses, policy="house", effective="on approval"):
    listed = "".join(f"\n  - {clause}" for clause in clauses) or " []"
    return f"policy: {policy}\ntitle: House rules\neffective: {effective}\nclauses:{listed}\n"


def on_pensions(effect, more=""):
    return f"{{id: pensions, effect: {effect}, scope: {{topic: pensions}}{more and ', '}{more}}}"


def draft(cast, *clauses, **terms):
    return drafts.save_draft(cast.access("officer", "author"), document(*clauses, **terms))


def adopt(cast, *clauses, **terms):
    proposal = draft(cast, *clauses, **terms)
    return drafts.approve(cast.access("admin"), proposal.row.id, proposal.digest)


def evidence(cast, **said):
    usual = {"type": "permission", "subject": "licence", "holds": True, "issuer": "Register"}
    return record_evidence(cast.access("officer"), usual | {"effective_at": "2020-01-01"} | said)


def ask(cast, query=PENSION, **labels):
    response = cast.api().post("/v1/repair", {"query": query, "aaramse": labels})
    assert response.status_code == 200, response.content
    return response.json()
