"""A person's own account: password, second factor and API tokens."""

from uuid import UUID

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access import accounts, second_factor
from ledger.access.authorise import accesses_of
from ledger.access.models import Firm, Person
from ledger.problems import Conflict, Invalid, Problem
from supervisors.views.pages import page, typed


def _person(request: HttpRequest) -> Person:
    assert isinstance(request.user, Person)
    return request.user


def show(request: HttpRequest, secret: str | None = None, problem: Problem | None = None) -> HttpResponseBase:
    person = _person(request)
    accesses = [] if person.authority_id else accesses_of(person)
    context = {
        "memberships": [(access.firm, sorted(access.roles)) for access in accesses],
        # Times are in the zone of the person's firm if they have just one, and otherwise in UTC.
        "home": accesses[0].firm if len(accesses) == 1 else Firm(),
        "has_second_factor": second_factor.is_set_up(person),
        "codes_left": second_factor.recovery_codes_left(person),
        "tokens": accounts.working_tokens(person),
        "secret": secret,
        "problem": problem,
        "name": typed(request, "name") if problem else "",
    }
    return page(request, "account", context, problem.status if problem else 200)


@reauthentication_required  # type: ignore[untyped-decorator]
def make_token(request: HttpRequest) -> HttpResponseBase:
    """A token outlives the session, so a browser left open must not be enough to make one."""
    try:
        return show(request, secret=accounts.make_token(_person(request), typed(request, "name")))
    except (Invalid, Conflict) as problem:
        return show(request, problem=problem)


def revoke_token(request: HttpRequest) -> HttpResponseBase:
    try:
        id = UUID(typed(request, "token"))
    except ValueError:
        raise Invalid("token must be the id of one of your tokens.", param="token") from None
    accounts.revoke_token(_person(request), id)
    messages.success(request, "The token is revoked.")
    return redirect("account")
