"""Real Chromium on the real service."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.looks import Visit

QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]
PASSWORD = "a long walk by the canal"
PATIENCE_MS = 90_000


@pytest.fixture
def visitor(service, monkeypatch):
    """Opens a browser that has not signed in. Any error in its console fails the test."""
    # Playwright keeps an event loop in this thread, which Django would take for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    expect.set_options(timeout=PATIENCE_MS)
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    errors = []

    def visit(**options):
        context = browser.new_context(base_url=service.url, **options)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(error.message))
        return Visit(page)

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=found, args=QUIET) as browser,
    ):
        yield visit
    assert errors == []


@pytest.fixture
def signed_in(visitor):
    """A person's own browser, after the sign-in form."""

    def visit_as(person, **options):
        person.set_password(PASSWORD)
        person.save()
        visit = visitor(**options)
        visit.open("/")
        sign_in(visit, person.email)
        return visit

    return visit_as


def sign_in(visit, email):
    visit.fill("E-mail address", email)
    visit.fill("Password", PASSWORD)
    visit.press("Sign in")
