"""Invitations, roles, firm settings and who may read the log."""

import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from email import message_from_bytes, policy
from urllib.parse import urlsplit

import pytest
from aiosmtpd.controller import Controller
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from aaramse.mail import smtp_settings
from ledger import clock
from ledger.access import accounts, firms, invitations, people
from ledger.access.authorise import OPERATOR
from ledger.access.models import Firm, Invitation, Membership, Person
from ledger.access.sign_in import password_link
from ledger.erasure.retention import expire, retention_of
from ledger.problems import Conflict
from ledger.reading import reveal
from tests.cast import Api
from tests.supervisors.signing_in import (
    choose_password,
    fresh_and_quick,  # noqa: F401
    is_signed_in,
    link_in,
    shown,
    sign_in,
    signed_in,
    where,
    with_password,
)

DEAD = "This invitation no longer works"


def invite(cast, email, roles=("officer",)):
    form = {"do": "invite", "email": email, "roles": roles}
    return cast.browser("admin").post(f"/firms/{cast.slug}/people", form, follow=True)


def act(cast, person, do, **form):
    return cast.browser("admin").post(
        f"/firms/{cast.slug}/people/{person.id}", {"do": do, **form}, follow=True
    )


def configure(cast, do, **form):
    return cast.browser("admin").post(f"/firms/{cast.slug}/settings", {"do": do, **form}, follow=True)


@pytest.fixture
def email(cast):
    return f"new@{cast.slug}.example"


@pytest.fixture
def smtp_port(settings):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
    for name, value in smtp_settings(f"smtp://127.0.0.1:{port}").items():
        setattr(settings, name, value)
    settings.HAS_MAIL_SERVER = True
    return port


def test_without_a_mail_server_the_admin_passes_on_a_link_that_works_once(cast, email):
    response = invite(cast, f" {email.upper()} ")
    link = shown(response, "link")
    assert "no mail server" in response.text
    assert link.rpartition("/")[2].encode() not in bytes(cast.rows(Invitation)[0].digest)

    assert "too short" in choose_password(link, "short").text
    assert "Your password is set" in choose_password(link).text
    assert DEAD in choose_password(link, "another long password").text
    assert f"/firms/{cast.slug}/" in where(sign_in(Client(), email))
    assert [leaf.kind for leaf in cast.leaves()[-3:]] == ["role.added", "person.invited", "account.changed"]


def test_with_a_mail_server_the_link_goes_only_to_the_address_and_a_failure_is_told(cast, email, smtp_port):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    # Our own server has not started yet.
    assert "did not take the message" in invite(cast, email).text
    inbox = Inbox()
    server = Controller(inbox, hostname="127.0.0.1", port=smtp_port, ready_timeout=60)
    server.start()
    try:
        response = act(cast, people.find_person(email), "resend")
    finally:
        server.stop()

    [mail] = inbox
    mail.body = mail.get_content()
    assert mail["To"] == email
    assert "/accounts/invitation/" not in response.text
    assert "Your password is set" in choose_password(link_in(mail)).text


def test_a_link_dies_when_it_expires_is_replaced_or_its_person_is_removed(cast, email):
    first, person = shown(invite(cast, email), "link"), people.find_person(email)
    with clock.stopped_at(clock.now() + invitations.LIFETIME):
        assert DEAD in choose_password(first).text
        assert "Invitation expired" in cast.browser("admin").get(f"/firms/{cast.slug}/people").text

    second = shown(act(cast, person, "resend"), "link")
    assert [Client().get(urlsplit(link).path).status_code for link in (first, second)] == [404, 200]

    act(cast, person, "remove")
    assert DEAD in choose_password(second).text


def test_resending_is_limited(cast, email):
    person = invitations.invite(cast.access("admin"), email, ["officer"]).person
    for _ in range(invitations.MOST_AN_HOUR - 1):
        invitations.resend(cast.access("admin"), person.id)
    assert act(cast, person, "resend").status_code == 409


@pytest.mark.parametrize("account", ["has a password", "has signed in", "has a token", "in another firm"])
def test_no_link_is_shown_for_an_account_that_is_someone_elses(cast, outsider, account):
    person = outsider.person("officer")
    if account != "in another firm":
        {
            "has a password": lambda: with_password(person),
            "has signed in": lambda: outsider.browser("officer"),
            "has a token": lambda: outsider.token("officer"),
        }[account]()
        people.remove_member(person, outsider.firm, OPERATOR)

    responses = invite(cast, person.email), act(cast, person, "resend")

    assert cast.rows(Membership, person=person)
    assert cast.rows(Invitation) == []
    assert not any("/accounts/invitation/" in response.text for response in responses)


def test_a_supervisor_cannot_be_invited(cast, outsider):
    response = invite(cast, outsider.person("supervisor").email)
    assert (response.status_code, cast.rows(Invitation)) == (409, [])


def test_a_shown_link_dies_once_another_firm_adds_the_same_person(cast, outsider, email):
    link = shown(invite(cast, email), "link")
    assert "cannot be shown to you" in invite(outsider, email).text
    assert DEAD in choose_password(link).text


def test_an_account_opened_by_a_shown_link_joins_nothing_else_until_its_address_is_proved(
    cast, outsider, email
):
    choose_password(shown(invite(cast, email), "link"))
    person = people.find_person(email)
    browser, api = signed_in(person), Api(accounts.make_token(person, "Made by whoever had the link"))

    assert "reset their password" in invite(outsider, email).text
    assert outsider.rows(Membership, person=person) == []

    choose_password(password_link(people.find_person(email)), "the owner's own password")
    assert "has been added" in invite(outsider, email).text
    assert not is_signed_in(browser)
    assert api.get(f"{outsider.url}/cases").status_code == 401


def test_such_an_account_cannot_become_a_supervisors_either(cast, outsider, email):
    choose_password(shown(invite(cast, email), "link"))
    act(cast, people.find_person(email), "remove")
    with pytest.raises(Conflict, match="reset their password"):
        people.add_supervisor(email, outsider.authority, OPERATOR)


@pytest.mark.parametrize(
    ("typed", "roles", "says"),
    [
        ("not an address", ["officer"], "is not an e-mail address"),
        ("a\0b@bank.example", ["officer"], "is not an e-mail address"),
        ("a@bank.example\nBcc: b@bank.example", ["officer"], "is not an e-mail address"),
        ("kept@bank.example", [], 'value="kept@bank.example"'),
        ("kept@bank.example", ["supervisor"], "A role must be one of"),
    ],
)
def test_a_bad_invitation_names_its_cause_and_adds_nobody(cast, typed, roles, says):
    response = invite(cast, typed, roles)
    assert (response.status_code, len(cast.rows(Membership))) == (400, 1)
    assert says in response.text


def test_a_removed_role_or_ended_grant_closes_open_sessions_and_tokens_at_once(cast):
    callers = {role: (cast.browser(role), cast.api(role)) for role in ("officer", "supervisor")}

    def statuses(role):
        browser, api = callers[role]
        return browser.get(f"/firms/{cast.slug}/log").status_code, api.get(f"{cast.url}/cases").status_code

    assert statuses("officer") == statuses("supervisor") == (200, 200)
    act(cast, cast.person("officer"), "roles", roles=["engineer"])
    assert statuses("officer") == (403, 403)
    assert [(leaf.kind, leaf.facts["role"], leaf.actor) for leaf in cast.leaves()[-2:]] == [
        ("role.added", "engineer", cast.person("admin").actor),
        ("role.removed", "officer", cast.person("admin").actor),
    ]
    act(cast, cast.person("officer"), "remove")
    firms.end_grants(cast.authority, cast.firm, OPERATOR)
    assert statuses("officer") == statuses("supervisor") == (404, 404)


def test_the_last_admin_who_can_sign_in_stays(cast, email):
    admin, link = cast.person("admin"), shown(invite(cast, email, ["admin"]), "link")
    for response in act(cast, admin, "remove"), act(cast, admin, "roles", roles=["officer"]):
        assert response.status_code == 409
        assert "last admin" in response.text
    assert cast.access("admin").roles == {"admin"}

    choose_password(link)
    assert "You hold no role" in act(cast, admin, "remove").text


def test_two_admins_who_remove_each_other_leave_one(cast):
    accesses = [cast.access("admin", name) for name in "ab"]
    ids = [with_password(access.person).id for access in accesses]

    def remove(access, id):
        try:
            people.set_roles(access, id, [])
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        errors = [future.exception() for future in list(map(pool.submit, [remove] * 2, accesses, ids[::-1]))]
    assert sum(isinstance(error, Conflict) for error in errors) == len(cast.rows(Membership)) == 1


def test_people_are_managed_over_rest(cast, outsider, email):
    api, url = cast.api("admin"), f"{cast.url}/people"
    outsider.person("officer")
    invited = api.post(url, {"email": email, "roles": ["engineer"]}).json()
    one = f"{url}/{invited['person']['id']}"
    assert (invited["delivery"], invited["person"]["status"]) == ("shown", "invited")
    assert api.post(url, {"email": email, "roles": ["admin"]}).status_code == 409

    choose_password(api.post(f"{one}/invitation").json()["link"])
    assert api.post(f"{one}/roles", {"roles": ["officer", "admin"]}).json()["roles"] == ["admin", "officer"]
    for roles in (None, "admin", [["admin"]], ["supervisor"]):
        assert api.post(f"{one}/roles", {"roles": roles}).json()["error"]["param"] == "roles"

    first = api.get(url, {"limit": 1}).json()
    rest = api.get(first["next"]).json()
    assert [row["email"] for row in first["results"] + rest["results"]] == [cast.person("admin").email, email]
    assert rest["next"] is None
    assert api.get(url, {"start": "\0"}).status_code == 400

    assert api.post(f"{one}/roles", {"roles": []}).status_code == 200
    assert api.get(one).status_code == 404


def test_settings_change_only_what_is_given_and_each_change_is_one_entry(cast):
    api, url = cast.api("admin"), f"{cast.url}/settings"
    assert configure(cast, "save", time_zone="Mars/Olympus").status_code == 400
    for _ in range(2):
        configure(cast, "save", time_zone="Europe/London")
    after = {"time_zone": "Europe/London", "require_second_factor": True}
    assert api.post(url, {"require_second_factor": True}).json() == api.get(url).json() == after
    for body in ({"zone": "UTC"}, {"time_zone": ""}, {"require_second_factor": "no"}):
        assert api.post(url, body).status_code == 400

    assert cast.rows(Firm)[0].time_zone == "Europe/London"
    assert [leaf.facts for leaf in cast.leaves("firm.configured")] == [
        after | {"require_second_factor": False},
        after,
    ]


def test_retention_says_what_it_would_destroy_before_it_is_set(cast):
    for _ in range(2):
        cast.post_event()
    with clock.stopped_at(clock.now() + timedelta(days=91)):
        cast.post_event()
        assert "2 entries are already that old" in configure(cast, "review", preset="ninety_days").text
        assert retention_of(cast.firm).expire_days is None

        done = configure(cast, "retain", preset="custom", keep_days="0", expire_days="90")
        assert "destroyed once they are 90 days old" in done.text
        assert expire(cast.firm) == 2


@pytest.mark.parametrize(
    ("keep", "expire", "says"),
    [("", "30", "is required"), ("soon", "30", "must be a whole number"), ("31", "30", "still refused")],
)
def test_bad_retention_names_its_cause_and_keeps_what_was_typed(cast, keep, expire, says):
    response = configure(cast, "retain", preset="custom", keep_days=keep, expire_days=expire)
    assert (response.status_code, cast.leaves("retention.set")) == (400, [])
    assert says in response.text
    assert f'value="{expire}"' in response.text


def test_who_may_read_lists_people_grants_and_reads_of_this_firm_only(cast, outsider):
    index = cast.post_event()
    reveal(cast.access("supervisor"), [index], "entry", "A purpose that names a customer")
    cast.person("officer"), cast.person("engineer"), outsider.person("officer"), outsider.person("supervisor")
    firms.add_grant(outsider.authority, cast.firm, OPERATOR)
    firms.end_grants(outsider.authority, cast.firm, OPERATOR)

    html = cast.browser("admin").get(f"/firms/{cast.slug}/readers").text

    for expected in (cast.person("officer").email, "May read now", "Ended", f"Entry {index}"):
        assert expected in html
    assert html.count(cast.person("supervisor").email) == 2
    for hidden in (cast.person("engineer").email, outsider.slug, "names a customer"):
        assert hidden not in html
    grants = cast.api("admin").get(f"{cast.url}/grants").json()["results"]
    assert [(grant["status"], len(grant["supervisors"])) for grant in grants] == [
        ("in_force", 1),
        ("ended", 0),
    ]


def test_query_counts_do_not_grow_with_rows(cast):
    browser, index = cast.browser("admin"), cast.post_event()
    paths = [f"/firms/{cast.slug}/{name}" for name in ("people", "readers", "settings")]

    def counts_after_adding(names):
        for name in names:
            invitations.invite(cast.access("admin"), f"{name}@{cast.slug}.example", ["officer"])
            reveal(cast.access("supervisor", f"supervisor-{name}"), [index], "entry", "A review")
            firms.add_grant(firms.add_authority(f"{name}-{cast.slug}", name), cast.firm, OPERATOR)
            accounts.make_token(cast.person("admin"), name)
        counts = []
        for path in [*paths, "/account"]:
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(path).status_code == 200
            counts.append(len(queries))
        return counts

    assert counts_after_adding("a") == counts_after_adding("bcd")
    assert Person.objects.filter(email__endswith=f"{cast.slug}.example").count() == 9
