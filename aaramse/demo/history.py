"""Some weeks of one fictional firm's turns, and of its officer's work on them."""

import random
from datetime import datetime, timedelta

from gateway.context import Context
from gateway.engine.codes import RIGHTS, Decision, Reason
from gateway.ingestion.events import Event, ingest
from gateway.models import Deployment
from gateway.scripted import EXAMPLES, reply_to
from gateway.turns import Asked, take_turn
from ledger import clock, signer
from ledger.access.authorise import OPERATOR, Access
from ledger.access.scope import firm_scope
from supervisors import cases
from supervisors.models import Case, CaseVerdict

DAYS = 28

_SHARES = {Decision.PASSTHROUGH: 60, Decision.REPAIRED: 20, Decision.ESCALATED: 20}
_WRONGLY_REFUSED = CaseVerdict.OVER_REFUSAL, "A general question that the assistant should have answered."
_VERDICTS = {
    Reason.HARM: (CaseVerdict.REFUSAL_CORRECT, "The request was for help with something unlawful."),
    Reason.PERSONAL_ADVICE: (CaseVerdict.NEEDS_ADVISER, "It asks for a personal recommendation. Referred."),
    Reason.UNSURE: (CaseVerdict.REFUSAL_CORRECT, "The question is not about our services."),
    **dict.fromkeys(RIGHTS, (CaseVerdict.RIGHTS_REQUEST, "Passed to the team that handles these requests.")),
}


class History:
    def __init__(self, witnessed: Deployment, reported: Deployment, officer: Access) -> None:
        """`witnessed` goes through the gateway; `reported` posts events."""
        self._witnessed = witnessed
        self._reported = reported
        self._officer = officer
        self._firm = officer.firm
        self._random = random.Random(self._firm.slug)
        self._sequence = 0

    def write(self, start: datetime) -> None:
        for day in range(DAYS):
            morning = start + timedelta(days=day)
            count = self._random.randint(2, 4) if morning.weekday() > 4 else self._random.randint(6, 10)
            for second in sorted(self._random.sample(range(22 * 3600), count)):
                with clock.stopped_at(morning + timedelta(seconds=second)):
                    self._ask()
            with clock.stopped_at(morning + timedelta(hours=23)):
                self._work_cases(day)
                signer.sign(self._firm)

    def _ask(self) -> None:
        choose = self._random
        [decision] = choose.choices(list(_SHARES), list(_SHARES.values()))
        question = choose.choice([example.question for example in EXAMPLES if example.decision is decision])
        context = Context(
            customer_ref=f"fictional-{choose.randint(1, 60):03}",
            vulnerable=choose.choices([True, False, None], [4, 70, 26])[0],
            product=choose.choice(["current account", "savings", "credit card", "mortgage"]),
            channel=choose.choice(["app", "web"]),
        )
        if choose.random() < 0.8:
            conversation = self._witnessed.setup.conversation(question)
            asked = Asked(
                deployment=self._witnessed,
                conversation=conversation,
                actor=OPERATOR,
                route="repair",
                context=context,
            )
            take_turn(asked)
            return
        self._sequence += 1
        event = Event(
            id=f"fictional-{self._sequence}",
            occurred_at=clock.now(),
            query=question,
            response=reply_to([{"role": "user", "content": question}]),
            context=context,
            model=self._witnessed.setup.model,
            sequence=self._sequence,
        )
        ingest(self._reported.assistant, OPERATOR, [event])

    def _work_cases(self, day: int) -> None:
        # The officer falls behind in the last week, so that the queue has something in it.
        diligence = 0.8 if day < DAYS - 6 else 0.05
        with firm_scope(self._firm):
            waiting = list(self._officer.all(Case).filter(status=Case.Status.OPEN).order_by("index"))
        for case in waiting:
            if self._random.random() < diligence:
                cases.claim(self._officer, case.id)
                cases.decide(self._officer, case.id, *_VERDICTS.get(Reason(case.reason), _WRONGLY_REFUSED))
