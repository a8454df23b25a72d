"""A firm's people and settings over REST."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from ledger.access import firms, invitations, people, readers, second_factor
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.models import Person
from ledger.access.scope import firm_scope
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import MAX_LIMIT
from ledger.rest.schema import BOOLEAN, INTEGER, STRING, TIME, documented, list_of, one_of, page_of, record

_ROLES = list_of(one_of(people.FIRM_ROLES))
_PERSON = record(
    {
        "id": STRING,
        "email": STRING,
        "roles": _ROLES,
        "status": one_of(("joined", "invited", "invitation_expired", "not_joined")),
        "second_factor": BOOLEAN,
    },
    {"invited_until": TIME},
)
_INVITED = record({"person": _PERSON, "delivery": one_of(invitations.Delivery)}, {"link": STRING})
_SETTINGS = {"time_zone": STRING, "require_second_factor": BOOLEAN}
_GRANT = record(
    {
        "authority": STRING,
        "name": STRING,
        "status": one_of(("in_force", "future", "ended")),
        "from": TIME,
        "supervisors": list_of(STRING),
    },
    {"until": TIME},
)


def _time(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None


def _shown(access: Access, *found: Person) -> list[dict[str, Any]]:
    return [
        {
            "id": str(member.person.id),
            "email": member.person.email,
            "roles": member.roles,
            "status": member.status,
            "second_factor": member.has_second_factor,
            "invited_until": _time(member.invited_until),
        }
        for member in readers.described(access, list(found))
    ]


def _invited(access: Access, invited: invitations.Invited) -> Response:
    shown = {"person": _shown(access, invited.person)[0], "delivery": invited.delivery, "link": invited.link}
    return Response(shown, status=201)


def _roles(body: Fields) -> list[object]:
    roles = body.source.get("roles")
    return roles if isinstance(roles, list) else body.refuse("roles", "must be a list")


@documented("people", {200: page_of(_PERSON)}, query={"start": STRING, "limit": INTEGER}, methods=["GET"])
@documented("invite", {201: _INVITED}, record({"email": STRING, "roles": _ROLES}), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MANAGE_FIRM, scoped=False)
def everyone(request: Request, access: Access) -> Response:
    """The firm's people, by address. An invitation's `link` is given only when there is no mail server."""
    if request.method == "POST":
        body = Fields(request.data)
        return _invited(access, invitations.invite(access, body.words("email"), _roles(body)))
    query = Fields(request.query_params)
    start, limit = query.text("start", 254), query.integer("limit", 1, MAX_LIMIT) or 100
    if not start.isprintable():
        query.refuse("start", "must be an e-mail address")
    with firm_scope(access.firm):
        found = list(readers.people_of(access).filter(email__gte=start)[: limit + 1])
    following = None
    if len(found) > limit:
        following = replace_query_param(request.build_absolute_uri(), "start", found.pop().email)
    return Response({"results": _shown(access, *found), "next": following})


@documented("person", {200: _PERSON})
@api_view(["GET"])
@authorised(Permission.MANAGE_FIRM)
def person(request: Request, access: Access, id: UUID) -> Response:
    return Response(_shown(access, people.member(access, id))[0])


@documented("set_roles", {200: _PERSON}, record({"roles": _ROLES}))
@api_view(["POST"])
@authorised(Permission.MANAGE_FIRM)
def roles(request: Request, access: Access, id: UUID) -> Response:
    """Sets exactly these roles. An empty list removes the person. Removing the last admin is a 409."""
    found = people.member(access, id)
    return Response(_shown(access, people.set_roles(access, found.id, _roles(Fields(request.data))))[0])


@documented("resend_invitation", {201: _INVITED})
@api_view(["POST"])
@authorised(Permission.MANAGE_FIRM, scoped=False)
def invitation(request: Request, access: Access, id: UUID) -> Response:
    """Makes a new invitation, and revokes earlier ones. For someone who has joined, it is a 409."""
    return _invited(access, invitations.resend(access, id))


@documented("reset_second_factor", {200: _PERSON})
@api_view(["POST"])
@authorised(Permission.MANAGE_FIRM)
def reset(request: Request, access: Access, id: UUID) -> Response:
    """Removes a lost second factor. For yourself, or someone who is also in another firm, it is a 409."""
    return Response(_shown(access, second_factor.reset_for_member(access, id))[0])


@documented("settings", {200: record(_SETTINGS)}, methods=["GET"])
@documented("configure_firm", {200: record(_SETTINGS)}, record({}, _SETTINGS), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MANAGE_FIRM)
def firm_settings(request: Request, access: Access) -> Response:
    """A setting that is left out stays as it is."""
    firm = access.firm
    if request.method == "POST":
        body = Fields(request.data)
        body.only(_SETTINGS)
        zone = None if body.source.get("time_zone") is None else body.words("time_zone")
        firm = firms.configure_firm(
            access, time_zone=zone, require_second_factor=body.flag("require_second_factor")
        )
    return Response({name: getattr(firm, name) for name in _SETTINGS})


@documented("grants", {200: page_of(_GRANT)})
@api_view(["GET"])
@authorised(Permission.MANAGE_FIRM)
def grants(request: Request, access: Access) -> Response:
    """Each authority that may read the log, will, or once could."""
    results = [
        {
            "authority": granted.grant.authority.slug,
            "name": granted.grant.authority.name,
            "status": granted.status,
            "from": _time(granted.grant.starts_at),
            "until": _time(granted.grant.ends_at),
            "supervisors": [supervisor.email for supervisor in granted.supervisors],
        }
        for granted in readers.grants_of(access)
    ]
    return Response({"results": results, "next": None})


firm_routes = [
    path("people", everyone),
    path("people/<uuid:id>", person),
    path("people/<uuid:id>/roles", roles),
    path("people/<uuid:id>/invitation", invitation),
    path("people/<uuid:id>/reset-second-factor", reset),
    path("settings", firm_settings),
    path("grants", grants),
]
