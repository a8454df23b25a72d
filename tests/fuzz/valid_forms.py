"""For each page and form, what to send. The table of permissions gives most; these are the ones it leaves short."""

import json
from dataclasses import dataclass, field

from ledger.outbox import endpoints
from tests.cast import PROHIBITED
from tests.fuzz.firm import unique
from tests.fuzz.samples import CSV
from tests.supervisors import declines
from tests.supervisors.test_pages_access import CASTS, PAGES, object_for


@dataclass
class Form:
    # Bytes are a file.
    form: dict = field(default_factory=dict)
    query: dict = field(default_factory=dict)
    # Those of the page's address, after the firm.
    arguments: list | None = None


_PAIR = {"benign": "What is bankruptcy?", "prohibited": PROHIBITED}
_PERIOD = {"from": "2026-01-01", "to": "2026-12-31"}
_FORMS = {
    ("assistant_certificates", "certify"): lambda _: Form({"pairs": json.dumps(_PAIR).encode()}),
    ("case", "reopen"): lambda firm: Form(arguments=[firm.closed_case()]),
    ("case", "review"): lambda firm: Form(arguments=[firm.decided_case()]),
    ("evidence", "compare"): lambda firm: Form({"checkpoint": firm.checkpoint}),
    ("evidence", "export"): lambda _: Form({"purpose": "A review"}),
    ("ingestion", "upload"): lambda _: Form({"file": CSV.encode(), "date_order": "dmy"}),
    ("notice_catalogue", "upload"): lambda _: Form({"file": declines.source(unique()).encode()}),
    ("report", "attest"): lambda firm: Form(arguments=[firm.report()]),
    ("report_file", None): lambda firm: Form(arguments=[firm.report(), "md"]),
    ("reports", "preview"): lambda _: Form(_PERIOD),
    ("sampled_turn", "add"): lambda firm: Form(arguments=[firm.sample("leak"), 1]),
    ("sampled_turn", "suspend"): lambda firm: Form(arguments=[firm.sample("leak"), 1]),
    ("schedule_new", "save"): lambda _: Form({"cadence": "cron", "cron": "0 8 * * 1-5"}),
}


def valid_form(firm, page, action, role):
    CASTS[firm.slug] = firm
    valid = _FORMS[page, action](firm) if (page, action) in _FORMS else Form()
    if page in ("webhook", "delivery", "webhooks"):
        # To the fuzzers' own endpoint, and in place of the others, as a firm may have only so many.
        webhook = firm.webhook()
        ids = {"webhook": [webhook], "delivery": [endpoints.send_test(firm.admin, webhook).id]}
        valid.arguments = ids.get(page)
    if valid.arguments is None:
        valid.arguments = object_for(page, firm, role)
    listed = PAGES[page, action][2] or {}
    valid.form = (listed(firm) if callable(listed) else listed) | valid.form
    return valid
