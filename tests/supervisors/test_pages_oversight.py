from datetime import UTC, datetime

import pytest
from django.db import OperationalError

from ledger.access.authorise import SYSTEM
from ledger.append import Draft, append, append_all
from ledger.models import Job
from reports.models import Report
from supervisors.views import entries, oversight
from supervisors.views.facts import moment
from tests.cast import REFUSED, Cast


def verify(cast):
    browser, overview = cast.browser("supervisor"), f"/firms/{cast.slug}/overview"
    browser.post(overview, {"do": "verify"})
    assert "Checking every entry" in browser.post(overview, {"do": "verify"}, follow=True).text
    assert len(cast.rows(Job, ended_at=None)) == 1
    cast.run_jobs()
    return browser.get(overview).text, browser.get("/portfolio").text


def test_integrity_is_unknown_until_checked_and_completeness_is_never_claimed(cast):
    assert "Not checked yet" in cast.browser("supervisor").get("/portfolio").text
    overview, portfolio = verify(cast)
    assert ">Verified<" in overview
    assert ">Verified<" in portfolio
    assert "Cannot be proved" in overview


def test_a_damaged_entry_is_named_and_its_pages_still_open(cast):
    index = cast.post_event(**REFUSED)
    case = cast.leaves("case.opened")[0].facts["case"]
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_entry SET leaf = %s WHERE index = %s", [b"\xff<img src=x>", index])
    overview, portfolio = verify(cast)
    assert f"Entry {index}</a>: " in overview
    assert "Does not verify" in overview
    assert "Does not verify" in portfolio
    browser = cast.browser("officer")
    for page in ("log", f"log/{index}", f"cases/{case}"):
        assert "damaged" in browser.get(f"/firms/{cast.slug}/{page}").text.lower()


def test_the_signers_refusal_outranks_an_earlier_clean_check(cast):
    verify(cast)
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_log SET signer_refusal = 'the log is shorter than it was'")
    html = cast.browser("supervisor").get(f"/firms/{cast.slug}/overview").text
    assert "the log is shorter than it was" in html
    assert ">Verified<" not in html


def test_the_log_is_filtered_and_paged_by_index(cast):
    browser, escalated = cast.browser("officer"), cast.post_event(**REFUSED)
    cast.post_event()
    added = append_all(cast.firm, SYSTEM, [Draft("future.thing", {})] * (entries.PAGE_SIZE + 1))

    def shown(query):
        context = browser.get(f"/firms/{cast.slug}/log?{query}").context
        return [entry.index for entry, *_ in context["rows"]], context["older"]

    assert shown("decision=escalated") == ([escalated], None)
    first, older = shown("kind=future.thing")
    rest, end = shown(f"kind=future.thing&before={older}")
    assert (first + rest, end) == ([entry.index for entry in reversed(added)], None)


def test_an_unknown_kind_of_entry_reads_as_words(cast):
    facts = {"shoe_size": 9, "lace_state": {"is_tied": True}, "notes": [{"mark": "<img src=x>"}], "turn": "?"}
    entry = append(cast.firm, cast.person("admin").actor, Draft("shoe.measured", facts, {"remark": "Snug"}))
    browser, page = cast.browser("officer"), f"/firms/{cast.slug}/log/{entry.index}"
    html = browser.get(page).text
    for part in (
        "Shoe measured",
        "Shoe size",
        "Is tied",
        ">Yes<",
        "Mark: ",
        "&lt;img src=x&gt;",
        cast.person("admin").email,
    ):
        assert part in html
    assert "Snug" not in html
    assert "Snug" in browser.post(page, {"do": "reveal", "purpose": "A check"}).text


def test_a_report_covers_whole_days_in_the_firms_zone(database):
    cast = Cast(time_zone="Europe/London")
    form = {"do": "make", "from": "2026-06-01", "to": "2026-06-30"}
    html = cast.browser("supervisor").post(f"/firms/{cast.slug}/reports", form, follow=True).text
    [report] = cast.rows(Report)
    assert report.starts_at == datetime(2026, 5, 31, 23, tzinfo=UTC)
    assert report.ends_at == datetime(2026, 6, 30, 23, tzinfo=UTC)
    assert "1 Jun 2026 to 30 Jun 2026" in html
    assert "Being made" in html
    assert moment(report.starts_at, cast.firm) == "1 Jun 2026, 00:00 BST"


@pytest.mark.parametrize(
    ("period", "says"),
    [
        ({"from": "soon"}, "From must be a date"),
        ({"from": "2026-06-02", "to": "2026-06-01"}, "ends before it starts"),
    ],
)
def test_a_bad_period_is_named_and_kept_in_the_form(cast, period, says):
    response = cast.browser("officer").post(f"/firms/{cast.slug}/reports", {"do": "make", **period})
    assert (response.status_code, cast.rows(Report)) == (400, [])
    assert says in response.text
    assert f'value="{period["from"]}"' in response.text


def test_a_lost_database_is_a_503_page(cast, monkeypatch):
    def away(firm):
        raise OperationalError

    monkeypatch.setattr(oversight, "last_verification", away)
    response = cast.browser("supervisor").get("/portfolio")
    assert response.status_code == 503
    assert "The database is not available" in response.text
