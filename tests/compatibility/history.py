"""The demo's history in small, and one of each thing that the demo lacks."""

import json
from unittest.mock import patch

from django.test import Client

from aaramse.demo import casework, customers, oversight, policy, seed
from aaramse.demo.stage import address
from gateway.deployments import find_deployment
from gateway.ingestion.tally import completeness_of
from ledger import clock, handover, signer
from ledger.access import credentials, firms, people
from ledger.access.authorise import OPERATOR, Permission, authorise
from ledger.access.scope import firm_scope
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.export import export
from ledger.verification import verify_when_due
from reports.attestation import attest
from reports.issuing import issue_now
from reports.schedules.calendars import Cadence
from supervisors.notices import checking
from supervisors.notices.models import Notice
from tests.cast import REFUSED, Api, event
from tests.compatibility.answers import fingerprints
from tests.supervisors.signing_in import set_up_app, sign_in

FIRM, OTHER_FIRM = seed.FIRMS
URL = f"/v1/firms/{FIRM}"
LISTS = (
    *("actions", "analyst", "analyst/questions", "assistants", "cases", "completeness", "deadlines"),
    *("deliveries", "findings", "grants", "holds", "log/checkpoint", "log/cosignatures", "log/key", "log/keys"),
    *("notice-catalogue", "notice-catalogue/versions", "outcomes", "people", "policies", "policy-drafts"),
    *("policy-evidence", "rejects", "reports", "retention", "samples", "schedules", "settings", "webhooks"),
)  # fmt: skip
WITH_DETAIL = "actions", "cases", "deliveries", "findings", "people", "reports", "samples", "schedules"


def _everything(stage):
    stage.play(
        oversight.rollout(stage),
        customers.chat(stage, 2),
        customers.telephone(stage, 1, new_model=True),
        casework.daily_round(stage),
        casework.second_reviews(stage),
        casework.reopened_case(stage),
        casework.urgent_cases(stage),
        casework.failed_reply(stage),
        casework.mortgage_pattern(stage),
        casework.erasure(stage),
        policy.pension_permission(stage),
        oversight.checkpoints(stage),
        oversight.witness(stage),
        oversight.samples(stage),
        oversight.findings(stage),
        oversight.schedule(stage, Cadence.MONTHLY),
    )


def _a_little(stage):
    """A second firm shows a data migration that does not visit each."""
    stage.play(casework.urgent_cases(stage))


def write_history(folder):
    """Leaves in `folder` what people took away with them, and returns what they know."""
    histories = {FIRM: _everything, OTHER_FIRM: _a_little}
    small = {slug: (*seed.FIRMS[slug][:2], history) for slug, history in histories.items()}
    with patch.dict(seed.FIRMS, small), patch.object(seed, "US_FIRM", FIRM):
        demo = seed.seed({}, print)
    firm = firms.find_firm(FIRM)
    tokens = {role: credentials.issue_token(people.find_person(email)) for role, email in demo.logins.items()}
    tokens["assistant"] = demo.key
    tokens["sender"] = credentials.issue_key(find_deployment(firm, "telephone").assistant, OPERATOR)[1]
    tokens["other"] = credentials.issue_token(people.find_person(address("admin", OTHER_FIRM)))
    revoked, tokens["revoked"] = credentials.issue_key(demo.assistant.assistant, OPERATOR)
    credentials.revoke_key(revoked, OPERATOR)
    known = {"firm": FIRM, "logins": demo.logins, "password": demo.password, "tokens": tokens}
    known |= _send(tokens) | _administer(known)
    _take_away(firm, demo, folder)
    known |= _leave_waiting(tokens)
    known["logs"] = {slug: _closed(firms.find_firm(slug)) for slug in histories}
    return known | {"reads": list(_reads(tokens)), "made_at": clock.now().isoformat()}


def _post(secret, path, body=None, **options):
    response = Api(secret).post(path, body, **options)
    assert response.status_code < 300, (path, response.content)
    return response.json()


def _send(tokens):
    awkward = "Café \0 \U0001f4b7 \ud83d\r\nWhat is an ISA?"
    sent = {
        "kept": event(query=awkward, customer_ref="fictional-kept", conversation_id="fictional-talk"),
        "erased": event(**REFUSED, customer_ref="fictional-erased"),
    }
    events = {
        name: {"body": body, "receipt": _post(tokens["sender"], "/v1/events", body)}
        for name, body in sent.items()
    }
    _post(tokens["sender"], "/v1/events", {"events": [event(occurred_at="yesterday")]})
    _post(tokens["officer"], f"{URL}/erasures", {"customer_ref": "fictional-erased", "reason": "Asked."})
    retried = {"body": {"query": REFUSED["query"]}, "headers": {"Idempotency-Key": "fictional-1"}}
    retried["result"] = _post(tokens["assistant"], "/v1/repair", retried["body"], headers=retried["headers"])
    return {"events": events, "retried": retried}


def _administer(known):
    admin = known["tokens"]["admin"]
    _post(admin, f"{URL}/retention", {"keep_days": 0, "expire_days": 3650})
    _post(admin, f"{URL}/deadlines", Api(admin).get(f"{URL}/deadlines").json())
    _post(admin, f"{URL}/people", {"email": address("invited", FIRM), "roles": ["officer"]})
    [webhook] = Api(admin).get(f"{URL}/webhooks").json()["results"]
    rotated = _post(admin, f"{URL}/webhooks/{webhook['id']}/rotate", {"overlap_hours": 0})
    browser = Client()
    sign_in(browser, known["logins"]["reviewer"], known["password"])
    key, codes = set_up_app(browser)
    return {"webhook_secret": rotated["secret"], "second_factor": {"key": key, "codes": codes}}


def _take_away(firm, demo, folder):
    """The key is the log's first, so that a supervisor who pinned it must follow the rotation."""
    (folder / "verifier-key").write_text(f"{head_of(firm).verifier_key}\n")
    handover.rotate_key(firm, OPERATOR)
    report, files = issue_now(firm, OPERATOR, None, None)
    for form, body in files.items():
        (folder / f"report.{form}").write_bytes(body)
    admin = authorise(people.find_person(demo.logins["admin"]), FIRM, Permission.SEE_FIRM)
    attest(admin, report.id, "A fictional statement.")
    with firm_scope(firm):
        notice = Notice.objects.get()
        basis, (stored, _) = checking.basis_for(firm, notice.case), checking.recheck(notice)
    written = {"id": str(notice.id), "notice": stored, "record": basis.record, "catalogue": basis.catalogue}
    (folder / "notice.json").write_text(json.dumps(written, indent=1) + "\n")
    pack = export(firm, OPERATOR, with_text=True, purpose="A fictional inspection", sign=signer.sign)
    (folder / "pack.zip").write_bytes(b"".join(pack.stream()))
    (folder / "checkpoint").write_text(latest_checkpoint(firm).note)


def _leave_waiting(tokens):
    upload = json.dumps(event(id="fictional-uploaded"))
    waiting = {
        "chat": _post(tokens["assistant"], "/v1/chat", {"query": "What is an ETF?"}),
        "import": _post(tokens["admin"], f"{URL}/imports?assistant=telephone", upload),
        "report": _post(tokens["admin"], f"{URL}/reports"),
    }
    return {"waiting": {name: answer["id"] for name, answer in waiting.items()}}


def _closed(firm):
    """As beat and the signer leave it."""
    completeness_of(firm)
    verify_when_due(firm)
    signer.sign(firm)
    return fingerprints(firm, head_of(firm).size)


def _reads(tokens):
    yield "assistant", "/v1/config"
    yield "supervisor", f"{URL}/notes"
    yield from (("admin", f"{URL}/{name}") for name in LISTS)
    yield from (("other", f"/v1/firms/{OTHER_FIRM}/{name}") for name in ("cases", "completeness", "outcomes"))
    yield from (("admin", f"{URL}/log/{name}") for name in ("entries/7/proof", "consistency?old=5&new=100"))
    for name in WITH_DETAIL:
        for found in Api(tokens["admin"]).get(f"{URL}/{name}").json()["results"][:3]:
            yield "admin", f"{URL}/{name}/{found['id']}"
            if name == "cases":
                yield from (("admin", f"{URL}/cases/{found['id']}/{part}") for part in ("history", "replies"))
