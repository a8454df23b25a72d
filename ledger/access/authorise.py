"""The one way in to a firm's objects, for every page and route."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import wraps
from typing import Any, TypeVar

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Model, Q, QuerySet
from django.http import HttpResponseBase

from ledger import clock
from ledger.access.models import Firm, Grant, Key, Membership, Person, Role
from ledger.access.scope import across_firms, firm_scope
from ledger.problems import Forbidden, NotFound

M = TypeVar("M", bound=Model)

# An assistant's key is treated as one more role.
ASSISTANT = "assistant"
# Actors with no account: the service itself, and whoever runs its commands.
SYSTEM, OPERATOR = "system", "operator"


class Permission(Enum):
    """What it lets one do, and the roles that hold it."""

    SEE_FIRM = "see this firm", Role.ADMIN, Role.OFFICER, Role.ENGINEER, Role.SUPERVISOR
    READ_PROOFS = "read checkpoints", Role.ADMIN, Role.OFFICER, Role.ENGINEER, Role.SUPERVISOR, ASSISTANT
    READ_LOG = "read the log", Role.ADMIN, Role.OFFICER, Role.SUPERVISOR
    REVEAL = "read customers' text", Role.ADMIN, Role.OFFICER, Role.SUPERVISOR
    MAKE_REPORTS = "make or read reports", Role.ADMIN, Role.OFFICER, Role.SUPERVISOR
    ATTEST = "attest a report for the firm", Role.ADMIN, Role.OFFICER
    WORK_CASES = "work the firm's cases", Role.ADMIN, Role.OFFICER
    POST_RECORDS = "post credit decisions", Role.ADMIN, Role.OFFICER, ASSISTANT
    ERASE = "handle data requests", Role.ADMIN, Role.OFFICER
    MANAGE_ASSISTANTS = "manage assistants", Role.ADMIN, Role.ENGINEER
    USE_CONSOLE = "use the console", Role.ADMIN, Role.ENGINEER
    MANAGE_FIRM = "manage people and settings", Role.ADMIN
    SUPERVISE = "supervise this firm", Role.SUPERVISOR


@dataclass(frozen=True)
class Access:
    """One caller's standing in one firm, as of this request."""

    firm: Firm
    caller: Person | Key
    roles: frozenset[str]

    @property
    def actor(self) -> str:
        return self.caller.actor

    @property
    def person(self) -> Person:
        if not isinstance(self.caller, Person):
            raise Forbidden("This needs a person's token, not an assistant's key.")
        return self.caller

    def may(self, permission: Permission) -> bool:
        return not self.roles.isdisjoint(permission.value[1:])

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(f"As {' and '.join(sorted(self.roles))}, you may not {permission.value[0]}.")

    def all(self, model: type[M]) -> QuerySet[M]:
        return model._default_manager.filter(firm=self.firm)

    def get(self, model: type[M], **lookup: object) -> M:
        try:
            return self.all(model).get(**lookup)
        except (ObjectDoesNotExist, ValidationError, ValueError):
            raise NotFound(f"There is no such {model._meta.verbose_name}.") from None


def authorise(caller: Person | Key, slug: str, permission: Permission) -> Access:
    """A firm in which the caller has no standing looks like one that does not exist."""
    for (firm_id,) in across_firms("aaramse_firm_id", slug):
        with firm_scope(firm_id):
            access = _standing(caller, Firm.objects.get(id=firm_id))
        if access.roles:
            access.require(permission)
            return access
    raise NotFound("There is no such firm.")


def access_of(key: Key) -> Access:
    """For an assistant's routes, where the key itself names the firm."""
    return _standing(key, key.firm)


def accesses_of(person: Person) -> list[Access]:
    """Each firm that the person may see now, by name."""
    found = []
    for (firm_id,) in across_firms("aaramse_person_firm_ids", person.id):
        with firm_scope(firm_id):
            found.append(_standing(person, Firm.objects.get(id=firm_id)))
    return sorted((access for access in found if access.roles), key=lambda access: access.firm.name)


def _standing(caller: Person | Key, firm: Firm) -> Access:
    roles: set[str]
    if isinstance(caller, Key):
        roles = {ASSISTANT} if caller.firm_id == firm.id else set()
    elif caller.authority_id:
        now = clock.now()
        grants = Grant.objects.filter(firm=firm, authority=caller.authority_id, starts_at__lte=now)
        roles = (
            {Role.SUPERVISOR.value} if grants.filter(Q(ends_at=None) | Q(ends_at__gt=now)).exists() else set()
        )
    else:
        roles = set(Membership.objects.filter(firm=firm, person=caller).values_list("role", flat=True))
    return Access(firm, caller, frozenset(roles))


View = Callable[..., HttpResponseBase]


def authorised(permission: Permission, *, scoped: bool = True) -> Callable[[View], View]:
    """Turns a view's `firm` slug into an `Access`, and runs the view in one transaction in that firm's scope.

    A view that waits or streams passes `scoped=False`, and opens its own short scopes.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: Any, firm: str, **arguments: Any) -> HttpResponseBase:
            access = request.access = authorise(request.user, firm, permission)
            if not scoped:
                return view(request, access, **arguments)
            with firm_scope(access.firm):
                return view(request, access, **arguments)

        return checked

    return decorate
