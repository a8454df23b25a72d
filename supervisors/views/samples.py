"""The list of samples, drawing one, and what one found."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.engine.codes import Decision
from ledger.access.authorise import Access, Permission, authorised
from ledger.periods import boundary
from ledger.problems import Conflict, Invalid, Problem
from ledger.rest.fields import Fields
from reports import wording
from reports.figures.rates import FEWEST
from supervisors.sampling import drawing, reviewing
from supervisors.sampling.results import Results, Seen
from supervisors.views.pages import address, page, paged, typed

_USUAL = {"decisions": [Decision.REPAIRED, Decision.PASSTHROUGH], "each": drawing.USUAL_EACH}


@authorised(Permission.READ_LOG)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    # Escalations are where a supervisor's verdicts can be set against the firm's.
    usual = {"decisions": drawing.DECISIONS} if access.may(Permission.SUPERVISE) else {}
    return _listing(request, access, _USUAL | usual)


@authorised(Permission.REVEAL)
def draw(request: HttpRequest, access: Access) -> HttpResponseBase:
    draft = {name: typed(request, name).strip() for name in ("from", "to", "each", "seed")}
    decisions, zone = request.POST.getlist("decisions"), access.firm.zone
    try:
        sample = drawing.draw(
            access,
            decisions,
            Fields(draft).integer("each", 1, drawing.MOST_EACH) or drawing.USUAL_EACH,
            start=boundary("from", draft["from"], zone),
            end=boundary("to", draft["to"], zone, is_end=True),
            seed=draft["seed"],
        )
    except (Conflict, Invalid) as problem:
        return _listing(request, access, {**draft, "decisions": decisions}, problem)
    return redirect(address("sample", access, sample.id))


def _listing(
    request: HttpRequest, access: Access, draft: dict[str, Any], problem: Problem | None = None
) -> HttpResponseBase:
    only = Fields(request.GET).choice("status", ["unfinished"])
    rows = drawing.unfinished(access) if only else drawing.samples_of(access)
    context = {
        "samples": paged(request, rows.select_related("drawn_by").order_by("-index")),
        "only": only,
        "supervises": access.may(Permission.SUPERVISE),
        "decisions": drawing.DECISIONS,
        "most_each": drawing.MOST_EACH,
        "draft": draft,
        "problem": problem,
    }
    return page(request, "samples", context, problem.status if problem else 200)


@authorised(Permission.SUPERVISE)
def repeat(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return redirect(address("sample", access, drawing.repeat(access, id).id))


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    sample, query = drawing.find_sample(access, id), Fields(request.GET)
    results, is_own = Results.of(access, sample), reviewing.is_own(access, sample)
    decision, verdict = (
        query.choice("decision", Decision),
        query.choice("verdict", wording.review_verdict.words),
    )
    only = query.choice("show", ("faults", "compared", "differing"))

    def is_wanted(seen: Seen) -> bool:
        shown = {
            None: True,
            "faults": seen.is_fault,
            "compared": seen.firms_verdict,
            "differing": seen.disagrees,
        }
        return (
            bool(shown[only]) and decision in (None, seen.item.decision) and verdict in (None, seen.verdict)
        )

    context = {
        "sample": sample,
        "strata": results.strata,
        "agreement": results.agreement,
        "compares": sample.authority_id or Decision.ESCALATED in sample.decisions,
        "items": [seen for seen in results.items if is_wanted(seen)],
        "is_filtered": decision or verdict or only,
        "withheld": sum(seen.is_withheld for seen in results.items),
        "is_own": is_own,
        "next": reviewing.next_waiting(sample) if is_own else None,
        "fewest": FEWEST,
    }
    return page(request, "sample", context)
