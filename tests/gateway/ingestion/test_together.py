"""Requests of one key that meet are recorded in one transaction, and each still gets its own answer."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import OperationalError, connection

from gateway.ingestion import together
from gateway.ingestion.events import Event, Status, ingest
from ledger.access.credentials import issue_key
from ledger.reading import texts_of
from tests.service import eventually


def event(name, response="A current account holds money for everyday spending."):
    return Event.read(
        {"id": name, "occurred_at": "2026-05-01T09:30:00Z", "query": "What is it?", "response": response}
    )


class Meeting:
    """Holds a first request inside its group, so that those sent meanwhile queue behind it."""

    def __init__(self, cast, monkeypatch):
        self.key, _ = issue_key(cast.assistant, "operator")
        self.groups, self.failures, self._go_on = [], {}, threading.Event()
        monkeypatch.setattr(together, "ingest", self._ingest)

    def _ingest(self, assistant, actor, events, route):
        names = [one.id for one in events]
        self.groups.append(names)
        if names == ["first"]:
            assert self._go_on.wait(60)
        for name in self.failures.keys() & names:
            raise self.failures[name]
        return ingest(assistant, actor, events, route)

    def _send(self, events):
        try:
            return together.ingest_together(self.key, events, "events")
        finally:
            connection.close()

    @contextmanager
    def held(self):
        with ThreadPoolExecutor(8) as pool:
            first = pool.submit(self._send, [event("first")])
            eventually(lambda: self.groups)
            try:
                yield lambda *events: pool.submit(self._send, events)
            finally:
                self._go_on.set()
            assert first.result()[0].status is Status.RECORDED
        assert self.key.id not in together._queues

    def of(self, *requests):
        sent = []
        with self.held() as send:
            for events in requests:
                sent.append(send(*events))
                eventually(lambda: len(together._queues[self.key.id]) > len(sent))
        return sent


@pytest.fixture
def meeting(cast, monkeypatch):
    return Meeting(cast, monkeypatch)


def test_requests_that_meet_share_a_commit_and_each_gets_its_own_receipts(cast, meeting):
    requests = [event("a"), event("b")], [], [event("c")], [event("a"), event("b", "Something else.")]
    one, none, two, again = (sent.result() for sent in meeting.of(*requests))

    assert meeting.groups == [["first"], ["a", "b", "c", "a", "b"]]
    texts = texts_of(cast.firm, [receipt.index for receipt in one + two])
    assert [texts[receipt.index]["event_id"] for receipt in one + two] == ["a", "b", "c"]
    assert none == []
    assert [(receipt.status, receipt.index) for receipt in again] == [
        (Status.DUPLICATE, one[0].index),
        (Status.CONFLICT, one[1].index),
    ]


def test_a_request_that_breaks_its_group_fails_alone(meeting):
    meeting.failures["bad"] = ValueError("it cannot be judged")
    before, bad, after = meeting.of([event("a")], [event("bad")], [event("b")])

    assert isinstance(bad.exception(), ValueError)
    assert [sent.result()[0].status for sent in (before, after)] == [Status.RECORDED] * 2


def test_an_outage_fails_the_whole_group_and_is_not_waited_out_twice(meeting):
    meeting.failures["a"] = OperationalError()
    sent = meeting.of([event("a")], [event("b")])

    assert [type(one.exception()) for one in sent] == [OperationalError] * 2
    assert meeting.groups == [["first"], ["a", "b"]]


def test_a_group_has_a_limit_that_one_request_may_pass(meeting):
    long = "Interest is paid monthly. " * 35_000
    meeting.of(
        [event(name, long) for name in "abc"], [event("d", long)], [event("e", long)], [event("f", long)]
    )

    assert meeting.groups == [["first"], ["a", "b", "c"], ["d", "e"], ["f"]]


def test_a_stuck_request_holds_up_the_next_for_a_while_and_the_rest_not_at_all(meeting, monkeypatch):
    monkeypatch.setattr(together, "PATIENCE_S", 0.05)
    with meeting.held() as send:
        assert send(event("a")).result(60)[0].status is Status.RECORDED
        monkeypatch.setattr(together, "PATIENCE_S", 600)
        assert send(event("b")).result(60)[0].status is Status.RECORDED
