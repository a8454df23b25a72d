import uuid
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gateway.policy.records import Effect, Mark, Precedent, Standing
from gateway.precedents import index, retrieval
from gateway.precedents.index import Decided
from gateway.precedents.models import IndexedDecision
from gateway.precedents.retrieval import find
from ledger.erasure.erase import erase_customer
from ledger.problems import Conflict

PENSION = {"topic": "pensions", "channel": "web"}
QUESTION = "Can I transfer my workplace pension?"
turns = count(1000)


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def decide(cast, question=QUESTION, situation=PENSION, on=1, turn=None, **more):
    more = {"id": str(uuid.uuid4()), "effect": Effect.PERMIT} | more
    precedent = Precedent(situation=situation, occurred_at=day(0), decided_at=day(on), **more)
    index.add(cast.firm, [Decided(precedent, turn or next(turns), question)])
    return precedent


def found(cast, question=QUESTION, situation=PENSION, on=50, **more):
    return list(find(cast.firm, question, situation, day(on), **more))


def test_the_closest_words_come_first_then_the_fullest_scope_then_the_newest(cast):
    unrelated = decide(cast, "What is an annuity?", on=9)
    one_word = decide(cast, "When is my pension paid?", on=8)
    vaguer = decide(cast, situation={"topic": "pensions"}, on=7)
    older, newer = decide(cast, on=1), decide(cast, "Transferring workplace pensions", on=2)
    assert found(cast) == [newer, older, vaguer, one_word, unrelated]
    assert found(cast, limit=2) == [newer, older]


def test_it_finds_neither_itself_nor_another_scope_nor_another_firm(cast, outsider):
    itself, kept = decide(cast), decide(cast, bulk=str(uuid.uuid4()))
    decide(cast, situation=PENSION | {"channel": "app"})
    decide(cast, situation=PENSION | {"topic": "tax"})
    decide(outsider)
    assert found(cast, without=itself.id) == found(cast, without=uuid.UUID(itself.id)) == [kept]


def test_with_no_topic_a_precedent_must_share_a_word(cast):
    close = decide(cast)
    decide(cast, "What is an annuity?")
    assert found(cast, situation={}) == [close]


def test_a_past_cutoff_sees_what_stood_then(cast):
    first = decide(cast, on=10)
    marked = index.mark(cast.firm, first.id, Standing.ONE_OFF, day(15))
    assert marked.marks == (Mark(Standing.ONE_OFF, day(15)),)
    index.withdraw(cast.firm, first.id, day(20))
    assert index.precedent_of(cast.firm, first.id) is None
    with pytest.raises(Conflict, match="no decision"):
        index.mark(cast.firm, first.id, Standing.GOOD, day(21))
    second = decide(cast, id=first.id, effect=Effect.REFER, on=30)
    assert [found(cast, on=on) for on in (9, 10, 15, 20, 30)] == [[], [first], [marked], [], [second]]
    assert index.precedent_of(cast.firm, first.id) == second


def test_an_old_case_in_the_same_words_outlasts_newer_ones_in_one_query(cast, monkeypatch):
    monkeypatch.setattr(retrieval, "WINDOW", 2)
    old = decide(cast)
    for on in range(2, 7):
        decide(cast, "When is my pension paid?", on=on)
    with CaptureQueriesContext(connection) as queries:
        assert found(cast)[0] == old
    assert sum("precedents_" in query["sql"] for query in queries) == 1


@pytest.mark.parametrize(
    "odd",
    [
        "\x00",
        "\ud83d",
        "' & | ! :* <-> \\ %s {x}",
        "http://a.example/it's?a&b\\",
        "x" * 3000,
        "w1 w2 " * 300_000,
    ],
    ids=range(6),
)
def test_any_text_can_be_indexed_and_asked(cast, odd):
    precedent = decide(cast, f"{odd} annuity")
    assert found(cast, f"annuity {odd}", {}) == [precedent]
    assert found(cast, odd) == found(cast, "") == [precedent]


def test_erasure_clears_the_words_and_keeps_the_decision(cast):
    erased = decide(cast, turn=cast.post_event(query=QUESTION, customer_ref="c-1"))
    kept = decide(cast, turn=cast.post_event(query=QUESTION, customer_ref="c-2"))
    erase_customer(cast.access("officer"), "c-1", "They asked.")
    assert [row.words for row in cast.rows(IndexedDecision, case=erased.id)] == [None]
    assert found(cast, situation={}) == [kept]
    assert found(cast) == [kept, erased]
