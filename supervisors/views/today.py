"""An officer's home: what needs attention now, and how the last days went."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils.safestring import SafeString, mark_safe

from gateway.deployments import certificate_summaries, deployments
from gateway.engine.certificates import Standing
from gateway.engine.codes import Mode
from gateway.models import Deployment
from ledger.access.authorise import Access, Permission, authorised
from ledger.rest.fields import Fields
from reports import charts
from supervisors.case_filters import DUE_SOON
from supervisors.models import Case
from supervisors.patterns.actions import actions_in
from supervisors.replies.answers import having
from supervisors.replies.models import Answer
from supervisors.sampling.drawing import unfinished
from supervisors.tallies.sums import Sums
from supervisors.turn_counts import Selection, sum_turns
from supervisors.views.facts import moment
from supervisors.views.oversight import Record
from supervisors.views.pages import address, page, paged
from supervisors.views.slices import Number, numbers, today_of

SPANS = ("14", "30", "90")
_TRENDS: dict[str, charts.Tone] = {
    "turns": "quiet",
    "refused": "info",
    "repaired": "good",
    "escalated": "warn",
}


@dataclass(frozen=True)
class Tile(Number):
    # Shown only while there is something to do.
    tone: str = "warn"


@dataclass(frozen=True)
class Alert:
    assistant: str
    says: str
    url: str
    link: str


@dataclass(frozen=True)
class Trend:
    total: Number
    before: Number
    chart: SafeString


@authorised(Permission.WORK_CASES)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    span, record = Fields(request.GET).choice("days", SPANS) or SPANS[0], Record.of(access)
    held = deployments(access.firm)
    context = {
        "record": record,
        "today": today_of(access),
        "cases": _cases(access, record),
        "waiting": _waiting(access, record),
        "alerts": [*_gaps(access, record), *(alert for each in held for alert in _lapses(access, each))],
        "has_assistants": bool(held),
        "spans": SPANS,
        "span": span,
        **_trends(access, int(span)),
    }
    return page(request, "today", context)


@authorised(Permission.WORK_CASES)
def failed_replies(request: HttpRequest, access: Access) -> HttpResponseBase:
    rows = having(access.all(Case), Answer.FAILED).order_by("-vulnerable", "index")
    return page(request, "failed_replies", {"cases": paged(request, rows)})


def _of_cases(access: Access, record: Record, label: str, status: str, tone: str = "warn") -> Tile:
    return Tile(label, record.cases[status], address("queue", access, status=status), tone)


def _cases(access: Access, record: Record) -> list[Tile]:
    return [
        _of_cases(access, record, "Overdue", "overdue", "bad"),
        _of_cases(access, record, f"Due within {DUE_SOON // timedelta(hours=1)} hours", "due_soon"),
        _of_cases(access, record, "Vulnerable customers", "vulnerable"),
        _of_cases(access, record, "Rights requests", "rights"),
    ]


def _waiting(access: Access, record: Record) -> list[Tile]:
    late = record.findings["overdue"]
    return [
        _of_cases(access, record, "Second reviews", "review"),
        Tile(
            "Replies not delivered",
            having(access.all(Case), Answer.FAILED).count(),
            address("failed_replies", access),
            "bad",
        ),
        Tile(
            f"Findings to answer, {late:,} overdue" if late else "Findings to answer",
            record.findings["open"],
            address("findings", access, status="open"),
            "bad" if late else "warn",
        ),
        Tile(
            "Overdue actions",
            actions_in(access, "overdue").count(),
            address("actions", access, status="overdue"),
            "bad",
        ),
        Tile(
            "Unfinished samples", unfinished(access).count(), address("samples", access, status="unfinished")
        ),
    ]


def _gaps(access: Access, record: Record) -> Iterator[Alert]:
    for gap in record.gaps:
        rows = address("entries", access, assistant=gap.assistant)
        yield Alert(gap.assistant, gap.detail, rows, "See its turns")


def _lapses(access: Access, deployment: Deployment) -> Iterator[Alert]:
    setup, slug = deployment.setup, deployment.assistant.slug
    if not setup.model or setup.mode == Mode.OBSERVE:
        return
    certificates = certificate_summaries(deployment)
    if soon := [held for held in certificates if held["expires_soon"]]:
        first = min(soon, key=lambda held: held["expires_at"])
        says = f"Its certificates lapse on {moment(first['expires_at'], access.firm)}. Ask an engineer to renew them."
        yield Alert(slug, says, address("entry", access, first["index"]), "See the first to lapse")
    elif not any(held["passed"] for held in certificates):
        expired = any(held["standing"] == Standing.EXPIRED for held in certificates)
        state = "Its certificates have lapsed" if expired else "It has no valid certificate"
        says = f"{state}, so every refusal goes to a person. Ask an engineer to certify it."
        yield Alert(slug, says, address("entries", access, kind="certificate"), "See certificates")


def _trends(access: Access, span: int) -> dict[str, Any]:
    """The last `span` days, today among them, against as many before."""
    today = today_of(access)
    days = [today - timedelta(days=back) for back in reversed(range(2 * span))]
    counted = sum_turns(access.firm, Selection(days[0], today), "day")
    before, total = (
        numbers(access, Selection(run[0], run[-1]), sum((counted.get(day, Sums()) for day in run), Sums()))
        for run in (days[:span], days[span:])
    )
    daily = {day: numbers(access, Selection(day, day), counted.get(day, Sums())) for day in days[span:]}
    labels, trends = [f"{day.day} {day:%b}" for day in daily], []
    for name, tone in _TRENDS.items():
        series = charts.Series(total[name].label, tone, [row[name].count for row in daily.values()])
        chart = charts.columns(f"{series.label}, by day", labels, [series], width=440, height=120)
        trends.append(Trend(total[name], before[name], mark_safe(chart)))
    rows = [(day, [row[name] for name in _TRENDS]) for day, row in reversed(daily.items())]
    return {"trends": trends, "days": rows}
