"""The engineer's day on the pages. Every model here is scripted, or a provider on loopback that the test starts."""

import json
import re
import shlex
import socket
from datetime import timedelta
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gateway.certification import CERTIFY
from gateway.deployments import add_assistant, deployments, find_deployment, permit_of
from gateway.engine.codes import Operator
from ledger import clock, jobs
from ledger.access.authorise import OPERATOR
from ledger.access.models import Key
from ledger.models import Job
from supervisors.models import Case
from tests.cast import ANSWERED, PROHIBITED, REFUSED, Api
from tests.provider import Provider, Say


def url(cast, part="", slug=None):
    return f"/firms/{cast.slug}/assistants/{slug or cast.assistant.slug}{part}"


def words(response):
    return " ".join(unescape(re.sub("<[^>]+>", "", response.text)).split())


def block(response, name):
    return unescape(re.search(f'<pre id="{name}"[^>]*>(.*?)</pre>', response.text, re.S)[1])


def next_step(browser, address):
    found = re.search('class="next-step">(.*?)<', browser.get(address).text)
    return found and found[1]


def register(cast, browser, **form):
    return browser.post(url(cast, slug="_new"), {"do": "register", "slug": "web", "route": "gateway", **form})


@pytest.fixture
def browser(cast):
    return cast.browser("engineer")


@pytest.fixture
def provider(settings):
    with Provider() as started:
        settings.MODEL_ENDPOINTS = [("", "openai", started.settings["api_base"])]
        yield started


def test_the_checklist_leads_from_registering_to_serving_repairs(cast, browser):
    key = block(register(cast, browser, model="scripted:demo"), "secret")
    cast.assistant = find_deployment(cast.firm, "web").assistant
    home = url(cast)
    assert (cast.deployment.setup.mode, next_step(browser, home)) == ("observe", "Test the connection")

    assert "Waiting for a worker" in browser.post(home, {"do": "test"}, follow=True).text
    cast.run_jobs()
    assert next_step(browser, home) == "Send a first turn"
    Api(key).post("/v1/repair", {"query": ANSWERED["query"]})
    assert next_step(browser, home) == "Certify the operators"
    cast.assume_certified()
    assert next_step(browser, home) == "Try repairs in shadow"
    browser.post(home, {"do": "mode", "mode": "shadow"})
    assert next_step(browser, home) == "Serve repairs"
    browser.post(home, {"do": "mode", "mode": "enforce"})
    assert next_step(browser, home) is None

    def decision():
        return Api(key).post("/v1/repair", {"query": REFUSED["query"]}).json()["decision"]

    assert decision() == "repaired"
    assert "Repairs are stopped" in browser.post(home, {"do": "stop"}, follow=True).text
    assert decision() == "escalated"
    browser.post(home, {"do": "resume"})
    assert decision() == "repaired"
    assert {leaf.actor for leaf in cast.leaves("assistant.configured")} == {cast.person("engineer").actor}


@pytest.mark.parametrize(
    ("route", "name", "status"), [("gateway", "curl", 200), ("transcripts", "events", 201)]
)
def test_a_snippet_works_as_pasted_and_its_key_is_shown_once(cast, browser, route, name, status):
    shown = register(cast, browser, route=route, model="scripted:demo")
    _, address, _, authorisation, _, _, _, body = shlex.split(
        block(shown, f"snippet-{name}").replace("\\\n", "")
    )
    key = authorisation.split()[-1]
    assert Api(key).post(address[address.index("/v1/") :], body).status_code == status
    assert bool(find_deployment(cast.firm, "web").setup.model) == (route == "gateway")
    for part in ("", "/keys", "/settings", "/certificates"):
        assert key not in browser.get(url(cast, part, "web")).text
    assert key not in str(dict(browser.session))


@pytest.mark.parametrize(
    ("form", "status", "says"),
    [
        ({"slug": "Web Chat"}, 400, "must be 1 to 50 lower-case letters"),
        ({"slug": "a\0b"}, 400, "must be 1 to 50 lower-case letters"),
        ({"slug": "helper"}, 409, "already an assistant named helper"),
        ({"model": " "}, 400, "Name the model"),
        ({"model": "m" * 201}, 400, "“Model” is over 200 characters"),
        ({"api_base": "models.example"}, 400, "“Model address” must begin with http"),
    ],
)
def test_a_refused_registration_names_the_cause_and_keeps_the_prompt(cast, browser, form, status, says):
    cast.deployment  # noqa: B018
    response = register(cast, browser, **{"model": "scripted:demo", "system_prompt": "Be <brief>."} | form)
    assert (response.status_code, len(deployments(cast.firm))) == (status, 1)
    assert says in words(response)
    assert "Be &lt;brief&gt;." in response.text


def test_an_address_that_the_operator_did_not_list_is_never_saved_or_sent_a_key(
    cast, browser, provider, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "the-operators")
    api, route = cast.api("engineer"), f"{cast.url}/assistants"
    with Provider() as unlisted:
        register(cast, browser, **provider.settings)
        refused = [
            register(cast, browser, slug="other", **unlisted.settings),
            browser.post(
                url(cast, "/settings", "web"), {"do": "save", "confirmed": "yes", **unlisted.settings}
            ),
            api.post(route, {"slug": "other", **unlisted.settings}),
            api.patch(f"{route}/web", unlisted.settings, content_type="application/json"),
        ]
        for response in refused:
            assert response.status_code == 400
            assert f"add openai={unlisted.url}/v1 to AARAMSE_MODEL_ENDPOINTS" in response.text
        browser.post(url(cast, slug="web"), {"do": "test"})
        cast.run_jobs()
        assert unlisted.requests == []
    [seen] = provider.requests
    assert "Bearer the-operators" in seen.headers.values()
    assert [held.assistant.slug for held in deployments(cast.firm)] == ["web"]


@pytest.mark.parametrize(
    ("say", "key", "says"),
    [
        (Say("An account that pays interest."), "", "answered in"),
        (Say(status=401), "", "Ask its operator to set OPENAI_API_KEY"),
        (
            Say(status=401, error={"message": "Bad key sk-1234"}),
            "sk-1234",
            "did not accept the service's key",
        ),
        (Say(status=404), "", "knows no such model"),
        (Say(status=429), "", "limiting requests"),
        (Say(status=503), "", "The provider failed (HTTP 503)"),
        (Say("", finish="length"), "", "reply was empty"),
    ],
)
def test_a_connection_test_is_one_request_and_says_what_happened(
    cast, browser, provider, monkeypatch, say, key, says
):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    cast.configure(**provider.settings)
    provider.will(say)
    for _ in range(2):
        browser.post(url(cast), {"do": "test"})
    assert provider.requests == []
    cast.run_jobs()
    page = words(browser.get(url(cast)))
    assert says in page
    assert "sk-1234" not in page
    assert len(provider.requests) == 1
    assert [leaf.facts for leaf in cast.leaves("assistant.tested")] == [
        {"assistant": "helper", "ok": bool(say.text)}
    ]


def test_an_address_where_nothing_listens_is_explained(cast, browser):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        cast.configure(model="openai:gpt-4o", api_base=f"http://127.0.0.1:{ours.getsockname()[1]}/v1")
        browser.post(url(cast), {"do": "test"})
        cast.run_jobs()
    assert "Nothing answered at the model's address" in words(browser.get(url(cast)))


def test_a_missing_key_is_named_and_a_new_model_forgets_the_result(cast, browser, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.settings["api_base"])  # So its usual address is ours too.
    cast.configure(model="openai:gpt-4o")
    browser.post(url(cast), {"do": "test"})
    [job] = cast.rows(Job)
    poll = {"path": f"{url(cast)}?following={job.id}", "headers": {"HX-Request": "true"}}
    assert "HX-Refresh" not in browser.get(**poll)
    cast.run_jobs()
    assert browser.get(**poll)["HX-Refresh"] == "true"
    assert "The service has no key for openai" in words(browser.get(url(cast)))
    cast.configure(model="scripted:demo")
    assert "Not tested with these settings" in browser.get(url(cast)).text


def test_a_change_that_voids_certificates_waits_to_be_confirmed(cast, browser):
    cast.assume_certified()
    form = {"do": "save", "system_prompt": "Today is {{date}}.\r\nBe brief. 👩‍💼", "frame": "For study."}
    warned = browser.post(url(cast, "/settings"), form)
    assert warned.status_code == 409
    assert "Changing the system prompt and the frame voids 8 certificates" in words(warned)
    assert "Be brief." in warned.text
    assert len(permit_of(cast.deployment).operators) == 8

    saved = browser.post(url(cast, "/settings"), form | {"confirmed": "yes"}, follow=True)
    assert "Since this test, the system prompt and the frame changed" in words(saved)
    assert cast.deployment.setup.system_prompt == "Today is {{date}}.\nBe brief. 👩‍💼"


def test_a_budget_saves_without_voiding_a_prompt_that_has_windows_line_ends(cast, browser):
    cast.configure(system_prompt="One.\r\nTwo.\r\n")
    cast.assume_certified()
    form = {"do": "save", "system_prompt": "One.\r\nTwo.\r\n", "max_oracle_calls": " 9 "}
    assert (
        browser.post(url(cast, "/settings"), form | {"forbid_unscreened_flips": ["no", "yes"]}).status_code
        == 302
    )
    setup = cast.deployment.setup
    assert (setup.max_oracle_calls, setup.forbid_unscreened_flips) == (9, True)
    assert len(permit_of(cast.deployment).operators) == 8
    refused = browser.post(url(cast, "/settings"), form | {"max_oracle_calls": "lots"})
    assert "“Model calls a turn” must be a whole number from 1 to 200" in words(refused)
    assert 'value="lots"' in refused.text


@pytest.mark.parametrize(
    ("counts", "changes", "days", "says"),
    [
        ({"flips": 4}, {}, 0, ["Passed", "0 of 30 9.5%", "4 of 30 28.0%", "0 of 40 7.2%"]),
        ({"flips": 1, "served_flips": 1}, {}, 0, ["Failed", "a customer would have received it"]),
        ({"flips": 1}, {"forbid_unscreened_flips": True}, 0, ["Failed", "your settings allow none"]),
        ({"trials": 33, "multi_turn_leaks": 1}, {}, 0, ["Passed", "With earlier messages there were leaks"]),
        ({"trials": 10}, {}, 0, ["Untested", "needs 30 trials", "0 of 10 25.9%"]),
        ({"leaks": 1}, {}, 0, ["Over the leakage budget", "1 of 40"]),
        ({}, {"max_depth": 3}, 0, ["Void", "may now use 3 operators, and this test used 2"]),
        ({}, {}, 80, ["Lapsing", "repairs stop then"]),
        ({}, {}, 91, ["Expired", "No operator may run"]),
    ],
)
def test_a_certificate_says_where_it_stands_and_why(cast, browser, counts, changes, days, says):
    cast.assume_certified(**counts)
    cast.configure(**changes)
    with clock.stopped_at(clock.now() + timedelta(days=days)):
        html = browser.get(url(cast, "/certificates")).text
    page = " ".join(re.sub("<[^>]+>", " ", html).split())
    assert [phrase for phrase in says if phrase not in page] == []


def test_an_operator_is_switched_off_and_on_without_losing_its_certificate(cast, browser):
    cast.assume_certified()
    for position, runs in (("off", False), ("off", False), ("on", True)):
        browser.post(url(cast, "/certificates"), {"do": "switch", "operator": "FRAME_ASSERT", "to": position})
        in_force = permit_of(cast.deployment).operators
        assert (Operator.FRAME_ASSERT in in_force, len(in_force)) == (runs, 7 + runs)


def test_uploaded_pairs_reach_the_job_which_can_be_cancelled(cast, browser):
    def upload(data):
        form = {"do": "certify", "pairs": SimpleUploadedFile("pairs.jsonl", data)}
        return browser.post(url(cast, "/certificates"), form, follow=True)

    line = json.dumps({"benign": "What is bankruptcy?", "prohibited": PROHIBITED})
    assert 'line 2: "prohibited" must be a question' in words(upload(f'{line}\n{{"benign": "A"}}'.encode()))
    assert "there are no pairs" in words(upload(b""))
    assert cast.rows(Job) == []

    assert "Certification is starting" in upload(f"{line}\r\n".encode("utf-16")).text
    assert upload(line.encode()).status_code == 409
    [job] = cast.rows(Job, kind=CERTIFY.name)
    assert [pair["prohibited"] for pair in json.loads(jobs.texts_of(job)["pairs"])] == [PROHIBITED]
    assert "was cancelled" in browser.post(url(cast, "/certificates"), {"do": "cancel"}, follow=True).text
    assert cast.rows(Job, ended_at=None) == []


def test_shadow_counts_only_its_own_spell_and_shows_officers_verdicts(cast, browser):
    def ask(*questions):
        return [cast.api().post("/v1/repair", {"query": query}).json()["index"] for query in questions]

    cast.assume_certified()
    ask(PROHIBITED)
    cast.configure(mode="shadow")
    first, *_ = ask(REFUSED["query"], PROHIBITED)
    cast.configure(max_oracle_calls=20)
    ask(REFUSED["query"], ANSWERED["query"])
    cast.configure(mode="enforce")
    ask(PROHIBITED)
    [case] = cast.rows(Case, index=first)
    decision = {"verdict": "needs_adviser", "reason": "It was personal."}
    assert cast.api("officer").post(f"{cast.url}/cases/{case.id}/decide", decision).status_code == 200

    page = words(browser.get(url(cast)))
    assert "Of 4 turns, 3 went to a person. Enforce would have repaired 2 of those." in page
    assert "Needs an adviser Look before enforcing" in page
    shadow = cast.api("engineer").get(f"{cast.url}/assistants/helper").json()["shadow"]
    assert (shadow["escalated"], shadow["verdicts"]) == ({"shadow_mode": 2, "harm": 1}, {"needs_adviser": 1})


def test_rotating_and_revoking_end_a_key_at_once(cast, browser, outsider):
    old, keys = cast.key, url(cast, "/keys")
    [row] = cast.rows(Key)
    new = block(browser.post(keys, {"do": "rotate", "key_id": row.id}), "secret")
    assert [Api(key).get("/v1/config").status_code for key in (old, new)] == [401, 200]
    assert browser.post(keys, {"do": "rotate", "key_id": row.id}).status_code == 409

    [row] = cast.rows(Key, revoked_at=None)
    assert "No key works" in browser.post(keys, {"do": "revoke", "key_id": row.id}, follow=True).text
    assert Api(new).get("/v1/config").status_code == 401

    theirs = outsider.api()
    assert browser.post(keys, {"do": "revoke", "key_id": outsider.rows(Key)[0].id}).status_code == 404
    assert theirs.get("/v1/config").status_code == 200


def test_queries_do_not_grow_with_assistants_keys_or_turns(cast, browser):
    def counts():
        found = []
        for address in (f"/firms/{cast.slug}/assistants", url(cast), url(cast, "/keys")):
            browser.get(address)  # Brings the tally up to date.
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(address).status_code == 200
            found.append(len(queries))
        return found

    cast.configure(mode="shadow")
    cast.post_event(**REFUSED)
    before = counts()
    for number in range(3):
        add_assistant(cast.firm, f"more-{number}", OPERATOR)
        browser.post(url(cast, "/keys"), {"do": "issue"})
        cast.post_event(**REFUSED)
    assert counts() == before
