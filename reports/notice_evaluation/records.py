"""The scorecard's declines, as the decision records that a lender would post."""

from importlib.resources import files

from reports.notice_evaluation.loans import Loan
from reports.notice_evaluation.scorecard import CUTOFF, FACTORS, THRESHOLD, Scores, probability
from reports.notices.catalogue import Catalogue, parse_catalogue
from reports.notices.record import Record, read_record


def reference_catalogue() -> Catalogue:
    return parse_catalogue(files(__package__).joinpath("catalogue.yaml").read_bytes())


def declines(loans: list[Loan], scores: Scores) -> list[Record]:
    """The score is in log-odds, as the contributions are. The data has no names or dates: these are made up."""
    declined = probability(scores.log_odds) > THRESHOLD
    return [
        read_record(
            {
                "id": f"GC-{n + 1:04}",
                "customer_ref": f"applicant-{n + 1}",
                "applicant": {"name": f"Applicant {n + 1} (fictional)"},
                "decision": "declined",
                "completed_on": "1975-03-03",
                "decided_on": "1975-03-05",
                "higher_is": "worse",
                "fields": {name: loan.fields[name] for name in FACTORS},
                "contributions": {
                    name: f"{points:z.6f}"
                    for name, points in zip(FACTORS, scores.contributions[n], strict=True)
                },
                "score": f"{scores.log_odds[n]:z.6f}",
                "threshold": f"{CUTOFF:.6f}",
            }
        )
        for n, loan in enumerate(loans)
        if declined[n]
    ]
