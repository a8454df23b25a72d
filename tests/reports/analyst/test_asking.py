"""The analyst in the service: its settings, job, entries, pages and routes."""

import html
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gateway.llm import LiteLLMModel
from ledger import clock
from ledger.access import firms
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from ledger.erasure.erase import erase_customer
from ledger.models import Job
from ledger.verifier import kinds
from reports.analyst import questions, scripted
from reports.analyst.configuring import Terms, configure
from reports.analyst.models import Question
from tests.cast import REFUSED, Cast, event
from tests.provider import Provider, Say

LOOK, READ = '{"tool": "evidence"}', '{"tool": "evidence", "excerpts": true}'
PRIVATE = {**REFUSED, "query": "Can I avoid fees on my zeppelin? Mail ann@example.com", "customer_ref": "c-1"}


@pytest.fixture
def provider(cast, settings):
    with Provider() as started:
        settings.MODEL_ENDPOINTS = [("", "openai", started.settings["api_base"]), ("", "scripted", "")]
        configure(cast.access("admin"), Terms(**started.settings, excerpts=True))
        yield started


def asked(cast, role="officer", words="What happened?"):
    """Returns its address in the API."""
    response = cast.api(role).post(f"{cast.url}/analyst/questions", {"question": words})
    assert response.status_code == 202, response.content
    return response["Location"]


def answered(cast, role="officer", words="What happened?"):
    url = asked(cast, role, words)
    cast.run_jobs()
    return cast.api(role).get(url).json()


def page_of(cast, answer):
    return f"/firms/{cast.slug}/analyst/{answer['id']}"


def test_it_is_off_until_an_admin_names_a_model(cast):
    admin, url = cast.api("admin"), f"{cast.url}/analyst"
    assert "The analyst is off" in cast.browser("officer").get(f"/firms/{cast.slug}/analyst").text
    for model, status in ((None, 409), ("scripted:demo", 202), ("", 409)):
        if model is not None:
            assert admin.post(url, {"model": model}).json()["enabled"] == bool(model)
        assert admin.post(f"{url}/questions", {"question": "Why?"}).status_code == status
    assert [leaf.facts["model"] for leaf in cast.leaves("analyst.configured")] == ["scripted:demo", None]
    cast.run_jobs()


def test_only_the_operators_endpoints_are_called(cast, provider, settings):
    with Provider() as unlisted:
        response = cast.browser("admin").post(
            f"/firms/{cast.slug}/analyst/settings", {"do": "save", **unlisted.settings}
        )
        assert (response.status_code, f'value="{unlisted.url}/v1"' in response.text) == (400, True)
    settings.MODEL_ENDPOINTS = []
    assert "AARAMSE_MODEL_ENDPOINTS" in answered(cast)["error"]
    assert provider.requests == unlisted.requests == []


def test_a_question_and_its_answer_are_entries_and_no_connection_waits_on_the_model(
    cast, provider, monkeypatch
):
    held, complete = [], LiteLLMModel.complete
    monkeypatch.setattr(
        LiteLLMModel, "complete", lambda *a: held.append(connection.connection) or complete(*a)
    )
    cast.post_event(**REFUSED)
    provider.will(LOOK, "There was 1 turn.")
    answer = answered(cast)
    [question], [outcome] = cast.leaves("analyst.asked"), cast.leaves("analyst.answered")
    assert (answer["status"], answer["standing"], held) == ("answered", "grounded", [None, None])
    assert (cast.texts(question.index)["query"], cast.texts(outcome.index)["answer"]) == (
        "What happened?",
        "There was 1 turn.",
    )
    assert (outcome.facts["calls"], outcome.facts["numbers"], outcome.actor) == (
        2,
        1,
        cast.person("officer").actor,
    )
    for leaf in (question, outcome, *cast.leaves("analyst.configured")):
        assert (set(leaf.facts), kinds._KNOWN[leaf.kind][1] >= set(leaf.sealed)) == (
            kinds._KNOWN[leaf.kind][0],
            True,
        )


def test_every_count_opens_exactly_its_rows(database):
    may = datetime(2026, 5, 1, tzinfo=UTC)
    with clock.stopped_at(may):
        cast = Cast(time_zone="America/Chicago")
        cast.deployment  # noqa: B018
    with clock.stopped_at(may + timedelta(days=4, hours=12)):
        cast.configure(model="scripted:other")
    events = [
        event(
            occurred_at=f"2026-05-0{1 + n % 9}T0{n % 8}:30:00Z",
            vulnerable=n % 4 > 0,
            **(REFUSED if n % 5 < 2 else {}),
        )
        for n in range(40)
    ]
    assert cast.api().post("/v1/events", {"events": events}).status_code == 207
    configure(cast.access("admin"), Terms("scripted:demo"))
    browser, counts = cast.browser("supervisor"), {}
    for words in (scripted.CHANGE, scripted.TOPICS):
        answer = answered(cast, "supervisor", words)
        assert answer["standing"] == "grounded"
        sources = [source for number in answer["answer"]["numbers"] for source in number["sources"]]
        counts |= {one["url"]: int(one["value"]) for one in sources if one["means"].startswith("Turns")}
    assert len(counts) >= 8
    for url, count in counts.items():
        assert (
            len(set(re.findall(rf'href="/firms/{cast.slug}/log/(\d+)"', browser.get(url).text))) == count
        ), url


def test_an_unverified_answer_is_marked_and_inert(cast, provider):
    cast.post_event(**REFUSED)
    said = '1 turn, or 38.97%. <img src=x onerror="go()"> [here](https://evil.example)'
    provider.will(LOOK, said, said)
    text = cast.browser("officer").get(page_of(cast, answered(cast, words="<b>Why?</b>\x00\ud800"))).text
    assert "Do not rely on this answer" in text
    assert "<mark>38.97%</mark>" in text
    assert re.search(r'<a href="/firms/[^"]+/log\?[^"]+" title="Turns[^"]+">1</a>', text)
    assert not re.search(r'<img src=x|<b>Why|href="https://evil', text)
    assert "<img src=x" in html.unescape(text)


def test_a_supervisor_is_told_who_will_read_and_is_sent_to_no_other_model(cast, provider):
    browser, url = cast.browser("supervisor"), f"/firms/{cast.slug}/analyst"
    text = browser.get(url).text
    assert f"{cast.firm.name} can read what you ask" in text
    assert "openai:gpt-4o, and the firm's log records it" in text
    form = {
        "do": "ask",
        "question": "My words",
        "configured": re.search(r'"configured" value="(\d+)', text)[1],
    }
    waiting = asked(cast, "supervisor")
    configure(cast.access("admin"), Terms("openai:gpt-5", provider.settings["api_base"]))
    response = browser.post(url, form)
    assert (response.status_code, "My words</textarea>" in response.text) == (409, True)
    cast.run_jobs()
    assert (cast.api("supervisor").get(waiting).json()["status"], provider.requests) == ("failed", [])


@pytest.mark.parametrize(("role", "allowed"), [("supervisor", True), ("officer", False)])
def test_no_customers_text_goes_to_a_supervisors_analyst_or_without_the_admins_leave(
    cast, provider, role, allowed
):
    configure(cast.access("admin"), Terms(**provider.settings, excerpts=allowed))
    cast.post_event(**PRIVATE)
    provider.will(READ, LOOK, "1 turn.")
    assert [step["failed"] for step in answered(cast, role)["steps"]] == [True, False]
    assert "zeppelin" not in json.dumps([seen.body for seen in provider.requests])
    assert cast.leaves("text.revealed") == []


def test_an_officers_excerpts_are_masked_logged_and_erased_with_the_customer(cast, provider):
    index = cast.post_event(**PRIVATE)
    provider.will(READ, f"Entry {index} asks about a zeppelin.", LOOK, "1 turn.")
    answer, other = answered(cast), answered(cast)
    [outcome, _] = cast.leaves("analyst.answered")
    assert "zeppelin? Mail [e-mail masked]" in provider.requests[1].question
    assert answer["standing"] == "grounded"
    assert [leaf.facts["entries"] for leaf in cast.leaves("text.revealed")] == [[index], [outcome.index]]
    erase_customer(cast.access("officer"), "c-1", "They asked.")
    browser = cast.browser("officer")
    assert cast.texts(outcome.index) is None
    assert outcome.index in cast.leaves("text.erased")[0].facts["entries"]
    assert "has been erased" in browser.get(page_of(cast, answer)).text
    assert "Numbers checked" in browser.get(page_of(cast, other)).text


def test_text_that_is_erased_while_the_model_thinks_is_not_kept(cast, provider, monkeypatch):
    cast.post_event(**PRIVATE)
    provider.will(READ, "A zeppelin.")
    complete = LiteLLMModel.complete

    def erasing(model, request):
        if provider.requests:
            erase_customer(cast.access("officer"), "c-1", "They asked.")
        return complete(model, request)

    monkeypatch.setattr(LiteLLMModel, "complete", erasing)
    assert "erased meanwhile" in answered(cast)["error"]
    assert cast.leaves("analyst.answered") == []


def test_rights_are_checked_again_when_it_runs(cast, provider):
    asked(cast, "supervisor")
    firms.end_grants(cast.authority, cast.firm, OPERATOR)
    with clock.stopped_at(clock.now() + timedelta(seconds=1)):
        cast.run_jobs()
    assert ([leaf.facts["cause"] for leaf in cast.leaves("analyst.failed")], provider.requests) == (
        ["forbidden"],
        [],
    )


def test_an_outage_or_a_dead_worker_is_a_failure_that_is_not_tried_again(cast, provider):
    provider.will(Say(status=500))
    answer = answered(cast)
    assert "Ask again" in cast.browser("officer").get(page_of(cast, answer)).text
    asked(cast)
    with firm_scope(cast.firm):
        Job.objects.filter(ended_at=None).update(
            status="running", attempts=1, due_at=datetime(2020, 1, 1, tzinfo=UTC)
        )
    cast.run_jobs()
    assert [leaf.facts["cause"] for leaf in cast.leaves("analyst.failed")] == ["model_error", "interrupted"]
    assert len(provider.requests) == 1


def test_a_draft_stands_only_when_its_own_side_approves_it(cast):
    cast.post_event(**REFUSED)
    configure(cast.access("admin"), Terms("scripted:demo"))
    answer = answered(cast, "supervisor", scripted.NOTE)
    url, approved = (
        f"{cast.url}/analyst/questions/{answer['id']}/note",
        f"/firms/{cast.slug}/analyst?note=approved",
    )
    browser = cast.browser("supervisor")
    assert (answer["note_status"], answer["id"] in browser.get(approved).text) == ("draft", False)
    assert cast.api("officer").get(f"{cast.url}/analyst/questions").json()["results"] == []
    roles = "officer", "supervisor", "supervisor"
    assert [cast.api(role).post(url, {"approved": True}).status_code for role in roles] == [403, 200, 409]
    assert answer["id"] in browser.get(approved).text
    assert [leaf.facts["approved"] for leaf in cast.leaves("analyst.reviewed")] == [True]


def test_bad_questions_and_too_many_are_refused(cast):
    configure(cast.access("admin"), Terms("scripted:demo"))
    api, sent = cast.api("officer"), [" ", "x" * 1001, 5, None, *["Why?"] * 4]
    statuses = [api.post(f"{cast.url}/analyst/questions", {"question": words}).status_code for words in sent]
    assert statuses == [400] * 4 + [202] * 3 + [409]
    assert len(cast.rows(Question)) == len(cast.leaves("analyst.asked")) == 3
    cast.run_jobs()


def test_the_lists_queries_do_not_grow_with_its_rows(cast):
    configure(cast.access("admin"), Terms("scripted:demo"))
    browser, counts = cast.browser("officer"), []
    for name in "abc":
        questions.ask(cast.access("officer", name), "Why?")
        with CaptureQueriesContext(connection) as captured:
            browser.get(f"/firms/{cast.slug}/analyst")
        counts.append(len(captured))
    assert counts[1] == counts[2]
    cast.run_jobs()
