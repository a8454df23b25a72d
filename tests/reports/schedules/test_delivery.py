import email
import email.policy
import hashlib
from datetime import timedelta

import pytest
from django.conf import settings as django_settings

from ledger import clock
from ledger.access import people
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.models import Content
from ledger.outbox import endpoints, sending
from reports.schedules import changes, delivery
from tests.cast import REFUSED, Cast
from tests.receivers import listening, mail_server
from tests.reports.schedules.steps import DESK, add, reports, sent_now, terms
from tests.service import eventually


def body_of(message):
    return message.get_body().get_content()


def page_of(cast, report, role="supervisor"):
    return cast.browser(role).get(f"/firms/{cast.slug}/reports/{report.id}").text


def test_mail_and_webhooks_carry_a_link_and_hashes_but_no_customer_text(cast, quick):
    cast.post_event(**REFUSED, occurred_at=clock.now().isoformat())
    with mail_server() as mailbox, listening() as endpoint:
        webhook, secret = endpoints.add(cast.access("supervisor"), endpoint.url)
        report = sent_now(cast, webhook=str(webhook.id))
        sending.send_now(cast.firm)
    [message], [received] = mailbox.messages, endpoint.received
    assert report.quoted
    assert f"/firms/{cast.slug}/reports/{report.id}" in body_of(message)
    assert report.sha256["pdf"] in body_of(message)
    assert list(message.iter_attachments()) == cast.leaves("report.read") == []
    event = received.verified(secret)
    assert (event["type"], event["data"]["sha256"]) == ("report.issued", report.sha256)
    assert "overdraft" not in body_of(message) + received.body.decode()
    assert {leaf.facts["channel"] for leaf in cast.leaves("report.delivered")} == {"mail", "webhook"}
    for private in (DESK, endpoint.url):
        assert private in page_of(cast, report)
        assert private not in page_of(cast, report, "admin")


@pytest.mark.parametrize("role", ["officer", "supervisor"])
def test_someone_who_has_left_is_sent_no_more(cast, quick, role):
    leaver, stayer = cast.person(role, "leaver"), cast.person("admin")
    people.add_member(stayer.email, cast.firm, "engineer", OPERATOR)
    report = sent_now(cast, attach=True, recipients=[leaver.email.title(), stayer.email, DESK])
    people.set_roles(cast.access("admin"), stayer.id, ["admin"])
    if role == "supervisor":
        people.remove_supervisor(leaver, cast.authority, OPERATOR)
    else:
        people.set_roles(cast.access("admin"), leaver.id, ["engineer"])
    with mail_server() as mailbox:
        sending.send_now(cast.firm)
    assert {message["To"] for message in mailbox.messages} == {stayer.email, DESK}
    assert "lost their role" in page_of(cast, report)


def test_an_attached_pdf_is_logged_as_one_disclosure_before_it_leaves(cast, quick):
    index = cast.post_event(**REFUSED, occurred_at=clock.now().isoformat())
    report = sent_now(cast, attach=True)
    with mail_server() as mailbox:
        mailbox.answer = "451 Later"
        sending.send_now(cast.firm)
        assert cast.leaves("text.revealed")[-1].facts == {"entries": [index], "where": "report_mail"}
        assert "Retrying" in page_of(cast, report)
        mailbox.answer = "250 OK"
        with clock.stopped_at(clock.now() + timedelta(minutes=1)):
            sending.send_now(cast.firm)
    [attached] = mailbox.messages[0].iter_attachments()
    assert hashlib.sha256(attached.get_content()).hexdigest() == report.sha256["pdf"]
    assert len(cast.leaves("report.read")) == 1
    assert [leaf.facts["attempts"] for leaf in cast.leaves("report.delivered")] == [2]


@pytest.mark.parametrize("why", ["since been erased", "too large"])
def test_a_pdf_that_should_not_be_mailed_gives_way_to_the_link(cast, quick, monkeypatch, why):
    index = cast.post_event(**REFUSED, occurred_at=clock.now().isoformat())
    sent_now(cast, attach=True)
    if why == "too large":
        monkeypatch.setattr(delivery, "MAX_ATTACHMENT_BYTES", 10)
    else:
        with firm_scope(cast.firm):
            append(cast.firm, OPERATOR, Draft("text.erased", {"entries": [index], "basis": "request"}))
            Content.objects.filter(index=index).delete()
    with mail_server() as mailbox:
        sending.send_now(cast.firm)
    [message] = mailbox.messages
    assert why in body_of(message)
    assert list(message.iter_attachments()) == cast.leaves("report.read") == []


def test_a_refused_address_is_shown_and_once_mended_gets_the_report_alone(cast, quick):
    report = sent_now(cast, recipients=[DESK, "typo@authority.example"])
    browser, url = cast.browser("supervisor"), f"/firms/{cast.slug}/reports/{report.id}"
    with mail_server() as mailbox:
        mailbox.refusals["typo@authority.example"] = "550 No such user"
        sending.send_now(cast.firm)
        assert "did not accept this recipient" in browser.get(url).text
        for listing in ("reports", "schedules"):
            assert "1 not delivered" in browser.get(f"/firms/{cast.slug}/{listing}").text
        assert browser.post(url, {"do": "deliver"}).status_code == 302
        sending.send_now(cast.firm)
        assert [leaf.facts["attempts"] for leaf in cast.leaves("report.undelivered")] == [1, 2]

        mended = terms(recipients=[DESK, "right@authority.example"])
        changes.change(cast.access("supervisor"), report.schedule, mended)
        assert browser.post(url, {"do": "deliver"}).status_code == 302
        sending.send_now(cast.firm)
    assert [message["To"] for message in mailbox.messages] == [DESK, "right@authority.example"]
    assert browser.post(url, {"do": "deliver"}).status_code == 409
    assert "not delivered" not in browser.get(f"/firms/{cast.slug}/schedules").text


@pytest.mark.parametrize("says", ["schedule has ended", "taken off the schedule"])
def test_a_waiting_message_is_withdrawn_with_its_schedule_or_its_address(cast, quick, says):
    report, access = sent_now(cast), cast.access("supervisor")
    if says == "schedule has ended":
        changes.end(access, report.schedule)
    else:
        changes.change(access, report.schedule, terms(recipients=[]))
    with mail_server() as mailbox:
        sending.send_now(cast.firm)
    assert mailbox.messages == []
    assert says in page_of(cast, report)


def test_without_a_mail_server_mail_goes_to_a_folder_and_the_screens_say_so(cast, quick, settings, tmp_path):
    settings.EMAIL_BACKEND, settings.EMAIL_FILE_PATH = (
        "django.core.mail.backends.filebased.EmailBackend",
        tmp_path,
    )
    report, browser = sent_now(cast), cast.browser("supervisor")
    sending.send_now(cast.firm)
    [written] = tmp_path.iterdir()
    assert str(report.id) in written.read_text()
    assert "Written to the folder" in page_of(cast, report)
    for path in ("schedules", "schedules/new", f"schedules/{report.schedule}"):
        assert "No mail server is set up" in browser.get(f"/firms/{cast.slug}/{path}").text
    with mail_server():
        assert "Written to the folder" in page_of(cast, report)
        assert "No mail server" not in browser.get(f"/firms/{cast.slug}/schedules").text


def test_beat_and_a_worker_issue_and_deliver_a_report_that_is_due(service):
    with clock.stopped_at(clock.now() - timedelta(days=1)):
        cast = Cast()
        add(cast, at="00:00", attach=True)
    eventually(lambda: cast.leaves("report.delivered"), within_s=240)
    report = reports(cast)[0]
    written = [path.read_bytes() for path in (django_settings.DATA_DIR / "mail").iterdir()]
    [raw] = [raw for raw in written if str(report.id).encode() in raw]
    [attached] = email.message_from_bytes(raw, policy=email.policy.default).iter_attachments()
    assert attached.get_content().startswith(b"%PDF-")
    assert hashlib.sha256(attached.get_content()).hexdigest() == report.sha256["pdf"]
    assert report.ends_at - report.starts_at == timedelta(days=1)
