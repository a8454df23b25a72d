"""An engineer's work on endpoints, by page and by REST."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger.access.scope import firm_scope
from ledger.outbox import endpoints, queueing, sending, topics
from ledger.outbox.models import Delivery, Webhook
from tests.cast import REFUSED
from tests.receivers import listening


@pytest.fixture
def endpoint():
    with listening() as running:
        yield running


def secret_in(response):
    return re.search(r"whsec_[^<]+", response.text)[0]


def test_an_engineer_adds_tests_rotates_and_removes_an_endpoint(cast, endpoint):
    browser, listing = cast.browser("engineer"), f"/firms/{cast.slug}/webhooks"
    assert "Add your first endpoint" in browser.get(listing).text
    first = secret_in(browser.post(listing, {"do": "add", "url": endpoint.url, "topics": ["case.reply"]}))
    [webhook] = cast.rows(Webhook)
    its_page = f"{listing}/{webhook.id}"
    assert "whsec_" not in browser.get(listing).text + browser.get(its_page).text

    rotation = {"do": "rotate", "overlap_hours": 24, "replacing": webhook.secret_version}
    second = secret_in(browser.post(its_page, rotation))
    assert browser.post(its_page, rotation).status_code == 409
    assert "accepted the test message" in browser.post(its_page, {"do": "test"}, follow=True).text
    assert endpoint.received[0].verified(first) == endpoint.received[0].verified(second)

    assert "No endpoint is taking" not in browser.get(listing).text
    browser.post(its_page, {"do": "disable"})
    assert "No endpoint is taking" in browser.get(listing).text
    endpoint.status = 401
    assert "has the current secret" in browser.post(its_page, {"do": "test"}, follow=True).text
    browser.post(its_page, {"do": "remove"})
    assert browser.post(its_page, {"do": "enable"}).status_code == 409

    kinds = [leaf.kind for leaf in cast.leaves() if leaf.kind.startswith("webhook.")]
    assert kinds == ["webhook.configured", "webhook.rotated", "webhook.configured", "webhook.removed"]
    entry = cast.leaves("webhook.configured")[0]
    assert entry.facts == {
        "webhook": str(webhook.id),
        "authority": None,
        "topics": ["case.reply"],
        "enabled": True,
    }
    assert cast.texts(entry.index) == {"url": endpoint.url}


def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(cast):
    form = {"do": "add", "url": 'bank.example/"<b>\x00', "topics": ["case.opened"]}
    response = cast.browser("engineer").post(f"/firms/{cast.slug}/webhooks", form)
    assert (response.status_code, cast.rows(Webhook)) == (400, [])
    for words in ("must be encoded", "bank.example/&quot;&lt;b&gt;", 'value="case.opened" checked'):
        assert words in response.text


def test_a_failure_is_shown_without_the_answers_body_and_can_be_replayed(cast, endpoint):
    webhook, _ = endpoints.add(cast.access("engineer"), endpoint.url, ["case.opened"])
    cast.post_event(**REFUSED)
    endpoint.status = 410
    sending.send_now(cast.firm)
    browser, listing = cast.browser("engineer"), f"/firms/{cast.slug}/webhooks"
    its_page, delivery = f"{listing}/{webhook.id}", f"{listing}/deliveries/{cast.rows(Delivery)[0].id}"

    assert "1 failed" in browser.get(listing).text
    assert delivery in browser.get(f"{its_page}?status=failed").text
    assert delivery not in browser.get(f"{its_page}?status=delivered").text
    html = browser.get(delivery).text
    assert "HTTP 410" in html
    assert "own words" not in html
    assert "Switch it on first" in browser.post(delivery, {"do": "replay"}).text

    endpoint.status = 200
    assert "never arrived" in browser.post(its_page, {"do": "enable"}, follow=True).text
    browser.post(its_page, {"do": "replay"})
    sending.send_now(cast.firm)
    assert "Accepted." in browser.get(delivery).text
    assert len(cast.leaves("delivery.replayed")) == 1


def test_the_firms_pages_and_routes_show_nothing_of_an_authoritys_endpoint(cast, endpoint):
    theirs, _ = endpoints.add(cast.access("supervisor"), endpoint.url)
    sent = endpoints.send_test(cast.access("supervisor"), theirs.id)
    listing, browser, api = f"/firms/{cast.slug}/webhooks", cast.browser("admin"), cast.api("admin")

    assert endpoint.url in cast.browser("supervisor").get(listing).text
    assert endpoint.url not in browser.get(listing).text
    assert [api.get(f"{cast.url}/{kind}").json()["results"] for kind in ("webhooks", "deliveries")] == [
        [],
        [],
    ]
    pages = [browser.get(f"{listing}/{path}") for path in (theirs.id, f"deliveries/{sent.id}")]
    paths = (f"webhooks/{theirs.id}", f"deliveries/{sent.id}", f"deliveries?webhook={theirs.id}")
    assert {r.status_code for r in (*pages, *(api.get(f"{cast.url}/{path}") for path in paths))} == {404}


def test_the_same_work_over_rest(cast, endpoint):
    api = cast.api("engineer")
    added = api.post(f"{cast.url}/webhooks", {"url": endpoint.url, "topics": ["case.opened"]}).json()
    route = f"{cast.url}/webhooks/{added['id']}"
    assert api.get(route).json() | {"secret": added["secret"]} == added
    assert api.post(route, {"enabled": False}).json()["topics"] == ["case.opened"]
    rotated = api.post(f"{route}/rotate", {"overlap_hours": 0}).json()
    sent = [api.post(f"{route}/test").json() for _ in range(3)]

    assert rotated["old_secret_until"] is None
    assert endpoint.received[0].verified(rotated["secret"])["type"] == "webhook.test"
    assert [attempt["status"] for attempt in sent[0]["attempts"]] == [200]
    first = api.get(f"{cast.url}/deliveries?status=delivered&limit=2").json()
    second = api.get(first["next"]).json()
    assert (first["results"] + second["results"], second["next"]) == (sent[::-1], None)

    bad = [
        {"topics": "case.opened"},
        {"topics": ["nope"]},
        {"url": 7},
        {"url": ""},
        {"enabled": "no"},
        {"secret": "x"},
    ]
    assert [api.post(route, body).json()["error"]["param"] for body in bad] == [
        next(iter(body)) for body in bad
    ]
    assert api.get(f"{cast.url}/deliveries?subject=%00").json()["results"] == []
    assert api.post(f"{route}/remove").json()["removed_at"]


def test_queries_do_not_grow_with_endpoints_or_deliveries(cast, endpoint):
    browser, api, counts = cast.browser("engineer"), cast.api("engineer"), []
    for more in (1, 4):
        for n in range(more):
            webhook, _ = endpoints.add(cast.access("engineer"), f"{endpoint.url}/{more}/{n}")
            with firm_scope(cast.firm):
                for _ in range(more):
                    queueing.queue_webhook(webhook, topics.TEST, str(webhook.id))
        with CaptureQueriesContext(connection) as queries:
            for path in ("", f"/{webhook.id}"):
                assert browser.get(f"/firms/{cast.slug}/webhooks{path}").status_code == 200
            assert api.get(f"{cast.url}/deliveries").status_code == 200
        counts.append(len(queries))
    assert counts[1] <= counts[0]
