"""Reads the Statlog German Credit file."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ledger.problems import Invalid

# Of each outcome, so that every inner fold has both.
FEWEST = 10


def _codes(attribute: int, first: int, last: int) -> tuple[str, ...]:
    return tuple(f"A{attribute}{n}" for n in range(first, last + 1))


_BANDS = ("1", "2", "3", "4")
# In the file's order, each with its codes. One that has none is a whole number.
ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "checking_account": _codes(1, 1, 4),
    "duration": (),
    "credit_history": _codes(3, 0, 4),
    "purpose": _codes(4, 0, 10),
    "amount": (),
    "savings": _codes(6, 1, 5),
    "employment": _codes(7, 1, 5),
    "instalment_share": _BANDS,
    "status_and_sex": _codes(9, 1, 4),
    "other_debtors": _codes(10, 1, 3),
    "residence": _BANDS,
    "property": _codes(12, 1, 4),
    "age": (),
    "other_plans": _codes(14, 1, 3),
    "housing": _codes(15, 1, 3),
    "credits_here": _BANDS,
    "job": _codes(17, 1, 4),
    "dependants": ("1", "2"),
    "telephone": _codes(19, 1, 2),
    "foreign_worker": _codes(20, 1, 2),
}
_COLUMNS = ATTRIBUTES | {"outcome": ("1", "2")}


@dataclass(frozen=True)
class Loan:
    fields: dict[str, str]
    bad: bool


def read_loans(path: Path) -> list[Loan]:
    """Sorted, so that no figure depends on the order of the file."""
    try:
        source = path.read_bytes()
        text = source.decode(json.detect_encoding(source))
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text. Give the file german.data.") from None
    # A spreadsheet may quote the fields, and pad rows with separators.
    lines = (" ".join(line.replace('"', "").split()).rstrip(",; ") for line in text.splitlines())
    rows = sorted(_row(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line)
    outcomes = [row[-1] for row in set(rows)]
    good, bad = outcomes.count("1"), outcomes.count("2")
    if min(good, bad) < FEWEST:
        raise Invalid(
            f"{path} has {good} different good loans and {bad} bad. Cross-validation needs {FEWEST} of each."
        )
    return [Loan(dict(zip(ATTRIBUTES, row[:-1], strict=True)), bad=row[-1] == "2") for row in rows]


def _row(line: str, place: str) -> tuple[str, ...]:
    values = re.split(r" ?[,;] ?| ", line)
    if len(values) != len(_COLUMNS):
        raise Invalid(f"{place}: expected {len(_COLUMNS)} fields and no header, found {len(values)} fields.")
    for number, ((name, codes), value) in enumerate(zip(_COLUMNS.items(), values, strict=True), 1):
        if not (value in codes if codes else re.fullmatch("[1-9][0-9]{0,8}", value)):
            wanted = f"one of {', '.join(codes)}" if codes else "a whole number above 0"
            raise Invalid(f"{place}: field {number} ({name}) is {value[:20]!a}, but must be {wanted}.")
    return tuple(values)
