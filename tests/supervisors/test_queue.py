"""Filters, search, "claim next" and the export."""

import csv
import io
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from ledger import clock
from ledger.erasure.erase import erase_customer
from supervisors import case_export, case_search, cases
from supervisors.case_filters import Filters, statuses
from supervisors.models import CaseVerdict
from supervisors.views import pages
from tests.supervisors.test_pages_cases import listed, open_case, url


def queue(cast):
    return f"/firms/{cast.slug}/cases"


def ask(cast, query, **fields):
    return open_case(cast, query=query, decision="escalated", **fields)


def search(cast, words, role="officer", **form):
    return cast.browser(role).post(queue(cast), {"do": "search", "words": words, **form}, follow=True)


def ids(response):
    return [case.id for case, _ in response.context["rows"]]


def exported(cast, address, role="officer"):
    return read(cast.browser(role).post(address, {"do": "export"}))


def read(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


def test_each_filter_narrows_the_list_and_each_count_opens_its_rows(cast, outsider):
    pension = ask(cast, "What is a pension annuity?").id
    complaint = ask(cast, "I want to make a complaint about your fees.").id
    vulnerable = ask(cast, "What is a mortgage?", vulnerable=True).id
    cases.assign(cast.access("admin"), pension, cast.person("officer").email)
    expected = {
        "status=due_soon": [vulnerable],
        "status=rights": [complaint],
        "rights=no&vulnerable=no": [pension],
        "assignee=me": [pension],
        f"assignee={cast.person('officer').id}": [pension],
        f"assignee={outsider.person('officer').id}": [],
        "assignee=nobody": [vulnerable, complaint],
        "assistant=helper&topic=pensions": [pension],
        "assistant=another": [],
        "status=all": [vulnerable, complaint, pension],
    }
    assert {query: listed(cast, f"?{query}") for query in expected} == expected
    counts = {code: n for code, _, n, _ in cast.browser("officer").get(queue(cast)).context["lists"]}
    assert counts == {status: len(listed(cast, f"?status={status}")) for status in statuses()}


def test_a_decided_case_is_unanswered_until_a_reply_is_made_on_its_page(cast):
    answered, waiting, still_open = (open_case(cast) for _ in range(3))
    cases.decide_together(
        cast.access("officer"), [answered.id, waiting.id], CaseVerdict.OVER_REFUSAL, "Plain."
    )
    browser, form = (
        cast.browser("officer"),
        {"do": "reply", "message": "Keep a buffer.", "channel": "webhook"},
    )
    refused = browser.post(url(cast, answered), form)
    assert (refused.status_code, "Keep a buffer.</textarea>" in refused.text) == (409, True)
    assert listed(cast, "?status=unanswered") == [answered.id, waiting.id]

    html = browser.post(url(cast, answered), form | {"channel": "elsewhere", "comment": "Half typed"}).text

    assert (html.count("Keep a buffer."), "Half typed</textarea>" in html) == (1, True)
    assert "Keep a buffer." not in cast.browser("supervisor").get(url(cast, answered)).text
    assert listed(cast, "?status=unanswered") == [waiting.id]
    assert listed(cast, "?status=all&answered=yes") == [answered.id]
    assert listed(cast, "?status=all&answered=no") == [still_open.id, waiting.id]
    assert "Not answered" in browser.get(f"{queue(cast)}?status=decided").text
    rows = exported(cast, f"{queue(cast)}?status=decided")
    assert [row["Customer answered"] for row in rows] == ["Not answered", "Answered"]


def test_a_bad_filter_is_named(cast):
    officer = cast.api("officer")
    for query in ("assignee=x", "topic=%00", "bulk=1", "search=-1", "reference=zz", "rights=1", "search=1"):
        assert officer.get(f"{cast.url}/cases?{query}").json()["error"]["param"] == query.partition("=")[0]


def test_a_search_ignores_case_and_accents_and_its_export_has_the_screens_rows(cast, outsider, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    monkeypatch.setattr(case_export, "CHUNK", 2)
    wanted = [ask(cast, query) for query in ("Mi pensión", "My PENSION pot", "La pensio\u0301n")]
    ask(cast, "My mortgage")
    ask(outsider, "Su pensión")

    first = search(cast, "pensión")

    [(address, _)] = first.redirect_chain
    assert "pensi" not in address
    assert 'value="pensión"' in first.text
    assert ids(first) + ids(cast.browser("officer").get(f"{address}&page=2")) == [case.id for case in wanted]
    assert [row["Reference"] for row in exported(cast, first.context["here"])] == [
        c.reference for c in wanted
    ]
    looked = cast.leaves("text.revealed")[0]
    assert looked.facts == {"where": "search", "entries": [case.index for case in wanted]}
    assert cast.texts(looked.index) == {"purpose": "pensión"}
    assert cast.browser("supervisor").get(address).status_code == 403


def test_every_word_must_occur_and_none_is_a_pattern(cast):
    fee, street = (
        ask(cast, "Is the fee 100% of it?", customer_ref="C-9"),
        ask(cast, "I can\u2019t find Straße 年金"),
    )
    expected = {"it? FEE": [fee], "%": [fee], "C-9": [fee], "can't strasse": [street], "年金": [street]}
    expected |= {"fee find": [], ".*": [], "_": [], "\x00": []}
    assert {words: ids(search(cast, words)) for words in expected} == {
        words: [case.id for case in found] for words, found in expected.items()
    }
    assert search(cast, "\u0301").status_code == 400


def test_erased_text_is_never_found_and_the_words_that_found_it_go_too(cast):
    ask(cast, "My name is Zebulon", customer_ref="c1")
    [(address, _)] = search(cast, "zebulon").redirect_chain
    erase_customer(cast.access("officer"), "c1", "Asked.")

    earlier, again = cast.browser("officer").get(address), search(cast, "zebulon")

    assert ids(earlier) == ids(again) == []
    assert "zebulon" not in earlier.text.lower()
    assert 'value="zebulon"' in again.text
    searches = [leaf for leaf in cast.leaves("text.revealed") if leaf.facts["where"] == "search"]
    assert [cast.texts(leaf.index) for leaf in searches] == [None, None]


def test_a_supervisor_finds_a_reference_in_any_list_but_searches_no_text(cast, outsider):
    case = ask(cast, "My pension")
    cases.decide(cast.access("officer"), case.id, CaseVerdict.NEEDS_ADVISER, "Advice.")
    for words in (case.reference, case.reference.lower().replace("-", "")):
        assert search(cast, words, "supervisor").redirect_chain == [(url(cast, case), 302)]
    for words in ("pension", ask(outsider, "Theirs").reference):
        assert "No case has that reference" in search(cast, words, "supervisor", status="all").text
    assert cast.leaves("text.revealed") == []
    assert ids(search(cast, "pension")) == []
    assert ids(search(cast, "pension", everywhere="yes")) == [case.id]


@pytest.mark.parametrize("limit", ["MOST_READ", "MOST_FOUND"])
def test_a_search_that_stops_short_says_so(cast, monkeypatch, limit):
    monkeypatch.setattr(case_search, limit, 1)
    _, newer = ask(cast, "A pension"), ask(cast, "Another pension")
    assert "Older cases may match too" in search(cast, "pension").text
    officer = cast.api("officer")
    done = officer.post(f"{cast.url}/cases/search", {"words": "pension"}).json()
    [found] = officer.get(f"{cast.url}/cases?search={done['search']}").json()["results"]
    assert (found["id"], done["complete"]) == (str(newer.id), False)


def test_text_round_trips_through_the_export_and_a_formula_is_inert(cast):
    kept = ['He said "no", £5', "one\ntwo", "年金", "-5.00"]
    formulas = ["=1+1", "-1+1", "@SUM(A1)", " =1+1", "\t+A1"]
    with clock.stopped_at(began := clock.now() + timedelta(hours=1)):
        for query in (*kept, *formulas, "a\x00b \ud83d"):
            ask(cast, query)
    with clock.stopped_at(began + timedelta(hours=77)):
        rows = exported(cast, queue(cast))
    assert [row["Question"] for row in rows] == [*kept, *(f"'{text}" for text in formulas), "a\ufffdb \ufffd"]
    assert {row["Hours to spare"] for row in rows} == {"-5.00"}
    logged, revealed = cast.leaves()[-2:]
    assert (logged.kind, logged.facts) == ("cases.exported", {"rows": 10})
    assert revealed.facts == {"where": "export", "entries": [int(row["Entry"]) for row in rows]}


def test_a_supervisors_export_holds_no_text(cast):
    case = ask(cast, "My pension")
    [row] = read(cast.api("supervisor").post(f"{cast.url}/cases/export"))
    assert (row["Reference"], "Question" in row, cast.leaves("text.revealed")) == (case.reference, False, [])


def test_claim_next_takes_the_most_pressing_case_that_is_free(cast):
    held, theirs, free = (open_case(cast) for _ in range(3))
    pressing, browser = open_case(cast, vulnerable=True), cast.browser("officer")
    cases.claim(cast.access("admin"), held.id)
    cases.assign(cast.access("admin"), theirs.id, cast.person("admin").email)

    def claim_next():
        return browser.post(queue(cast), {"do": "claim_next"})["Location"]

    assert [claim_next(), claim_next()] == [url(cast, pressing), url(cast, free)]
    assert "No open case in this list is free" in browser.get(claim_next()).text
    with clock.stopped_at(clock.now() + cases.CLAIM_LASTS):
        assert [claim_next(), claim_next()] == [url(cast, pressing), url(cast, held)]


def test_officers_who_claim_next_at_once_get_different_cases(cast):
    opened = {str(open_case(cast).id) for _ in range(4)}
    officers, together = [cast.api("officer", f"officer-{n}") for n in range(4)], threading.Barrier(4)

    def claim_next(officer):
        together.wait()
        try:
            return officer.post(f"{cast.url}/cases/claim-next").json()["id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(claim_next, officers)) == opened


def test_words_that_matched_several_customers_are_erased_with_any_of_them(cast):
    officer = cast.access("officer")
    for name, customer in (("Okafor", "c-1"), ("Okafor", "c-2"), ("Lind", "c-2"), ("Lind", "c-3")):
        ask(cast, f"I am {name}. Why a fee?", customer_ref=customer)
    theirs, others = (case_search.search(officer, Filters(), words) for words in ("okafor", "lind"))
    assert (theirs.found, others.found) == (2, 2)
    assert theirs.index in erase_customer(officer, "c-1", "Asked").entries
    assert (cast.texts(theirs.index), cast.texts(others.index)) == (None, {"purpose": "lind"})
