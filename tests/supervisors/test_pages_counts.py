"""Today, Outcomes, the log's filters and the portfolio."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from scipy.stats import binomtest

from ledger import clock, signer
from ledger.access import firms
from ledger.access.authorise import OPERATOR, SYSTEM
from ledger.append import Draft, append
from ledger.outbox import endpoints, sending
from reports.schedules import changes
from reports.schedules.calendars import Cadence, Calendar
from reports.schedules.terms import Terms
from supervisors import cases
from supervisors.findings.notes import write_note
from supervisors.findings.steps import raise_finding
from supervisors.models import Case, CaseVerdict
from supervisors.patterns.actions import open_action
from supervisors.replies import writing
from supervisors.turn_counts import Selection, count_turns
from tests.cast import REFUSED, Cast, event
from tests.receivers import listening


def post(cast, count, **fields):
    fields = {"occurred_at": clock.now().isoformat()} | fields
    results = (
        cast.api().post("/v1/events", {"events": [event(**fields) for _ in range(count)]}).json()["results"]
    )
    return [result["index"] for result in results]


def listed(browser, url):
    return [entry.index for entry, *_ in browser.get(url).context["rows"]]


def finding(cast, days=1):
    return raise_finding(cast.access("supervisor"), "T", "D", [0], clock.now() + timedelta(days=days))


@pytest.fixture(scope="module")
def busy(database):
    cast = Cast(time_zone="Europe/London")
    post(cast, 27, product="pensión & co", vulnerable=False)
    refused = post(cast, 3, product="pensión & co", vulnerable=False, **REFUSED)
    post(cast, 2, vulnerable=True, **REFUSED)
    case = cast.rows(Case, index=refused[0])[0]
    cases.decide(cast.access("officer"), case.id, CaseVerdict.OVER_REFUSAL, "A plain question.")
    return cast


def test_a_share_has_its_denominator_and_exact_interval_or_is_too_few_to_say(busy):
    exact = binomtest(3, 30).proportion_ci()
    large, small = busy.api("supervisor").get(f"{busy.url}/outcomes").json()["groups"]
    assert (large["group"], large["turns"], large["refused"], large["wrongly_refused"]) == ("no", 30, 3, 1)
    assert [large["share"], large["low"], large["high"]] == pytest.approx([0.1, exact.low, exact.high])
    assert (small["group"], small["turns"], small["share"], small["high"]) == ("yes", 2, None, None)
    html = busy.browser("supervisor").get(f"/firms/{busy.slug}/outcomes").text
    assert "2.1% to 26.5%" in html
    assert "Too few to say</td>" in html


@pytest.mark.parametrize("by", ["vulnerable", "topic", "product", "channel", "assistant", "model", "month"])
def test_every_outcome_opens_exactly_its_rows(busy, by):
    browser = busy.browser("supervisor")
    *groups, (_, whole) = browser.get(f"/firms/{busy.slug}/outcomes?by={by}").context["rows"]
    assert [number.count for number in whole] == [32, 5, 0, 5, 1]
    for number in (number for _, numbers in groups for number in numbers if number.count):
        assert len(listed(browser, number.url)) == number.count, number


def test_days_are_the_firms_own_across_a_clock_change(database):
    cast = Cast(time_zone="Europe/London")
    # The clocks went back on the 26th, which had 25 hours.
    times = "25T22:59", "25T23:00", "26T23:59", "27T00:00"
    indexes = [cast.post_event(occurred_at=f"2025-10-{time}:00Z") for time in times]
    counted = {day: counts.turns for day, counts in count_turns(cast.firm, Selection(), "day").items()}
    assert counted == {date(2025, 10, 25): 1, date(2025, 10, 26): 2, date(2025, 10, 27): 1}
    url = f"/firms/{cast.slug}/log?kind=turn&from=2025-10-26&to=2025-10-26"
    assert listed(cast.browser("officer"), url) == [indexes[2], indexes[1]]


def test_other_entries_are_filtered_by_when_they_were_recorded(cast):
    browser, indexes = cast.browser("officer"), []
    for day in (1, 2, 2, 3):
        with clock.stopped_at(datetime(2999, 1, day, tzinfo=UTC)):
            indexes.append(append(cast.firm, SYSTEM, Draft("test.note", {})).index)
    assert listed(browser, f"/firms/{cast.slug}/log?from=2999-01-02&to=2999-01-02") == [
        indexes[2],
        indexes[1],
    ]
    assert listed(browser, f"/firms/{cast.slug}/log?from=2999-01-04") == []


@pytest.mark.parametrize(
    ("path", "says"),
    [
        ("outcomes?from=01/02/2026", "from must be a date"),
        ("outcomes?from=2026-02-02&to=2026-02-01", "to must not be before from"),
        ("outcomes?by=age", "by must be one of"),
        ("log?product=%00", "product must be a label"),
        ("log?to=9999-12-31", "to must be a date"),
        ("today?days=0", "days must be one of"),
    ],
)
def test_a_bad_filter_is_named(busy, path, says):
    response = busy.browser("officer").get(f"/firms/{busy.slug}/{path}")
    assert (response.status_code, says in response.text) == (400, True)


def test_another_firms_labels_are_in_no_picker_or_count(busy, cast):
    browser = cast.browser("supervisor")
    assert "pensión" in busy.browser("supervisor").get(f"/firms/{busy.slug}/log").text
    assert "pensión" not in browser.get(f"/firms/{cast.slug}/log").text
    assert "No turn matches" in browser.get(f"/firms/{cast.slug}/outcomes?assistant=helper").text


def test_today_counts_what_waits_and_each_number_opens_its_rows(cast):
    post(cast, 2, **REFUSED)
    post(cast, 1, vulnerable=True, **REFUSED)
    finding(cast)
    browser = cast.browser("officer")
    with clock.stopped_at(clock.now() + timedelta(hours=30)):
        context = browser.get(f"/firms/{cast.slug}/today").context
        tiles = [tile for tile in (*context["cases"], *context["waiting"]) if tile.count]
        assert {tile.label: tile.count for tile in tiles} == {
            "Overdue": 1,
            "Vulnerable customers": 1,
            "Findings to answer, 1 overdue": 1,
        }
        assert [trend.total.count for trend in context["trends"]] == [3, 3, 0, 3]
        for number in (*tiles, *(trend.total for trend in context["trends"])):
            assert len(browser.get(number.url).context["rows"]) == number.count, number


def test_today_counts_failed_replies_and_overdue_actions(cast):
    failed, _ = (cast.rows(Case, index=index)[0] for index in post(cast, 2, **REFUSED))
    officer, browser = cast.access("officer"), cast.browser("officer")
    with listening() as receiver:
        receiver.status = 410
        endpoints.add(cast.access("engineer"), receiver.url, ["case.reply"])
        writing.write(officer, failed.id, "Set an alert.")
        sending.send_now(cast.firm)
    for days in (1, 9):
        open_action(officer, "Mend the prompt", officer.person.email, clock.now() + timedelta(days=days))
    with clock.stopped_at(clock.now() + timedelta(days=2)):
        _, replies, _, actions, _ = browser.get(f"/firms/{cast.slug}/today").context["waiting"]
        assert (replies.count, actions.count) == (1, 1)
        assert list(browser.get(replies.url).context["cases"]) == [failed]
        assert browser.get(actions.url).text.count("Mend the prompt") == 1


def test_the_portfolio_shows_only_the_authoritys_own_next_report(cast):
    def next_report():
        return cast.browser("supervisor").get("/portfolio").context["rows"][0][1]

    own = changes.add(cast.access("admin"), Terms(Calendar(Cadence.DAILY, "UTC")))
    assert next_report() is None
    theirs = changes.add(cast.access("supervisor"), Terms(Calendar(Cadence.QUARTERLY, "UTC")))
    assert next_report() == theirs.next_due
    changes.end(cast.access("supervisor"), theirs.id)
    changes.end(cast.access("admin"), own.id)


def test_today_warns_of_silence_and_of_certificates(cast):
    browser, start = cast.browser("officer"), clock.now()

    def warnings(days):
        with clock.stopped_at(start + timedelta(days=days)):
            return " ".join(
                alert.says for alert in browser.get(f"/firms/{cast.slug}/today").context["alerts"]
            )

    cast.deployment  # noqa: B018
    assert "no valid certificate" in warnings(0)
    cast.assume_certified()
    assert warnings(0) == ""
    assert "No turn has arrived" in warnings(2)
    assert "certificates lapse on" in warnings(89)
    assert "certificates have lapsed" in warnings(91)


def test_the_portfolio_puts_what_needs_attention_first(database):
    calm, backlog, refused = sorted((Cast() for _ in range(3)), key=lambda cast: cast.firm.name)
    for other in (backlog, refused):
        firms.add_grant(calm.authority, other.firm, OPERATOR)
    post(backlog, 1, vulnerable=True, **REFUSED)
    with refused.as_owner() as owner:
        owner.execute("UPDATE ledger_log SET signer_refusal = 'it was cut'")
    with clock.stopped_at(clock.now() + timedelta(hours=5)):
        response = calm.browser("supervisor").get("/portfolio")
    assert [record.firm for record, _ in response.context["rows"]] == [refused.firm, backlog.firm, calm.firm]
    assert "1 overdue" in response.text


def test_query_counts_do_not_grow_with_rows(cast):
    officer, supervisor = cast.browser("officer"), cast.browser("supervisor")
    pages = (
        "overview",
        "outcomes?by=product",
        "log",
        "log?kind=turn",
        "log/0",
        "evidence",
        "findings",
        "notes",
    )
    visits = [(officer, f"/firms/{cast.slug}/today"), (supervisor, "/portfolio")]
    visits += [(supervisor, f"/firms/{cast.slug}/{page}") for page in pages]

    def queries_after_adding(count):
        for n in range(count):
            post(cast, 1, product=f"product {n}", **REFUSED)
            finding(cast)
            write_note(cast.access("supervisor"), "A note", 0)
        signer.sign(cast.firm)
        supervisor.get("/portfolio")  # Brings the completeness tally up to date.
        counts = []
        for browser, url in visits:
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(url).status_code == 200
            counts.append(len(queries))
        return counts

    assert queries_after_adding(1) == queries_after_adding(4)
