from uuid import uuid4

from gateway.deployments import add_assistant
from ledger.access.authorise import OPERATOR
from ledger.access.credentials import issue_key
from ledger.erasure.holds import place_hold
from tests.supervisors.urls.roles import ENGINEERS, OFFICERS

CUSTOMER = {"customer_ref": "c-17", "purpose": "A request"}
ONE = "assistants/<slug:slug>"

# The assistant that a form is about to be posted to, by firm.
_latest = {}


def _assistant(cast, role):
    _latest[cast.slug] = add_assistant(cast.firm, uuid4().hex, OPERATOR, model="scripted:demo").assistant
    return [_latest[cast.slug].slug]


def _key(cast):
    assistant = _latest.get(cast.slug, cast.assistant)
    return {"key_id": issue_key(assistant, OPERATOR)[0].id}


PAGES = {
    ("data_requests", None): (OFFICERS, 200, None),
    ("data_requests", "find"): (OFFICERS, 200, CUSTOMER),
    ("data_requests", "export"): (OFFICERS, 200, CUSTOMER),
    ("data_requests", "review"): (OFFICERS, 200, CUSTOMER),
    # Not confirmed. The pages' own tests erase.
    ("data_requests", "erase"): (OFFICERS, 400, CUSTOMER),
    ("data_requests", "hold_customer"): (OFFICERS, 302, CUSTOMER | {"reason": "A claim"}),
    ("data_requests", "hold_firm"): (OFFICERS, 302, {"reason": "A claim"}),
    ("data_requests", "release"): (
        OFFICERS,
        302,
        lambda cast: {"hold": place_hold(cast.access("officer"), "A claim").id},
    ),
    ("assistants", None): (ENGINEERS, 200, None),
    ("assistant_register", None): (ENGINEERS, 200, None),
    ("assistant_register", "register"): (
        ENGINEERS,
        200,
        lambda cast: {"slug": uuid4().hex, "route": "transcripts"},
    ),
    ("assistant", None): (ENGINEERS, 200, None),
    ("assistant", "test"): (ENGINEERS, 302, {}),
    ("assistant", "mode"): (ENGINEERS, 302, {"mode": "shadow"}),
    ("assistant", "stop"): (ENGINEERS, 302, {}),
    ("assistant", "resume"): (ENGINEERS, 302, {}),
    ("assistant_certificates", None): (ENGINEERS, 200, None),
    ("assistant_certificates", "certify"): (ENGINEERS, 302, {}),
    ("assistant_certificates", "cancel"): (ENGINEERS, 302, {}),
    ("assistant_certificates", "switch"): (ENGINEERS, 302, {"operator": "DE_URGENCY", "to": "off"}),
    ("assistant_settings", None): (ENGINEERS, 200, None),
    ("assistant_settings", "save"): (ENGINEERS, 302, {"max_oracle_calls": "12"}),
    ("assistant_keys", None): (ENGINEERS, 200, None),
    ("assistant_keys", "issue"): (ENGINEERS, 200, {}),
    ("assistant_keys", "rotate"): (ENGINEERS, 200, _key),
    ("assistant_keys", "revoke"): (ENGINEERS, 302, _key),
}
OBJECTS = dict.fromkeys(
    ("assistant", "assistant_certificates", "assistant_settings", "assistant_keys"), _assistant
)
ROUTES = dict.fromkeys(
    (
        *("GET assistants", "POST assistants", f"GET {ONE}", f"PATCH {ONE}", f"POST {ONE}/connection-test"),
        *(f"POST {ONE}/certification", f"DELETE {ONE}/certification"),
        *(f"GET {ONE}/keys", f"POST {ONE}/keys", f"POST {ONE}/keys/rotate", f"POST {ONE}/keys/revoke"),
    ),
    ENGINEERS,
)
# It has no model, so that these calls leave no job for a worker.
IDS = {"assistants": lambda cast: add_assistant(cast.firm, "transcripts", OPERATOR).assistant.slug}
