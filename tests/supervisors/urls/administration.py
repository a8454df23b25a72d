import uuid

from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret

from tests.supervisors.urls.roles import ADMIN, EVERYONE


def newcomer(cast):
    """Has not joined, yet has a second factor, so that every action applies."""
    person = cast.person("engineer", uuid.uuid4().hex)
    TOTP.activate(person, generate_totp_secret())
    return person.id


PAGES = {
    ("people", None): (ADMIN, 200, None),
    ("people", "invite"): (
        ADMIN,
        200,
        lambda _: {"email": f"{uuid.uuid4()}@bank.example", "roles": "officer"},
    ),
    ("person", None): (ADMIN, 200, None),
    ("person", "roles"): (ADMIN, 302, {"roles": "officer"}),
    ("person", "remove"): (ADMIN, 302, {}),
    ("person", "resend"): (ADMIN, 200, {}),
    ("person", "reset"): (ADMIN, 302, {}),
    ("readers", None): (ADMIN, 200, None),
    ("firm_settings", None): (ADMIN, 200, None),
    ("firm_settings", "save"): (ADMIN, 302, {"time_zone": "UTC"}),
    ("firm_settings", "review"): (ADMIN, 200, {"preset": "none"}),
    ("firm_settings", "retain"): (ADMIN, 302, {"preset": "none"}),
    ("account", None): (EVERYONE, 200, None),
    ("account", "make_token"): (EVERYONE, 200, {"name": "A script"}),
    # Nobody's token. The account's own tests revoke a real one.
    ("account", "revoke_token"): (EVERYONE, 404, {"token": uuid.UUID(int=0)}),
}
OBJECTS = {"person": lambda cast, _: [newcomer(cast)]}
ROUTES = {
    route: {"admin"}
    for route in (
        "GET people",
        "POST people",
        "GET people/<uuid:id>",
        "POST people/<uuid:id>/roles",
        "POST people/<uuid:id>/invitation",
        "POST people/<uuid:id>/reset-second-factor",
        "GET settings",
        "POST settings",
        "GET grants",
    )
}
IDS = {"people": newcomer}
