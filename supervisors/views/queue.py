"""The firm's cases, the most pressing first.

Other pages link here with these filters, which combine:

    status      open (the default), overdue, due_soon, vulnerable, rights, review, decided, all
    reason      a reason's code
    assignee    me, nobody or a person's id
    vulnerable  yes or no
    rights      yes or no
    assistant   an assistant's slug
    topic       a topic's code
    verdict     a verdict that stands, with status=decided
    bulk        the id of one decision for a group, with status=decided
    answered    yes or no

`case_filters.case_counts` counts each status, and `Filters(...).rows(access)` gives any list's rows.
"""

from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase

from ledger.access.authorise import Access, Permission, authorised
from ledger.reading import reveal
from reports import wording
from supervisors.case_filters import Filters
from supervisors.case_filters import case_counts as case_counts
from supervisors.views.pages import page, paged

EXCERPT = 200


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    filters = Filters.read(request.GET)
    rows, status, reason = filters.rows(access), filters.status, filters.reason
    reasons = dict(Filters(status).rows(access).order_by().values_list("reason").annotate(Count("id")))
    cases = paged(request, rows.select_related("claimed_by", "decided_by"))
    context = {
        "cases": cases,
        "status": status,
        "reason": reason,
        "reasons": sorted(reasons.items(), key=lambda pair: wording.reason(pair[0])),
        "counts": case_counts(access),
        # A supervisor reads text only with a purpose, a case at a time.
        "quotes": access.may(Permission.WORK_CASES),
    }
    texts = reveal(access, [case.index for case in cases], "queue") if context["quotes"] else {}
    context["rows"] = [(case, _excerpt(texts.get(case.index, {}).get("query"))) for case in cases]
    return page(request, "queue", context)


def _excerpt(question: str | None) -> str | None:
    if question is None:
        return None
    line = " ".join(question.split())
    return line if len(line) <= EXCERPT else f"{line[:EXCERPT]}…"
