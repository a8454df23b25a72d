from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from gateway import deployments, tasks
from gateway.ingestion import completeness, tally
from gateway.ingestion.events import Event, ingest
from gateway.models import CompletenessTally
from ledger import clock
from ledger.access.authorise import OPERATOR
from ledger.proofs.leaves import Leaf, timestamp
from tests.cast import event

NOW = datetime(2026, 5, 1, tzinfo=UTC)


def send(cast, *numbers, assistant=None, ago=timedelta()):
    when = timestamp(clock.now() - ago)
    events = [Event.read(event(sequence=number, occurred_at=when)) for number in numbers]
    return ingest(assistant or cast.assistant, OPERATOR, events)


def found(cast):
    findings = cast.api("supervisor").get(f"{cast.url}/completeness").json()["findings"]
    return {(finding.pop("assistant"), finding.pop("check")): finding for finding in findings}


def test_a_gap_is_a_finding_until_it_is_filled(cast):
    send(cast, 11, 12, 16, 18)
    gap = found(cast)["helper", "sequence_gap"]
    assert (gap["missing"], gap["gaps"]) == (4, [[13, 15], [17, 17]])
    assert gap["detail"] == "4 numbered turns never arrived: 13 to 15, 17."
    send(cast, 14, 17)
    assert found(cast)["helper", "sequence_gap"]["gaps"] == [[13, 13], [15, 15]]
    send(cast, 15, 13)
    assert found(cast) == {}


def test_one_assistants_numbers_do_not_fill_anothers_gap(cast):
    send(cast, 1, 3)
    send(cast, 2, None, assistant=deployments.add_assistant(cast.firm, "other", OPERATOR).assistant)
    assert list(found(cast)) == [("helper", "sequence_gap")]


def test_a_number_used_twice_is_a_finding(cast):
    send(cast, 1, 2, 1)
    assert found(cast)["helper", "sequence_reused"]["turns"] == 1


def test_a_turn_is_late_after_a_day(cast):
    send(cast, None, ago=timedelta(hours=23))
    assert found(cast) == {}
    [receipt] = send(cast, None, ago=timedelta(days=5))
    late = found(cast)["helper", "late"]
    assert (late["turns"], late["index"], late["worst_delay_s"] // 86_400) == (1, receipt.index, 5)


def test_an_assistant_is_silent_after_a_day_until_it_sends_again(cast):
    cast.configure(max_oracle_calls=9)
    assert found(cast) == {}
    with clock.stopped_at(clock.now() + timedelta(hours=25)):
        cast.configure(max_oracle_calls=8)
        assert (
            found(cast)["helper", "silent"]["detail"]
            == "No turn has arrived for 25 hours, since it was set up."
        )
        send(cast, None)
        assert found(cast) == {}


def test_a_second_look_reads_only_new_entries_and_agrees_with_the_whole_log(cast, monkeypatch):
    send(cast, 1, 5)
    tally.completeness_of(cast.firm)
    [receipt] = send(cast, 3)
    whole, read, decode = completeness.add({}, cast.leaves()), [], Leaf.decode
    monkeypatch.setattr(Leaf, "decode", lambda raw: read.append(decode(raw)) or read[-1])
    assert tally.completeness_of(cast.firm).senders == whole
    assert [leaf.index for leaf in read] == [receipt.index]


def turn(number):
    facts = {"assistant": "a", "source": "reported", "sequence": number, "occurred_at": timestamp(NOW)}
    return Leaf(log="", index=0, prev="", time=timestamp(NOW), kind="turn", actor="", facts=facts, sealed={})


@given(st.lists(st.lists(st.integers(0, 30), min_size=1), min_size=1))
def test_the_gaps_are_exactly_the_numbers_not_sent_in_any_order_or_pieces(pieces):
    senders, sent = {}, {number for piece in pieces for number in piece}
    for piece in pieces:
        completeness.add(senders, map(turn, piece))
    gaps = [gap for finding in completeness.findings(senders, NOW) for gap in finding.figures.get("gaps", [])]
    assert {n for first, last in gaps for n in range(first, last + 1)} == set(
        range(min(sent), max(sent))
    ) - sent


def test_beat_keeps_the_sum_up_with_the_log(cast, monkeypatch, settings):
    due = tasks.across_firms
    monkeypatch.setattr(tasks, "across_firms", lambda *asked: {(cast.firm.id,)} & set(due(*asked)))
    [receipt] = send(cast, 1)
    tasks.tally_completeness()
    assert [kept.size for kept in cast.rows(CompletenessTally)] == [receipt.index + 1]
    assert tasks.tally_completeness.name in [
        entry["task"] for entry in settings.CELERY_BEAT_SCHEDULE.values()
    ]
