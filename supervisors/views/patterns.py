"""Refusals in groups, one group's turns, and one decision for its open cases."""

from functools import reduce
from operator import or_
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from gateway.engine.codes import Reason
from gateway.models import Turn
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.models import Assistant
from ledger.problems import Conflict, Invalid, Problem
from ledger.reading import reveal
from ledger.rest.fields import Fields
from reports import wording
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.patterns import groups
from supervisors.patterns.groups import Group
from supervisors.patterns.scope import Scope
from supervisors.tallies.sums import Cut, Sums, total
from supervisors.views.pages import address, page, paged, typed

MOST_GROUPS = 25


@authorised(Permission.WORK_CASES)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    assistants = list(access.all(Assistant).order_by("slug").values_list("slug", flat=True))
    context: dict[str, Any] = {"assistants": assistants, "asked": request.GET}
    try:
        scope = Scope.read(access, Fields(request.GET))
    except Invalid as problem:
        return page(request, "patterns", context | {"problem": problem}, problem.status)
    found = groups.patterns_in(access, scope)
    most = None if request.GET.get("all") else MOST_GROUPS
    triggers = found.triggers[:most]
    texts = reveal(access, [int(group.key["trigger"]) for group in triggers], "patterns")

    def row(group: Group) -> dict[str, Any]:
        trigger = texts.get(int(group.key.get("trigger", -1)), {}).get("fragment")
        return {
            "group": group,
            "trigger": trigger,
            "url": address("pattern", access, **scope.query, **group.key),
        }

    context |= {
        "asked": scope.query,
        "scope": scope,
        "found": found,
        "topics": [row(group) for group in (found.overall, *found.topics)],
        "triggers": [row(group) for group in triggers],
        "others": [row(group) for group in found.others[:most]],
        "has_more": most and max(len(found.triggers), len(found.others)) > most,
        "most_read": groups.MOST_READ,
        "everything": address("pattern", access, **scope.query),
    }
    return page(request, "patterns", context)


@authorised(Permission.WORK_CASES)
def show_group(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _group_page(request, access)


@authorised(Permission.WORK_CASES)
def decide(request: HttpRequest, access: Access) -> HttpResponseBase:
    """Only the cases that were ticked: one that joined the group since the page was shown has not been seen."""
    try:
        ids, verdict, reason = _ticked(request), typed(request, "verdict"), typed(request, "reason")
        if verdict not in CaseVerdict.values:
            raise Invalid("Choose a verdict.", param="verdict")
        if not reason.strip() or len(reason) > cases.MAX_REASON:
            raise Invalid(f"Give your reason, in at most {cases.MAX_REASON:,} characters.", param="reason")
        done = cases.decide_together(access, ids, CaseVerdict(verdict), reason)
        if not done.decided:
            raise Conflict("Each of those cases has been decided, or is held by someone else.")
    except (Conflict, Invalid) as problem:
        return _group_page(request, access, problem)
    count, pending = len(done.decided), sum(case.awaits_review for case in done.decided)
    said = f"{count} case{pluralize(count)} decided together: {wording.case_verdict(verdict).lower()}."
    messages.success(request, f"{said} A second person must review {pending} of them." if pending else said)
    for case, obstacle in done.skipped:
        messages.warning(request, f"Case {case.reference} was left as it is. {obstacle}")
    return redirect(request.get_full_path())


def _ticked(request: HttpRequest) -> list[UUID]:
    try:
        ids = [UUID(value) for value in request.POST.getlist("case")]
    except ValueError:
        ids = []
    if not ids:
        raise Invalid("Tick the cases that this decision is for.", param="case")
    return ids


def _key(query: Fields) -> dict[str, Any]:
    key = {
        "trigger": query.integer("trigger"),
        "topic": query.choice("topic", wording.topic.words),
        "reason": query.choice("reason", Reason),
    }
    return {name: value for name, value in key.items() if value is not None}


def _members(
    access: Access, scope: Scope, key: dict[str, Any], query: Fields
) -> tuple[QuerySet[Turn], int | None]:
    """A group's turns, and how many they are if the tally can say."""
    side, only = query.choice("side", scope.sides), query.choice("show", ("open", "turns"))
    names = ("topic",) if only == "turns" else ("topic", "reason")
    group = Cut(labels={name: key[name] for name in names if name in key})
    cuts = [cut & group for name, cut in scope.sides.items() if side in (None, "", name)]
    sums = sum((total(access.firm, cut) for cut in cuts), Sums())
    turns = access.all(Turn).filter(reduce(or_, (cut.condition for cut in cuts)), sums.span)
    if only == "turns":
        return turns, sums.turns
    turns, count = groups.refusals(turns), sums.refused
    if "reason" in key:
        turns, count = turns.filter(localised=False), count - turns.filter(localised=True).count()
    if "trigger" in key:
        turns = turns.filter(index__in=groups.sharing_trigger(access, scope, key["trigger"]))
    if only == "open":
        turns = turns.filter(groups.has_open_case(access))
    return turns, None if only or "trigger" in key else count


def _group_page(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    query = Fields(request.GET)
    scope, key = Scope.read(access, query), _key(query)
    members, count = _members(access, scope, key, query)
    turns = paged(request, members.order_by("-index"), count)
    indexes = [turn.index for turn in turns]
    its_case = {case.index: case for case in access.all(Case).filter(index__in=indexes)}
    texts = reveal(access, indexes, "pattern")
    rows = []
    for turn in turns:
        case = its_case.get(turn.index)
        is_free = case and (not case.is_claimed or case.claimed_by_id == access.person.id)
        can_decide = case and is_free and case.status == Case.Status.OPEN and turn.index in texts
        rows.append({"turn": turn, "case": case, "texts": texts.get(turn.index), "can_decide": can_decide})
    pattern, only = urlencode({**scope.query, **key}), request.GET.get("show", "")
    fragments = (texts[index].get("fragment") for index in indexes if index in texts)
    topics = {turn.topic for turn in turns}
    context = {
        "scope": scope,
        "key": key,
        "trigger": next(fragments, None) if "trigger" in key and only != "turns" else None,
        "side": request.GET.get("side", ""),
        "only": only,
        "turns": turns,
        "rows": rows,
        "can_decide": any(row["can_decide"] for row in rows),
        "back": address("patterns", access, **scope.query),
        "new_action": address(
            "new_action",
            access,
            pattern=pattern,
            topic=key.get("topic") or (len(topics) == 1 and topics.pop()) or "",
        ),
        "verdicts": CaseVerdict.choices,
        "max_reason": cases.MAX_REASON,
        "ticked": request.POST.getlist("case"),
        "draft": {name: typed(request, name) for name in ("verdict", "reason")},
        "problem": problem,
    }
    return page(request, "pattern", context, problem.status if problem else 200)
