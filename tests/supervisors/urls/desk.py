from supervisors.deadlines import DEFAULT_HOURS
from tests.supervisors.urls.roles import OFFICERS, READERS

PAGES = {
    ("queue", "search"): (READERS, 302, {}),
    ("queue", "claim_next"): (OFFICERS, 302, {}),
    ("queue", "export"): (READERS, 200, {}),
    ("case", "assign"): (OFFICERS, 302, lambda cast: {"assignee": cast.person("officer").email}),
    ("case", "comment"): (OFFICERS, 302, {"comment": "Asked the branch."}),
    # The case is open. The tests of case work reopen and review decided ones.
    ("case", "reopen"): (OFFICERS, 409, {"reopen_reason": "New evidence."}),
    ("case", "review"): (OFFICERS, 409, {"agreed": "yes", "review_reason": "It is a plain question."}),
    ("case", "reply"): (OFFICERS, 302, {"message": "I rang them.", "channel": "elsewhere"}),
    # It has no reply to send again.
    ("case", "resend"): (OFFICERS, 404, {"reply": "none"}),
    ("deadlines", None): ({"admin"}, 200, None),
    ("deadlines", "save"): ({"admin"}, 302, {f"hours.{key}": hours for key, hours in DEFAULT_HOURS.items()}),
}
OBJECTS = {}
ROUTES = {
    "POST cases/claim-next": OFFICERS,
    "POST cases/decide": OFFICERS,
    "POST cases/export": READERS,
    "POST cases/search": OFFICERS,
    "POST cases/<uuid:id>/assign": OFFICERS,
    "POST cases/<uuid:id>/comments": OFFICERS,
    "GET cases/<uuid:id>/history": READERS,
    "POST cases/<uuid:id>/reopen": OFFICERS,
    "POST cases/<uuid:id>/review": OFFICERS,
    "GET deadlines": READERS,
    "POST deadlines": {"admin"},
}
IDS = {}
