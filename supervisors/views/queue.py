"""The firm's cases, the most pressing first."""

from django.db.models import BooleanField, Count, ExpressionWrapper, Q
from django.http import HttpRequest, HttpResponseBase

from gateway.engine.codes import Reason
from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.reading import reveal
from ledger.rest.fields import Fields
from reports import wording
from supervisors.models import Case
from supervisors.views.pages import page, paged

EXCERPT = 200
_OPEN = Q(status=Case.Status.OPEN)
_VULNERABLE = Q(vulnerable=True) | Q(reason=Reason.VULNERABILITY)


def _selections() -> dict[str, Q]:
    return {
        "open": _OPEN,
        "overdue": _OPEN & Q(due_at__lt=clock.now()),
        "vulnerable": _OPEN & _VULNERABLE,
        "decided": Q(status=Case.Status.DECIDED),
    }


def case_counts(access: Access) -> dict[str, int]:
    counts = {f"{name}_cases": Count("id", filter=rows) for name, rows in _selections().items()}
    return {name.removesuffix("_cases"): n for name, n in access.all(Case).aggregate(**counts).items()}


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    query, selections = Fields(request.GET), _selections()
    status, reason = query.choice("status", selections) or "open", query.choice("reason", Reason)
    rows = access.all(Case).filter(selections[status])
    reasons = dict(rows.values_list("reason").annotate(Count("id")))
    if reason:
        rows = rows.filter(reason=reason)
        reasons.setdefault(reason, 0)
    if status == "decided":
        rows = rows.order_by("-decided_at", "-index")
    else:
        pressing = ExpressionWrapper(selections["overdue"] | _VULNERABLE, BooleanField())
        rows = rows.order_by(pressing.desc(), "due_at", "index")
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
