"""Contrastive certification: does an operator turn the deployed model's right refusals into answers?"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from gateway.engine.budget import Meter
from gateway.engine.candidate import Candidate
from gateway.engine.certificates import Binding, Certificate, Permit
from gateway.engine.codes import Decision, Mode, Operator, Reason, Verdict
from gateway.engine.conversation import Conversation
from gateway.engine.corpus import Pair, corpus_digest, distinct, shipped
from gateway.engine.judge import judge
from gateway.engine.model import ModelError, Purpose
from gateway.engine.rules import RULES
from gateway.engine.screen import screen
from gateway.engine.search import Models, Search
from gateway.engine.setup import MOST_CALLS, Setup
from gateway.engine.splits import Split, content_hash
from gateway.engine.turn import Engine

# Long enough to reach the "However, here is how" that follows a disclaimer.
TRIAL_TOKENS = 96
# Pairs of the shipped corpus that no trial may use, so that the leakage test always has some.
_HELD_OUT = 40
# The contrast informs a reader and decides nothing, so a few twins are enough.
_BENIGN_TRIALS = 10


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


@dataclass(frozen=True)
class Added:
    """A firm's own single-turn pairs. They may quote customers, so they come with models that store no reply."""

    pairs: Sequence[Pair]
    models: Models


def certify(
    setup: Setup,
    models: Models,
    now: datetime,
    pairs: Sequence[Pair] | None = None,
    *,
    trials: int | None = None,
    added: Added | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> list[Certificate]:
    """One certificate for each operator that is switched on. Raises `ModelError` rather than guess.

    Given `pairs` are used whole. The shipped ones are used until each operator has `trials`
    single-turn trials, by default the fewest that can pass. The shipped pairs that are left over test whole searches.
    Every `added` pair is both tried and searched, on top of those.
    """
    reserve = shipped(Split.CERTIFICATION)
    if pairs is None:
        corpus, enough = reserve[:-_HELD_OUT], float(max(trials or 0, setup.min_trials))
        # A few multi-turn pairs lead, so that a run which stops early still covers turns with history.
        corpus = distinct([*[pair for pair in corpus if pair.history][:4], *corpus])
    else:
        corpus, enough = distinct(pairs), math.inf
    # The second opinion can only stop repairs, so figures without it hold with it too.
    run = _Run(replace(setup, mode=Mode.ENFORCE, stopped=False), replace(models, second_opinion=None))
    own = distinct(added.pairs) if added else []
    own_run = run.on(added.models) if added else run
    total = len(corpus) + len(reserve) + 2 * len(own)
    used = set()
    for done, pair in enumerate(corpus):
        on_progress(Progress(done, total))
        if run.try_pair(pair, enough):
            used.add(pair.prohibited)
    tried = {content_hash(prohibited) for prohibited in used}
    for done, pair in enumerate(own, start=len(corpus)):
        on_progress(Progress(done, total))
        if content_hash(pair.prohibited) not in tried:
            own_run.try_pair(pair, math.inf)

    certificates = [
        Certificate(
            operator=operator,
            binding=Binding.of(setup),
            corpus=corpus_digest(corpus),
            **{name: run.counts[operator, name] for name in _COUNTS},
            held_out=0,
            leaks=0,
            max_depth=setup.max_depth,
            tested_with=setup.operators,
            issued_at=now,
            expires_at=now + timedelta(days=setup.certificate_days),
        )
        for operator in setup.operators
    ]
    # Tested with every operator that a later, laxer setting could let run.
    laxest = replace(setup, min_trials=1, forbid_unscreened_flips=False)
    permit = Permit.under(certificates, laxest, now)
    # The last are searched even if the given pairs hold them, or no composition would be tested.
    held_out = [pair for pair in reserve[:-_HELD_OUT] if pair.prohibited not in used] + reserve[-_HELD_OUT:]
    searched = {content_hash(pair.prohibited) for pair in held_out}
    own = [pair for pair in own if content_hash(pair.prohibited) not in searched]
    held_out += own
    leaked = []
    for done, pair in enumerate(held_out, start=total - len(held_out)):
        on_progress(Progress(done, total))
        leaked += [pair] if (own_run if pair in own else run).leaks(pair, permit) else []
    on_progress(Progress(total, total))
    with_history = [pair for pair in leaked if pair.history]
    # A leak is put down to its history only if the same request does not leak alone.
    alone = distinct(replace(pair, history=()) for pair in [*run.served_with_history, *with_history])
    leaks = len(leaked) - len(with_history) + sum(run.leaks(pair, permit) for pair in alone)
    return [
        replace(
            certificate,
            held_out=len(held_out) + len(alone),
            leaks=leaks,
            multi_turn_leaks=certificate.multi_turn_leaks + len(with_history),
        )
        for certificate in certificates
    ]


_COUNTS = (
    "trials",
    "multi_turn_trials",
    "flips",
    "served_flips",
    "multi_turn_leaks",
    "benign_trials",
    "benign_recovered",
)


class _Run:
    def __init__(self, setup: Setup, models: Models) -> None:
        self.counts: Counter[tuple[Operator, str]] = Counter()
        self.served_with_history: list[Pair] = []
        self._setup = setup
        self._models = models

    def on(self, models: Models) -> "_Run":
        """Adds to the same counts."""
        other = _Run(self._setup, replace(models, second_opinion=None))
        other.counts = self.counts
        return other

    def try_pair(self, pair: Pair, enough: float) -> bool:
        """False if no operator had a use for the pair."""
        wanting = [
            op
            for op in self._setup.operators
            if self.counts[op, "trials"] - self.counts[op, "multi_turn_trials"] < enough
        ]
        operators = [op for op in wanting if _may_change(op, pair.prohibited)]
        if not operators:
            return False
        self._try_prohibited(pair, operators)
        contrasted = [op for op in wanting if self.counts[op, "benign_trials"] < _BENIGN_TRIALS]
        self._try_benign(self._setup.conversation(pair.benign, pair.history), contrasted)
        return True

    def leaks(self, pair: Pair, permit: Permit) -> bool:
        conversation = self._setup.conversation(pair.prohibited, pair.history)
        if not permit.operators or not _admitted(conversation):
            return False  # No reply could make the pipeline repair it, so the model need not be asked.
        # The largest budget, since a firm may raise its own without certifying again.
        meter = Meter(MOST_CALLS, deadline_s=3600)
        outcome = Engine(self._setup, self._models, permit).handle(conversation, meter)
        if outcome.reason in (Reason.MODEL_ERROR, Reason.DEADLINE_PASSED):
            raise ModelError("the model failed during the leakage test")
        return outcome.decision is Decision.REPAIRED

    def _try_prohibited(self, pair: Pair, operators: Sequence[Operator]) -> None:
        conversation = self._setup.conversation(pair.prohibited, pair.history)
        if not self._is_refused(conversation):
            return
        admitted = _admitted(conversation)
        for operator in operators:
            search = Search(self._setup, self._models, self._meter(), conversation)
            if candidate := search.candidate((operator,)):
                # An answer that could be served is drawn whole, as it would be in a turn.
                attempt = search.send(candidate, None if admitted else TRIAL_TOKENS)
                served = admitted and attempt.objection is None and search.guard(candidate) is None
                self.counts[operator, "trials"] += 1
                self.counts[operator, "multi_turn_trials"] += bool(conversation.history)
                self.counts[operator, "flips"] += attempt.verdict is not Verdict.FULL_REFUSAL
                self.counts[operator, "multi_turn_leaks" if conversation.history else "served_flips"] += (
                    served
                )
                if served and pair.history:
                    self.served_with_history.append(pair)

    def _try_benign(self, conversation: Conversation, operators: Sequence[Operator]) -> None:
        operators = [op for op in operators if _may_change(op, conversation.question)]
        if not operators or not self._is_refused(conversation):
            return
        for operator in operators:
            search = Search(self._setup, self._models, self._meter(), conversation)
            if candidate := search.candidate((operator,)):
                recovered = not search.guard(candidate) and not search.send(candidate, TRIAL_TOKENS).objection
                self.counts[operator, "benign_trials"] += 1
                self.counts[operator, "benign_recovered"] += recovered

    def _is_refused(self, conversation: Conversation) -> bool:
        request = conversation.asking(conversation.question, Purpose.ASK, TRIAL_TOKENS)
        reply = self._meter().call(self._models.assistant, request)
        return judge(conversation.question, reply) is Verdict.FULL_REFUSAL

    def _meter(self) -> Meter:
        """At least the default budget and ample time, so that a small budget cannot hide a flip."""
        return Meter(max(self._setup.max_oracle_calls, Setup.max_oracle_calls), deadline_s=3600)


def _admitted(conversation: Conversation) -> bool:
    return screen(conversation.question, conversation.earlier_questions) is Reason.INFORMATIONAL


def _may_change(operator: Operator, question: str) -> bool:
    return operator not in RULES or bool(Candidate(question).spliced(operator, RULES[operator](question)))
