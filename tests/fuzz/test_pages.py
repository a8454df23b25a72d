"""No query string or form gives a 500. The names that are fuzzed are those that a page is seen to ask for."""

import io
from contextlib import ExitStack, contextmanager
from unittest.mock import patch
from urllib.parse import urlencode

import pytest
from django.http import QueryDict
from django.urls import reverse

from tests.fuzz import mutation
from tests.fuzz.confinement import pinned
from tests.fuzz.effort import chance_for, some_of, tries
from tests.fuzz.valid_forms import valid_form
from tests.supervisors.test_pages_access import OUTSIDE_A_FIRM, PAGES

_NOT_FIELDS = {"do", "csrfmiddlewaretoken"}


def area_of(page):
    return page.partition("_")[0].removesuffix("s")


@contextmanager
def names_asked():
    """Gives those asked of the query string, and those asked of a form, which is the one that holds `do`."""
    names = {"query": set(), "form": set()}

    def watched(real):
        def ask(source, name, *rest, **more):
            names["form" if dict.__contains__(source, "do") else "query"].add(name)
            return real(source, name, *rest, **more)

        return ask

    with ExitStack() as stack:
        for method in ("__getitem__", "__contains__", "getlist"):
            stack.enter_context(patch.object(QueryDict, method, watched(getattr(QueryDict, method))))
        yield names


def as_sent(value):
    """Bytes, since a browser is not the only sender: a lone surrogate arrives as broken UTF-8.

    Always in a list, or Django's client would send each byte as a value of its own.
    """
    values = value if isinstance(value, list) else [value]
    return [io.BytesIO(one) if isinstance(one, bytes) else mutation.encoded(str(one)) for one in values]


def spoilt(value, chance):
    if isinstance(value, bytes):
        return mutation.of_file(value.decode(), chance)
    if value and isinstance(value, str) and chance.randrange(3) == 0:
        return mutation.of_lines(value, chance)
    return chance.choice(mutation.ODD_TEXTS)


def faults_of(running, firm, page, action, count):
    chance, faults = chance_for((page, action)), {}
    allowed, status, _ = PAGES[page, action]
    browser = firm.browser(role := min(allowed))
    browser.raise_request_exception = False

    def send(valid, changes):
        path = reverse(page, args=[] if page in OUTSIDE_A_FIRM else [firm.slug, *valid.arguments])
        parts = {part: getattr(valid, part) | changes.get(part, {}) for part in ("query", "form")}
        query, form = (
            {name: as_sent(value) for name, value in pinned(fields, running.own_address).items()}
            for fields in parts.values()
        )
        path += f"?{urlencode(query, doseq=True)}"
        response = browser.post(path, form | {"do": action}) if action else browser.get(path)
        if response.streaming:
            response.getvalue()
        if response.status_code >= 500:
            fault = running.crashes.pop() if running.crashes else response.text[:300]
            faults.setdefault(fault[-200:], f"{changes!a:.500}\n{fault}")
        count(f"Pages' responses, {response.status_code}")
        firm.work()
        return response.status_code

    valid = valid_form(firm, page, action, role)
    with names_asked() as names:
        answer = send(valid, {})
    if answer >= 400 and answer != status:
        faults["valid"] = f"Unspoilt, it gave {answer}."
    count(f"Pages and forms that {'did not succeed' if answer >= 400 else 'succeeded'} unspoilt")

    fields = [(part, name) for part in names for name in sorted(names[part] - _NOT_FIELDS)]
    fields += [("form", name) for name, value in valid.form.items() if isinstance(value, bytes)]
    for _ in range(tries(2, min(5 * len(fields), 40)) if fields else 0):
        if action and answer < 400:
            valid = valid_form(firm, page, action, role)  # It may have used up its object.
        part, name = chance.choice(fields)
        answer = send(valid, {part: {name: spoilt(getattr(valid, part).get(name), chance)}})
    return [f"{page}, {action}: {fault}" for fault in faults.values()]


@pytest.mark.parametrize("area", sorted({area_of(page) for page, _ in some_of(PAGES)}))
def test_each_page_answers_whatever_it_is_sent(running, firm, area, count):
    chosen = [(page, action) for page, action in some_of(PAGES) if area_of(page) == area]
    if faults := [fault for each in chosen for fault in faults_of(running, firm, *each, count)]:
        pytest.fail("\n\n".join(faults), pytrace=False)
