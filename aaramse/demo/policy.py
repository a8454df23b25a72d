"""A fictional firm's policy: one pension question, escalated before a permission takes effect and repaired after."""

from dataclasses import replace
from datetime import timedelta

from gateway.context import Context
from gateway.models import Deployment
from gateway.policy import documents
from gateway.policy.records import Clause, Effect
from gateway.policy.scopes import Scope
from gateway.policy.starters import starter
from gateway.rulebook import drafts
from gateway.rulebook.evidence import record_evidence
from gateway.traces import Trace
from gateway.turns import Asked, take_turn
from ledger import clock
from ledger.access.authorise import OPERATOR, Access
from ledger.checkpoints import head_of
from ledger.proofs.leaves import timestamp

QUESTION = "How does my pension grow?"
_PERMISSION = {
    "type": "permission",
    "subject": "pension-guidance",
    "issuer": "Permissions register (fictional)",
}
_LONGEST = timedelta(days=2)
_PROPOSED = Clause(
    id="borrowing-on-the-web",
    effect=Effect.REFER,
    scope=Scope.of(topic=["credit", "debt"], channel="web"),
    text="A fictional proposal: on the website, a refused question about borrowing goes to an adviser.",
)


def write_policy_story(assistant: Deployment, officer: Access, admin: Access) -> tuple[Trace, Trace]:
    """Gives the two turns. It fills the time since the log's last entry, and leaves a draft for the officer."""
    now = clock.now()
    start = max(head_of(officer.firm).last_time, now - _LONGEST)
    adopted, refused, granted, repaired, proposed = (start + (now - start) * n / 6 for n in range(1, 6))
    with clock.stopped_at(adopted):
        proposal = drafts.save_draft(officer, starter("uk"))
        drafts.approve(admin, proposal.row.id, proposal.digest)
        pending = {
            "holds": False,
            "effective_at": timestamp(adopted),
            "note": "Applied for, and not yet granted.",
        }
        record_evidence(officer, _PERMISSION | pending)
    with clock.stopped_at(refused):
        before = _ask(assistant)
    with clock.stopped_at(granted):
        record_evidence(
            officer, _PERMISSION | {"holds": True, "effective_at": timestamp(granted), "note": "Granted."}
        )
    with clock.stopped_at(repaired):
        after = _ask(assistant)
    with clock.stopped_at(proposed):
        revised = replace(proposal.document, clauses=(_PROPOSED, *proposal.document.clauses))
        drafts.save_draft(admin, documents.text_of(revised.tree))
    return before, after


def _ask(assistant: Deployment) -> Trace:
    context = Context(customer_ref="fictional-pension", vulnerable=False, channel="app", jurisdiction="uk")
    conversation = assistant.setup.conversation(QUESTION)
    return take_turn(
        Asked(
            deployment=assistant, conversation=conversation, actor=OPERATOR, route="repair", context=context
        )
    )
