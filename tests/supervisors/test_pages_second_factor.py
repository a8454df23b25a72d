"""A person's own account: password, second factor, tokens, and limits on guessing."""

import json
import re
from ipaddress import ip_network

import pytest
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.core.cache import caches
from django.test import Client, RequestFactory

from ledger.access import accounts, firms, invitations, people, second_factor
from ledger.access.authorise import OPERATOR
from ledger.access.models import Attempt
from ledger.access.sign_in import client_address, password_link
from tests.cast import Api
from tests.commands import in_process
from tests.supervisors.signing_in import (
    PASSWORD,
    SET_UP,
    choose_password,
    code,
    fresh_and_quick,  # noqa: F401
    give_code,
    grow_stale,
    is_signed_in,
    link_in,
    set_up_app,
    shown,
    sign_in,
    signed_in,
    where,
    with_password,
)


@pytest.fixture
def officer(cast):
    return with_password(cast.person("officer"))


def changes(cast):
    return [leaf.facts["change"] for leaf in cast.leaves("account.changed")]


def test_once_set_up_a_password_is_not_enough_and_each_code_works_once(cast, officer):
    browser, earlier = signed_in(officer), signed_in(officer)
    key, recovery = set_up_app(browser)
    assert (is_signed_in(browser), is_signed_in(earlier)) == (True, False)
    assert recovery[0] not in browser.get("/accounts/2fa/recovery-codes/").text

    for typed in code(key), recovery[0]:
        first, second = signed_in(officer), signed_in(officer)
        assert not is_signed_in(first)
        give_code(first, typed)
        assert "wrong, or has been used" in give_code(second, typed).text
        assert (is_signed_in(first), is_signed_in(second)) == (True, False)
    assert second.post("/accounts/2fa/authenticate/").status_code == 400
    assert "9 recovery codes left" in browser.get("/account").text

    fresh = shown(browser.post("/accounts/2fa/recovery-codes/generate/", follow=True), "codes").split()
    assert "wrong, or has been used" in give_code(second, recovery[1]).text
    assert len(fresh) == 10
    assert where(browser.post("/accounts/2fa/totp/deactivate/", follow=True)) == "/account"
    assert is_signed_in(signed_in(officer))
    assert changes(cast) == ["second_factor_added", "recovery_codes_replaced", "second_factor_removed"]


def test_secrets_are_encrypted_under_a_key_that_is_not_in_the_database(officer, settings):
    browser = signed_in(officer)
    key, _ = set_up_app(browser)
    stored = {
        name: value for row in Authenticator.objects.filter(user=officer) for name, value in row.data.items()
    }
    assert key not in json.dumps([stored, Session.objects.get(pk=browser.session.session_key).get_decoded()])
    assert second_factor.Encrypting().decrypt(stored["secret"]) == key
    assert second_factor.Encrypting().decrypt(stored["seed"]) != stored["seed"]

    settings.SECRET_KEY = "another key altogether"
    assert "secret key has changed" in give_code(signed_in(officer), code(key)).text


def test_a_password_reset_does_not_get_round_the_second_factor(officer):
    set_up_app(signed_in(officer))
    choose_password(password_link(people.find_person(officer.email)))
    assert where(sign_in(Client(), officer.email)) == "/accounts/2fa/authenticate/"


@pytest.mark.parametrize("role", ["officer", "supervisor"])
def test_a_required_second_factor_closes_every_page_until_it_is_set_up(cast, outsider, role):
    browser, api, stranger = cast.browser(role), cast.api(role), outsider.browser(role)
    if role == "supervisor":
        firms.configure_authority(cast.authority, require_second_factor=True)
    else:
        firms.configure_firm(cast.access("admin"), require_second_factor=True)

    for path in ("/", "/account", "/portfolio", f"/firms/{cast.slug}/log"):
        assert browser.get(path)["Location"] == SET_UP
    assert browser.post("/account", {"do": "make_token", "name": "A way round"})["Location"] == SET_UP
    assert "requires one" in browser.get(SET_UP).text
    assert stranger.get("/account").status_code == api.get(f"{cast.url}/cases").status_code == 200

    set_up_app(browser)
    assert browser.get(f"/firms/{cast.slug}/log").status_code == 200
    assert where(browser.post("/accounts/2fa/totp/deactivate/", follow=True)) == SET_UP


def test_an_admin_resets_a_lost_second_factor_only_for_the_firms_own_people(cast, outsider, officer):
    browser, admin = signed_in(officer), cast.browser("admin")
    set_up_app(browser), set_up_app(admin)

    def reset(person):
        return admin.post(f"/firms/{cast.slug}/people/{person.id}", {"do": "reset"}, follow=True)

    assert "ask another admin" in reset(cast.person("admin")).text
    people.add_member(officer.email, outsider.firm, "officer", OPERATOR)
    assert "guards another organisation" in reset(officer).text
    assert second_factor.is_set_up(officer)

    people.remove_member(officer, outsider.firm, OPERATOR)
    assert "has been signed out" in reset(officer).text
    assert (is_signed_in(browser), is_signed_in(signed_in(officer))) == (False, True)
    assert reset(officer).status_code == 409
    [leaf] = cast.leaves("person.reset")
    assert (leaf.actor, leaf.facts) == (cast.person("admin").actor, {"person": officer.actor})


def test_the_operator_requires_and_resets_an_authoritys_second_factors(cast):
    slug, email = f"strict-{cast.slug}", f"strict@{cast.slug}.example"
    in_process("authority", "add", slug, "--name", "Strict", "--require-second-factor")
    browser = signed_in(with_password(people.add_supervisor(email, firms.find_authority(slug), OPERATOR)))
    assert browser.get("/")["Location"] == SET_UP
    set_up_app(browser)

    in_process("user", "reset-second-factor", email)
    in_process("authority", "set", slug, "--no-require-second-factor")
    link = json.loads(in_process("user", "password-link", email, "--json").stdout)["password_link"]
    choose_password(link, "a different long password")
    assert where(sign_in(Client(), email, "a different long password")) == "/portfolio"


def test_changing_a_password_takes_the_old_one_and_ends_other_sessions(cast, officer):
    browser, other, new = signed_in(officer), signed_in(officer), "a different long password"

    def change(old):
        form = {"oldpassword": old, "password1": new, "password2": new}
        return browser.post("/accounts/password/change/", form, follow=True)

    assert "current password" in change("a guess").text
    assert "Your password is changed" in change(PASSWORD).text
    assert (is_signed_in(browser), is_signed_in(other), changes(cast)) == (True, False, ["password_set"])


def test_a_token_is_shown_once_and_only_its_owner_can_revoke_it(cast, officer):
    browser = signed_in(officer)
    assert browser.post("/account", {"do": "make_token", "name": "a\0b"}).status_code == 400
    secret = shown(browser.post("/account", {"do": "make_token", "name": "<b>Nightly</b>"}), "token")
    html = browser.get("/account").text
    assert secret not in html
    assert "&lt;b&gt;Nightly" in html

    form = {"do": "revoke_token", "token": accounts.working_tokens(officer)[0].id}
    assert cast.browser("admin").post("/account", form).status_code == 404
    assert Api(secret).get(f"{cast.url}/cases").status_code == 200
    browser.post("/account", form)
    assert Api(secret).get(f"{cast.url}/cases").status_code == 401
    assert changes(cast) == ["token_made", "token_revoked"]


def test_a_browser_left_open_must_give_the_password_to_make_a_token_or_set_up_an_app(officer):
    browser = signed_in(officer)
    grow_stale(browser)
    assert browser.get(SET_UP)["Location"].startswith("/accounts/reauthenticate/")
    asked = browser.post("/account", {"do": "make_token", "name": "Nightly"})["Location"]
    browser.post(asked, {"password": "a guess"})
    assert accounts.working_tokens(officer) == []

    assert shown(browser.post(asked, {"password": PASSWORD}), "token").startswith("aar_token_")


def test_someone_with_nothing_to_confirm_with_signs_in_again(cast):
    browser = cast.browser("officer")
    grow_stale(browser)
    assert "sign out and in again" in browser.get(SET_UP, follow=True).text


def test_wrong_passwords_are_counted_in_the_database_whatever_the_address_or_host(officer):
    for attempt in range(5):
        options = {"REMOTE_ADDR": f"203.0.113.{attempt}", "HTTP_HOST": f"localhost:{8000 + attempt}"}
        assert "not correct" in sign_in(Client(), officer.email, "a guess", **options).text
    del caches["default"]  # As in another process.
    assert "Too many failed" in sign_in(Client(), officer.email.upper()).text

    Attempt.objects.all().delete()
    assert is_signed_in(signed_in(officer))


def test_wrong_codes_are_limited(officer):
    key, _ = set_up_app(signed_in(officer))
    browser = signed_in(officer)
    for _ in range(5):
        give_code(browser, "not a code")
    assert "Too many failed" in give_code(signed_in(officer), code(key)).text


def test_behind_a_proxy_one_clients_guesses_do_not_lock_out_another(officer, settings):
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.1")]
    for attempt in range(10):
        forwarded = f"198.51.100.{attempt}, 203.0.113.7"
        sign_in(Client(), f"nobody{attempt}@bank.example", HTTP_X_FORWARDED_FOR=forwarded)
    assert "Too many failed" in sign_in(Client(), officer.email, HTTP_X_FORWARDED_FOR="203.0.113.7").text
    assert "/firms/" in where(sign_in(Client(), officer.email, HTTP_X_FORWARDED_FOR="203.0.113.8"))


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("203.0.113.7", "198.51.100.1", "203.0.113.7"),
        ("10.0.0.1", "198.51.100.1, 203.0.113.7, 10.0.0.2", "203.0.113.7"),
        ("::ffff:10.0.0.1", "203.0.113.7:4711", "203.0.113.7"),
        ("10.0.0.1", "[2001:db8::7]:4711", "2001:db8::7"),
        ("10.0.0.1", "198.51.100.1, unknown", "10.0.0.1"),
        ("10.0.0.1", "", "10.0.0.1"),
    ],
)
def test_the_client_is_the_nearest_hop_that_is_not_our_proxy(settings, peer, forwarded, client):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/24")]
    assert (
        client_address(RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == client
    )


def test_a_reset_link_names_the_configured_address_and_the_page_admits_to_no_mail(
    officer, settings, mailoutbox
):
    settings.BASE_URL = "https://aaramse.bank.example"
    response = Client().post("/accounts/password/reset/", {"email": officer.email}, follow=True)
    assert link_in(mailoutbox[0]).startswith("https://aaramse.bank.example/accounts/")
    assert "no mail server" in response.text


def test_every_kind_of_page_has_the_strict_policy_and_needs_nothing_that_it_forbids(cast, officer):
    admin, link = (
        cast.browser("admin"),
        invitations.invite(cast.access("admin"), f"n@{cast.slug}.example", ["admin"]).link,
    )
    responses = [admin.get(SET_UP)]
    set_up_app(admin)
    waiting = signed_in(with_password(cast.person("admin", "second")))
    set_up_app(waiting)
    outside = [
        link,
        f"{link}x",
        password_link(officer),
        "/nothing",
        "/accounts/login/",
        "/accounts/inactive/",
    ]
    responses += [Client().get(path, follow=True) for path in (*outside, "/accounts/password/reset/")]
    firm = [
        "people",
        f"people/{officer.id}",
        "readers",
        "settings",
        "cases",
        "log",
        "reports",
        "cases?page=0",
    ]
    responses += [admin.get(f"/firms/{cast.slug}/{path}") for path in firm]
    own = ["password/change", "reauthenticate", "logout", "2fa/reauthenticate", "2fa/totp/deactivate"]
    own += ["2fa/recovery-codes", "2fa/recovery-codes/generate"]
    responses += [waiting.get(path) for path in ("/account", *(f"/accounts/{name}/" for name in own))]
    responses += [
        sign_in(Client(), cast.person("admin", "second").email),
        cast.browser("engineer").get(f"/firms/{cast.slug}/people"),
        Client(enforce_csrf_checks=True).post("/accounts/login/"),
    ]

    assert {response.status_code for response in responses} == {200, 400, 403, 404}
    for response in responses:
        assert set(response["Content-Security-Policy"].split("; ")) == {
            *("default-src 'self'", "form-action 'self'"),
            *("base-uri 'none'", "frame-ancestors 'none'", "object-src 'none'"),
        }
        assert "no-store" in response["Cache-Control"]
        assert "aaramse.css" in response.text, where(response)
        inline = (
            r'<style|<script(?![^>]* src="/)|<[^>]+\s(style|on\w+)=|(src|href|action)="(data|javascript|http)'
        )
        assert not re.search(inline, response.text), where(response)


def test_an_authoritys_rule_is_an_entry_in_the_logs_that_it_may_read(cast, outsider):
    for required in (True, True, False):
        firms.configure_authority(cast.authority, require_second_factor=required)
    assert [leaf.facts["require_second_factor"] for leaf in cast.leaves("authority.configured")] == [
        True,
        False,
    ]
    assert outsider.leaves("authority.configured") == []
