"""Real Chromium on the real service."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]
PASSWORD = "a long walk by the canal"
PATIENCE_MS = 90_000


@pytest.fixture
def signed_in(service, monkeypatch):
    """Opens a page as a person, through the sign-in form. Any error in its console fails the test."""
    # Playwright keeps an event loop in this thread, which Django would take for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    expect.set_options(timeout=PATIENCE_MS)
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)

    @contextmanager
    def page_of(person, **options):
        person.set_password(PASSWORD)
        person.save()
        errors = []
        with browser.new_context(base_url=service.url, **options) as context:
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            page.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
            page.on("pageerror", lambda error: errors.append(error.message))
            page.goto("/")
            page.get_by_label("E-mail address").fill(person.email)
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
            yield page
        assert errors == []

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=found, args=QUIET) as browser,
    ):
        yield page_of
