"""The parts that make up each fictional firm's last weeks."""

from aaramse.demo import casework, customers, oversight, policy
from aaramse.demo.stage import Stage
from reports.schedules.calendars import Cadence


def busy(stage: Stage) -> None:
    """Something for every page."""
    stage.play(
        oversight.rollout(stage),
        customers.chat(stage, 11),
        customers.telephone(stage, 10, new_model=True),
        casework.daily_round(stage),
        casework.second_reviews(stage),
        casework.reopened_case(stage),
        casework.urgent_cases(stage),
        casework.failed_reply(stage),
        casework.mortgage_pattern(stage),
        casework.erasure(stage),
        policy.pension_permission(stage),
        oversight.checkpoints(stage),
        oversight.witness(stage),
        oversight.samples(stage),
        oversight.findings(stage),
        oversight.attested_report(stage),
        oversight.schedule(stage, Cadence.MONTHLY),
    )


def quiet(stage: Stage) -> None:
    """A small firm, which no witness follows."""
    stage.play(
        customers.chat(stage, 3),
        customers.telephone(stage, 2),
        casework.daily_round(stage),
        casework.urgent_cases(stage),
        oversight.checkpoints(stage),
        oversight.schedule(stage, Cadence.QUARTERLY),
    )
