"""The parts of a firm that each role sees, and the home that leads to them."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access.authorise import Access, Permission, accesses_of, authorised
from ledger.access.models import Person
from supervisors.views.pages import address, page


@dataclass(frozen=True)
class Tab:
    label: str
    # Its page's name. A page that lies under that page's address belongs to the tab too.
    page: str
    permission: Permission
    # Those who hold this find the same page in another section.
    unless: Permission | None = None

    def is_for(self, access: Access) -> bool:
        return access.may(self.permission) and not (self.unless and access.may(self.unless))


SECTIONS = {
    "Today": (Tab("Today", "today", Permission.WORK_CASES),),
    "Cases": (Tab("Cases", "queue", Permission.READ_LOG),),
    "Notices": (
        Tab("Notices", "notices", Permission.READ_LOG),
        Tab("Wordings", "notice_catalogue", Permission.READ_LOG),
    ),
    "Review": (
        Tab("Samples", "samples", Permission.READ_LOG),
        Tab("Patterns", "patterns", Permission.WORK_CASES),
        Tab("Actions", "actions", Permission.READ_LOG),
        Tab("Findings", "findings", Permission.READ_LOG),
        Tab("Working notes", "notes", Permission.SUPERVISE),
    ),
    "Policy": (
        Tab("Policies", "policies", Permission.READ_LOG),
        Tab("Evidence", "policy_evidence", Permission.READ_LOG),
        Tab("Precedents", "precedents", Permission.READ_LOG),
    ),
    "Record": (
        Tab("Overview", "overview", Permission.READ_LOG),
        Tab("Outcomes", "outcomes", Permission.READ_LOG),
        Tab("Log", "entries", Permission.READ_LOG),
        Tab("Evidence", "evidence", Permission.READ_LOG),
        Tab("Data requests", "data_requests", Permission.ERASE),
    ),
    "Reports": (
        Tab("Reports", "reports", Permission.MAKE_REPORTS),
        Tab("Schedules", "schedules", Permission.MAKE_REPORTS),
        Tab("Analyst", "analyst", Permission.MAKE_REPORTS),
        Tab("Webhooks", "webhooks", Permission.SUPERVISE),
    ),
    "Assistants": (
        Tab("Assistants", "assistants", Permission.MANAGE_ASSISTANTS),
        Tab("Console", "console", Permission.USE_CONSOLE),
        Tab("Ingestion", "ingestion", Permission.MANAGE_ASSISTANTS),
        Tab("Webhooks", "webhooks", Permission.MANAGE_ASSISTANTS),
        Tab("Your actions", "actions", Permission.MANAGE_ASSISTANTS, unless=Permission.READ_LOG),
    ),
    "Settings": (
        Tab("People", "people", Permission.MANAGE_FIRM),
        Tab("Who may read", "readers", Permission.MANAGE_FIRM),
        Tab("Firm", "firm_settings", Permission.MANAGE_FIRM),
        Tab("Deadlines", "deadlines", Permission.MANAGE_FIRM),
    ),
}


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    current: bool


def links_of(access: Access, path: str) -> tuple[list[Link], list[Link]]:
    """The sections that this person may open, and the tabs of the one that `path` lies in."""
    sections, within = [], []
    for label, tabs in SECTIONS.items():
        urls = {tab.label: address(tab.page, access) for tab in tabs if tab.is_for(access)}
        links = [Link(name, url, f"{path}/".startswith(f"{url}/")) for name, url in urls.items()]
        if links:
            sections.append(Link(label, links[0].url, any(link.current for link in links)))
            if sections[-1].current and len(links) > 1:
                within = links
    return sections, within


def work_of(access: Access) -> str:
    if access.may(Permission.WORK_CASES):
        return address("today", access)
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
