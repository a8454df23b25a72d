"""One fictional firm's people and calendar, on which the parts of its history are played."""

import heapq
import random
from collections.abc import Iterator
from datetime import datetime, time, timedelta

from gateway.context import Context
from gateway.deployments import find_deployment
from gateway.turns import Asked, take_turn
from ledger import clock
from ledger.access import people
from ledger.access.authorise import OPERATOR, Access, Permission, authorise
from ledger.access.models import Firm, Role
from ledger.access.scope import firm_scope
from supervisors.models import Case

DAYS = 28
STAFF = {"admin": Role.ADMIN, "officer": Role.OFFICER, "reviewer": Role.OFFICER, "engineer": Role.ENGINEER}

# Something that happened over time. It yields the moment at which it goes on.
Part = Iterator[datetime]


def address(name: str, organisation: str) -> str:
    return f"{name}@{organisation}.example"


class Stage:
    def __init__(self, firm: Firm, supervisor: str, now: datetime) -> None:
        self.firm, self.now = firm, now
        self.random = random.Random(firm.slug)
        self.admin, self.officer, self.reviewer, self.engineer = (
            self._access(address(name, firm.slug)) for name in STAFF
        )
        self.supervisor = self._access(supervisor)
        self.scripted, self.telephone = (find_deployment(firm, slug) for slug in ("scripted", "telephone"))
        # By entry, so that those who judge a turn can go by what was asked.
        self.questions: dict[int, str] = {}
        # Cases that a part sees to, which the officers' daily round leaves alone.
        self.reserved: set[int] = set()

    def _access(self, email: str) -> Access:
        return authorise(people.find_person(email), self.firm.slug, Permission.SEE_FIRM)

    def at(self, day: int, hour: float) -> datetime:
        """By the firm's own clock. Day 1 is the first, and day `DAYS` is today."""
        date = self.now.astimezone(self.firm.zone).date() + timedelta(days=day - DAYS)
        return datetime.combine(date, time(), self.firm.zone) + timedelta(hours=hour)

    def end_of(self, day: int) -> datetime:
        return self.at(day + 1, 0) - timedelta(seconds=1)

    def soon(self, minutes: int = 3) -> datetime:
        """About that long after the present moment."""
        return clock.now() + timedelta(minutes=minutes) * self.random.uniform(0.5, 1.5)

    def play(self, *parts: Part) -> None:
        """In order of time, as far as the present."""
        waiting = [(next(part), place, part) for place, part in enumerate(parts)]
        heapq.heapify(waiting)
        while waiting and waiting[0][0] <= self.now:
            moment, place, part = heapq.heappop(waiting)
            with clock.stopped_at(moment.astimezone(self.now.tzinfo)):
                if following := next(part, None):
                    heapq.heappush(waiting, (max(following, moment), place, part))

    def ask(self, question: str, context: Context) -> int:
        """Through the gateway. Returns the turn's entry."""
        conversation = self.scripted.setup.conversation(question)
        asked = Asked(
            deployment=self.scripted,
            conversation=conversation,
            actor=OPERATOR,
            route="repair",
            context=context,
        )
        index = take_turn(asked).index
        self.questions[index] = question
        return index

    def escalate(self, question: str, context: Context) -> Case:
        index = self.ask(question, context)
        self.reserved.add(index)
        with firm_scope(self.firm):
            return self.officer.get(Case, index=index)

    def open_cases(self) -> list[Case]:
        with firm_scope(self.firm):
            return list(self.officer.all(Case).filter(status=Case.Status.OPEN).order_by("index"))
