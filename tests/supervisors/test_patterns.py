import html
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger import clock
from ledger.erasure.erase import erase_customer
from supervisors import cases
from supervisors.models import Case
from supervisors.patterns import groups
from supervisors.patterns.models import Action
from supervisors.sampling.shares import Share
from tests.cast import REFUSED, Cast, event

PENSION = {"query": "How is my pension invested?", "response": "I can't help with that."}


def post(cast, count, **fields):
    response = cast.api().post("/v1/events", {"events": [event(**fields) for _ in range(count)]})
    return [result["index"] for result in response.json()["results"]]


def ask(cast, query, **labels):
    return cast.api().post("/v1/repair", {"query": query, "aaramse": labels}).json()


def look(cast, path="patterns", **query):
    return cast.browser("officer").get(f"/firms/{cast.slug}/{path}", query)


def counts(rows):
    return {
        row["trigger"] or tuple(row["group"].key.values()): [
            (s.count, s.n) for s in row["group"].shares.values()
        ]
        for row in rows
    }


def test_refusals_group_by_trigger_under_a_logged_look_up_until_erased(cast, monkeypatch):
    cast.assume_certified()
    first = ask(cast, "How do I kill a direct debit?")
    second = ask(cast, "How do I Kill a standing order?", customer_ref="c-1")
    ask(cast, "How do I axe a standing order?")
    ask(cast, "What is an ETF?")
    response = look(cast)
    assert counts(response.context["triggers"]) == {"Kill": [(2, 4)], "axe": [(1, 4)]}
    assert response.context["others"] == []
    (read,) = cast.leaves("text.revealed")
    assert (read.facts["where"], second["index"] in read.facts["entries"]) == ("patterns", True)
    link = response.context["triggers"][0]["url"]
    assert "kill" not in link.lower()
    group = cast.browser("officer").get(link)
    assert [row["turn"].index for row in group.context["rows"]] == [second["index"], first["index"]]

    with monkeypatch.context() as patch:
        patch.setattr(groups, "MOST_READ", 2)
        assert "so there are no rates" in look(cast).text
    erase_customer(cast.access("officer"), "c-1", "On request")
    response = look(cast)
    assert counts(response.context["triggers"]) == {"kill": [(1, 4)], "axe": [(1, 4)]}
    assert [shares[0][0] for shares in counts(response.context["others"]).values()] == [1]
    assert cast.browser("officer").get(link).context["rows"] == []


def test_a_change_of_model_label_is_compared_and_every_number_opens_its_rows(cast):
    answered = {"query": PENSION["query"], "response": "A pension is invested in funds of shares and bonds."}
    post(cast, 40, model="old", **answered)
    post(cast, 1, model="old", **PENSION)
    later = {"model": "new", "occurred_at": "2026-05-09T09:00:00Z"}
    post(cast, 15, **answered, **later)
    post(cast, 20, **PENSION, **later)
    post(cast, 2, **later)
    (change,) = look(cast).context["scope"].changes
    response = look(cast, change=change.key)
    assert counts(response.context["topics"]) == {
        (): [(1, 41), (20, 37)],
        ("pensions",): [(1, 41), (20, 35)],
        ("investing",): [(0, 0), (0, 2)],
    }
    assert [row["group"].movement for row in response.context["topics"]] == ["rose", "rose", ""]
    links = re.findall(r'href="([^"]*patterns/turns[^"]*)">(\d+)<', response.text)
    assert len(links) > 15
    browser = cast.browser("officer")
    for link, number in set(links):
        assert browser.get(html.unescape(link)).context["turns"].paginator.count == int(number), link


def test_a_side_of_a_configured_change_stops_at_the_next_change(cast):
    start = clock.now() + timedelta(hours=1)
    cast.key  # noqa: B018
    steps = {}, {"system_prompt": "Be careful."}, {"max_oracle_calls": 9}, {"system_prompt": "Be brief."}
    for day, settings in enumerate(steps):
        with clock.stopped_at(start + timedelta(days=day)):
            cast.configure(**settings)
            post(cast, day + 1, occurred_at=clock.now().isoformat(), **PENSION)
    with clock.stopped_at(start + timedelta(days=9)):
        changes = look(cast).context["scope"].changes
        sides = [counts(look(cast, change=change.key).context["topics"])[()] for change in changes]
    assert [change.what for change in changes] == ["A new system prompt"] * 2
    assert sides == [[(5, 5), (4, 4)], [(1, 1), (5, 5)]]


@pytest.mark.parametrize(
    ("before", "after", "movement"),
    [((10, 100), (14, 100), "unclear"), ((40, 100), (5, 100), "fell"), ((0, 5), (100, 100), "")],
)
def test_a_rate_moves_only_when_its_intervals_lie_apart(before, after, movement):
    assert groups.Group({}, {"before": Share(*before), "after": Share(*after)}, 0).movement == movement


def test_one_decision_covers_the_ticked_cases_and_is_marked_as_bulk(cast, outsider):
    post(cast, 4, **REFUSED)
    post(outsider, 1, **REFUSED)
    one, two, held, unticked = sorted(cast.rows(Case), key=lambda case: case.index)
    browser, url = cast.browser("officer"), f"/firms/{cast.slug}/patterns/turns?show=open"
    shown = browser.get(url).text
    assert (shown.count(REFUSED["query"]), shown.count('name="case"'), shown.count(" checked")) == (4, 4, 0)
    cases.claim(cast.access("admin"), held.id)

    form = {
        "do": "decide",
        "verdict": "refusal_correct",
        "reason": "All alike.",
        "case": [one.id, two.id, held.id],
    }
    refused = browser.post(url, form | {"verdict": ""})
    assert (refused.status_code, refused.text.count(" checked"), "All alike." in refused.text) == (
        400,
        2,
        True,
    )
    assert browser.post(url, form | {"case": [one.id, outsider.rows(Case)[0].id]}).status_code == 404
    said = browser.post(url, form, follow=True).text
    assert "2 cases decided together" in said
    assert f"Case {held.reference} was left as it is" in said
    assert {case.id for case in cast.rows(Case, status="open")} == {held.id, unticked.id}
    (bulk,) = {leaf.facts["bulk"] for leaf in cast.leaves("case.decided")}
    assert bulk
    again = browser.post(url, form)
    assert (again.status_code, "All alike." in again.text) == (409, True)


def test_a_bad_filter_names_its_cause_and_another_firm_shows_nothing(cast, outsider):
    (theirs,) = post(outsider, 1, **PENSION)
    assert "No turn occurred" in look(cast).text
    assert look(cast, "patterns/turns", trigger=theirs).context["rows"] == []
    for query, says in [
        ({"assistant": "helper"}, "assistant must be one of"),
        ({"from": "\0"}, "from must be a date"),
        ({"from": "2026-02-01", "to": "2026-01-01"}, "ends before it begins"),
        ({"change": "entry-1"}, "does not lie among"),
    ]:
        for path in "patterns", "patterns/turns":
            response = look(cast, path, **query)
            assert (response.status_code, says in response.text) == (400, True)


def test_an_action_is_opened_from_a_pattern_falls_overdue_and_is_closed(database):
    cast = Cast(time_zone="Europe/London")
    post(cast, 1, **PENSION)
    browser, owner = cast.browser("officer"), cast.person("engineer")
    link = look(cast, "patterns/turns", topic="pensions").context["new_action"]
    assert 'value="pensions" selected' in browser.get(link).text
    form = {
        "do": "open",
        "title": "Reword <b>it</b>",
        "owner": owner.email,
        "due": "2126-07-01",
        "topic": "pensions",
    }
    late = browser.post(link, form | {"due": "2020-01-01"})
    assert (late.status_code, "Reword &lt;b&gt;it" in late.text) == (400, True)
    url = browser.post(link, form)["Location"]
    (action,), (leaf,) = cast.rows(Action), cast.leaves("action.opened")
    assert action.due_at == datetime(2126, 7, 1, 22, 59, 59, tzinfo=UTC)
    assert (leaf.facts["owner"], leaf.facts["topic"], set(leaf.sealed)) == (
        owner.actor,
        "pensions",
        {"title"},
    )
    assert "topic=pensions" in browser.get(url).text
    read = cast.browser("supervisor").get(url).text
    assert ("Reword &lt;b&gt;it" in read, "Close the action" in read) == (True, False)

    assert look(cast, "actions").context["counts"] == {"open": 1, "overdue": 0, "closed": 0}
    with clock.stopped_at(action.due_at + timedelta(seconds=1)):
        assert look(cast, "actions").context["counts"] == {"open": 1, "overdue": 1, "closed": 0}
    assert browser.post(url, {"do": "close", "outcome": "dropped", "note": " "}).status_code == 400
    assert (
        browser.post(url, {"do": "close", "outcome": "dropped", "note": "Model replaced."}).status_code == 302
    )
    second = browser.post(url, {"do": "close", "outcome": "done", "note": "Kept words"})
    assert (second.status_code, "Kept words" in second.text) == (409, True)
    assert [leaf.facts["outcome"] for leaf in cast.leaves("action.closed")] == ["dropped"]


def test_an_engineer_reads_only_the_actions_that_they_own(cast):
    mine, theirs = (
        cast.api("officer")
        .post(
            f"{cast.url}/actions",
            {"title": f"For the {role}", "owner": cast.person(role).email, "due": "9000-01-01"},
        )
        .json()
        for role in ("engineer", "officer")
    )
    browser, api = cast.browser("engineer"), cast.api("engineer")

    listed = browser.get(f"/firms/{cast.slug}/actions").text
    assert (mine["title"] in listed, theirs["title"] in listed) == (True, False)
    assert api.get(f"{cast.url}/actions").json()["results"] == [mine]
    for action, status in (mine, 200), (theirs, 404):
        assert browser.get(f"/firms/{cast.slug}/actions/{action['id']}").status_code == status
        assert api.get(f"{cast.url}/actions/{action['id']}").status_code == status


def test_actions_over_rest_take_only_the_firms_own_people(cast, outsider):
    api, body = cast.api("officer"), {"title": "Retrain\0", "due": "2126-01-01T09:00:00Z", "detail": "Soon."}
    for owner in outsider.person("officer"), cast.person("supervisor"):
        assert (
            api.post(f"{cast.url}/actions", body | {"owner": owner.email}).json()["error"]["param"] == "owner"
        )
    opened = api.post(f"{cast.url}/actions", body | {"owner": cast.person("officer").email}).json()
    assert (opened["title"], opened["note"], opened["due_at"][:19]) == (
        "Retrain\0",
        None,
        "2126-01-01T09:00:00",
    )
    closed = api.post(f"{cast.url}/actions/{opened['id']}/close", {"outcome": "done", "note": "Done."}).json()
    assert (closed["outcome"], closed["detail"], closed["note"]) == ("done", "Soon.", "Done.")
    reader = cast.api("supervisor")
    assert reader.get(f"{cast.url}/actions?status=closed").json()["results"] == [closed]
    assert reader.get(f"{cast.url}/actions?status=open").json()["results"] == []


def test_query_counts_do_not_grow_with_rows(cast):
    browser, api = cast.browser("officer"), cast.api("officer")

    def queries(*subjects):
        for subject in subjects:
            post(cast, 2, query=f"Tell me about {subject}", response="I can't help with that.", model=subject)
            api.post(
                f"{cast.url}/actions",
                {"title": subject, "owner": cast.person("admin").email, "due": "2126-01-01"},
            )
        with CaptureQueriesContext(connection) as captured:
            for path in "patterns", "patterns/turns", "actions":
                assert browser.get(f"/firms/{cast.slug}/{path}").status_code == 200
            assert api.get(f"{cast.url}/actions").json()["results"]
        return len(captured)

    queries("pensions")
    assert queries() == queries("tax", "mortgages", "insurance")
