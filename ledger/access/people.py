"""Giving people roles, and taking them away."""

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from ledger.access.models import Authority, Firm, Membership, Person, Role
from ledger.access.scope import across_firms, firm_scope, load_firm
from ledger.append import Draft, append, lock_head
from ledger.problems import Conflict, Invalid, NotFound


def add_member(email: str, firm: Firm, role: Role, actor: str) -> Person:
    if role == Role.SUPERVISOR:
        raise Invalid("A supervisor belongs to an authority, not to a firm.", param="role")
    with firm_scope(firm):
        lock_head(firm)
        person = _person(email)
        if person.authority_id:
            raise Conflict(
                f"{person.email} is a supervisor, and so cannot hold a role in a firm.", param="email"
            )
        if Membership.objects.get_or_create(firm=firm, person=person, role=role)[1]:
            append(firm, actor, Draft("role.added", {"person": person.actor, "role": role}))
    return person


def remove_member(person: Person, firm: Firm, actor: str) -> None:
    with firm_scope(firm):
        lock_head(firm)
        memberships = list(Membership.objects.filter(firm=firm, person=person))
        if not memberships:
            raise NotFound(f"{person.email} holds no role in {firm.slug}.", param="email")
        for membership in memberships:
            membership.delete()
            append(firm, actor, Draft("role.removed", {"person": person.actor, "role": membership.role}))


@transaction.atomic
def add_supervisor(email: str, authority: Authority, actor: str) -> Person:
    person = _person(email)
    if person.authority_id != authority.id:
        if person.authority_id or across_firms("aaramse_person_firm_ids", person.id):
            raise Conflict(
                f"{person.email} already belongs to a firm or to another authority.", param="email"
            )
        person.authority = authority
        person.save()
        _tell_granting_firms("role.added", person, authority, actor)
    return person


@transaction.atomic
def remove_supervisor(person: Person, authority: Authority, actor: str) -> None:
    if person.authority_id != authority.id:
        raise NotFound(f"{person.email} is not a supervisor at {authority.slug}.", param="email")
    _tell_granting_firms("role.removed", person, authority, actor)
    person.authority = None
    person.save()


def _tell_granting_firms(kind: str, person: Person, authority: Authority, actor: str) -> None:
    facts = {"person": person.actor, "role": Role.SUPERVISOR, "authority": authority.slug}
    for (firm_id,) in across_firms("aaramse_person_firm_ids", person.id):
        append(load_firm(firm_id), actor, Draft(kind, facts))


def find_person(email: str) -> Person:
    if person := Person.objects.filter(email=_address(email)).first():
        return person
    raise NotFound(f"Nobody has the address {email}.", param="email")


def _person(email: str) -> Person:
    return Person.objects.get_or_create(email=_address(email), defaults={"password": make_password(None)})[0]


def _address(email: str) -> str:
    email = email.strip().lower()
    try:
        validate_email(email if len(email) <= 254 else "")
    except ValidationError:
        raise Invalid(f"{email[:254]!a} is not an e-mail address.", param="email") from None
    return email
