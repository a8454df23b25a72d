import json
import re
from urllib.parse import urlsplit

import pytest
from django.core.cache import cache
from django.test import Client

from tests.service import aaramse

PASSWORD = "a long walk by the canal"


@pytest.fixture(autouse=True)
def unthrottled(database):
    cache.clear()


def set_password(browser, link, password=PASSWORD):
    form = browser.get(urlsplit(link).path, follow=True)
    assert "Set your password" in form.text
    return browser.post(
        form.request["PATH_INFO"], {"password1": password, "password2": password}, follow=True
    )


def sign_in(browser, email, password=PASSWORD):
    return browser.post("/accounts/login/", {"login": email, "password": password}, follow=True)


def test_the_link_from_user_add_sets_a_password_once(cast):
    email, browser = f"new@{cast.slug}.example", Client()
    added = aaramse("user", "add", email, "--firm", cast.slug, "--role", "officer", "--json")
    [link] = [value for value in json.loads(added.stdout).values() if "/accounts/" in str(value)]
    assert "too short" in set_password(browser, link, "short").text
    assert "Your password is set" in set_password(browser, link).text
    assert "This link no longer works" in Client().get(urlsplit(link).path, follow=True).text
    assert "not correct" in sign_in(browser, email, "something else entirely").text
    assert sign_in(browser, email).request["PATH_INFO"] == f"/firms/{cast.slug}/today"
    assert browser.post("/accounts/logout/")["Location"] == "/accounts/login/"
    assert browser.get("/")["Location"].startswith("/accounts/login/")


def test_a_forgotten_password_is_reset_by_mail(cast, mailoutbox, settings):
    settings.HAS_MAIL_SERVER = True
    email, browser = cast.person("engineer").email, Client()
    for address in (email, "nobody@nowhere.example"):
        assert (
            "Check your e-mail"
            in browser.post("/accounts/password/reset/", {"email": address}, follow=True).text
        )
    [mail] = mailoutbox
    set_password(browser, re.search(r"http://\S+", mail.body)[0])
    assert sign_in(browser, email).request["PATH_INFO"] == f"/firms/{cast.slug}/console"


@pytest.mark.parametrize(
    "path", ["signup/", "email/", "confirm-email/", "password/set/", "reauthenticate/code/"]
)
def test_the_rest_of_allauth_is_not_offered(cast, path):
    assert cast.browser("admin").get(f"/accounts/{path}").status_code == 404


@pytest.mark.parametrize("demo", [True, False])
def test_sign_in_says_when_it_is_the_demo(database, settings, demo):
    settings.DEMO = demo
    assert ("are fictional" in Client().get("/accounts/login/").text) is demo
