"""Giving people roles, and taking them away."""

from collections.abc import Collection
from uuid import UUID

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Authority, Firm, Invitation, Membership, Person, Role, Token
from ledger.access.scope import across_firms, firm_scope, load_firm
from ledger.append import Draft, append, lock_head
from ledger.problems import Conflict, Invalid, NotFound

FIRM_ROLES = Role.ADMIN, Role.OFFICER, Role.ENGINEER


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
        _check_vouching(person, firm.id)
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
        revoke_invitations(person, firm)


def revoke_invitations(person: Person, firm: Firm) -> None:
    Invitation.objects.filter(firm=firm, person=person, revoked_at=None).update(revoked_at=clock.now())


def member(access: Access, id: UUID) -> Person:
    """Locks nothing. Someone who holds no role in this firm does not exist."""
    with firm_scope(access.firm):
        if found := access.all(Membership).filter(person=id).select_related("person").first():
            return found.person
    raise NotFound("There is no such person.")


def locked_member(access: Access, id: UUID) -> Person:
    """For an admin's change. The lock holds off another firm that is adding the same person."""
    access.require(Permission.MANAGE_FIRM)
    lock_head(access.firm)
    return Person.objects.select_for_update(no_key=True).get(id=member(access, id).id)


def belongs_elsewhere(person: Person, firm: Firm) -> bool:
    others = {firm_id for (firm_id,) in across_firms("aaramse_person_firm_ids", person.id)} - {firm.id}
    return bool(others or person.authority_id)


def checked_roles(roles: Collection[object]) -> list[Role]:
    if any(role not in FIRM_ROLES for role in roles):
        raise Invalid(f"A role must be one of {', '.join(FIRM_ROLES)}.", param="roles")
    return [role for role in FIRM_ROLES if role in roles]


def set_roles(access: Access, id: UUID, roles: Collection[object]) -> Person:
    """Exactly these roles. With none, the person leaves the firm."""
    firm, wanted = access.firm, checked_roles(roles)
    with firm_scope(firm):
        person = locked_member(access, id)
        dropped = list(access.all(Membership).filter(person=person).exclude(role__in=wanted))
        if any(held.role == Role.ADMIN for held in dropped) and not _has_another_admin(access, person):
            raise Conflict(
                f"{person.email} is the last admin who can sign in. Make someone else an admin first.",
                param="roles",
                code="last_admin",
            )
        for role in wanted:
            add_member(person.email, firm, role, access.actor)
        for held in dropped:
            held.delete()
            append(firm, access.actor, Draft("role.removed", {"person": person.actor, "role": held.role}))
        if not wanted:
            revoke_invitations(person, firm)
    return person


def _has_another_admin(access: Access, person: Person) -> bool:
    """One whose invitation is still open does not count: the address may be mistyped."""
    admins = access.all(Membership).filter(role=Role.ADMIN).exclude(person=person)
    others = list(Person.objects.filter(id__in=admins.values("person"), is_active=True))
    return (
        any(other.has_joined for other in others)
        or Token.objects.filter(person__in=others, revoked_at=None).exists()
    )


def _check_vouching(person: Person, firm_id: UUID | None) -> None:
    if person.vouched_for_by not in (None, firm_id):
        raise Conflict(
            f"{person.email} has an account, but nothing shows yet that its holder reads that address. "
            "Ask them to reset their password from the sign-in page, then add them again.",
            param="email",
            code="address_unproved",
        )


@transaction.atomic
def add_supervisor(email: str, authority: Authority, actor: str) -> Person:
    person = _person(email)
    if person.authority_id != authority.id:
        if person.authority_id or across_firms("aaramse_person_firm_ids", person.id):
            raise Conflict(
                f"{person.email} already belongs to a firm or to another authority.", param="email"
            )
        _check_vouching(person, None)
        person.authority = authority
        person.save(update_fields=["authority"])
        _tell_granting_firms("role.added", person, authority, actor)
    return person


@transaction.atomic
def remove_supervisor(person: Person, authority: Authority, actor: str) -> None:
    if person.authority_id != authority.id:
        raise NotFound(f"{person.email} is not a supervisor at {authority.slug}.", param="email")
    _tell_granting_firms("role.removed", person, authority, actor)
    person.authority = None
    person.save(update_fields=["authority"])


def _tell_granting_firms(kind: str, person: Person, authority: Authority, actor: str) -> None:
    facts = {"person": person.actor, "role": Role.SUPERVISOR, "authority": authority.slug}
    for (firm_id,) in across_firms("aaramse_person_firm_ids", person.id):
        append(load_firm(firm_id), actor, Draft(kind, facts))


def find_person(email: str) -> Person:
    if person := Person.objects.filter(email=checked_address(email)).first():
        return person
    raise NotFound(f"Nobody has the address {email}.", param="email")


def _person(email: str) -> Person:
    people = Person.objects.select_for_update(no_key=True)
    return people.get_or_create(email=checked_address(email), defaults={"password": make_password(None)})[0]


def checked_address(email: str) -> str:
    email = email.strip().lower()
    try:
        validate_email(email if len(email) <= 254 else "")
    except ValidationError:
        raise Invalid(f"{email[:254]!a} is not an e-mail address.", param="email") from None
    return email
