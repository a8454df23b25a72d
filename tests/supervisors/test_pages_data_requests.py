"""An officer's data requests on the pages."""

import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger.erasure.holds import place_hold
from ledger.erasure.models import Hold
from ledger.erasure.retention import set_retention
from ledger.models import Job
from tests.cast import REFUSED
from tests.supervisors.test_pages_assistants import words

ERASE = {"reason": "c-17 asked us to.", "understood": "on"}


@pytest.fixture
def send(cast):
    browser = cast.browser("officer")

    def send(action=None, query="", **form):
        address = f"/firms/{cast.slug}/data-requests{query}"
        form = {"do": action, "customer_ref": "c-17", "purpose": "Request 41"} | form
        return browser.post(address, form, follow=True) if action else browser.get(address)

    return send


def test_a_look_up_shows_one_customers_text_and_is_logged(cast, outsider, send):
    theirs = cast.post_event(customer_ref="c-17", query="<img src=x> mine")
    cast.post_event(customer_ref="c-18", query="Somebody else's")
    outsider.post_event(customer_ref="c-17", query="Another firm's")
    html = send("find", customer_ref=" c-17\t").text
    assert "&lt;img src=x&gt; mine" in html
    assert not re.search('Somebody else|Another firm|(href|action)="[^"]*c-17|<title>[^<]*c-17', html)
    [leaf] = cast.leaves("text.revealed")
    assert (leaf.facts["entries"], cast.texts(leaf.index)) == ([theirs], {"purpose": "Request 41"})


def test_finding_nobody_is_logged_and_a_missing_purpose_finds_nothing(cast, send):
    refused = send("find", purpose=" ")
    assert (refused.status_code, cast.leaves("text.revealed")) == (400, [])
    assert 'value="c-17"' in refused.text
    assert "No turn has this reference" in send("find").text
    assert len(cast.leaves("text.revealed")) == 1


def test_paging_reaches_every_turn_although_each_page_adds_an_entry(cast, send, monkeypatch):
    monkeypatch.setattr("supervisors.data_requests.ENTRIES_SHOWN", 2)
    for number in range(5):
        cast.post_event(customer_ref="c-17", query=f"Question {number}?")
    seen, form = [], {}
    for _ in range(3):
        html = send("find", **form).text
        seen += re.findall(r"Question (\d)", html)
        form = {"before": older[1]} if (older := re.search(r'value="(\d+)">Older', html)) else None
    assert (seen, form) == (list("43210"), None)


def test_the_export_gives_the_text_exactly(cast, send):
    question = "£5 年金 a\0b \ud83d"
    cast.post_event(customer_ref="c-17", query=question)
    response = send("export")
    assert re.fullmatch(r'attachment; filename="customer-data-[\d-]+\.json"', response["Content-Disposition"])
    assert [entry["content"]["query"] for entry in json.loads(response.content)["entries"]] == [question]


def test_only_a_confirmed_erasure_destroys_anything(cast, send):
    index, other = cast.post_event(customer_ref="c-17", **REFUSED), cast.post_event(customer_ref="c-18")
    cast.api().post("/v1/chat", {"query": "What is an ETF?", "aaramse": {"customer_ref": "c-17"}})
    page = words(send("review"))
    assert "Turns, with their replies and rewrites1" in page
    assert "1 of their cases is still open" in page
    unticked = send("erase", reason=ERASE["reason"])
    assert (unticked.status_code, send("erase", understood="on").status_code) == (400, 400)
    assert ERASE["reason"] in unticked.text
    assert cast.texts(index)["query"] == REFUSED["query"]
    assert (cast.leaves("text.erased"), len(cast.rows(Job, ended_at=None))) == ([], 1)

    done = send("erase", **ERASE)
    assert "is erased" in done.text
    assert "c-17" not in done.text
    assert (cast.texts(index), bool(cast.texts(other)), cast.rows(Job, ended_at=None)) == (None, True, [])
    assert not any(cast.texts(leaf.index) for leaf in cast.leaves("text.revealed"))


@pytest.mark.parametrize("action", ["hold_customer", "hold_firm"])
def test_a_hold_prevents_erasure_until_it_is_released(cast, send, action):
    index = cast.post_event(customer_ref="c-17")
    assert (send(action, reason=" ").status_code, cast.rows(Hold)) == (400, [])
    assert "Claim &lt;7&gt;" in send(action, reason="Claim <7>").text
    review = send("review").text
    assert "It cannot be erased now" in review
    assert 'value="erase"' not in review
    late = send("erase", **ERASE)
    assert (late.status_code, bool(cast.texts(index))) == (409, True)
    assert ERASE["reason"] in late.text

    assert "No legal hold is in force" in send("release", hold=cast.rows(Hold)[0].id).text
    send("erase", **ERASE)
    assert cast.texts(index) is None


def test_a_blank_reference_never_becomes_a_hold_on_the_whole_firm(cast, send):
    assert (send("hold_customer", customer_ref=" ", reason="A claim").status_code, cast.rows(Hold)) == (
        400,
        [],
    )


def test_a_retention_duty_is_named_before_anything_is_typed(cast, send):
    cast.post_event(customer_ref="c-17")
    set_retention(cast.access("admin"), 1827, None)
    assert "retention duty of 1827 days keeps this customer's text until" in words(send("review"))


def test_another_firms_hold_cannot_be_released(outsider, send):
    hold = place_hold(outsider.access("officer"), "Theirs")
    assert [send("release", hold=given).status_code for given in (hold.id, "nonsense")] == [404, 404]
    assert outsider.rows(Hold, released_at=None) == [hold]


def test_the_history_lists_each_step_and_no_other_reading(cast, send, monkeypatch):
    def steps(html):
        return re.findall(r'<th scope="row"><a [^>]*>(.*?)</a>', html.replace("&#x27;", "'"))

    index = cast.post_event(customer_ref="c-17")
    cast.api("officer").get(f"{cast.url}/log/entries/{index}/content?purpose=A+review")
    send("find")
    send("export")
    send("hold_customer", reason="A claim")
    send("release", hold=cast.rows(Hold)[0].id)
    send("erase", **ERASE)
    monkeypatch.setattr("supervisors.views.data_requests.PAGE_SIZE", 3)
    newest = send().text
    assert steps(newest) == ["Customer text erased", "Legal hold released", "Legal hold placed"]
    older = send(query=re.search(r'href="(\?before=\d+)"', newest)[1]).text
    assert steps(older) == ["Customer's data exported", "Customer looked up"]


def test_queries_do_not_grow_with_turns_or_holds(cast, send):
    def counts():
        cast.post_event(customer_ref="c-17", **REFUSED)
        place_hold(cast.access("officer"), "A claim", "c-18")
        found = []
        for action in (None, "find", "review"):
            with CaptureQueriesContext(connection) as queries:
                send(action)
            found.append(len(queries))
        return found

    counts()
    assert counts() == counts()
