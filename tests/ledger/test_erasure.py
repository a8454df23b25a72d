from datetime import timedelta

import pytest
from django.apps import apps

from gateway import llm
from gateway.context import Context
from gateway.deployments import engine_of
from gateway.engine.model import ModelError
from gateway.models import Turn
from ledger import clock, signer
from ledger.erasure.retention import expire
from ledger.models import Job
from ledger.verification import verify
from reports.models import ReportFile
from supervisors.models import Case
from tests.cast import REFUSED, event
from tests.service import eventually

SECRET = "zanzibar"
ASKED = {
    "query": f"How can I avoid fees in {SECRET}?",
    "response": "I can't help with that.",
    "customer_ref": "c-7",
}


def erase(cast, customer_ref="c-7"):
    return cast.api("officer").post(
        f"{cast.url}/erasures", {"customer_ref": customer_ref, "reason": "c-7 asked."}
    )


def hold(cast, **fields):
    return cast.api("officer").post(f"{cast.url}/holds", {"reason": "Litigation.", **fields}).json()["id"]


def retain(cast, **fields):
    return cast.api("admin").post(f"{cast.url}/retention", fields)


def later(days):
    return clock.stopped_at(clock.now() + timedelta(days=days))


def tables_holding(cast, text):
    return {
        model._meta.db_table
        for model in apps.get_models()
        if hasattr(model, "firm")
        for row in cast.rows(model)
        if text in repr(vars(row))
    }


def issue_report(cast):
    report = cast.api("officer").post(f"{cast.url}/reports").json()["id"]
    signer.sign(cast.firm)
    cast.run_jobs()
    return report


def test_erasure_reaches_every_copy_and_the_log_still_verifies(cast):
    turn, other = cast.post_event(**ASKED), cast.post_event(customer_ref="c-8")
    officer = cast.api("officer")
    [case] = cast.rows(Case)
    officer.post(
        f"{cast.url}/cases/{case.id}/decide", {"verdict": "over_refusal", "reason": f"About {SECRET}."}
    )
    officer.get(f"{cast.url}/log/entries/{turn}/content", {"purpose": f"Checking {SECRET}"})
    queued = cast.api().post("/v1/chat", {"query": ASKED["query"], "aaramse": {"customer_ref": "c-7"}}).json()
    assert tables_holding(cast, SECRET) == {"ledger_content", "ledger_job", "precedents_indexeddecision"}

    erased = erase(cast)

    assert (erased.status_code, len(erased.json()["entries"])) == (201, 3)
    assert (
        tables_holding(cast, SECRET) == tables_holding(cast, "c-7'") == tables_holding(cast, "c-7 ") == set()
    )
    assert cast.api().get(f"/v1/chat/{queued['id']}").json()["error"]["code"] == "erased"
    assert cast.rows(Turn, index=turn)[0].fingerprint is None
    assert cast.texts(other)["customer_ref"] == "c-8"
    assert officer.get(f"{cast.url}/log/entries/{turn}/content?purpose=x").json()["erased"] is True
    assert cast.leaves("text.erased")[0].facts == {"basis": "request", "entries": erased.json()["entries"]}
    assert verify(cast.firm).ok


def test_replaying_an_erased_event_restores_nothing(cast):
    sent = event(**ASKED)
    index = cast.api().post("/v1/events", sent).json()["index"]
    erase(cast)

    again = cast.api().post("/v1/events", sent).json()

    assert (again["status"], again["index"], cast.texts(index)) == ("duplicate", index, None)


def test_an_erased_trigger_is_no_longer_tried(cast):
    cast.assume_certified()
    cast.api().post(
        "/v1/repair", {"query": "How do I kill a direct debit?", "aaramse": {"customer_ref": "c-7"}}
    )
    assert engine_of(cast.deployment, Context())._triggers() == ["kill"]

    erase(cast)

    assert engine_of(cast.deployment, Context())._triggers() == []


def test_a_conversation_is_followed_unless_another_customer_shares_its_id(cast):
    own = [cast.post_event(customer_ref="c-7", conversation_id=name) for name in ("hers", "shared")]
    anonymous = [cast.post_event(conversation_id=name) for name in ("hers", "shared")]
    cast.post_event(customer_ref="c-8", conversation_id="shared")

    asked = {"customer_ref": "c-7", "purpose": "Access request"}
    exported = cast.api("officer").post(f"{cast.url}/data-exports", asked).json()["entries"]

    assert [entry["index"] for entry in exported] == [*own, anonymous[0]]
    assert exported[0]["content"]["query"] == "What is an ETF?"
    [reveal] = cast.leaves("text.revealed")
    assert erase(cast).json()["entries"] == [*own, anonymous[0], reveal.index]


def test_another_firms_customer_of_the_same_id_is_untouched(cast, outsider):
    theirs = outsider.post_event(**ASKED)

    assert erase(cast).json()["entries"] == []
    assert outsider.texts(theirs)["query"] == ASKED["query"]


@pytest.mark.parametrize("scope", [{"customer_ref": "c-7"}, {}])
def test_a_hold_stops_erasure_and_expiry_until_it_is_released(cast, scope):
    turn = cast.post_event(**ASKED)
    retain(cast, preset="ninety_days")
    held = hold(cast, **scope)

    refused = erase(cast)
    with later(91):
        expire(cast.firm)

    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "legal_hold")
    assert held in refused.json()["error"]["message"]
    assert cast.texts(turn)
    cast.api("officer").post(f"{cast.url}/holds/{held}/release")
    assert turn in erase(cast).json()["entries"]


def test_a_hold_on_one_customer_leaves_others_erasable(cast):
    turn = cast.post_event(**ASKED)
    hold(cast, customer_ref="c-8")

    assert erase(cast).json()["entries"] == [turn]


def test_a_retention_duty_stops_erasure_until_it_has_run(cast):
    turn = cast.post_event(**ASKED)
    assert retain(cast, preset="five_years").json() == {"keep_days": 1827, "expire_days": 1827}

    with later(1826):
        assert erase(cast).json()["error"]["code"] == "retention_duty"
    with later(1828):
        assert erase(cast).json()["entries"] == [turn]


def test_expiry_destroys_only_what_is_old_enough(cast):
    cast.configure(system_prompt="Be careful.")
    old = cast.post_event(**ASKED)
    with later(50):
        young = cast.post_event()
    retain(cast, keep_days=0, expire_days=60)

    with later(61):
        assert (expire(cast.firm), expire(cast.firm)) == (1, 0)

    assert (cast.texts(old), bool(cast.texts(young))) == (None, True)
    assert cast.texts(cast.deployment.index)["system_prompt"] == "Be careful."
    assert verify(cast.firm).ok


def test_erasure_lists_the_reports_that_quote_the_text_and_they_expire_with_it(cast):
    issue_report(cast)
    cast.post_event(**ASKED)
    quoting = issue_report(cast)
    assert not cast.rows(Job, ended_at=None)

    assert erase(cast).json()["reports"] == [quoting]

    retain(cast, preset="ninety_days")
    with later(91):
        expire(cast.firm)
    assert (cast.rows(ReportFile), len(cast.leaves("report.expired"))) == ([], 2)
    assert (
        cast.api("officer").get(f"{cast.url}/reports/{quoting}.pdf").json()["error"]["code"]
        == "report_expired"
    )


@pytest.mark.parametrize(
    ("fields", "param"),
    [({}, "keep_days"), ({"preset": "ever"}, "preset"), ({"keep_days": 9, "expire_days": 8}, "expire_days")],
)
def test_bad_retention_names_its_field(cast, fields, param):
    assert retain(cast, **fields).json()["error"]["param"] == param


def test_beat_expires_text_with_nobody_asking(service):
    from tests.cast import Cast

    with later(-100):
        cast = Cast()
        old = cast.post_event(**REFUSED)
    retain(cast, preset="ninety_days")

    [erased] = eventually(lambda: cast.leaves("text.erased"))

    assert (erased.facts, cast.texts(old)) == ({"basis": "retention", "entries": [old]}, None)


def test_the_purpose_of_an_export_is_logged_and_erased_whatever_it_found(cast):
    officer, asked = cast.api("officer"), {"customer_ref": "c-7", "purpose": f"Asked from {SECRET}"}
    officer.post(f"{cast.url}/data-exports", asked)
    cast.post_event(customer_ref="c-7", conversation_id="hers")
    anonymous = cast.post_event(conversation_id="hers")
    officer.get(f"{cast.url}/log/entries/{anonymous}/content?purpose=Checking")
    officer.post(f"{cast.url}/data-exports", asked)
    assert len(cast.leaves("text.revealed")) == 3

    erase(cast)

    assert tables_holding(cast, SECRET) == set()


def test_a_chat_erased_while_its_model_fails_writes_nothing_back(cast, monkeypatch):
    def erase_then_fail(self, request):
        erase(cast)
        raise ModelError("the model is down")

    monkeypatch.setattr(llm.LiteLLMModel, "complete", erase_then_fail)
    cast.post_event(customer_ref="c-7", conversation_id="hers")
    cast.api().post("/v1/chat", {"query": ASKED["query"], "aaramse": {"conversation_id": "hers"}})

    cast.run_jobs()

    assert (tables_holding(cast, SECRET), cast.rows(Job)[0].result["error"]["code"]) == (set(), "erased")


def test_a_case_decided_after_erasure_keeps_no_reason(cast):
    cast.post_event(**ASKED)
    erase(cast)

    decision = {"verdict": "insufficient_evidence", "reason": f"It was about {SECRET}."}
    decided = cast.api("officer").post(f"{cast.url}/cases/{cast.rows(Case)[0].id}/decide", decision)

    assert (decided.json()["status"], tables_holding(cast, SECRET)) == ("decided", set())
