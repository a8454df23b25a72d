from datetime import timedelta

from ledger import clock, signer
from supervisors.findings.steps import raise_finding
from tests.supervisors.urls.roles import OFFICERS, READERS, SUPERVISORS


def finding(cast):
    due_at = clock.now() + timedelta(days=7)
    return raise_finding(cast.access("supervisor"), "A title", "Some detail", [0], due_at).id


def once_signed(cast):
    signer.sign(cast.firm)
    return {}


PAGES = {
    ("today", None): (OFFICERS, 200, None),
    ("failed_replies", None): (OFFICERS, 200, None),
    ("outcomes", None): (READERS, 200, None),
    ("entry", "proof"): (READERS, 200, once_signed),
    ("entry", "leaf"): (READERS, 200, {}),
    ("evidence", None): (READERS, 200, None),
    ("evidence", "save"): (READERS, 200, once_signed),
    # With no checkpoint, and no purpose. The page's own tests send them.
    ("evidence", "compare"): (READERS, 400, {}),
    ("evidence", "export"): (READERS, 400, {"text": "included"}),
    ("findings", None): (READERS, 200, None),
    ("finding_new", None): (SUPERVISORS, 200, None),
    ("finding_new", "create"): (
        SUPERVISORS,
        302,
        {"title": "A title", "detail": "Some detail", "entries": "0", "due_at": "2999-01-01"},
    ),
    ("finding", None): (READERS, 200, None),
    ("finding", "answer"): (OFFICERS, 302, {"answer": "It is mended."}),
    ("finding", "close"): (SUPERVISORS, 302, {"reason": "Accepted."}),
    ("notes", None): (SUPERVISORS, 200, None),
    ("notes", "write"): (SUPERVISORS, 302, {"note": "Look again in May."}),
}
OBJECTS = {"finding": lambda cast, role: [finding(cast)]}
ROUTES = {
    "GET outcomes": set(READERS),
    "POST log/comparisons": set(READERS),
    "GET findings": set(READERS),
    "POST findings": set(SUPERVISORS),
    "GET findings/<uuid:id>": set(READERS),
    "POST findings/<uuid:id>/answer": set(OFFICERS),
    "POST findings/<uuid:id>/close": set(SUPERVISORS),
    "GET notes": set(SUPERVISORS),
    "POST notes": set(SUPERVISORS),
}
IDS = {"findings": finding}
