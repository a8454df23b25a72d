import gzip
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger.rest.parsing import MAX_DEPTH
from ledger.rest.throttling import BURST_S, Meter
from tests.cast import event

GZIP = {"Content-Encoding": "gzip"}


def test_a_gzipped_event_is_recorded(cast):
    body = gzip.compress(json.dumps(event()).encode())
    assert cast.api().post("/v1/events", body, headers=GZIP).status_code == 201


@pytest.mark.parametrize("route", ["/v1/events", "/v1/traces"])
@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b" " * 100_001, {}, 413, "over 100000 bytes"),
        (gzip.compress(b" " * 10**7), GZIP, 413, "unpacks to over"),
        (gzip.compress(b"{}")[:-4], GZIP, 400, "cut short"),
        (b"{}", GZIP, 400, "not gzip"),
        (b"{}", {"Content-Encoding": "br"}, 415, "Content-Encoding"),
        (b"[" * 50_000, {}, 413, "nested too deeply"),
    ],
    ids=["size", "bomb", "cut", "mislabelled", "brotli", "depth"],
)
def test_a_body_past_a_limit_is_refused_with_the_cause(cast, settings, route, body, headers, status, cause):
    settings.MAX_BODY_BYTES = 100_000
    response = cast.api().post(route, body, headers=headers)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize(("depth", "status"), [(MAX_DEPTH, 201), (MAX_DEPTH + 1, 413)])
def test_nesting_is_allowed_up_to_its_limit(cast, depth, status):
    nested = json.loads("[" * (depth - 1) + "]" * (depth - 1))
    assert cast.api().post("/v1/events", event(extra=nested)).status_code == status


def test_a_batch_holds_at_most_a_thousand(cast):
    assert cast.api().post("/v1/events", {"events": [event()] * 1001}).status_code == 413
    assert cast.api().post("/v1/events", {"events": [event()] * 1000}).status_code == 207


def test_a_meter_allows_a_burst_and_then_its_rate():
    now = 0
    meter = Meter(lambda: now)
    assert not any(meter.take(b"a", 1, 4) for _ in range(4 * BURST_S))
    assert meter.take(b"a", 1, 4) == 0.25
    assert not meter.take(b"b", 1, 4)
    now = 1
    assert [meter.take(b"a", 1, 4) for _ in range(5)] == [0, 0, 0, 0, 0.25]


def test_the_default_rates_pass_a_minute_of_the_benchmark(settings):
    for count, calls_a_second, limit in (
        (1, 1000, settings.MAX_REQUESTS_PER_S),
        (1000, 10, settings.MAX_TURNS_PER_S),
    ):
        calls = range(60 * calls_a_second)
        meter = Meter(iter([call / calls_a_second for call in calls]).__next__)
        assert not any(meter.take(b"key", count, limit) for _ in calls)


def test_a_key_over_its_rate_is_told_when_to_retry_and_costs_no_write(cast, settings, monkeypatch):
    monkeypatch.setattr("ledger.rest.throttling._meters", {"requests": Meter(lambda: 0)})
    settings.MAX_REQUESTS_PER_S = 1
    api = cast.api()
    assert {api.get("/v1/config").status_code for _ in range(BURST_S)} == {200}
    with CaptureQueriesContext(connection) as queries:
        response = api.post("/v1/events", event())
    assert (response.status_code, response["Retry-After"]) == (429, "1")
    assert response.json()["error"]["code"] == "rate_limited"
    assert not [query for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    assert cast.api("engineer").get(f"{cast.url}/rejects").json()["results"] == []


def test_turns_have_a_rate_of_their_own(cast, settings):
    settings.MAX_TURNS_PER_S = 1
    batch = {"events": [event()] * 600}
    assert [cast.api().post("/v1/events", batch).status_code for _ in range(2)] == [207, 429]


@pytest.mark.parametrize("packed", [False, True])
def test_a_chunked_body_with_no_length_is_read(cast, service, packed):
    body = json.dumps(event()).encode()
    body = gzip.compress(body) if packed else body
    with service.client(cast.key) as client:
        response = client.post(
            "/v1/events", content=iter([body[:9], body[9:]]), headers=GZIP if packed else {}
        )
    assert "content-length" not in response.request.headers
    assert response.status_code == 201


@pytest.mark.parametrize("chunked", [False, True])
def test_the_server_answers_an_oversized_body_with_413(cast, service, settings, chunked):
    body = b" " * (settings.MAX_BODY_BYTES + 2**20)
    with service.client(cast.key) as client:
        assert client.post("/v1/events", content=iter([body]) if chunked else body).status_code == 413
        assert client.post("/v1/events", json=event()).status_code == 201
