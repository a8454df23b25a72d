"""Schemathesis against /v1/schema: no 500, one error shape, and each response as the document describes it.

Each operation gets a valid request, requests generated from the document, and mutants of the valid one: in its
path, query, body, headers or credential.
"""

import json
import re
from collections import Counter
from dataclasses import replace
from urllib.parse import quote

import jsonschema
import pytest
import requests
import schemathesis
from hypothesis import Phase, given
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from aaramse.urls import v1
from reports.forms import FORMS
from tests.aaramse.test_route_permissions import routes_in
from tests.fuzz import mutation
from tests.fuzz.confinement import pinned
from tests.fuzz.effort import SEED, chance_for, fuzzed, some_of, tries
from tests.fuzz.valid_requests import valid_request

CHECKS = [status_code_conformance, content_type_conformance, response_schema_conformance]
CREDENTIALS = ("assistant", "admin", "officer", "engineer", "supervisor", "nobody")
HEADERS = ("Authorization", "Content-Type", "Content-Encoding", "Idempotency-Key", "Accept", "Cookie")
OPERATIONS = sorted(
    route.replace("<slug:", "{").replace("<uuid:", "{").replace("<int:", "{").replace(">", "}")
    for route in routes_in(v1)
)


def area_of(route):
    return re.search(r" (?:firms/{firm}/)?([a-z]+)", route)[1]


def _pdf_optional(schema):
    """Most reports here are issued without their PDF, which takes seconds."""
    return schema | {"required": ["json", "md"]} if schema.get("required") == list(FORMS) else schema


@pytest.fixture(scope="module")
def schema(running):
    with requests.Session() as session:
        session.trust_env = False
        document = session.get(f"{running.url}/v1/schema", timeout=60).json(object_hook=_pdf_optional)
    return schemathesis.openapi.from_dict(document)


class Caller:
    """Sends one operation's requests, and keeps each kind of fault that they meet."""

    def __init__(self, running, firm, operation):
        self.running, self.firm, self.operation = running, firm, operation
        self.faults, self.statuses, self._valid = {}, Counter(), None
        self.session = requests.Session()
        self.session.trust_env = False

    @property
    def valid(self):
        self._valid = self._valid or valid_request(self.firm, self.operation.method, self.operation.path)
        return self._valid

    def send(self, request):
        ids = {"firm": self.firm.slug} | dict.fromkeys(("id", "slug", "index"), request.id)
        ids = {name: quote(mutation.encoded(str(value)), safe="") for name, value in ids.items()}
        body = pinned(request.body, self.running.own_address)
        secret = self.firm.tokens.get(request.role)
        headers = {"Content-Type": "application/json", "Authorization": secret and f"Bearer {secret}"}
        headers |= request.headers
        response = self.session.request(
            self.operation.method,
            self.running.url + self.operation.path.format(**ids),
            params={name: mutation.encoded(str(value)[:5000]) for name, value in request.query.items()},
            data=body if body is None or isinstance(body, bytes) else json.dumps(body, default=repr),
            headers=headers,
            allow_redirects=False,
            timeout=120,
        )
        self.statuses[response.status_code] += 1
        if fault := self._fault_in(response, self.operation.Case(path_parameters=ids)):
            self.faults.setdefault(fault[-200:], f"{ascii(request)[:1500]}\n{fault}")
        if response.ok and self.operation.method.upper() != "GET":
            self._valid = None  # It may have used up the object that it named.
            self.firm.work()
        return response

    def _fault_in(self, response, case):
        if self.running.crashes:
            return self.running.crashes.pop()
        if response.status_code >= 500:
            return response.text
        if response.status_code >= 400:
            is_json = response.headers["Content-Type"] == "application/json"
            if not is_json or response.json()["error"].keys() != {"code", "message", "param"}:
                return f"Not the one error shape: {response.text[:200]}"
        # The document's `default` response would admit any status.
        elif str(response.status_code) not in self.operation.definition.raw["responses"]:
            return f"The document has no {response.status_code}."
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as group:
            return "\n".join(f"{failure.title}: {failure.message[:400]}" for failure in group.exceptions)
        return None


def generated(operation, count):
    cases = []
    strategies = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

    @fuzzed(count, count, phases=[Phase.generate])
    @given(st.one_of(strategies))
    def collect(case):
        cases.append(case)

    collect()
    return cases


def blended(valid, case, chance):
    """A generated request names the firm's real objects, and half the time keeps some members of the valid one."""
    body = case.body if isinstance(case.body, dict | list | str | bytes | int | float) else None
    query = dict(case.query) if isinstance(case.query, dict) else {}
    if chance.randrange(2):
        query |= valid.query
        if isinstance(body, dict) and isinstance(valid.body, dict):
            body = valid.body | {name: value for name, value in body.items() if chance.randrange(3) == 0}
    return replace(valid, body=body, query=query, role=chance.choice([valid.role] * 24 + [*CREDENTIALS]))


def odd_header(chance):
    """Only what HTTP can carry."""
    text = chance.choice(["", "Bearer ", "application/json; charset=", "multipart/form-data; boundary="])
    text += chance.choice([*mutation.ODD_TEXTS, "gzip"])[:5000]
    return {chance.choice(HEADERS): re.sub(rb"[\0\r\n]", b"", mutation.encoded(text)).strip()}


def mutant(valid, operation, chance):
    names = [parameter.name for parameter in operation.query]
    parts = ["body"] * 16 * (valid.body is not None) + ["query"] * 3 * len(names) + ["id"] * bool(valid.id)
    match chance.choice([*parts, "header"]):
        case "header":
            return replace(valid, headers=odd_header(chance))
        case "id":
            return replace(valid, id=chance.choice(mutation.ODD_TEXTS)[:5000])
        case "query":
            return replace(
                valid, query=valid.query | {chance.choice(names): chance.choice(mutation.ODD_TEXTS)}
            )
        case _ if isinstance(valid.body, bytes):
            return replace(valid, body=mutation.of_file(valid.body.decode(), chance))
    return replace(valid, body=mutation.of_tree(valid.body, chance))


def undocumented(request, operation):
    """What the document would forbid of a request that succeeded."""
    yield from request.query.keys() - {parameter.name for parameter in operation.query}
    if request.body is not None and not operation.body:
        yield "a body"
    elif isinstance(request.body, dict):
        body = next(body for body in operation.body if body.media_type == "application/json")
        sent, schema = json.loads(json.dumps(request.body, default=str)), body.validation_schema
        yield from (error.message for error in jsonschema.Draft4Validator(schema).iter_errors(sent))
        yield from sent.keys() - schema.get("properties", sent).keys()


def exercise(caller, chance, *, generate):
    operation = caller.operation
    if lacking := list(undocumented(caller.valid, operation)):
        caller.faults["document"] = f"The document does not allow the valid request: {lacking}"
    size = len(list(mutation.places([caller.valid.body]))) + len(list(operation.query))
    first = caller.send(usual := caller.valid)
    if not first.ok:
        caller.faults["valid"] = f"The valid request failed: {first.text}"
        return
    for role in CREDENTIALS if SEED else ():
        if role != usual.role:
            caller.send(replace(usual, role=role))
    if generate and (operation.body or operation.query):
        for case in generated(operation, tries(4, 12)):
            caller.send(blended(caller.valid, case, chance))
    for _ in range(tries(int(size > 1), min(6 * size - 4, 80))):
        caller.send(mutant(caller.valid, operation, chance))


@pytest.mark.parametrize("area", sorted(set(map(area_of, OPERATIONS))))
def test_each_operation_answers_as_the_document_says(running, firm, schema, area, count):
    faults = []
    for route in (route for route in OPERATIONS if area_of(route) == area):
        method, path = route.split()
        caller = Caller(running, firm, schema[f"/v1/{path}"][method])
        exercise(caller, chance_for(route), generate=route in some_of(OPERATIONS))
        count(f"REST operations that {'never ' * ('valid' in caller.faults)}reached a 2xx")
        for status in caller.statuses.elements():
            count(f"REST responses, {status}")
        faults += [f"{route}: {fault}" for fault in caller.faults.values()]
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)
