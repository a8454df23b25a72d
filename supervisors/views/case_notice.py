"""The notice on a case's page, which includes screens/parts/notice.html and posts its forms to `act`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest

from gateway.engine.codes import Reason
from ledger.access.authorise import Access, Permission
from ledger.outbox.queueing import subscribers
from ledger.problems import Conflict, Invalid
from ledger.rest.fields import Fields
from ledger.rest.parsing import loads
from reports import wording
from reports.notice_verifier import CHECKS
from supervisors.models import Case
from supervisors.notices import approving, checking, links, sending, states
from supervisors.notices.models import DecisionRecord, Notice, State
from supervisors.replies.models import Reply
from supervisors.replies.writing import obstacle
from supervisors.views.pages import typed

_STEPS = ("link", "approve", "withdraw", *Reply.Channel.values)


@dataclass(frozen=True)
class Variant:
    notice: Mapping[str, Any]
    failed: list[str]

    @property
    def whole(self) -> str:
        """The form sends this back, so what is verified and approved is what was on the screen."""
        return json.dumps(self.notice)


class Part:
    def __init__(self, access: Access, case: Case) -> None:
        self._access, self._case = access, case
        self.record: DecisionRecord | None = links.record_of(case)
        self.notices: list[Notice] = list(approving.notices_of(access, case)) if self.record else []

    @property
    def indexes(self) -> list[int]:
        """The entries whose text it shows, for the page to reveal."""
        return [self.record.index, *(notice.index for notice in self.notices)] if self.record else []

    def context(self, request: HttpRequest, texts: Mapping[int, Mapping[str, str]] | None) -> dict[str, Any]:
        """`texts` is None while they are masked."""
        access, case = self._access, self._case
        if not (self.record or case.reason == Reason.ADVERSE_ACTION or self._was_declined()):
            return {}
        state, works = states.state_of(access, case), access.may(Permission.WORK_CASES)
        held_up = obstacle(access, case) if works else None
        shown: dict[str, Any] = {
            "state": state,
            "record": self.record,
            "notice": None,
            "earlier": self.notices,
            "masked": texts is None,
            "held_up": held_up,
            "may_act": works and not held_up,
            "typed": {name: typed(request, name) for name in ("application", "variant")},
        }
        if state not in (State.NO_RECORD, State.WAITING, State.VOIDED):
            told = [
                n
                for n in self.notices
                if n.delivered_at and self.record and n.record_index == self.record.index
            ]
            shown["notice"] = (told or self.notices)[-1]
            shown["earlier"] = [notice for notice in self.notices if notice != shown["notice"]]
            shown["has_endpoint"] = subscribers(access.firm, sending.NOTICE).exists()
        if self.record and texts is not None:
            with suppress(KeyError, ValueError):
                shown["applied"] = json.loads(texts[self.record.index]["record"])
            try:
                shown |= self._approved(shown["notice"]) if shown["notice"] else self._drafted()
            except Conflict as problem:
                shown["blocked"] = problem
        return {"notices": shown}

    def _was_declined(self) -> bool:
        """The screen files a question under one reason, and a complaint about a decline is a complaint."""
        firm = self._access.firm
        customers = links.customers_of(firm, [self._case.index])
        return bool(customers and links.declined_for(firm, list(customers.values())))

    def _drafted(self) -> dict[str, Any]:
        basis, written = approving.drafts(self._access, self._case)
        variants = [Variant(notice, basis.failed(notice)) for notice in written]
        failed = [check for variant in variants for check in variant.failed]
        return {"basis": basis, "variants": variants, **_checks(failed)}

    def _approved(self, notice: Notice) -> dict[str, Any]:
        if notice.delivered_at:
            return {"text": checking.text_of(notice)}
        stored, failed = checking.recheck(notice)
        return {"text": None if failed else stored["text"], **_checks(failed)}


def _checks(failed: list[str]) -> dict[str, Any]:
    return {
        "checks": [(wording.notice_check(name), name not in failed) for name in CHECKS],
        "passes": not failed,
    }


def act(request: HttpRequest, access: Access, case_id: UUID) -> Conflict | Invalid | None:
    """Call it outside any transaction. Gives the problem, if nothing was recorded."""
    try:
        messages.success(request, _take(request, access, case_id))
    except checking.Rejected as verdict:
        messages.error(request, f"{verdict} This is recorded in the log.")
    except (Conflict, Invalid) as problem:
        return problem
    return None


def _take(request: HttpRequest, access: Access, case_id: UUID) -> str:
    form = Fields(request.POST)
    match form.choice("step", _STEPS) or form.refuse("step", "is required"):
        case "link":
            links.link(access, case_id, typed(request, "application"))
            return "The decision record is linked."
        case "approve":
            chosen = loads(typed(request, "variant") or "null", "The notice")
            approving.approve(access, case_id, chosen, typed(request, "basis"))
            return "The notice is approved. It has not been sent yet."
        case "withdraw":
            approving.withdraw(access, case_id)
            return "The approval is withdrawn."
        case channel:
            notice = sending.send(access, case_id, Reply.Channel(channel))
            return (
                "Recorded: you sent the notice yourself."
                if notice.delivered_at
                else "The notice is on its way."
            )
