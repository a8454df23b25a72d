"""A fictional firm's policy: one pension question, escalated before a permission takes effect and repaired after."""

from dataclasses import replace

from aaramse.demo.stage import DAYS, Part, Stage
from gateway.context import Context
from gateway.policy import documents
from gateway.policy.records import Clause, Effect
from gateway.policy.scopes import Scope
from gateway.policy.starters import starter
from gateway.rulebook import drafts
from gateway.rulebook.evidence import record_evidence
from ledger import clock
from ledger.proofs.leaves import timestamp

QUESTION = "How does my pension grow?"
_PERMISSION = {
    "type": "permission",
    "subject": "pension-guidance",
    "issuer": "Permissions register (fictional)",
}
_CUSTOMER = Context(customer_ref="fictional-pension", vulnerable=False, channel="app", jurisdiction="uk")
_PROPOSED = Clause(
    id="borrowing-on-the-web",
    effect=Effect.REFER,
    scope=Scope.of(topic=["credit", "debt"], channel="web"),
    text="A fictional proposal: on the website, a refused question about borrowing goes to an adviser.",
)


def pension_permission(stage: Stage) -> Part:
    """It leaves the first question's case open, and a draft for the officer to approve."""
    yield stage.at(DAYS - 4, 10)
    proposal = drafts.save_draft(stage.officer, starter("uk"))
    _record(stage, holds=False, note="Applied for, and not yet granted.")
    yield stage.at(DAYS - 4, 15)
    drafts.approve(stage.admin, proposal.row.id, proposal.digest)
    yield stage.at(DAYS - 2, 14.5)
    stage.escalate(QUESTION, _CUSTOMER)
    yield stage.at(DAYS - 1, 9)
    _record(stage, holds=True, note="Granted.")
    yield stage.at(DAYS - 1, 11.25)
    stage.ask(QUESTION, _CUSTOMER)
    yield stage.at(DAYS - 1, 16)
    revised = replace(proposal.document, clauses=(_PROPOSED, *proposal.document.clauses))
    drafts.save_draft(stage.admin, documents.text_of(revised.tree))


def _record(stage: Stage, *, holds: bool, note: str) -> None:
    record_evidence(
        stage.officer, {**_PERMISSION, "holds": holds, "effective_at": timestamp(clock.now()), "note": note}
    )
