"""What a person does at the sign-in pages, and what their phone does."""

import base64
import html
import re
import time
from urllib.parse import urlsplit

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core.cache import cache
from django.test import Client

PASSWORD = "a long walk by the canal"
SET_UP = "/accounts/2fa/totp/activate/"


@pytest.fixture(autouse=True)
def fresh_and_quick(database, settings):
    cache.clear()
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def with_password(person):
    person.set_password(PASSWORD)
    person.save(update_fields=["password"])
    return person


def sign_in(browser, email, password=PASSWORD, **options):
    return browser.post("/accounts/login/", {"login": email, "password": password}, follow=True, **options)


def signed_in(person):
    browser = Client()
    sign_in(browser, person.email)
    return browser


def is_signed_in(browser):
    return not browser.get("/account").get("Location", "").startswith("/accounts/login/")


def where(response):
    return response.request["PATH_INFO"]


def shown(response, id):
    """The text of the `pre` with this id, or None."""
    found = re.search(rf'<pre id="{id}"[^>]*>(.*?)</pre>', response.text, re.S)
    return found and html.unescape(found[1])


def link_in(mail):
    return re.search(r"https?://\S+", mail.body)[0]


def choose_password(link, password=PASSWORD):
    browser = Client()
    form = browser.get(urlsplit(link).path, follow=True)
    return browser.post(where(form), {"password1": password, "password2": password}, follow=True)


def code(key):
    """By another implementation than the one that checks it."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time()).decode()


def set_up_app(browser):
    """Returns the key and the recovery codes."""
    key = shown(browser.get(SET_UP), "key").replace(" ", "")
    return key, shown(browser.post(SET_UP, {"code": code(key)}, follow=True), "codes").split()


def give_code(browser, typed):
    return browser.post("/accounts/2fa/authenticate/", {"code": typed}, follow=True)


def grow_stale(browser):
    """As if they had signed in an hour ago."""
    session = browser.session
    session["signed_in_at"] -= 3600
    session.save()
