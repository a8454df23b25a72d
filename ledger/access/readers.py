"""Who can get into a firm: its own people, and the supervisors of each authority with a grant."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.db.models import Q, QuerySet

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm, Grant, Invitation, Membership, Person, Role
from ledger.access.scope import firm_scope


@dataclass(frozen=True)
class Member:
    person: Person
    roles: tuple[str, ...]
    has_second_factor: bool
    # When their latest invitation expires or expired, unless they have joined.
    invited_until: datetime | None

    @property
    def status(self) -> str:
        if self.person.has_joined:
            return "joined"
        if self.invited_until is None:
            return "not_joined"
        return "invited" if self.invited_until > clock.now() else "invitation_expired"

    @property
    def reads_log(self) -> bool:
        return not set(self.roles).isdisjoint(Permission.READ_LOG.value[1:])


@dataclass(frozen=True)
class Granted:
    grant: Grant
    # `in_force`, `future` or `ended`.
    status: str
    # None are named once the grant has ended: who works there now is no longer the firm's business.
    supervisors: tuple[Person, ...]


def people_of(access: Access) -> QuerySet[Person]:
    return Person.objects.filter(id__in=access.all(Membership).values("person")).order_by("email")


def addresses_of(firm: Firm, *permissions: Permission, authority: int | None = None) -> list[str]:
    """Of those who hold any of these permissions now. `authority` leaves out other authorities' supervisors."""
    roles, now = {role for permission in permissions for role in permission.value[1:]}, clock.now()
    wanted = Q(id__in=Membership.objects.filter(firm=firm, role__in=roles).values("person"))
    if Role.SUPERVISOR in roles:
        grants = Grant.objects.filter(firm=firm, starts_at__lte=now).exclude(ends_at__lte=now)
        grants = grants.filter(authority=authority) if authority else grants
        wanted |= Q(authority__in=grants.values("authority"))
    with firm_scope(firm):
        return sorted(Person.objects.filter(wanted, is_active=True).values_list("email", flat=True))


def described(access: Access, people: list[Person]) -> list[Member]:
    """Three queries, however many people."""
    roles: dict[UUID, list[str]] = defaultdict(list)
    with firm_scope(access.firm):
        for held in access.all(Membership).filter(person__in=people).order_by("role"):
            roles[held.person_id].append(held.role)
        invitations = access.all(Invitation).filter(person__in=people, revoked_at=None)
        until = dict(invitations.values_list("person", "expires_at"))
    apps = Authenticator.objects.filter(user__in=people, type=Authenticator.Type.TOTP)
    guarded = set(apps.values_list("user", flat=True))
    return [
        Member(one, tuple(roles[one.id]), one.id in guarded, None if one.has_joined else until.get(one.id))
        for one in people
    ]


def grants_of(access: Access) -> list[Granted]:
    """Those in force, then those to come, then those that have ended."""
    now, found = clock.now(), []
    with firm_scope(access.firm):
        grants = list(access.all(Grant).select_related("authority").order_by("-starts_at"))
    authorities = {grant.authority_id for grant in grants}
    staff = list(Person.objects.filter(authority__in=authorities, is_active=True).order_by("email"))
    for grant in grants:
        if grant.ends_at and grant.ends_at <= now:
            found.append(Granted(grant, "ended", ()))
        else:
            supervisors = tuple(one for one in staff if one.authority_id == grant.authority_id)
            found.append(Granted(grant, "future" if grant.starts_at > now else "in_force", supervisors))
    return sorted(found, key=lambda granted: ("in_force", "future", "ended").index(granted.status))
