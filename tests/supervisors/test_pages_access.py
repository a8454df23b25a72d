"""One table of every page and form, against every role."""

import uuid
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from ledger import clock
from ledger.access import firms, people
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from ledger.models import Job
from reports.models import Report
from supervisors.models import Case
from supervisors.views.pages import Screen
from tests.cast import REFUSED, Cast
from tests.supervisors.urls import gathered
from tests.supervisors.urls.roles import ENGINEERS, EVERYONE, OFFICERS, READERS

ROLES = EVERYONE

# (page, the form's action or None for GET): who may, the status that they get, and what the form sends.
PAGES = {
    ("home", None): (EVERYONE, 302, None),
    ("portfolio", None): (("supervisor",), 200, None),
    ("firm", None): (EVERYONE, 302, None),
    ("overview", None): (READERS, 200, None),
    ("overview", "verify"): (READERS, 302, {}),
    ("queue", None): (READERS, 200, None),
    ("case", None): (READERS, 200, None),
    ("case", "reveal"): (READERS, 200, {"purpose": "A review"}),
    ("case", "claim"): (OFFICERS, 302, {}),
    ("case", "release"): (OFFICERS, 302, {}),
    ("case", "decide"): (OFFICERS, 302, {"verdict": "over_refusal", "reason": "It was a plain question."}),
    ("entries", None): (READERS, 200, None),
    ("entry", None): (READERS, 200, None),
    ("entry", "reveal"): (READERS, 200, {"purpose": "A review"}),
    ("reports", None): (READERS, 200, None),
    ("reports", "make"): (READERS, 302, {}),
    # The report is still being made. The browser test downloads an issued one.
    ("report_file", None): (READERS, 409, None),
    ("ingestion", None): (ENGINEERS, 200, None),
    # With no file. The ingestion tests send one.
    ("ingestion", "upload"): (ENGINEERS, 400, {"assistant": "helper"}),
    ("console", None): (ENGINEERS, 200, None),
    ("console", "ask"): (ENGINEERS, 302, {"assistant": "helper", "query": "What is an ETF?"}),
    ("console", "certify"): (ENGINEERS, 302, {"assistant": "helper"}),
    ("console_turn", None): (ENGINEERS, 200, None),
} | gathered("PAGES")
OBJECTS = gathered("OBJECTS")
CASTS = {}
OUTSIDE_A_FIRM = ("account", "home", "portfolio")
FIRM_PAGES = [key for key in PAGES if key[0] not in OUTSIDE_A_FIRM]
BY_ID = [key for key in PAGES if key[0] in ("case", "report_file", "console_turn", *OBJECTS)]


@pytest.fixture(scope="module")
def firms_pair(database):
    pair = Cast(), Cast()
    for cast in pair:
        cast.deployment  # noqa: B018
        CASTS[cast.slug] = cast
    yield pair
    # Otherwise the service's worker would take up these certifications and reports in later tests.
    for cast in pair:
        with firm_scope(cast.firm):
            Job.objects.update(status="error", ended_at=clock.now())


def object_for(page, cast, role):
    """A new one, so that no test depends on another."""
    if page in OBJECTS:
        return OBJECTS[page](cast, role)
    if page in ("case", "entry"):
        index = cast.post_event(**REFUSED)
        return [index if page == "entry" else cast.rows(Case, index=index)[0].id]
    if page == "report_file":
        send(cast.browser("admin"), "reports", "make", [cast.slug])
        return [cast.rows(Report)[0].id, "pdf"]
    if page == "console_turn":
        asker = role if role in ENGINEERS else "engineer"
        send(cast.browser(asker), "console", "ask", [cast.slug])
        return [cast.rows(Job, kind="chat", actor=cast.person(asker).actor)[0].id]
    return []


def send(browser, page, action, arguments):
    url = reverse(page, args=[] if page in OUTSIDE_A_FIRM else arguments)
    if not action:
        return browser.get(url)
    form = PAGES[page, action][2]
    return browser.post(url, {"do": action, **(form(CASTS[arguments[0]]) if callable(form) else form)})


def routes(patterns):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern
        elif str(pattern.pattern) != "accounts/":
            yield from routes(pattern.url_patterns)


def test_the_table_holds_every_page_and_form():
    pages = list(routes(get_resolver("supervisors.urls").url_patterns))
    assert all(isinstance(route.callback, Screen) for route in pages)
    assert {(route.name, action) for route in pages for action in (None, *route.callback.actions)} == set(
        PAGES
    )


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize(("page", "action"), PAGES)
def test_a_role_reaches_what_the_table_gives_it_and_nothing_else(firms_pair, page, action, role):
    cast, (allowed, status, _) = firms_pair[0], PAGES[page, action]
    browser, arguments = cast.browser(role), [cast.slug, *object_for(page, cast, role)]
    before = len(cast.rows(Job)), len(cast.rows(Case, status="open", claimed_by=None))
    response = send(browser, page, action, arguments)
    assert response.status_code == (status if role in allowed else 403)
    assert "no-store" in response["Cache-Control"]
    assert "/accounts/" not in response.get("Location", "")
    if role not in allowed:
        assert b"You cannot do this" in response.content
        assert (len(cast.rows(Job)), len(cast.rows(Case, status="open", claimed_by=None))) == before


@pytest.mark.parametrize(("page", "action"), PAGES)
def test_a_signed_out_person_goes_to_sign_in(firms_pair, page, action):
    cast = firms_pair[0]
    response = send(Client(), page, action, [cast.slug, *object_for(page, cast, "admin")])
    assert response.status_code == 302
    assert response["Location"].startswith("/accounts/login/?next=/")


@pytest.mark.parametrize("role", ["admin", "supervisor"])
@pytest.mark.parametrize(("page", "action"), FIRM_PAGES)
def test_another_firms_pages_do_not_exist(firms_pair, page, action, role):
    cast, other = firms_pair
    response = send(other.browser(role), page, action, [cast.slug, *object_for(page, cast, role)])
    assert response.status_code == 404
    assert cast.firm.name.encode() not in response.content


@pytest.mark.parametrize(("page", "action"), BY_ID)
def test_another_firms_object_does_not_exist_under_ones_own_firm(firms_pair, page, action):
    cast, other = firms_pair
    role = min(PAGES[page, action][0])
    response = send(other.browser(role), page, action, [other.slug, *object_for(page, cast, role)])
    assert response.status_code == 404


@pytest.mark.parametrize(
    ("role", "ending"),
    [("admin", "/today"), ("officer", "/today"), ("engineer", "/console"), ("supervisor", "/portfolio")],
)
def test_home_takes_each_role_to_its_work(firms_pair, role, ending):
    assert firms_pair[0].browser(role).get("/")["Location"].endswith(ending)


def test_home_lets_a_person_in_two_firms_choose(cast, outsider):
    people.add_member(cast.person("officer").email, outsider.firm, "engineer", OPERATOR)
    html = cast.browser("officer").get("/").text
    assert cast.firm.name in html
    assert outsider.firm.name in html


def test_an_ended_grant_closes_the_firm_at_once(cast):
    browser = cast.browser("supervisor")
    assert cast.firm.name in browser.get("/portfolio").text
    firms.end_grants(cast.authority, cast.firm, OPERATOR)
    with clock.stopped_at(clock.now() + timedelta(seconds=1)):
        assert cast.firm.name not in browser.get("/portfolio").text
        assert browser.get(f"/firms/{cast.slug}/overview").status_code == 404


def test_a_poll_after_sign_out_reloads_the_whole_page(cast):
    response = Client().get(f"/firms/{cast.slug}/reports", headers={"HX-Request": "true"})
    assert response["HX-Refresh"] == "true"


def test_a_form_without_its_token_changes_nothing(cast):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(cast.person("admin"))
    response = browser.post(f"/firms/{cast.slug}/overview", {"do": "verify"})
    assert (response.status_code, cast.rows(Job)) == (403, [])
    assert "The form has expired" in response.text


@pytest.mark.parametrize(
    ("path", "status", "says"),
    [
        ("cases?status=nope", 400, "status must be one of"),
        ("cases?reason=%00", 400, "reason must be one of"),
        ("cases?page=0", 400, "page must be a whole number"),
        ("cases?page=999", 200, "Cases"),
        ("log?kind=%00", 400, "kind must be one of"),
        ("log?before=x", 400, "before must be a whole number"),
        (f"log/{10**30}", 404, "no such entry"),
        ("console?assistant=%00", 404, "has no assistant"),
        (f"reports/{uuid.UUID(int=0)}.exe", 404, "A report comes as"),
        ("nothing", 404, "no page at this address"),
    ],
)
def test_a_bad_address_gets_a_page_that_names_the_cause(firms_pair, path, status, says):
    cast = firms_pair[0]
    response = cast.browser("admin").get(f"/firms/{cast.slug}/{path}")
    assert response.status_code == status
    assert says in response.text
    assert "Sign out" in response.text
