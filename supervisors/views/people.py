"""A firm's people: inviting them, their roles, and a lost second factor."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access import invitations, people, readers, second_factor
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.invitations import Delivery, Invited
from ledger.access.models import Role
from ledger.access.scope import firm_scope
from ledger.problems import Conflict, Invalid, Problem
from supervisors.views.pages import address, page, paged, typed

_ROLES = {
    Role.OFFICER: "Works cases and data requests, reads the log and customers' text, and makes reports.",
    Role.ENGINEER: "Manages assistants, keys and webhooks, and uses the console. Cannot read the log.",
    Role.ADMIN: "Does all of that, and manages people and settings.",
}
_TOLD = {
    Delivery.MAILED: (messages.SUCCESS, "An invitation has been sent to {}."),
    Delivery.NOT_NEEDED: (
        messages.SUCCESS,
        "{} has been added, and signs in as they already do. There is no mail server, so tell them yourself.",
    ),
    Delivery.MAIL_FAILED: (
        messages.WARNING,
        "{} has been added, but the mail server did not take the message. "
        "If they have not joined yet, open their page to send it again.",
    ),
    Delivery.WITHHELD: (
        messages.WARNING,
        "{} has been added. There is no mail server, and the account is also used elsewhere, so its link "
        "cannot be shown to you. Ask whoever runs this service to give them a password link.",
    ),
}


def _choices(held: Collection[str]) -> list[tuple[Role, str, bool]]:
    return [(role, words, role in held) for role, words in _ROLES.items()]


def _listing(
    request: HttpRequest, access: Access, problem: Problem | None = None, invited: Invited | None = None
) -> HttpResponseBase:
    with firm_scope(access.firm):
        found = paged(request, readers.people_of(access))
    context = {
        "people": found,
        "members": readers.described(access, list(found)),
        "roles": _choices(request.POST.getlist("roles") if problem else ()),
        "email": typed(request, "email") if problem else "",
        "has_mail_server": settings.HAS_MAIL_SERVER,
        "problem": problem,
        "invited": invited,
    }
    return page(request, "people", context, problem.status if problem else 200)


def _person(
    request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None, **more: Any
) -> HttpResponseBase:
    [member] = readers.described(access, [people.member(access, id)])
    resubmitted = problem and typed(request, "do") == "roles"
    context = {
        "member": member,
        "roles": _choices(request.POST.getlist("roles") if resubmitted else member.roles),
        "is_self": member.person == access.caller,
        "has_mail_server": settings.HAS_MAIL_SERVER,
        "problem": problem,
        **more,
    }
    return page(request, "person", context, problem.status if problem else 200)


def _told(request: HttpRequest, access: Access, invited: Invited) -> HttpResponseBase:
    level, words = _TOLD[invited.delivery]
    messages.add_message(request, level, words.format(invited.person.email))
    return redirect(address("people", access))


@authorised(Permission.MANAGE_FIRM)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _listing(request, access)


@authorised(Permission.MANAGE_FIRM, scoped=False)
def invite(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        invited = invitations.invite(access, typed(request, "email"), request.POST.getlist("roles"))
    except (Invalid, Conflict) as problem:
        return _listing(request, access, problem)
    # A link is shown in this response alone, so that it is never kept in a cookie or a session.
    return _listing(request, access, invited=invited) if invited.link else _told(request, access, invited)


@authorised(Permission.MANAGE_FIRM)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _person(request, access, id)


@authorised(Permission.MANAGE_FIRM, scoped=False)
def resend(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    try:
        invited = invitations.resend(access, id)
    except Conflict as problem:
        return _person(request, access, id, problem)
    return _person(request, access, id, invited=invited) if invited.link else _told(request, access, invited)


@authorised(Permission.MANAGE_FIRM, scoped=False)
def set_roles(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    if not (roles := request.POST.getlist("roles")):
        return _person(
            request, access, id, Invalid("Choose at least one role, or remove them from the firm.")
        )
    return _change(request, access, id, roles, "The roles of {} are saved, and apply now.")


@authorised(Permission.MANAGE_FIRM, scoped=False)
def remove(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _change(request, access, id, [], "{} no longer has access to this firm.")


def _change(request: HttpRequest, access: Access, id: UUID, roles: list[str], words: str) -> HttpResponseBase:
    try:
        person = people.set_roles(access, id, roles)
    except (Invalid, Conflict) as problem:
        return _person(request, access, id, problem)
    messages.success(request, words.format(person.email))
    stepped_down = person == access.caller and Role.ADMIN not in roles
    return redirect("home" if stepped_down else address("people", access))


@authorised(Permission.MANAGE_FIRM, scoped=False)
def reset_second_factor(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    try:
        person = second_factor.reset_for_member(access, id)
    except Conflict as problem:
        return _person(request, access, id, problem)
    messages.success(request, f"{person.email} has been signed out, and can set up a new second factor.")
    return redirect(address("person", access, id))
