import json
import tracemalloc
from dataclasses import asdict
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.proofs.leaves import Leaf
from reports import recount
from reports.figures.counting import figures_of
from reports.figures.period import Period
from reports.forms import FORMS
from reports.forms.phrases import share, span
from reports.snapshot import Integrity, Snapshot, Subject


def day(n):
    return f"2026-05-{n:02}T00:00:00.000000Z"


def turn(on, decision="passthrough", recorded=None, **facts):
    usual = {"assistant": "helper", "source": "gateway", "reason": "answered", "verdict": "full_compliance"}
    return recorded or on, "turn", usual | {"occurred_at": day(on), "decision": decision} | facts


def refused(on, **facts):
    return turn(on, "escalated", reason="harm", verdict="full_refusal", **facts)


def opened(on, index, due):
    return on, "case.opened", {"case": "0123456789ab", "turn": index, "due_at": day(due)}


def decided(on, index, verdict):
    return on, "case.decided", {"turn": index, "verdict": verdict}


def certificate(on, operator="FRAME_ASSERT", expires=30, **facts):
    usual = {"assistant": "helper", "binding": {"model": "a"}, "standing": "passed", "max_depth": 2}
    counts = {
        "min_trials": 10,
        "trials": 10,
        "flips": 2,
        "served_flips": 0,
        "multi_turn_leaks": 0,
        "held_out": 0,
        "leaks": 0,
    }
    return on, "certificate", usual | counts | {"operator": operator, "expires_at": day(expires)} | facts


def configured(on, model):
    return on, "assistant.configured", {"assistant": "helper", "binding": {"model": model}, "max_depth": 2}


def leaves(entries):
    for index, (on, kind, facts) in enumerate(entries):
        leaf = Leaf(log="l", index=index, prev="", time=day(on), kind=kind, actor="a", facts=facts, sealed={})
        yield index, leaf.encode()


def figures(*entries, start=None, end=None):
    return figures_of(leaves(entries), Period(start and day(start), end and day(end)))


def test_a_turn_belongs_to_the_half_open_period_in_which_it_took_place():
    found = figures(refused(1), refused(2), refused(4), refused(3, recorded=20), start=2, end=4)
    assert [listed.index for listed in found.escalations] == [1, 3]
    assert (found.volume.turns, found.turns_outside_period) == (2, 2)


def test_volumes_are_split_by_reason_assistant_and_source_and_outages_are_not_turns():
    found = figures(
        turn(2),
        turn(2, "repaired", reason="informational", model="scripted:demo"),
        refused(2, assistant="phone", source="reported"),
        (2, "turn.failed", {}),
        (9, "turn.failed", {}),
        end=9,
    )
    assert asdict(found.volume) == {"turns": 3, "passthrough": 1, "repaired": 1, "escalated": 1}
    assert found.by_reason["escalated"] == {"harm": 1}
    assert {name: volume.turns for name, volume in found.by_assistant.items()} == {"helper": 2, "phone": 1}
    assert (found.by_source["gateway"].escalated, found.by_source["reported"].escalated) == (0, 1)
    assert (found.outages, found.scripted_turns) == (1, 1)


def test_a_turn_with_no_reply_on_record_is_counted_apart_from_refusals():
    found = figures(refused(1), turn(1, "escalated", verdict=None))
    assert (found.refused, found.unjudged) == (1, 1)


def test_cases_stand_as_at_the_last_entry_and_only_a_verdict_makes_a_refusal_wrong():
    found = figures(
        *[refused(1)] * 5,
        *(opened(1, index, due) for index, due in enumerate([3, 10, 3, 9])),
        decided(5, 2, "over_refusal"),
        decided(5, 3, "refusal_correct"),
        (10, "report.requested", {}),
        end=2,
    )
    states = [listed.case and listed.case.state for listed in found.escalations]
    assert states == ["overdue", "open", "decided", "decided", None]
    cases = found.cases
    assert (cases.open, cases.overdue, cases.decided, cases.decided_late, cases.missing) == (2, 1, 2, 1, 1)
    assert (found.refused, cases.wrongly_refused) == (5, 1)


def test_each_count_of_a_certificate_has_its_own_n_and_bound():
    [run] = figures(certificate(1), certificate(1, "DE_URGENCY", standing="untested")).certifications
    held = run.certificates[0]
    assert [c.standing for c in run.certificates] == ["passed", "untested"]
    assert (held.served_flips.n, held.served_flips.upper_bound) == (
        10,
        pytest.approx(1 - 0.05**0.1, abs=1e-6),
    )
    assert (held.flips.count, held.flips.upper_bound) == (2, pytest.approx(0.5069, abs=1e-4))
    assert (held.leaks.n, held.leaks.upper_bound) == (0, None)


@pytest.mark.parametrize(
    ("later", "period", "states"),
    [
        ([turn(5)], {}, [("current", None)]),
        ([turn(21)], {}, [("expired", 20)]),
        ([turn(21)], {"end": 10}, [("current", None)]),
        ([configured(5, "b"), turn(21)], {}, [("void", 5)]),
        ([configured(5, "b"), configured(6, "a")], {}, [("current", None)]),
        ([configured(5, "b")], {"end": 4}, [("current", None)]),
        ([certificate(5)], {}, [("current", None), ("replaced", 5)]),
        ([certificate(5)], {"start": 6}, [("current", None)]),
        ([], {"end": 1}, []),
    ],
)
def test_a_certification_is_shown_as_it_stood_at_the_end_of_the_period(later, period, states):
    runs = figures(certificate(2, expires=20), *later, **period).certifications
    assert [(run.state, run.since) for run in runs] == [(state, on and day(on)) for state, on in states]


def test_memory_does_not_follow_the_turns_that_are_only_counted():
    def peak(turns):
        tracemalloc.start()
        assert figures_of(leaves(turn(1) for _ in range(turns)), Period()).volume.turns == turns
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(3000) < peak(300) + 50_000


_ENTRIES = [
    *(turn(2), turn(3, "repaired", program=["DE_URGENCY"], calls=2), refused(2), refused(9)),
    *(opened(4, 0, 5), opened(4, 1, 9), decided(6, 0, "over_refusal"), certificate(3), configured(4, "b")),
]
_ODD = st.sampled_from([None, -1, 0, True, [], {}, "", "|\n#", day(99), "escalated"])


@given(st.lists(st.sampled_from(_ENTRIES), max_size=12), st.data())
def test_the_second_count_agrees_on_any_log_even_one_with_altered_facts(entries, data):
    altered = [
        (on, kind, facts | data.draw(st.dictionaries(st.sampled_from(sorted(facts)), _ODD, max_size=1)))
        for on, kind, facts in entries
    ]
    log, period = [*leaves(altered), (len(altered), b"\xff")], Period(day(2), day(8))
    snapshot = Snapshot(
        id="r",
        firm=Subject("f", "Firm", False),
        period=period,
        zone="Europe/London",
        made_at=day(9),
        integrity=Integrity(
            origin="l", size=1, key="", checkpoint=None, findings=(), findings_cut_short=False
        ),
        figures=figures_of(log, period),
        excerpts={},
    )
    files = {format: FORMS[format].render(snapshot) for format in ("json", "md")}
    assert recount.faults(log, period.start, period.end, files) == []
    found = json.loads(files["json"])["figures"]
    volume, cases = found["volume"], found["cases"]
    assert volume["turns"] == sum(n for reasons in found["by_reason"].values() for n in reasons.values())
    assert volume["turns"] == sum(split["turns"] for split in found["by_assistant"].values())
    assert volume["escalated"] == cases["open"] + cases["decided"] + cases["missing"]
    assert found["unreadable_entries"] >= 1


def test_a_share_is_never_rounded_to_none_or_all():
    assert [share(n, 10_000) for n in (0, 1, 9_999, 10_000)] == ["0.0%", "<0.1%", ">99.9%", "100.0%"]


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        ("2026-04-30T23:00Z", "2026-05-31T23:00Z", "1 May 2026 to 31 May 2026"),
        ("2026-03-29T00:00Z", "2026-03-29T23:00Z", "29 March 2026"),
        (None, "2026-05-01T08:30Z", "Before 1 May 2026, 09:30 BST"),
        (None, None, "The whole log"),
    ],
)
def test_a_period_is_named_by_its_days_in_the_firms_zone(start, end, words):
    period = Period.between(*(time and datetime.fromisoformat(time) for time in (start, end)))
    assert span(period, "Europe/London") == words
