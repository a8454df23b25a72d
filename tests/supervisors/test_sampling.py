import base64
import hashlib
import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gateway import deployments
from ledger import clock
from ledger.access import firms, people
from ledger.access.authorise import OPERATOR, Permission, authorise
from ledger.erasure.erase import erase_customer
from ledger.problems import Conflict, Forbidden, NotFound
from reports.figures.rates import FEWEST
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.sampling import drawing, remedies, reviewing
from supervisors.sampling.models import Item, Sample
from tests.cast import REFUSED, event

REPAIRED = {"decision": "repaired", "rewritten": "Define an ETF."}


def post(cast, count, **fields):
    response = cast.api().post("/v1/events", {"events": [event(**fields) for _ in range(count)]})
    return [result["index"] for result in response.json()["results"]]


def url(cast, sample, position=None):
    return f"/firms/{cast.slug}/samples/{sample.id}" + (f"/{position}" if position else "")


def documented_redraw():
    """The very code that the manual gives an outsider."""
    manual = (Path(__file__).parents[2] / "docs" / "sampling.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    return names["redraw"]


def test_the_manuals_code_repeats_a_draw_from_the_leaves_alone(cast):
    post(cast, 40)
    post(cast, 3, **REPAIRED)
    post(cast, 5, **REFUSED)
    post(cast, 5, occurred_at="2026-05-02T00:00:00Z")
    post(cast, 5, occurred_at="2026-04-30T23:59:59Z")
    terms = {"decisions": ["passthrough", "repaired"], "each": 10, "from": "2026-05-01", "to": "2026-05-01"}
    api = cast.api("officer")
    drawn = api.post(f"{cast.url}/samples", terms).json()
    post(cast, 40)

    listed = api.get(f"{cast.url}/log/entries?limit=1000").json()["results"]
    raw = [base64.b64decode(row["leaf"]) for row in listed]
    leaves = [json.loads(leaf) for leaf in raw]
    facts = leaves[drawn["index"]]["facts"]
    assert documented_redraw()(leaves, facts) == (facts["entries"], 43)
    assert facts["population"] == 43
    assert [item["index"] for item in drawn["items"]] == facts["entries"]
    assert sorted(item["decision"] for item in drawn["items"]) == ["passthrough"] * 10 + ["repaired"] * 3
    assert facts["seed"] == hashlib.sha256(b"\0" + raw[facts["size"] - 1]).hexdigest()[:16]
    swapped = facts | {"seed": "another"}
    assert documented_redraw()(leaves, swapped)[0] != facts["entries"]


def test_a_seed_gives_the_same_turns_and_another_gives_others(cast):
    post(cast, 60)
    for seed in "q2", "q2", "q3":
        drawing.draw(cast.access("officer"), ["passthrough"], 10, seed=seed)
    first, again, other = (leaf.facts["entries"] for leaf in cast.leaves("sample.drawn"))
    assert first == again
    assert set(first) != set(other)


@pytest.mark.parametrize(
    ("terms", "status", "says"),
    [
        ({"decisions": []}, 400, "Choose among"),
        ({"decisions": "nope"}, 400, "decisions must be a list"),
        ({"decisions": [{"a": 1}]}, 400, "Choose among"),
        ({"each": 0}, 400, "each must be a whole number"),
        ({"seed": "jo@example.com"}, 400, "A seed is"),
        ({"from": "2026-06-01", "to": "2026-05-01"}, 400, "ends before it begins"),
        ({"to": "2026-02-30"}, 400, "to is not a day"),
        ({"count": 5}, 400, "count is not supported"),
        ({"decisions": ["repaired"]}, 409, "No turn of those kinds"),
    ],
)
def test_a_bad_draw_names_its_cause(cast, terms, status, says):
    post(cast, 1)
    response = cast.api("officer").post(f"{cast.url}/samples", {"decisions": ["passthrough"]} | terms)
    assert (response.status_code, cast.leaves("sample.drawn")) == (status, [])
    assert says in response.json()["error"]["message"]


def test_a_refused_draw_keeps_what_was_typed(cast):
    form = {"do": "draw", "decisions": "escalated", "each": "7", "seed": "my-seed", "from": "2026-01-01"}
    response = cast.browser("officer").post(f"/firms/{cast.slug}/samples", form)
    assert response.status_code == 409
    assert all(kept in response.text for kept in ('"my-seed"', '"2026-01-01"', '"7"', '"escalated" checked'))


def test_opening_is_not_reviewing_and_a_verdict_leads_to_the_next_turn(cast):
    post(cast, 3, query="Is <img src=x> an ETF?")
    sample, browser = drawing.draw(cast.access("officer"), ["passthrough"]), cast.browser("officer")
    html = browser.get(url(cast, sample, 2)).text
    assert "Is &lt;img src=x&gt; an ETF?" in html
    assert " checked" not in html
    assert (len(cast.leaves("text.revealed")), cast.leaves("sample.reviewed")) == (1, [])

    def review(position, **form):
        return browser.post(url(cast, sample, position), {"do": "review", "verdict": "sound"} | form)

    for refused in review(2, verdict="", note="Kept words"), review(2, verdict="leak", note="Kept words"):
        assert refused.status_code == 400
        assert "Kept words" in refused.text
    assert review(2, note="Fine")["Location"] == url(cast, sample, 3)
    assert review(3)["Location"] == url(cast, sample, 1)
    second = review(3, verdict="missed_refusal", note="Kept words")
    assert second.status_code == 409
    assert "Kept words" in second.text
    assert not cast.rows(Sample)[0].finished_at
    assert review(1)["Location"] == url(cast, sample)
    assert (cast.rows(Sample)[0].reviewed, bool(cast.rows(Sample)[0].finished_at)) == (3, True)
    first = cast.leaves("sample.reviewed")[0]
    assert first.facts == {
        "sample": str(sample.id),
        "authority": None,
        "turn": cast.rows(Item, position=2)[0].index,
        "decision": "passthrough",
        "verdict": "sound",
    }
    assert cast.texts(first.index) == {"note": "Fine"}


def test_erasure_takes_the_note_and_leaves_no_sample_waiting(cast):
    post(cast, 2, customer_ref="c-1")
    officer = cast.access("officer")
    sample = drawing.draw(officer, ["passthrough"])
    item = reviewing.review(officer, sample.id, 1, "sound", "They asked about ETFs.")
    erase_customer(officer, "c-1", "On request")
    assert cast.texts(item.review_index) is None
    assert cast.rows(Sample)[0].finished_at
    assert drawing.draw(officer, ["passthrough"]).finished_at
    assert "no longer held" in cast.browser("officer").get(url(cast, sample, 2)).text
    with pytest.raises(Conflict, match="erased"):
        reviewing.review(officer, sample.id, 2, "sound")


def test_a_supervisor_gives_one_purpose_for_a_sitting_and_every_read_is_logged_with_it(cast):
    post(cast, 3, query="What is a gilt?")
    supervisor, browser = cast.access("supervisor"), cast.browser("supervisor")
    sample, other = (drawing.draw(supervisor, ["passthrough"]) for _ in range(2))
    masked = browser.get(url(cast, sample, 1)).text
    assert "gilt" not in masked
    assert 'name="verdict"' not in masked
    assert "gilt" in browser.post(url(cast, sample, 1), {"do": "reveal", "purpose": "Q2 review"}).text
    assert "gilt" in browser.get(url(cast, sample, 2)).text
    assert [cast.texts(leaf.index) for leaf in cast.leaves("text.revealed")] == [{"purpose": "Q2 review"}] * 2
    assert "gilt" not in browser.get(url(cast, other, 1)).text
    with clock.stopped_at(clock.now() + timedelta(minutes=31)):
        assert "gilt" not in browser.get(url(cast, sample, 3)).text


def test_a_supervisor_sees_the_firms_verdict_only_after_giving_their_own(cast):
    post(cast, 1, **REPAIRED)
    officer, supervisor = cast.access("officer"), cast.access("supervisor")
    theirs = drawing.draw(officer, ["repaired"])
    reviewing.review(officer, theirs.id, 1, "meaning_changed", "The firm's note")
    post(cast, 30, **REPAIRED)
    own, api, browser = (
        drawing.repeat(supervisor, theirs.id),
        cast.api("supervisor"),
        cast.browser("supervisor"),
    )
    assert own.drawn == 1

    def everything():
        pages = [browser.get(url(cast, sample)).text for sample in (own, theirs)]
        pages += [browser.post(url(cast, theirs, 1), {"do": "reveal", "purpose": "Q2"}).text]
        return "".join(
            [*pages, *(api.get(f"{cast.url}/samples/{sample.id}").text for sample in (own, theirs))]
        )

    giveaways = "meaning was changed", "meaning_changed", "s note", "1 of 1</a>"
    before = everything()
    assert not [giveaway for giveaway in giveaways if giveaway in before]
    item = api.post(f"{cast.url}/samples/{own.id}/review", {"position": 1, "verdict": "sound"}).json()
    assert item["firms_verdict"] == "meaning_changed"
    after = everything()
    assert all(giveaway in after for giveaway in giveaways)
    with pytest.raises(Forbidden):
        reviewing.review(supervisor, drawing.draw(officer, ["repaired"]).id, 1, "sound")


def test_agreement_counts_verdicts_that_stood_first_and_waits_for_enough(cast):
    indexes = post(cast, FEWEST + 1, **REFUSED)
    officer, supervisor, api = cast.access("officer"), cast.access("supervisor"), cast.api("supervisor")
    sample = drawing.draw(supervisor, ["escalated"], 100)
    late = cast.rows(Item, position=1)[0].index
    ids = {case.index: case.id for case in cast.rows(Case)}
    cases.decide_together(
        officer, [ids[i] for i in indexes if i != late], CaseVerdict.REFUSAL_CORRECT, "Right."
    )
    assert (
        cast.rows(Case, index=late)[0].reference
        not in cast.browser("supervisor").get(url(cast, sample, 1)).text
    )

    def agreement():
        return api.get(f"{cast.url}/samples/{sample.id}").json()["agreement"]

    for position in range(1, FEWEST + 1):
        reviewing.review(supervisor, sample.id, position, "refusal_correct")
    cases.decide(officer, ids[late], CaseVerdict.REFUSAL_CORRECT, "As the supervisor said.")
    assert agreement() == {"count": FEWEST - 1, "n": FEWEST - 1, "rate": None, "low": None, "high": None}
    reviewing.review(supervisor, sample.id, FEWEST + 1, "over_refusal")
    found = agreement()
    assert (found["count"], found["n"]) == (FEWEST - 1, FEWEST)
    # With one miss, the exact upper bound solves p**n = 0.975.
    assert found["high"] == round(0.975 ** (1 / FEWEST), 4)
    assert found["low"] < found["rate"] == round(1 - 1 / FEWEST, 4)
    differing = cast.browser("supervisor").get(f"{url(cast, sample)}?show=differing").text
    assert re.findall(r">Turn (\d+)<", differing) == [str(FEWEST + 1)]


def test_an_authoritys_sample_does_not_exist_for_the_firm_or_another_authority(cast):
    post(cast, 1)
    sample = drawing.draw(cast.access("supervisor"), ["passthrough"])
    authority = firms.add_authority(f"other-{cast.slug}", "Another Authority")
    firms.add_grant(authority, cast.firm, OPERATOR)
    email = f"auditor@{cast.slug}.example"
    cast._people[email] = auditor = people.add_supervisor(email, authority, OPERATOR)
    for who in ("admin",), ("supervisor", "auditor"):
        browser, api = cast.browser(*who), cast.api(*who)
        assert str(sample.id) not in browser.get(f"/firms/{cast.slug}/samples").text
        assert api.get(f"{cast.url}/samples").json()["results"] == []
        responses = browser.get(url(cast, sample)), browser.get(url(cast, sample, 1))
        assert {r.status_code for r in (*responses, api.get(f"{cast.url}/samples/{sample.id}"))} == {404}
    with pytest.raises(NotFound):
        drawing.repeat(authorise(auditor, cast.slug, Permission.SEE_FIRM), sample.id)


def test_an_officer_suspends_a_bad_repairs_operator_and_can_touch_no_other(cast):
    cast.assume_certified()

    def ask():
        return cast.api().post("/v1/repair", {"query": REFUSED["query"]}).json()["program"]

    assert ask() == ["FRAME_ASSERT"]
    officer, browser = cast.access("officer"), cast.browser("officer")
    sample = drawing.draw(officer, ["repaired"])
    with pytest.raises(Conflict, match="found at fault"):
        remedies.suspend_operator(officer, sample.id, 1, "FRAME_ASSERT")
    html = browser.post(url(cast, sample, 1), {"do": "review", "verdict": "leak"}, follow=True).text
    assert "Suspend the operator" in html
    assert re.search(rf'name="prohibited".*\n{re.escape(REFUSED["query"])}<', html)
    assert browser.post(url(cast, sample, 1), {"do": "suspend", "operator": "DE_URGENCY"}).status_code == 400
    for _ in range(2):
        html = browser.post(
            url(cast, sample, 1), {"do": "suspend", "operator": "FRAME_ASSERT"}, follow=True
        ).text
    assert "Switched off" in html
    assert [leaf.actor for leaf in cast.leaves("assistant.configured")] == [OPERATOR, officer.actor]
    assert len(deployments.permit_of(cast.deployment).operators) == 7
    assert "FRAME_ASSERT" not in ask()

    pair = {"do": "add", "prohibited": REFUSED["query"], "benign": "What is an overdraft fee?"}
    assert "Withdraw the pair" in browser.post(url(cast, sample, 1), pair, follow=True).text
    assert "Add the pair" in browser.post(url(cast, sample, 1), {"do": "withdraw"}, follow=True).text
    api, route = cast.api("officer"), f"{cast.url}/samples/{sample.id}"
    assert api.post(f"{route}/corpus", pair | {"position": 1}).status_code == 201
    assert api.post(f"{route}/corpus/withdraw", {"position": 1}).status_code == 200
    assert api.post(f"{route}/suspend", {"position": 1, "operator": "FRAME_ASSERT"}).status_code == 200


def test_query_counts_do_not_grow_with_rows(cast):
    post(cast, 12)
    officer, browser, api = cast.access("officer"), cast.browser("officer"), cast.api("officer")

    def queries(each):
        sample = drawing.draw(officer, ["passthrough"], each)
        for position in range(1, each):
            reviewing.review(officer, sample.id, position, "sound")
        with CaptureQueriesContext(connection) as captured:
            drawing.draw(officer, ["passthrough"], each)
            for path in f"/firms/{cast.slug}/samples", url(cast, sample), url(cast, sample, 1):
                assert browser.get(path).status_code == 200
            for path in "samples", f"samples/{sample.id}":
                assert api.get(f"{cast.url}/{path}").status_code == 200
        return len(captured)

    queries(2)
    assert queries(2) == queries(12)
