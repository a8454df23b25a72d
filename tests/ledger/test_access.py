from datetime import timedelta

import pytest

from ledger import clock
from ledger.access import credentials, firms, people
from ledger.access.authorise import accesses_of
from ledger.access.models import Key, Role, Token
from ledger.problems import Conflict, Invalid
from tests.cast import Api, Cast


def test_a_grant_opens_the_log_only_between_its_dates(cast, outsider):
    now, day = clock.now(), timedelta(days=1)
    firms.add_grant(outsider.authority, cast.firm, "operator", now + day, now + 2 * day)
    supervisor = outsider.api("supervisor")

    def status_at(moment):
        with clock.stopped_at(moment):
            return supervisor.get(f"{cast.url}/log/entries").status_code

    assert [status_at(now + days * day) for days in (0, 1, 2)] == [404, 200, 404]


def test_an_ended_grant_and_a_removed_role_take_effect_at_once_and_are_entries(cast):
    clients = [cast.api("supervisor"), cast.api("officer")]
    assert [client.get(f"{cast.url}/cases").status_code for client in clients] == [200, 200]

    firms.end_grants(cast.authority, cast.firm, "operator")
    people.remove_member(cast.person("officer"), cast.firm, "operator")

    assert [client.get(f"{cast.url}/cases").status_code for client in clients] == [404, 404]
    assert [leaf.kind for leaf in cast.leaves()[-2:]] == ["grant.ended", "role.removed"]
    assert accesses_of(cast.person("supervisor")) == []


def test_secrets_are_stored_hashed_and_stop_working_when_revoked(cast):
    key, token = cast.key, cast.token("officer")
    [row] = cast.rows(Key)
    stored = [bytes(row.digest), bytes(Token.objects.get(person=cast.person("officer")).digest)]
    assert not any(secret.encode() in digest for secret in (key, token) for digest in stored)

    credentials.revoke_key(row, "operator")
    credentials.revoke_tokens(cast.person("officer"))

    assert [Api(secret).get(f"{cast.url}/log/key").status_code for secret in (key, token)] == [401, 401]


def test_a_person_holds_several_roles_but_is_never_both_supervisor_and_staff(cast):
    email = cast.person("officer").email
    people.add_member(email.upper(), cast.firm, Role.ENGINEER, "operator")

    assert cast.access("officer").roles == {"officer", "engineer"}
    with pytest.raises(Conflict):
        people.add_supervisor(email, cast.authority, "operator")
    with pytest.raises(Conflict):
        people.add_member(cast.person("supervisor").email, cast.firm, Role.OFFICER, "operator")


def test_no_leaf_names_a_person(cast):
    cast.person("admin")

    [added] = cast.leaves("role.added")
    assert added.facts == {"person": cast.person("admin").actor, "role": "admin"}


@pytest.mark.parametrize(
    ("slug", "name", "zone", "param"),
    [
        ("Not a slug", "A", "UTC", "slug"),
        ("ok", " ", "UTC", "name"),
        ("ok", "A", "Mars/Olympus", "time_zone"),
    ],
)
def test_a_bad_firm_names_its_field(database, slug, name, zone, param):
    with pytest.raises(Invalid) as raised:
        firms.add_firm(slug, name, "operator", time_zone=zone)

    assert raised.value.param == param


def test_a_slug_is_used_once(database):
    with pytest.raises(Conflict):
        firms.add_firm(Cast().slug, "Another", "operator")
