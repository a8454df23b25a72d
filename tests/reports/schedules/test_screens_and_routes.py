import io
import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from pypdf import PdfReader

from ledger import clock, signer
from ledger.access import credentials, firms, people
from ledger.access.authorise import OPERATOR
from ledger.models import Checkpoint
from ledger.outbox import endpoints, sending
from reports import drafting, issuing, versions
from reports.models import Report
from reports.schedules.models import Schedule
from tests.cast import REFUSED, Api, Cast
from tests.receivers import listening, mail_server
from tests.reports.schedules.steps import DESK, add, reports, sent_now, utc, work

STATEMENT = "We matched the counts to the assistant's own logs.\n<b>£5 年金</b>"


def issued(cast, role="officer", start="2026-05-01", end="2026-06-01"):
    report = issuing.request_report(cast.access(role), start and utc(start), end and utc(end))
    work(cast)
    return cast.rows(Report, id=report.id)[0]


@pytest.mark.parametrize(
    ("period", "start", "end"),
    [
        ("daily", "2026-03-31T05", "2026-04-01T05"),
        ("weekly", "2026-03-23T05", "2026-03-30T05"),
        ("monthly", "2026-03-01T06", "2026-04-01T05"),
        ("quarterly", "2026-01-01T06", "2026-04-01T05"),
        ("month_so_far", "2026-04-01T05", "2026-04-02T03"),
    ],
)
def test_a_preset_is_taken_in_the_chosen_zone(cast, period, start, end):
    form = {"do": "make", "period": period, "zone": "America/Chicago", "from": "2020-01-01"}
    with clock.stopped_at(utc("2026-04-02T03")):
        cast.browser("officer").post(f"/firms/{cast.slug}/reports", form)
    [report] = reports(cast)
    assert (report.starts_at, report.ends_at, report.zone) == (utc(start), utc(end), "America/Chicago")


def test_a_preview_says_that_it_is_not_issued_and_is_not_kept(cast, monkeypatch):
    monkeypatch.setattr(drafting, "RUNNING_WAIT_S", 0)
    response = cast.browser("officer").post(
        f"/firms/{cast.slug}/reports", {"do": "preview", "period": "whole"}
    )
    assert "preview-not-issued.pdf" in response["Content-Disposition"]
    assert "not issued" in PdfReader(io.BytesIO(response.content)).pages[0].extract_text().lower()
    assert reports(cast) == cast.leaves("report.issued") == []


def test_late_turns_are_named_and_a_new_version_counts_them_and_is_delivered(cast, quick):
    first = sent_now(cast)
    late = cast.post_event(**REFUSED, occurred_at=first.starts_at.isoformat())
    for outside in (first.starts_at - timedelta(microseconds=1), first.ends_at):
        cast.post_event(occurred_at=outside.isoformat())
    browser, api = cast.browser("supervisor"), cast.api("supervisor")
    url = f"/firms/{cast.slug}/reports/{first.id}"
    html = browser.get(url).text
    for part in (
        "1 turn of this period arrived after",
        f"/log/{late}",
        first.sha256["pdf"],
        first.checkpoint,
    ):
        assert part in html
    assert browser.get(f"{url}/checkpoint").text == cast.rows(Checkpoint, size=first.size)[0].note
    assert "1 late turn" in browser.get(f"/firms/{cast.slug}/reports").text

    assert [browser.post(url, {"do": "supersede"}).status_code for _ in range(2)] == [302, 409]
    work(cast)
    second = reports(cast)[-1]
    shown, content = (api.get(f"{cast.url}/reports/{second.id}{end}") for end in ("", ".json"))
    assert (shown.json()["late_turns"], shown.json()["versions"]) == (0, [str(first.id), str(second.id)])
    content = json.loads(content.content)
    assert (content["supersedes"], [turn["index"] for turn in content["escalations"]]) == (
        str(first.id),
        [late],
    )
    assert cast.leaves("report.requested")[-1].facts["supersedes"] == str(first.id)
    assert "A later version supersedes this report" in browser.get(url).text
    assert "late turn" not in browser.get(f"/firms/{cast.slug}/reports").text
    with mail_server() as mailbox:
        sending.send_now(cast.firm)
    assert f"It supersedes report {first.id}" in mailbox.messages[-1].get_content()


def test_what_happens_after_a_report_on_the_whole_log_is_not_late(cast, quick):
    report = issued(cast, start=None, end=None)
    cast.post_event(occurred_at=clock.now().isoformat())
    cast.post_event(occurred_at="2020-01-01T00:00:00Z")
    assert cast.api("officer").get(f"{cast.url}/reports/{report.id}").json()["late_turns"] == 1


def test_a_remembered_count_of_late_turns_carries_on_from_where_it_stopped(cast, quick, monkeypatch):
    monkeypatch.setattr(versions, "REMEMBER_AFTER", 1)
    url, api = f"{cast.url}/reports/{issued(cast).id}", cast.api("officer")
    for late in (1, 2):
        index = cast.post_event()
        assert [api.get(url).json()["late_turns"] for _ in range(2)] == [late, late]
        assert [(row.late, row.late_counted_to) for row in reports(cast)] == [(late, index + 1)]


def test_the_firm_attests_a_supervisors_report_and_may_correct_itself(cast, quick):
    report, browser = issued(cast, "supervisor"), cast.browser("officer")
    url, route = f"/firms/{cast.slug}/reports/{report.id}", f"{cast.url}/reports/{report.id}"
    too_long = browser.post(url, {"do": "attest", "statement": "word " * 801})
    assert (too_long.status_code, "word " * 801 in too_long.text) == (400, True)
    for _ in range(2):
        browser.post(url, {"do": "attest", "statement": STATEMENT, "qualified": "no"})
    corrected = cast.api("admin").post(
        f"{route}/attest", {"statement": "But for one day.", "qualified": True}
    )

    plain, qualified = cast.leaves("report.attested")
    period = {"from": "2026-05-01T00:00:00.000000Z", "to": "2026-06-01T00:00:00.000000Z"}
    assert plain.facts == {"report": str(report.id), **period, "qualified": False}
    assert (plain.actor, cast.texts(plain.index)) == (cast.person("officer").actor, {"statement": STATEMENT})
    assert (corrected.json()["index"], qualified.facts["qualified"]) == (qualified.index, True)
    assert cast.api("supervisor").get(route).json()["attestations"][0] == corrected.json()
    html = cast.browser("supervisor").get(url).text
    assert "Attested, qualified" in html
    assert "&lt;b&gt;£5 年金" in html

    issuing.supersede(cast.access("supervisor"), report.id)
    overtaken = browser.post(url, {"do": "attest", "statement": "Typed meanwhile."})
    assert (overtaken.status_code, "Typed meanwhile." in overtaken.text) == (409, True)


def test_a_report_on_a_broken_log_can_only_be_attested_with_a_qualification(cast, quick):
    index = cast.post_event()
    signer.sign(cast.firm)
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_entry SET leaf = 'junk' WHERE index = %s", [index])
    route, api = f"{cast.url}/reports/{issued(cast).id}/attest", cast.api("officer")
    assert api.post(route, {"statement": "All is well."}).json()["error"]["param"] == "qualified"
    assert api.post(route, {"statement": "One entry is damaged.", "qualified": True}).status_code == 201


def test_the_firm_sees_every_side_and_an_authority_sees_no_other(cast, quick):
    own, theirs = issued(cast), sent_now(cast)
    authority = firms.add_authority(f"other-{cast.slug}", "Other Authority")
    firms.add_grant(authority, cast.firm, OPERATOR)
    person = people.add_supervisor(f"other@{cast.slug}.example", authority, OPERATOR)
    other, admin, browser = Api(credentials.issue_token(person)), cast.api("admin"), Client()
    browser.force_login(person)

    def ids(api, path):
        return [row["id"] for row in api.get(f"{cast.url}/{path}").json()["results"]]

    assert ids(admin, "reports") == ids(cast.api("supervisor"), "reports") == [str(own.id), str(theirs.id)]
    assert ids(admin, f"reports?schedule={theirs.schedule}") == [str(theirs.id)]
    assert (ids(other, "reports"), ids(other, "schedules")) == ([str(own.id)], [])
    for path in (f"reports/{theirs.id}", f"reports/{theirs.id}.pdf", f"schedules/{theirs.schedule}"):
        assert other.get(f"{cast.url}/{path}").status_code == 404
        assert browser.get(f"/firms/{cast.slug}/{path}").status_code == 404
        for response in (
            admin.get(f"{cast.url}/{path}"),
            cast.browser("admin").get(f"/firms/{cast.slug}/{path}"),
        ):
            assert (response.status_code, DESK.encode() in response.content) == (200, False)
    for path in (f"reports/{theirs.id}/supersede", f"schedules/{theirs.schedule}/pause"):
        assert admin.post(f"{cast.url}/{path}").status_code == 403
    assert (
        cast.browser("admin").get(f"/firms/{cast.slug}/schedules/{theirs.schedule}/edit").status_code == 403
    )


def test_a_schedule_is_added_changed_paused_and_ended_over_rest(database):
    with clock.stopped_at(utc("2026-10-20")):
        cast = Cast(time_zone="Europe/London")
        api = cast.api("supervisor")
        added = api.post(f"{cast.url}/schedules", {"cadence": "weekly", "recipients": [DESK, DESK]})
        url = added["Location"]
        assert [run["due_at"][:16] for run in added.json()["next_runs"]] == [
            "2026-10-26T08:00",
            "2026-11-02T08:00",
            "2026-11-09T08:00",
        ]
        changed = api.post(url, {"cadence": "cron", "cron": "0  9 * * 1-5"}).json()
        assert (changed["recipients"], changed["next_runs"][0]["to"][:16]) == ([DESK], "2026-10-20T08:00")
        assert "At 09:00 on Monday through Friday" in cast.browser("supervisor").get(url[3:]).text
        steps = [api.post(f"{url}/{step}").json()["status"] for step in ("pause", "resume", "end")]
        assert (steps, api.post(f"{url}/resume").status_code) == (["paused", "active", "ended"], 409)
    assert cast.leaves("schedule.set")[1].facts == {
        "schedule": changed["id"],
        "authority": cast.authority.slug,
        "cadence": "cron",
        "cron": "0 9 * * 1-5",
        "zone": "Europe/London",
        "attach": False,
        "recipients": 1,
        "webhook": None,
        "paused": False,
    }


def test_bad_terms_are_refused_by_name_and_leave_nothing(cast):
    api = cast.api("supervisor")
    with listening() as endpoint:
        firms_own = endpoints.add(cast.access("engineer"), endpoint.url)[0]
    bad = {
        "cadence": [None, "hourly", 1],
        "zone": ["BST", "\x00", "\ud83d"],
        "at": ["24:00", "8", 800],
        "recipients": [DESK, [None], ["nobody"], [f"{DESK}\nBcc: x@y.example"], ["a\x00@b.example"]],
        "attach": ["yes"],
        "webhook": ["x", str(firms_own.id)],
        "timezone": ["UTC"],
    }
    bad["recipients"].append([f"{n}@b.example" for n in range(21)])
    for name, values in bad.items():
        for value in values:
            response = api.post(f"{cast.url}/schedules", {"cadence": "daily", name: value})
            assert (response.status_code, response.json()["error"]["param"]) == (400, name), value
    assert cast.rows(Schedule) == cast.leaves("schedule.set") == []


def test_the_form_keeps_what_was_typed_and_then_adds_the_schedule(cast):
    browser, url = cast.browser("officer"), f"/firms/{cast.slug}/schedules/new"
    form = {"do": "save", "cadence": "cron", "cron": "0 25 * * *", "zone": "Asia/Tokyo", "attach": "yes"}
    form["recipients"] = "a@firm.example, b@firm.example\r\n"
    refused = browser.post(url, form)
    assert refused.status_code == 400
    for part in (
        "bad hour",
        'value="0 25 * * *"',
        'value="Asia/Tokyo" auto',
        "a@firm.example, b@",
        " checked",
    ):
        assert part in refused.text
    assert browser.post(url, form | {"cron": "0 9 1 * *"}, follow=True).text.count("09:00 JST</time>") == 3
    [schedule] = cast.rows(Schedule)
    assert (schedule.recipients, schedule.attach) == (["a@firm.example", "b@firm.example"], True)


def test_the_lists_ask_no_more_queries_for_more_rows(cast, quick):
    browser = cast.browser("supervisor")

    def queries():
        sent_now(cast)
        with CaptureQueriesContext(connection) as captured:
            for path in ("reports", "schedules"):
                assert browser.get(f"/firms/{cast.slug}/{path}").status_code == 200
        return len(captured)

    few = queries()
    add(cast, "officer"), sent_now(cast, "officer")
    assert queries() == few
