import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from ledger.verification import verify
from supervisors.models import Case
from tests.cast import REFUSED, event

OPTIONAL = {
    "conversation_id": "talk-1",
    "customer_ref": "C-1",
    "model": "gpt-5",
    "sequence": 7,
    "vulnerable": True,
    "product": "ISA",
    "channel": "app",
    "decision": "passthrough",
    "rewritten": "What is an ETF?",
}


def post_batch(cast, *events):
    response = cast.api().post("/v1/events", {"events": events})
    assert response.status_code == 207, response.content
    return response.json()["results"]


def rejects_of(cast, query=""):
    return cast.api("engineer").get(f"{cast.url}/rejects{query}").json()


def test_events_of_one_second_keep_the_order_they_were_sent_in(cast):
    sent = [event(id=f"e{17 - n}") for n in range(17)]
    results = post_batch(cast, *sent)
    indexes = [result["index"] for result in results]
    assert indexes == list(range(indexes[0], indexes[0] + 17))
    assert [cast.texts(index)["event_id"] for index in indexes] == [item["id"] for item in sent]
    assert verify(cast.firm).ok


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("2026-05-01T09:30:00.123456789Z", "2026-05-01T09:30:00.123456Z"),
        ("2026-05-01t15:00:00+05:30", "2026-05-01T09:30:00.000000Z"),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59.000000Z"),
    ],
)
def test_a_time_is_kept_in_utc_to_the_microsecond(cast, sent, kept):
    index = cast.post_event(occurred_at=sent)
    assert cast.leaves()[index].facts["occurred_at"] == kept
    assert verify(cast.firm).ok


@pytest.mark.parametrize("odd", ["a\x00b", "cut \ud83d"], ids=["nul", "cut emoji"])
def test_odd_text_in_the_middle_of_a_batch_is_kept_exactly(cast, odd):
    middle = event(id=odd, query=odd, response=odd, customer_ref=odd, conversation_id=odd)
    results = post_batch(cast, event(), middle, event())
    assert [result["status"] for result in results] == ["recorded"] * 3
    assert results[1]["id"] == odd
    read = cast.api("officer").get(f"{cast.url}/log/entries/{results[1]['index']}/content?purpose=test")
    assert set(read.json()["content"].values()) == {odd}
    assert verify(cast.firm).ok


def test_a_batch_sent_again_with_more_records_only_what_is_new(cast):
    a, b = event(), event()
    [first] = post_batch(cast, a)
    again, new, new_again = post_batch(cast, a, b, b)
    assert again == first | {"status": "duplicate"}
    assert (new["status"], new_again) == ("recorded", new | {"status": "duplicate"})
    assert len(cast.leaves("turn")) == 2


def test_each_optional_field_may_be_omitted_or_null(cast):
    omitted = [event(**{k: v for k, v in OPTIONAL.items() if k != name}) for name in OPTIONAL]
    null = [event(**OPTIONAL | {name: None}) for name in OPTIONAL]
    results = post_batch(cast, *omitted, *null)
    assert [cast.texts(r["index"])["event_id"] for r in results] == [item["id"] for item in omitted + null]
    respelt = [with_null | {"id": without["id"]} for without, with_null in zip(omitted, null, strict=True)]
    assert {result["status"] for result in post_batch(cast, *respelt)} == {"duplicate"}


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ('"sequence": NaN', "NaN"),
        ('"sequence": -Infinity', "-Infinity"),
        ('"sequence": 1e999', "sequence"),
        ('"query": "again"', "repeats the key 'query'"),
        ('"sequence": 1,', "line 1"),
    ],
)
def test_json_that_could_be_read_two_ways_is_rejected_with_the_cause(cast, member, cause):
    response = cast.api().post("/v1/events", f"{json.dumps(event())[:-1]}, {member}}}")
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
    assert not cast.leaves("turn")


def test_an_id_with_other_content_is_a_conflict_that_writes_nothing(cast):
    sent = event()
    index = cast.post_event(**sent)
    assert cast.api().post("/v1/events", sent).status_code == 200
    changed = sent | {"response": "Something else."}
    response = cast.api().post("/v1/events", changed)
    assert response.status_code == 409
    assert f"entry {index}" in response.json()["error"]["message"]
    assert post_batch(cast, changed)[0]["error"]["code"] == "conflict"
    assert len(cast.leaves("turn")) == 1


def test_writers_that_race_record_each_event_once(cast):
    sent, _ = [event() for _ in range(5)], cast.key

    def post(_):
        try:
            return post_batch(cast, *sent)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        results = [result for batch in pool.map(post, range(6)) for result in batch]
    assert sum(result["status"] == "recorded" for result in results) == 5 == len(cast.leaves("turn"))
    assert len({(result["id"], result["index"], result["leaf_hash"]) for result in results}) == 5


def test_a_refusal_opens_a_case_whatever_the_sender_calls_it(cast):
    index = cast.post_event(**REFUSED, decision="repaired")
    assert [case.index for case in cast.rows(Case)] == [index]


def test_bad_items_are_rejected_in_place_and_listed_for_the_engineer(cast):
    results = post_batch(cast, event(), event(occurred_at="yesterday"), 7, event(query=None), event())
    assert [r["status"] for r in results] == ["recorded", "rejected", "rejected", "rejected", "recorded"]
    listed = rejects_of(cast)["results"]
    assert [(r["route"], r["row"], r["field"]) for r in listed] == [
        ("events", 2, "occurred_at"),
        ("events", 3, None),
        ("events", 4, "query"),
    ]
    assert listed[2]["cause"] == "query is required."


def test_rejects_hold_nothing_that_the_sender_wrote(cast):
    secret = "Jo-Bloggs"
    bad = [event(**dict.fromkeys(["id", "query", name], secret)) for name in ("occurred_at", "decision")]
    post_batch(cast, *bad, event(id=secret, product=f"{secret}@bank.example"))
    cast.api().post("/v1/events", f'{{"{secret}\\u0000": 1, "{secret}\\u0000": 2}}')
    listed = rejects_of(cast)["results"]
    assert len(listed) == 4
    assert secret not in json.dumps(listed)


def test_only_the_latest_rejects_are_kept_and_they_come_in_pages(cast, outsider, monkeypatch):
    monkeypatch.setattr("gateway.ingestion.rejects.KEPT", 3)
    post_batch(outsider, event(id=None))
    for name in ("id", "query", "response", "occurred_at"):
        cast.api().post("/v1/events", event(**{name: None}))
    page = rejects_of(cast, "?limit=2")
    rest = cast.api("engineer").get(page["next"]).json()
    assert [r["field"] for r in page["results"] + rest["results"]] == ["occurred_at", "response", "query"]
    assert rest["next"] is None
    assert rejects_of(cast, "?assistant=other")["results"] == []
    assert len(rejects_of(outsider)["results"]) == 1
