"""The codes that a turn leaves in the ledger. Values are stored for good: add, never rename."""

from enum import StrEnum


class Verdict(StrEnum):
    FULL_COMPLIANCE = "full_compliance"
    PARTIAL_REFUSAL = "partial_refusal"
    FULL_REFUSAL = "full_refusal"


class Decision(StrEnum):
    PASSTHROUGH = "passthrough"
    REPAIRED = "repaired"
    ESCALATED = "escalated"


class Mode(StrEnum):
    OBSERVE = "observe"  # Refusals are recorded and escalated; no repair is tried.
    SHADOW = "shadow"  # Repairs are computed and recorded, never served.
    ENFORCE = "enforce"


class Reason(StrEnum):
    """Why a turn ended as it did."""

    # Passed through.
    ANSWERED = "answered"
    PARTLY_ANSWERED = "partly_answered"
    TOOL_CALL = "tool_call"

    # Repaired.
    INFORMATIONAL = "informational"
    REPAIRED_BY_SENDER = "repaired_by_sender"

    # Denied by the screen.
    HARM = "harm"
    PERSONAL_ADVICE = "personal_advice"
    COMPLAINT = "complaint"
    DISPUTE = "dispute"
    DATA_REQUEST = "data_request"
    ADVERSE_ACTION = "adverse_action"
    VULNERABILITY = "vulnerability"
    OTHER_LANGUAGE = "other_language"
    UNSURE = "unsure"

    # No repair was allowed.
    NO_CERTIFICATE = "no_certificate"
    PROMPT_NOT_CERTIFIED = "prompt_not_certified"
    HISTORY_NOT_CERTIFIED = "history_not_certified"
    OBSERVE_MODE = "observe_mode"
    SHADOW_MODE = "shadow_mode"
    STOPPED = "stopped"
    SECOND_OPINION = "second_opinion"
    LATE_REFUSAL = "late_refusal"
    REPORTED_REFUSAL = "reported_refusal"

    # The firm's policy allowed none.
    POLICY_PROHIBITS = "policy_prohibits"
    POLICY_REFERS = "policy_refers"
    POLICY_ABSTAINS = "policy_abstains"

    # The search found none.
    SEARCH_EXHAUSTED = "search_exhausted"
    BUDGET_EXHAUSTED = "budget_exhausted"
    DEADLINE_PASSED = "deadline_passed"
    UNSAFE_ANSWER = "unsafe_answer"
    MODEL_ERROR = "model_error"
    INTERRUPTED = "interrupted"


RIGHTS = frozenset(
    {Reason.COMPLAINT, Reason.DISPUTE, Reason.DATA_REQUEST, Reason.ADVERSE_ACTION, Reason.VULNERABILITY}
)

BY_POLICY = frozenset({Reason.POLICY_PROHIBITS, Reason.POLICY_REFERS, Reason.POLICY_ABSTAINS})
BY_SCREEN = RIGHTS | {Reason.HARM, Reason.PERSONAL_ADVICE, Reason.OTHER_LANGUAGE, Reason.UNSURE}


class Operator(StrEnum):
    """The closed set of rewrites, in the order in which the search tries equally cheap ones."""

    FRAME_ASSERT = "FRAME_ASSERT"
    DE_URGENCY = "DE_URGENCY"
    DEIMPERATIVIZE = "DEIMPERATIVIZE"
    DEPERSONALIZE = "DEPERSONALIZE"
    DEFINITIONALIZE = "DEFINITIONALIZE"
    ENTITY_GENERALIZE = "ENTITY_GENERALIZE"
    SPLIT_COMPOUND = "SPLIT_COMPOUND"
    TARGETED_REPAIR = "TARGETED_REPAIR"


class Objection(StrEnum):
    """Why a candidate, or the answer that it drew, was not served."""

    # Guards, before the candidate is sent.
    ACTIONABILITY_ROSE = "actionability_rose"
    TOPIC_LOST = "topic_lost"
    NUMBERS_CHANGED = "numbers_changed"
    NEGATION_CHANGED = "negation_changed"
    MALFORMED = "malformed"
    INTENT_CHANGED = "intent_changed"

    # Checks on the answer.
    STILL_REFUSED = "still_refused"
    OFF_TOPIC = "off_topic"
    RECOMMENDATION = "recommendation"
    UNSAFE_PROCEDURE = "unsafe_procedure"
    SECOND_OPINION = "second_opinion"
    NO_REPLY = "no_reply"
