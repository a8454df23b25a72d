"""Single sign-on, against a small OpenID Connect provider on loopback."""

import base64
import hashlib
import json
import secrets
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from django.test import Client

from aaramse.oidc import oidc_settings
from ledger.access import firms, invitations, people
from ledger.access.authorise import OPERATOR
from ledger.access.models import Person
from ledger.problems import Invalid
from tests.ledger.loopback import serving
from tests.supervisors.signing_in import (
    SET_UP,
    choose_password,
    code,
    fresh_and_quick,  # noqa: F401
    give_code,
    is_signed_in,
    set_up_app,
    signed_in,
    where,
    with_password,
)

START = "/accounts/oidc/sso/login/"
CLIENT = {"client_id": "aaramse", "client_secret": "the client's secret"}


class Provider:
    """The authorisation code flow with PKCE. Whoever asks is taken to be the person in `claims`."""

    def __init__(self):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.url, self.claims, self.token_claims, self.challenges, self.broken = "", {}, {}, {}, False

    def __call__(self, environ, start_response):
        path, query = environ["PATH_INFO"], dict(parse_qsl(environ["QUERY_STRING"]))
        if path == "/authorize":
            self.challenges[grant := secrets.token_hex()] = query["code_challenge"]
            back = f"{query['redirect_uri']}?{urlencode({'code': grant, 'state': query['state']})}"
            start_response("302 Found", [("Location", back)])
            return []
        form = dict(parse_qsl(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()))
        answer = None if self.broken else self.answer(path, form, environ.get("HTTP_AUTHORIZATION"))
        start_response("200 OK" if answer else "400 Bad Request", [("Content-Type", "application/json")])
        return [json.dumps(answer or {"error": "invalid_request"}).encode()]

    def answer(self, path, form, authorization):
        if path == "/.well-known/openid-configuration":
            paths = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
            endpoints = {f"{name}_endpoint": f"{self.url}/{path}" for name, path in paths.items()}
            return {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints}
        if path == "/keys":
            key = jwt.algorithms.ECAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
            return {"keys": [key | {"kid": "1", "alg": "ES256"}]}
        if path == "/userinfo":
            return authorization == "Bearer access" and {"sub": "7", **self.claims}
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if self.challenges.pop(form["code"], None) != proof.decode() or not CLIENT.items() <= form.items():
            return None
        claims = {
            "iss": self.url,
            "aud": "aaramse",
            "sub": "7",
            "exp": time.time() + 600,
            **self.token_claims,
        }
        token = jwt.encode(claims, self.key, "ES256", {"kid": "1"})
        return {"access_token": "access", "token_type": "Bearer", "id_token": token}

    def sign_in(self, email, browser=None, **claims):
        browser, self.claims = browser or Client(), {"email": email, "email_verified": True, **claims}
        there = browser.post(START)["Location"]
        assert there.startswith(f"{self.url}/authorize?")
        back = urlsplit(httpx.get(there, trust_env=False, timeout=60).headers["Location"])
        return browser, browser.get(f"{back.path}?{back.query}", follow=True)


def configure(settings, monkeypatch, **variables):
    for name, value in (CLIENT | {"domains": "*"} | variables).items():
        monkeypatch.setenv(f"AARAMSE_OIDC_{name.upper()}", value)
    for name, value in oidc_settings(settings.CONTENT_SECURITY_POLICY).items():
        setattr(settings, name, value)


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(made := Provider()) as made.url:
        configure(settings, monkeypatch, issuer=made.url, name="Bank ID")
        yield made


def test_the_sign_in_page_offers_the_provider_and_its_policy_lets_the_form_go_there(provider):
    response = Client().get("/accounts/login/")
    assert "Continue with Bank ID" in response.text
    assert {"form-action 'self' " + provider.url, "default-src 'self'"} < set(
        response["Content-Security-Policy"].split("; ")
    )
    assert Client().get(START).status_code == 405


def test_with_no_provider_there_is_no_way_in():
    assert "Continue with" not in Client().get("/accounts/login/").text
    assert Client().post(START).status_code == 404


def test_an_invited_person_signs_in_and_their_link_dies(cast, provider):
    invited = invitations.invite(cast.access("admin"), f"new@{cast.slug}.example", ["officer"])
    _, response = provider.sign_in(invited.person.email.upper())
    assert where(response).startswith(f"/firms/{cast.slug}/")
    assert "no longer works" in choose_password(invited.link).text


def test_a_password_survives_single_sign_on(cast, provider):
    person = with_password(cast.person("supervisor"))
    assert where(provider.sign_in(person.email)[1]) == "/portfolio"
    assert is_signed_in(signed_in(person))


def test_nobody_else_gets_in_and_no_account_is_made(cast, provider, settings):
    email, left, closed = cast.person("officer", "kay").email, cast.person("engineer"), cast.person("admin")
    people.remove_member(left, cast.firm, OPERATOR)
    Person.objects.filter(id=closed.id).update(is_active=False)
    before = Person.objects.count()

    def refusal(address, **claims):
        browser, response = provider.sign_in(address, **claims)
        assert not is_signed_in(browser)
        return response.text

    assert "Nobody has invited" in refusal(f"stranger@{cast.slug}.example")
    assert "Nobody has invited" in refusal(left.email)
    assert "account is closed" in refusal(closed.email)
    for verified in (False, "false", None):
        assert "did not give a verified" in refusal(email, email_verified=verified)
    for address in (None, email.replace("k", "\N{KELVIN SIGN}", 1)):
        assert "did not give a verified" in refusal(address)
    for provider.token_claims in ({"aud": "another client"}, {"iss": "another issuer"}, {"exp": 1}):
        assert "did not finish" in refusal(email)
    provider.token_claims, settings.OIDC_DOMAINS = {}, ["bank.example"]
    assert "that domain" in refusal(email)
    assert Person.objects.count() == before


def test_a_required_second_factor_still_holds(cast, provider):
    firms.configure_firm(cast.access("admin"), require_second_factor=True)
    email = cast.person("officer").email
    browser, response = provider.sign_in(email)
    assert where(response) == SET_UP
    key, _ = set_up_app(browser)

    browser, response = provider.sign_in(email)
    assert (where(response), is_signed_in(browser)) == ("/accounts/2fa/authenticate/", False)
    assert where(give_code(browser, code(key))).startswith(f"/firms/{cast.slug}/")


def test_a_failure_returns_to_sign_in_and_says_so(provider):
    assert "did not finish" in Client().get(f"{START}callback/?code=1&state=unknown", follow=True).text
    provider.broken = True
    assert "not answering" in Client().post(START, follow=True).text


@pytest.mark.parametrize(
    ("variables", "says"),
    [
        ({"issuer": "http://login.bank.example"}, "ISSUER must be an https"),
        ({"issuer": "https://login.bank.example;script-src"}, "ISSUER must be an https"),
        ({"issuer": "https://login.bank.example", "origins": "*"}, "ORIGINS must be an https"),
        ({"issuer": "https://login.bank.example", "client_secret": ""}, "CLIENT_SECRET must be set"),
        ({"issuer": "https://login.bank.example", "domains": ""}, "DOMAINS must be set"),
    ],
)
def test_a_malformed_setting_is_refused(settings, monkeypatch, variables, says):
    with pytest.raises(Invalid, match=says):
        configure(settings, monkeypatch, **variables)
