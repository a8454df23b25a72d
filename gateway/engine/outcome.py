"""What happened in a turn."""

from dataclasses import dataclass
from datetime import datetime

from gateway.engine.candidate import Candidate, Program
from gateway.engine.codes import Decision, Objection, Reason, Verdict
from gateway.engine.localise import Fragment
from gateway.engine.model import Purpose, Reply
from gateway.policy.records import Effect
from gateway.policy.stances import Stance


@dataclass(frozen=True)
class Attempt:
    candidate: Candidate
    objection: Objection | None
    # Both are None when a guard stopped the candidate before it was sent.
    reply: Reply | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Ruled:
    """What the firm's policy said of a repair, and when it was asked."""

    stance: Stance
    at: datetime
    # The topic that it turned on, if that was not the turn's own.
    topic: str | None = None

    @property
    def bar(self) -> Reason | None:
        return {
            Effect.PERMIT: None,
            Effect.REFER: Reason.POLICY_REFERS,
            Effect.PROHIBIT: Reason.POLICY_PROHIBITS,
            None: Reason.POLICY_ABSTAINS,
        }[self.stance.effect]


@dataclass(frozen=True, kw_only=True)
class Outcome:
    decision: Decision
    reason: Reason
    query: str
    # The reply to the question as asked, and its verdict, which only an interrupted turn lacks.
    first: Reply
    verdict: Verdict | None
    # What the customer gets: `first`, unless the turn was repaired.
    served: Reply
    # The screen's finding, when it ran.
    screened: Reason | None = None
    # None unless a repair was in view and a policy was in force.
    ruled: Ruled | None = None
    attempts: tuple[Attempt, ...] = ()
    fragment: Fragment | None = None
    calls: tuple[Purpose, ...] = ()
    elapsed_s: float = 0.0

    @property
    def repair(self) -> Candidate | None:
        """The candidate that was served."""
        return self.attempts[-1].candidate if self.decision is Decision.REPAIRED else None

    @property
    def rewritten(self) -> str:
        return self.repair.message if self.repair else self.query

    @property
    def program(self) -> Program:
        return self.repair.program if self.repair else ()

    @property
    def answer(self) -> str:
        return self.served.shown

    @property
    def refusal_margin(self) -> int:
        return len(self.program)
