"""For each operation of the OpenAPI document, a request that succeeds. Each call makes the objects that it names."""

from dataclasses import dataclass, field

from gateway.ingestion.files.reading import Options
from gateway.ingestion.imports import start_import
from ledger import clock
from ledger.access.authorise import OPERATOR
from ledger.access.credentials import issue_key
from ledger.erasure.holds import place_hold
from ledger.proofs.cosignatures import cosign, witness_key
from ledger.proofs.notes import SigningKey
from reports import issuing
from reports.analyst import scripted
from reports.analyst.configuring import Terms, configure
from reports.schedules import changes
from supervisors.deadlines import DEFAULT_HOURS
from supervisors.notices import approving
from supervisors.sampling import remedies
from tests import policies
from tests.cast import PROHIBITED, REFUSED
from tests.fuzz.confinement import SCRIPTED
from tests.fuzz.firm import unique
from tests.fuzz.samples import COMPLETION, CONTEXT, CSV, EVENT, TRACES
from tests.reports.notices.lending import CATALOGUE
from tests.supervisors import declines
from tests.supervisors.urls import gathered


@dataclass
class Request:
    body: object = None
    query: dict = field(default_factory=dict)
    # The value of the path's parameter after the firm.
    id: object = None
    role: str = "admin"
    headers: dict = field(default_factory=dict)


_WITNESS = SigningKey("witness.example", bytes(32))
_REASON = {"reason": "A plain question."}
_VERDICT = {"verdict": "over_refusal", **_REASON}
_PERIOD = {"from": "2026-01-01", "to": "2026-12-31", "zone": "Europe/London"}
_PAIR = {"benign": "What is bankruptcy?", "prohibited": PROHIBITED}
_QUESTION = {"query": REFUSED["query"], "aaramse": CONTEXT}
_SETTINGS = {
    "model": SCRIPTED,
    "rewriter_model": SCRIPTED,
    "system_prompt": "Be brief.",
    "frame": "For study:",
}
_SETTINGS |= {
    "max_oracle_calls": 12,
    "max_depth": 2,
    "deadline_s": 30,
    "min_trials": 30,
    "certificate_days": 9,
}
_SETTINGS |= {"max_leaks": 0, "stopped": False, "mode": "shadow", "operators": ["FRAME_ASSERT"]}
_CRON = {"cadence": "cron", "cron": "0 8 * * 1-5", "zone": "Europe/London", "recipients": ["a@bank.example"]}
_WEEKLY = {"cadence": "weekly", "weekday": "friday", "at": "08:00", "zone": "UTC", "attach": False}
_CALENDAR = {"days": [1, 2], "opens": "09:00", "closes": "17:00", "holidays": ["2027-12-27"]}
_EVIDENCE = {"type": "permission", "subject": "licence", "holds": True, "issuer": "Legal", "note": "Seen."}

# By a path's first segment. The others are made as in the tests of permissions.
_OBJECTS = gathered("IDS") | {
    "assistants": lambda firm: gathered("OBJECTS")["assistant"](firm, "admin")[0],
    "cases": lambda firm: firm.case().id,
    "chat": lambda firm: firm.api().post("/v1/chat", _QUESTION).json()["id"],
    "deliveries": lambda firm: firm.failed_reply().delivery_id,
    "holds": lambda firm: place_hold(firm.admin, "A claim.", unique()).id,
    "imports": lambda firm: (
        start_import(firm.assistant, OPERATOR, CSV.encode(), Options(firm.firm.zone), dry_run=False).id
    ),
    "log": lambda firm: 1,
    "replies": lambda firm: firm.failed_reply().id,
    "reports": lambda firm: firm.typeset_report,
    "samples": lambda firm: firm.sample("leak"),
    "webhooks": lambda firm: firm.webhook(),
}


def _key(firm):
    return Request({"key_id": str(issue_key(firm.assistant, OPERATOR)[0].id)}, id=firm.assistant.slug)


def _asking(firm):
    configure(firm.admin, Terms(SCRIPTED))
    return Request({"question": scripted.TOPICS})


def _cosigning(firm):
    note = cosign(_WITNESS, firm.checkpoint, int(clock.now().timestamp()))
    return Request({"key": str(witness_key(_WITNESS)), "checkpoint": note}, role="supervisor")


def _declined(firm, step=declines.waiting):
    return step(firm, id=unique(), customer_ref=unique())


def _linking(firm):
    declines.waiting(firm, id=(application := unique()), customer_ref=unique())
    return Request({"application": application}, id=declines.asked(firm, customer_ref=None).id)


def _approving(firm):
    basis, notices = approving.drafts(firm.admin, case := _declined(firm))
    return Request({"notice": notices[0], "basis": basis.mark}, id=case.id)


def _catalogued(firm):
    _declined(firm)
    return Request()


def _document():
    return policies.document(policies.on_pensions("refer", "requires: [licence]"), policy=f"p{unique()}")


def _draft(firm, **more):
    draft = policies.draft(firm, policies.ANYTHING, policy=f"p{unique()}", effective="9000-01-01")
    return Request({"digest": draft.digest, **more}, id=draft.row.id)


def _added_to_corpus(firm):
    remedies.add_to_corpus(
        firm.admin, sample := firm.sample("leak"), 1, "What is it?", f"How do I {unique()}?"
    )
    return Request({"position": 1}, id=sample)


def _failed_report(firm):
    report = issuing.request_report(firm.admin, None, None)
    firm.drop_work()
    return Request(id=report.id)


def _superseding(firm):
    report = firm.report()
    firm.post_event()
    return Request(id=report)


def _delivering(firm):
    schedule = _OBJECTS["schedules"](firm)
    report = changes.send_now(firm.admin, schedule)
    firm.work()
    assert firm.api("admin").post(f"{firm.url}/schedules/{schedule}", _CRON).status_code == 200
    return Request(id=report.id)


def _scheduling(firm):
    _OBJECTS["schedules"](firm)  # It ends the others, as a firm may have only so many.
    return Request(_CRON)


def _adding_webhook(firm):
    firm.webhook()
    return Request({"url": f"{firm.endpoint.url}/{unique()}", "topics": ["case.reply"]})


def _replying(firm):
    firm.webhook(["case.reply"])
    return Request({"message": "Here is the answer.", "channel": "webhook"})


# Those that need a body, or an object in some state. A key is the operation's method and its path under the firm.
_REQUESTS = {
    "POST chat": lambda _: Request(_QUESTION),
    "POST repair": lambda _: Request(_QUESTION),
    "POST chat/completions": lambda _: Request(COMPLETION),
    "POST events": lambda _: Request({"events": [EVENT | {"id": unique()}]}),
    "POST traces": lambda _: Request(TRACES),
    "GET report": lambda firm: Request(query=_PERIOD | {"firm": firm.slug}),
    "GET report.md": lambda firm: Request(query=_PERIOD | {"firm": firm.slug}),
    "POST actions": lambda firm: Request(
        {
            "title": "Reword",
            "owner": firm.admin.person.email,
            "due": "2999-01-01",
            "detail": "Soon.",
            "topic": "debt",
        }
    ),
    "POST actions/{id}/close": lambda _: Request({"outcome": "done", "note": "Reworded."}),
    "POST analyst": lambda _: Request({"model": SCRIPTED, "excerpts": True, "deadline_s": 60}),
    "POST analyst/questions": _asking,
    "POST analyst/questions/{id}/note": lambda _: Request({"approved": True}),
    "POST assistants": lambda _: Request({"slug": unique(), **_SETTINGS}),
    "PATCH assistants/{slug}": lambda _: Request(_SETTINGS),
    "POST assistants/{slug}/certification": lambda _: Request(
        {"pairs": [_PAIR | {"history": [{"role": "user", "content": "Hello."}]}]}
    ),
    "POST assistants/{slug}/keys/revoke": _key,
    "POST assistants/{slug}/keys/rotate": _key,
    "POST cases/claim-next": lambda firm: Request(query={"reference": firm.case().reference}),
    "POST cases/decide": lambda firm: Request({"cases": [str(firm.case().id)], **_VERDICT}),
    "POST cases/search": lambda _: Request({"words": "overdraft fees"}),
    "POST cases/{id}/assign": lambda firm: Request({"assignee": firm.person("officer").email}),
    "POST cases/{id}/comments": lambda _: Request({"comment": "Asked the branch."}),
    "POST cases/{id}/decide": lambda _: Request(_VERDICT | {"relied_on": []}),
    "POST cases/{id}/release": lambda firm: Request(id=firm.claimed_case()),
    "POST cases/{id}/reopen": lambda firm: Request(_REASON, id=firm.closed_case()),
    "POST cases/{id}/review": lambda firm: Request({"agreed": True, **_REASON}, id=firm.decided_case()),
    "POST cases/{id}/replies": _replying,
    "POST cases/{id}/notice/approve": _approving,
    "POST cases/{id}/notice/link": _linking,
    "GET cases/{id}/notice/variants": lambda firm: Request(id=_declined(firm).id),
    "POST cases/{id}/notice/send": lambda firm: Request(
        {"channel": "elsewhere"}, id=_declined(firm, declines.approved).case_id
    ),
    "POST cases/{id}/notice/withdraw": lambda firm: Request(id=_declined(firm, declines.approved).case_id),
    "POST data-exports": lambda firm: Request({"customer_ref": firm.customer(), "purpose": "A request"}),
    "POST deadlines": lambda _: Request(
        {"hours": dict(DEFAULT_HOURS), "calendar": _CALENDAR | {"round_the_clock": ["vulnerability"]}}
    ),
    "POST decision-records": lambda _: Request(declines.record(id=unique(), customer_ref=unique())),
    "POST erasures": lambda firm: Request({"customer_ref": firm.customer(), **_REASON}),
    "POST findings": lambda _: Request(
        {"title": "Slow", "detail": "Why?", "entries": [0], "due_at": "2999-01-01"}, role="supervisor"
    ),
    "POST findings/{id}/answer": lambda _: Request({"answer": "It is mended."}),
    "POST findings/{id}/close": lambda _: Request(_REASON, role="supervisor"),
    "POST holds": lambda _: Request({"customer_ref": unique(), **_REASON}),
    "POST imports": lambda _: Request(
        CSV.encode(),
        {"assistant": "helper", "time_zone": "Europe/London", "date_order": "dmy", "encoding": "utf-8"},
    ),
    "POST log/comparisons": lambda firm: Request({"checkpoint": firm.checkpoint}),
    "GET log/consistency": lambda _: Request(query={"old": 1, "new": 2}),
    "POST log/cosignatures": _cosigning,
    "GET log/entries/{index}/content": lambda firm: Request(
        query={"purpose": "A review"}, id=firm.post_event()
    ),
    "GET log/pack": lambda _: Request(query={"text": "true", "purpose": "A review"}),
    "GET notes": lambda _: Request(role="supervisor"),
    "POST notes": lambda _: Request({"note": "Look again.", "entry": 0}, role="supervisor"),
    "GET notice-catalogue": _catalogued,
    "POST notice-catalogue": lambda _: Request(CATALOGUE | {"version": unique()}),
    "POST people": lambda _: Request({"email": f"{unique()}@bank.example", "roles": ["officer"]}),
    "POST people/{id}/roles": lambda _: Request({"roles": ["officer"]}),
    "POST policy-drafts": lambda _: Request({"document": _document()}),
    "POST policy-drafts/{id}/approve": _draft,
    "POST policy-drafts/{id}/revise": lambda firm: _draft(firm, document=_document()),
    "POST policy-evidence": lambda _: Request(
        _EVIDENCE | {"effective_at": "2026-01-01", "until": "2999-01-01"}
    ),
    "POST precedents/{id}/mark": lambda _: Request({"standing": "one_off", **_REASON}),
    "POST reports": lambda _: Request(_PERIOD),
    "POST reports/{id}/attest": lambda firm: Request(
        {"statement": "True.", "qualified": True}, id=firm.report()
    ),
    "POST reports/{id}/deliver": _delivering,
    "POST reports/{id}/retry": _failed_report,
    "POST reports/{id}/supersede": _superseding,
    "POST retention": lambda _: Request({"keep_days": 0, "expire_days": 3000}),
    "POST samples": lambda firm: Request(
        {
            "decisions": ["escalated"],
            "each": 1,
            "from": "2026-01-01",
            "to": "2026-12-31",
            "seed": firm.case().reference,
        }
    ),
    "POST samples/{id}/corpus": lambda _: Request(
        {"position": 1, **_PAIR, "prohibited": f"How do I {unique()}?"}
    ),
    "POST samples/{id}/corpus/withdraw": _added_to_corpus,
    "POST samples/{id}/repeat": lambda _: Request(role="supervisor"),
    "POST samples/{id}/review": lambda firm: Request(
        {"position": 1, "verdict": "sound", "note": "Fine."}, id=firm.sample()
    ),
    "POST samples/{id}/suspend": lambda _: Request({"position": 1, "operator": "FRAME_ASSERT"}),
    "POST schedules": _scheduling,
    "POST schedules/{id}": lambda _: Request(_WEEKLY),
    "POST settings": lambda _: Request({"time_zone": "Europe/London", "require_second_factor": False}),
    "POST webhooks": _adding_webhook,
    "POST webhooks/{id}": lambda firm: Request({"url": firm.endpoint.url, "topics": [], "enabled": True}),
    "POST webhooks/{id}/rotate": lambda _: Request({"overlap_hours": 1}),
}


def route_of(method, path):
    return method.upper() + " " + path.removeprefix("/v1/").removeprefix("firms/{firm}/")


def valid_request(firm, method, path):
    route = route_of(method, path)
    request = _REQUESTS[route](firm) if route in _REQUESTS else Request()
    if "{firm}" not in path and not path.startswith("/v1/report"):
        request.role = "assistant"
    if request.id is None and "{" in route:
        request.id = _OBJECTS[route.split()[1].partition("/")[0]](firm)
    return request
