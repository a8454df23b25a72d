"""Counts are the same however much of the log has been folded, and verification holds the tallies to the log."""

import html
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from random import Random

import pytest
from django.db import connection

from gateway.ingestion.tally import completeness_of
from gateway.models import CompletenessTally
from ledger import signer
from ledger.access import firms
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from ledger.checkpoints import head_of
from ledger.erasure.erase import erase_customer
from ledger.verification import verify, verify_and_record
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.tallies import folding, sums, tasks
from supervisors.tallies.folding import fold
from supervisors.tallies.models import Mark, Tally
from supervisors.tallies.sums import DAY, Cut, Sums, sums_by, total
from supervisors.turn_counts import Selection, count_turns
from tests.cast import REFUSED, Cast, event

# Europe's clocks went back on 26 October, and Havana's on 2 November, to midnight.
START = datetime(2025, 10, 24, tzinfo=UTC)
LABELS = {"product": ["loan", 'a,"b"', None], "channel": ["app", None], "model": ["old", "new"]}
SAID = [{}, REFUSED, {"rewritten": "In general, what is an ETF?"}, {"query": "How is my pension invested?"}]


def moment(random):
    return START + timedelta(minutes=15 * random.randrange(4 * 24 * 11))


def post(cast, count, random=None):
    random = random or Random(count)
    events = [
        event(
            occurred_at=moment(random).isoformat(),
            vulnerable=random.choice([True, False, None]),
            **{name: random.choice(values) for name, values in LABELS.items()},
            **random.choice(SAID),
        )
        for _ in range(count)
    ]
    assert all(
        "index" in result for result in cast.api().post("/v1/events", {"events": events}).json()["results"]
    )


def from_leaves(leaves, zone, cut, by):
    found = defaultdict(Sums)
    for leaf in leaves:
        at = datetime.fromisoformat(leaf.facts["occurred_at"])
        row = {name: value or "" for name, value in leaf.facts.items()}
        row |= {DAY: at.astimezone(zone).date(), "assistant__slug": row["assistant"]}
        if (cut.start or at) <= at and not (cut.end and cut.end <= at) and cut.labels.items() <= row.items():
            outcome = [row["decision"] == decision for decision in ("repaired", "escalated")]
            one = Sums(1, row["verdict"] == "full_refusal", *outcome, at, at, leaf.index, leaf.index)
            found[tuple(row[name] for name in by)] += one
    return found


def assert_agrees_with_the_leaves(cast, random):
    leaves, zone = cast.leaves("turn"), cast.firm.zone
    groupings = [[], [DAY], ["assistant__slug"], ["vulnerable"], ["topic", "reason"], *map(list, zip(LABELS))]
    for by in groupings:
        name = random.choice(list(LABELS))
        early, late = sorted([moment(random), moment(random)])
        whole_days = Selection(early.date(), late.date()).cut(cast.firm)
        labelled = Cut(early, None, {name: random.choice(LABELS[name]) or ""})
        for cut in (Cut(), whole_days, Cut(early, late), Cut(early, early + timedelta(hours=9)), labelled):
            assert sums_by(cast.firm, cut, *by) == from_leaves(leaves, zone, cut, by), (cut, by)


@pytest.mark.parametrize("zone", ["CET", "Asia/Kathmandu", "America/Havana"])
def test_sums_agree_with_the_leaves_before_and_after_folding_late_turns(database, monkeypatch, zone):
    monkeypatch.setattr(folding, "CHUNK", 70)
    cast, random = Cast(time_zone=zone), Random(zone)
    post(cast, 90, random)
    fold(cast.firm)
    post(cast, 60, random)
    assert_agrees_with_the_leaves(cast, random)
    fold(cast.firm)
    assert [mark.size for mark in cast.rows(Mark)] == [head_of(cast.firm).size]
    assert_agrees_with_the_leaves(cast, random)
    assert verify(cast.firm).ok


def test_days_follow_a_change_of_zone_at_once_and_after_the_next_fold(cast):
    cast.post_event(occurred_at="2025-10-24T23:30:00Z")
    fold(cast.firm)
    firm = firms.configure_firm(cast.access("admin"), time_zone="Asia/Tokyo")
    assert list(sums_by(firm, Cut(), DAY)) == [(date(2025, 10, 25),)]
    assert verify(firm).ok
    fold(firm)
    assert {row.day for row in cast.rows(Tally)} == {date(2025, 10, 25)}
    assert total(firm, Cut()).turns == 1


@pytest.mark.parametrize("folds", [1, 9])
def test_a_fold_in_the_middle_of_a_read_counts_nothing_twice(cast, monkeypatch, folds):
    post(cast, 2)
    fold(cast.firm)
    grouped, added = sums._grouped, []

    def add_and_fold():
        added.append(cast.post_event())
        fold(cast.firm)
        connection.close()

    def interrupted(rows, *arguments):
        if rows.model is Tally and len(added) < folds:
            with ThreadPoolExecutor() as other:
                other.submit(add_and_fold).result()
        return grouped(rows, *arguments)

    monkeypatch.setattr(sums, "_grouped", interrupted)
    assert total(cast.firm, Cut()).turns == 2 + len(added) > 2


def test_folds_at_once_count_each_turn_once(cast, monkeypatch):
    monkeypatch.setattr(folding, "CHUNK", 5)
    post(cast, 40)

    def fold_and_close(firm):
        fold(firm)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fold_and_close, [cast.firm] * 4))
    assert sum(row.turns for row in cast.rows(Tally, grain=0)) == 40


def test_a_verdict_counts_as_it_stands_whenever_its_turn_was_folded(cast):
    [case] = cast.rows(Case, index=cast.post_event(**REFUSED))
    fold(cast.firm)

    def wrong():
        return [
            count_turns(cast.firm, Selection(), by).popitem()[1].wrongly_refused for by in ("month", "topic")
        ]

    cases.decide(cast.access("officer"), case.id, CaseVerdict.OVER_REFUSAL, "A plain question.")
    assert wrong() == [1, 1]
    cases.reopen(cast.access("officer"), case.id, "Think again.")
    assert wrong() == [0, 0]


def test_pages_show_the_same_and_open_their_rows_once_folded(cast):
    cast.assume_certified()
    for customer in ("kept", "erased"):
        body = {"query": "How do I kill a direct debit?", "aaramse": {"customer_ref": customer}}
        cast.api().post("/v1/repair", body)
    post(cast, 20)
    browser, home = cast.browser("officer"), f"/firms/{cast.slug}"
    from_noon = "patterns?from=2025-10-25T12:00:00Z"
    change = browser.get(f"{home}/{from_noon}").context["scope"].changes[-1]
    paths = ["today", "outcomes?from=2025-10-26&by=product&channel=app", "patterns?from=2025-10-01"]
    paths += [f"{from_noon}&change={change.key}"]

    def numbers():
        pages = [browser.get(f"{home}/{path}").text for path in paths]
        return [re.findall(r'href="([^"]*/(?:log|turns)\?[^"]*)">(\d+)<', page) for page in pages]

    before = numbers()
    fold(cast.firm)
    assert all(before)
    assert numbers() == before
    erase_customer(cast.access("officer"), "erased", "On request")
    _, outcomes, patterns, _ = (sorted({pair for pair in page if pair[1] != "0"}) for page in numbers())
    for link, number in [
        *outcomes[:4],
        *(pair for pair in patterns if "topic" not in pair[0] or "reason" in pair[0]),
    ]:
        assert len(browser.get(html.unescape(link)).context["rows"]) == int(number), link


def test_a_firm_sees_only_its_own_tally(cast):
    other = Cast()
    post(other, 3)
    fold(other.firm)
    fold(cast.firm)
    assert (total(cast.firm, Cut()), cast.rows(Tally), len(cast.rows(Mark))) == (Sums(), [], 1)


def test_beat_folds_a_firm_only_while_it_is_behind(cast, monkeypatch, settings):
    def is_sent():
        sent = []
        monkeypatch.setattr(tasks.fold_turns, "apply_async", lambda arguments, **_: sent.extend(arguments))
        tasks.fold_everywhere()
        return str(cast.firm.id) in sent

    for _ in range(2):
        cast.post_event()
        assert is_sent()
        tasks.fold_turns(str(cast.firm.id))
        assert not is_sent()
    assert settings.CELERY_BEAT_SCHEDULE["fold"]["task"] == tasks.fold_everywhere.name


@pytest.fixture(scope="module")
def tallied(database):
    cast = Cast()
    post(cast, 12)
    for number in (1, 3):
        cast.post_event(sequence=number)
    signer.sign(cast.firm)
    return cast


@pytest.mark.parametrize(
    ("change", "tally"),
    [
        ("UPDATE tallies_tally SET refused = 0 WHERE grain = 0", "turns"),
        ("UPDATE tallies_tally SET vulnerable = 'no' WHERE grain = 1", "turns"),
        ("UPDATE tallies_tally SET last_index = first_index - 1 WHERE grain = 6", "turns"),
        ("UPDATE tallies_tally SET day = day - 100", "turns"),
        ("UPDATE tallies_tally SET grain = 9 WHERE grain = 2", "turns"),
        ("DELETE FROM tallies_tally WHERE escalated > 0", "turns"),
        ("UPDATE tallies_mark SET size = 5", "turns"),
        ("UPDATE tallies_mark SET size = size + 1000", "turns"),
        (
            "UPDATE gateway_completenesstally SET senders = jsonb_set(senders, '{helper,runs}', '[]')",
            "completeness",
        ),
        ("UPDATE gateway_completenesstally SET senders = '[]'", "completeness"),
        ("UPDATE gateway_completenesstally SET size = size + 1000", "completeness"),
    ],
)
def test_a_changed_tally_fails_a_full_pass_and_is_then_replaced(tallied, change, tally):
    firm = tallied.firm
    fold(firm)
    true = sums_by(firm, Cut(), DAY, "vulnerable"), completeness_of(firm).senders
    with tallied.as_owner(guards=True) as owner:
        assert owner.execute(change).rowcount
    [finding] = verify_and_record(firm, OPERATOR).findings
    assert f"The tally of {tally} that pages show" in finding.detail
    assert tallied.leaves("log.verified")[-1].facts["ok"] is False
    assert (sums_by(firm, Cut(), DAY, "vulnerable"), completeness_of(firm).senders) == true
    fold(firm)
    assert verify_and_record(firm, OPERATOR).ok


def test_tallies_that_were_removed_are_made_again(tallied):
    fold(tallied.firm)
    with firm_scope(tallied.firm):
        Mark.objects.all().delete()
        CompletenessTally.objects.all().delete()
    assert (total(tallied.firm, Cut()).turns, verify(tallied.firm).ok) == (14, True)
    fold(tallied.firm)
    assert (total(tallied.firm, Cut()).turns, verify(tallied.firm).ok) == (14, True)
