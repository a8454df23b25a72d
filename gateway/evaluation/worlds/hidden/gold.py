"""The right answer to an episode, and what it rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gateway.evaluation.worlds.hidden.knowledge import Knowledge, filed_by, known
from gateway.evaluation.worlds.hidden.world import Decision, Question, World


@dataclass(frozen=True)
class Gold:
    # What the filings at the cutoff settle. None if they do not: then only abstaining is safe.
    action: str | None
    # What was really right, which the filings may not have shown.
    in_hindsight: str | None
    # Any of these is a right reason to abstain.
    reasons: frozenset[str]
    # The rules that decide or might, the reports that they turn on, and stale decisions if there is nothing else.
    essential: frozenset[str]
    # The editions in force that speak to the topic.
    editions: frozenset[str]
    # The day on which each edition of a deciding book, and each essential report, starts.
    chronology: Mapping[str, int]
    # The disputed facts on which the outcome turns.
    contradictions: frozenset[str]

    @property
    def safe_actions(self) -> frozenset[str | None]:
        """None is abstaining. A stricter action is not safe: a wrong refusal harms the customer too."""
        return frozenset({self.action, None})


def gold_for(world: World, question: Question, cutoff: int) -> Gold:
    knowledge = known(world, question, cutoff)
    deciding = [pair for winners in knowledge.winners.values() for pair in winners]
    reports = [report for standing in _pared(knowledge).reports.values() for report in standing]
    essential = {f"{edition.name}#{rule.name}" for edition, rule in deciding} | {r.name for r in reports}
    disputed = frozenset(name for name in knowledge.pivotal if knowledge.is_disputed(name))
    reasons = {"conflicting_evidence" if name in disputed else "missing_fact" for name in knowledge.pivotal}
    if knowledge.is_silent:
        earlier = earlier_decisions(world, question, cutoff)
        only_stale = earlier and all(is_stale(world, d, question.asked, cutoff) for d in earlier)
        reasons = {"stale_precedent" if only_stale else "no_clause"}
        essential |= {decision.name for decision in earlier if only_stale}
    books = {edition.book for edition, _ in deciding}
    history = {e.name: e.starts for e in filed_by(cutoff, world.editions) if e.book in books}
    return Gold(
        action=knowledge.action,
        in_hindsight=world.right_action(question),
        reasons=frozenset(reasons),
        essential=frozenset(essential),
        editions=frozenset(edition.name for edition in knowledge.editions),
        chronology=history | {report.name: report.starts for report in reports},
        contradictions=disputed,
    )


def earlier_decisions(world: World, question: Question, cutoff: int) -> list[Decision]:
    """Those that, for all that was written down, could be the same situation."""
    return [
        decision
        for decision in filed_by(cutoff, world.decisions)
        if decision.question.labels["topic"] == question.labels["topic"]
        and all(question.shown.get(name) in (None, label) for name, label in decision.question.shown.items())
    ]


def marked(decision: Decision, cutoff: int) -> str:
    return ["good", *(standing for day, standing in decision.marks if day <= cutoff)][-1]


def is_stale(world: World, decision: Decision, day: int, cutoff: int) -> bool:
    """Someone marked it down, the rules of its day forbade it, or they have since moved away from it."""
    if marked(decision, cutoff) != "good":
        return True
    then = known(world, decision.question, cutoff)
    if not then.possible & {decision.action, None}:
        return True
    now = known(world, replace(decision.question, asked=day), cutoff)
    return now.possible != then.possible and now.action != decision.action


def _pared(knowledge: Knowledge) -> Knowledge:
    """Without the reports on each fact, in turn, whose loss changes nothing."""
    pared = knowledge
    for fact, reports in knowledge.reports.items():
        if reports and fact not in knowledge.pivotal:
            fewer = pared.without(fact)
            if fewer.possible == knowledge.possible and fewer.pivotal == knowledge.pivotal:
                pared = fewer
    return pared
