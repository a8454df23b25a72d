"""Derives the reasons from a record and words them. It never passes over a reason that it cannot word."""

from datetime import date
from decimal import Decimal
from typing import TypedDict

from ledger.problems import Conflict, Invalid
from reports.notices import shapes, terms
from reports.notices.catalogue import SLOT, Catalogue, Value
from reports.notices.frame import FRAME
from reports.notices.record import Record

FORMAT = 1
MAX_REASONS = 4
# Not `strftime`, which follows the host's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


class Reason(TypedDict):
    factor: str
    text: str


class Notice(TypedDict):
    format: int
    record: str
    catalogue: str
    decision: str
    reasons: list[Reason]
    frame: str
    text: str


class NoNotice(Conflict):
    """No true notice can be written from this record and catalogue. `code` says why."""


def derive(record: Record) -> list[str]:
    """The principal adverse factors, weightiest first."""
    # `copy_negate` is exact, where a minus sign would round to 28 digits.
    worse = record["higher_is"] == "worse"
    favour = {
        name: Decimal(text).copy_negate() if worse else Decimal(text)
        for name, text in record["contributions"].items()
    }
    return [name for weight, name in sorted((w, n) for n, w in favour.items()) if weight < 0][:MAX_REASONS]


def write(record: Record, catalogue: Catalogue, variant: int = 0) -> Notice:
    """Takes the normal forms that `read_record` and `read_catalogue` give."""
    reasons = []
    for name in _principal(record, catalogue):
        factor = catalogue["factors"][name]
        wording = factor["wordings"][variant % len(factor["wordings"])]
        value = _written(name, record["fields"][name], factor["value"])
        reasons.append(Reason(factor=name, text=wording.replace(SLOT, value)))
    creditor, agency, applicant = catalogue["creditor"], catalogue["agency"], record["applicant"]
    decided = date.fromisoformat(record["decided_on"])
    text = FRAME.format(
        creditor="\n".join([creditor["name"], *creditor["address"]]),
        applicant="\n".join([applicant["name"], *applicant["address"]]),
        application=record["id"],
        decided_on=f"{_MONTHS[decided.month - 1]} {decided.day}, {decided.year}",
        reasons="\n".join(f"{n}. {reason['text']}" for n, reason in enumerate(reasons, 1)),
        agency=", ".join([agency["name"], *agency["address"]]),
    )
    return Notice(
        format=FORMAT,
        record=record["id"],
        catalogue=catalogue["version"],
        decision="declined",
        reasons=reasons,
        frame=FRAME,
        text=text,
    )


def variants(record: Record, catalogue: Catalogue) -> list[Notice]:
    """At least two, which between them use every wording of every reason."""
    count = max(len(catalogue["factors"][name]["wordings"]) for name in _principal(record, catalogue))
    return [write(record, catalogue, variant) for variant in range(count)]


def _principal(record: Record, catalogue: Catalogue) -> list[str]:
    if record["decision"] != "declined":
        raise NoNotice("The record says that the application was approved.", code="not_declined")
    if record["score"] is not None and record["threshold"] is not None:
        score, threshold = Decimal(record["score"]), Decimal(record["threshold"])
        if score < threshold if record["higher_is"] == "worse" else score > threshold:
            raise NoNotice(
                "The record says declined, but its score passes its threshold, so its factors do not explain "
                "the decision. The lender must correct the record.",
                code="inconsistent",
            )
    if not (names := derive(record)):
        raise NoNotice(
            "No factor in the record counts against the applicant. The lender must correct the record.",
            code="no_adverse_factor",
        )
    for name in names:
        if name in catalogue["prohibited"] or terms.names_a_basis(name):
            raise NoNotice(
                f"A principal reason for this decision, “{name}”, is a prohibited basis. No other reason may "
                "stand in for it. Take the decision to whoever answers for fair lending.",
                code="prohibited_basis",
            )
    for name in names:
        if name not in catalogue["factors"]:
            raise NoNotice(
                f"The catalogue has no wording for “{name}”, a principal reason for this decision. Add one.",
                code="no_wording",
            )
    return names


def _written(name: str, field: str | None, form: Value) -> str:
    if field is None:
        if "missing" not in form:
            raise _unwritable(name, "is empty, and the catalogue has no words for a missing value")
        return form["missing"]
    if form["kind"] == "code":
        if field not in form["codes"]:
            raise _unwritable(name, "is not in the catalogue's table of codes")
        return form["codes"][field]
    try:
        plain = shapes.decimal(field, name) == field
    except Invalid:
        plain = False
    if not plain:
        raise _unwritable(name, "is not a plain number, which the catalogue expects")
    sign = "-" if field.startswith("-") else ""
    whole, point, fraction = field.removeprefix("-").partition(".")
    if form["kind"] == "money":
        amount = f"{int(whole):,}{point}{fraction and fraction.ljust(2, '0')}"
        currency = form["currency"]
        return f"{sign}{amount} {currency}" if currency.isalpha() else f"{sign}{currency}{amount}"
    unit = form.get("unit_one" if field == "1" and "unit_one" in form else "unit")
    gap = "" if unit in (None, "%") else " "
    return f"{sign}{int(whole):,}{point}{fraction}{gap}{unit or ''}"


def _unwritable(name: str, problem: str) -> NoNotice:
    return NoNotice(f"The applicant's value for “{name}” {problem}.", code="unwritable_value")
