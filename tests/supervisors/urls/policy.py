import uuid

from supervisors import cases
from supervisors.models import Case
from tests import policies
from tests.cast import REFUSED
from tests.supervisors.urls.roles import OFFICERS, READERS

# Its date is far off, so that no other area's turn meets it.
_TERMS = {"effective": "9000-01-01"}
_SAVE = {"step": "save", "document": policies.document(policies.ANYTHING, **_TERMS)}
_ITEM = {
    "type": "permission",
    "subject": "licence",
    "holds": "yes",
    "issuer": "Legal",
    "effective_at": "2026-01-01",
}


def _draft(cast):
    return policies.draft(cast, policies.ANYTHING, policy=f"p{uuid.uuid4().hex}", **_TERMS).row.id


def _version(cast, role):
    return [policies.adopt(cast, policies.ANYTHING, policy=f"p{uuid.uuid4().hex}", **_TERMS).policy, 1]


def _precedent(cast):
    [case] = cast.rows(Case, index=cast.post_event(**REFUSED))
    return cases.decide(cast.access("officer"), case.id, "over_refusal", "A plain question.").id


PAGES = {
    ("policies", None): (READERS, 200, None),
    ("policy_new", None): (OFFICERS, 200, None),
    ("policy_new", "edit"): (OFFICERS, 302, _SAVE),
    ("policy_draft", None): (READERS, 200, None),
    # Without the digest of what was read. The policy tests give it.
    ("policy_draft", "approve"): (OFFICERS, 409, {}),
    ("policy_draft", "discard"): (OFFICERS, 302, {}),
    ("policy_edit", None): (OFFICERS, 200, None),
    ("policy_edit", "edit"): (OFFICERS, 302, _SAVE),
    ("policy_replay", None): (READERS, 200, None),
    ("policy_version", None): (READERS, 200, None),
    ("policy_evidence", None): (READERS, 200, None),
    ("policy_evidence", "record"): (OFFICERS, 302, _ITEM),
    ("precedents", None): (READERS, 200, None),
    ("precedents", "search"): (OFFICERS, 200, {"words": "overdraft"}),
    ("precedent", None): (READERS, 200, None),
    ("precedent", "mark"): (OFFICERS, 302, {"standing": "one_off", "reason": "Unusual."}),
}
OBJECTS = {
    **dict.fromkeys(("policy_draft", "policy_edit", "policy_replay"), lambda cast, role: [_draft(cast)]),
    "policy_version": _version,
    "precedent": lambda cast, role: [_precedent(cast)],
}
ROUTES = {
    "GET policies": set(READERS),
    "GET policy-drafts": set(READERS),
    "POST policy-drafts": set(OFFICERS),
    "GET policy-drafts/<uuid:id>": set(READERS),
    "POST policy-drafts/<uuid:id>/revise": set(OFFICERS),
    "POST policy-drafts/<uuid:id>/approve": set(OFFICERS),
    "POST policy-drafts/<uuid:id>/discard": set(OFFICERS),
    "GET policy-drafts/<uuid:id>/replay": set(READERS),
    "GET policy-evidence": set(READERS),
    "POST policy-evidence": set(OFFICERS),
    "GET policy-evidence/subjects": set(READERS),
    "GET cases/<uuid:id>/advice": set(READERS),
    "GET precedents": set(READERS),
    "GET precedents/<uuid:id>": set(READERS),
    "POST precedents/<uuid:id>/mark": set(OFFICERS),
}
IDS = {"policy-drafts": _draft, "precedents": _precedent}
