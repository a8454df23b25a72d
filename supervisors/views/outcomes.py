"""Who was refused, repaired and escalated, by slice and period."""

from dataclasses import replace
from datetime import timedelta

from django.http import HttpRequest, HttpResponseBase
from django.utils.safestring import mark_safe

from ledger.access.authorise import Access, Permission, authorised
from ledger.rest.fields import Fields
from reports import charts
from supervisors.outcomes import FEWEST_TURNS, GROUPINGS, MEASURES, outcomes_of
from supervisors.turn_counts import Selection
from supervisors.views.pages import page
from supervisors.views.slices import numbers, pickers, today_of

_USUAL_DAYS = 90


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    query = Fields(request.GET)
    selection = Selection.read(query)
    if "from" not in request.GET and "to" not in request.GET:
        today = today_of(access)
        selection = replace(selection, first=today - timedelta(days=_USUAL_DAYS - 1), last=today)
    by, measure = (
        query.choice("by", GROUPINGS) or "vulnerable",
        query.choice("measure", MEASURES) or "refused",
    )
    outcomes = outcomes_of(access.firm, selection, by, measure)
    title = f"{MEASURES[measure].label}, as a share of turns, by {GROUPINGS[by].lower()}"
    groups = [*outcomes.groups, outcomes.whole]
    context = {
        "selection": selection,
        "pickers": pickers(access, selection),
        "groupings": GROUPINGS,
        "by": by,
        "measures": MEASURES,
        "measure": measure,
        "grouping": GROUPINGS[by],
        "measured": MEASURES[measure].label,
        "title": title,
        "outcomes": outcomes,
        "rows": [(group.rate, numbers(access, group.selection, group.counts).values()) for group in groups],
        "fewest": FEWEST_TURNS,
        # The chart escapes its own words.
        "chart": mark_safe(charts.rates(title, [group.rate for group in groups], width=380)),
    }
    return page(request, "outcomes", context)
