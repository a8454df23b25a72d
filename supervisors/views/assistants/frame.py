"""What the pages of one assistant share."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase

from gateway.deployments import permit_of
from gateway.models import Deployment
from ledger.access.authorise import Access, Permission
from ledger.models import Job
from ledger.problems import Problem
from supervisors.views.navigation import Link
from supervisors.views.pages import address, page

_TABS = {
    "assistant": "Overview",
    "assistant_certificates": "Certificates",
    "assistant_settings": "Settings",
    "assistant_keys": "Keys",
}


def assistant_page(
    request: HttpRequest,
    access: Access,
    deployment: Deployment,
    name: str,
    context: dict[str, Any],
    problem: Problem | None = None,
) -> HttpResponseBase:
    slug = deployment.assistant.slug
    urls = {label: address(tab, access, slug) for tab, label in _TABS.items()}
    common = {
        "slug": slug,
        "setup": deployment.setup,
        "in_force": permit_of(deployment).operators,
        "parts": [Link(label, url, url == request.path) for label, url in urls.items()],
        "reads_log": access.may(Permission.READ_LOG),
        "problem": problem,
    }
    return page(request, f"assistants/{name}", common | context, problem.status if problem else 200)


def has_just_ended(request: HttpRequest, job: Job | None) -> bool:
    """Whether this is a poll of a job that is over. Its result changes the whole page, which must reload."""
    following = request.GET.get("following")
    is_poll = bool(following and getattr(request, "htmx", False))
    return is_poll and not (job and str(job.id) == following and job.ended_at is None)
