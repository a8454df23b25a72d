import tracemalloc
from datetime import datetime
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.figures.counting import figures_of
from reports.figures.period import Period
from reports.figures.rates import rate
from reports.forms import FORMS
from reports.forms.phrases import share, span
from tests.reports.logs import (
    BUSY,
    about,
    certificate,
    configured,
    day,
    decided,
    figures,
    issued,
    leaves,
    opened,
    refused,
    repaired,
    reviewed,
    snapshot,
    turn,
)


def counts(*entries, **period):
    return figures(*entries, **period).counts


def pick(found, *names):
    return tuple(found[name] for name in names)


def indexes(found, name):
    return [item["index"] for item in found.lists[name]]


def test_a_turn_belongs_to_the_half_open_period_in_which_it_took_place():
    found = figures(refused(1), refused(2), refused(4), refused(3, recorded=20), start=2, end=4)
    assert indexes(found, "escalations") == [1, 3]
    assert (found.counts["volume"]["turns"], found.counts["turns_outside_period"]) == (2, 2)
    assert pick(found.counts["previous"], "from", "to") == (day(0), day(2))
    assert found.counts["previous"]["volume"]["escalated"] == 1


def test_outages_are_not_turns_and_a_turn_with_no_reply_is_not_a_refusal():
    outage = "turn.failed", {}
    found = counts(
        turn(2),
        repaired(2, model="scripted:demo"),
        refused(2, verdict=None),
        (2, *outage),
        (9, *outage),
        end=9,
    )
    assert found["volume"] == {"turns": 3, "passthrough": 1, "repaired": 1, "escalated": 1}
    assert found["judged"] == {"answered": 1, "partly_refused": 0, "refused": 1, "unjudged": 1}
    assert pick(found, "outages", "scripted_turns", "previous", "unfinished") == (1, 1, None, False)


OVERTURN = decided(3, 0, "over_refusal", second_review=True)


@pytest.mark.parametrize(
    ("steps", "state", "wrong", "overdue"),
    [
        ([], "open", 0, 1),
        ([decided(3, 0, "refusal_correct")], "closed", 0, 0),
        ([decided(3, 0, "over_refusal")], "closed", 1, 0),
        ([OVERTURN], "review", 0, 1),
        ([OVERTURN, about(4, "case.reviewed", 0, agreed=True)], "closed", 1, 0),
        ([OVERTURN, about(4, "case.reviewed", 0, agreed=False)], "review", 0, 1),
        ([decided(3, 0, "over_refusal"), about(4, "case.reopened", 0, due_at=day(9))], "open", 0, 0),
    ],
)
def test_only_a_verdict_that_stands_makes_a_refusal_wrong(steps, state, wrong, overdue):
    found = figures(refused(1), opened(1, 0, 5), *steps, (9, "report.requested", {}), end=2)
    cases = found.counts["cases"]
    assert found.lists["escalations"][0]["case"]["state"] == state
    assert (found.counts["judged"]["refused"], cases["verdicts"]["over_refusal"]) == (1, wrong)
    assert cases["overdue"] == overdue


@pytest.mark.parametrize(
    ("steps", "reply", "unanswered"),
    [
        ([], "none", 1),
        (["webhook"], "sending", 1),
        (["webhook", "failed"], "failed", 1),
        (["webhook", "failed", "delivered"], "delivered", 0),
        (["elsewhere", "webhook", "failed"], "elsewhere", 0),
    ],
)
def test_closed_is_not_answered(steps, reply, unanswered):
    replies = [
        about(3, f"reply.{step}", 0)
        if step in ("failed", "delivered")
        else about(3, "reply.written", 0, channel=step)
        for step in steps
    ]
    found = figures(refused(1, vulnerable="yes"), opened(1, 0, 5), decided(2, 0, "over_refusal"), *replies)
    names = ("unanswered", "unanswered_closed", "unanswered_wrong", "unanswered_vulnerable")
    assert pick(found.counts["cases"], *names) == (unanswered,) * 4
    assert found.lists["escalations"][0]["case"]["reply"] == reply


def test_the_backlog_stands_as_at_the_periods_end_and_follows_on_from_the_one_before():
    found = counts(
        *(opened(1, 0, 3), opened(6, 1, 8), opened(6, 2, 30), decided(7, 2, "refusal_correct")),
        *(decided(11, 1, "needs_adviser"), about(12, "case.reopened", 2, due_at=day(30)), opened(14, 3, 15)),
        decided(15, 0, "over_refusal"),
        start=10,
        end=15,
    )
    moves = ("opening", "opened", "reopened", "closed", "closing", "closed_late", "overdue")
    assert pick(found["backlog"], *moves) == (2, 1, 1, 1, 3, 1, 1)
    assert pick(found["previous"]["backlog"], *moves) == (1, 2, 0, 1, 2, 0, 2)
    assert found["backlog"]["ages"] == {"under_1_day": 0, "under_3_days": 1, "under_7_days": 0, "older": 2}


@pytest.mark.parametrize(
    ("start", "end", "earlier"),
    [
        ("2026-03-01T00:00Z", "2026-04-01T00:00+01:00", "2026-02-01T00:00Z"),
        ("2026-01-01T00:00Z", "2026-04-01T00:00+01:00", "2025-10-01T00:00+01:00"),
        ("2026-03-30T00:00+01:00", "2026-03-31T00:00+01:00", "2026-03-29T00:00Z"),
        ("2026-05-01T08:00Z", "2026-05-01T09:30Z", "2026-05-01T06:30Z"),
    ],
)
def test_the_previous_period_follows_the_calendar(start, end, earlier):
    start, end, earlier = map(datetime.fromisoformat, (start, end, earlier))
    assert Period.between(start, end).previous("Europe/London") == Period.between(earlier, start)


def test_each_late_turn_is_carried_once_and_never_into_a_periods_own_figures():
    log = [
        refused(2),
        refused(3, recorded=10),  # While the first report was being typeset.
        issued(10, 10, size=1),
        turn(4, recorded=11),
        issued(12, 10, size=4),  # A second version, which the first one's readers may never see.
        refused(13),
        issued(20, 20, size=6),
        repaired(5, recorded=21),
    ]
    second, third = figures(*log[:6], start=10, end=20), figures(*log, start=20, end=30)
    assert pick(second.counts["late"], "report", "turns", "escalated") == ("report-10", 2, 1)
    assert (indexes(second, "late_escalations"), indexes(second, "escalations")) == ([1], [5])
    assert (third.counts["late"]["turns"], indexes(third, "late_repairs")) == (1, [7])
    assert (second.counts["volume"]["turns"], third.counts["volume"]["turns"]) == (1, 0)
    assert counts(*log, start=1, end=10)["volume"]["turns"] == 4
    assert counts(*log, start=11, end=20)["late"] is None


def test_gaps_reuse_delay_and_silence_are_counted_by_assistant():
    numbered = [turn(3, sequence=n) for n in (7, 8, 12, 8, 9)]
    found = counts(configured(1, assistant="idle"), *numbered, turn(2, recorded=4, source="reported"))
    helper, idle = found["completeness"]["assistants"]
    assert pick(helper, "turns", "missing", "reused", "delayed", "silent") == (6, 2, 1, 1, False)
    assert pick(idle, "turns", "last_turn_at", "silent") == (0, None, True)
    assert found["completeness"]["sources"] == {"gateway": 5, "reported": 1, "imported": 0}


def test_each_obligation_keeps_its_labellers_apart():
    found = counts(
        *(repaired(1), repaired(1), refused(1, reason="no_certificate"), refused(1), turn(1)),
        *(opened(1, 2, 5), opened(1, 3, 5), decided(2, 2, "over_refusal"), decided(2, 3, "refusal_correct")),
        *(reviewed(2, 0, "repaired", "leak"), reviewed(3, 0, "repaired", "sound")),
        *(reviewed(3, 1, "repaired", "not_a_refusal"), reviewed(3, 4, "passthrough", "sound")),
        *(reviewed(4, 0, "repaired", "leak", "fca"), reviewed(4, 2, "escalated", "over_refusal", "fca")),
        *(certificate(4, held_out=40, leaks=1), certificate(4, "DE_URGENCY", held_out=40, leaks=1)),
    )
    shown = {
        name: [pick(rates[who], "count", "n") for who in ("firm", "supervisor", "judge")]
        for name, rates in found["obligations"].items()
    }
    assert shown == {
        "repaired": [(1, 2), (0, 1), (2, 3)],
        "leaked": [(0, 1), (1, 1), (1, 40)],
        "altered": [(1, 2), (0, 0), (0, 1)],
    }
    assert pick(found["oversight"]["disagreement"], "count", "n") == (1, 2)
    assert pick(found["oversight"], "leaks", "repairs_reviewed") == ([0], 2)


@pytest.mark.parametrize(("start", "leaks"), [(1, [0]), (4, []), (7, [0])])
def test_a_leak_shows_in_its_turns_period_and_in_the_one_in_which_it_was_found(start, leaks):
    found = counts(repaired(2), reviewed(8, 0, "repaired", "leak"), start=start, end=start + 3)
    assert found["oversight"]["leaks"] == leaks


@pytest.mark.parametrize(("count", "n"), [(0, 1), (1, 1), (0, 10), (2, 10), (29, 30), (7, 120)])
def test_an_interval_is_exact_and_rounded_outwards(count, n):
    def chance(outcomes, thousandths):
        p = Fraction(thousandths, 1000)
        return sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in outcomes)

    low, high = pick(rate(count, n), "low", "high")
    at_least, at_most, tail = range(count, n + 1), range(count + 1), Fraction(1, 40)
    assert chance(at_least, low) <= tail < chance(at_least, low + 1) if count else low == 0
    assert chance(at_most, high) <= tail < chance(at_most, high - 1) if count < n else high == 1000


def test_oversight_controls_and_follow_up_are_counted():
    found = figures(*BUSY, start=10, end=20)
    oversight, controls = pick(found.counts, "oversight", "controls")
    assert pick(oversight, "decisions", "in_bulk", "bulk_decisions", "referred", "upheld") == (2, 1, 1, 1, 1)
    assert oversight["sampling"] == {
        "firm": {"samples": 1, "drawn": 3, "reviewed": 1, "faults": 0},
        "supervisor": {"samples": 0, "drawn": 0, "reviewed": 1, "faults": 1},
    }
    changes = [pick(change, "setting", "before", "after") for change in controls["changes"]]
    assert changes == [("stopped", False, True), ("model", "a", "b")]
    assert (controls["stops"], controls["erased_entries"], controls["acts"]["text_erased"]) == (1, 1, 1)
    assert controls["budget"] == {"turns": 2, "calls": 4, "most_calls": 2, "spent": 0, "exceeded": 0}
    overdue = {"cases_overdue": 3, "findings_open": 1, "findings_overdue": 1, "actions_overdue": 1}
    assert found.counts["attention"] == overdue
    assert [item["qualified"] for item in found.lists["attestations"]] == [True]
    debt = next(group for group in found.counts["outcomes"][1]["groups"] if group["group"] == "debt")
    assert pick(debt, "turns", "escalated", "wrongly_refused") == (1, 1, 0)


@pytest.mark.parametrize(
    ("steps", "states"),
    [
        ([(3, "answered")], ["answered"]),
        ([(3, "answered"), (6, "closed")], ["closed"]),
        ([(3, "closed")], []),
    ],
)
def test_a_finding_is_listed_until_the_period_in_which_it_was_closed(steps, states):
    entries = [
        (on, f"finding.{step}", {"finding": "f", "due_at": day(2)}) for on, step in [(1, "raised"), *steps]
    ]
    listed = figures(*entries, start=5).lists["findings"]
    assert [(item["state"], item["overdue"]) for item in listed] == [(state, False) for state in states]


def test_each_count_of_a_certificate_has_its_own_n_and_bound_and_untested_is_not_passed():
    found = counts(
        certificate(1),
        certificate(1, "DE_URGENCY", standing="untested"),
        certificate(1, "DEPERSONALIZE", standing="over_leakage_budget"),
    )["certificates"]
    [held] = found["runs"][0]["passed"]
    assert pick(found, "passed", "failed", "untested") == (1, 1, 1)
    assert [held[name]["high"] for name in ("served_flips", "flips", "leaks")] == [259, 507, None]


@pytest.mark.parametrize(
    ("later", "period", "states"),
    [
        ([turn(5)], {}, ["current"]),
        ([turn(21)], {}, ["expired"]),
        ([turn(21)], {"end": 10}, ["current"]),
        ([configured(5, "b"), turn(21)], {}, ["void"]),
        ([configured(5, "b"), configured(6, "a")], {}, ["current"]),
        ([configured(5, "b")], {"end": 4}, ["current"]),
        ([certificate(5)], {}, ["current", "replaced"]),
        ([certificate(5)], {"start": 6}, ["current"]),
        ([], {"end": 1}, []),
    ],
)
def test_a_certification_is_shown_as_it_stood_at_the_end_of_the_period(later, period, states):
    runs = counts(certificate(2, expires=20), *later, **period)["certificates"]["runs"]
    assert [run["state"] for run in runs] == states


def test_memory_does_not_follow_the_turns_that_are_only_counted():
    def peak(turns):
        tracemalloc.start()
        log = leaves(turn(1, sequence=n) for n in range(turns))
        assert figures_of(log, Period(), "UTC").counts["volume"]["turns"] == turns
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(2000) < peak(200) + 30_000


_ODD = st.sampled_from(
    [None, -1, 0, True, [], [{}], {}, "", "|\n#", "2026-05-99T00:00:00.000000Z", "escalated"]
)
_CHANGES = st.lists(st.tuples(st.sampled_from(range(len(BUSY))), st.integers(0, 9), _ODD), max_size=8)


@given(_CHANGES, st.lists(st.sampled_from(BUSY), max_size=8))
def test_the_figures_add_up_and_are_written_whatever_facts_were_altered(changes, more):
    entries = [(on, kind, dict(facts)) for on, kind, facts in [*BUSY, *more]]
    for at, nth, value in changes:
        if facts := entries[at][2]:
            facts[sorted(facts)[nth % len(facts)]] = value
    report = snapshot(*entries, start=10, end=20)
    files = {format: FORMS[format].render(report) for format in ("json", "md")}
    assert files["md"].endswith(b"End of report.\n")
    found = report.figures.counts
    for part in (found, found["previous"]):
        volume, cases, backlog = pick(part, "volume", "cases", "backlog")
        assert volume["turns"] == sum(part["judged"].values()) == sum(volume.values()) / 2
        assert volume["escalated"] == cases["open"] + sum(cases["verdicts"].values()) + cases["missing"]
        assert volume["escalated"] == sum(pick(cases, "delivered", "elsewhere", "unanswered"))
        assert backlog["closing"] == sum(pick(backlog, "opening", "opened", "reopened")) - backlog["closed"]
        assert backlog["closing"] == sum(backlog["ages"].values())
    assert found["backlog"]["opening"] == found["previous"]["backlog"]["closing"]
    assert {sum(group["turns"] for group in cut["groups"]) for cut in found["outcomes"]} == {
        found["volume"]["turns"]
    }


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
