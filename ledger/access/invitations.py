"""Inviting people to a firm. An invitation's link sets a first password, and never replaces one."""

import hashlib
import logging
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from uuid import UUID

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse

from ledger import clock
from ledger.access import people
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm, Invitation, Membership, Person, Token
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.seals import exact_bytes

logger = logging.getLogger(__name__)

LIFETIME = timedelta(days=7)
MOST_AN_HOUR = 5


class Delivery(StrEnum):
    MAILED = "mailed"
    MAIL_FAILED = "mail_failed"
    # The rest are for a service with no mail server.
    SHOWN = "shown"
    WITHHELD = "withheld"
    NOT_NEEDED = "not_needed"


@dataclass(frozen=True)
class Invited:
    person: Person
    delivery: Delivery
    # Only when the admin is to pass it on.
    link: str | None = None


def invite(access: Access, email: str, roles: Collection[object]) -> Invited:
    """Call it outside a transaction: the mail goes once the roles have been committed."""
    access.require(Permission.MANAGE_FIRM)
    if not (wanted := people.checked_roles(roles)):
        raise Invalid("Choose at least one role.", param="roles")
    with firm_scope(access.firm):
        lock_head(access.firm)
        address = people.checked_address(email)
        if access.all(Membership).filter(person__email=address).exists():
            raise Conflict(f"{address} is already here. Change their roles instead.", param="email")
        for role in wanted:
            person = people.add_member(address, access.firm, role, access.actor)
        link = _issue(access, person)
    return _deliver(access, person, link)


def resend(access: Access, id: UUID) -> Invited:
    """Earlier links stop working. Call it outside a transaction."""
    with firm_scope(access.firm):
        person = people.locked_member(access, id)
        if person.has_joined:
            raise Conflict(
                f"{person.email} has joined already. They can reset their password from the sign-in page."
            )
        link = _issue(access, person)
    return _deliver(access, person, link)


def _may_be_shown(person: Person, firm: Firm) -> bool:
    """Whoever sees a link can take the account, so it must be unused, and open nothing but this firm."""
    in_use = person.has_joined or Token.objects.filter(person=person, revoked_at=None).exists()
    return not in_use and not people.belongs_elsewhere(person, firm)


def _digest(secret: str) -> bytes:
    return hashlib.sha256(exact_bytes(secret)).digest()


def _issue(access: Access, person: Person) -> str | None:
    firm, now, shown = access.firm, clock.now(), not settings.HAS_MAIL_SERVER
    recent = access.all(Invitation).filter(person=person, created_at__gt=now - timedelta(hours=1))
    if recent.count() >= MOST_AN_HOUR:
        raise Conflict(f"{person.email} has been invited {MOST_AN_HOUR} times in an hour. Try again later.")
    append(firm, access.actor, Draft("person.invited", {"person": person.actor}))
    people.revoke_invitations(person, firm)
    if person.has_joined or (shown and not _may_be_shown(person, firm)):
        return None
    secret = secrets.token_urlsafe(32)
    Invitation.objects.create(
        firm=firm,
        person=person,
        digest=_digest(secret),
        created_at=now,
        expires_at=now + LIFETIME,
        shown=shown,
    )
    return f"{settings.BASE_URL}{reverse('invitation', args=[firm.id, secret])}"


def _deliver(access: Access, person: Person, link: str | None) -> Invited:
    if not settings.HAS_MAIL_SERVER:
        if link:
            return Invited(person, Delivery.SHOWN, link)
        return Invited(person, Delivery.NOT_NEEDED if person.has_joined else Delivery.WITHHELD)
    context = {"firm": access.firm, "inviter": access.person, "link": link, "address": settings.BASE_URL}
    body = render_to_string("account/email/invitation.txt", context)
    try:
        send_mail(f"Join {access.firm.name} on AARAMSE", body, None, [person.email])
    except OSError as error:
        logger.error("An invitation to %s was not sent: %s", access.firm.slug, type(error).__name__)
        return Invited(person, Delivery.MAIL_FAILED)
    return Invited(person, Delivery.MAILED)


def open_invitation(firm_id: UUID, secret: str) -> Invitation:
    with firm_scope(firm_id):
        found = (
            Invitation.objects.select_related("firm", "person")
            .filter(digest=_digest(secret), revoked_at=None, expires_at__gt=clock.now())
            .first()
        )
    # Since the link was shown, another firm or an authority may have added the same person.
    if not found or found.person.has_joined or (found.shown and not _may_be_shown(found.person, found.firm)):
        raise NotFound("This invitation no longer works.")
    return found


def accept(firm_id: UUID, secret: str, password: str) -> Person:
    invitation = open_invitation(firm_id, secret)
    firm, person = invitation.firm, invitation.person
    # Hashing is slow, so it comes before the lock.
    person.set_password(password)
    person.vouched_for_by = firm.id if invitation.shown else None
    with firm_scope(firm):
        lock_head(firm)
        Person.objects.select_for_update(no_key=True).get(id=person.id)
        open_invitation(firm_id, secret)
        person.save(update_fields=["password", "vouched_for_by"])
        people.revoke_invitations(person, firm)
        append(firm, person.actor, Draft("account.changed", {"person": person.actor, "change": "joined"}))
    return person
