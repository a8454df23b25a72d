"""A release's database and signer, restored and then upgraded by today's code."""

import gzip
import json
from contextlib import contextmanager
from datetime import datetime, timedelta

import pytest
import standardwebhooks
from django.db import connection
from django.test import Client, override_settings

from ledger import clock, jobs, signer
from ledger.access import firms, people
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from ledger.export import export
from ledger.models import Job
from ledger.outbox.models import Webhook
from ledger.outbox.signing import signed_headers
from ledger.verification import verify
from ledger.verifier.command import run
from supervisors.notices import checking
from supervisors.notices.models import Notice
from tests.cast import REFUSED, Api, event
from tests.compatibility import dumps
from tests.compatibility.answers import answers, fingerprints, missing
from tests.service import aaramse, scratch_folder
from tests.supervisors.signing_in import code, give_code, is_signed_in, sign_in


@contextmanager
def connected_to(cluster):
    options = connection.settings_dict["OPTIONS"]

    def move(host):
        connection.close()
        connection.close_pool()
        options["host"] = host

    own = options["host"]
    move(str(cluster.socket_folder))
    try:
        yield
    finally:
        move(own)


@pytest.fixture(scope="module")
def upgraded(database, release, known):
    """As an operator upgrades: the first command migrates. Gives the API's answers from before any test wrote."""
    with scratch_folder() as data_dir, dumps.restored(release, data_dir) as cluster:
        listed = aaramse("firm", "list", data_dir=data_dir, AARAMSE_SECRET_KEY=known["secret_key"])
        assert listed.returncode == 0, listed.stderr
        own = override_settings(SECRET_KEY=known["secret_key"], SIGNER_DIR=data_dir / "signer")
        with connected_to(cluster), own:
            yield answers(known)


@pytest.fixture(autouse=True)
def a_minute_later(upgraded, known):
    """Otherwise the data set's certificates and deadlines would lapse as it ages."""
    with clock.stopped_at(datetime.fromisoformat(known["made_at"]) + timedelta(minutes=1)):
        yield


@pytest.fixture
def firm(known):
    return firms.find_firm(known["firm"])


@pytest.fixture
def api(known):
    return lambda name: Api(known["tokens"][name])


def test_every_leaf_and_text_is_unchanged_and_each_log_verifies(known):
    for slug, written in known["logs"].items():
        firm = firms.find_firm(slug)
        assert fingerprints(firm, written["size"]) == written
        assert not verify(firm).findings


def test_the_api_gives_the_answers_that_the_release_gave(release, upgraded):
    given = json.loads(gzip.decompress((release / "answers.json.gz").read_bytes()))

    assert list(missing(given, upgraded)) == []


def test_people_sign_in_with_their_password_and_second_factor(known):
    browser = Client()
    sign_in(browser, known["logins"]["reviewer"], known["password"])
    assert not is_signed_in(browser)

    give_code(browser, code(known["second_factor"]["key"]))

    assert is_signed_in(browser)


@pytest.mark.parametrize("page", ["today", "cases", "overview", "outcomes", "log", "notices", "reports"])
def test_the_pages_open(known, firm, page):
    browser = Client()
    browser.force_login(people.find_person(known["logins"]["admin"]))

    assert firm.name in browser.get(f"/firms/{firm.slug}/{page}").text


def test_a_revoked_key_and_another_firms_token_stay_out(api, firm):
    assert api("revoked").get("/v1/config").status_code == 401
    assert api("other").get(f"/v1/firms/{firm.slug}/cases").status_code == 404


def test_an_event_sent_again_is_a_duplicate_and_erased_text_stays_erased(known, api, firm):
    for sent in known["events"].values():
        assert api("sender").post("/v1/events", sent["body"]).json() == sent["receipt"] | {
            "status": "duplicate"
        }

    kept, erased = (
        api("officer").get(
            f"/v1/firms/{firm.slug}/log/entries/{sent['receipt']['index']}/content?purpose=A+check"
        )
        for sent in (known["events"]["kept"], known["events"]["erased"])
    )
    assert kept.json()["content"]["query"] == known["events"]["kept"]["body"]["query"]
    assert known["events"]["erased"]["body"]["query"] not in erased.text


def test_a_retry_gets_the_result_that_the_release_gave(known, api):
    retried = known["retried"]

    again = api("assistant").post("/v1/repair", retried["body"], headers=retried["headers"])

    assert list(missing(retried["result"], again.json())) == []


def test_a_webhook_is_signed_with_the_secret_that_its_receiver_holds(known, firm):
    with firm_scope(firm):
        headers = signed_headers(Webhook.objects.get(), "fictional", b"{}")

    assert standardwebhooks.Webhook(known["webhook_secret"]).verify(b"{}", headers) == {}


def test_the_report_and_the_notice_are_served_as_they_were_issued(release, api, firm):
    url, report = f"/v1/firms/{firm.slug}", json.loads((release / "report.json").read_text())["id"]
    for form in "json", "md", "pdf":
        served = api("admin").get(f"{url}/reports/{report}.{form}")
        assert served.content == (release / f"report.{form}").read_bytes()

    kept = json.loads((release / "notice.json").read_text())
    with firm_scope(firm):
        assert checking.recheck(Notice.objects.get(id=kept["id"])) == (kept["notice"], [])
    assert api("officer").get(f"{url}/notices/{kept['id']}.pdf").content.startswith(b"%PDF")


def test_waiting_jobs_finish_and_the_log_grows_from_the_checkpoint_that_was_kept(
    release, known, api, firm, tmp_path, capsys
):
    url, waiting = f"/v1/firms/{firm.slug}", known["waiting"]
    repaired = api("assistant").post("/v1/repair", {"query": REFUSED["query"]}).json()
    assert repaired["decision"] == "repaired", "the release's certificates no longer hold"
    index = api("sender").post("/v1/events", event(**REFUSED)).json()["index"]
    assert index >= known["logs"][firm.slug]["size"]
    cases = api("officer").get(f"{url}/cases?status=open&limit=1000").json()["results"]
    [case] = [case for case in cases if case["index"] == index]
    decision = {"verdict": "over_refusal", "reason": "A plain question."}
    assert api("officer").post(f"{url}/cases/{case['id']}/decide", decision).status_code == 200

    with firm_scope(firm):
        queued = list(Job.objects.filter(ended_at=None).order_by("created_at"))
    for job in queued:
        signer.sign(firm)
        jobs.run(firm.id, job.id)

    assert api("assistant").get(f"/v1/chat/{waiting['chat']}").json()["status"] == "done"
    assert api("admin").get(f"{url}/imports/{waiting['import']}").json()["status"] == "done"
    assert api("admin").get(f"{url}/reports/{waiting['report']}").json()["status"] == "issued"
    assert not verify(firm).findings

    pack, report = tmp_path / "pack.zip", tmp_path / "report.md"
    report.write_bytes(api("admin").get(f"{url}/reports/{waiting['report']}.md").content)
    pack.write_bytes(
        b"".join(export(firm, OPERATOR, with_text=True, purpose="A check", sign=signer.sign).stream())
    )
    held = str(release / "verifier-key"), str(release / "checkpoint")
    for each in report, release / "report.json":
        assert run(str(pack), *held, False, str(each)) == 0, capsys.readouterr().out
