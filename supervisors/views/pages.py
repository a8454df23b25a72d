"""What every screen shares: sign-in, forms that post to their own page, paging and masked text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.template.response import TemplateResponse
from django.urls import reverse

from ledger.access.authorise import Access, View
from ledger.models import Job
from ledger.problems import Invalid
from ledger.reading import reveal
from ledger.rest.fields import Fields

PAGE_SIZE = 25
MAX_PURPOSE = 500


class Screen:
    """One address. GET shows it, and each of its forms posts back to it, naming its action in `do`.

    So a page that comes back with an error can be reloaded, and sign-in can always return to it.
    """

    def __init__(self, show: View, **actions: View) -> None:
        self.show, self.actions = show, actions

    def __call__(self, request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if request.method in ("GET", "HEAD"):
            return self.show(request, **arguments)
        if request.method != "POST" or not self.actions:
            return HttpResponseNotAllowed(["GET", "HEAD", *(["POST"] if self.actions else [])])
        form = Fields(request.POST)
        action = form.choice("do", self.actions) or form.refuse("do", "is required")
        return self.actions[action](request, **arguments)


def page(request: HttpRequest, name: str, context: dict[str, Any], status: int = 200) -> TemplateResponse:
    """It renders after the view's transaction, which may hold the log's head: pass rows, not querysets."""
    if access := getattr(request, "access", None):
        context = {"firm": access.firm, **context}
    return TemplateResponse(request, f"screens/{name}.html", context, status=status)


def address(name: str, access: Access, *arguments: object, **query: object) -> str:
    path = reverse(name, args=[access.firm.slug, *arguments])
    return f"{path}?{urlencode(query)}" if query else path


def paged(request: HttpRequest, rows: QuerySet[Any], count: int | None = None) -> Page[Any]:
    """A page past the end, as when its last case has been decided, gives the last one.

    `count` is the number of rows, where that is already known.
    """
    pages = Paginator(rows, PAGE_SIZE)
    if count is not None:
        pages.count = count
    found = pages.get_page(Fields(request.GET).integer("page", low=1) or 1)
    found.object_list = list(found.object_list)
    return found


def typed(request: HttpRequest, name: str) -> str:
    """A browser sends each line break as CR LF, which is not what was typed."""
    return request.POST.get(name, "").replace("\r\n", "\n")


def stated_purpose(request: HttpRequest) -> str:
    purpose = typed(request, "purpose")
    if not purpose.strip() or len(purpose) > MAX_PURPOSE:
        raise Invalid(f"Give your purpose, in at most {MAX_PURPOSE} characters.", param="purpose")
    return purpose


@dataclass(frozen=True)
class Unmasking:
    """The text that a stated purpose opened, or why it stays masked."""

    texts: dict[int, dict[str, str]] | None = None
    problem: Invalid | None = None

    @classmethod
    def asked(cls, request: HttpRequest, access: Access, indexes: Collection[int], where: str) -> "Unmasking":
        try:
            return cls(reveal(access, indexes, where, stated_purpose(request)))
        except Invalid as problem:
            return cls(problem=problem)

    @property
    def status(self) -> int:
        return self.problem.status if self.problem else 200


def latest_job(access: Access, kind: str, **filters: object) -> Job | None:
    return access.all(Job).filter(kind=kind, **filters).defer("body").order_by("created_at").last()
