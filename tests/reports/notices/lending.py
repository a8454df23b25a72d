"""A fictional lender's record and catalogue."""

from reports.notices.catalogue import example_source, parse_catalogue

CATALOGUE = parse_catalogue(example_source())


def sent(**changes):
    """A record as a lender would post it."""
    return {
        "id": "APP-1001",
        "customer_ref": "customer-7",
        "applicant": {"name": "Example Applicant", "address": "1 Sample Road\nAnytown, ST 00000"},
        "decision": "declined",
        "completed_on": "2026-03-02",
        "decided_on": "2026-03-04",
        "higher_is": "worse",
        "score": "0.41",
        "threshold": "0.20",
        "fields": {
            "debt_to_income": "46.50",
            "annual_income": "31200.5",
            "late_payments": 1,
            "months_employed": 84,
            "checking_account": "overdrawn",
        },
        "contributions": {
            "debt_to_income": "0.82",
            "annual_income": "0.31",
            "late_payments": "0.31",
            "months_employed": "-0.40",
            "checking_account": "0.05",
        },
    } | changes
