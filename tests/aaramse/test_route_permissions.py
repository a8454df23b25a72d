"""One table of every REST route against every role. Pages have their own, in tests/supervisors."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver

from aaramse.urls import v1
from gateway.ingestion.imports import IMPORT
from ledger import jobs, signer
from ledger.problems import Invalid
from reports.models import Report
from supervisors.models import Case
from tests.cast import REFUSED, Cast
from tests.supervisors.urls import gathered
from tests.supervisors.urls.roles import ENGINEERS, OFFICERS, READERS

ROLES = {"admin", "officer", "engineer", "supervisor", "assistant"}
KEY = {"assistant"}
PEOPLE = ROLES - KEY

OWN = {
    "POST chat/completions": KEY,
    "GET models": KEY,
    "POST events": KEY,
    "POST traces": KEY,
    "POST repair": KEY,
    "POST chat": KEY,
    "GET chat/<uuid:id>": KEY,
    "GET config": KEY,
    "GET report": OFFICERS,
    "GET report.md": OFFICERS,
}
UNDER_A_FIRM = {
    "GET log/key": ROLES,
    "GET log/keys": ROLES,
    "GET log/checkpoint": ROLES,
    "GET log/consistency": ROLES,
    "GET log/entries/<int:index>/proof": ROLES,
    "GET log/timestamps": ROLES,
    "GET log/cosignatures": ROLES,
    "POST log/cosignatures": {"supervisor"},
    "GET log/entries": READERS,
    "GET log/entries/<int:index>/content": READERS,
    "GET log/pack": READERS,
    "POST erasures": OFFICERS,
    "POST data-exports": OFFICERS,
    "GET holds": READERS,
    "POST holds": OFFICERS,
    "POST holds/<uuid:id>/release": OFFICERS,
    "GET retention": READERS,
    "POST retention": {"admin"},
    "POST imports": ENGINEERS,
    "GET imports/<uuid:id>": ENGINEERS,
    "GET rejects": ENGINEERS,
    "GET completeness": PEOPLE,
    "GET cases": READERS,
    "GET cases/<uuid:id>": READERS,
    "POST cases/<uuid:id>/claim": OFFICERS,
    "POST cases/<uuid:id>/release": OFFICERS,
    "POST cases/<uuid:id>/decide": OFFICERS,
    "GET reports": READERS,
    "POST reports": READERS,
    "GET reports/<uuid:id>": READERS,
    "GET reports/<uuid:id>.json": READERS,
    "GET reports/<uuid:id>.md": READERS,
    "GET reports/<uuid:id>.pdf": READERS,
} | gathered("ROUTES")
FIRM = "firms/<slug:firm>/"
TABLE = OWN | {route.replace(" ", f" {FIRM}"): roles for route, roles in UNDER_A_FIRM.items()}


def routes_in(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes_in(pattern.url_patterns, prefix + str(pattern.pattern))
        elif str(pattern.pattern) not in ("", "schema"):
            methods = set(pattern.callback.cls.http_method_names) - {"options"}
            yield from (f"{method.upper()} {prefix}{pattern.pattern}" for method in methods)


class Furnished(Cast):
    """A firm with one of everything that a route can name."""

    def __init__(self):
        super().__init__()
        self.clients = {role: self.api(role) for role in ROLES}
        self.post_event(**REFUSED)
        admin = self.clients["admin"]
        admin.post(f"{self.url}/reports")
        upload = jobs.submit(self.firm, IMPORT, "system", {"assistant": "helper"})
        jobs.cancel(upload, Invalid("It has no file."))
        self.ids = {
            "chat": self.clients["assistant"].post("/v1/chat", {"query": "What is an ETF?"}).json()["id"],
            "holds": admin.post(f"{self.url}/holds", {"reason": "Litigation."}).json()["id"],
            "imports": upload.id,
            "cases": self.rows(Case)[0].id,
            "reports": self.rows(Report)[0].id,
        } | {subject: make(self) for subject, make in gathered("IDS").items()}

    def call(self, client, route, ids=None):
        method, path = route.split()
        subject = path.removeprefix(FIRM).partition("/")[0]
        path = path.replace("<slug:firm>", self.slug).replace("<int:index>", "0")
        path = re.sub("<[^>]+>", str((ids or self.ids).get(subject)), path)
        signer.sign(self.firm)
        if path.endswith("log/pack"):
            path += "?text=maybe"  # A good request would wait for a signer.
        return getattr(client, method.lower())(f"/v1/{path}").status_code


@pytest.fixture(scope="module")
def ours(database):
    return Furnished()


@pytest.fixture(scope="module")
def theirs(database):
    return Furnished()


def test_the_table_holds_every_route():
    assert set(routes_in(v1)) == set(TABLE)


@pytest.mark.parametrize("route", TABLE)
def test_a_route_admits_only_its_roles(ours, route):
    statuses = {role: ours.call(client, route) for role, client in ours.clients.items()}

    # An admitted caller may still get a 400 or a 409: no body is sent.
    assert {role for role, status in statuses.items() if status != 403} == set(TABLE[route])
    assert not set(statuses.values()) & {401, 404, 405, 500}
    assert ours.call(Client(), route) == 401


@pytest.mark.parametrize("route", [route for route in TABLE if FIRM in route])
def test_another_firm_does_not_exist(ours, theirs, route):
    assert {theirs.call(client, route) for client in ours.clients.values()} == {404}


@pytest.mark.parametrize("route", [route for route in TABLE if "<uuid:id>" in route])
def test_another_firms_object_does_not_exist(ours, theirs, route):
    assert {ours.call(ours.clients[role], route, theirs.ids) for role in TABLE[route]} == {404}


def test_the_openapi_document_is_open_and_holds_every_route(database):
    paths = Client().get("/v1/schema").json()["paths"]

    assert sum(len(methods) for methods in paths.values()) == len(TABLE)
