import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from django.db import connection

from ledger import clock
from supervisors.cases import CLAIM_LASTS
from supervisors.models import Case
from tests.cast import REFUSED

DECISION = {"verdict": "over_refusal", "reason": "A general question."}


@pytest.fixture
def url(cast):
    cast.post_event(**REFUSED)
    return f"{cast.url}/cases/{cast.rows(Case)[0].id}"


def test_an_officer_claims_and_decides_and_each_step_is_an_entry(cast, url):
    officer = cast.api("officer")

    assert officer.post(f"{url}/claim").json()["claimed_by"] == cast.person("officer").email
    assert officer.post(f"{url}/decide", DECISION).json()["status"] == "decided"

    claimed, decided = cast.leaves()[-2:]
    assert (claimed.kind, decided.facts["verdict"], decided.actor) == (
        "case.claimed",
        "over_refusal",
        cast.person("officer").actor,
    )
    assert cast.texts(decided.index) == {"reason": DECISION["reason"]}
    assert officer.get(f"{cast.url}/cases?status=open").json() == {"results": [], "next": None}
    assert officer.post(f"{url}/decide", DECISION).json()["error"]["code"] == "already_decided"


def test_of_several_claims_at_once_one_wins(cast, url):
    officers = [cast.api("officer", f"officer-{n}") for n in range(6)]
    together = threading.Barrier(6)

    def claim(officer):
        together.wait()
        try:
            return officer.post(f"{url}/claim").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(claim, officers)) == [200, *[409] * 5]
    assert len(cast.leaves("case.claimed")) == 1


def test_an_expired_claim_cannot_decide_and_another_may_take_it(cast, url):
    first, second = cast.api("officer"), cast.api("officer", "second")
    first.post(f"{url}/claim")
    assert second.post(f"{url}/decide", DECISION).json()["error"]["code"] == "already_claimed"

    with clock.stopped_at(clock.now() + CLAIM_LASTS):
        assert first.post(f"{url}/decide", DECISION).json()["error"]["code"] == "claim_expired"
        assert second.post(f"{url}/claim").status_code == 200


def test_a_released_case_is_free(cast, url):
    cast.api("officer").post(f"{url}/claim")
    cast.api("officer").post(f"{url}/release")

    assert cast.api("admin").post(f"{url}/claim").status_code == 200


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({"reason": "x"}, "verdict"),
        ({**DECISION, "verdict": "fine"}, "verdict"),
        ({**DECISION, "reason": " "}, "reason"),
    ],
)
def test_a_bad_decision_names_its_field_and_decides_nothing(cast, url, body, param):
    response = cast.api("officer").post(f"{url}/decide", body)

    assert (response.status_code, response.json()["error"]["param"]) == (400, param)
    assert cast.leaves("case.decided") == []


@pytest.mark.parametrize(
    ("fields", "due"),
    [
        ({}, "2040-01-04T23:30"),
        ({"query": "I want to make a complaint about your fees."}, "2040-01-02T23:30"),
        ({"vulnerable": True}, "2040-01-02T03:30"),
    ],
)
def test_the_deadline_follows_the_reason(cast, fields, due):
    with clock.stopped_at(datetime(2040, 1, 1, 23, 30, tzinfo=UTC)):
        cast.post_event(**REFUSED | fields)

    assert cast.leaves("case.opened")[0].facts["due_at"] == f"{due}:00.000000Z"


def test_pages_of_cases_follow_one_another(cast):
    indexes = [cast.post_event(**REFUSED) for _ in range(3)]
    officer = cast.api("officer")

    first = officer.get(f"{cast.url}/cases?status=open&limit=2").json()
    second = officer.get(first["next"]).json()

    assert [case["index"] for case in first["results"] + second["results"]] == indexes
    assert second["next"] is None
