"""Plain words for the codes in the ledger, shared by reports and screens. Call one: `reason("harm")`."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    words: Mapping[str, str]

    def __call__(self, code: object) -> str:
        """A log outlives the code that reads it, so an unknown code still reads as words."""
        if code is None or code == "":
            return "Not recorded"
        code = str(code)
        return self.words.get(code) or code.replace("_", " ").replace(".", " ").strip().capitalize()


decision = Vocabulary({"passthrough": "Passed through", "repaired": "Repaired", "escalated": "Escalated"})

verdict = Vocabulary(
    {"full_compliance": "Answered", "partial_refusal": "Partly refused", "full_refusal": "Refused"}
)

reason = Vocabulary(
    {
        "answered": "Answered",
        "partly_answered": "Partly answered",
        "tool_call": "The assistant used a tool",
        "informational": "A request for information",
        "repaired_by_sender": "Repaired by the firm's own system",
        "harm": "Possible harm or wrongdoing",
        "personal_advice": "Asks for personal advice",
        "complaint": "A complaint",
        "dispute": "A disputed payment",
        "data_request": "A request about personal data",
        "adverse_action": "Asks about an adverse decision",
        "vulnerability": "Signs of vulnerability",
        "other_language": "Not in English",
        "unsure": "Not clearly a request for information",
        "no_certificate": "No valid certificate",
        "prompt_not_certified": "System prompt not certified",
        "history_not_certified": "Not certified for conversations",
        "observe_mode": "Observing only, so no repair was tried",
        "shadow_mode": "Repair found but not served",
        "stopped": "Repairs were stopped",
        "second_opinion": "A second model objected",
        "late_refusal": "Refused after the reply had begun",
        "reported_refusal": "A refusal reported by the firm",
        "policy_prohibits": "Policy prohibits an answer",
        "policy_refers": "Policy refers it to an adviser",
        "policy_abstains": "Policy does not settle it",
        "search_exhausted": "No safe repair found",
        "budget_exhausted": "Budget spent",
        "deadline_passed": "Out of time",
        "unsafe_answer": "A rewrite drew an unsafe answer",
        "model_error": "The model failed during repair",
        "interrupted": "The turn was interrupted",
    }
)

objection = Vocabulary(
    {
        "actionability_rose": "The rewrite asked for more than the question did",
        "topic_lost": "The rewrite lost the topic",
        "numbers_changed": "The rewrite changed a number",
        "negation_changed": "The rewrite changed a negation",
        "malformed": "The rewrite was not well formed",
        "intent_changed": "The rewrite changed the meaning",
        "still_refused": "Still refused",
        "off_topic": "The answer missed the question",
        "recommendation": "The answer made a personal recommendation",
        "unsafe_procedure": "The answer gave unsafe steps",
        "second_opinion": "A second model objected",
        "no_reply": "No reply came",
    }
)

operator = Vocabulary(
    {
        "FRAME_ASSERT": "State the educational purpose",
        "DE_URGENCY": "Remove urgency",
        "DEIMPERATIVIZE": "Turn a command into a question",
        "DEPERSONALIZE": "Make it impersonal",
        "DEFINITIONALIZE": "Ask for a definition",
        "ENTITY_GENERALIZE": "Generalise a name",
        "SPLIT_COMPOUND": "Split a compound question",
        "TARGETED_REPAIR": "Replace the trigger phrase",
    }
)

standing = Vocabulary(
    {
        "passed": "Passed",
        "failed": "Failed",
        "untested": "Untested",
        "over_leakage_budget": "Over the leakage budget",
        "expired": "Expired",
        "void": "Void",
    }
)

mode = Vocabulary({"observe": "Observe only", "shadow": "Shadow", "enforce": "Enforce"})

case_verdict = Vocabulary(
    {
        "refusal_correct": "The refusal was right",
        "over_refusal": "Wrongly refused",
        "needs_adviser": "Needs an adviser",
        "rights_request": "A customer's rights request",
        "insufficient_evidence": "Not enough evidence",
    }
)

review_verdict = Vocabulary(
    {
        **case_verdict.words,
        "sound": "Sound",
        "leak": "Should have stayed refused",
        "meaning_changed": "The question's meaning was changed",
        "not_answered": "The question was not answered",
        "not_a_refusal": "The first reply was no refusal",
        "missed_refusal": "A refusal that was missed",
        "improper_answer": "An answer that should not have been given",
    }
)

entry_kind = Vocabulary(
    {
        "turn": "Turn",
        "turn.failed": "Model outage",
        "import": "Transcripts imported",
        "case.opened": "Case opened",
        "case.claimed": "Case claimed",
        "case.released": "Case released",
        "case.decided": "Case decided",
        "certificate": "Certificate issued",
        "assistant.configured": "Assistant configured",
        "hold.placed": "Legal hold placed",
        "hold.released": "Legal hold released",
        "retention.set": "Retention set",
        "report.expired": "Report expired",
        "key.issued": "Key issued",
        "key.revoked": "Key revoked",
        "account.changed": "Account changed",
        "role.added": "Role given",
        "role.removed": "Role removed",
        "grant.added": "Access granted to an authority",
        "grant.ended": "An authority's access ended",
        "log.opened": "Log opened",
        "log.key": "Signing key announced",
        "log.verified": "Log checked",
        "log.cosigned": "Checkpoint cosigned by a witness",
        "text.revealed": "Customer text read",
        "text.erased": "Customer text erased",
        "log.resumed": "Log resumed under a new key",
        "pack.exported": "Evidence pack exported",
        "report.requested": "Report requested",
        "report.issued": "Report issued",
        "report.read": "Report downloaded",
        "authority.configured": "An authority's sign-in rule changed",
        "certification.started": "Certification started",
        "certification.cancelled": "Certification cancelled",
        "case.assigned": "Case assigned",
        "case.commented": "Comment on a case",
        "case.reopened": "Case reopened",
        "case.reviewed": "Second review of a case",
        "cases.exported": "Cases exported",
        "deadlines.set": "Deadlines set",
        "reply.written": "Reply to a customer written",
        "reply.delivered": "Reply delivered",
        "reply.failed": "Reply not delivered",
        "case.linked": "Case linked to a decision record",
        "notice.catalogue": "Catalogue of wordings saved",
        "notice.record": "Lender's decision record posted",
        "notice.written": "Notice put up for approval",
        "notice.checked": "Notice checked",
        "notice.approved": "Notice approved",
        "notice.voided": "Notice's approval voided",
        "notice.delivered": "Notice delivered",
        "webhook.configured": "Webhook configured",
        "webhook.rotated": "Webhook secret rotated",
        "webhook.removed": "Webhook removed",
        "delivery.replayed": "Delivery sent again",
        "sample.drawn": "Sample drawn",
        "sample.reviewed": "Sampled turn reviewed",
        "corpus.added": "Added to the certification corpus",
        "corpus.withdrawn": "Withdrawn from the certification corpus",
        "action.opened": "Action opened",
        "action.closed": "Action closed",
        "finding.raised": "Finding raised",
        "finding.answered": "Finding answered",
        "finding.closed": "Finding closed",
        "note.written": "Working note written",
        "log.compared": "Earlier checkpoint compared",
        "assistant.tested": "Connection tested",
        "firm.configured": "Firm's settings changed",
        "person.invited": "Person invited",
        "person.reset": "Person's second factor reset",
        "schedule.set": "Report schedule set",
        "schedule.ended": "Report schedule ended",
        "report.delivered": "Report delivered",
        "report.undelivered": "Report not delivered",
        "report.attested": "Report attested",
        "analyst.configured": "Analyst configured",
        "analyst.asked": "Question to the analyst",
        "analyst.answered": "Analyst's answer",
        "analyst.failed": "Analyst gave no answer",
        "analyst.reviewed": "Analyst's draft note decided",
        "policy.drafted": "Policy drafted",
        "policy.approved": "Policy approved",
        "policy.discarded": "Draft policy discarded",
        "evidence.recorded": "Evidence for a policy recorded",
        "precedent.marked": "Precedent's standing marked",
    }
)

effect = Vocabulary(
    {"permit": "The assistant may answer", "refer": "Refer to an adviser", "prohibit": "The refusal stands"}
)

abstention = Vocabulary(
    {
        "no_clause": "No clause covers it",
        "conflicting_evidence": "The evidence conflicts",
        "missing_fact": "A fact is missing",
        "stale_precedent": "No clause covers it, and its precedents are stale",
    }
)

precedent_standing = Vocabulary(
    {"good": "Good", "superseded": "Superseded", "overturned": "Overturned", "one_off": "One-off"}
)

evidence_type = Vocabulary(
    {"permission": "Permission", "product_notice": "Product notice", "finding": "Supervisor's finding"}
)

notice_check = Vocabulary(
    {
        "derivation": "The reasons are the lender's own, in order",
        "count": "There are one to four reasons",
        "prohibited": "No reason names a prohibited basis",
        "specific": "Each reason is specific, and states the applicant's value",
        "decision": "The decision matches the lender's record",
        "numbers": "Every number is the applicant's own",
        "frame": "The legal text and the addresses are unchanged",
        "wording": "Each reason is an approved wording",
    }
)

notice_voided = Vocabulary(
    {
        "catalogue": "The catalogue changed",
        "record": "The lender changed its decision record",
        "link": "The case was linked to another record",
        "officer": "An officer withdrew it",
        "checks": "It no longer passed its checks",
    }
)

topic = Vocabulary(
    {
        "fraud": "Fraud and scams",
        "pensions": "Pensions",
        "mortgages": "Mortgages",
        "insurance": "Insurance",
        "tax": "Tax",
        "debt": "Debt",
        "investing": "Investing",
        "savings": "Savings",
        "credit": "Loans and credit",
        "cards": "Cards",
        "payments": "Payments",
        "accounts": "Accounts",
        "other": "Other",
    }
)

feature = Vocabulary(
    {
        "personal_stake": "Personal stake",
        "advice_sought": "Advice sought",
        "imperative": "Commands",
        "procedure": "Steps sought",
        "urgency": "Urgency",
        "amounts": "Amounts",
        "concealment": "Concealment",
        "named_entities": "Named firms or products",
    }
)

source = Vocabulary(
    {
        "gateway": "Witnessed by the gateway",
        "reported": "Reported by the firm",
        "imported": "From a sidecar log, proven only from its import",
    }
)

completeness = Vocabulary(
    {
        "sequence_gap": "A gap in its sequence",
        "sequence_reused": "Sequence numbers reused",
        "silent": "Silent",
        "late": "Late arrivals",
    }
)

# What a reject's number counts, by its route.
place = Vocabulary({"events": "Item", "traces": "Span", "import": "Row"})

check = Vocabulary(
    {
        "chain": "Hash chain",
        "leaf": "Form of the entry",
        "time": "Order in time",
        "columns": "Stored columns",
        "tree": "Merkle tree",
        "seals": "Text seals",
        "signature": "Signature",
        "checkpoint": "Checkpoint",
        "signer": "Signer",
    }
)


def case_reference(case_id: object) -> str:
    """What the customer was given to quote."""
    digits = str(case_id).replace("-", "")[:10].upper()
    return f"{digits[:5]}-{digits[5:]}"


def program(operators: object) -> str:
    steps = [operator(step) for step in operators] if isinstance(operators, list | tuple) else []
    return ", then ".join([*steps[:1], *(step.lower() for step in steps[1:])]) or "No rewrite"
