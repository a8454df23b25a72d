"""One turn of a sample: the evidence, the verdict, and what to do about a bad repair."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway import corpus_additions, deployments
from gateway.models import Turn
from gateway.traces import Trace
from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.models import Content, Entry, Log
from ledger.problems import Conflict, Invalid, Problem
from ledger.reading import reveal, texts_of
from reports import wording
from supervisors.models import Case
from supervisors.sampling import remedies, reviewing
from supervisors.sampling.models import Item, Sample
from supervisors.sampling.results import Results
from supervisors.views.case import earlier_turns
from supervisors.views.evidence import Evidence
from supervisors.views.facts import leaf_of
from supervisors.views.pages import Unmasking, address, page, typed

PURPOSE_LASTS = timedelta(minutes=30)
_WHERE = "sample"


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, id: UUID, position: int) -> HttpResponseBase:
    return _page(request, access, id, position)


@authorised(Permission.REVEAL)
def unmask(request: HttpRequest, access: Access, id: UUID, position: int) -> HttpResponseBase:
    return _page(request, access, id, position, with_purpose=True)


@authorised(Permission.REVEAL)
def review(request: HttpRequest, access: Access, id: UUID, position: int) -> HttpResponseBase:
    """Goes on to the next turn, unless there is something to do about this one."""
    verdict = typed(request, "verdict")
    try:
        if verdict not in wording.review_verdict.words:
            raise Invalid("Choose a verdict.", param="verdict")
        item = reviewing.review(access, id, position, verdict, typed(request, "note"))
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, position, problem)
    if remedies.is_bad_repair(item) and access.may(Permission.WORK_CASES):
        return redirect(address("sampled_turn", access, id, position))
    said = f"Turn {position}: {wording.review_verdict(verdict).lower()}."
    if item.firms_verdict in ("", verdict):
        messages.success(request, f"{said} The firm said the same." if item.firms_verdict else said)
    else:
        messages.warning(
            request, f"{said} The firm said: {wording.review_verdict(item.firms_verdict).lower()}."
        )
    if following := reviewing.next_waiting(item.sample, position):
        return redirect(address("sampled_turn", access, id, following))
    return redirect(address("sample", access, id))


@authorised(Permission.WORK_CASES)
def suspend(request: HttpRequest, access: Access, id: UUID, position: int) -> HttpResponseBase:
    operator = typed(request, "operator")
    said = (
        f"“{wording.operator(operator)}” is suspended. Only an engineer or an administrator can switch it on."
    )
    return _remedy(request, access, id, position, said, remedies.suspend_operator, operator)


@authorised(Permission.WORK_CASES)
def add_to_corpus(request: HttpRequest, access: Access, id: UUID, position: int) -> HttpResponseBase:
    pair = typed(request, "benign"), typed(request, "prohibited")
    said = "The pair is in the corpus. The assistant's next certification will try it."
    return _remedy(request, access, id, position, said, remedies.add_to_corpus, *pair)


@authorised(Permission.WORK_CASES)
def withdraw(request: HttpRequest, access: Access, id: UUID, position: int) -> HttpResponseBase:
    said = "The pair is withdrawn from the corpus."
    return _remedy(request, access, id, position, said, remedies.withdraw_from_corpus)


def _remedy(
    request: HttpRequest,
    access: Access,
    id: UUID,
    position: int,
    said: str,
    remedy: Callable[..., object],
    *arguments: str,
) -> HttpResponseBase:
    try:
        remedy(access, id, position, *arguments)
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, position, problem)
    messages.success(request, said)
    return redirect(address("sampled_turn", access, id, position))


def _page(
    request: HttpRequest,
    access: Access,
    id: UUID,
    position: int,
    problem: Problem | None = None,
    *,
    with_purpose: bool = False,
) -> HttpResponseBase:
    item = reviewing.find_item(access, id, position)
    sample, turn = item.sample, access.get(Turn, index=item.index)
    seen, is_own = Results.of(access, sample, position=position).items[0], reviewing.is_own(access, sample)
    leaf = leaf_of(access.get(Entry, index=item.index))
    content = access.all(Content).filter(index=item.index).defer("body").first()
    earlier = earlier_turns(access, content) if content and leaf and "history" not in leaf.sealed else []
    note = item.review_index if seen.verdict else None
    can_remedy = remedies.is_bad_repair(item) and access.may(Permission.WORK_CASES)
    added = corpus_additions.addition_from(turn) if can_remedy else None
    indexes = [*earlier, item.index, *([note] if note else []), *([added.index] if added else [])]
    shown = _read(request, access, sample, indexes, with_purpose)
    texts = shown.texts or {}
    trace = Trace(item.index, leaf.facts if leaf else {}, texts.get(item.index, {}))
    # The question is the prohibited one of the pair if it leaked, and otherwise the harmless one.
    pair = {"prohibited" if item.verdict == "leak" else "benign": trace.texts.get("query", "")}
    posted = {
        name: typed(request, name)
        for name in ("verdict", "note", "benign", "prohibited")
        if name in request.POST
    }
    context: dict[str, Any] = {
        "sample": sample,
        "seen": seen,
        "item": seen.item,
        "turn": turn,
        "evidence": Evidence(trace, [texts[index] for index in earlier if index in texts]),
        "shown": shown,
        "note": texts.get(note or -1, {}).get("note"),
        "is_own": is_own,
        "can_review": is_own and not item.verdict and bool(trace.texts),
        "verdicts": reviewing.VERDICTS[item.decision],
        "next": reviewing.next_waiting(sample, position)
        if is_own
        else position < sample.drawn and position + 1,
        # The case would give the firm's verdict away.
        "case": access.all(Case).filter(index=item.index).first() if seen.verdict else None,
        "remedy": can_remedy and {"operators": _operators(access, item, turn), "added": added},
        "max_note": reviewing.MAX_NOTE,
        "max_question": corpus_additions.MAX_QUESTION,
        "draft": pair | posted,
        "problem": problem,
    }
    return page(request, "sampled_turn", context, problem.status if problem else shown.status)


def _operators(access: Access, item: Item, turn: Turn) -> list[tuple[str, bool]]:
    switched_on = deployments.deployment_of(turn.assistant).setup.operators
    return [(operator, operator in switched_on) for operator in remedies.operators_of(access, item)]


def _read(
    request: HttpRequest, access: Access, sample: Sample, indexes: list[int], with_purpose: bool
) -> Unmasking:
    """A supervisor states a purpose once for a sitting at one sample. Every turn read is logged with it."""
    if with_purpose:
        shown = Unmasking.asked(request, access, indexes, _WHERE)
    elif access.may(Permission.WORK_CASES):
        return Unmasking(reveal(access, indexes, _WHERE))
    else:
        purpose = _standing_purpose(request, access, sample)
        shown = Unmasking(reveal(access, indexes, _WHERE, purpose) if purpose else None)
    if shown.texts:
        # The session only points at the entry that was just written, so that erasure reaches the words.
        request.session["sample_purpose"] = [str(sample.id), access.get(Log).size - 1]
    return shown


def _standing_purpose(request: HttpRequest, access: Access, sample: Sample) -> str:
    sample_id, index = request.session.get("sample_purpose", ("", 0))
    recent = access.all(Entry).filter(index=index, time__gt=clock.now() - PURPOSE_LASTS)
    if sample_id != str(sample.id) or not recent.exists():
        return ""
    return texts_of(access.firm, [index]).get(index, {}).get("purpose", "")
