import hashlib
import json

import pytest

from ledger import signer
from ledger.access import people
from ledger.access.authorise import OPERATOR
from ledger.access.models import Role
from reports import drafting
from reports.models import Report
from tests.cast import REFUSED, Cast
from tests.commands import in_process
from tests.service import aaramse, eventually


@pytest.fixture
def no_wait(monkeypatch):
    monkeypatch.setattr(drafting, "RUNNING_WAIT_S", 0)


def test_a_supervisor_requests_a_report_of_whole_local_days_and_downloads_it(database, outsider):
    cast = Cast(time_zone="Europe/London")
    inside = cast.post_event(**REFUSED, occurred_at="2026-04-30T23:00:00Z")
    cast.post_event(**REFUSED, occurred_at="2026-05-31T23:00:00Z")
    api = cast.api("supervisor")
    asked = api.post(f"{cast.url}/reports", {"from": "2026-05-01", "to": "2026-05-31"})
    url = asked["Location"]
    assert (asked.status_code, asked.json()["status"]) == (202, "pending")
    assert api.get(f"{url}.pdf").json()["error"]["code"] == "report_pending"

    signer.sign(cast.firm)
    cast.run_jobs()
    assert api.get(url).json()["status"] == "issued"
    [listed] = api.get(f"{cast.url}/reports").json()["results"]
    assert listed.items() <= api.get(url).json().items()
    assert [turn["index"] for turn in api.get(f"{url}.json").json()["escalations"]] == [inside]
    assert "1 May 2026 to 31 May 2026" in api.get(f"{url}.md").text
    pdf = api.get(f"{url}.pdf")
    assert (pdf["Content-Type"], pdf.content[:5]) == ("application/pdf", b"%PDF-")
    assert pdf["Content-Disposition"].endswith('.pdf"')

    for suffix in ("", ".pdf"):
        assert cast.api("engineer").get(url + suffix).status_code == 403
        assert cast.api().get(url + suffix).status_code == 403
        for firm in (cast.url, outsider.url):
            assert (
                outsider.api("admin").get(f"{firm}/reports/{asked.json()['id']}{suffix}").status_code == 404
            )


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({"from": "May"}, "from"),
        ({"to": "2026-02-30"}, "to"),
        ({"from": 5}, "from"),
        ({"zone": "Mars/Olympus"}, "zone"),
        ({"from": "2026-05-02", "to": "2026-05-01"}, "to"),
        ([], None),
    ],
)
def test_a_bad_period_is_refused_by_name_and_leaves_nothing(cast, body, param):
    response = cast.api("officer").post(f"{cast.url}/reports", body)
    assert (response.status_code, response.json()["error"]["param"]) == (400, param)
    assert cast.rows(Report) == cast.leaves("report.requested") == []


def test_the_running_report_is_logged_but_not_stored_and_says_when_it_is_unsigned(cast, no_wait):
    index, api = cast.post_event(**REFUSED), cast.api("officer")
    assert [turn["index"] for turn in api.get("/v1/report").json()["escalations"]] == [index]
    assert "The chain is not yet signed" in api.get("/v1/report.md").text
    assert [leaf.facts["entries"] for leaf in cast.leaves("text.revealed")] == [[index]] * 2
    assert cast.rows(Report) == cast.leaves("report.issued") == []


@pytest.mark.parametrize("role", ["assistant", "engineer", "supervisor"])
def test_the_running_report_is_only_for_members_who_may_read_text(cast, role):
    assert cast.api(role).get("/v1/report").status_code == 403


def test_a_member_of_several_firms_names_one(cast, outsider, no_wait):
    api = cast.api("officer")
    assert api.get(f"/v1/report?firm={outsider.slug}").status_code == 404
    people.add_member(cast.person("officer").email, outsider.firm, Role.OFFICER, OPERATOR)
    unnamed = api.get("/v1/report")
    assert (unnamed.status_code, unnamed.json()["error"]["param"]) == (400, "firm")
    assert api.get(f"/v1/report?firm={outsider.slug}").json()["firm"]["slug"] == outsider.slug


def test_the_command_signs_for_itself_and_writes_the_issued_bytes(cast, tmp_path):
    cast.post_event(**REFUSED)
    period = "--to", "2026-05-01", "--zone", "America/Chicago"
    done = aaramse("report", cast.slug, *period, "--format", "json", "-o", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    written, [issued] = (tmp_path / "out").read_bytes(), cast.leaves("report.issued")
    assert hashlib.sha256(written).hexdigest() == issued.facts["sha256"]["json"]
    assert (issued.facts["zone"], issued.facts["to"][:16]) == ("America/Chicago", "2026-05-02T05:00")
    assert json.loads(written)["figures"]["volume"]["escalated"] == 1


@pytest.mark.parametrize(
    ("name", "more", "cause"), [("no/r.pdf", [], "Cannot write"), ("r.pdf", ["--from", "May"], "--from")]
)
def test_the_command_refuses_bad_input_before_it_issues_anything(cast, tmp_path, name, more, cause):
    done = in_process("report", cast.slug, "-o", tmp_path / name, *more)
    [line] = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True)
    assert cast.rows(Report) == list(tmp_path.iterdir()) == []


def test_the_running_service_issues_a_report_and_gives_the_running_one(cast, service):
    cast.post_event(**REFUSED)
    with service.client(cast.token("officer")) as client:
        url = client.post(f"{cast.url}/reports").headers["Location"]
        eventually(lambda: client.get(url).json()["status"] != "pending")
        assert client.get(f"{url}.pdf").content.startswith(b"%PDF-")
        assert client.get("/v1/report").json()["integrity"]["ok"]
