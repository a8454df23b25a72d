import base64
import hashlib
import io
import json
from datetime import datetime, time, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pypdf import PdfReader

from ledger import clock, signer
from ledger.access.scope import firm_scope
from ledger.erasure.retention import expire
from ledger.outbox import endpoints
from ledger.outbox.sending import send_now
from ledger.proofs import seals
from ledger.verification import verify
from supervisors.models import Case
from supervisors.notices import approving, catalogues, letters
from supervisors.notices.models import Letter, Link
from tests.cast import Cast
from tests.receivers import listening
from tests.supervisors.declines import approved, asked, record, source, waiting


@pytest.fixture
def endpoint(cast):
    with listening() as far_end:
        far_end.secret = endpoints.add(cast.access("engineer"), far_end.url, ["case.notice"])[1]
        yield far_end


def post(cast, **changes):
    return cast.api().post(f"{cast.url}/decision-records", record(**changes))


def step(cast, case_id, name, **body):
    return cast.api("officer").post(f"{cast.url}/cases/{case_id}/notice/{name}", body)


def read(cast, case_id, part=""):
    return cast.api("officer").get(f"{cast.url}/cases/{case_id}/notice{part}").json()


def code(response):
    return response.status_code, response.json()["error"]["code"]


def facts(cast, kind, *names):
    return [tuple(leaf.facts[name] for name in names) for leaf in cast.leaves(kind)]


def due(cast, case):
    return cast.rows(Case, id=case.id)[0].due_at


def faults(cast):
    signer.sign(cast.firm)
    return [finding.detail for finding in verify(cast.firm).findings]


def alter(cast, index, old, new):
    texts = {name: text.replace(old, new) for name, text in cast.texts(index).items()}
    assert texts != cast.texts(index)
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_content SET body = %s WHERE index = %s", [seals.pack(texts), index])


def test_a_question_becomes_a_delivered_notice_and_the_case_is_answered(cast, endpoint):
    case = waiting(cast)
    offered = read(cast, case.id, "/variants")
    chosen = offered["variants"][1]["notice"]
    notice = step(cast, case.id, "approve", notice=chosen, basis=offered["basis"]).json()
    assert step(cast, case.id, "send").json()["status"] == "sending"
    assert code(step(cast, case.id, "send")) == (409, "already_sending")
    send_now(cast.firm)

    [message] = endpoint.received
    data = message.verified(endpoint.secret)["data"]
    pdf = base64.b64decode(data["pdf"])
    assert (data["text"], data["customer_ref"], data["application"]) == (
        chosen["text"],
        "customer-7",
        "APP-1001",
    )
    assert facts(cast, "notice.approved", "pdf") == [(hashlib.sha256(pdf).hexdigest(),)]
    [sheet] = PdfReader(io.BytesIO(pdf)).pages
    printed = "".join(sheet.extract_text().split())
    assert printed == "".join(f"{chosen['text']} Fictional: this creditor and applicant are made up.".split())
    assert cast.api("officer").get(f"{cast.url}/notices/{notice['id']}.pdf").content == pdf
    assert facts(cast, "notice.checked", "stage", "passed") == [("approval", True), ("sending", True)]
    assert facts(cast, "notice.delivered", "notice", "channel") == [(notice["id"], "webhook")]
    assert read(cast, case.id)["status"] == "delivered"
    assert (
        cast.api("officer").get(f"{cast.url}/cases/{case.id}/replies").json()["results"][0]["status"]
        == "answered"
    )
    assert code(step(cast, case.id, "approve", notice=chosen)) == (409, "already_delivered")
    assert faults(cast) == []
    for private in ("Applicant", "APP-1001", "customer-7", "46.50", "debt_to_income"):
        assert private not in repr([leaf.facts for leaf in cast.leaves()])


def test_a_record_is_idempotent_and_keeps_every_digit(cast):
    body = (
        json.dumps(record())
        .replace('"46.50"', "46.50")
        .replace('"0.82"', "0.1000000000000000000000000000001")
    )
    first, again = (cast.api().post(f"{cast.url}/decision-records", body) for _ in range(2))

    assert [(r.status_code, r.json()["status"]) for r in (first, again)] == [
        (201, "recorded"),
        (200, "duplicate"),
    ]
    kept = json.loads(cast.texts(first.json()["index"])["record"])
    assert kept["fields"]["debt_to_income"] == "46.50"
    assert kept["contributions"]["debt_to_income"] == "0.1000000000000000000000000000001"
    assert (post(cast).json()["revision"], len(cast.leaves("notice.record"))) == (2, 2)
    assert code(post(cast, customer_ref="another")) == (409, "other_customer")
    huge = body.replace("46.50", "1e99999999999999999999")
    assert code(cast.api().post(f"{cast.url}/decision-records", huge)) == (400, "invalid_json")


@pytest.mark.parametrize("record_first", [True, False])
def test_the_clock_becomes_the_deadline_whichever_came_first(database, record_first):
    cast = Cast(time_zone="America/Chicago")
    if record_first:
        post(cast)
    case, stranger = asked(cast), asked(cast, customer_ref="another")
    post(cast)

    last_day = datetime.fromisoformat(record()["completed_on"]) + timedelta(days=30)
    assert due(cast, case) == datetime.combine(last_day, time(23, 59, 59), cast.firm.zone)
    assert [link.case_id for link in cast.rows(Link)] == [case.id]
    assert read(cast, stranger.id)["status"] == "no_record"
    assert faults(cast) == []


def test_a_report_follows_the_clock_when_a_revision_moves_it(cast):
    def overdue():
        signer.sign(cast.firm)
        return cast.api("officer").get("/v1/report").json()["figures"]["cases"]["overdue"]

    case = waiting(cast)
    assert overdue() == 0
    post(cast, completed_on="2020-01-01")
    assert due(cast, case).date().isoformat() == "2020-01-31"
    assert overdue() == 1


def test_a_vulnerable_customer_keeps_the_sooner_deadline(cast):
    case = asked(cast, vulnerable=True)
    post(cast)
    assert (due(cast, case), read(cast, case.id)["status"]) == (case.due_at, "waiting")


def dated(days_ago):
    day = (clock.now() - timedelta(days=days_ago)).date().isoformat()
    return {"completed_on": day, "decided_on": day}


def test_a_corrected_date_gives_a_vulnerable_customer_their_own_deadline_back(cast):
    case = asked(cast, vulnerable=True)
    post(cast, completed_on="2020-01-01")
    assert due(cast, case).year == 2020
    post(cast)
    assert (due(cast, case), faults(cast)) == (case.due_at, [])


def test_a_case_does_not_keep_the_clock_of_a_record_that_it_has_left(cast):
    step(cast, approved(cast).case_id, "send", channel="elsewhere")
    case = asked(cast, customer_ref=None)
    post(cast, id="APP-2")
    step(cast, case.id, "link", application="APP-2")
    assert due(cast, case) > case.due_at
    step(cast, case.id, "link", application="APP-1001")
    assert due(cast, case) == case.due_at


def test_a_date_in_the_future_cannot_put_off_the_deadline(cast):
    refused = post(cast, **dated(-3))
    assert (refused.status_code, refused.json()["error"]["param"]) == (400, "decided_on")
    assert post(cast, **dated(0)).status_code == 201


def test_a_later_application_takes_the_case_unless_an_officer_has_settled_it(cast):
    with_notice = approved(cast, **dated(400)).case_id
    case, chosen = asked(cast), asked(cast)
    step(cast, chosen.id, "link", application="APP-1001")

    later = post(cast, id="APP-2").json()
    assert later["cases"] == [str(case.id)]
    assert due(cast, case) == datetime.fromisoformat(later["due_at"])
    assert post(cast, id="APP-0", **dated(800)).json()["cases"] == []
    assert (read(cast, with_notice)["status"], faults(cast)) == ("approved", [])


def test_a_question_is_not_about_a_decision_that_came_after_it(cast):
    case = asked(cast)
    with clock.stopped_at(clock.now() + timedelta(days=20)):
        assert post(cast).json()["cases"] == []
    assert due(cast, case) == case.due_at


def test_an_officer_links_a_record_but_never_another_customers(cast, outsider):
    post(cast), post(cast, id="APP-2", decision="approved"), post(outsider, id="THEIRS")
    nameless, stranger = asked(cast, customer_ref=None), asked(cast, customer_ref="another")

    assert code(step(cast, stranger.id, "link", application="APP-1001")) == (409, "other_customer")
    assert code(step(cast, nameless.id, "link", application="APP-2")) == (409, "not_declined")
    assert step(cast, nameless.id, "link", application="THEIRS").status_code == 400
    assert step(cast, nameless.id, "link", application="APP-1001").json()["status"] == "waiting"


def test_a_tampered_notice_is_not_approved_and_its_verdict_is_kept(cast):
    case = waiting(cast)
    notice = read(cast, case.id, "/variants")["variants"][0]["notice"]
    refused = step(cast, case.id, "approve", notice=json.loads(json.dumps(notice).replace("46.50", "64.50")))

    assert code(refused) == (409, "checks_failed")
    assert "Every number is the applicant's own" in refused.json()["error"]["message"]
    assert facts(cast, "notice.checked", "passed", "failed") == [(False, ["specific", "numbers", "wording"])]
    assert code(step(cast, case.id, "approve", notice={"text": 1})) == (409, "checks_failed")
    assert (cast.leaves("notice.approved"), code(step(cast, case.id, "send"))) == ([], (409, "not_approved"))


def test_a_prohibited_basis_gets_no_notice(cast):
    case = waiting(
        cast, fields={"age": 19, "debt_to_income": 50}, contributions={"age": 2, "debt_to_income": 1}
    )

    assert read(cast, case.id, "/variants")["error"]["code"] == "prohibited_basis"
    assert code(step(cast, case.id, "approve", notice={})) == (409, "prohibited_basis")
    html = cast.browser("officer").get(f"/firms/{cast.slug}/cases/{case.id}").text
    assert "is a prohibited basis" in html
    assert "Approve notice" not in html


@pytest.mark.parametrize("cause", ["catalogue", "record", "link", "officer"])
def test_a_change_voids_an_approval_even_in_the_outbox(cast, endpoint, cause):
    notice = approved(cast)
    step(cast, notice.case_id, "send")
    post(cast, id="APP-2")
    {
        "catalogue": lambda: cast.api("admin").post(f"{cast.url}/notice-catalogue", source("2")),
        "record": lambda: post(cast, score="0.5"),
        "link": lambda: step(cast, notice.case_id, "link", application="APP-2"),
        "officer": lambda: step(cast, notice.case_id, "withdraw"),
    }[cause]()
    send_now(cast.firm)

    assert (endpoint.received, facts(cast, "notice.voided", "cause")) == ([], [(cause,)])
    assert read(cast, notice.case_id)["status"] == "voided"
    assert code(step(cast, notice.case_id, "send", channel="elsewhere")) == (409, "not_approved")
    assert code(cast.api("officer").get(f"{cast.url}/notices/{notice.id}.pdf")) == (409, "voided")
    assert faults(cast) == []


def test_the_pdf_is_set_outside_the_lock_and_a_change_meanwhile_stops_the_approval(cast, monkeypatch):
    case, render = waiting(cast), letters.render

    def meanwhile(text, **options):
        assert not connection.in_atomic_block
        post(cast, score="0.5")
        return render(text, **options)

    monkeypatch.setattr(letters, "render", meanwhile)
    notice = approving.drafts(cast.access("officer"), case)[1][0]
    assert code(step(cast, case.id, "approve", notice=notice)) == (409, "basis_changed")


@pytest.mark.parametrize("queued", [False, True])
def test_a_notice_altered_after_approval_does_not_go_out(cast, endpoint, queued):
    notice = approved(cast)
    if queued:
        step(cast, notice.case_id, "send")
    alter(cast, notice.index, "race, color, ", "")
    assert code(cast.api("officer").get(f"{cast.url}/notices/{notice.id}.txt")) == (409, "checks_failed")
    if not queued:
        assert code(step(cast, notice.case_id, "send")) == (409, "checks_failed")
    send_now(cast.firm)

    assert endpoint.received == []
    assert facts(cast, "notice.checked", "stage", "failed")[-1] == ("sending", ["frame"])
    assert facts(cast, "notice.voided", "cause") == [("checks",)]


def test_an_altered_record_or_pdf_is_caught(cast):
    notice = approved(cast)
    with firm_scope(cast.firm):
        Letter.objects.update(pdf=b"%PDF-other")
    assert code(step(cast, notice.case_id, "send", channel="elsewhere")) == (409, "damaged")
    assert faults(cast) == ["The notice's row differs from the log in: pdf."]
    alter(cast, notice.record_index, "46.50", "64.50")
    assert read(cast, notice.case_id, "/variants")["error"]["code"] == "damaged"


def test_a_failed_notice_can_be_sent_by_other_means_and_corrected_later(cast, endpoint):
    notice, endpoint.status = approved(cast), 410
    step(cast, notice.case_id, "send")
    send_now(cast.firm)
    assert read(cast, notice.case_id)["status"] == "failed"
    assert code(step(cast, notice.case_id, "send")) == (409, "no_endpoint")
    assert step(cast, notice.case_id, "send", channel="elsewhere").json()["status"] == "delivered"

    catalogues.save(cast.access("admin"), source("2"))
    assert (read(cast, notice.case_id)["status"], cast.leaves("notice.voided")) == ("delivered", [])
    again = asked(cast)
    assert again.due_at - again.opened_at == timedelta(hours=24)
    post(cast, score="0.5")
    assert read(cast, notice.case_id)["status"] == "waiting"
    assert (
        "may need a corrected one"
        in cast.browser("officer").get(f"/firms/{cast.slug}/cases/{notice.case_id}").text
    )


def test_linking_back_to_a_record_shows_the_notice_that_it_had(cast):
    first = approved(cast)
    case_id, officer = first.case_id, cast.access("officer")
    step(cast, case_id, "send", channel="elsewhere")
    post(cast, id="APP-2")
    assert step(cast, case_id, "link", application="APP-2").json()["status"] == "waiting"
    approving.approve(officer, case_id, approving.drafts(officer, first.case)[1][0])

    assert step(cast, case_id, "link", application="APP-1001").json()["status"] == "delivered"
    assert (
        cast.browser("officer").get(f"/firms/{cast.slug}/cases/{case_id}").context["notices"]["notice"]
        == first
    )


def test_erasure_reaches_the_record_the_notice_and_its_pdf(cast, endpoint):
    notice = approved(cast)
    step(cast, notice.case_id, "send")
    erasure = {"customer_ref": "customer-7", "reason": "They asked."}
    assert cast.api("officer").post(f"{cast.url}/erasures", erasure).status_code == 201
    send_now(cast.firm)

    assert post(cast).json()["status"] == "duplicate"
    assert (endpoint.received, cast.rows(Letter)) == ([], [])
    assert "Applicant" not in repr([cast.texts(leaf.index) for leaf in cast.leaves()])
    assert "has been erased" in cast.browser("officer").get(f"/firms/{cast.slug}/cases/{notice.case_id}").text
    assert faults(cast) == []


def test_the_catalogue_outlives_the_retention_period(cast):
    case = waiting(cast)
    cast.api("admin").post(f"{cast.url}/retention", {"keep_days": 0, "expire_days": 30})
    with clock.stopped_at(clock.now() + timedelta(days=31)):
        expire(cast.firm)
    assert read(cast, case.id, "/variants")["error"]["code"] == "erased"
    assert cast.api("officer").get(f"{cast.url}/notice-catalogue").json()["catalogue"]["fictional"] is True


def test_a_supervisor_reads_a_notice_only_with_a_purpose(cast):
    notice, browser = approved(cast), cast.browser("supervisor")
    page, file = f"/firms/{cast.slug}/cases/{notice.case_id}", f"{cast.url}/notices/{notice.id}.txt"

    assert "Example Applicant" not in browser.get(page).text
    assert cast.api("supervisor").get(file).status_code == 400
    assert "46.50%" in browser.post(page, {"do": "reveal", "purpose": "A review"}).text
    assert {notice.index, notice.record_index} <= set(cast.leaves("text.revealed")[-1].facts["entries"])
    assert "46.50%" in cast.api("supervisor").get(f"{file}?purpose=Review").text
    assert cast.leaves("text.revealed")[-1].facts == {"entries": [notice.index], "where": "notice"}


def test_another_officers_claim_keeps_one_out(cast):
    case = waiting(cast)
    cast.api("admin").post(f"{cast.url}/cases/{case.id}/claim")
    assert code(step(cast, case.id, "approve", notice={})) == (409, "already_claimed")


def test_the_catalogue_is_kept_on_screen_and_nothing_typed_is_lost(cast):
    browser, page = cast.browser("officer"), f"/firms/{cast.slug}/notice-catalogue"
    file = SimpleUploadedFile("wordings.yaml", source("1").encode("utf-16"))
    assert "Version 1 is in force" in browser.post(page, {"do": "upload", "file": file}, follow=True).text

    edited = source("1").replace("too short", "too brief")
    for text, after, status, says in [
        (edited, "", 409, "There is already a version 1."),
        (edited.replace("{value} a year", "little"), "", 400, "must hold {value} once"),
        (edited.replace("version: 1", "version: 2"), 0, 409, "while you were editing"),
    ]:
        refused = browser.post(page, {"do": "save", "source": text, "after": after})
        assert (refused.status_code, says in refused.text, "too brief" in refused.text) == (
            status,
            True,
            True,
        )
    assert cast.api("admin").post(f"{cast.url}/notice-catalogue", source("1")).status_code == 200
    assert len(cast.leaves("notice.catalogue")) == 1


def test_the_list_counts_cases_in_a_fixed_number_of_queries(cast):
    browser, counts = cast.browser("officer"), []
    asked(cast, customer_ref="nobody")
    for number in range(3):
        waiting(cast, id=f"APP-{number}", customer_ref=f"customer-{number}")
        with CaptureQueriesContext(connection) as queries:
            page = browser.get(f"/firms/{cast.slug}/notices")
        counts.append(len(queries))

    assert counts[1] == counts[2]
    assert [count for _, _, count in page.context["lists"]] == [3, 0, 1, 0]
    assert len(page.context["cases"]) == 3


def test_the_page_opens_on_the_first_list_that_has_a_case(cast):
    asked(cast, customer_ref="nobody")
    page = cast.browser("officer").get(f"/firms/{cast.slug}/notices")

    assert (page.context["status"], len(page.context["cases"])) == ("no_record", 1)
