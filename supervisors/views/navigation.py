"""The parts of a firm that each role sees, and the home that leads to them."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access.authorise import Access, Permission, accesses_of, authorised
from ledger.access.models import Person
from supervisors.views.pages import address, page


@dataclass(frozen=True)
class Section:
    label: str
    # Its own page first, then those that lie under it.
    pages: tuple[str, ...]
    permission: Permission


SECTIONS = (
    Section("Overview", ("overview",), Permission.READ_LOG),
    Section("Cases", ("queue", "case"), Permission.READ_LOG),
    Section("Log", ("entries", "entry"), Permission.READ_LOG),
    Section("Reports", ("reports",), Permission.MAKE_REPORTS),
    Section("Console", ("console", "console_turn"), Permission.USE_CONSOLE),
    Section("Ingestion", ("ingestion",), Permission.MANAGE_ASSISTANTS),
)


def work_of(access: Access) -> str:
    if access.may(Permission.WORK_CASES):
        return address("queue", access)
    return address("console" if access.may(Permission.USE_CONSOLE) else "overview", access)


def home(request: HttpRequest) -> HttpResponseBase:
    assert isinstance(request.user, Person)
    if request.user.authority_id:
        return redirect("portfolio")
    accesses = accesses_of(request.user)
    if len(accesses) == 1:
        return redirect(work_of(accesses[0]))
    return page(request, "firms", {"accesses": accesses})


@authorised(Permission.SEE_FIRM)
def firm_home(request: HttpRequest, access: Access) -> HttpResponseBase:
    return redirect(work_of(access))
