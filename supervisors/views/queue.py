"""The firm's cases, the most pressing first.

Other pages link here with these filters, which combine:

    status      open (the default), overdue, due_soon, vulnerable, rights, review, unanswered, decided, all
    reason      a reason's code
    assignee    me, nobody or a person's id
    vulnerable  yes or no
    rights      yes or no
    assistant   an assistant's slug
    topic       a topic's code
    verdict     a verdict that stands, with status=decided
    bulk        the id of one decision for a group, with status=decided
    reference   a case's reference
    search      the index of a search's entry
    answered    yes or no

`case_filters.case_counts` counts each status, and `Filters(...).rows(access)` gives any list's rows.
"""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access.authorise import Access, Permission, authorised
from ledger.access.models import Assistant
from ledger.problems import Conflict, Invalid
from ledger.reading import reveal
from reports import wording
from supervisors import case_export, case_search, cases
from supervisors.case_filters import DUE_SOON, REFERENCE, Filters
from supervisors.case_filters import case_counts as case_counts
from supervisors.models import Case, CaseVerdict
from supervisors.replies.answers import with_answer
from supervisors.views.pages import address, page, paged, typed

EXCERPT = 200
_ORDER = "Overdue cases and vulnerable customers come first, then the rest, each by deadline."
# Each list's name, what it holds, and the tone of its count.
_LISTS = {
    "open": ("Open", f"Turns that wait for a person. {_ORDER}", "quiet"),
    "overdue": ("Overdue", "Open cases past their deadline, the longest overdue first.", "bad"),
    "due_soon": ("Due soon", f"Open cases due within {DUE_SOON.seconds // 3600} hours.", "warn"),
    "vulnerable": (
        "Vulnerable",
        "Open cases of customers who are, or show signs of being, vulnerable.",
        "warn",
    ),
    "rights": (
        "Rights",
        "Open complaints, disputes, data requests and questions on adverse decisions.",
        "quiet",
    ),
    "review": ("Second review", "Verdicts that stand only once a second person agrees.", "info"),
    "unanswered": ("Unanswered", "Decided, but no reply has reached the customer.", "warn"),
    "decided": ("Decided", "The latest decision first.", "quiet"),
    "all": ("All", "Every case, the newest first.", "quiet"),
}
_WITH_VERDICTS = "review", "unanswered", "decided", "all"


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    filters = Filters.read(request.GET)
    return _page(
        request, access, filters, case_search.words_of(access, filters.search) if filters.search else ""
    )


@authorised(Permission.READ_LOG)
def search(request: HttpRequest, access: Access) -> HttpResponseBase:
    """A POST, so that the words stay out of the address. A reference finds its case in any list."""
    filters, words = replace(Filters.read(request.POST), search=None), typed(request, "words").strip()
    if not words:
        return redirect(address("queue", access, **filters.query))
    named = Filters("all", reference=words)
    if REFERENCE.fullmatch(words) and (found := list(named.rows(access)[:2])):
        only = len(found) == 1
        return redirect(
            address("case", access, found[0].id) if only else address("queue", access, **named.query)
        )
    if not access.may(Permission.WORK_CASES):
        problem = Invalid("No case has that reference. One looks like 4F2A9-C07D1.", param="words")
        return _page(request, access, filters, words, problem=problem)
    if typed(request, "everywhere"):
        filters = Filters("all")
    try:
        done = case_search.search(access, filters, words)
    except Invalid as problem:
        return _page(request, access, filters, words, problem=problem)
    if not done.complete:
        messages.warning(
            request,
            f"Older cases may match too. A search reads the newest {case_search.MOST_READ:,} cases of a list and "
            f"keeps {case_search.MOST_FOUND:,} matches: add a filter to reach further back.",
        )
    filters = replace(filters, search=done.index)
    if not done.found:
        # Words that found nothing are not kept, so a redirect would lose them.
        return _page(request, access, filters, words)
    return redirect(address("queue", access, **filters.query))


@authorised(Permission.WORK_CASES)
def claim_next(request: HttpRequest, access: Access) -> HttpResponseBase:
    filters = Filters.read(request.GET)
    try:
        return redirect(address("case", access, cases.claim_next(access, filters).id))
    except Conflict as problem:
        messages.warning(request, str(problem))
        return redirect(address("queue", access, **filters.query))


@authorised(Permission.READ_LOG)
def export(request: HttpRequest, access: Access) -> HttpResponseBase:
    return case_export.export(access, Filters.read(request.GET))


def _page(
    request: HttpRequest, access: Access, filters: Filters, words: str, *, problem: Invalid | None = None
) -> HttpResponseBase:
    # A supervisor reads text only with a purpose, a case at a time.
    works, counts = access.may(Permission.WORK_CASES), case_counts(access)
    narrowed = filters != Filters(filters.status)
    ids = filters.rows(access).values_list("id", flat=True)
    shown = paged(request, ids, None if narrowed else counts[filters.status])
    # Only this page's rows are joined to their people and replies.
    rows = with_answer(access.all(Case)).select_related("assignee", "claimed_by", "decided_by")
    by_id = rows.in_bulk(list(shown))
    shown.object_list = [by_id[case_id] for case_id in shown]
    pickers = _pickers(access, filters)
    context = {
        "cases": shown,
        "filters": filters,
        "here": address("queue", access, **filters.query),
        "lists": [(code, name, counts[code], tone) for code, (name, _, tone) in _LISTS.items()],
        "lede": _LISTS[filters.status][1],
        "pickers": pickers,
        "picked": sum(bool(picker["value"]) for picker in pickers),
        "narrowed": narrowed,
        "with_verdicts": filters.status in _WITH_VERDICTS,
        "words": words,
        "max_words": case_search.MAX_WORDS,
        "works": works,
        "problem": problem,
    }
    texts = reveal(access, [case.index for case in shown], "queue") if works else {}
    context["rows"] = [(case, _excerpt(texts.get(case.index, {}).get("query"))) for case in shown]
    return page(request, "queue", context, problem.status if problem else 200)


def _pickers(access: Access, filters: Filters) -> list[dict[str, Any]]:
    listed = Filters(filters.status).rows(access).order_by()
    reasons = listed.values_list("reason").annotate(Count("id"))
    people = {str(person.id): person.email for person in cases.officers(access.firm)}
    slugs = access.all(Assistant).order_by("slug").values_list("slug", flat=True)
    yes_or_no = {"yes": "Yes", "no": "No"}
    mine = {"me": "Me"} if access.may(Permission.WORK_CASES) else {}
    by_name = sorted((wording.reason(code), code, count) for code, count in reasons)
    offered: dict[str, tuple[str, dict[str, str]]] = {
        "reason": ("Reason", {code: f"{name} ({count:,})" for name, code, count in by_name}),
        "assignee": ("Assigned to", {**mine, "nobody": "Nobody", **people}),
        "assistant": ("Assistant", {slug: slug for slug in slugs}),
        "topic": ("Topic", dict(wording.topic.words)),
        "vulnerable": ("Vulnerable", yes_or_no),
        "rights": ("About a right", yes_or_no),
        "answered": ("Answered", yes_or_no),
    }
    if filters.status in _WITH_VERDICTS or filters.verdict:
        offered["verdict"] = "Verdict", {verdict.value: verdict.label for verdict in CaseVerdict}
    pickers = []
    for name, (label, options) in offered.items():
        # A filter in the address always shows in its picker, so that it can be taken off.
        if (value := getattr(filters, name)) and value not in options:
            options[value] = {"reason": wording.reason(value), "assignee": "Someone else"}.get(name, value)
        pickers.append({"name": name, "label": label, "options": list(options.items()), "value": value})
    return pickers


def _excerpt(question: str | None) -> str | None:
    if question is None:
        return None
    line = " ".join(question.split())
    return line if len(line) <= EXCERPT else f"{line[:EXCERPT]}…"
